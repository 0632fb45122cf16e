/* Scenarios for sync/waitgroup.c. A wait that returns early shows as a race on the data, or as
 * data that is missing; a late touch by a finisher shows as an access after free. */
#include "tests/model/model.h"
#include "waitgroup.h"

#include <errno.h>
#include <stdlib.h>

enum { OTHER_WAITER_LEFT, SECOND_ROUND_OPEN };

static char *block;
static waitgroup_t *group;
static int data[2];

/* The group ends where its block does, at either residue. */
static void new_group(size_t residue, int32_t count)
{
    block = calloc(1, residue + sizeof *group);
    group = (waitgroup_t *)(block + residue);
    waitgroup_add(group, count);
}

static void finish(void *cell)
{
    waitgroup_t *const finished = group;
    *(int *)cell = 1;
    waitgroup_done(finished);
}

static void start_finishers(int count, size_t residue)
{
    new_group(residue, count);
    for (int i = 0; i < count; i++)
        model_spawn(finish, &data[i]);
}

static void wait_in_any_form(void)
{
    const unsigned form = model_choose(3);
    if (form == 0 && waitgroup_try_wait(group))
        return;
    if (form == 1 && waitgroup_wait_for(group, 10) == 0)
        return;
    waitgroup_wait(group);
}

static void one_finisher(void)
{
    start_finishers(1, (size_t)4 * model_choose(2));
    wait_in_any_form();
    REQUIRE(data[0] == 1);
    free(block);
}

static void two_finishers(void)
{
    start_finishers(2, 4);
    wait_in_any_form();
    REQUIRE(data[0] + data[1] == 2);
    free(block);
}

static void wait_for_first(void *arg)
{
    (void)arg;
    waitgroup_wait(group);
    REQUIRE(data[0] == 1);
    model_signal(OTHER_WAITER_LEFT);
}

static void two_finishers_two_waiters(void)
{
    start_finishers(2, 0);
    model_spawn(wait_for_first, NULL);
    if (waitgroup_wait_for(group, 10) == ETIMEDOUT)
        waitgroup_wait(group);
    REQUIRE(data[0] + data[1] == 2);
    model_await(OTHER_WAITER_LEFT);
    free(block);
}

static void add_and_finish_both(void *arg)
{
    waitgroup_add(group, 1);
    model_spawn(finish, &data[1]);
    finish(arg);
}

static void add_during_a_wait(void)
{
    new_group(4, 1);
    model_spawn(add_and_finish_both, &data[0]);
    waitgroup_wait(group);
    REQUIRE(data[0] + data[1] == 2);
    free(block);
}

static void finish_and_reopen(void *arg)
{
    /* Time passes only once every other thread sleeps. */
    static waitgroup_t pause;
    waitgroup_add(&pause, 1);
    waitgroup_wait_for(&pause, 10);
    finish(arg);
    waitgroup_add(group, 1);
}

/* The second round never ends. */
static void sleepers_outlive_reuse(void)
{
    new_group(4, 1);
    model_spawn(wait_for_first, NULL);
    model_spawn(finish_and_reopen, &data[0]);
    waitgroup_wait(group);
    REQUIRE(data[0] == 1);
}

static void finish_once_reopened(void *arg)
{
    model_await(SECOND_ROUND_OPEN);
    finish(arg);
}

/* The add may come before, during or after the first round's done. */
static void second_round(void)
{
    start_finishers(1, 0);
    model_spawn(finish_once_reopened, &data[1]);
    waitgroup_wait_for(group, 10);
    waitgroup_add(group, 1);
    model_signal(SECOND_ROUND_OPEN);
    waitgroup_wait(group);
    REQUIRE(data[0] + data[1] == 2);
    free(block);
}

static void second_round_with_an_old_waiter(void)
{
    start_finishers(1, 4);
    model_spawn(wait_for_first, NULL);
    waitgroup_add(group, 1);
    model_spawn(finish, &data[1]);
    waitgroup_wait(group);
    REQUIRE(data[0] + data[1] == 2);
    model_await(OTHER_WAITER_LEFT);
    free(block);
}

static void one_plain_wait(void)
{
    start_finishers(1, 4);
    waitgroup_wait(group);
    REQUIRE(data[0] == 1);
    free(block);
}

const struct scenario core_scenarios[] = {
    {"core: one finisher, a plain wait, free", one_plain_wait, UNBOUNDED, 0, 0},
    {"core: one finisher, any wait, free", one_finisher, 3, 1, 1},
    {"core: two finishers, any wait, free", two_finishers, 2, 1, 1},
    {"core: an add during a wait, free", add_during_a_wait, 4, 1, 0},
    {"core: two sleepers, then done and add at once", sleepers_outlive_reuse, 2, 0, 0},
    {"core: a timeout, a second round, free", second_round, 2, 1, 1},
    {"core: a second round with an old waiter, free", second_round_with_an_old_waiter, 2, 0, 0},
    {"core: two finishers, two waiters, a timeout, free", two_finishers_two_waiters, 1, 1, 1},
    {NULL, NULL, 0, 0, 0},
};
