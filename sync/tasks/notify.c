/* Notification. A done may be in a signal handler and may not touch its group again, so all that
 * it does is mark the bucket of the group's address and ring a bell. One thread answers the bell,
 * looks at the groups in the marked buckets, and calls back for those whose round is over. */
#include "sync/clock.h"
#include "sync/core.h"
#include "sync/fork.h"
#include "sync/park.h"
#include "sync/tasks/thread.h"

#include <errno.h>
#include <pthread.h>

#ifndef NOTIFIER_BUCKET_BITS /* the exhaustive checker builds with fewer */
#define NOTIFIER_BUCKET_BITS 12
#endif

enum { NOTIFIER_BUCKETS = 1 << NOTIFIER_BUCKET_BITS, MARKS_PER_CELL = 32 };

typedef waitgroup_notification_t notification_t;

static pthread_mutex_t notifier_mutex = PTHREAD_MUTEX_INITIALIZER;

static struct {
    atomic32_t bell;
    atomic32_t marks[NOTIFIER_BUCKETS / MARKS_PER_CELL];

    /* Under the mutex. */
    notification_t *buckets[NOTIFIER_BUCKETS];
    notification_t *due; /* their rounds are over, but they can still be cancelled */
    size_t pending;
    bool has_thread;
    uint64_t stay_until; /* when the thread may exit, if nothing is pending */
} notifier;

static uint32_t bucket_of(const waitgroup_t *group)
{
    const uint32_t mixed = (uint32_t)((uintptr_t)group / sizeof(uint32_t)) * 0x9e3779b1U;
    return mixed >> (32 - NOTIFIER_BUCKET_BITS);
}

static void attach(notification_t **list, notification_t *notification)
{
    notification->next = *list;
    notification->link = list;
    if (*list)
        (*list)->link = &notification->next;
    *list = notification;
    notifier.pending++;
}

static void detach(notification_t *notification)
{
    *notification->link = notification->next;
    if (notification->next)
        notification->next->link = notification->link;
    notification->link = NULL;
    notifier.pending--;
}

static struct wait wait_of(const notification_t *notification)
{
    return (struct wait){.group = notification->group,
                         .deadline = NO_DEADLINE,
                         .round = notification->round,
                         .joined = true};
}

/* Works from a copy, since the callback may free or reuse the notification. The wait is for the
 * finisher's post, after which the callback may free the group too. */
static void call_back(notification_t notification)
{
    struct wait wait = wait_of(&notification);
    waitgroup_finish_wait(&wait);
    notification.callback(notification.arg);
}

/* ---- The bell ---- */

/* Always a write, so that whoever reads the marks next also sees what this thread did before. */
static uint32_t change_marks(atomic32_t *cell, uint32_t kept, uint32_t added)
{
    uint32_t old;
    do
        old = load32(cell);
    while (!cas32(cell, old, (old & kept) | added));
    return old;
}

static void ring_bell(void)
{
    fetch_add32(&notifier.bell, 1);
    waitgroup_unpark_all(&notifier.bell, false);
}

static void mark_and_ring(const waitgroup_t *group)
{
    const uint32_t bucket = bucket_of(group);
    change_marks(&notifier.marks[bucket / MARKS_PER_CELL], UINT32_MAX,
                 1U << bucket % MARKS_PER_CELL);
    ring_bell();
}

/* ---- The thread ---- */

static void collect_bucket(notification_t *next)
{
    for (notification_t *notification; (notification = next);) {
        const struct wait wait = wait_of(notification);
        next = notification->next;
        if (waitgroup_is_over(&wait)) {
            detach(notification);
            attach(&notifier.due, notification);
        }
    }
}

static void collect_marked(void)
{
    for (size_t cell = 0; cell < NOTIFIER_BUCKETS / MARKS_PER_CELL; cell++) {
        uint32_t marks = load32(&notifier.marks[cell]);
        if (marks != 0)
            marks = change_marks(&notifier.marks[cell], 0, 0);
        for (; marks != 0; marks &= marks - 1)
            collect_bucket(notifier.buckets[cell * MARKS_PER_CELL + (size_t)__builtin_ctz(marks)]);
    }
}

static void lock_notifier(void)
{
    pthread_mutex_lock(&notifier_mutex);
}

static void unlock_notifier(void)
{
    pthread_mutex_unlock(&notifier_mutex);
}

/* It exits after a second with nothing pending. */
static void *run_notifier(void *unused)
{
    waitgroup_name_thread("wg-notifier");
    lock_notifier();
    do {
        const uint32_t rings = load32(&notifier.bell);
        collect_marked();
        while (notifier.due) {
            const notification_t copy = *notifier.due;
            detach(notifier.due);
            unlock_notifier();
            call_back(copy);
            lock_notifier();
        }
        const uint64_t until = notifier.pending > 0 ? NO_DEADLINE : deadline_after(SECOND);
        notifier.stay_until = until;
        unlock_notifier();
        waitgroup_park(&notifier.bell, rings, until, false);
        lock_notifier();
    } while (notifier.pending > 0 || waitgroup_now() < notifier.stay_until);
    notifier.has_thread = false;
    unlock_notifier();
    return unused;
}

static void cancel_list(notification_t *next)
{
    for (notification_t *notification; (notification = next);) {
        next = notification->next;
        detach(notification);
    }
}

static void cancel_all_in_child(void)
{
    for (size_t i = 0; i < NOTIFIER_BUCKETS && notifier.pending > 0; i++)
        cancel_list(notifier.buckets[i]);
    cancel_list(notifier.due);
    notifier.has_thread = false;
    unlock_notifier();
}

ON_FORK(lock_notifier, unlock_notifier, cancel_all_in_child)

/* ---- The interface ---- */

int waitgroup_notify(waitgroup_t *group, waitgroup_notification_t *notification,
                     void (*callback)(void *), void *arg)
{
    *notification = (notification_t){.group = group, .callback = callback, .arg = arg};
    if (!callback || waitgroup_is_shared(group))
        return EINVAL;
    if (waitgroup_try_wait(group)) {
        callback(arg);
        return 0;
    }

    int error = 0;
    lock_notifier();
    if (!notifier.has_thread) {
        waitgroup_set_watch_hook(mark_and_ring);
        error = waitgroup_start_thread(run_notifier, NULL, 0);
        notifier.has_thread = error == 0;
    }
    /* The mutex keeps the thread from answering this round's bell before the bucket has it. */
    struct wait wait = wait_of(notification);
    const bool is_open = error == 0 && waitgroup_watch(&wait);
    notification->round = wait.round;
    if (is_open)
        attach(&notifier.buckets[bucket_of(group)], notification);
    unlock_notifier();

    if (error == 0 && !is_open)
        call_back(*notification);
    return error;
}

bool waitgroup_notify_cancel(waitgroup_notification_t *notification)
{
    lock_notifier();
    const bool was_pending = notification->link;
    if (was_pending)
        detach(notification);
    if (was_pending && notifier.pending == 0 && notifier.stay_until == NO_DEADLINE)
        ring_bell();
    unlock_notifier();
    return was_pending;
}
