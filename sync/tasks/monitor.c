/* Nothing tells the pool that a task has blocked in read or on a mutex, so one thread looks. It
 * ticks only while some worker is active or none can be had, and it exits with the last worker. */
#include "sync/clock.h"
#include "sync/park.h"
#include "sync/slots.h"
#include "sync/tasks/pool.h"

#define SHORTEST_TICK (20 * MICROSECOND)
#define FIRST_TICK    (500 * MICROSECOND)
#define LONGEST_TICK  (4 * MILLISECOND)

/* Nanoseconds between calls of volunteers, for each thing looked at: many times what that costs. */
enum { REST_PER_TASK = 64, REST_PER_VOLUNTEER = 1000 };

enum {
    VISITS_PER_TICK = 4, /* to threads that are probably still asleep, of which there may be many */
    MARKS = 4093,        /* a prime, since the groups on threads' stacks lie at even distances */
    LARGE_RING = 1 << 16,
};

static size_t few_of(const struct list *list)
{
    return list->length < VISITS_PER_TICK ? list->length : VISITS_PER_TICK;
}

/* Returns whether a running worker turned out to be blocked. */
static bool probe_workers(void)
{
    struct list *const running = &waitgroup_pool.workers[ROLE_RUNNING];
    struct list *const blocked = &waitgroup_pool.workers[ROLE_BLOCKED];
    for (size_t left = few_of(blocked); left > 0; left--) {
        struct worker *const worker = (struct worker *)list_rotate(blocked);
        if (!waitgroup_is_blocked(&worker->probe))
            waitgroup_set_role(worker, ROLE_RUNNING);
    }

    const size_t before = running->length;
    for (size_t left = before; left > 0; left--) {
        struct worker *const worker = (struct worker *)list_rotate(running);
        if (waitgroup_is_blocked(&worker->probe))
            waitgroup_set_role(worker, ROLE_BLOCKED);
    }
    if (before > 0)
        store32(&waitgroup_pool.tasks_block, running->length == 0);
    return running->length < before;
}

static size_t mark_of(const waitgroup_t *group)
{
    return (uintptr_t)group % MARKS;
}

/* Returns the number of tasks. */
static uint64_t mark_queued_groups(bool marks[MARKS])
{
    uint64_t tasks = 0;
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++) {
        struct queue *const queue = &waitgroup_pool.queues[i];
        queue_lock(queue);
        const size_t length = queue_length(queue);
        for (size_t index = 0; index < length; index++)
            marks[mark_of(queue_at(queue, index)->group)] = true;
        queue_unlock(queue);
        tasks += length;
    }
    return tasks;
}

/* Wakes a few that seem to be needed. A wake-up that comes too early is lost, but another follows
 * as long as the pool starves. Returns when to call again: a long look holds up the workers. */
static uint64_t call_volunteers(void)
{
    struct list *const volunteers = &waitgroup_pool.volunteers;
    bool has_tasks[MARKS] = {false};
    const uint64_t tasks = mark_queued_groups(has_tasks);
    uint64_t seen = 0;
    for (size_t calls = 0; seen < volunteers->length && calls < VISITS_PER_TICK; seen++) {
        struct volunteer *const volunteer = (struct volunteer *)list_rotate(volunteers);
        if (volunteer->runs_tasks ? has_tasks[mark_of(volunteer->group)]
                                  : load32(&waitgroup_pool.stalled)) {
            store32(&volunteer->called, true);
            waitgroup_unpark_all(semaphore_of(volunteer->group), false);
            calls++;
        }
    }
    return deadline_after(REST_PER_TASK * tasks + REST_PER_VOLUNTEER * seen);
}

/* Keeps waitgroup_count from lagging behind a task that runs long or blocks. */
static void pay_owed_dones(void)
{
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count) / 2; i++) {
        struct queue *const queue = &waitgroup_pool.queues[i];
        queue_lock(queue);
        waitgroup_t *const group = queue->owed_group;
        const int32_t owed = queue->owed;
        queue->owed = 0;
        queue_unlock(queue);
        if (owed > 0)
            waitgroup_add(group, -owed);
    }
}

static void free_empty_rings(size_t least_capacity)
{
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++) {
        struct queue *const queue = &waitgroup_pool.queues[i];
        queue_lock(queue);
        if (queue_length(queue) == 0 && queue->capacity >= least_capacity)
            waitgroup_clear_queue(queue);
        queue_unlock(queue);
    }
}

void *waitgroup_run_monitor(void *unused)
{
    struct pool *const pool = &waitgroup_pool;
    uint64_t tick = FIRST_TICK, next_call = 0, next_tidy = deadline_after(SECOND);
    waitgroup_name_thread("wg-monitor");

    lock_pool();
    waitgroup_use_cpus(&pool->cpu_mask);
    while (pool->threads > 0) {
        pay_owed_dones();
        const bool dozes = active_workers() == 0 && !load32(&pool->starved);
        store32(&pool->monitor_dozes, dozes);
        unlock_pool();
        waitgroup_park(&pool->monitor_dozes, dozes, dozes ? NO_DEADLINE : deadline_after(tick),
                       false);
        lock_pool();
        if (dozes || pool->threads == 0) {
            tick = FIRST_TICK;
            continue;
        }

        /* One blocked worker suggests more to come. */
        const bool found = probe_workers();
        tick = found ? SHORTEST_TICK : 2 * tick < LONGEST_TICK ? 2 * tick : LONGEST_TICK;
        const uint32_t helped = load32(&pool->helped);
        if (helped > 0)
            store32(&pool->helped, helped - 1);
        if (found || helped == 1 || load32(&pool->starved) || active_workers() > seats())
            waitgroup_staff(PLACE_ANYWHERE);
        if (load32(&pool->starved) && pool->volunteers.length > 0 && waitgroup_now() >= next_call)
            next_call = call_volunteers();
        if (waitgroup_now() >= next_tidy) {
            free_empty_rings(LARGE_RING);
            next_tidy = deadline_after(SECOND);
        }
    }
    free_empty_rings(0);
    pool->has_monitor = false;
    unlock_pool();
    return unused;
}
