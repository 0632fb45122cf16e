/* Sleeping on a 32-bit cell. One file implements this for each back end.
 * No call changes errno or is a cancellation point. */
#ifndef WAITGROUP_PARK_H
#define WAITGROUP_PARK_H

#include "sync/atomics.h"

/* Whether `shared` cells work: those that several processes have mapped. */
bool waitgroup_park_can_share(void);

/* Sleeps while `cell` holds `expected`, until an unpark or the deadline; the comparison and the
 * start of the sleep are one step for waitgroup_unpark_all. It may also return for no reason. */
void waitgroup_park(const atomic32_t *cell, uint32_t expected, uint64_t deadline, bool shared);

/* Wakes all that sleep on `cell`. The address is only a key: the memory may be gone. */
void waitgroup_unpark_all(const atomic32_t *cell, bool shared);

#endif
