/* Tasks go into the calling thread's queue, and its untimed waits take them back, newest first. */
#include "sync/tasks/spawn.h"

#include "sync/core.h"
#include "sync/tasks/pool.h"

#include <errno.h>

/* How far a wait looks into its own queue, where other groups' tasks may lie on top. */
enum { USUAL_DEPTH = 8 };

/* ---- Waiting ---- */

/* A task is promised its stack wherever it runs. A coroutine's stack is of unknown size. */
static bool has_stack_for_a_task(void)
{
    struct caller *const caller = &waitgroup_caller;
    if (UNLIKELY(!caller->knows_stack)) {
        caller->stack = waitgroup_find_stack();
        caller->knows_stack = true;
    }
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here < caller->stack.high &&
           here > caller->stack.low + loadptr(&waitgroup_pool.stack_size);
}

/* A queued task holds its round open, so the check under the lock keeps a later round's out. */
static inline bool take_for(const struct wait *wait, struct queue *queue, size_t depth,
                            struct task *task)
{
    if (queue_length(queue) == 0)
        return false;
    queue_lock(queue);
    const bool taken = waitgroup_is_open(wait) && queue_take_of(queue, wait->group, depth, task);
    queue_unlock(queue);
    return taken;
}

static bool dig_for(const struct wait *wait, struct task *task)
{
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++)
        if (take_for(wait, &waitgroup_pool.queues[i], SIZE_MAX, task))
            return true;
    return false;
}

/* Runs `task`, then what else this thread's queue has for the wait. A wait is not a cancellation
 * point, whatever its tasks call. */
static inline void help(const struct wait *wait, struct task *task)
{
    struct caller *const caller = &waitgroup_caller;
    const bool shielded = caller->shielded;
    int cancel_state = 0;
    if (!shielded)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    caller->shielded = true;
    do
        run_task(task);
    while (waitgroup_is_open(wait) && take_for(wait, caller->queue, USUAL_DEPTH, task));
    caller->shielded = shielded;
    if (!shielded)
        pthread_setcancelstate(cancel_state, &cancel_state);
}

static void report_wait(struct volunteer *volunteer, bool waiting)
{
    lock_pool();
    if (volunteer && waiting)
        list_prepend(&waitgroup_pool.volunteers, &volunteer->link);
    else if (volunteer)
        list_remove(&waitgroup_pool.volunteers, &volunteer->link);
    if (waitgroup_caller.worker) {
        waitgroup_set_role(waitgroup_caller.worker, waiting ? ROLE_WAITING : ROLE_RUNNING);
        waitgroup_staff();
    }
    unlock_pool();
}

/* Gives this thread's CPU to another worker until the wait ends. If the pool starves, it may take
 * a task of the group from anywhere instead, and return EAGAIN. */
static NOINLINE int stand_aside(struct wait *wait, bool may_help, struct task *task)
{
    if (!may_help && !waitgroup_caller.worker)
        return waitgroup_finish_wait(wait);
    struct volunteer volunteer = {.group = wait->group};
    report_wait(may_help ? &volunteer : NULL, true);
    int result = EAGAIN;
    while (result == EAGAIN &&
           !(may_help && load32(&waitgroup_pool.starved) && dig_for(wait, task)))
        result = waitgroup_step(wait);
    report_wait(may_help ? &volunteer : NULL, false);
    return result;
}

static int wait_and_help(struct wait *wait)
{
    struct queue *const queue = waitgroup_caller.queue;
    if (!queue)
        return waitgroup_finish_wait(wait);

    const int saved = errno;
    const bool may_help = !wait->timed && has_stack_for_a_task();
    struct task task;
    bool has_task = may_help && take_for(wait, queue, USUAL_DEPTH, &task);
    int result;
    do {
        if (has_task)
            help(wait, &task);
        /* Once the round is over, at most a finisher's last instructions are left to wait for. */
        const bool is_over = wait->joined && !waitgroup_is_open(wait);
        result = is_over ? waitgroup_finish_wait(wait) : stand_aside(wait, may_help, &task);
        has_task = true;
    } while (result == EAGAIN);
    errno = saved;
    return result;
}

/* ---- Spawning ---- */

static NOINLINE int prepare_to_spawn(void)
{
    static atomic32_t spawners;
    const int error = waitgroup_start_pool();
    if (error == 0 && !waitgroup_caller.queue) {
        const uint32_t half = load32(&waitgroup_pool.queue_count) / 2;
        waitgroup_caller.queue = &waitgroup_pool.queues[half + fetch_add32(&spawners, 1) % half];
        waitgroup_set_wait_hook(wait_and_help);
    }
    return error;
}

static inline int spawn(struct task task)
{
    for (;;) {
        struct queue *const queue = waitgroup_caller.queue;
        if (LIKELY(queue)) {
            queue_lock(queue);
            const enum demand demand = load32(&waitgroup_pool.demand);
            const bool accepted = demand != DEMAND_STOPPED && queue_reserve(queue, 1);
            if (LIKELY(accepted)) {
                waitgroup_add(task.group, 1);
                queue_push(queue, task);
            }
            queue_unlock(queue);
            if (UNLIKELY(demand == DEMAND_WANTED))
                waitgroup_meet_demand();
            if (LIKELY(demand != DEMAND_STOPPED))
                return accepted ? 0 : ENOMEM;
        }
        const int error = prepare_to_spawn();
        if (error)
            return error;
    }
}

int waitgroup_spawn(const struct task *task)
{
    return spawn(*task);
}

int waitgroup_go(waitgroup_t *group, void (*fn)(void *), void *arg)
{
    if (UNLIKELY(!fn || waitgroup_is_shared(group)))
        return EINVAL;
    return spawn((struct task){group, fn, arg, NULL});
}
