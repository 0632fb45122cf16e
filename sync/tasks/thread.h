/* What the pool and the notifier need from the operating system. */
#ifndef WAITGROUP_THREAD_H
#define WAITGROUP_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Starts a detached thread with asynchronous signals blocked. A `stack` of 0 is the system's
 * default. Returns 0 or an errno value. */
int waitgroup_start_thread(void *(*run)(void *), void *arg, size_t stack);

/* Called by such a thread: gives it a name, and frees it from its creator's CPU affinity. */
void waitgroup_adopt_thread(const char *name);

/* How many CPUs the process may use. */
uint32_t waitgroup_count_cpus(void);

/* The calling thread's stack; empty if it is not known. */
struct stack {
    uintptr_t low, high;
};
struct stack waitgroup_find_stack(void);

/* Lets one thread see whether another is blocked. */
struct probe {
    long id;
    clockid_t clock;
    uint64_t time, cpu_time; /* at the last look */
};

/* Aims `probe` at the calling thread. */
void waitgroup_aim_probe(struct probe *probe);

/* Keeps the probed thread on or off the caller's CPU until it calls waitgroup_unsteer. Returns
 * whether it did. */
enum placement { PLACE_ANYWHERE, PLACE_HERE, PLACE_ELSEWHERE };
bool waitgroup_steer(const struct probe *probe, enum placement placement);
void waitgroup_unsteer(void);

bool waitgroup_is_blocked(struct probe *probe);

#endif
