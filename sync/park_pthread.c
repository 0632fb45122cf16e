/* Parking on any POSIX system: a table of mutexes and conditions, keyed by address. Cells that
 * share a bucket wake each other, which the contract allows. */
#include "sync/clock.h"
#include "sync/compiler.h"
#include "sync/fork.h"
#include "sync/park.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

enum { BUCKET_COUNT = 251 }; /* a prime spreads any stride of addresses */

static struct bucket {
    _Alignas(CACHE_LINE) pthread_mutex_t mutex;
    pthread_cond_t changed;
} buckets[BUCKET_COUNT];

/* Also runs in a forked child, where the table may be held by threads that no longer exist. */
static void reset_buckets(void)
{
    pthread_condattr_t monotonic;
    bool failed =
        pthread_condattr_init(&monotonic) || pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    for (size_t i = 0; i < BUCKET_COUNT && !failed; i++)
        failed = pthread_mutex_init(&buckets[i].mutex, NULL) ||
                 pthread_cond_init(&buckets[i].changed, &monotonic);
    if (failed)
        FATAL("cannot create a monotonic condition variable");
    pthread_condattr_destroy(&monotonic);
}

ON_FORK(NULL, NULL, reset_buckets)

static struct bucket *lock_bucket(const atomic32_t *cell)
{
    static pthread_once_t created = PTHREAD_ONCE_INIT;
    pthread_once(&created, reset_buckets);
    struct bucket *const bucket = &buckets[(uintptr_t)cell / sizeof *cell % BUCKET_COUNT];
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

bool waitgroup_park_can_share(void)
{
    return false;
}

void waitgroup_park(const atomic32_t *cell, uint32_t expected, uint64_t deadline, bool shared)
{
    if (shared)
        FATAL("this build cannot wait on a process-shared group");
    const struct timespec until = {.tv_sec = deadline_seconds(deadline),
                                   .tv_nsec = deadline_nanoseconds(deadline)};
    const int saved = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

    struct bucket *const bucket = lock_bucket(cell);
    if (load32(cell) == expected)
        pthread_cond_timedwait(&bucket->changed, &bucket->mutex, &until);
    pthread_mutex_unlock(&bucket->mutex);

    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = saved;
}

void waitgroup_unpark_all(const atomic32_t *cell, bool shared)
{
    if (shared)
        FATAL("this build cannot wake a process-shared group");
    const int saved = errno;
    /* Passing through the mutex puts every sleeper that saw the old value on the condition. */
    struct bucket *const bucket = lock_bucket(cell);
    pthread_mutex_unlock(&bucket->mutex);
    pthread_cond_broadcast(&bucket->changed);
    errno = saved;
}
