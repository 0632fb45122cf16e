/* A pool thread runs the tasks of its own queue, oldest first. With none left it searches the
 * other queues, then rests, and after a second of rest it exits. */
#include "sync/clock.h"
#include "sync/park.h"
#include "sync/spin.h"
#include "sync/tasks/pool.h"

#include <sched.h>
#include <stdlib.h>

#define LONGEST_REST   SECOND
#define FIRST_GAP      MICROSECOND
#define LONGEST_GAP    (16 * MICROSECOND)
#define THEFT_INTERVAL (4 * MICROSECOND) /* tiny tasks are worth stealing only in bulk */
#define SEARCH_NAP     (50 * MICROSECOND)

#ifndef SEARCH_BUDGET /* the exhaustive checker builds with none */
#define SEARCH_BUDGET (30 * MICROSECOND)
#endif

enum { LARGEST_THEFT = 256 };

/* What only the worker's own thread uses. */
struct shift {
    struct worker *worker;
    uint32_t next_victim;
    uint32_t tasks_run;
    uint64_t next_theft; /* after a theft of several tasks, it lets more pile up */
};

static struct queue *next_victim(struct shift *shift)
{
    return &waitgroup_pool.queues[shift->next_victim++ % load32(&waitgroup_pool.queue_count)];
}

static bool take_oldest(struct queue *queue, struct task *task)
{
    if (queue_length(queue) == 0)
        return false;
    queue_lock(queue);
    const bool taken = queue_take_oldest(queue, task);
    queue_unlock(queue);
    return taken;
}

static bool take_from_anywhere(struct shift *shift, struct task *task)
{
    for (uint32_t left = load32(&waitgroup_pool.queue_count); left > 0; left--)
        if (take_oldest(next_victim(shift), task))
            return true;
    return false;
}

/* Takes one task to run, and moves up to half of the rest to this worker's queue. A searcher does
 * not read `demand`: it staffs the pool when it stops searching. */
static bool steal(struct queue *victim, struct task *task)
{
    struct queue *const own = waitgroup_caller.queue;
    queue_lock(victim);
    const bool taken = queue_take_oldest(victim, task);
    /* Only a try, because two thieves could be robbing each other. */
    if (queue_length(victim) > 1 && queue_try_lock(own)) {
        const size_t half = queue_length(victim) / 2;
        waitgroup_move_oldest(victim, own, half < LARGEST_THEFT ? half : LARGEST_THEFT);
        queue_unlock(own);
    }
    queue_unlock(victim);
    return taken;
}

enum sighting { SAW_NOTHING, SAW_FRESH_TASKS, STOLE_A_TASK };

/* Moving a task to another CPU costs more than a tiny task does, and its spawner may be about to
 * run it in a wait. So a queue is robbed only if it has not been empty since the look before. */
static enum sighting look_around(struct shift *shift, struct task *task)
{
    enum sighting sighting = SAW_NOTHING;
    for (uint32_t left = load32(&waitgroup_pool.queue_count); left > 0; left--) {
        struct queue *const queue = next_victim(shift);
        if (load32(&queue->fresh)) {
            store32(&queue->fresh, false);
            sighting = SAW_FRESH_TASKS;
        } else if (queue_length(queue) > 0 && steal(queue, task)) {
            return STOLE_A_TASK;
        }
    }
    return sighting;
}

/* Each look takes a cache line from a spawner, so looks thin out while spawners serve themselves.
 * The search goes on as long as they do, since a worker at rest would cost each a wake-up.
 *
 * A searcher that yields can sit behind a busy thread for milliseconds while the pool counts on it.
 * So it yields only when a held-back spawner has just been given room, and may be waiting for this
 * very CPU. With one CPU it does not spin. */
static bool search(struct shift *shift, struct task *task)
{
    const uint64_t budget = load32(&waitgroup_pool.cpus) > 1 ? SEARCH_BUDGET : 0;
    if (budget > 0)
        waitgroup_pause_until(shift->next_theft);

    for (uint64_t spent = 0, gap = FIRST_GAP;;) {
        const enum sighting sighting = look_around(shift, task);
        if (sighting == STOLE_A_TASK)
            return true;
        if (spent < budget) {
            if (load32(&waitgroup_pool.room_made))
                sched_yield();
            const uint64_t pause = sighting == SAW_NOTHING ? FIRST_GAP : gap;
            waitgroup_pause_until(deadline_after(pause));
            spent += pause;
        } else if (sighting == SAW_NOTHING) {
            return false;
        } else if (gap > FIRST_GAP) {
            waitgroup_nap(SEARCH_NAP);
        }
        if (sighting == SAW_FRESH_TASKS && gap < LONGEST_GAP)
            gap *= 2;
    }
}

