/* What the core offers to the layers above it. It knows none of them. */
#ifndef WAITGROUP_CORE_H
#define WAITGROUP_CORE_H

#include "sync/atomics.h"
#include "sync/spin.h"
#include "waitgroup.h"

/* One wait in progress. */
struct wait {
    waitgroup_t *group;
    uint64_t deadline;
    uint32_t round; /* the round that it waits for, once it has joined one */
    bool joined;
    bool timed; /* the caller named a limit, even an endless one */
    bool expired;
    struct spin spin;
};

/* Takes one step of a wait: a look at the group, then a short spin or one sleep.
 * Returns 0, ETIMEDOUT, or EAGAIN if the wait goes on. */
int waitgroup_step(struct wait *wait);

/* Takes steps until the wait ends. */
int waitgroup_finish_wait(struct wait *wait);

/* Whether the counter is zero, or the round that the wait has joined has ended. */
bool waitgroup_is_over(const struct wait *wait);

/* A done by the waiting thread itself, which joins the round in the same step. Returns whether it
 * ended the round. */
bool waitgroup_done_in_wait(struct wait *wait);

bool waitgroup_is_shared(const waitgroup_t *group);

/* Adds 1, unless the group is process-shared. */
bool waitgroup_add_if_private(waitgroup_t *group);

/* Stands in for waitgroup_finish_wait in every wait that does not find its group idle. */
typedef int wait_hook_t(struct wait *wait);
void waitgroup_set_wait_hook(wait_hook_t *hook);

/* Joins the current round without blocking, and returns whether it is open. If so, its last done
 * calls the watch hook, perhaps in a signal handler, with an address that is only a key. */
bool waitgroup_watch(struct wait *wait);
typedef void watch_hook_t(const waitgroup_t *group);
void waitgroup_set_watch_hook(watch_hook_t *hook);

#endif
