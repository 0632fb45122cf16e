/* The pool's threads: when they come, when they go, and what they are like. */
#include "sync/tasks/thread.h"
#include "tests/support.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static waitgroup_t group;
static atomic_int ran;

/* A timed wait, so that only the pool runs the tasks. */
static void run_on_the_pool(int tasks, void (*fn)(void *), void *arg)
{
    for (int i = 0; i < tasks; i++)
        go(&group, fn, arg);
    assert_int_equal(waitgroup_wait_for(&group, 60 * SECOND), 0);
}

static void count(void *arg)
{
    (void)arg;
    ran++;
}

static void meet(void *barrier)
{
    pthread_barrier_wait(barrier);
}

static void meet_on_the_pool(int tasks)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)tasks);
    run_on_the_pool(tasks, meet, &barrier);
    pthread_barrier_destroy(&barrier);
}

static void it_grows_until_150_tasks_meet_at_a_barrier(void *arg)
{
    (void)arg;
    meet_on_the_pool(150);
    assert_true(count_library_threads() > 100);
}

static void sleep_200_ms(void *arg)
{
    (void)arg;
    nap(200 * MILLISECOND);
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

static void a_pool_that_cannot_start_says_so(void *arg)
{
    threads_fail = true;
    assert_int_equal(waitgroup_go(&group, count, arg), EAGAIN);
    threads_fail = false;
    allocations_fail = true;
    assert_int_equal(waitgroup_go(&group, count, arg), ENOMEM);
    allocations_fail = false;
    assert_int_equal(waitgroup_count(&group), 0);
    run_on_the_pool(1, count, arg);
    assert_int_equal(ran, 1);
}

/* The task that it waits for lies under many of another group. */
static void wait_for_a_buried_task(void *arg)
{
    waitgroup_t first = WAITGROUP_INIT, rest = WAITGROUP_INIT;
    go(&first, count, arg);
    for (int i = 0; i < 30; i++)
        go(&rest, count, arg);
    waitgroup_wait(&first);
    waitgroup_wait(&rest);
}

static void a_pool_that_cannot_grow_hangs_no_wait(void *arg)
{
    run_on_the_pool(1, count, arg);
    threads_fail = true;
    run_on_the_pool(20, wait_for_a_buried_task, arg);
    assert_int_equal(ran, 1 + 20 * 31);
}

/* Fills the pool with waiters, of which only the oldest can run the task that frees them all. */
static waitgroup_t gates[9];

static void wait_at_own_gate(void *gate)
{
    ran++;
    waitgroup_wait(gate);
}

static void open_all_gates(void *arg)
{
    (void)arg;
    for (int i = 0; i < 9; i++)
        waitgroup_done(&gates[i]);
}

static void at_the_cap_every_waiter_gets_to_run_its_tasks(void *arg)
{
    waitgroup_set_max_threads(9);
    for (int i = 0; i < 9; i++) {
        waitgroup_add(&gates[i], 1);
        go(&group, wait_at_own_gate, &gates[i]);
        EVENTUALLY(ran == i + 1);
        nap(2 * MILLISECOND);
    }
    go(&gates[0], open_all_gates, arg);
    assert_int_equal(waitgroup_wait_for(&group, 30 * SECOND), 0);
}

static void *wait_without_having_spawned(void *awaited)
{
    waitgroup_wait(awaited);
    waitgroup_done(&gates[0]);
    return NULL;
}

static void at_the_cap_a_waiter_that_never_spawned_runs_its_tasks(void *arg)
{
    static waitgroup_t awaited;
    waitgroup_set_max_threads(1);
    waitgroup_add(&gates[0], 1);
    go(&group, wait_at_own_gate, &gates[0]);
    EVENTUALLY(ran == 1);
    go(&awaited, count, arg);
    const pthread_t waiter = start_thread(wait_without_having_spawned, &awaited);
    assert_int_equal(waitgroup_wait_for(&group, 30 * SECOND), 0);
    assert_int_equal(ran, 2);
    pthread_join(waiter, NULL);
}

static void keep_spawning(void *churn)
{
    if (ran == 0)
        go(churn, keep_spawning, churn);
}

static atomic_int churners;

static void wait_for_endless_tasks(void *churn)
{
    go(churn, keep_spawning, churn);
    churners++;
    waitgroup_wait(churn);
}

static void waits_that_run_endless_tasks_starve_no_other_group(void *arg)
{
    keep_to_one_cpu();
    for (int i = 0; i < 2; i++)
        go(&group, wait_for_endless_tasks, &gates[i]);
    EVENTUALLY(churners == 2);
    run_on_the_pool(1, count, arg);
}

static void at_the_cap_a_wait_looks_past_a_queue_that_refills(void *arg)
{
    waitgroup_set_max_threads(1);
    go(&group, wait_for_endless_tasks, &gates[0]);
    EVENTUALLY(churners == 1);
    go(&gates[0], count, arg);
    assert_int_equal(waitgroup_wait_for(&group, 30 * SECOND), 0);
}

static void at_the_cap_a_waiter_with_no_task_to_run_is_left_asleep(void *arg)
{
    struct waiter sleeper;
    waitgroup_set_max_threads(1);
    waitgroup_add(&gates[0], 1);
    run_on_the_pool(1, count, arg);
    start_waiter(&sleeper, &gates[0], 0);
    nap(100 * MILLISECOND); /* on its way in, it may have slept on an emulator's lock */
    const long before = count_switches(sleeper.id);
    run_on_the_pool(4, sleep_200_ms, arg); /* 150 ticks with a task that finds no thread */
    assert_in_range(count_switches(sleeper.id) - before, 0, 50);
    waitgroup_done(&gates[0]);
    join_waiter(&sleeper);
}

static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;

static void take_programs_lock(void)
{
    pthread_mutex_lock(&programs_lock);
}

static void drop_programs_lock(void)
{
    pthread_mutex_unlock(&programs_lock);
}

static void *spawn_under_programs_lock(void *holding)
{
    take_programs_lock();
    *(atomic_bool *)holding = true;
    nap(50 * MILLISECOND);
    go(&group, count, NULL);
    drop_programs_lock();
    return NULL;
}

static void a_fork_that_waits_for_a_spawners_lock_does_not_deadlock(void *arg)
{
    static atomic_bool holding;
    pthread_atfork(take_programs_lock, drop_programs_lock, drop_programs_lock);
    run_on_the_pool(1, count, arg);
    const pthread_t spawner = start_thread(spawn_under_programs_lock, &holding);
    EVENTUALLY(holding);
    assert_child_succeeds(start_child(count, arg));
    pthread_join(spawner, NULL);
}

static void wait_at_the_first_gate(void)
{
    waitgroup_wait(&gates[0]);
}

/* Ahead of the library's handlers, as in a program that loads it with dlopen. */
__attribute__((constructor(101))) static void register_an_early_fork_handler(void)
{
    pthread_atfork(wait_at_the_first_gate, NULL, NULL);
}

static void *open_the_first_gate_soon(void *arg)
{
    nap(100 * MILLISECOND);
    waitgroup_done(&gates[0]);
    return arg;
}

static void a_fork_handler_can_wait_while_the_pool_is_locked(void *arg)
{
    run_on_the_pool(1, count, arg);
    waitgroup_add(&gates[0], 1);
    const pthread_t opener = start_thread(open_the_first_gate_soon, arg);
    assert_child_succeeds(start_child(count, arg));
    pthread_join(opener, NULL);
}

static void growth_resumes_when_threads_can_be_had_again(void *arg)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 8);
    run_on_the_pool(1, count, arg);
    threads_fail = true;
    for (int i = 0; i < 8; i++)
        go(&group, meet, &barrier);
    assert_int_equal(waitgroup_wait_for(&group, 50 * MILLISECOND), ETIMEDOUT);
    threads_fail = false;
    assert_int_equal(waitgroup_wait_for(&group, 30 * SECOND), 0);
}

