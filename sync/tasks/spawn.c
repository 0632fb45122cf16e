/* A task goes into the calling thread's queue. */
#include "sync/tasks/spawn.h"

#include "sync/tasks/help.h"
#include "sync/tasks/pool.h"

#include <errno.h>

static NOINLINE int start_and_spawn(waitgroup_t *group, task_fn_t *fn, void *arg,
                                    task_wrapper_t *wrapper)
{
    static atomic32_t spawners;
    const int error = waitgroup_start_pool();
    if (error)
        return error;
    if (!waitgroup_caller.queue) {
        const uint32_t half = load32(&waitgroup_pool.queue_count) / 2;
        waitgroup_caller.queue = &waitgroup_pool.queues[half + fetch_add32(&spawners, 1) % half];
        waitgroup_set_wait_hook(waitgroup_wait_and_help);
    }
    return waitgroup_spawn(group, fn, arg, wrapper);
}

int waitgroup_spawn(waitgroup_t *group, task_fn_t *fn, void *arg, task_wrapper_t *wrapper)
{
    struct queue *const queue = waitgroup_caller.queue;
    if (UNLIKELY(!queue))
        return start_and_spawn(group, fn, arg, wrapper);

    queue_lock(queue);
    const enum demand demand = load32(&waitgroup_pool.demand);
    if (UNLIKELY(demand == DEMAND_STOPPED)) {
        queue_unlock(queue);
        return start_and_spawn(group, fn, arg, wrapper);
    }
    const int error = !queue_reserve(queue, 1)           ? ENOMEM
                      : !waitgroup_add_if_private(group) ? EINVAL
                                                         : 0;
    if (LIKELY(error == 0))
        queue_push(queue, (struct task){group, fn, arg, wrapper});
    queue_unlock(queue);

    if (UNLIKELY(demand == DEMAND_WANTED))
        waitgroup_meet_demand();
    return error;
}

int waitgroup_go(waitgroup_t *group, void (*fn)(void *), void *arg)
{
    return fn ? waitgroup_spawn(group, fn, arg, NULL) : EINVAL;
}
