/* How many workers there are and what each is doing. */
#include "sync/fork.h"
#include "sync/park.h"
#include "sync/tasks/pool.h"

#include <errno.h>
#include <stdlib.h>

enum {
    DEFAULT_MAX_THREADS = 10000,
    DEFAULT_STACK = 1 << 20,
    LEAST_STACK = 64 << 10,
    MOST_STACK = 512 << 20,
};

struct pool waitgroup_pool;
pthread_mutex_t waitgroup_pool_mutex = PTHREAD_MUTEX_INITIALIZER;
THREAD_LOCAL struct caller waitgroup_caller;

static void rouse_monitor(void)
{
    if (load32(&waitgroup_pool.monitor_dozes)) {
        store32(&waitgroup_pool.monitor_dozes, false);
        waitgroup_unpark_all(&waitgroup_pool.monitor_dozes, false);
    }
}

void waitgroup_set_role(struct worker *worker, enum role role)
{
    struct pool *const pool = &waitgroup_pool;
    const enum role old = load32(&worker->role);
    if (old != ROLE_GONE)
        list_remove(&pool->workers[old], &worker->link);
    if (role != ROLE_GONE)
        list_prepend(&pool->workers[role], &worker->link);
    pool->claims[worker->queue] -= old <= ROLE_SEARCHING;
    pool->claims[worker->queue] += role <= ROLE_SEARCHING;
    store32(&worker->role, role);
}

/* The second half of the handshake. */
static bool any_task_is_queued(void)
{
    const uint32_t count = load32(&waitgroup_pool.queue_count);
    bool found = false;
    for (uint32_t i = 0; i < count && !found; i++) {
        struct queue *const queue = &waitgroup_pool.queues[i];
        if (queue_length(queue) > 0)
            return true;
        queue_lock(queue);
        found = queue_length(queue) > 0;
        queue_unlock(queue);
    }
    return found;
}

static void start_searching(struct worker *worker)
{
    const uint32_t *const claims = waitgroup_pool.claims;
    for (uint32_t i = load32(&waitgroup_pool.queue_count) / 2; i-- > 0;)
        if (claims[i] < claims[worker->queue])
            worker->queue = i;
    waitgroup_set_role(worker, ROLE_SEARCHING);
    /* Its rest must not count as time blocked. */
    worker->probe.time = waitgroup_now();
    worker->probe.blocked = false;
}

static int create_worker(void)
{
    struct pool *const pool = &waitgroup_pool;
    if (pool->threads >= pool->max_threads)
        return EAGAIN;
    const int saved = errno;
    struct worker *const worker = malloc(sizeof *worker);
    errno = saved;
    if (!worker)
        return ENOMEM;
    *worker = (struct worker){.role = ROLE_GONE, .steered = true, .usual_cpus = pool->cpu_mask};

    /* The thread takes the mutex before it looks at its role, and then drops the affinity that it
     * has inherited. */
    const int error =
        waitgroup_start_thread(waitgroup_run_worker, worker, 2 * loadptr(&pool->stack_size));
    if (error) {
        free(worker);
        return error;
    }
    pool->threads++;
    start_searching(worker);
    return 0;
}

/* The worker that rested last is hired first, so that the others run out their time and leave. */
static bool hire(enum placement placement)
{
    struct worker *const worker = (struct worker *)waitgroup_pool.workers[ROLE_IDLE].first;
    if (!worker)
        return create_worker() == 0;
    /* Linux often wakes a thread on a busy CPU although another is idle, and takes
     * milliseconds to part the two. */
    worker->steered = load32(&waitgroup_pool.cpus) > 1 &&
                      waitgroup_steer(&worker->probe, placement, &worker->usual_cpus);
    start_searching(worker);
    waitgroup_unpark_all(&worker->role, false);
    return true;
}

void waitgroup_staff(enum placement placement)
{
    struct pool *const pool = &waitgroup_pool;
    const bool has_room = pool->workers[ROLE_SEARCHING].length == 0 && active_workers() < seats();
    bool starved = false;
    publish(&pool->demand, has_room ? DEMAND_WANTED : DEMAND_MET);
    if (has_room && any_task_is_queued()) {
        /* If this fails, the monitor tries again at each tick, so spawners need not. */
        publish(&pool->demand, DEMAND_MET);
        starved = !hire(placement);
    }
    publish(&pool->starved, starved);
    publish(&pool->stalled, starved && active_workers() == 0);
    publish(&pool->surplus, active_workers() > seats());
    if (starved || active_workers() > 0)
        rouse_monitor();
}

