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

void waitgroup_name_thread(const char *name);

/* Room for the most CPUs that a kernel can be built for: a smaller mask would be refused. */
struct cpu_mask {
    unsigned long bits[1024 / sizeof(unsigned long)];
};

/* Finds the CPUs that the process may use, and returns how many there are. */
uint32_t waitgroup_find_cpus(struct cpu_mask *mask);
void waitgroup_use_cpus(const struct cpu_mask *mask);

/* The calling thread's stack; empty if it is not known. */
struct stack {
    uintptr_t low, high;
};
struct stack waitgroup_find_stack(void);

/* Lets one thread see whether another is blocked. */
struct probe {
    long id;
    clockid_t clock;
    uint64_t time, cpu_time; /* at the last verdict */
    bool blocked;
};

/* Aims `probe` at the calling thread. */
void waitgroup_aim_probe(struct probe *probe);

bool waitgroup_is_blocked(struct probe *probe);

/* Keeps the probed thread on or off the caller's CPU, and saves the mask that undoes it. Returns
 * whether it did. */
enum placement { PLACE_ANYWHERE, PLACE_HERE, PLACE_ELSEWHERE };
bool waitgroup_steer(const struct probe *probe, enum placement placement, struct cpu_mask *usual);

#endif
