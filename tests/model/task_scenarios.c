/* Scenarios for sync/tasks/: the whole pool, from its first thread to its last. Most stop time, so
 * that neither the monitor's tick nor a worker's timeout can cover for a lost wake-up. */
#include "tests/model/model.h"
#include "waitgroup.h"

#include <stdlib.h>

enum { FIRST_EVENT, SECOND_EVENT };

static waitgroup_t *group;
static int data[4];

static void begin(void)
{
    model_stop_time(true);
    group = calloc(1, sizeof *group);
}

static void end(int tasks)
{
    for (int i = 0; i < tasks; i++)
        REQUIRE(data[i] == 1);
    free(group);
}

static void mark(void *cell)
{
    ++*(int *)cell;
}

static void spawn_marks(int first, int count)
{
    for (int i = first; i < first + count; i++)
        REQUIRE(waitgroup_go(group, mark, &data[i]) == 0);
}

static void wait_without_helping(void)
{
    REQUIRE(waitgroup_wait_for(group, UINT64_MAX) == 0);
}

/* The second spawn races the worker on its way to rest. */
static void handshake(void)
{
    begin();
    for (int i = 0; i < 2; i++) {
        spawn_marks(i, 1);
        wait_without_helping();
    }
    end(2);
}

static void waiter_and_thief(void)
{
    begin();
    spawn_marks(0, 4);
    waitgroup_wait(group);
    end(4);
}

static void spawn_and_wait(void *cell)
{
    waitgroup_t *const nested = calloc(1, sizeof *nested);
    REQUIRE(waitgroup_go(nested, mark, cell) == 0);
    REQUIRE(waitgroup_wait_for(nested, UINT64_MAX) == 0);
    free(nested);
}

static void waiting_worker_is_replaced(void)
{
    begin();
    REQUIRE(waitgroup_go(group, spawn_and_wait, &data[0]) == 0);
    wait_without_helping();
    end(1);
}

static void await_event(void *cell)
{
    model_await(FIRST_EVENT);
    mark(cell);
}

static void signal_event(void *cell)
{
    mark(cell);
    model_signal(FIRST_EVENT);
}

static void run_two_that_need_each_other(void)
{
    REQUIRE(waitgroup_go(group, await_event, &data[0]) == 0);
    REQUIRE(waitgroup_go(group, signal_event, &data[1]) == 0);
    wait_without_helping();
    end(2);
}

static void second_cpu_gets_a_worker(void)
{
    begin();
    model_set_cpus(2);
    run_two_that_need_each_other();
}

static void monitor_replaces_a_blocked_worker(void)
{
    begin();
    model_stop_time(false);
    run_two_that_need_each_other();
    model_stop_time(true);
}

/* This thread wakes at the very moment when the worker's rest runs out. */
static void spawn_as_the_pool_stops(void)
{
    static waitgroup_t pause;
    begin();
    spawn_marks(0, 1);
    model_stop_time(false);
    waitgroup_add(&pause, 1);
    waitgroup_wait_for(&pause, 1000000000);
    model_stop_time(true);
    spawn_marks(1, 1);
    wait_without_helping();
    end(2);
}

static waitgroup_t gate, holder;

static void hold_the_worker(void *arg)
{
    (void)arg;
    model_signal(FIRST_EVENT);
    waitgroup_wait(&gate);
}

static void wait_and_open_the_gate(void *arg)
{
    (void)arg;
    waitgroup_wait(group);
    end(1);
    waitgroup_done(&gate);
}

/* Only a thread that has never spawned can run the task. It may take a tick to wake that thread. */
static void stranger_with_one_worker(void)
{
    begin();
    REQUIRE(waitgroup_set_max_threads(1) == 0);
    waitgroup_add(&gate, 1);
    REQUIRE(waitgroup_go(&holder, hold_the_worker, NULL) == 0);
    model_await(FIRST_EVENT);
    spawn_marks(0, 1);
    model_stop_time(false);
    model_spawn(wait_and_open_the_gate, NULL);
    REQUIRE(waitgroup_wait_for(&holder, UINT64_MAX) == 0);
    model_stop_time(true);
}

/* ---- Groups with errors ---- */

static waitgroup_errgroup_t *limited;
static int turns_taken; /* plain data: two tasks at once would race on it */

