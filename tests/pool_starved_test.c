/* Queued tasks that find no thread: at the cap, when none can start, and behind endless waits. */
#include "tests/pool_support.h"

#include <errno.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CHILD(a_pool_that_cannot_start_says_so),
        IN_A_CHILD(a_pool_that_cannot_grow_hangs_no_wait),
        IN_A_CHILD(at_the_cap_every_waiter_gets_to_run_its_tasks),
        IN_A_CHILD(at_the_cap_a_waiter_that_never_spawned_runs_its_tasks),
        IN_A_CHILD(waits_that_run_endless_tasks_starve_no_other_group),
        IN_A_CHILD(at_the_cap_a_wait_looks_past_a_queue_that_refills),
        IN_A_CHILD(at_the_cap_a_waiter_with_no_task_to_run_is_left_asleep),
        IN_A_CHILD(growth_resumes_when_threads_can_be_had_again),
    };
    return RUN_SUITE(tests);
}
