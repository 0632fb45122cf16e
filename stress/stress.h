/* What a stress scenario is given, and what it can use. */
#ifndef STRESS_H
#define STRESS_H

#include "sync/clock.h"
#include "waitgroup.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256, PAGE = 4096 };

/* One scenario at one placement. It has a process to itself. */
struct trial {
    waitgroup_t *group; /* `offset` bytes into a page of `file`, which the watchdog can see */
    size_t offset;
    int file;
    unsigned threads;
    uint64_t seed;
    uint64_t deadline;
    atomic_uint *operations;
};

struct scenario {
    const char *name;
    const char *(*run)(const struct trial *); /* NULL, or why it cannot run in this build */
};

/* Tables that end with a null name. */
extern const struct scenario core_scenarios[], task_scenarios[], wide_scenarios[];

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
_Noreturn void fail(const char *condition, const char *file, int line);

/* Counts calls into the library, which is also the sign of life that the watchdog looks for.
 * It orders no memory. */
void count_operations(const struct trial *trial, unsigned count);
bool has_time(const struct trial *trial);

/* Seeded for each thread. */
void seed_thread(const struct trial *trial, unsigned index);
uint32_t random_below(uint32_t limit);

/* Usually nothing or a few cycles; now and then a yield, or a sleep that outlasts a spin. */
void jitter(void);

/* Waits in a form picked at random. Returns the number of calls that it took. */
unsigned wait_somehow(waitgroup_t *group);

pthread_t start_thread(void *(*run)(void *), void *arg);

/* Threads that act in rounds. The library has no part in starting a round or in the roll call, so
 * what the leader sees between the two, it sees thanks to the group under test. */
struct crew {
    const struct trial *trial;
    waitgroup_t *group;
    unsigned round;
    unsigned marks[MOST_THREADS]; /* plain data, one for each member */
    unsigned notice;              /* plain data from the leader */
};

struct rounds {
    void (*prepare)(struct crew *);             /* the leader, alone */
    void (*act)(struct crew *, unsigned index); /* each member... */
    void (*lead)(struct crew *);                /* ...at the same time as the leader */
};

/* Plays rounds until the trial's time is up. */
void play(const struct trial *trial, const struct rounds *rounds);

/* The usual parts of a round: each member is counted, sets its mark and finishes. */
void count_members(struct crew *crew);
void mark_and_finish(struct crew *crew, unsigned index);
void check_marks(struct crew *crew);

#endif
