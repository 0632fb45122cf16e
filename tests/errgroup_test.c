#include "tests/support.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static waitgroup_errgroup_t *group;
static waitgroup_t gate;
static atomic_int ran, running, most_running;

static void spawn(int (*fn)(void *), intptr_t arg)
{
    CHECK(waitgroup_errgroup_go(group, fn, (void *)arg) == 0);
}

static int return_arg(void *result)
{
    ran++;
    return (int)(intptr_t)result;
}

static int return_once_cancelled(void *result)
{
    while (!waitgroup_errgroup_cancelled(group))
        nap(100 * MICROSECOND);
    return return_arg(result);
}

static int return_past_the_gate(void *result)
{
    waitgroup_wait(&gate);
    return return_arg(result);
}

static void with_no_error_the_wait_returns_zero(void *arg)
{
    (void)arg;
    group = waitgroup_errgroup_new(0);
    assert_int_equal(waitgroup_errgroup_wait(group), 0);
    for (int i = 0; i < 1000; i++)
        spawn(return_arg, 0);
    assert_int_equal(waitgroup_errgroup_wait(group), 0);
    assert_int_equal(ran, 1000);
    assert_false(waitgroup_errgroup_cancelled(group));
    waitgroup_errgroup_free(group);
    waitgroup_errgroup_free(NULL);
}

static void the_first_error_is_kept_and_cancels(void *arg)
{
    (void)arg;
    group = waitgroup_errgroup_new(0);
    for (int i = 0; i < 5; i++)
        spawn(return_once_cancelled, 9);
    spawn(return_arg, -7);
    assert_int_equal(waitgroup_errgroup_wait(group), -7);
    spawn(return_arg, 3);
    assert_int_equal(waitgroup_errgroup_wait(group), -7);
    assert_int_equal(ran, 7);
}

static void cancelling_raises_the_flag_and_is_no_error(void *arg)
{
    (void)arg;
    int error = -1;
    group = waitgroup_errgroup_new(0);
    spawn(return_once_cancelled, 0);
    assert_int_equal(waitgroup_errgroup_wait_for(group, 10 * MILLISECOND, NULL), ETIMEDOUT);
    waitgroup_errgroup_cancel(group);
    assert_int_equal(waitgroup_errgroup_wait_for(group, UINT64_MAX, &error), 0);
    assert_int_equal(error, 0);
}

static void a_timeout_reports_the_error_so_far(void *arg)
{
    (void)arg;
    int error = 0;
    group = waitgroup_errgroup_new(0);
    waitgroup_add(&gate, 1);
    spawn(return_past_the_gate, 0);
    spawn(return_arg, 5);
    EVENTUALLY(waitgroup_errgroup_cancelled(group));
    assert_int_equal(waitgroup_errgroup_wait_until(group, 0, &error), ETIMEDOUT);
    assert_int_equal(error, 5);
}

static int linger_and_spawn(void *children)
{
    const int now = ++running;
    for (int most = most_running; most < now;)
        atomic_compare_exchange_weak(&most_running, &most, now);
    for (intptr_t i = 0; i < (intptr_t)children; i++)
        spawn(linger_and_spawn, (intptr_t)children - 1);
    nap(300 * MICROSECOND);
    running--;
    return return_arg(NULL);
}

/* A task with n children has 1 + n * size(n - 1) tasks below it: 1, 2, 5, 16. */
static void the_limit_holds_when_tasks_spawn_tasks(void *arg)
{
    (void)arg;
    for (int limit = 1; limit <= 5; limit += 2) {
        group = waitgroup_errgroup_new((uint32_t)limit);
        ran = most_running = 0;
        for (int i = 0; i < 10; i++)
            spawn(linger_and_spawn, 3);
        assert_int_equal(waitgroup_errgroup_wait(group), 0);
        assert_int_equal(ran, 10 * 16);
        assert_in_range(most_running, 1, limit);
        waitgroup_errgroup_free(group);
    }
}

static int meet(void *barrier)
{
    pthread_barrier_wait(barrier);
    return 0;
}

