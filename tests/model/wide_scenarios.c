/* Scenarios for sync/wide/: counts that race the switch between private and gathered counting. */
#include "tests/model/model.h"
#include "waitgroup.h"

#include <stddef.h>

enum { TALLY_OPEN, BOTH_TALLIES_OPEN, HANDED_OVER, OTHER_WAITER_LEFT };

static waitgroup_wide_t *group;
static int data[2];

/* The add opens this thread's tally, so the done that follows is on the fast path. */
static void add_then_finish(void *cell)
{
    waitgroup_wide_t *const counted = group;
    waitgroup_wide_add(counted, 1);
    model_signal(TALLY_OPEN);
    *(int *)cell = 1;
    waitgroup_wide_done(counted);
}

static void start_one_finisher(void)
{
    group = waitgroup_wide_new();
    model_spawn(add_then_finish, &data[0]);
    model_await(TALLY_OPEN);
}

static void done_races_the_gather(void)
{
    start_one_finisher();
    waitgroup_wide_wait(group);
    REQUIRE(data[0] == 1);
    waitgroup_wide_free(group);
}

static void timeout_then_wait(void)
{
    start_one_finisher();
    if (waitgroup_wide_wait_for(group, 10) != 0) {
        waitgroup_wide_add(group, 1);
        waitgroup_wide_done(group);
        waitgroup_wide_wait(group);
    }
    REQUIRE(data[0] == 1);
    waitgroup_wide_free(group);
}

static void hand_over(void *cell)
{
    waitgroup_wide_t *const counted = group;
    waitgroup_wide_add(counted, 1);
    model_await(TALLY_OPEN);
    model_signal(BOTH_TALLIES_OPEN);
    waitgroup_wide_add(counted, 1);
    model_signal(HANDED_OVER);
    *(int *)cell = 1;
    waitgroup_wide_done(counted);
}

static void take_over(void *cell)
{
    waitgroup_wide_t *const counted = group;
    waitgroup_wide_add(counted, 0);
    model_signal(TALLY_OPEN);
    model_await(HANDED_OVER);
    *(int *)cell = 1;
    waitgroup_wide_done(counted);
}

/* A gatherer that saw the second done and missed its add would return early. */
static void count_moves_between_threads(void)
{
    group = waitgroup_wide_new();
    model_spawn(hand_over, &data[0]);
    model_spawn(take_over, &data[1]);
    model_await(BOTH_TALLIES_OPEN);
    waitgroup_wide_wait(group);
    REQUIRE(data[0] + data[1] == 2);
    waitgroup_wide_free(group);
}

static void try_and_leave(void *arg)
{
    (void)arg;
    if (waitgroup_wide_try_wait(group))
        REQUIRE(data[0] == 1);
    waitgroup_wide_add(group, 0);
    model_signal(OTHER_WAITER_LEFT);
}

/* The one that leaves must not bring private counting back under the one that stays. */
static void two_waiters(void)
{
    start_one_finisher();
    model_spawn(try_and_leave, NULL);
    waitgroup_wide_wait(group);
    REQUIRE(data[0] == 1);
    model_await(OTHER_WAITER_LEFT);
    waitgroup_wide_free(group);
}

const struct scenario wide_scenarios[] = {
    {"wide: a done races the gather, free", done_races_the_gather, 4, 1, 0},
    {"wide: a timeout, private again, a wait, free", timeout_then_wait, 3, 0, 1},
    {"wide: a count moves between threads, free", count_moves_between_threads, 2, 0, 0},
    {"wide: two waiters, free", two_waiters, 3, 0, 0},
    {NULL, NULL, 0, 0, 0},
};
