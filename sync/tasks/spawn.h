#ifndef WAITGROUP_SPAWN_H
#define WAITGROUP_SPAWN_H

#include "sync/tasks/queue.h"

/* waitgroup_go, for a task with a wrapper on a group that is known to be private. */
int waitgroup_spawn(const struct task *task);

#endif
