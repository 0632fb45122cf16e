/* The group with errors. Its tasks return an int, so each function gets a wrapper. */
#include <waitgroup.h>

#ifndef LIMIT
#define LIMIT 0
#endif

/* Each workload spawns one function only. */
static void (*spawned)(void *);

static int run_spawned(void *arg)
{
    spawned(arg);
    return 0;
}

static inline void spawn(waitgroup_errgroup_t *group, void (*fn)(void *), void *arg)
{
    if (!spawned)
        spawned = fn;
    require(waitgroup_errgroup_go(group, run_spawned, arg) == 0, "waitgroup_errgroup_go");
}

#define GROUP(name) waitgroup_errgroup_t *const name = waitgroup_errgroup_new(LIMIT)
#define SPAWN       spawn
#define JOIN(name)  (waitgroup_errgroup_wait(name), waitgroup_errgroup_free(name))
