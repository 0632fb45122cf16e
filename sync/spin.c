/* A sleep and its wake-up cost tens of microseconds, so a short wait is better spent awake. Each
 * thread learns three things from its recent waits:
 *
 *   patience  how much CPU to spend. It grows when waits are short and collapses when they are
 *             long, so that long waits burn next to nothing.
 *   slice     how long to pause between yields. It is zero while other threads want this CPU,
 *             since one of them may be the thread that we wait for.
 *   ban       when to yield again, after a yield has handed a whole time slice to a CPU hog.
 *             A sleeper that is woken preempts the hog; a yielder does not. */
#include "sync/spin.h"

#include "sync/atomics.h"
#include "sync/clock.h"
#include "sync/compiler.h"
#include "sync/park.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

#ifndef RUSAGE_THREAD
#define RUSAGE_THREAD RUSAGE_SELF
#endif

/* Times are in nanoseconds. */
enum {
    BASE_PATIENCE = 1500,
    SHORT_WAIT = 150000,
    FIRST_SLICE = 1000,
    LONGEST_SLICE = 32000,
    YIELD_COST = 1000, /* what a yield is charged: the rest of its time went to other threads */
    HOG_YIELD = 1000000,
    NEAR_DEADLINE = 5000000, /* a hog's time slice could overshoot it */
    BAN_FACTOR = 32,
    TURNS_PER_CLOCK_READ = 16,
    YIELDS_PER_PROBE = 32,
};

static THREAD_LOCAL struct {
    uint64_t banned_until;
    uint32_t patience;
    uint32_t slice;
    uint32_t yields;
} habit;

static uint32_t at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? (uint32_t)value : limit;
}

static long times_switched_out(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

/* Yields, and finds out whether anyone took the CPU. On a crowded CPU it asks only now and then. */
static void yield_and_learn(void)
{
    if (habit.slice == 0 && ++habit.yields % YIELDS_PER_PROBE != 0) {
        sched_yield();
        return;
    }
    const long before = times_switched_out();
    sched_yield();
    const bool crowded = times_switched_out() != before;
    habit.slice = crowded ? 0 : at_most(2 * habit.slice + FIRST_SLICE, LONGEST_SLICE);
}

/* Reads the clock and charges the time since the last reading, up to `most`. */
static uint64_t charge(struct spin *spin, uint32_t most)
{
    const uint64_t now = waitgroup_now();
    if (spin->start == 0)
        spin->start = spin->last = now;
    const uint64_t elapsed = now - spin->last;
    spin->spent += at_most(elapsed, most);
    spin->last = now;
    return elapsed;
}

bool waitgroup_spin(struct spin *spin, uint64_t deadline)
{
    if (spin->exhausted)
        return false;
    if (habit.slice != 0 && ++spin->turns % TURNS_PER_CLOCK_READ != 0) {
        cpu_relax();
        return true;
    }

    charge(spin, SHORT_WAIT);
    const bool may_yield =
        spin->last >= habit.banned_until && spin->last + NEAR_DEADLINE < deadline;
    const uint32_t budget = BASE_PATIENCE + (may_yield || habit.slice != 0 ? habit.patience : 0);
    spin->exhausted = spin->spent >= budget || spin->last >= deadline;
    if (spin->exhausted)
        return false;

    if (may_yield && spin->spent - spin->last_yield >= habit.slice) {
        const int saved = errno;
        yield_and_learn();
        errno = saved;
        const uint64_t away = charge(spin, YIELD_COST);
        spin->last_yield = spin->spent;
        if (away > HOG_YIELD)
            habit.banned_until = spin->last + BAN_FACTOR * (uint64_t)at_most(away, 8 * HOG_YIELD);
    }
    return true;
}

/* Patience grows more slowly than it collapses, so a mix of short and long waits keeps it low. */
void waitgroup_spin_end(const struct spin *spin, bool released)
{
    const uint64_t needed = spin->exhausted ? waitgroup_now() - spin->start : spin->spent;
    if (!released || needed > SHORT_WAIT)
        habit.patience /= 8;
    else if (2 * needed > habit.patience)
        habit.patience = at_most(2 * habit.patience + BASE_PATIENCE, SHORT_WAIT);
}

void waitgroup_pause_until(uint64_t deadline)
{
    while (waitgroup_now() < deadline)
        cpu_relax();
}

/* nanosleep would be a cancellation point. */
void waitgroup_nap(uint64_t nanoseconds)
{
    const atomic32_t never_changed = 0;
    waitgroup_park(&never_changed, 0, deadline_after(nanoseconds), false);
}
