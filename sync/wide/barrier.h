/* A memory barrier that one thread runs on behalf of all, so that the others need only a
 * compiler barrier. */
#ifndef WAITGROUP_BARRIER_H
#define WAITGROUP_BARRIER_H

#include <stdbool.h>

/* Returns whether this process may use it. */
bool waitgroup_enable_barrier(void);

/* Returns false if the system has refused it since. It has then had its effect, but slowly. */
bool waitgroup_barrier(void);

#endif
