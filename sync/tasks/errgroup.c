/* Groups with errors: a wait group, a wrapper that keeps each task's result, and a limit.
 *
 * Under a limit, each pool task holds one of `limit` turns. When its function returns it runs the
 * backlog, and only then gives the turn up. The backlog grows only while all turns are taken, so
 * some turn always outlives it, and that task's count keeps the group open for it.
 *
 * A spawner that must block puts its task in the backlog first, so that the next free turn need not
 * wait for it to wake. It then waits on a ticket, a wait group on its own stack, which the task
 * carries as its `group` and which is done when the task leaves the backlog. */
#include "layout/align.h"
#include "sync/clock.h"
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
    waitgroup_t crowded; /* open while more than half of the turns are taken */

    /* Polled, so kept away from the lines that each task writes. */
    _Alignas(2 * CACHE_LINE) atomic32_t cancelled;
    atomic32_t error;
    uint32_t limit;
    void *allocation;
};

/* The limited group whose turn this thread holds. */
static THREAD_LOCAL const waitgroup_errgroup_t *turn_holder;

/* glibc's aligned_alloc bypasses the thread's cache, and costs more than a group's tasks may. */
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

/* Passes a turn to the next task of the backlog, or gives it up. */
static bool pass_turn(waitgroup_errgroup_t *group, struct task *next)
{
    queue_lock(&group->backlog);
    const bool passed = queue_take_oldest(&group->backlog, next);
    const bool thins_out = !passed && --group->turns == group->limit / 2;
    queue_unlock(&group->backlog);
    if (passed && next->group)
        waitgroup_done(next->group);
    if (thins_out)
        waitgroup_done(&group->crowded);
    return passed;
}

static void run_turn(waitgroup_t *tasks, task_fn_t *fn, void *arg)
{
    waitgroup_errgroup_t *const group = (waitgroup_errgroup_t *)tasks;
    const waitgroup_errgroup_t *const outer = turn_holder;
    struct task task = {.fn = fn, .arg = arg};
    turn_holder = group;
    do
        run_checked(tasks, task.fn, task.arg);
    while (pass_turn(group, &task));
    turn_holder = outer;
}

/* Returns EBUSY if the group is full, unless the task may go to the backlog. */
static int offer(waitgroup_errgroup_t *group, checked_fn_t *fn, void *arg, bool may_defer,
                 waitgroup_t *ticket)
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
        if (error == 0 && group->turns++ == group->limit / 2)
            waitgroup_add(&group->crowded, 1);
    } else if (!may_defer) {
        error = EBUSY;
    } else if (queue_reserve(&group->backlog, 1)) {
        if (ticket)
            waitgroup_add(ticket, 1);
        queue_push(&group->backlog, (struct task){.group = ticket, .fn = disguised, .arg = arg});
    } else {
        error = ENOMEM;
    }
    queue_unlock(&group->backlog);
    return error;
}

/* Leaves a task in the backlog without its ticket. If it has just left, its done is on the way. */
static void withdraw(waitgroup_errgroup_t *group, waitgroup_t *ticket)
{
    struct task task;
    queue_lock(&group->backlog);
    const bool found = queue_take_of(&group->backlog, ticket, SIZE_MAX, &task);
    if (found)
        queue_push(&group->backlog, (struct task){.fn = task.fn, .arg = task.arg});
    queue_unlock(&group->backlog);
    if (!found)
        waitgroup_wait(ticket);
}

static int offer_and_block(waitgroup_errgroup_t *group, checked_fn_t *fn, void *arg)
{
    /* While the workers are behind, one wake-up can make room for a batch of spawns. More than one
     * batch must be queued, or the last one would always look like a reason to wait again. */
    if (waitgroup_count_queued() > group->limit / 2 + 1)
        waitgroup_wait_for_room(&group->crowded, deadline_after(MILLISECOND));

    waitgroup_t ticket = WAITGROUP_INIT;
    const int error = offer(group, fn, arg, true, &ticket);
    if (waitgroup_wait_for_room(&ticket, NO_DEADLINE) != 0)
        withdraw(group, &ticket);
    return error;
}

int waitgroup_errgroup_try_go(waitgroup_errgroup_t *group, int (*fn)(void *), void *arg)
{
    return offer(group, fn, arg, false, NULL);
}

int waitgroup_errgroup_go(waitgroup_errgroup_t *group, int (*fn)(void *), void *arg)
{
    int error = offer(group, fn, arg, turn_holder == group, NULL);
    if (error != EBUSY)
        return error;
    /* A blocked spawn is counted, so that a wait cannot slip in between two tasks. */
    waitgroup_add(&group->tasks, 1);
    error = offer_and_block(group, fn, arg);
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