static void as_many_tasks_as_the_limit_run_at_once(void *arg)
{
    (void)arg;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 6);
    group = waitgroup_errgroup_new(6);
    for (int i = 0; i < 18; i++)
        spawn(meet, (intptr_t)&barrier);
    assert_int_equal(waitgroup_errgroup_wait(group), 0);
}

static atomic_int spawner_id;

static void *spawn_one(void *arg)
{
    spawner_id = thread_id();
    spawn(return_arg, 0);
    spawner_id = 0;
    return arg;
}

static void a_full_group_blocks_a_spawn_and_refuses_a_try(void *arg)
{
    group = waitgroup_errgroup_new(2);
    waitgroup_add(&gate, 1);
    for (int i = 0; i < 2; i++)
        assert_int_equal(waitgroup_errgroup_try_go(group, return_past_the_gate, NULL), 0);
    assert_int_equal(waitgroup_errgroup_try_go(group, return_arg, NULL), EBUSY);
    const pthread_t spawner = start_thread(spawn_one, arg);
    EVENTUALLY(spawner_id && is_asleep(spawner_id));
    assert_int_equal(ran, 0);

    waitgroup_done(&gate);
    assert_int_equal(waitgroup_errgroup_wait(group), 0);
    assert_int_equal(ran, 3);
    pthread_join(spawner, NULL);
}

static void fill_a_limited_group(void *arg)
{
    (void)arg;
    group = waitgroup_errgroup_new(1);
    for (int i = 0; i < 10; i++)
        spawn(return_arg, 0);
    CHECK(waitgroup_errgroup_wait(group) == 0);
}

static void the_pools_only_thread_can_fill_a_limited_group(void *arg)
{
    waitgroup_set_max_threads(1);
    go(&gate, fill_a_limited_group, arg);
    assert_int_equal(waitgroup_wait_for(&gate, 30 * SECOND), 0);
    assert_int_equal(ran, 10);
}

static void hold_a_thread(void *arg)
{
    (void)arg;
    running++;
    waitgroup_wait(&gate);
}

static void a_task_run_by_a_waiter_can_fill_a_limited_group(void *arg)
{
    static waitgroup_t holder, filler;
    waitgroup_set_max_threads(1);
    waitgroup_add(&gate, 1);
    go(&holder, hold_a_thread, arg);
    EVENTUALLY(running == 1);
    go(&filler, fill_a_limited_group, arg);
    waitgroup_wait(&filler);
    assert_int_equal(ran, 10);
}

static void starve_then_spawn_with_threads_to_spare(void *arg)
{
    fill_a_limited_group(arg);
    waitgroup_set_max_threads(10);
    for (int spawned = 10; spawned < 20; spawned++) {
        spawn(return_arg, 0);
        CHECK(ran >= spawned);
    }
}

static void a_full_group_blocks_again_once_the_pool_can_grow(void *arg)
{
    keep_to_one_cpu();
    waitgroup_set_max_threads(1);
    go(&gate, starve_then_spawn_with_threads_to_spare, arg);
    assert_int_equal(waitgroup_wait_for(&gate, 30 * SECOND), 0);
}

static int spin_until_cancelled(void *result)
{
    running = 1;
    while (!waitgroup_errgroup_cancelled(group)) {
    }
    return return_arg(result);
}

static atomic_int produced;

static void produce_until_cancelled(void *arg)
{
    spawn(spin_until_cancelled, (intptr_t)arg);
    waitgroup_wait(&gate);
    spawner_id = thread_id();
    for (; !waitgroup_errgroup_cancelled(group); produced++)
        spawn(return_arg, 0);
}

/* A few spawns get through if the worker that spins has just passed for blocked. */
static bool the_producer_stands_still(void)
{
    const int before = produced;
    nap(50 * MILLISECOND);
    return spawner_id && is_asleep(spawner_id) && produced == before;
}

static void at_the_cap_a_producer_is_held_back_while_a_worker_runs(void *arg)
{
    static waitgroup_t producer;
    waitgroup_set_max_threads(2);
    group = waitgroup_errgroup_new(2);
    waitgroup_add(&gate, 1);
    go(&producer, produce_until_cancelled, arg);
    EVENTUALLY(running);
    waitgroup_done(&gate);
    EVENTUALLY(the_producer_stands_still());

    waitgroup_errgroup_cancel(group);
    waitgroup_wait(&producer);
    assert_int_equal(waitgroup_errgroup_wait(group), 0);
    assert_int_equal(ran, 1 + produced);
}

