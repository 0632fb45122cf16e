/* The exhaustive checker, as scenarios see it.
 *
 * The library's real sources and the scenarios are compiled as C with -fsanitize=thread, which
 * turns each atomic operation and each plain access into a call. checker.cpp answers those calls
 * in place of the sanitizer and hands them to Relacy, and it stands in for the operating system.
 * Every schedule is checked for data races, use after free, misaligned atomics and deadlock. */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { UNBOUNDED = 1000 };

struct scenario {
    const char *name;
    void (*run)(void);
    unsigned preemptions;    /* switches away from a thread that could have gone on */
    unsigned spurious_wakes; /* sleeps that may end for no reason */
    unsigned early_timeouts; /* timed sleeps that may expire while other threads can still run */
};

/* Tables that end with a null name. */
extern const struct scenario core_scenarios[], task_scenarios[], wide_scenarios[];

/* Starts a thread. Five can be alive at once. */
void model_spawn(void (*run)(void *), void *arg);

/* Returns each value below `count` in some schedule. */
unsigned model_choose(unsigned count);

/* While time is stopped, timed sleeps do not expire just because all threads are blocked. A lost
 * wake-up is then a deadlock, even where a timer would have covered for it. If the scenario returns
 * with time stopped, the schedule ends when the remaining threads all sleep. */
void model_stop_time(bool stopped);

/* What the pool is told of the machine: one CPU, unless a scenario says otherwise. */
void model_set_cpus(unsigned count);

/* Signals between a scenario's threads. They order the schedule and the memory. */
void model_signal(unsigned event);
void model_await(unsigned event);

void model_fail(const char *why) __attribute__((noreturn));
#define REQUIRE(condition) ((condition) ? (void)0 : model_fail("not true: " #condition))

#ifdef __cplusplus
}
#endif

#endif
