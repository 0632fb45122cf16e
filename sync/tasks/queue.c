#include "sync/tasks/queue.h"

#include "sync/clock.h"
#include "sync/spin.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

/* An unlock is a plain store and wakes nobody. The holder has a few instructions to go unless it
 * was preempted, and then a nap lets it run whatever its priority. */
void waitgroup_await_queue(struct queue *queue)
{
    struct spin spin = {0};
    while (load32(&queue->locked) || !queue_try_lock(queue)) {
        if (!waitgroup_spin(&spin, NO_DEADLINE))
            waitgroup_nap(20 * MICROSECOND);
    }
}

bool waitgroup_grow_queue(struct queue *queue, size_t length)
{
    size_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    while (capacity < length)
        capacity *= 2;
    if (capacity > SIZE_MAX / 2 / sizeof *queue->ring)
        return false;
    const int saved = errno;
    struct task *const ring = realloc(queue->ring, capacity * sizeof *ring);
    errno = saved;
    if (!ring)
        return false;

    /* The tasks that had wrapped round to the start move to just past the old end. */
    queue->oldest = queue->capacity ? queue->oldest % queue->capacity : 0;
    const size_t end = queue->oldest + queue_length(queue);
    for (size_t i = queue->capacity; i < end; i++)
        ring[i] = ring[i - queue->capacity];
    queue->ring = ring;
    queue->capacity = capacity;
    return true;
}

void waitgroup_move_oldest(struct queue *from, struct queue *to, size_t count)
{
    if (!queue_reserve(to, count))
        return;
    const size_t length = queue_length(to);
    for (size_t i = 0; i < count; i++)
        *queue_at(to, length + i) = *queue_at(from, i);
    storeptr(&to->length, length + count);
    from->oldest += count;
    storeptr(&from->length, queue_length(from) - count);
}

void waitgroup_clear_queue(struct queue *queue)
{
    free(queue->ring);
    queue->ring = NULL;
    queue->capacity = 0;
    storeptr(&queue->length, 0);
}
