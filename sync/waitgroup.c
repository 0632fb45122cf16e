/* The protocol. docs/protocol.md has the longer argument.
 *
 * The 64-bit word, from the top:
 *
 *     count:32   round:20   posts:8   WATCHED   SLEEPERS   WAITERS   SHARED
 *
 *     count  WAITERS  SLEEPERS
 *      > 0      0        0      open       the last done just leaves
 *      > 0      1        0      joined     waiters spin; the last done just leaves
 *      > 0      1        1      slept in   the last done posts the semaphore and wakes everyone
 *        0      0        0      over       the next add just counts
 *        0      1        0      over       the next add steps `round` and clears the flags
 *        0      1        1      over       the same, and it steps `posts` too
 *
 * A waiter's round is over when the count is zero or `round` has moved on, so reuse can neither
 * hide the end of a round nor release a later waiter.
 *
 * The semaphore counts the posts made; `posts` counts those owed for earlier rounds. No wait
 * succeeds while a post is owed. A post is its finisher's last touch of the group, so a wait
 * that succeeds may free it.
 *
 * SHARED is set for good by waitgroup_init_shared. WATCHED marks a round whose last done also
 * calls the watch hook (core.h). */
#include "sync/clock.h"
#include "sync/compiler.h"
#include "sync/core.h"
#include "sync/fatal.h"
#include "sync/park.h"
#include "sync/slots.h"

#include <errno.h>

#define SHARED    UINT64_C(0x00000001)
#define WAITERS   UINT64_C(0x00000002)
#define SLEEPERS  UINT64_C(0x00000004)
#define WATCHED   UINT64_C(0x00000008)
#define ONE_POST  UINT64_C(0x00000010)
#define POSTS     UINT64_C(0x00000ff0)
#define ONE_ROUND UINT64_C(0x00001000)
#define ROUND     UINT64_C(0xfffff000)
#define ONE       UINT64_C(0x100000000)

static atomicptr_t wait_hook, watch_hook;

static int32_t count_in(uint64_t word)
{
    return (int32_t)(word / ONE);
}

static uint32_t round_in(uint64_t word)
{
    return (uint32_t)(word & ROUND);
}

/* The word of a round that is over, made ready for the next one. */
static uint64_t next_round(uint64_t word)
{
    const uint64_t posts = word & SLEEPERS ? word + ONE_POST : word;
    return ((word + ONE_ROUND) & ROUND) | (posts & POSTS) | (word & SHARED);
}

void waitgroup_init(waitgroup_t *group)
{
    const waitgroup_t empty = WAITGROUP_INIT;
    *group = empty;
}

int waitgroup_init_shared(waitgroup_t *group)
{
    if (!ATOMIC64_LOCK_FREE || !waitgroup_park_can_share())
        return ENOTSUP;
    waitgroup_init(group);
    fetch_add64(word_of(group), SHARED);
    return 0;
}

/* ---- Counting ---- */

/* A compare-and-swap, so that opening a round and numbering it are one step. With a fetch-add,
 * done-then-add would leave the same word as add-then-done, and no waiter could tell them apart. */
static inline bool count_up(waitgroup_t *group, uint32_t amount, uint64_t refused_flags)
{
    const uint64_t step = amount * ONE;
    for (;; back_off()) {
        const uint64_t word = guess64(word_of(group));
        if (UNLIKELY(word & refused_flags))
            return false;
        uint64_t next = word + step;
        if (UNLIKELY(word & WAITERS) && count_in(word) == 0)
            next = next_round(word) + step;
        if (UNLIKELY(count_in(next) < 0))
            FATAL("counter overflow");
        if (LIKELY(cas64(word_of(group), word, next)))
            return true;
    }
}

static NOINLINE void wake_sleepers(waitgroup_t *group, uint64_t word)
{
    atomic32_t *const semaphore = semaphore_of(group);
    fetch_add32(semaphore, 1);
    /* The group may be gone from here on; its address is only a key. */
    waitgroup_unpark_all(semaphore, word & SHARED);
    if (word & WATCHED)
        ((watch_hook_t *)loadptr(&watch_hook))(group);
}

/* Follows a subtraction from `word`. The group may be gone by now, unless a post is owed. */
static inline void finish_count_down(waitgroup_t *group, uint64_t word, uint32_t amount)
{
    const int64_t before = count_in(word);
    if (UNLIKELY(before < amount))
        FATAL("negative counter");
    if (UNLIKELY(word & SLEEPERS) && before == amount)
        wake_sleepers(group, word);
}

static inline void count_down(waitgroup_t *group, uint32_t amount)
{
    const uint64_t word = fetch_add64(word_of(group), 0 - amount * ONE);
    finish_count_down(group, word, amount);
}

/* Out of line, so that the fast paths need no stack frame. */
static NOINLINE void report_and_count_down(waitgroup_t *group, uint32_t amount)
{
    DETECTOR_RELEASE(group);
    count_down(group, amount);
}

FAST_PATH void waitgroup_add(waitgroup_t *group, int32_t delta)
{
    if (LIKELY(delta > 0))
        count_up(group, (uint32_t)delta, 0);
    else if (delta < 0)
        report_and_count_down(group, 0 - (uint32_t)delta);
}

FAST_PATH void waitgroup_done(waitgroup_t *group)
{
    if (DETECTOR_PRESENT)
        report_and_count_down(group, 1);
    else
        count_down(group, 1);
}

int32_t waitgroup_count(const waitgroup_t *group)
{
    return count_in(load64(word_of(group)));
}

/* ---- Waiting ---- */

struct view {
    uint32_t semaphore;
    uint64_t word;
};

/* The semaphore is read first. Then every post in it is one that the word knows of, and any other
 * post will change it and so prevent a sleep. It is read again because posts are compared modulo
 * 256, and any number of them could come between the two loads. */
