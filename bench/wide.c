/* The wide group's workloads, built once for each header in bench/wide/.
 *
 * A header gives group_t, group_add and group_done; group_wait if HAS_WAIT; and group_new, unless
 * zero bytes make a group. */
#include "bench/bench.h"

#include PEER

#ifndef group_new
static group_t *group_new(void)
{
    void *const group = aligned_alloc(64, 64);
    require(group != NULL, "memory");
    return (group_t *)memset(group, 0, 64);
}
#endif

enum { PAIRS = 4000000, MOST_GROUPS = 10000 };

static group_t *groups[MOST_GROUPS];
static long group_count;

static void new_groups(long count)
{
    require(count <= MOST_GROUPS, "at most 10,000 groups");
    for (group_count = 0; group_count < count; group_count++)
        groups[group_count] = group_new();
}

static void count_pairs(long index)
{
    (void)index;
    group_t *const group = groups[0];
    for (long i = 0; i < PAIRS; i++) {
        group_add(group, 1);
        group_done(group);
    }
}

/* All these return nanoseconds per add and done, over all threads. */
static double pair(long threads, long unused)
{
    (void)unused;
    new_groups(1);
    return time_threads(threads, count_pairs) / ((double)threads * PAIRS);
}

static void add_or_finish(long index)
{
    group_t *const group = groups[0];
    for (long i = 0; i < PAIRS && index == 0; i++)
        group_add(group, 1);
    for (long i = 0; i < PAIRS && index == 1; i++)
        group_done(group);
}

/* A head start stands in for the queue that would keep the dones behind the adds. */
static double handoff(long unused, long also_unused)
{
    (void)unused, (void)also_unused;
    new_groups(1);
    group_add(groups[0], PAIRS);
    return time_threads(2, add_or_finish) / PAIRS;
}

static void count_in_turn(long index)
{
    (void)index;
    for (long lap = 0; lap < PAIRS / group_count; lap++) {
        for (long i = 0; i < group_count; i++)
            group_add(groups[i], 1);
        for (long i = 0; i < group_count; i++)
            group_done(groups[i]);
    }
}

static double alternate(long count, long unused)
{
    (void)unused;
    new_groups(count);
    return time_threads(1, count_in_turn) / PAIRS;
}

#ifdef HAS_WAIT
enum { WAITS = 2000 };
static long turn;
static double waited;

/* Thread 1 counts, and stays on its CPU while thread 0 waits: the barrier has to interrupt it. */
static void count_or_wait(long index)
{
    for (long i = 0; i < WAITS; i++) {
        while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) == index) {
        }
        if (index == 1) {
            group_add(groups[0], 1);
            group_done(groups[0]);
        } else {
            const double start = now_ns();
            group_wait(groups[0]);
            waited += now_ns() - start;
        }
        __atomic_store_n(&turn, index, __ATOMIC_RELEASE);
    }
}

/* Microseconds per wait on a count of zero. */
static double wait_at_zero(long unused, long also_unused)
{
    (void)unused, (void)also_unused;
    if (usable_cpus() < 2)
        exit(NOT_APPLICABLE);
    new_groups(1);
    time_threads(2, count_or_wait);
    return waited / WAITS / 1000;
}
#endif

int main(int argc, char **argv)
{
    static const struct workload workloads[] = {
        {"pair", pair},         {"handoff", handoff}, {"alternate", alternate},
#ifdef HAS_WAIT
        {"wait", wait_at_zero},
#endif
        {NULL, NULL},
    };
    return run_workload(workloads, argc, argv);
}
