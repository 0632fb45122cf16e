/* waitgroup: wait for a collection of threads or tasks to finish.
 *
 * Usable from C99 and C++. Link with `pkg-config --libs waitgroup`. SPDX-License-Identifier: MIT */
#ifndef WAITGROUP_H
#define WAITGROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(__clang__) && defined(__ELF__) && defined(__x86_64__)
#define WAITGROUP_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define WAITGROUP_API __attribute__((visibility("default")))
#else
#define WAITGROUP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The wait group -------------------------------------------------------------------------
 *
 * A counter that threads can wait on. A round lasts from the add that lifts the counter off zero
 * to the done that brings it back.
 *
 * Ordering  All that a thread did before a done happens before the return of each wait that the
 *           done helps to release. Any thread may add, finish or wait at any time.
 * Freeing   Once a wait of any form has succeeded, and no other thread is still in a wait, the
 *           group may be freed or unmapped. A done that is still running touches none of it.
 * Reuse     The end of a round releases its waiters even if an add follows at once, and never a
 *           wait that starts after that add. Rounds with waiters are numbered modulo 2^20: a
 *           waiter kept off the CPU for an exact multiple of that many waits for one more.
 * Signals   They neither end nor stretch a wait. No call changes errno or is a cancellation
 *           point. Where waitgroup_init_shared succeeds, add and done are async-signal-safe.
 * Misuse    A counter below zero or above INT32_MAX aborts with a message, in every build.
 *
 * The address decides how the words are used, so a group cannot be copied or moved after its
 * first use. There is nothing to destroy. */
typedef struct {
    uint32_t state1[3];
} waitgroup_t;

/* All zero bytes: static storage and calloc need no initializer. */
/* clang-format off */
#define WAITGROUP_INIT {{0, 0, 0}}
/* clang-format on */

/* Makes `group` an empty group for the threads of this process. */
WAITGROUP_API void waitgroup_init(waitgroup_t *group);

/* Makes `group`, in memory shared between processes, an empty group for all of them, 32-bit and
 * 64-bit alike. Returns 0, or ENOTSUP with `group` untouched in a build that parks on pthread
 * condition variables or whose 64-bit atomics take a lock.
 *
 * The rule for freeing spans them all: a process may unmap the group while one of its own dones is
 * running only if no process is still in a wait. As with a mutex, a process that is killed while
 * it is counted, or inside a done, leaves the group unusable until it is initialized again. */
WAITGROUP_API int waitgroup_init_shared(waitgroup_t *group);

/* Adds `delta` to the counter; a negative one stands for that many dones. Add before you start
 * the work that it counts. Makes no system call unless a waiter has slept in this round. */
WAITGROUP_API void waitgroup_add(waitgroup_t *group, int32_t delta);

/* The same as waitgroup_add(group, -1). */
WAITGROUP_API void waitgroup_done(waitgroup_t *group);

/* Blocks until the current round ends; returns at once if there is none. */
WAITGROUP_API void waitgroup_wait(waitgroup_t *group);

/* Whether a wait would return at once. True counts as a successful wait. */
WAITGROUP_API bool waitgroup_try_wait(waitgroup_t *group);

/* Waits for at most `nanoseconds` of the monotonic clock; UINT64_MAX means no limit.
 * Returns 0 or ETIMEDOUT. */
WAITGROUP_API int waitgroup_wait_for(waitgroup_t *group, uint64_t nanoseconds);

/* Waits until waitgroup_now() reaches `deadline` at most. Returns 0 or ETIMEDOUT. */
WAITGROUP_API int waitgroup_wait_until(waitgroup_t *group, uint64_t deadline);

/* CLOCK_MONOTONIC in nanoseconds: the clock of all deadlines. */
WAITGROUP_API uint64_t waitgroup_now(void);

/* A snapshot of the counter, for progress and logs. Seeing 0 is not a wait: it gives no right to
 * free the group. */
WAITGROUP_API int32_t waitgroup_count(const waitgroup_t *group);

/* Indices into state1. */
typedef struct {
    unsigned word;      /* the first half of the 64-bit counter/waiter word: 0 or 1 */
    unsigned semaphore; /* where waiters sleep: 2 or 0 */
} waitgroup_slots_t;

/* The slots that a group at this address gets. Reads no memory. */
WAITGROUP_API waitgroup_slots_t waitgroup_slots(const waitgroup_t *group);

/* ---- Tasks ----------------------------------------------------------------------------------
 *
 * Tasks run on a process-wide pool of threads, which starts on first use and ends when it has been
 * idle for a second. A task may block on anything: the pool grows while its threads are blocked,
 * and otherwise stays near the number of CPUs. A task must return, not exit its thread. Pool
 * threads block asynchronous signals. A forked child inherits no tasks, so it must not use a group
 * that was busy at the fork. It can spawn on any other.
 *
 * waitgroup_wait may run queued tasks of the group that it waits for, never another group's, on
 * the calling thread and with that thread's signal mask. Timed waits run none. */

/* Counts a task on `group`, runs fn(arg) later, and marks it done. All that came before this call
 * happens before the task. It never runs inside this call.
 *
 * Returns 0, or with the count unchanged: EINVAL for a process-shared group or a null `fn`, ENOMEM,
 * or EAGAIN if the pool cannot start its first threads. */
WAITGROUP_API int waitgroup_go(waitgroup_t *group, void (*fn)(void *), void *arg);

/* Caps the threads that run tasks; the default is 10,000. At the cap, queued tasks wait for a
 * thread. Returns 0, or EINVAL for 0. */