/* Takes up an active role, or rests if the seats are taken without this worker. */
static enum role report(struct worker *worker, enum role wish)
{
    lock_pool();
    waitgroup_set_role(worker, wish);
    if (active_workers() > seats())
        waitgroup_set_role(worker, ROLE_IDLE);
    waitgroup_staff(load32(&worker->role) == ROLE_IDLE ? PLACE_ANYWHERE : PLACE_ELSEWHERE);
    const enum role role = load32(&worker->role);
    unlock_pool();
    return role;
}

/* Marks a task done, and takes the next from this worker's queue if it may go on.
 *
 * A done would take the group's cache line from its spawner. So when the next task is of the same
 * group, and keeps it open anyway, the done is only noted in the queue. The last of the series
 * pays for all, unless the monitor has. */
static inline bool finish_and_take(const struct worker *worker, bool may_take, struct task *task)
{
    struct queue *const queue = waitgroup_caller.queue;
    waitgroup_t *const group = task->group;
    int32_t dones = 1;

    queue_lock(queue);
    const bool taken = may_take && load32(&worker->role) == ROLE_RUNNING &&
                       !load32(&waitgroup_pool.surplus) && queue_take_oldest(queue, task);
    if (queue->owed == 0 || queue->owed_group == group) {
        dones += queue->owed;
        queue->owed_group = group;
        queue->owed = taken && task->group == group ? dones : 0;
        dones -= queue->owed;
    }
    queue_unlock(queue);

    if (dones > 0)
        waitgroup_add(group, -dones);
    return taken;
}

/* Runs `task` and those that follow it in this worker's queue. Returns true when another queue is
 * due a turn, so that tasks which respawn themselves starve nobody. */
static bool run_series(struct shift *shift, struct task task)
{
    bool turn_is_due;
    do {
        call_task(task);
        turn_is_due = ++shift->tasks_run % FAIRNESS_PERIOD == 0;
    } while (finish_and_take(shift->worker, !turn_is_due, &task));
    return turn_is_due;
}

/* Returns the role that the worker leaves off in. */
static enum role run_tasks(struct shift *shift, struct task task)
{
    struct worker *const worker = shift->worker;
    for (;;) {
        const bool turn_is_due = run_series(shift, task);
        const enum role role = load32(&worker->role);
        if (role == ROLE_GONE)
            return role;
        /* While tasks block, the next one likely will too, and need not wait to be found out. */
        if (role == ROLE_BLOCKED && load32(&waitgroup_pool.tasks_block) &&
            take_from_anywhere(shift, &task))
            continue;
        if ((role != ROLE_RUNNING || load32(&waitgroup_pool.surplus)) &&
            report(worker, ROLE_RUNNING) != ROLE_RUNNING)
            return ROLE_IDLE;
        if (!(turn_is_due ? take_from_anywhere(shift, &task)
                          : take_oldest(waitgroup_caller.queue, &task)))
            return report(worker, ROLE_SEARCHING);
    }
}

static enum role find_work(struct shift *shift)
{
    struct task task;
    if (shift->worker->steered)
        waitgroup_use_cpus(&shift->worker->usual_cpus);
    shift->worker->steered = false;
    waitgroup_caller.queue = &waitgroup_pool.queues[shift->worker->queue];
    const bool found = search(shift, &task);
    publish(&waitgroup_pool.room_made, false);
    if (!found)
        return report(shift->worker, ROLE_IDLE);
    shift->next_theft =
        queue_length(waitgroup_caller.queue) > 0 ? deadline_after(THEFT_INTERVAL) : 0;

    lock_pool();
    waitgroup_set_role(shift->worker, ROLE_RUNNING);
    waitgroup_staff(PLACE_ELSEWHERE);
    unlock_pool();
    return run_tasks(shift, task);
}

static enum role rest(struct worker *worker)
{
    const uint64_t until = deadline_after(LONGEST_REST);
    while (load32(&worker->role) == ROLE_IDLE && waitgroup_now() < until)
        waitgroup_park(&worker->role, ROLE_IDLE, until, false);
    if (load32(&worker->role) == ROLE_IDLE) {
        lock_pool();
        if (load32(&worker->role) == ROLE_IDLE)
            waitgroup_retire(worker);
        unlock_pool();
    }
    return load32(&worker->role);
}

void *waitgroup_run_worker(void *worker)
{
    struct shift shift = {.worker = worker};
    waitgroup_caller = (struct caller){.worker = worker, .in_task = true};
    waitgroup_name_thread("wg-worker");
    lock_pool();
    waitgroup_aim_probe(&shift.worker->probe);
    unlock_pool();

    for (enum role role = ROLE_SEARCHING; role != ROLE_GONE;)
        role = role == ROLE_IDLE ? rest(worker) : find_work(&shift);

    /* A destructor of thread-specific data may still spawn and wait. */
    waitgroup_caller.worker = NULL;
    free(worker);
    return NULL;
}