void waitgroup_meet_demand(void)
{
    lock_pool();
    if (load32(&waitgroup_pool.demand) == DEMAND_WANTED)
        waitgroup_staff(PLACE_ELSEWHERE);
    unlock_pool();
}

void waitgroup_retire(struct worker *worker)
{
    struct pool *const pool = &waitgroup_pool;
    if (pool->threads == 1) {
        store32(&pool->demand, DEMAND_STOPPED);
        if (any_task_is_queued()) {
            waitgroup_staff(PLACE_ANYWHERE);
            return;
        }
        rouse_monitor();
    }
    waitgroup_set_role(worker, ROLE_GONE);
    pool->threads--;
}

/* ---- Forking ---- */

static void lock_everything(void)
{
    lock_pool();
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++)
        queue_lock(&waitgroup_pool.queues[i]);
    waitgroup_caller.forking = true;
}

static void unlock_everything(void)
{
    waitgroup_caller.forking = false;
    for (uint32_t i = 0; i < load32(&waitgroup_pool.queue_count); i++)
        queue_unlock(&waitgroup_pool.queues[i]);
    unlock_pool();
}

/* If a task forked, its worker ends when the task returns. */
static void stop_in_child(void)
{
    struct pool *const pool = &waitgroup_pool;
    for (enum role role = ROLE_RUNNING; role < ROLE_GONE; role++) {
        struct link *next = pool->workers[role].first;
        for (size_t left = pool->workers[role].length; left > 0; left--) {
            struct worker *const worker = (struct worker *)next;
            next = next->next;
            waitgroup_set_role(worker, ROLE_GONE);
            if (worker != waitgroup_caller.worker)
                free(worker);
        }
    }
    for (uint32_t i = 0; i < load32(&pool->queue_count); i++) {
        waitgroup_clear_queue(&pool->queues[i]);
        pool->queues[i].owed = 0;
    }
    waitgroup_caller.worker = NULL;
    pool->volunteers = (struct list){0};
    pool->threads = 0;
    pool->has_monitor = false;
    store32(&pool->starved, false);
    store32(&pool->stalled, false);
    store32(&pool->gave_way, 0);
    store32(&pool->held_back, 0);
    store32(&pool->demand, DEMAND_STOPPED);
    unlock_everything();
}

ON_FORK(lock_everything, unlock_everything, stop_in_child)

/* ---- Starting and settings ---- */

/* Set here, because an initializer would put the whole pool in the library's file. */
static void lock_pool_with_defaults(void)
{
    lock_pool();
    if (waitgroup_pool.max_threads == 0) {
        waitgroup_pool.max_threads = DEFAULT_MAX_THREADS;
        storeptr(&waitgroup_pool.stack_size, DEFAULT_STACK);
    }
}

static int start_threads(void)
{
    struct pool *const pool = &waitgroup_pool;
    const uint32_t cpus = waitgroup_find_cpus(&pool->cpu_mask);
    store32(&pool->cpus, cpus);
    const uint32_t queues =
        cpus < MOST_QUEUES / QUEUES_PER_CPU ? cpus * QUEUES_PER_CPU : MOST_QUEUES;
    if (queues > load32(&pool->queue_count))
        store32(&pool->queue_count, queues);

    int error = pool->has_monitor ? 0 : waitgroup_start_thread(waitgroup_run_monitor, NULL, 0);
    pool->has_monitor = error == 0;
    if (error == 0)
        error = create_worker();
    if (error == 0)
        waitgroup_staff(PLACE_ANYWHERE);
    return error;
}

int waitgroup_start_pool(void)
{
    lock_pool_with_defaults();
    const int error = waitgroup_pool.threads == 0 ? start_threads() : 0;
    unlock_pool();
    return error;
}

int waitgroup_set_max_threads(uint32_t count)
{
    if (count == 0)
        return EINVAL;
    lock_pool_with_defaults();
    waitgroup_pool.max_threads = count;
    unlock_pool();
    return 0;
}

int waitgroup_set_stack_size(size_t bytes)
{
    if (bytes < LEAST_STACK || bytes > MOST_STACK)
        return EINVAL;
    lock_pool_with_defaults();
    const bool running = waitgroup_pool.threads > 0;
    if (!running)
        storeptr(&waitgroup_pool.stack_size, bytes);
    unlock_pool();
    return running ? EBUSY : 0;
}
