#ifndef WAITGROUP_FORK_H
#define WAITGROUP_FORK_H

#include "sync/fatal.h"

#include <pthread.h>

/* Registers fork handlers at load time, before the program can register its own. Ours then take
 * their locks last, so a thread that calls us while it holds one of the program's cannot deadlock
 * a fork; and in the child they run first. */
#define ON_FORK(before, in_parent, in_child)                                                       \
    __attribute__((constructor(101))) static void register_##in_child(void)                        \
    {                                                                                              \
        if (pthread_atfork(before, in_parent, in_child) != 0)                                      \
            FATAL("cannot register a fork handler");                                               \
    }

#endif
