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
    bool expired;
    struct spin spin;
};

/* Takes one step of a wait: a look at the group, then a short spin or one sleep.
 * Returns 0, ETIMEDOUT, or EAGAIN if the wait goes on. */
int waitgroup_step(struct wait *wait);

#endif
