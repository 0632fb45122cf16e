/* waitgroup_go, and which tasks a wait may run. pool_test.c covers the pool's threads. */
#include "tests/support.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static waitgroup_t group, other;
static atomic_long ran;

static void count(void *arg)
{
    (void)arg;
    ran++;
}

/* Occupies the only thread that the pool may have, so that only a wait can run a task. */
static sem_t release;
static waitgroup_t occupier;

static void hold(void *started)
{
    *(atomic_bool *)started = true;
    sem_wait(&release);
}

static void occupy_the_pool(void)
{
    static atomic_bool started;
    sem_init(&release, 0, 0);
    CHECK(waitgroup_set_max_threads(1) == 0);
    go(&occupier, hold, &started);
    EVENTUALLY(started);
}

static void mark(void *cell)
{
    ++*(char *)cell;
}

static void every_task_runs_once_and_the_wait_sees_it(void *arg)
{
    (void)arg;
    enum { TASKS = 50000 };
    static char marks[TASKS];
    for (int round = 1; round <= 4; round++) {
        for (int i = 0; i < TASKS; i++)
            go(&group, mark, &marks[i]);
        if (round % 2)
            waitgroup_wait(&group);
        else
            assert_int_equal(waitgroup_wait_for(&group, UINT64_MAX), 0);
        for (int i = 0; i < TASKS; i++)
            assert_int_equal(marks[i], round);
    }
}

