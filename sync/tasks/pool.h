/* The pool's state, and how its files divide the work:
 *
 *     spawn.c    waitgroup_go
 *     help.c     waits that run tasks
 *     worker.c   a pool thread's life: run, search, rest
 *     staff.c    roles, hiring, start and stop
 *     monitor.c  finds the workers that are blocked
 *
 * The handshake that keeps a task from being stranded has two halves:
 *
 *   - whoever puts tasks in a queue reads `demand` before unlocking it, and hires if it is WANTED;
 *   - whoever sets `demand` to WANTED or STOPPED then locks each queue, and looks for tasks.
 *
 * The queue's lock orders the two, so one of them sees the other. While `demand` is MET, some
 * worker is searching or every seat is taken, and any change to that passes through the second
 * half.
 */
#ifndef WAITGROUP_POOL_H
#define WAITGROUP_POOL_H

#include "sync/list.h"
#include "sync/tasks/queue.h"
#include "sync/tasks/thread.h"

#include <pthread.h>

enum demand { DEMAND_STOPPED, DEMAND_WANTED, DEMAND_MET };

/* The first two are active: they stand for a CPU in use. */
enum role {
    ROLE_RUNNING,
    ROLE_SEARCHING,
    ROLE_BLOCKED, /* in a task, and asleep when the monitor last looked */
    ROLE_WAITING, /* in a task, and in a wait of ours */
    ROLE_IDLE,
    ROLE_GONE,
};

struct worker {
    struct link link;
    atomic32_t role; /* an idle worker sleeps on it */
    uint32_t queue;
    bool steered; /* its hirer has narrowed its CPU affinity */
    struct probe probe;
    struct cpu_mask usual_cpus;
};

/* A wait whose thread has something better to do, if no thread can be had for a queued task: run
 * its own group's tasks, or else end a spawn that a limit holds back. */
struct volunteer {
    struct link link;
    const waitgroup_t *group;
    bool runs_tasks;
    atomic32_t called; /* `starved` would not do: other volunteers lower it whenever they wake */
};

/* A thread keeps to one queue, but queues belong to no thread, so none is lost when one exits.
 * The first half serve the workers, and the second half all other threads.
 * The exhaustive checker builds with fewer. */
#ifndef QUEUES_PER_CPU
#define QUEUES_PER_CPU 4
#define MOST_QUEUES    256
#endif

enum {
    HELP_TICKS = 2,
    FAIRNESS_PERIOD = 256, /* tasks that a thread runs before it gives a thought to the others */
};

struct pool {
    struct queue queues[MOST_QUEUES];

    /* Written under the mutex, and read anywhere. */
    atomic32_t demand;
    atomic32_t surplus;     /* more workers are active than there are seats */
    atomic32_t starved;     /* a worker was needed and could not be had */
    atomic32_t stalled;     /* it is starved, and no worker is active */
    atomic32_t tasks_block; /* every running worker was blocked when the monitor last looked */
    atomic32_t cpus;
    atomic32_t queue_count; /* it never shrinks */
    atomicptr_t stack_size;

    /* Set to HELP_TICKS whenever an outside thread runs a task; the monitor counts it down. */
    atomic32_t helped;

    atomic32_t gave_way; /* waits that sleep because their stint is over; see help.c */

    /* Hints for searchers. */
    atomic32_t held_back; /* spawners that sleep on a limit */
    atomic32_t room_made; /* one of them may have been woken, and have yet to get a CPU */

    /* Under the mutex. */
    _Alignas(2 * CACHE_LINE) struct list workers[ROLE_GONE];
    struct list volunteers;
    uint32_t threads, max_threads;
    uint32_t claims[MOST_QUEUES / 2]; /* active workers on each queue */
    struct cpu_mask cpu_mask;         /* the process's, when the pool started */
    bool has_monitor;
    atomic32_t monitor_dozes; /* it sleeps on this, with no deadline while it is set */
};

extern struct pool waitgroup_pool;
extern pthread_mutex_t waitgroup_pool_mutex;

/* The calling thread. */
struct caller {
    struct queue *queue;   /* NULL before its first spawn */
    struct worker *worker; /* NULL outside the pool */
    int *error;            /* &errno; NULL until its first wait has found that and the stack */
    struct stack stack;
    bool in_task; /* always, on a worker; the thread cannot be cancelled meanwhile */
    bool forking; /* it holds all the pool's locks, and the program's fork handlers may wait */
};

extern THREAD_LOCAL struct caller waitgroup_caller;

static inline void lock_pool(void)
{
    pthread_mutex_lock(&waitgroup_pool_mutex);
}

static inline void unlock_pool(void)
{
    pthread_mutex_unlock(&waitgroup_pool_mutex);
}

static inline size_t active_workers(void)
{
    return waitgroup_pool.workers[ROLE_RUNNING].length +
           waitgroup_pool.workers[ROLE_SEARCHING].length;
}

/* How many workers may be active. An outside thread that runs tasks takes a CPU too. */
static inline uint32_t seats(void)
{
    const uint32_t cpus = load32(&waitgroup_pool.cpus);
    return cpus - (cpus > 1 && load32(&waitgroup_pool.helped));
}

/* A store of the same value would still take the cache line away from its readers. */
static inline void publish(atomic32_t *cell, uint32_t value)
{
    if (UNLIKELY(load32(cell) != value))
        store32(cell, value);
}

static inline void call_task(struct task task)
{
    if (task.wrapper)
        task.wrapper(task.group, task.fn, task.arg);
    else
        task.fn(task.arg);
}

/* ---- staff.c; the first three need the mutex ---- */

void waitgroup_set_role(struct worker *worker, enum role role);

/* Follows every change of roles: brings `demand` up to date, and hires if tasks are queued.
 * `placement` says whether the caller is leaving its CPU to the new worker or keeping it. */
void waitgroup_staff(enum placement placement);

/* Lets an idle worker go, unless it is the last and a task has just come. */
void waitgroup_retire(struct worker *worker);

/* The first half of the handshake, after the unlock. */
void waitgroup_meet_demand(void);

/* Returns 0 or an errno value. */
int waitgroup_start_pool(void);

/* ---- The threads' bodies ---- */

void *waitgroup_run_worker(void *worker);
void *waitgroup_run_monitor(void *unused);

#endif
