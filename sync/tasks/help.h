#ifndef WAITGROUP_HELP_H
#define WAITGROUP_HELP_H

#include "sync/core.h"

/* The core's wait hook, once anything has been spawned. */
int waitgroup_wait_and_help(struct wait *wait);

/* The wait of a spawner that a limit holds back. Returns whether `group` reached zero. In a task it
 * gives up if the pool stalls: the tasks that would make room may need this very thread. */
bool waitgroup_wait_for_room(waitgroup_t *group, uint64_t deadline);

/* Tells the pool that the calling task may be about to end such a wait. */
void waitgroup_note_room(void);

/* A hint: how many tasks, of all groups, have yet to start. */
size_t waitgroup_count_queued(void);

#endif
