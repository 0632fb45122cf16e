#ifndef WAITGROUP_SPAWN_H
#define WAITGROUP_SPAWN_H

#include "sync/tasks/queue.h"

/* waitgroup_go, for a task with a wrapper. */
int waitgroup_spawn(waitgroup_t *group, task_fn_t *fn, void *arg, task_wrapper_t *wrapper);

#endif
