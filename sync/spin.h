/* How long a waiter stays awake before it sleeps. This is policy only: the protocol is right for
 * any answer. */
#ifndef WAITGROUP_SPIN_H
#define WAITGROUP_SPIN_H

#include <stdbool.h>
#include <stdint.h>

/* One wait's account. It starts as all zeros. */
struct spin {
    uint64_t start;      /* when the clock was first read */
    uint64_t last;       /* when it was last read */
    uint32_t spent;      /* nanoseconds of CPU used */
    uint32_t last_yield; /* `spent` at the latest yield */
    uint32_t turns;
    bool exhausted;
};

/* Lets a moment pass and returns true, or returns false from the time that sleeping is wiser. */
bool waitgroup_spin(struct spin *spin, uint64_t deadline);

/* Learns from a wait that has ended, for the calling thread's next one. */
void waitgroup_spin_end(const struct spin *spin, bool released);

/* Keeps the CPU until `deadline`, which is microseconds away. */
void waitgroup_pause_until(uint64_t deadline);

/* Sleeps for a moment. For loops that wait on something that wakes nobody. */
void waitgroup_nap(uint64_t nanoseconds);

#endif
