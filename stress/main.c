/* Runs each scenario at each placement in a child process, and watches over it. */
#include "stress/stress.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { USAGE_ERROR = 2, SKIPPED = 77, MOST_SCENARIOS = 32, COUNTER_OFFSET = PAGE / 2 };

/* Both residues inside a cache line, then both across the end of one. */
static const size_t placements[] = {0, 4, 56, 60};
enum { PLACEMENTS = sizeof placements / sizeof *placements };

struct options {
    double duration, watchdog;
    unsigned threads;
    uint64_t seed;
    const char *scenario;
};

struct progress {
    uint64_t start, next_report, operations;
};

static size_t list_scenarios(const char *name, const struct scenario *chosen[MOST_SCENARIOS])
{
    const struct scenario *const tables[] = {core_scenarios, task_scenarios, wide_scenarios, NULL};
    size_t count = 0;
    for (size_t i = 0; tables[i]; i++)
        for (const struct scenario *scenario = tables[i]; scenario->name; scenario++)
            if (!name || strcmp(name, scenario->name) == 0)
                chosen[count++] = scenario;
    return count;
}

static _Noreturn void exit_with_usage(FILE *out, int status)
{
    const struct scenario *all[MOST_SCENARIOS];
    fputs("usage: stress [--duration SECONDS] [--threads N] [--scenario NAME] [--seed N]\n"
          "              [--watchdog SECONDS]\nscenarios:",
          out);
    for (size_t i = 0, count = list_scenarios(NULL, all); i < count; i++)
        fprintf(out, " %s", all[i]->name);
    fputc('\n', out);
    exit(status);
}

static double number(const char *option, double least, double most, bool whole)
{
    char *end;
    const double value = strtod(optarg, &end);
    if (end == optarg || *end || !(value >= least && value <= most) ||
        (whole && value != (double)(uint64_t)value)) {
        fprintf(stderr, "stress: --%s takes a %snumber from %.10g to %.10g, not \"%s\"\n", option,
                whole ? "whole " : "", least, most, optarg);
        exit(USAGE_ERROR);
    }
    return value;
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"duration", required_argument, NULL, 'd'},
        {"threads", required_argument, NULL, 't'},
        {"scenario", required_argument, NULL, 'c'},
        {"seed", required_argument, NULL, 's'},
        {"watchdog", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    struct options options = {10, 30, 4, (uint32_t)waitgroup_now(), NULL};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == 'd')
            options.duration = number("duration", 0, 1e8, false);
        else if (letter == 'w')
            options.watchdog = number("watchdog", 0.1, 1e8, false);
        else if (letter == 't')
            options.threads = (unsigned)number("threads", 1, MOST_THREADS, true);
        else if (letter == 's')
            options.seed = (uint64_t)number("seed", 0, UINT32_MAX, true);
        else if (letter == 'c')
            options.scenario = optarg;
        else
            exit_with_usage(letter == 'h' ? stdout : stderr, letter == 'h' ? 0 : USAGE_ERROR);
    }
    if (optind < argc)
        exit_with_usage(stderr, USAGE_ERROR);
    return options;
}

static _Noreturn void exit_with_failure(const char *name, const struct trial *trial,
                                        const char *how)
{
    const waitgroup_slots_t slots = waitgroup_slots(trial->group);
    uint64_t word;
    memcpy(&word, &trial->group->state1[slots.word], sizeof word);
    printf("FAILED: %s at offset %zu: %s\n", name, trial->offset, how);
    printf("  the group: count %" PRId32 ", word 0x%016" PRIx64 ", semaphore %" PRIu32 "\n",
           (int32_t)(word >> 32), word, trial->group->state1[slots.semaphore]);
    printf("  to repeat: make stress SCENARIO=%s SEED=%" PRIu64 " THREADS=%u\n", name, trial->seed,
           trial->threads);
    exit(EXIT_FAILURE);
}

