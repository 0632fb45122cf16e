/* Groups with errors: a wait group, a wrapper that keeps each task's result, and a limit.
 *
 * Under a limit, each pool task holds one of `limit` turns. When its function returns it passes the
 * turn to the oldest task of the backlog, or else gives it up. The backlog grows only while all
 * turns are taken, so some turn always outlives it and keeps the group open for it. */
#include "layout/align.h"
#include "sync/clock.h"
#include "sync/fork.h"
#include "sync/tasks/help.h"
#include "sync/tasks/spawn.h"

#include <errno.h>
#include <stdlib.h>

typedef int checked_fn_t(void *);
typedef void any_fn_t(void); /* any function pointer converts to it and back */

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the padding parts the cache lines */
struct waitgroup_errgroup {
    waitgroup_t tasks; /* first, so that a task's group leads back here */

    struct queue backlog; /* its lock covers `turns` too */
    uint32_t turns;
    waitgroup_t full;    /* open while all turns are taken */
    waitgroup_t crowded; /* open while more than half are */

    /* Polled, so kept away from the lines that each task writes. */
    _Alignas(2 * CACHE_LINE) atomic32_t cancelled;
    atomic32_t error;
    uint32_t limit;
    void *allocation;
};

/* The limited group whose turn this thread holds. */
static THREAD_LOCAL const waitgroup_errgroup_t *turn_holder;

/* Aligned here, because glibc's aligned_alloc bypasses the thread's cache and is twice as slow. */
waitgroup_errgroup_t *waitgroup_errgroup_new(uint32_t limit)
{
    const size_t align = _Alignof(waitgroup_errgroup_t);
    char *const allocation = malloc(sizeof(waitgroup_errgroup_t) + align);
    if (!allocation)
        return NULL;
    waitgroup_errgroup_t *const group =
        (waitgroup_errgroup_t *)(allocation + align_padding((uintptr_t)allocation, align));
    *group = (waitgroup_errgroup_t){.limit = limit, .allocation = allocation};
    return group;
}

void waitgroup_errgroup_free(waitgroup_errgroup_t *group)
{
    if (!group)
        return;
    waitgroup_clear_queue(&group->backlog);
    free(group->allocation);
}

void waitgroup_errgroup_cancel(waitgroup_errgroup_t *group)
{
    DETECTOR_RELEASE(&group->cancelled);
    store32(&group->cancelled, true);
}

bool waitgroup_errgroup_cancelled(const waitgroup_errgroup_t *group)
{
    if (LIKELY(!load32(&group->cancelled)))
        return false;
    DETECTOR_ACQUIRE((void *)&group->cancelled);
    return true;
}

static void run_checked(waitgroup_t *tasks, task_fn_t *fn, void *arg)
{
    waitgroup_errgroup_t *const group = (waitgroup_errgroup_t *)tasks;
    const int error = ((checked_fn_t *)(any_fn_t *)fn)(arg);
    if (error != 0 && cas32(&group->error, 0, (uint32_t)error))
        waitgroup_errgroup_cancel(group);
}

/* Follows the taking (1) or the giving up (-1) of a turn, while `others` are held. */
static void note_turn(waitgroup_errgroup_t *group, uint32_t others, int32_t change)
{
    if (others == group->limit - 1)
        waitgroup_add(&group->full, change);
    if (others == group->limit / 2)
        waitgroup_add(&group->crowded, change);
}

/* Passes a turn to the next task of the backlog, or gives it up. */
static bool pass_turn(waitgroup_errgroup_t *group, struct task *next)
{
    queue_lock(&group->backlog);
    const bool passed = queue_take_oldest(&group->backlog, next);
    const uint32_t others = passed ? 0 : --group->turns;
    queue_unlock(&group->backlog);
    if (!passed) {
        waitgroup_note_room();
        note_turn(group, others, -1);
    }
    return passed;
}

/* The next holder goes through the pool, so that a long backlog starves nobody. It runs here only
 * if it cannot be spawned. */
static void run_turn(waitgroup_t *tasks, task_fn_t *fn, void *arg)
{
    waitgroup_errgroup_t *const group = (waitgroup_errgroup_t *)tasks;
    const waitgroup_errgroup_t *const outer = turn_holder;
    struct task task = {.fn = fn, .arg = arg};
    turn_holder = group;
    do {
        run_checked(tasks, task.fn, task.arg);
        if (!turn_holder)
            return; /* the task has forked, and this is the child */
    } while (pass_turn(group, &task) && waitgroup_spawn(tasks, task.fn, task.arg, run_turn) != 0);
    turn_holder = outer;
}

static void drop_turns_in_child(void)
{
    turn_holder = NULL;
}

ON_FORK(NULL, NULL, drop_turns_in_child)

/* Returns EBUSY if the group is full, unless the task may go to the backlog. */
static int offer(waitgroup_errgroup_t *group, checked_fn_t *fn, void *arg, bool may_defer)
{
    task_fn_t *const disguised = (task_fn_t *)(any_fn_t *)fn;
    if (!fn)
        return EINVAL;
    if (group->limit == 0)
        return waitgroup_spawn(&group->tasks, disguised, arg, run_checked);

    queue_lock(&group->backlog);
    int error = 0;
    if (group->turns < group->limit) {
        error = waitgroup_spawn(&group->tasks, disguised, arg, run_turn);
        if (error == 0)
            note_turn(group, group->turns++, 1);
    } else if (!may_defer) {
        error = EBUSY;
    } else if (queue_reserve(&group->backlog, 1)) {
        queue_push(&group->backlog, (struct task){.fn = disguised, .arg = arg});
    } else {
        error = ENOMEM;
    }
    queue_unlock(&group->backlog);
    return error;
}

/* While the workers are behind, one wake-up can make room for a batch of spawns. More than a batch
 * must be queued, or the last one would always look like a reason to wait for the next. */
static bool wait_for_a_turn(waitgroup_errgroup_t *group)
{
    if (waitgroup_count_queued() > group->limit / 2 + 1)
        waitgroup_wait_for_room(&group->crowded, deadline_after(MILLISECOND));
    return waitgroup_wait_for_room(&group->full, NO_DEADLINE);
}

int waitgroup_errgroup_try_go(waitgroup_errgroup_t *group, int (*fn)(void *), void *arg)
{
    return offer(group, fn, arg, false);
}

int waitgroup_errgroup_go(waitgroup_errgroup_t *group, int (*fn)(void *), void *arg)
{
    int error = offer(group, fn, arg, turn_holder == group);
    if (error != EBUSY)
        return error;
    /* A blocked spawn is counted, so that a wait cannot slip in between two tasks. */
    waitgroup_add(&group->tasks, 1);
    do {
        const bool may_defer = !wait_for_a_turn(group);
        error = offer(group, fn, arg, may_defer);
    } while (error == EBUSY);
    waitgroup_done(&group->tasks);
    return error;
}

int waitgroup_errgroup_wait(waitgroup_errgroup_t *group)
{
    waitgroup_wait(&group->tasks);
    return (int)load32(&group->error);
}

int waitgroup_errgroup_wait_until(waitgroup_errgroup_t *group, uint64_t deadline, int *error)
{
    const int result = waitgroup_wait_until(&group->tasks, deadline);
    if (error)
        *error = (int)load32(&group->error);
    return result;
}

int waitgroup_errgroup_wait_for(waitgroup_errgroup_t *group, uint64_t nanoseconds, int *error)
{
    return waitgroup_errgroup_wait_until(group, deadline_after(nanoseconds), error);
}
