/* The real protocol on real threads, with one thread stopped before each of its steps in turn.
 * A step is an atomic operation or a call into the parking back end. */
#include "sync/park.h"
#include "sync/spin.h"
#include "tests/support.h"

#include <semaphore.h>

static void before_step(atomic_int *tally);
static atomic_int atomics, parks, unparks;

#define load32(...)               (before_step(&atomics), load32(__VA_ARGS__))
#define load64(...)               (before_step(&atomics), load64(__VA_ARGS__))
#define guess64(...)              (before_step(&atomics), guess64(__VA_ARGS__))
#define cas64(...)                (before_step(&atomics), cas64(__VA_ARGS__))
#define fetch_add32(...)          (before_step(&atomics), fetch_add32(__VA_ARGS__))
#define fetch_add64(...)          (before_step(&atomics), fetch_add64(__VA_ARGS__))
#define waitgroup_park(...)       (before_step(&parks), waitgroup_park(__VA_ARGS__))
#define waitgroup_unpark_all(...) (before_step(&unparks), waitgroup_unpark_all(__VA_ARGS__))
#define waitgroup_spin(...)       false /* keeps the number of steps fixed */

#include "sync/waitgroup.c" /* NOLINT(bugprone-suspicious-include) */

/* A thread that makes one call, and stops before its step number `stop_at`. */
struct actor {
    void (*call)(waitgroup_t *);
    waitgroup_t *group;
    int stop_at;
    bool succeeded;
    atomic_bool stopped, finished;
    atomic_int id;
    sem_t resumed;
    pthread_t thread;
};

static _Thread_local struct actor *self;

static void before_step(atomic_int *tally)
{
    if (self && self->stop_at-- == 0) {
        self->stopped = true;
        sem_wait(&self->resumed);
    }
    ++*tally;
}

static void *act(void *arg)
{
    self = arg;
    self->id = thread_id();
    self->call(self->group);
    self->finished = true;
    return NULL;
}

/* Returns whether the call got as far as that step before it finished or slept. */
static bool start_actor(struct actor *actor, void (*call)(waitgroup_t *), waitgroup_t *group,
                        int stop_at)
{
    *actor = (struct actor){.call = call, .group = group, .stop_at = stop_at};
    sem_init(&actor->resumed, 0, 0);
    const int parks_before = parks;
    actor->thread = start_thread(act, actor);
    EVENTUALLY(actor->stopped || actor->finished || (parks > parks_before && is_asleep(actor->id)));
    return actor->stopped;
}

static void finish_actor(struct actor *actor)
{
    sem_post(&actor->resumed);
    EVENTUALLY(actor->finished);
    pthread_join(actor->thread, NULL);
    sem_destroy(&actor->resumed);
}

/* Opens a round and leaves it marked as slept in. */
static void open_and_time_out(waitgroup_t *group)
{
    waitgroup_add(group, 1);
    for (const int before = parks; parks == before;)
        assert_int_equal(waitgroup_wait_for(group, MILLISECOND), ETIMEDOUT);
}

enum wait_form { TRY, TIMED, PLAIN, WAIT_FORMS };

static bool succeeds_now(waitgroup_t *group, enum wait_form form, struct waiter *waiter)
{
    if (form == TRY)
        return waitgroup_try_wait(group);
    if (form == TIMED)
        return waitgroup_wait_for(group, MILLISECOND) == 0;
    start_waiter(waiter, group, 0);
    return waiter->returned;
}

/* Lets the finisher go on. If a wait succeeds first, it must do so with the group forbidden. */
static bool resume_after_wait(struct actor *finisher, enum wait_form form)
{
    struct waiter waiter;
    const bool freed = succeeds_now(finisher->group, form, &waiter);
    if (freed)
        forbid(finisher->group);
    finish_actor(finisher);
    allow(finisher->group);
    if (form == PLAIN)
        join_waiter(&waiter);
    assert_true(waitgroup_try_wait(finisher->group));
    return freed;
}

static void a_stalled_done_never_touches_a_freed_group(void **state)
{
    for (enum wait_form form = TRY; form < WAIT_FORMS; form++) {
        int freed_while_stalled = 0;
        bool stalled = true;
        for (int step = 0; stalled; step++) {
            struct actor finisher;
            open_and_time_out(*state);
            stalled = start_actor(&finisher, waitgroup_done, *state, step);
            freed_while_stalled += resume_after_wait(&finisher, form) && stalled;
        }
        assert_int_equal(freed_while_stalled, 1); /* between the post and the wake-up */
    }
}