static inline struct view look_at(const waitgroup_t *group)
{
    struct view view;
    do {
        view.semaphore = load32(semaphore_of(group));
        view.word = load64(word_of(group));
    } while (UNLIKELY(load32(semaphore_of(group)) != view.semaphore));
    return view;
}

static inline bool post_is_owed(struct view view)
{
    const uint64_t owed = count_in(view.word) == 0 ? next_round(view.word) : view.word;
    return ((owed ^ view.semaphore * ONE_POST) & POSTS) != 0;
}

static bool is_over(const struct wait *wait, uint64_t word)
{
    return count_in(word) == 0 || (wait->joined && round_in(word) != wait->round);
}

/* Raises `flags` in the round that `word` shows. Fails rather than raise them in another. */
static bool raise_flags(waitgroup_t *group, uint64_t word, uint64_t flags)
{
    const uint64_t first = word;
    while ((word & flags) != flags && !cas64(word_of(group), word, word | flags)) {
        word = load64(word_of(group));
        if (count_in(first) == 0 || count_in(word) == 0 || round_in(word) != round_in(first))
            return false;
    }
    return true;
}

static void join(struct wait *wait, uint64_t word, uint64_t flags)
{
    wait->round = round_in(word);
    wait->joined = raise_flags(wait->group, word, flags);
}

int waitgroup_step(struct wait *wait)
{
    waitgroup_t *const group = wait->group;
    const struct view view = look_at(group);
    const bool over = is_over(wait, view.word);

    if (over && !post_is_owed(view)) {
        DETECTOR_ACQUIRE(group);
        return 0;
    }
    if (wait->expired)
        return ETIMEDOUT;
    if (!wait->joined) {
        join(wait, view.word, WAITERS);
        return EAGAIN;
    }
    if (waitgroup_spin(&wait->spin, wait->deadline))
        return EAGAIN;

    /* An expired wait still gets one more look, so it never times out on old news. Untimed waits
     * read the clock too: ThreadSanitizer holds signal handlers back until such a call. */
    wait->expired = waitgroup_now() >= wait->deadline;
    /* Sleep only when a post is sure to come: one is owed, or SLEEPERS makes this round owe one. */
    if (!wait->expired && (over || raise_flags(group, view.word, WAITERS | SLEEPERS)))
        waitgroup_park(semaphore_of(group), view.semaphore, wait->deadline, view.word & SHARED);
    return EAGAIN;
}

int waitgroup_finish_wait(struct wait *wait)
{
    int result;
    do
        result = waitgroup_step(wait);
    while (result == EAGAIN);
    return result;
}

static NOINLINE int wait_slowly(waitgroup_t *group, uint64_t deadline, bool timed)
{
    struct wait wait = {.group = group, .deadline = deadline, .timed = timed};
    wait_hook_t *const hook = (wait_hook_t *)loadptr(&wait_hook);
    const int result = hook ? hook(&wait) : waitgroup_finish_wait(&wait);
    if (wait.spin.start != 0)
        waitgroup_spin_end(&wait.spin, result == 0);
    return result;
}

static inline bool is_idle(waitgroup_t *group)
{
    const struct view view = look_at(group);
    if (count_in(view.word) != 0 || post_is_owed(view))
        return false;
    DETECTOR_ACQUIRE(group);
    return true;
}

bool waitgroup_try_wait(waitgroup_t *group)
{
    return is_idle(group);
}

void waitgroup_wait(waitgroup_t *group)
{
    if (!is_idle(group))
        wait_slowly(group, NO_DEADLINE, false);
}

int waitgroup_wait_for(waitgroup_t *group, uint64_t nanoseconds)
{
    return is_idle(group) ? 0 : wait_slowly(group, deadline_after(nanoseconds), true);
}

int waitgroup_wait_until(waitgroup_t *group, uint64_t deadline)
{
    return is_idle(group) ? 0 : wait_slowly(group, deadline, true);
}

waitgroup_slots_t waitgroup_slots(const waitgroup_t *group)
{
    const waitgroup_slots_t slots = {(unsigned)(word_offset(group) / sizeof(uint32_t)),
                                     (unsigned)(semaphore_offset(group) / sizeof(uint32_t))};
    return slots;
}

/* ---- For the layers above ---- */

void waitgroup_set_wait_hook(wait_hook_t *hook)
{
    storeptr(&wait_hook, (uintptr_t)hook);
}

void waitgroup_set_watch_hook(watch_hook_t *hook)
{
    storeptr(&watch_hook, (uintptr_t)hook);
}

bool waitgroup_is_shared(const waitgroup_t *group)
{
    return load64(word_of(group)) & SHARED;
}

bool waitgroup_add_if_private(waitgroup_t *group)
{
    return count_up(group, 1, SHARED);
}

bool waitgroup_is_over(const struct wait *wait)
{
    return is_over(wait, load64(word_of(wait->group)));
}

bool waitgroup_done_in_wait(struct wait *wait)
{
    waitgroup_t *const group = wait->group;
    uint64_t word;
    DETECTOR_RELEASE(group);
    do
        word = guess64(word_of(group));
    while (UNLIKELY(!cas64(word_of(group), word, (word - ONE) | WAITERS)));
    wait->round = round_in(word);
    wait->joined = true;
    finish_count_down(group, word, 1);
    return count_in(word) == 1;
}

bool waitgroup_watch(struct wait *wait)
{
    uint64_t word;
    do {
        word = load64(word_of(wait->group));
        join(wait, word, count_in(word) == 0 ? WAITERS : WAITERS | SLEEPERS | WATCHED);
    } while (!wait->joined);
    return count_in(word) != 0;
}