static int respawn_until_cancelled(void *arg)
{
    running = 1;
    if (!waitgroup_errgroup_cancelled(group))
        spawn(respawn_until_cancelled, (intptr_t)arg);
    return 0;
}

static void cancel_the_group(void *arg)
{
    (void)arg;
    waitgroup_errgroup_cancel(group);
}

static void an_endless_backlog_starves_no_other_group(void *arg)
{
    waitgroup_set_max_threads(1);
    group = waitgroup_errgroup_new(1);
    spawn(respawn_until_cancelled, 0);
    EVENTUALLY(running);
    go(&gate, cancel_the_group, arg);
    assert_int_equal(waitgroup_errgroup_wait_for(group, 30 * SECOND, NULL), 0);
}

static pid_t parent;

static int fail_in_a_child(void *arg)
{
    CHECK(getpid() == parent);
    return return_arg(arg);
}

/* A forked child has lost the other threads' stacks, so what they pointed to looks leaked. */
static void exit_before_the_leak_check(void *unused)
{
    (void)unused;
    _exit(EXIT_SUCCESS);
}

/* The child's only thread is a worker, which ends when this task returns. */
static int defer_one_and_fork(void *arg)
{
    spawn(fail_in_a_child, (intptr_t)arg);
    pthread_key_t at_thread_exit;
    CHECK(pthread_key_create(&at_thread_exit, exit_before_the_leak_check) == 0);
    const pid_t child = fork();
    if (child == 0)
        pthread_setspecific(at_thread_exit, &parent);
    else
        assert_child_succeeds(child);
    return 0;
}

static void a_forked_child_inherits_no_backlog(void *arg)
{
    parent = getpid();
    group = waitgroup_errgroup_new(1);
    spawn(defer_one_and_fork, (intptr_t)arg);
    assert_int_equal(waitgroup_errgroup_wait_for(group, 30 * SECOND, NULL), 0);
    assert_int_equal(ran, 1);
}

static void a_failed_spawn_gives_its_turn_back(void *arg)
{
    allocations_fail = true;
    assert_null(waitgroup_errgroup_new(1));
    allocations_fail = false;
    group = waitgroup_errgroup_new(1);
    assert_int_equal(waitgroup_errgroup_go(group, NULL, arg), EINVAL);
    threads_fail = true;
    assert_int_equal(waitgroup_errgroup_go(group, return_arg, arg), EAGAIN);
    threads_fail = false;
    assert_int_equal(waitgroup_errgroup_try_go(group, return_arg, arg), 0);
    assert_int_equal(waitgroup_errgroup_wait(group), 0);
    assert_int_equal(ran, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CHILD(with_no_error_the_wait_returns_zero),
        IN_A_CHILD(the_first_error_is_kept_and_cancels),
        IN_A_CHILD(cancelling_raises_the_flag_and_is_no_error),
        IN_A_CHILD(a_timeout_reports_the_error_so_far),
        IN_A_CHILD(the_limit_holds_when_tasks_spawn_tasks),
        IN_A_CHILD(as_many_tasks_as_the_limit_run_at_once),
        IN_A_CHILD(a_full_group_blocks_a_spawn_and_refuses_a_try),
        IN_A_CHILD(the_pools_only_thread_can_fill_a_limited_group),
        IN_A_CHILD(a_task_run_by_a_waiter_can_fill_a_limited_group),
        IN_A_CHILD(a_full_group_blocks_again_once_the_pool_can_grow),
        IN_A_CHILD(at_the_cap_a_producer_is_held_back_while_a_worker_runs),
        IN_A_CHILD(an_endless_backlog_starves_no_other_group),
        IN_A_CHILD(a_forked_child_inherits_no_backlog),
        IN_A_CHILD(a_failed_spawn_gives_its_turn_back),
    };
    return RUN_SUITE(tests);
}