static void a_done_stalled_since_an_earlier_round_never_touches_it_either(void **state)
{
    for (int later_round_sleeps = 0; later_round_sleeps < 2; later_round_sleeps++) {
        for (int step = 1; step < 3; step++) {
            struct actor finisher;
            open_and_time_out(*state);
            assert_true(start_actor(&finisher, waitgroup_done, *state, step));
            if (later_round_sleeps)
                open_and_time_out(*state);
            else
                waitgroup_add(*state, 1);
            waitgroup_done(*state);
            assert_int_equal(resume_after_wait(&finisher, TIMED), step == 2);
        }
    }
}

static void a_done_in_any_gap_before_the_sleep_wakes_the_waiter(void **state)
{
    int step = 0;
    for (bool stalled = true; stalled; step++) {
        struct actor waiter;
        waitgroup_add(*state, 1);
        stalled = start_actor(&waiter, waitgroup_wait, *state, step);
        waitgroup_done(*state);
        finish_actor(&waiter);
    }
    assert_true(step > 5);
}

static void a_late_wake_up_does_not_release_the_next_round(void **state)
{
    for (int step = 1; step < 3; step++) {
        struct waiter early, late;
        struct actor finisher;
        waitgroup_add(*state, 1);
        start_waiter(&early, *state, 0);
        assert_true(start_actor(&finisher, waitgroup_done, *state, step));
        waitgroup_add(*state, 1);
        start_waiter(&late, *state, 0);
        finish_actor(&finisher);
        join_waiter(&early);
        EVENTUALLY(late.returned || is_asleep(late.id));
        assert_false(late.returned);
        waitgroup_done(*state);
        join_waiter(&late);
    }
}

static void a_waiter_that_misses_many_rounds_still_returns(void **state)
{
    /* Finds the step at which a waiter goes to sleep. */
    int last_step = 0;
    for (bool stalled = true; stalled; last_step += stalled) {
        struct actor waiter;
        waitgroup_add(*state, 1);
        stalled = start_actor(&waiter, waitgroup_wait, *state, last_step + 1);
        waitgroup_done(*state);
        finish_actor(&waiter);
    }

    struct actor waiter;
    waitgroup_add(*state, 1);
    assert_true(start_actor(&waiter, waitgroup_wait, *state, last_step));
    for (int round = 0; round < 1 << 16; round++) {
        waitgroup_done(*state);
        waitgroup_add(*state, 1);
        CHECK(waitgroup_wait_until(*state, 0) == ETIMEDOUT);
    }
    finish_actor(&waiter);
}

static void try_and_record(waitgroup_t *group)
{
    self->succeeded = waitgroup_try_wait(group);
}

static void a_stalled_look_is_not_fooled_when_the_posts_wrap(void **state)
{
    struct actor looker, finisher;
    assert_true(start_actor(&looker, try_and_record, *state, 1));
    for (int round = 0; round < 255; round++) {
        open_and_time_out(*state);
        waitgroup_done(*state);
    }
    open_and_time_out(*state);
    assert_true(start_actor(&finisher, waitgroup_done, *state, 1));
    finish_actor(&looker);
    finish_actor(&finisher);
    assert_false(looker.succeeded);
}

static void only_a_round_that_was_slept_in_wakes_anyone(void **state)
{
    unparks = 0;
    for (int round = 0; round < 3; round++) {
        waitgroup_add(*state, 2);
        assert_false(waitgroup_try_wait(*state));
        assert_int_equal(waitgroup_wait_for(*state, 0), ETIMEDOUT);
        waitgroup_done(*state);
        waitgroup_done(*state);
        waitgroup_wait(*state);
        assert_int_equal(unparks, round);

        open_and_time_out(*state);
        waitgroup_add(*state, 1);
        waitgroup_done(*state);
        assert_int_equal(unparks, round);
        waitgroup_done(*state);
        assert_int_equal(unparks, round + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_RESIDUES(a_stalled_done_never_touches_a_freed_group),
        AT_BOTH_RESIDUES(a_done_stalled_since_an_earlier_round_never_touches_it_either),
        AT_BOTH_RESIDUES(a_done_in_any_gap_before_the_sleep_wakes_the_waiter),
        AT_BOTH_RESIDUES(a_late_wake_up_does_not_release_the_next_round),
        AT_BOTH_RESIDUES(a_waiter_that_misses_many_rounds_still_returns),
        AT_BOTH_RESIDUES(a_stalled_look_is_not_fooled_when_the_posts_wrap),
        AT_BOTH_RESIDUES(only_a_round_that_was_slept_in_wakes_anyone),
    };
    return RUN_SUITE(tests);
}