static void a_task_runs_even_if_nobody_waits(void *arg)
{
    for (long i = 1; i <= 50; i++, nap((uint64_t)i * 20 * MICROSECOND)) {
        go(&group, count, arg);
        EVENTUALLY(ran == i);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void count_under_lock(void *arg)
{
    pthread_mutex_lock(&mutex);
    count(arg);
    pthread_mutex_unlock(&mutex);
}

static void a_task_never_runs_inside_the_spawn(void *arg)
{
    waitgroup_set_max_threads(4);
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < 100000; i++)
        go(&group, count_under_lock, arg);
    assert_int_equal(ran, 0);
    pthread_mutex_unlock(&mutex);
    waitgroup_wait(&group);
    assert_int_equal(ran, 100000);
}

static void note_thread(void *id)
{
    *(pid_t *)id = thread_id();
}

static void a_wait_runs_tasks_of_its_own_group_only(void *arg)
{
    pid_t runner = 0;
    occupy_the_pool();
    go(&other, count, arg);
    go(&group, note_thread, &runner);
    for (int i = 0; i < 100; i++)
        go(&other, count, arg);
    waitgroup_wait(&group);
    assert_int_equal(runner, thread_id());
    assert_int_equal(ran, 0);
}

static void *release_later(void *arg)
{
    nap(20 * MILLISECOND);
    sem_post(&release);
    return arg;
}

static void a_timed_wait_runs_no_task(void *arg)
{
    pid_t runner = 0;
    occupy_the_pool();
    go(&group, note_thread, &runner);
    assert_int_equal(waitgroup_wait_for(&group, 20 * MILLISECOND), ETIMEDOUT);
    assert_false(waitgroup_try_wait(&group));
    const pthread_t releaser = start_thread(release_later, arg);
    assert_int_equal(waitgroup_wait_for(&group, UINT64_MAX), 0);
    assert_int_not_equal(runner, thread_id());
    pthread_join(releaser, NULL);
}

static void spawn_into_the_same_group(void *depth)
{
    ran++;
    for (int i = 0; i < 2 && depth; i++)
        go(&group, spawn_into_the_same_group, (char *)depth - 1);
}

static void a_task_tree_is_awaited_whole(void *arg)
{
    (void)arg;
    go(&group, spawn_into_the_same_group, (void *)14);
    waitgroup_wait(&group);
    assert_int_equal(ran, (2 << 14) - 1);
}

/* Each group is freed as soon as its wait returns. */
static void spawn_into_a_nested_group(void *depth)
{
    waitgroup_t *const nested = calloc(1, sizeof *nested);
    for (int i = 0; i < 2 && depth; i++)
        go(nested, spawn_into_a_nested_group, (char *)depth - 1);
    waitgroup_wait(nested);
    memset(nested, 0xff, sizeof *nested);
    free(nested);
    ran++;
}

static void tasks_wait_on_nested_groups(void *arg)
{
    (void)arg;
    go(&group, spawn_into_a_nested_group, (void *)13);
    assert_int_equal(waitgroup_wait_for(&group, UINT64_MAX), 0);
    assert_int_equal(ran, (2 << 13) - 1);
}

/* Uses half of the stack that a task is promised, then nests another task on top. */
static void descend(void *depth)
{
    volatile char ballast[32 << 10];
    for (size_t i = 0; i < sizeof ballast; i += 1024)
        ballast[i] = 1;
    waitgroup_t nested = WAITGROUP_INIT;
    if (depth)
        go(&nested, descend, (char *)depth - 1);
    waitgroup_wait(&nested);
    ran += ballast[0];
}

static void a_chain_deeper_than_any_stack_finishes(void *arg)
{
    (void)arg;
    /* ThreadSanitizer keeps most of a megabyte of its own on each stack. */
    CHECK(is_sanitized() || waitgroup_set_stack_size(64 << 10) == 0);
    descend((void *)600);
    assert_int_equal(ran, 601);
}

static void *spawn_and_exit(void *arg)
{
    go(&group, count, arg);
    return NULL;
}

static void a_spawner_may_exit_before_its_tasks_run(void *arg)
{
    occupy_the_pool();
    for (int i = 0; i < 100; i++)
        pthread_join(start_thread(spawn_and_exit, arg), NULL);
    assert_int_equal(ran, 0);
    sem_post(&release);
    EVENTUALLY(ran == 100);
}

static void respawn_until_counted(void *arg)
{
    if (ran == 0)
        go(&group, respawn_until_counted, arg);
}

static void tasks_that_respawn_starve_nobody(void *arg)
{
    waitgroup_set_max_threads(1);
    go(&group, respawn_until_counted, arg);
    nap(10 * MILLISECOND);
    go(&other, count, arg);
    assert_int_equal(waitgroup_wait_for(&group, 30 * SECOND), 0);
}

static void the_count_does_not_lag_behind_a_blocked_task(void *arg)
{
    static atomic_bool started;
    occupy_the_pool();
    for (int i = 0; i < 100; i++)
        go(&group, i == 20 ? hold : count, i == 20 ? &started : arg);
    sem_post(&release);
    EVENTUALLY(started && waitgroup_count(&group) == 100 - ran);
}

static void disturb_the_waiter(void *arg)
{
    pthread_testcancel();
    errno = ERANGE;
    count(arg);
}

static void *wait_with_a_cancel_pending(void *arg)
{
    go(&group, disturb_the_waiter, arg);
    pthread_cancel(pthread_self());
    errno = EDOM;
    waitgroup_wait(&group);
    ran += errno == EDOM;
    pthread_testcancel();
    return NULL;
}

static void a_wait_that_runs_tasks_keeps_errno_and_defers_cancellation(void *arg)
{
    void *outcome;
    occupy_the_pool();
    pthread_join(start_thread(wait_with_a_cancel_pending, arg), &outcome);
    assert_ptr_equal(outcome, PTHREAD_CANCELED);
    assert_int_equal(ran, 2);
}

static void bad_arguments_are_refused(void *arg)
{
    assert_int_equal(waitgroup_go(&group, NULL, arg), EINVAL);
    if (waitgroup_init_shared(&group) == 0)
        assert_int_equal(waitgroup_go(&group, count, arg), EINVAL);
    assert_int_equal(waitgroup_count(&group), 0);
    assert_int_equal(waitgroup_set_max_threads(0), EINVAL);
    assert_int_equal(waitgroup_set_stack_size(100), EINVAL);
    assert_int_equal(waitgroup_set_stack_size(SIZE_MAX), EINVAL);
    go(&other, count, arg);
    assert_int_equal(waitgroup_set_stack_size(1 << 20), EBUSY);
}

static void a_failed_allocation_loses_no_task(void *arg)
{
    long accepted = 1;
    occupy_the_pool();
    go(&group, count, arg);
    allocations_fail = true;
    errno = EDOM;
    int error;
    while ((error = waitgroup_go(&group, count, arg)) == 0)
        accepted++;
    assert_int_equal(error, ENOMEM);
    assert_int_equal(errno, EDOM);
    assert_int_equal(waitgroup_count(&group), accepted);
    sem_post(&release);
    assert_int_equal(waitgroup_wait_for(&group, 30 * SECOND), 0);
    assert_int_equal(ran, accepted);
}

static void the_steady_state_allocates_nothing_per_task(void *arg)
{
    for (int round = 0; round < 2000; round++) {
        for (int i = 0; i < 100; i++)
            go(&group, count, arg);
        waitgroup_wait(&group);
    }
    /* A few rings and workers, once each. */
    assert_in_range(allocations, 1, 200 + 20 * sysconf(_SC_NPROCESSORS_ONLN));
}

static void ten_million_queued_tasks_take_at_most_64_bytes_each(void *arg)
{
    const bool measurable = !is_sanitized() && !is_emulated();
    const long tasks = measurable ? 10000000 : 100000;
    occupy_the_pool();
    const size_t before = resident_bytes();
    for (long i = 0; i < tasks; i++)
        go(&group, count, arg);
    const size_t each = (resident_bytes() - before) / (size_t)tasks;
    waitgroup_wait(&group);
    assert_int_equal(ran, tasks);
    if (!measurable)
        return;
    print_message("%zu bytes for each queued task\n", each);
    assert_in_range(each, 1, 64);
    sem_post(&release);
    EVENTUALLY(resident_bytes() < before + (20 << 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CHILD(every_task_runs_once_and_the_wait_sees_it),
        IN_A_CHILD(a_task_runs_even_if_nobody_waits),
        IN_A_CHILD(a_task_never_runs_inside_the_spawn),
        IN_A_CHILD(a_wait_runs_tasks_of_its_own_group_only),
        IN_A_CHILD(a_timed_wait_runs_no_task),
        IN_A_CHILD(a_task_tree_is_awaited_whole),
        IN_A_CHILD(tasks_wait_on_nested_groups),
        IN_A_CHILD(a_chain_deeper_than_any_stack_finishes),
        IN_A_CHILD(a_spawner_may_exit_before_its_tasks_run),
        IN_A_CHILD(tasks_that_respawn_starve_nobody),
        IN_A_CHILD(the_count_does_not_lag_behind_a_blocked_task),
        IN_A_CHILD(a_wait_that_runs_tasks_keeps_errno_and_defers_cancellation),
        IN_A_CHILD(bad_arguments_are_refused),
        IN_A_CHILD(a_failed_allocation_loses_no_task),
        IN_A_CHILD(the_steady_state_allocates_nothing_per_task),
        IN_A_CHILD(ten_million_queued_tasks_take_at_most_64_bytes_each),
    };
    return RUN_SUITE(tests);
}
