/* What the pool's suites share. */
#ifndef TESTS_POOL_SUPPORT_H
#define TESTS_POOL_SUPPORT_H

#include "tests/support.h"

static waitgroup_t group;
static atomic_int ran;

/* A timed wait, so that only the pool runs the tasks. */
static inline void run_on_the_pool(int tasks, void (*fn)(void *), void *arg)
{
    for (int i = 0; i < tasks; i++)
        go(&group, fn, arg);
    assert_int_equal(waitgroup_wait_for(&group, 60 * SECOND), 0);
}

static inline void count(void *arg)
{
    (void)arg;
    ran++;
}

static inline void meet(void *barrier)
{
    pthread_barrier_wait(barrier);
}

static inline void meet_on_the_pool(int tasks)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)tasks);
    run_on_the_pool(tasks, meet, &barrier);
    pthread_barrier_destroy(&barrier);
}

static inline void sleep_200_ms(void *arg)
{
    (void)arg;
    nap(200 * MILLISECOND);
}

static inline void keep_spawning(void *churn)
{
    if (ran == 0)
        go(churn, keep_spawning, churn);
}

#endif
