/* Waits, once the pool is in use. An untimed one takes its group's tasks back from the queues,
 * newest first; any other gives its seat to another thread. */
#include "sync/tasks/help.h"

#include "sync/clock.h"
#include "sync/tasks/pool.h"

#include <errno.h>

/* How far a wait looks into a queue, where other groups' tasks may lie on top. */
enum { USUAL_DEPTH = 8 };

#define LONGEST_POLL (200 * MICROSECOND)
#define FIRST_STINT  (100 * MILLISECOND)

enum outcome { NO_MORE_TASKS, ROUND_ENDED, TASKS_KEEP_COMING };

static NOINLINE void meet_caller(void)
{
    const int saved = errno;
    waitgroup_caller.stack = waitgroup_find_stack();
    waitgroup_caller.error = &errno;
    errno = saved;
}

/* A task is promised its stack wherever it runs. A coroutine's stack is of unknown size. */
static INLINE bool has_stack_for_a_task(const void *frame)
{
    const struct stack stack = waitgroup_caller.stack;
    return (uintptr_t)frame < stack.high &&
           (uintptr_t)frame > stack.low + loadptr(&waitgroup_pool.stack_size);
}

/* A queued task holds its round open, so the check under the lock keeps a later round's out. */
static INLINE bool take_for(const struct wait *wait, struct queue *queue, size_t depth,
                            struct task *task)
{
    if (queue_length(queue) == 0)
        return false;
    queue_lock(queue);
    const bool taken = !(wait->joined && waitgroup_is_over(wait)) &&
                       queue_take_of(queue, wait->group, depth, task);
    queue_unlock(queue);
    return taken;
}

/* Runs the wait's tasks from `queue`, up to the first that is not there, or until it has run many
 * more than the queue held. A wait is not a cancellation point, whatever its tasks call. */
static INLINE enum outcome help(struct wait *wait, struct queue *queue, size_t depth)
{
    struct task task;
    if (!take_for(wait, queue, depth, &task))
        return NO_MORE_TASKS;

    size_t allowance = queue_length(queue) + FAIRNESS_PERIOD;
    const bool nested = waitgroup_caller.in_task;
    const int saved = *waitgroup_caller.error;
    int cancel_state = 0;
    if (!nested) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        waitgroup_caller.in_task = true;
    }
    bool ended;
    do {
        if (!waitgroup_caller.worker)
            publish(&waitgroup_pool.helped, HELP_TICKS);
        call_task(task);
        ended = waitgroup_done_in_wait(wait);
    } while (!ended && --allowance > 0 && take_for(wait, queue, depth, &task));
    if (!nested) {
        waitgroup_caller.in_task = false;
        pthread_setcancelstate(cancel_state, &cancel_state);
    }
    *waitgroup_caller.error = saved;
    return ended ? ROUND_ENDED : allowance == 0 ? TASKS_KEEP_COMING : NO_MORE_TASKS;
}

static bool can_be_replaced(void)
{
    const struct pool *const pool = &waitgroup_pool;
    lock_pool();
    const bool can = pool->workers[ROLE_IDLE].length > 0 || pool->threads < pool->max_threads;
    unlock_pool();
    return can;
}

/* A worker whose wait runs endless tasks would keep its seat from all other groups, so it gives way
 * after a stint. That takes another thread, and the tasks may only be many. So stints grow fourfold
 * for each thread per CPU that they have cost, which keeps those threads few. */
static bool stint_is_over(uint64_t start)
{
    const struct worker *const worker = waitgroup_caller.worker;
    if (!worker || load32(&worker->role) != ROLE_RUNNING)
        return false;
    uint64_t elapsed = waitgroup_now() - start;
    for (uint32_t n = load32(&waitgroup_pool.gave_way) / load32(&waitgroup_pool.cpus); n > 0; n--)
        elapsed /= 4;
    return elapsed > FIRST_STINT && can_be_replaced();
}

/* Returns whether it stopped because its stint was over. */
static bool help_anywhere(struct wait *wait, size_t depth)
{
    const uint64_t start = waitgroup_now();
    bool more;
    do {
        more = false;
        for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++)
            more |= help(wait, &waitgroup_pool.queues[i], depth) == TASKS_KEEP_COMING;
    } while (more && !stint_is_over(start));
    return more;
}

size_t waitgroup_count_queued(void)
{
    size_t count = 0;
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++)
        count += queue_length(&waitgroup_pool.queues[i]);
    return count;
}

static void report_wait(struct volunteer *volunteer, bool waiting)
{
    lock_pool();
    if (volunteer && waiting)
        list_append(&waitgroup_pool.volunteers, &volunteer->link);
    else if (volunteer)
        list_remove(&waitgroup_pool.volunteers, &volunteer->link);

    if (waitgroup_caller.worker) {
        waitgroup_set_role(waitgroup_caller.worker, waiting ? ROLE_WAITING : ROLE_RUNNING);
        waitgroup_staff(waiting ? PLACE_HERE : PLACE_ELSEWHERE);
    } else if (waiting && waitgroup_caller.queue && load32(&waitgroup_pool.helped) &&
               waitgroup_count_queued() > 0) {
        store32(&waitgroup_pool.helped, 0);
        waitgroup_staff(PLACE_HERE);
    }
    unlock_pool();
}

