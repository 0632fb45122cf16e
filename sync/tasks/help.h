#ifndef WAITGROUP_HELP_H
#define WAITGROUP_HELP_H

#include "sync/core.h"

/* The core's wait hook, once anything has been spawned. */
int waitgroup_wait_and_help(struct wait *wait);

/* A timed wait by a spawner that a limit holds back. */
void waitgroup_wait_for_room(waitgroup_t *full, uint64_t deadline);

/* Whether the caller is a pool thread that no other may be able to replace if it blocks. */
bool waitgroup_has_no_stand_in(void);

#endif
