/* The wide wait group.
 *
 *     total = core's count - BIAS + spilled + the open tallies      while counting is private
 *     total = core's count                                          once it is gathered
 *
 * The bias keeps the core away from zero while it holds only part of the total. A waiter gathers,
 * and then waits on the core like any other; adds and dones go straight there until it leaves.
 *
 * Counting races with gathering in one way:
 *
 *     counter                            gatherer
 *     write the tally's count            close the tally
 *     (compiler barrier)                 (barrier on every thread)
 *     see whether it is still open       read the tally's count
 *
 * So either the gatherer sees the count, or the counter sees the tally closed and settles what the
 * gatherer missed. A done that was seen touches only its own tally from then on, and one that was
 * missed keeps the group from reaching zero, so a successful wait may free the group. */
#include "sync/clock.h"
#include "sync/fork.h"
#include "sync/wide/barrier.h"
#include "sync/wide/ledger.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { BIAS = 1 << 30 };

struct waitgroup_wide {
    _Alignas(CACHE_LINE) size_t hash;
    atomic32_t direct; /* counts go straight to the core */
    waitgroup_t core;

    /* Under the mutex. */
    bool biased;
    uint32_t waiters;
    size_t spilled; /* from threads that have exited or have no tally */
};

static pthread_mutex_t wide_mutex = PTHREAD_MUTEX_INITIALIZER;

/* Under the mutex. */
static struct {
    struct list ledgers;
    size_t groups_made;
    pthread_key_t exit_key;
    bool is_set_up, may_be_private;
} wide;

/* A thread with no ledger looks here and finds nothing, which spares the fast path a test. */
static struct tally no_tallies[1];

static THREAD_LOCAL struct {
    struct table table; /* the ledger's, one load nearer */
    struct ledger *ledger;
    bool exiting;
} own = {.table = {no_tallies, 0}};

static void lock_wide(void)
{
    pthread_mutex_lock(&wide_mutex);
}

static void unlock_wide(void)
{
    pthread_mutex_unlock(&wide_mutex);
}

/* ---- Ledgers come and go ---- */

static bool open_ledger(void)
{
    struct ledger *const ledger = own.exiting ? NULL : calloc(1, sizeof *ledger);
    if (!ledger || pthread_setspecific(wide.exit_key, ledger) != 0) {
        free(ledger);
        return false;
    }
    list_prepend(&wide.ledgers, &ledger->link);
    own.ledger = ledger;
    return true;
}

static void spill_ledger(struct ledger *ledger)
{
    for (size_t i = 0; ledger->table.tallies && i <= ledger->table.mask; i++) {
        const struct tally *const tally = &ledger->table.tallies[i];
        if (peekptr(&tally->key) > KEY_CLOSED)
            ((waitgroup_wide_t *)peekptr(&tally->key))->spilled += peekptr(&tally->count);
    }
    list_remove(&wide.ledgers, &ledger->link);
    free(ledger->table.tallies);
    free(ledger);
}

static void spill_at_thread_exit(void *ledger)
{
    lock_wide();
    spill_ledger(ledger);
    unlock_wide();
    own.table = (struct table){no_tallies, 0};
    own.ledger = NULL;
    own.exiting = true;
}

static void spill_others_in_child(void)
{
    for (size_t left = wide.ledgers.length; left > 0; left--) {
        struct ledger *const ledger = (struct ledger *)list_rotate(&wide.ledgers);
        if (ledger != own.ledger)
            spill_ledger(ledger);
    }
    /* membarrier(2) does not promise that a child inherits the registration. */
    wide.may_be_private = wide.may_be_private && waitgroup_enable_barrier();
    unlock_wide();
}

ON_FORK(lock_wide, unlock_wide, spill_others_in_child)

/* ---- Counting ---- */

/* The tally was closed during a count. The mutex lets the gatherer finish with it. */
static NOINLINE void settle(waitgroup_wide_t *group, const struct tally *tally, int32_t delta)
{
    lock_wide();
    const bool missed = tally->gathered != peekptr(&tally->count);
    unlock_wide();
    if (missed)
        waitgroup_add(&group->core, delta);
}

static inline void count_in_tally(waitgroup_wide_t *group, struct tally *tally, int32_t delta)
{
    storeptr(&tally->count, peekptr(&tally->count) + (size_t)delta);
    compiler_barrier();
    if (UNLIKELY(peekptr(&tally->key) != (uintptr_t)group))
        settle(group, tally, delta);
}

/* The first count of a thread since the group was last gathered. Fails if a waiter has come. */
static bool count_in_new_tally(waitgroup_wide_t *group, int32_t delta)
{
    const int saved = errno;
    lock_wide();
    const bool is_private = !load32(&group->direct);
    if (is_private) {
        if (!group->biased)
            waitgroup_add(&group->core, BIAS);
        group->biased = true;
        if ((own.ledger || open_ledger()) &&
            waitgroup_open_tally(own.ledger, (uintptr_t)group, group->hash, (size_t)delta))
            own.table = own.ledger->table;
        else
            group->spilled += (size_t)delta;
    }
    unlock_wide();
    errno = saved;
    return is_private;
}