WAITGROUP_API int waitgroup_set_max_threads(uint32_t count);

/* Sets the stack that every task can count on; the default is 1 MiB. A pool thread reserves twice
 * that, so that its waits can run tasks. Returns 0, EINVAL outside 64 KiB to 512 MiB, or EBUSY
 * while the pool is running. */
WAITGROUP_API int waitgroup_set_stack_size(size_t bytes);

/* ---- Groups with errors ---------------------------------------------------------------------
 *
 * Tasks that return an int, of which the first non-zero one is kept. The error and the cancelled
 * flag stay for the life of the group. Cancelling only raises the flag: every task that was
 * spawned still runs, so that it can release what it owns. */
typedef struct waitgroup_errgroup waitgroup_errgroup_t;

/* At most `limit` tasks run at once; 0 means no limit. Returns NULL when out of memory. */
WAITGROUP_API waitgroup_errgroup_t *waitgroup_errgroup_new(uint32_t limit);

/* Call it after a successful wait, with no other call in progress. NULL is allowed. */
WAITGROUP_API void waitgroup_errgroup_free(waitgroup_errgroup_t *group);

/* Spawns fn(arg), and returns as waitgroup_go does. It blocks while the group is full, except in
 * one of the group's own tasks: there it returns at once, and the new task waits for its turn.
 * So it does in any task while all the pool's threads are blocked and it cannot have another. */
WAITGROUP_API int waitgroup_errgroup_go(waitgroup_errgroup_t *group, int (*fn)(void *), void *arg);

/* The same, but it returns EBUSY if the group is full. */
WAITGROUP_API int waitgroup_errgroup_try_go(waitgroup_errgroup_t *group, int (*fn)(void *),
                                            void *arg);

/* Waits for all tasks. Returns the first non-zero result, or 0. */
WAITGROUP_API int waitgroup_errgroup_wait(waitgroup_errgroup_t *group);

/* These return 0 or ETIMEDOUT. Either way, they store the first non-zero result so far, or 0, in
 * *error unless that is NULL. */
WAITGROUP_API int waitgroup_errgroup_wait_for(waitgroup_errgroup_t *group, uint64_t nanoseconds,
                                              int *error);
WAITGROUP_API int waitgroup_errgroup_wait_until(waitgroup_errgroup_t *group, uint64_t deadline,
                                                int *error);

/* Raises the flag, as the first error does. Async-signal-safe. */
WAITGROUP_API void waitgroup_errgroup_cancel(waitgroup_errgroup_t *group);

/* One load, cheap enough for a task's inner loop. */
WAITGROUP_API bool waitgroup_errgroup_cancelled(const waitgroup_errgroup_t *group);

/* ---- Notification ---------------------------------------------------------------------------
 *
 * A wait with no thread in it, for event loops. The caller provides the storage, whose fields are
 * private. It needs no initializer; one of all zeros is safe to cancel. */
typedef struct waitgroup_notification {
    struct waitgroup_notification *next, **link;
    waitgroup_t *group;
    void (*callback)(void *);
    void *arg;
    uint32_t round;
} waitgroup_notification_t;

/* Calls callback(arg) once, when the current round ends; if there is none, before returning.
 * Otherwise it runs on a thread that all notifications share, never inside a done, so keep it
 * short: wake your loop, or spawn a task.
 *
 * Until its callback starts or it is cancelled, a notification counts as a thread in a wait, and
 * its storage must stay in place. The callback counts as a successful wait: it may free the group,
 * and free or reuse the notification. In a forked child, pending ones are cancelled.
 *
 * Returns 0, or with nothing pending: EINVAL for a process-shared group or a null callback, or
 * EAGAIN or ENOMEM if that thread cannot start. */
WAITGROUP_API int waitgroup_notify(waitgroup_t *group, waitgroup_notification_t *notification,
                                   void (*callback)(void *), void *arg);

/* True if this call stopped the callback. False if it has run, is running or is about to, or was
 * cancelled before. Does not wait for it. */
WAITGROUP_API bool waitgroup_notify_cancel(waitgroup_notification_t *notification);

/* ---- The wide wait group --------------------------------------------------------------------
 *
 * For counts that change all the time and are rarely waited for. Each thread counts privately,
 * with no locked instruction, and a waiter pays to gather the counts.
 *
 * Ordering, freeing and reuse are as for waitgroup_t. An add and its done may be on different
 * threads, and a thread may exit with counts outstanding. A wait that finds a total below zero or
 * above 2^30 - 1 aborts; a 32-bit build sees totals modulo 2^32. No call is async-signal-safe. */
typedef struct waitgroup_wide waitgroup_wide_t;

/* Returns NULL when out of memory. */
WAITGROUP_API waitgroup_wide_t *waitgroup_wide_new(void);

/* Call it after a successful wait, or when no other call is in progress. NULL is allowed. */
WAITGROUP_API void waitgroup_wide_free(waitgroup_wide_t *group);

WAITGROUP_API void waitgroup_wide_add(waitgroup_wide_t *group, int32_t delta);
WAITGROUP_API void waitgroup_wide_done(waitgroup_wide_t *group);
WAITGROUP_API void waitgroup_wide_wait(waitgroup_wide_t *group);
WAITGROUP_API bool waitgroup_wide_try_wait(waitgroup_wide_t *group);
WAITGROUP_API int waitgroup_wide_wait_for(waitgroup_wide_t *group, uint64_t nanoseconds);
WAITGROUP_API int waitgroup_wide_wait_until(waitgroup_wide_t *group, uint64_t deadline);

#ifdef __cplusplus
}
#endif

#endif