static void report_progress(struct progress *progress, const char *name)
{
    const uint64_t now = waitgroup_now();
    if (now < progress->next_report)
        return;
    progress->next_report = now + 15 * SECOND;
    printf("  ... %" PRIu64 " s, %" PRIu64 " operations, now in %s\n",
           (now - progress->start) / SECOND, progress->operations, name);
}

/* Returns the child's wait status, or -1 after ending a child that has hung. */
static int watch(pid_t child, const char *name, const struct trial *trial, uint64_t patience,
                 struct progress *progress)
{
    unsigned counted = 0;
    for (uint64_t give_up = deadline_after(patience); waitgroup_now() < give_up;) {
        nanosleep(&(struct timespec){.tv_nsec = 10 * MILLISECOND}, NULL);
        int status;
        const bool ended = waitpid(child, &status, WNOHANG) == child;
        const unsigned fresh = *trial->operations - counted;
        counted += fresh;
        progress->operations += fresh;
        if (ended)
            return status;
        if (fresh > 0)
            give_up = deadline_after(patience);
        report_progress(progress, name);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return -1;
}

static _Noreturn void run_in_child(const struct scenario *scenario, const struct trial *trial)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    seed_thread(trial, 0);
    const char *const obstacle = scenario->run(trial);
    if (obstacle)
        printf("%-12s skipped: %s\n", scenario->name, obstacle);
    exit(obstacle ? SKIPPED : EXIT_SUCCESS);
}

/* Returns false if the scenario was skipped. */
static bool run_trial(const struct scenario *scenario, struct trial trial, uint64_t patience,
                      struct progress *progress)
{
    trial.file = memfd_create("stress", 0);
    REQUIRE(trial.file >= 0 && ftruncate(trial.file, PAGE) == 0);
    char *const page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, trial.file, 0);
    REQUIRE(page != MAP_FAILED);
    trial.group = (waitgroup_t *)(page + trial.offset);
    trial.operations = (atomic_uint *)(page + COUNTER_OFFSET);

    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0)
        run_in_child(scenario, &trial);
    const int status = watch(child, scenario->name, &trial, patience, progress);
    if (status == -1)
        exit_with_failure(scenario->name, &trial, "it hangs");
    if (WIFSIGNALED(status))
        exit_with_failure(scenario->name, &trial, strsignal(WTERMSIG(status)));
    if (status != 0 && WEXITSTATUS(status) != SKIPPED)
        exit_with_failure(scenario->name, &trial, "a check failed");
    munmap(page, PAGE);
    close(trial.file);
    return status == 0;
}

int main(int argc, char **argv)
{
    const struct options options = parse_options(argc, argv);
    const struct scenario *chosen[MOST_SCENARIOS];
    const size_t count = list_scenarios(options.scenario, chosen);
    if (count == 0) {
        fprintf(stderr, "stress: there is no scenario \"%s\"\n", options.scenario);
        exit_with_usage(stderr, USAGE_ERROR);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%zu-bit, seed %" PRIu64 ", %u threads, %g s\n", 8 * sizeof(void *), options.seed,
           options.threads, options.duration);

    const uint64_t share = (uint64_t)(options.duration * 1e9) / (count * PLACEMENTS);
    struct progress progress = {waitgroup_now(), deadline_after(15 * SECOND), 0};
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t before = progress.operations;
        bool ran = true;
        for (size_t place = 0; place < PLACEMENTS && ran; place++) {
            const struct trial trial = {.offset = placements[place],
                                        .threads = options.threads,
                                        .seed = options.seed,
                                        .deadline = deadline_after(share)};
            ran = run_trial(chosen[i], trial, (uint64_t)(options.watchdog * 1e9), &progress);
        }
        if (ran)
            printf("%-12s %12" PRIu64 " operations\n", chosen[i]->name,
                   progress.operations - before);
        passed += ran;
    }
    printf("%-12s %12" PRIu64 " operations\n", "total", progress.operations);
    printf("stress: %zu passed, 0 failed, %zu skipped\n", passed, count - passed);
    return EXIT_SUCCESS;
}