static NOINLINE void count_slowly(waitgroup_wide_t *group, int32_t delta)
{
    struct tally *const tally = find_tally(own.table, (uintptr_t)group, group->hash);
    if (tally)
        count_in_tally(group, tally, delta);
    else if (load32(&group->direct) || !count_in_new_tally(group, delta))
        waitgroup_add(&group->core, delta);
}

static inline void count_wide(waitgroup_wide_t *group, int32_t delta)
{
    struct tally *const tally = home_of(own.table, group->hash);
    if (LIKELY(peekptr(&tally->key) == (uintptr_t)group))
        count_in_tally(group, tally, delta);
    else
        count_slowly(group, delta);
}

FAST_PATH void waitgroup_wide_add(waitgroup_wide_t *group, int32_t delta)
{
    count_wide(group, delta);
}

FAST_PATH void waitgroup_wide_done(waitgroup_wide_t *group)
{
    count_wide(group, -1);
}

/* ---- Gathering ---- */

/* Returns the tallies as a list, and whether any of them is another thread's. */
static struct tally *close_tallies(const waitgroup_wide_t *group, bool *of_others)
{
    struct tally *closed = NULL;
    for (size_t left = group->biased ? wide.ledgers.length : 0; left > 0; left--) {
        const struct ledger *const ledger = (struct ledger *)list_rotate(&wide.ledgers);
        struct tally *const tally =
            ledger->table.tallies ? find_tally(ledger->table, (uintptr_t)group, group->hash) : NULL;
        if (tally) {
            storeptr(&tally->key, KEY_CLOSED);
            tally->next = closed;
            closed = tally;
            *of_others |= ledger != own.ledger;
        }
    }
    return closed;
}

static void gather(waitgroup_wide_t *group)
{
    bool of_others = false;
    struct tally *const closed = close_tallies(group, &of_others);
    if (of_others && !waitgroup_barrier())
        wide.may_be_private = false;

    size_t sum = group->spilled;
    for (struct tally *tally = closed; tally; tally = tally->next) {
        tally->gathered = loadptr(&tally->count);
        sum += tally->gathered;
    }
    group->spilled = 0;
    group->biased = false;

    /* Clamped, an absurd sum still fails the core's checks or the one that follows. */
    const int64_t change = (int64_t)(ptrdiff_t)sum - BIAS;
    waitgroup_add(&group->core, change < INT32_MIN   ? INT32_MIN
                                : change > INT32_MAX ? INT32_MAX
                                                     : (int32_t)change);
}

static void begin_wait(waitgroup_wide_t *group)
{
    lock_wide();
    group->waiters++;
    if (group->biased)
        gather(group);
    /* Not before: dones at the core, whose adds were still private, could use up the bias. */
    store32(&group->direct, true);
    unlock_wide();
    if (waitgroup_count(&group->core) >= BIAS)
        FATAL("counter overflow");
}

static void end_wait(waitgroup_wide_t *group)
{
    lock_wide();
    if (--group->waiters == 0)
        store32(&group->direct, !wide.may_be_private);
    unlock_wide();
}

int waitgroup_wide_wait_until(waitgroup_wide_t *group, uint64_t deadline)
{
    begin_wait(group);
    const int result = waitgroup_wait_until(&group->core, deadline);
    end_wait(group);
    return result;
}

int waitgroup_wide_wait_for(waitgroup_wide_t *group, uint64_t nanoseconds)
{
    return waitgroup_wide_wait_until(group, deadline_after(nanoseconds));
}

void waitgroup_wide_wait(waitgroup_wide_t *group)
{
    waitgroup_wide_wait_until(group, NO_DEADLINE);
}

bool waitgroup_wide_try_wait(waitgroup_wide_t *group)
{
    return waitgroup_wide_wait_until(group, 0) == 0;
}

/* ---- Groups come and go ---- */

waitgroup_wide_t *waitgroup_wide_new(void)
{
    waitgroup_wide_t *const group = aligned_alloc(_Alignof(waitgroup_wide_t), sizeof *group);
    if (!group)
        return NULL;
    lock_wide();
    /* ThreadSanitizer learns of a done from the core, so under it every count goes there. */
    if (!wide.is_set_up)
        wide.may_be_private = !DETECTOR_PRESENT && waitgroup_enable_barrier() &&
                              pthread_key_create(&wide.exit_key, spill_at_thread_exit) == 0;
    wide.is_set_up = true;
    /* An odd factor scatters the groups, yet no 2^n made in a row collide in a table of 2^n. */
    *group = (waitgroup_wide_t){.hash = wide.groups_made++ * 0x9e3779b1U,
                                .direct = !wide.may_be_private};
    unlock_wide();
    return group;
}

void waitgroup_wide_free(waitgroup_wide_t *group)
{
    if (!group)
        return;
    bool of_others = false;
    lock_wide();
    close_tallies(group, &of_others);
    unlock_wide();
    free(group);
}
