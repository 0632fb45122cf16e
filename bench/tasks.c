/* The task workloads, built once for each header in bench/tasks/.
 *
 * A header gives GROUP(name) to declare a group, SPAWN(name, fn, arg) and JOIN(name); perhaps
 * IN_TEAM(statement), around each workload; and MOST_TASKS if it cannot queue any number. */
#include "bench/bench.h"

#include PEER

#ifndef IN_TEAM
#define IN_TEAM(statement) statement
#endif

#ifndef MOST_TASKS
#define MOST_TASKS 1000000000
#endif

enum { WARM_UPS = 2, REPEATS = 8 };

/* Each task marks a cell of its own, which shows that it ran. */
static unsigned char *marks;
static long duration;

static void mark(void *cell)
{
    ++*(unsigned char *)cell;
}

static void work_and_mark(void *cell)
{
    work_for(duration);
    mark(cell);
}

static void sleep_and_mark(void *cell)
{
    sleep_for(duration);
    mark(cell);
}

static void run_rounds(void (*fn)(void *), long rounds, long width)
{
    for (long round = 0; round < rounds; round++) {
        GROUP(group);
        for (long i = 0; i < width; i++)
            SPAWN(group, fn, &marks[round * width + i]);
        JOIN(group);
    }
}

struct node {
    long depth, size;
};

static void grow(void *arg)
{
    struct node *const node = (struct node *)arg;
    node->size = 1;
    if (node->depth == 0)
        return;
    struct node left = {node->depth - 1, 0}, right = left;
    GROUP(group);
    SPAWN(group, grow, &left);
    SPAWN(group, grow, &right);
    JOIN(group);
    node->size += left.size + right.size;
}

/* Nanoseconds per task, in the steady state. */
static double time_rounds(void (*fn)(void *), long rounds, long width, int repeats)
{
    const long tasks = rounds * width;
    if (tasks > MOST_TASKS)
        exit(NOT_APPLICABLE);
    marks = (unsigned char *)calloc((size_t)tasks, 1);
    require(marks != NULL, "memory");
    const int warm_ups = repeats > 1 ? WARM_UPS : 0;
    double start = 0;
    for (int i = -warm_ups; i < repeats; i++) {
        if (i == 0)
            start = now_ns();
        IN_TEAM(run_rounds(fn, rounds, width));
    }
    const double elapsed = now_ns() - start;
    for (long i = 0; i < tasks; i++)
        require(marks[i] == warm_ups + repeats, "every task ran once");
    return elapsed / (double)tasks / repeats;
}

static double tiny(long rounds, long width)
{
    return time_rounds(mark, rounds, width, REPEATS);
}

static double tree(long depth, long unused)
{
    (void)unused;
    const long size = (2L << depth) - 1;
    if (size > MOST_TASKS)
        exit(NOT_APPLICABLE);
    double start = 0;
    for (int i = -WARM_UPS; i < REPEATS; i++) {
        struct node root = {depth, 0};
        if (i == 0)
            start = now_ns();
        IN_TEAM(grow(&root));
        require(root.size == size, "the whole tree grew");
    }
    return (now_ns() - start) / (double)((size - 1) * REPEATS);
}

static double work(long width, long nanoseconds)
{
    duration = nanoseconds;
    return time_rounds(work_and_mark, 1 + 10000000 / (width * nanoseconds), width, 4);
}

/* Milliseconds for all of them, from a cold start. */
static double block(long tasks, long nanoseconds)
{
    duration = nanoseconds;
    return time_rounds(sleep_and_mark, 1, tasks, 1) * (double)tasks / 1e6;
}

int main(int argc, char **argv)
{
    static const struct workload workloads[] = {
        {"tiny", tiny}, {"tree", tree}, {"work", work}, {"block", block}, {NULL, NULL},
    };
    return run_workload(workloads, argc, argv);
}
