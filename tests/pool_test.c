/* The pool's threads: when they come, when they go, and what they are like. */
#include "sync/tasks/thread.h"
#include "tests/pool_support.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void it_grows_until_150_tasks_meet_at_a_barrier(void *arg)
{
    (void)arg;
    meet_on_the_pool(150);
    assert_true(count_library_threads() > 100);
}

static void a_hundred_tasks_sleep_side_by_side(void *arg)
{
    const uint64_t start = waitgroup_now();
    run_on_the_pool(100, sleep_200_ms, arg);
    /* One CPU's worth at a time would take ten seconds. Threads start slowly in a simulation. */
    assert_in_range(waitgroup_now() - start, 0, (is_emulated() || is_sanitized() ? 4 : 1) * SECOND);
}

static void read_a_byte(void *ends)
{
    char byte;
    CHECK(read(((int *)ends)[0], &byte, 1) == 1);
}

static void wait_at_the_gate(void *gate)
{
    waitgroup_wait(gate);
}

static void a_task_starts_when_all_others_are_blocked(void *arg)
{
    waitgroup_t gate = WAITGROUP_INIT;
    int ends[2];
    CHECK(pipe(ends) == 0);
    waitgroup_add(&gate, 1);
    for (int i = 0; i < 10; i++) {
        go(&group, read_a_byte, ends);
        go(&group, wait_at_the_gate, &gate);
    }
    nap(50 * MILLISECOND);
    go(&group, count, arg);
    EVENTUALLY(ran == 1);
    CHECK(write(ends[1], "0123456789", 10) == 10);
    waitgroup_done(&gate);
    waitgroup_wait(&group);
}

static void compute_for(uint64_t nanoseconds)
{
    const uint64_t until = cpu_time(CLOCK_THREAD_CPUTIME_ID) + nanoseconds;
    while (cpu_time(CLOCK_THREAD_CPUTIME_ID) < until) {
    }
}

static void compute(void *arg)
{
    (void)arg;
    compute_for(3 * MILLISECOND);
}

static void cpu_bound_tasks_keep_it_near_the_number_of_cpus(void *arg)
{
    const int cpus = (int)waitgroup_find_cpus(&(struct cpu_mask){0});
    run_on_the_pool(100 * cpus, compute, arg);
    assert_in_range(count_library_threads(), cpus + 1, 2 * cpus + 4);
}

struct chain {
    waitgroup_t links;
    int links_left;
};

static void add_a_link(void *arg)
{
    struct chain *const chain = arg;
    compute_for(100 * MICROSECOND);
    if (--chain->links_left > 0)
        go(&chain->links, add_a_link, chain);
}

/* It outlasts the first stint of a wait, but not the second. */
static void wait_for_a_long_chain(void *arg)
{
    (void)arg;
    struct chain chain = {WAITGROUP_INIT, 2000};
    add_a_link(&chain);
    waitgroup_wait(&chain.links);
}

static void waits_for_long_chains_of_tasks_add_few_threads(void *arg)
{
    keep_to_one_cpu();
    run_on_the_pool(12, wait_for_a_long_chain, arg);
    assert_in_range(count_library_threads(), 2, 7);
}

static void *hog_the_cpu(void *arg)
{
    while (ran == 0) {
    }
    return arg;
}

static void compute_beside_hogs(void *arg)
{
    pthread_t hogs[5];
    keep_to_one_cpu();
    for (int i = 0; i < 5; i++)
        hogs[i] = start_thread(hog_the_cpu, arg);
    run_on_the_pool(30, compute, arg);
    ran = 1;
    for (int i = 0; i < 5; i++)
        pthread_join(hogs[i], NULL);
}

static void workers_that_only_lack_a_cpu_do_not_count_as_blocked(void *arg)
{
    compute_beside_hogs(arg);
    assert_in_range(count_library_threads(), 2, 5);
}

/* With no descriptor to spare, the pool cannot ask the kernel what its threads are doing. */
static void it_tells_blocked_from_busy_without_proc(void *arg)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    compute_beside_hogs(arg);
    meet_on_the_pool(5);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_in_range(count_library_threads(), 6, 16);
}

