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

#ifdef __cplusplus
}
#endif

#endif
