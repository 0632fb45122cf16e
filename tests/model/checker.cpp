// checker [PREFIX [EXTRA]]: explores every schedule of the scenarios whose names start with PREFIX,
// allowing each EXTRA preemptions beyond its own bound. With TRACE set in the environment, a
// failure also prints the steps that led to it.
#include "tests/model/calls.hpp"

#include <cstdlib>
#include <sstream>

static const scenario *current;
static char initial_globals[Memory::capacity];
static char failure[200];

void model_fail(const char *why)
{
    snprintf(failure, sizeof failure, "%.*s", int(strcspn(why, "\n")), why);
    memory.start_scenario();
    rl::ctx().fail_test(failure, rl::test_result_user_assert_failed, $);
    abort();
}

struct Schedule : rl::test_suite<Schedule, 1> {
    static const rl::thread_id_t dynamic_thread_count = max_threads - 1;

    static void before()
    {
        memcpy(globals.start, initial_globals, globals.size());
        memory.start_schedule();
        os.start_schedule(*current);
        reset_calls();
    }

    static void thread(unsigned)
    {
        os.begin_thread();
        current->run();
        os.end_thread();
    }

    static void after()
    {
        memory.end_schedule();
    }
};

// Returns the number of schedules, or exits on the first one that fails.
static uint64_t explore(const scenario &subject, unsigned extra)
{
    const unsigned preemptions = subject.preemptions + extra;
    std::ostream nowhere(nullptr);
    rl::test_params params;
    params.search_type = preemptions >= UNBOUNDED ? rl::sched_full : rl::sched_bound;
    params.context_bound = preemptions;
    params.execution_depth_limit = 5000;
    params.progress_stream = &nowhere;
    params.output_stream = getenv("TRACE") ? &std::cout : &nowhere;
    current = &subject;
    memory.start_scenario();

    if (!rl::simulate<Schedule>(params)) {
        printf("FAILED %s: %s\n", subject.name,
               failure[0] ? failure : rl::test_result_str(params.test_result));
        fflush(stdout);
        _exit(EXIT_FAILURE);
    }
    char bound[16] = "any";
    if (preemptions < UNBOUNDED)
        snprintf(bound, sizeof bound, "%u", preemptions);
    printf("%-54s %11s %8u %8u %11llu\n", subject.name, bound, subject.spurious_wakes,
           subject.early_timeouts, static_cast<unsigned long long>(params.stop_iteration));
    fflush(stdout);
    return params.stop_iteration;
}

int main(int argc, char **argv)
{
    const char *const prefix = argc > 1 ? argv[1] : "";
    const unsigned extra = argc > 2 ? unsigned(strtoul(argv[2], nullptr, 10)) : 0;
    if (globals.size() > Memory::capacity || thread_locals.size() > ThreadLocals::capacity) {
        fputs("checker: the code under test has too many variables\n", stderr);
        return 2;
    }
    memcpy(initial_globals, globals.start, globals.size());
    locals.remember_initial();

    printf("%-54s %11s %8s %8s %11s\n", "scenario", "preemptions", "spurious", "timeouts",
           "schedules");
    unsigned long long schedules = 0;
    unsigned passed = 0;
    for (const scenario *table : {core_scenarios, task_scenarios, wide_scenarios}) {
        for (const scenario *subject = table; subject->name; subject++) {
            if (strncmp(subject->name, prefix, strlen(prefix)) == 0) {
                schedules += explore(*subject, extra);
                passed++;
            }
        }
    }
    printf("%llu schedules\nmodel: %u passed, 0 failed\n", schedules, passed);
    return passed > 0 ? EXIT_SUCCESS : 2;
}
