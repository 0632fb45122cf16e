/* A growing ring of tasks behind a lock. Taking the lock is its only locked instruction, and any
 * thread may use either end. All zeros is an empty queue. */
#ifndef WAITGROUP_QUEUE_H
#define WAITGROUP_QUEUE_H

#include "sync/atomics.h"
#include "sync/compiler.h"
#include "waitgroup.h"

typedef void task_fn_t(void *arg);
typedef void task_wrapper_t(waitgroup_t *group, task_fn_t *fn, void *arg);

struct task {
    waitgroup_t *group;
    task_fn_t *fn;
    void *arg;
    task_wrapper_t *wrapper; /* if set, it is called in place of fn */
};

/* Without the lock, only queue_length and `fresh` may be used, and only as hints. */
struct queue {
    _Alignas(2 * CACHE_LINE) atomic32_t locked;
    atomic32_t fresh; /* it has been refilled from empty since a thief last looked */
    atomicptr_t length;
    size_t oldest;
    size_t capacity; /* 0 or a power of two */
    struct task *ring;

    /* Tasks from here that have finished but are still counted; see worker.c. */
    waitgroup_t *owed_group;
    int32_t owed;
};

void waitgroup_await_queue(struct queue *queue);
bool waitgroup_grow_queue(struct queue *queue, size_t length);

/* Moves `count` tasks, or none when out of memory. */
void waitgroup_move_oldest(struct queue *from, struct queue *to, size_t count);

/* Drops the tasks and frees the ring. */
void waitgroup_clear_queue(struct queue *queue);

static inline bool queue_try_lock(struct queue *queue)
{
    if (UNLIKELY(!cas32(&queue->locked, 0, 1)))
        return false;
    DETECTOR_ACQUIRE(queue);
    return true;
}

static inline void queue_lock(struct queue *queue)
{
    if (!queue_try_lock(queue))
        waitgroup_await_queue(queue);
}

static inline void queue_unlock(struct queue *queue)
{
    DETECTOR_RELEASE(queue);
    store32(&queue->locked, 0);
}

static inline size_t queue_length(const struct queue *queue)
{
    return loadptr(&queue->length);
}

/* Index 0 is the oldest task. */
static inline struct task *queue_at(const struct queue *queue, size_t index)
{
    return &queue->ring[(queue->oldest + index) & (queue->capacity - 1)];
}

/* Makes room for `count` more tasks. Fails only when out of memory. */
static inline bool queue_reserve(struct queue *queue, size_t count)
{
    const size_t length = queue_length(queue) + count;
    return LIKELY(length <= queue->capacity) || waitgroup_grow_queue(queue, length);
}

static inline void queue_push(struct queue *queue, struct task task)
{
    const size_t length = queue_length(queue);
    *queue_at(queue, length) = task;
    if (length == 0)
        store32(&queue->fresh, true);
    storeptr(&queue->length, length + 1);
}

static inline bool queue_take_oldest(struct queue *queue, struct task *task)
{
    const size_t length = queue_length(queue);
    if (length == 0)
        return false;
    *task = *queue_at(queue, 0);
    queue->oldest++;
    storeptr(&queue->length, length - 1);
    return true;
}

/* Takes the newest task of `group` among the newest `depth` tasks. */
static inline bool queue_take_of(struct queue *queue, const waitgroup_t *group, size_t depth,
                                 struct task *task)
{
    const size_t length = queue_length(queue);
    for (size_t index = length; index > 0 && length - index < depth; index--) {
        if (queue_at(queue, index - 1)->group != group)
            continue;
        *task = *queue_at(queue, index - 1);
        if (index < length)
            *queue_at(queue, index - 1) = *queue_at(queue, length - 1);
        storeptr(&queue->length, length - 1);
        return true;
    }
    return false;
}

#endif
