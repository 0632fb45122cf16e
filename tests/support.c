#include "tests/support.h"

#include <errno.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *page_of(waitgroup_t *group)
{
    return (char *)group - (uintptr_t)group % page_size();
}

static int map_at(void **state, size_t offset)
{
    char *const page =
        mmap(NULL, page_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *state = page + offset;
    return page == MAP_FAILED;
}

int map_at_residue_0(void **state)
{
    return map_at(state, 56);
}

int map_at_residue_4(void **state)
{
    return map_at(state, 60);
}

int unmap_group(void **state)
{
    return munmap(page_of(*state), page_size());
}

void forbid(waitgroup_t *group)
{
    CHECK(mprotect(page_of(group), page_size(), PROT_NONE) == 0);
}

void allow(waitgroup_t *group)
{
    CHECK(mprotect(page_of(group), page_size(), PROT_READ | PROT_WRITE) == 0);
}

void start_watchdog(void)
{
    alarm(300);
}

void nap(uint64_t nanoseconds)
{
    struct timespec left = {deadline_seconds(nanoseconds), deadline_nanoseconds(nanoseconds)};
    while (nanosleep(&left, &left) != 0) {
    }
}

uint64_t cpu_time(clockid_t clock)
{
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

void check_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
    _exit(EXIT_FAILURE);
}

pthread_t start_thread(void *(*run)(void *), void *arg)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, arg) == 0);
    return thread;
}

void start_detached(void *(*run)(void *), void *arg)
{
    pthread_t thread;
    pthread_attr_t detached;
    CHECK(pthread_attr_init(&detached) == 0);
    CHECK(pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED) == 0);
    CHECK(pthread_create(&thread, &detached, run, arg) == 0);
    pthread_attr_destroy(&detached);
}

void go(waitgroup_t *group, void (*fn)(void *), void *arg)
{
    CHECK(waitgroup_go(group, fn, arg) == 0);
}

pid_t thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

bool is_asleep(pid_t thread)
{
    /* The state alone could be a passing sleep on some lock, so it must last. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)thread);
    for (int look = 0; look < 3; look++) {
        char state = '?';
        FILE *const file = fopen(path, "r");
        if (!file)
            return false;
        const int fields = fscanf(file, "%*d (%*[^)]) %c", &state);
        fclose(file);
        if (fields != 1 || state != 'S')
            return false;
        nap(300 * MICROSECOND);
    }
    return true;
}

/* Reads the rest of a thread's status file. */
static long switches_in(FILE *status)
{
    long switches = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strstr(line, "ctxt_switches:"))
            switches += atol(strchr(line, ':') + 1);
    return switches;
}

long count_switches(pid_t thread)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)thread);
    FILE *const file = fopen(path, "r");
    CHECK(file);
    const long switches = switches_in(file);
    fclose(file);
    return switches;
}

static int survey_library_threads(long *switches)
{
    glob_t files;
    int count = 0;
    CHECK(glob("/proc/self/task/*/status", GLOB_NOSORT, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *const file = fopen(files.gl_pathv[i], "r");
        char line[256];
        const bool ours = file && fgets(line, sizeof line, file) && strstr(line, "\twg-");
        count += ours;
        *switches += ours ? switches_in(file) : 0;
        if (file)
            fclose(file);
    }
    globfree(&files);
    return count;
}

int count_library_threads(void)
{
    return survey_library_threads(&(long){0});
}

long count_library_switches(void)
{
    long switches = 0;
    survey_library_threads(&switches);
    return switches;
}

size_t resident_bytes(void)
{
    size_t pages = 0;
    FILE *const file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%*u %zu", &pages) == 1);
    fclose(file);
    return pages * page_size();
}

void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

bool is_sanitized(void)
{
    return __sanitizer_set_death_callback;
}

/* An emulator shows its guest's name in /proc/self/exe, but not under another spelling. */
bool is_emulated(void)
{
    char program[256] = "";
    return readlink("/proc/thread-self/exe", program, sizeof program - 1) > 0 &&
           strstr(program, "/qemu-");
}

void skip_unless_forks_can_start_threads(void)
{
    if (is_sanitized() || is_emulated())
        skip();
}

void on_signal(int signal, void (*handler)(int))
{
    const struct sigaction without_restart = {.sa_handler = handler};
    CHECK(sigaction(signal, &without_restart, NULL) == 0);
}

void keep_to_one_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

static void *run_waiter(void *arg)
{
    struct waiter *const waiter = arg;
    const uint64_t start = waitgroup_now();
    const uint64_t cpu = cpu_time(CLOCK_THREAD_CPUTIME_ID);
    waiter->id = thread_id();
    errno = EDOM;
    if (waiter->timeout)
        waiter->result = waitgroup_wait_for(waiter->group, waiter->timeout);
    else
        waitgroup_wait(waiter->group);
    waiter->errno_kept = errno == EDOM;
    waiter->cpu = cpu_time(CLOCK_THREAD_CPUTIME_ID) - cpu;
    waiter->elapsed = waitgroup_now() - start;
    waiter->returned = true;
    pthread_testcancel();
    return NULL;
}

void start_waiter(struct waiter *waiter, waitgroup_t *group, uint64_t timeout)
{
    *waiter = (struct waiter){.group = group, .timeout = timeout};
    waiter->thread = start_thread(run_waiter, waiter);
    EVENTUALLY(waiter->returned || (waiter->id && is_asleep(waiter->id)));
}

int join_waiter(struct waiter *waiter)
{
    EVENTUALLY(waiter->returned);
    pthread_join(waiter->thread, NULL);
    assert_true(waiter->errno_kept);
    return waiter->result;
}

static pid_t fork_into(void (*body)(void *), void *arg, int error_output)
{
    fflush(NULL);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child > 0)
        return child;
    /* A failure in the child must end it, not jump back into its copy of the suite. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    signal(SIGSEGV, SIG_DFL);
    signal(SIGSYS, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(error_output, STDERR_FILENO);
    alarm(100);
    body(arg);
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}

static int status_of(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

pid_t start_child(void (*body)(void *), void *arg)
{
    return fork_into(body, arg, STDERR_FILENO);
}

void assert_child_succeeds(pid_t child)
{
    assert_int_equal(status_of(child), 0);
}

void run_in_child(void **state)
{
    assert_child_succeeds(start_child((void (*)(void *)) * state, NULL));
}

void assert_aborts(void (*body)(void *), void *arg, const char *message)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    const int status = status_of(fork_into(body, arg, ends[1]));
    close(ends[1]);
    FILE *const output = fdopen(ends[0], "r");
    char line[200] = "";
    const bool spoke = fgets(line, sizeof line, output);
    fclose(output);

    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_true(spoke);
    assert_string_equal(line, message);
}