static void use_a_fresh_group(void *arg)
{
    (void)arg;
    waitgroup_init(&group);
    meet_on_the_pool(4);
}

static void fork_in_a_task(void *arg)
{
    assert_child_succeeds(start_child(use_a_fresh_group, arg));
}

static void fork_while_busy(void *arg)
{
    static waitgroup_t churn;
    for (int i = 0; i < 3; i++)
        go(&churn, keep_spawning, &churn);
    for (int i = 0; i < 20; i++)
        fork_in_a_task(arg);
    run_on_the_pool(2, fork_in_a_task, arg);
    ran = 1;
    waitgroup_wait(&churn);
}

static void a_fresh_group_works_after_fork(void **state)
{
    skip_unless_forks_can_start_threads();
    assert_child_succeeds(start_child(fork_while_busy, *state));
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
        IN_A_CHILD(a_pool_that_cannot_start_says_so),
        IN_A_CHILD(a_pool_that_cannot_grow_hangs_no_wait),
        IN_A_CHILD(at_the_cap_every_waiter_gets_to_run_its_tasks),
        IN_A_CHILD(at_the_cap_a_waiter_that_never_spawned_runs_its_tasks),
        IN_A_CHILD(waits_that_run_endless_tasks_starve_no_other_group),
        IN_A_CHILD(at_the_cap_a_wait_looks_past_a_queue_that_refills),
        IN_A_CHILD(at_the_cap_a_waiter_with_no_task_to_run_is_left_asleep),
        IN_A_CHILD(a_fork_that_waits_for_a_spawners_lock_does_not_deadlock),
        IN_A_CHILD(a_fork_handler_can_wait_while_the_pool_is_locked),
        IN_A_CHILD(growth_resumes_when_threads_can_be_had_again),
        cmocka_unit_test(a_fresh_group_works_after_fork),
    };
    return RUN_SUITE(tests);
}
