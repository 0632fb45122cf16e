/* Deadlines: nanoseconds of waitgroup_now(). */
#ifndef WAITGROUP_CLOCK_H
#define WAITGROUP_CLOCK_H

#include "waitgroup.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND      UINT64_C(1000000000)
#define NO_DEADLINE UINT64_MAX

static inline uint64_t deadline_after(uint64_t nanoseconds)
{
    const uint64_t now = waitgroup_now();
    return nanoseconds < NO_DEADLINE - now ? now + nanoseconds : NO_DEADLINE;
}

/* A deadline's whole seconds, capped to fit any time_t: 68 years of uptime. */
static inline int32_t deadline_seconds(uint64_t deadline)
{
    return deadline / SECOND < INT32_MAX ? (int32_t)(deadline / SECOND) : INT32_MAX;
}

static inline int32_t deadline_nanoseconds(uint64_t deadline)
{
    return (int32_t)(deadline % SECOND);
}

#endif
