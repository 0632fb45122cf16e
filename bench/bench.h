/* What every benchmark program shares. Each runs one workload and prints one number; bench/run
 * does the repeating and the comparing. It compiles as C and as C++. */
#ifndef BENCH_H
#define BENCH_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The exit status of a program that has no such workload. */
enum { NOT_APPLICABLE = 3 };

static inline double clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static inline double now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

/* Keeps the CPU busy for at least `nanoseconds`, and returns how long that really was. */
static inline double work_for(long nanoseconds)
{
    if (nanoseconds == 0)
        return 0;
    const double start = now_ns();
    double elapsed;
    do
        elapsed = now_ns() - start;
    while (elapsed < (double)nanoseconds);
    return elapsed;
}

static inline void sleep_for(long nanoseconds)
{
    const struct timespec duration = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    nanosleep(&duration, NULL);
}

static inline void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "bench: failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static inline pthread_t start_thread(void *(*run)(void *), void *arg)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, arg) == 0, "pthread_create");
    return thread;
}

static inline long usable_cpus(void)
{
    cpu_set_t allowed;
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    return CPU_COUNT(&allowed);
}

/* Binds the calling thread to one of the CPUs that it may use, so that threads meant to contend
 * really run at the same time. */
static inline void pin_to_cpu(long index)
{
    cpu_set_t allowed;
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    index %= CPU_COUNT(&allowed);
    size_t cpu = 0;
    while (!CPU_ISSET(cpu, &allowed) || index-- > 0)
        cpu++;
    CPU_ZERO(&allowed);
    CPU_SET(cpu, &allowed);
    require(sched_setaffinity(0, sizeof allowed, &allowed) == 0, "sched_setaffinity");
}

struct runner {
    void (*run)(long index);
    long index;
    long *absent;
    double start, end;
};

static inline void *run_pinned(void *arg)
{
    struct runner *const runner = (struct runner *)arg;
    pin_to_cpu(runner->index);
    __atomic_fetch_sub(runner->absent, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(runner->absent, __ATOMIC_RELAXED) > 0)
        sched_yield();
    runner->start = now_ns();
    runner->run(runner->index);
    runner->end = now_ns();
    return NULL;
}

/* Runs `run` on that many pinned threads, started together. Returns the nanoseconds taken. */
static inline double time_threads(long count, void (*run)(long index))
{
    enum { MOST = 64 };
    struct runner runners[MOST];
    pthread_t threads[MOST];
    long absent = count;
    require(count >= 1 && count <= MOST, "1 to 64 threads");
    for (long i = 0; i < count; i++) {
        const struct runner runner = {run, i, &absent, 0, 0};
        runners[i] = runner;
        threads[i] = start_thread(run_pinned, &runners[i]);
    }
    double start = 1e300, end = 0;
    for (long i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        start = runners[i].start < start ? runners[i].start : start;
        end = runners[i].end > end ? runners[i].end : end;
    }
    return end - start;
}

struct workload {
    const char *name;
    double (*run)(long first, long second);
};

/* The whole of main, for the command line `WORKLOAD FIRST SECOND`. */
static inline int run_workload(const struct workload *workloads, int argc, char **argv)
{
    require(argc == 4, "usage: WORKLOAD FIRST SECOND");
    for (; workloads->name; workloads++) {
        if (strcmp(workloads->name, argv[1]) == 0) {
            printf("%.3f\n", workloads->run(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10)));
            return EXIT_SUCCESS;
        }
    }
    return NOT_APPLICABLE;
}

#endif
