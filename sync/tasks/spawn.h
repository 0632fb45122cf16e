#ifndef WAITGROUP_SPAWN_H
#define WAITGROUP_SPAWN_H

#include "sync/tasks/queue.h"

/* waitgroup_go, for a task with a wrapper. */
int waitgroup_spawn(waitgroup_t *group, task_fn_t *fn, void *arg, task_wrapper_t *wrapper);

/* A timed wait by a spawner that a limit holds back. */
void waitgroup_wait_for_room(waitgroup_t *full, uint64_t deadline);

/* Whether the caller is a pool thread that no other may be able to replace if it blocks. */
bool waitgroup_has_no_stand_in(void);

#endif
