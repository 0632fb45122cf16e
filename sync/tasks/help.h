#ifndef WAITGROUP_HELP_H
#define WAITGROUP_HELP_H

#include "sync/core.h"

/* The core's wait hook, once anything has been spawned. */
int waitgroup_wait_and_help(struct wait *wait);

/* The wait of a spawner that a limit holds back. In a task it gives up, and returns false, if the
 * pool starves: the tasks that would make room may need this very thread. */
bool waitgroup_wait_for_room(waitgroup_t *full);

#endif