/* A held-back spawn need not wait for the monitor, which would cost each one a tick. */
static bool is_needed(const struct volunteer *volunteer)
{
    return load32(&volunteer->called) ||
           (!volunteer->runs_tasks && load32(&waitgroup_pool.stalled));
}

/* Gives this thread's seat to another until the wait ends. A volunteer comes back early, with
 * EAGAIN, when it is needed. */
static int stand_aside(struct wait *wait, bool volunteers)
{
    struct volunteer volunteer = {.group = wait->group, .runs_tasks = !wait->timed};
    /* A spin would keep the CPU from the worker that takes the seat. */
    wait->spin.exhausted = wait->spin.exhausted || waitgroup_count_queued() > 0;
    report_wait(volunteers ? &volunteer : NULL, true);
    int result;
    do
        result = waitgroup_step(wait);
    while (result == EAGAIN && !(volunteers && is_needed(&volunteer)));
    report_wait(volunteers ? &volunteer : NULL, false);
    return result;
}

static int give_way(struct wait *wait)
{
    fetch_add32(&waitgroup_pool.gave_way, 1);
    const int result = stand_aside(wait, true);
    fetch_add32(&waitgroup_pool.gave_way, UINT32_MAX);
    return result;
}

static NOINLINE int wait_for_others(struct wait *wait, bool may_help)
{
    /* A poll is too short to give up a seat for. */
    const bool has_seat = waitgroup_caller.worker || load32(&waitgroup_pool.helped);
    if (!may_help && (!has_seat || wait->deadline < deadline_after(LONGEST_POLL)))
        return waitgroup_finish_wait(wait);

    /* The first step joins the round, and never sleeps. */
    int result = wait->joined ? EAGAIN : waitgroup_step(wait);
    for (size_t depth = USUAL_DEPTH; result == EAGAIN; depth = SIZE_MAX) {
        if (may_help && help_anywhere(wait, depth))
            result = give_way(wait);
        else if (waitgroup_is_over(wait) && wait->joined)
            result = waitgroup_finish_wait(wait);
        else
            result = stand_aside(wait, may_help);
    }
    return result;
}

/* A thread that has never spawned keeps clear of the pool while it spins, and runs tasks only when
 * the pool starves. */
static NOINLINE int wait_as_a_stranger(struct wait *wait)
{
    if (wait->timed)
        return waitgroup_finish_wait(wait);
    while (!wait->joined)
        if (waitgroup_step(wait) == 0)
            return 0;
    do {
        if (waitgroup_is_over(wait))
            return waitgroup_finish_wait(wait);
    } while (waitgroup_spin(&wait->spin, NO_DEADLINE));
    if (stand_aside(wait, true) == 0)
        return 0;
    if (!waitgroup_caller.error)
        meet_caller();
    return wait_for_others(wait, has_stack_for_a_task(__builtin_frame_address(0)));
}

int waitgroup_wait_and_help(struct wait *wait)
{
    struct queue *const queue = waitgroup_caller.queue;
    if (UNLIKELY(waitgroup_caller.forking))
        return waitgroup_finish_wait(wait);
    if (!queue)
        return wait_as_a_stranger(wait);
    if (UNLIKELY(!waitgroup_caller.error))
        meet_caller();

    const bool may_help = !wait->timed && has_stack_for_a_task(__builtin_frame_address(0));
    if (may_help && help(wait, queue, USUAL_DEPTH) == ROUND_ENDED &&
        waitgroup_try_wait(wait->group))
        return 0;
    return wait_for_others(wait, may_help);
}

/* Room soon comes when tasks are tiny. Otherwise a spin would take the workers' CPU. */
bool waitgroup_wait_for_room(waitgroup_t *group, uint64_t deadline)
{
    for (int microseconds = 0; microseconds < 4; microseconds++) {
        if (waitgroup_try_wait(group))
            return true;
        waitgroup_pause_until(deadline_after(MICROSECOND));
    }
    struct wait wait = {.group = group, .deadline = deadline, .timed = true};
    wait.spin.exhausted = true;
    fetch_add32(&waitgroup_pool.held_back, 1);
    const int result =
        waitgroup_caller.in_task ? stand_aside(&wait, true) : waitgroup_wait_and_help(&wait);
    fetch_add32(&waitgroup_pool.held_back, UINT32_MAX);
    publish(&waitgroup_pool.room_made, false);
    return result == 0;
}

void waitgroup_note_room(void)
{
    if (load32(&waitgroup_pool.held_back))
        publish(&waitgroup_pool.room_made, true);
}