static void compute_and_poll(void *never)
{
    const uint64_t until = cpu_time(CLOCK_THREAD_CPUTIME_ID) + 3 * MILLISECOND;
    while (cpu_time(CLOCK_THREAD_CPUTIME_ID) < until)
        CHECK(waitgroup_wait_for(never, 0) == ETIMEDOUT);
}

static void polling_is_not_blocking(void *arg)
{
    (void)arg;
    waitgroup_t never = WAITGROUP_INIT;
    waitgroup_add(&never, 1);
    keep_to_one_cpu();
    run_on_the_pool(40, compute_and_poll, &never);
    assert_in_range(count_library_threads(), 2, 5);
}

/* Over a whole window, that is: it may first take a moment to settle. */
static bool stays_quiet(void)
{
    const long switches = count_library_switches();
    nap(200 * MILLISECOND);
    return count_library_threads() > 0 && count_library_switches() == switches;
}

static void an_idle_pool_sleeps_then_ends_and_can_start_again(void *arg)
{
    /* Each try keeps the pool alive for another second. */
    EVENTUALLY((meet_on_the_pool(10), nap(50 * MILLISECOND), stays_quiet()));
    EVENTUALLY(count_library_threads() == 0);
    run_on_the_pool(3, count, arg);
    assert_int_equal(ran, 3);
}

static void it_shrinks_while_it_is_lightly_used(void *arg)
{
    meet_on_the_pool(60);
    EVENTUALLY((run_on_the_pool(1, count, arg), count_library_threads() <= 6));
}

static void the_cap_holds(void *arg)
{
    assert_int_equal(waitgroup_set_max_threads(3), 0);
    meet_on_the_pool(3);
    run_on_the_pool(6, sleep_200_ms, arg);
    assert_int_equal(count_library_threads(), 3 + 1);
}

static void use_six_megabytes(void *arg)
{
    volatile char ballast[6 << 20];
    for (size_t i = sizeof ballast; i > 0; i -= 1024)
        ballast[i - 1] = 1;
    ran += ballast[1023] + (arg != NULL);
}

static void the_stack_size_can_be_set(void *arg)
{
    assert_int_equal(waitgroup_set_stack_size(7 << 20), 0);
    run_on_the_pool(2, use_six_megabytes, arg);
    assert_int_equal(ran, 2);
}

static void check_surroundings(void *cpus)
{
    sigset_t mask;
    cpu_set_t allowed;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    CHECK(sigismember(&mask, SIGINT) && sigismember(&mask, SIGTERM) && sigismember(&mask, SIGALRM));
    CHECK(!sigismember(&mask, SIGSEGV));
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    CHECK(CPU_COUNT(&allowed) == (intptr_t)cpus);
}

static void *spawn_while_pinned(void *cpus)
{
    keep_to_one_cpu();
    for (int i = 0; i < 20; i++, nap(MILLISECOND))
        run_on_the_pool(2, check_surroundings, cpus);
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    CHECK(!sigismember(&mask, SIGINT));
    return NULL;
}

static void workers_block_signals_and_may_use_every_cpu(void *arg)
{
    void *const cpus = (void *)(intptr_t)waitgroup_find_cpus(&(struct cpu_mask){0});
    (void)arg;
    pthread_join(start_thread(spawn_while_pinned, cpus), NULL);
    spawn_while_pinned(cpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CHILD(it_grows_until_150_tasks_meet_at_a_barrier),
        IN_A_CHILD(a_hundred_tasks_sleep_side_by_side),
        IN_A_CHILD(a_task_starts_when_all_others_are_blocked),
        IN_A_CHILD(cpu_bound_tasks_keep_it_near_the_number_of_cpus),
        IN_A_CHILD(waits_for_long_chains_of_tasks_add_few_threads),
        IN_A_CHILD(workers_that_only_lack_a_cpu_do_not_count_as_blocked),
        IN_A_CHILD(it_tells_blocked_from_busy_without_proc),
        IN_A_CHILD(polling_is_not_blocking),
        IN_A_CHILD(an_idle_pool_sleeps_then_ends_and_can_start_again),
        IN_A_CHILD(it_shrinks_while_it_is_lightly_used),
        IN_A_CHILD(the_cap_holds),
        IN_A_CHILD(the_stack_size_can_be_set),
        IN_A_CHILD(workers_block_signals_and_may_use_every_cpu),
    };
    return RUN_SUITE(tests);
}