static int take_turn(void *children)
{
    turns_taken++;
    if (children)
        REQUIRE(waitgroup_errgroup_go(limited, take_turn, NULL) == 0);
    return turns_taken;
}

static void limit_of_one(void)
{
    model_stop_time(true);
    limited = waitgroup_errgroup_new(1);
    REQUIRE(waitgroup_errgroup_go(limited, take_turn, &limited) == 0);
    REQUIRE(waitgroup_errgroup_go(limited, take_turn, NULL) == 0);
    REQUIRE(waitgroup_errgroup_wait(limited) == 1);
    REQUIRE(turns_taken == 3);
    waitgroup_errgroup_free(limited);
}

static void fill_the_limited_group(void *cell)
{
    limited = waitgroup_errgroup_new(1);
    for (int i = 0; i < 2; i++)
        REQUIRE(waitgroup_errgroup_go(limited, take_turn, NULL) == 0);
    REQUIRE(waitgroup_errgroup_wait(limited) == 1 && turns_taken == 2);
    waitgroup_errgroup_free(limited);
    mark(cell);
}

/* The filler runs on the only worker in some schedules, and on this thread in others. */
static void filler_with_one_worker(void)
{
    begin();
    REQUIRE(waitgroup_set_max_threads(1) == 0);
    REQUIRE(waitgroup_go(group, fill_the_limited_group, &data[0]) == 0);
    waitgroup_wait(group);
    end(1);
}

/* ---- Notification ---- */

static waitgroup_notification_t notification;

static void finish(void *cell)
{
    waitgroup_t *const finished = group;
    mark(cell);
    waitgroup_done(finished);
}

static void free_and_signal(void *arg)
{
    (void)arg;
    end(1);
    model_signal(FIRST_EVENT);
}

static void callback_frees_the_group(void)
{
    group = calloc(1, sizeof *group);
    waitgroup_add(group, 1);
    /* After a timeout the finisher owes a post, whether or not it finds the round watched. */
    if (model_choose(2))
        REQUIRE(waitgroup_wait_for(group, 10) != 0);
    model_stop_time(true);
    model_spawn(finish, &data[0]);
    REQUIRE(waitgroup_notify(group, &notification, free_and_signal, NULL) == 0);
    if (model_choose(2) && waitgroup_notify_cancel(&notification)) {
        waitgroup_wait(group);
        end(1);
    } else {
        model_await(FIRST_EVENT);
    }
}

static void finish_and_reopen(void *cell)
{
    finish(cell);
    waitgroup_add(group, 1);
    model_await(SECOND_EVENT);
    waitgroup_done(group);
}

/* The second round ends only once the call has returned. */
static void notify_never_blocks(void)
{
    begin();
    waitgroup_add(group, 1);
    model_spawn(finish_and_reopen, &data[0]);
    REQUIRE(waitgroup_notify(group, &notification, signal_event, &data[1]) == 0);
    model_signal(SECOND_EVENT);
    model_await(FIRST_EVENT);
    REQUIRE(data[0] == 1 && data[1] == 1);
}

const struct scenario task_scenarios[] = {
    {"pool: a spawn races a worker going to rest", handshake, 1, 0, 0},
    {"pool: a waiter and a thief share four tasks", waiter_and_thief, 1, 0, 0},
    {"pool: a waiting worker is replaced", waiting_worker_is_replaced, 1, 0, 0},
    {"pool: a second CPU gets a worker", second_cpu_gets_a_worker, 1, 0, 0},
    {"pool: the monitor replaces a blocked worker", monitor_replaces_a_blocked_worker, 1, 0, 0},
    {"pool: a spawn races the pool stopping", spawn_as_the_pool_stops, 1, 0, 0},
    {"pool: a waiter that never spawned, at the cap", stranger_with_one_worker, 1, 0, 0},
    {"errgroup: limit 1, a nested and a blocked spawn", limit_of_one, 1, 0, 0},
    {"errgroup: a task fills a group, with one worker", filler_with_one_worker, 1, 0, 0},
    {"notify: the callback or a cancel, then free", callback_frees_the_group, 2, 0, 0},
    {"notify: a done and an add race the call", notify_never_blocks, 2, 0, 0},
    {NULL, NULL, 0, 0, 0},
};
