/* The pool across a fork, and beside the program's own fork handlers. */
#include "tests/pool_support.h"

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

static waitgroup_t gate;

static void wait_at_the_gate(void)
{
    waitgroup_wait(&gate);
}

/* Ahead of the library's handlers, as in a program that loads it with dlopen. */
__attribute__((constructor(101))) static void register_an_early_fork_handler(void)
{
    pthread_atfork(wait_at_the_gate, NULL, NULL);
}

static void *open_the_gate_soon(void *arg)
{
    nap(100 * MILLISECOND);
    waitgroup_done(&gate);
    return arg;
}

static void a_fork_handler_can_wait_while_the_pool_is_locked(void *arg)
{
    run_on_the_pool(1, count, arg);
    waitgroup_add(&gate, 1);
    const pthread_t opener = start_thread(open_the_gate_soon, arg);
    assert_child_succeeds(start_child(count, arg));
    pthread_join(opener, NULL);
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
        IN_A_CHILD(a_fork_that_waits_for_a_spawners_lock_does_not_deadlock),
        IN_A_CHILD(a_fork_handler_can_wait_while_the_pool_is_locked),
        cmocka_unit_test(a_fresh_group_works_after_fork),
    };
    return RUN_SUITE(tests);
}
