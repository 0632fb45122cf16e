/* The core's promises, through the public interface. schedule_test.c covers those that need a
 * thread stopped at an exact point. */
#include "tests/programs/partner.h"
#include "tests/support.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void zero_bytes_are_an_empty_group(void **state)
{
    waitgroup_t *const group = *state;
    const waitgroup_t initialized = WAITGROUP_INIT;
    assert_memory_equal(group, &initialized, sizeof initialized);
    assert_true(waitgroup_try_wait(group));
    assert_int_equal(waitgroup_wait_for(group, 0), 0);
    assert_int_equal(waitgroup_wait_until(group, 0), 0);
    waitgroup_wait(group);

    memset(group, 0xff, sizeof *group);
    waitgroup_init(group);
    assert_memory_equal(group, &initialized, sizeof initialized);
}

static void the_count_follows_any_sequence_of_deltas(void **state)
{
    waitgroup_t *const group = *state;
    unsigned short seed[3] = {1, 2, 3};
    int32_t expected = 0;
    for (int i = 0; i < 20000; i++) {
        const int32_t next = (int32_t)nrand48(seed) >> nrand48(seed) % 32;
        waitgroup_add(group, next - expected);
        expected = next;
        assert_int_equal(waitgroup_count(group), expected);
        assert_int_equal(waitgroup_try_wait(group), expected == 0);
        assert_int_equal(waitgroup_wait_for(group, 0), expected == 0 ? 0 : ETIMEDOUT);
    }
}

/* These deltas have the bits of x86's trap and direction flags; see after_cas64 in atomics.h. */
static void *add_and_subtract(void *group)
{
    for (int i = 0; i < 200000; i++) {
        const int32_t delta = 0x500 + i % 0x100;
        waitgroup_add(group, delta);
        waitgroup_add(group, -delta);
    }
    return NULL;
}

static void large_deltas_from_many_threads_add_up(void **state)
{
    pthread_t threads[3];
    waitgroup_add(*state, 7);
    for (int i = 0; i < 3; i++)
        threads[i] = start_thread(add_and_subtract, *state);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(waitgroup_count(*state), 7);
}

/* ---- Ordering ---- */

struct job {
    waitgroup_t *group;
    int depth;
    int finished[2]; /* plain data: one cell for each child */
    int *result;
};

/* Each job adds for its own children while the root is already being waited for. */
static void *run_job(void *arg)
{
    struct job *const job = arg;
    for (int i = 0; i < 2 && job->depth > 0; i++) {
        struct job *const child = job + (i == 0 ? 1 : 1 << job->depth);
        *child = (struct job){job->group, job->depth - 1, {0, 0}, &job->finished[i]};
        waitgroup_add(job->group, 1);
        start_detached(run_job, child);
    }
    *job->result = 1;
    waitgroup_done(job->group);
    return NULL;
}

static void a_wait_sees_the_writes_of_every_finisher(void **state)
{
    enum { DEPTH = 3, JOBS = (2 << DEPTH) - 1 };
    for (int round = 0; round < 30; round++) {
        int finished = 0;
        struct job jobs[JOBS] = {{*state, DEPTH, {0, 0}, &finished}};
        waitgroup_add(*state, 1);
        start_detached(run_job, jobs);
        waitgroup_wait(*state);
        for (int i = 0; i < JOBS; i++)
            finished += jobs[i].finished[0] + jobs[i].finished[1];
        assert_int_equal(finished, JOBS);
    }
}

static void the_last_done_and_no_other_releases_every_waiter(void **state)
{
    struct waiter waiters[40];
    waitgroup_add(*state, 3);
    for (int i = 0; i < 40; i++)
        start_waiter(&waiters[i], *state, i % 2 ? UINT64_MAX : 0);
    waitgroup_done(*state);
    nap(10 * MILLISECOND);
    for (int i = 0; i < 40; i++)
        assert_false(waiters[i].returned);
    waitgroup_add(*state, -2);
    for (int i = 0; i < 40; i++)
        assert_int_equal(join_waiter(&waiters[i]), 0);
}

/* ---- Reuse ---- */

static void old_waiters_return_and_new_ones_stay(void **state)
{
    /* More rounds than the word's count of posts can hold. */
    struct waiter waiters[2];
    waitgroup_add(*state, 1);
    start_waiter(&waiters[0], *state, 0);
    for (int round = 0; round < 270; round++) {
        waitgroup_done(*state);
        waitgroup_add(*state, 1);
        start_waiter(&waiters[(round + 1) % 2], *state, 0);
        join_waiter(&waiters[round % 2]);
        assert_false(waiters[(round + 1) % 2].returned);
    }
    waitgroup_done(*state);
    join_waiter(&waiters[0]);
}

static void the_round_number_wraps_without_harm(void **state)
{
    for (long round = 0; round < (1L << 20) + 10; round++) {
        waitgroup_add(*state, 1);
        CHECK(waitgroup_wait_until(*state, 0) == ETIMEDOUT);
        waitgroup_done(*state);
    }
    assert_true(waitgroup_try_wait(*state));
    the_last_done_and_no_other_releases_every_waiter(state);
}

/* ---- Misuse ---- */

static void finish_too_often(void *group)
{
    waitgroup_init(group);
    waitgroup_add(group, 1);
    waitgroup_done(group);
    waitgroup_done(group);
}

static void subtract_the_most(void *group)
{
    waitgroup_init(group);
    waitgroup_add(group, INT32_MAX);
    waitgroup_add(group, INT32_MIN);
}

static void add_past_the_limit(void *group)
{
    waitgroup_init(group);
    waitgroup_add(group, INT32_MAX);
    pthread_cancel(pthread_self());
    waitgroup_add(group, 1);
}

static void misuse_aborts_and_names_its_cause(void **state)
{
    assert_aborts(finish_too_often, *state, "waitgroup: negative counter\n");
    assert_aborts(subtract_the_most, *state, "waitgroup: negative counter\n");
    assert_aborts(add_past_the_limit, *state, "waitgroup: counter overflow\n");
}

/* ---- Time ---- */

static void a_timeout_is_never_early(void **state)
{
    waitgroup_add(*state, 1);
    const uint64_t start = cpu_time(CLOCK_MONOTONIC);
    assert_int_equal(waitgroup_wait_for(*state, 50 * MILLISECOND), ETIMEDOUT);
    assert_true(cpu_time(CLOCK_MONOTONIC) >= start + 50 * MILLISECOND);
    assert_int_equal(waitgroup_wait_until(*state, start + 70 * MILLISECOND), ETIMEDOUT);
    assert_true(cpu_time(CLOCK_MONOTONIC) >= start + 70 * MILLISECOND);
}

static void huge_timeouts_do_not_wrap(void **state)
{
    const uint64_t timeouts[] = {UINT64_MAX, UINT64_MAX - SECOND, INT64_MAX,
                                 (UINT64_C(1) << 31) * SECOND, (UINT64_C(1) << 32) * SECOND};
    for (size_t i = 0; i < sizeof timeouts / sizeof *timeouts; i++) {
        struct waiter waiter;
        waitgroup_add(*state, 1);
        start_waiter(&waiter, *state, timeouts[i]);
        waitgroup_done(*state);
        assert_int_equal(join_waiter(&waiter), 0);
    }
}

static void a_hundred_thousand_timeouts_leave_the_group_usable(void **state)
{
    waitgroup_add(*state, 1);
    for (int i = 0; i < 100000; i++)
        assert_int_equal(waitgroup_wait_for(*state, i % 100 ? 100 : 30 * MICROSECOND), ETIMEDOUT);
    waitgroup_done(*state);
    the_last_done_and_no_other_releases_every_waiter(state);
}

/* ---- Signals and cancellation ---- */

static waitgroup_t *_Atomic signalled_group;
static atomic_int signals_handled;

static void count_in_handler(int signal)
{
    (void)signal;
    waitgroup_add(signalled_group, 1);
    waitgroup_done(signalled_group);
    signals_handled++;
}

static void finish_in_handler(int signal)
{
    (void)signal;
    waitgroup_done(signalled_group);
}

static void do_nothing(int signal)
{
    (void)signal;
}

static void signals_neither_end_nor_stretch_a_wait(void **state)
{
    struct waiter timed, untimed;
    on_signal(SIGUSR1, do_nothing);
    waitgroup_add(*state, 1);

    /* The storm lasts until the timeout, so a wait that restarts its clock never ends. */
    start_waiter(&timed, *state, 200 * MILLISECOND);
    EVENTUALLY((pthread_kill(timed.thread, SIGUSR1), timed.returned));
    assert_int_equal(join_waiter(&timed), ETIMEDOUT);
    assert_true(timed.elapsed >= 200 * MILLISECOND);

    start_waiter(&untimed, *state, 0);
    for (int i = 0; i < 200; i++, nap(100 * MICROSECOND))
        pthread_kill(untimed.thread, SIGUSR1);
    assert_false(untimed.returned);
    waitgroup_done(*state);
    join_waiter(&untimed);
}

static void skip_unless_lock_free(void)
{
    waitgroup_t probe;
    if (waitgroup_init_shared(&probe) == ENOTSUP)
        skip();
}

static void a_handler_can_release_the_thread_that_it_interrupts(void **state)
{
    skip_unless_lock_free();
    struct waiter waiter;
    signalled_group = *state;
    on_signal(SIGUSR1, finish_in_handler);
    waitgroup_add(*state, 1);
    start_waiter(&waiter, *state, 0);
    pthread_kill(waiter.thread, SIGUSR1);
    assert_int_equal(join_waiter(&waiter), 0);
}

static void *count_until_signalled_enough(void *group)
{
    while (signals_handled < 500) {
        waitgroup_add(group, 1);
        waitgroup_done(group);
    }
    return NULL;
}

static void a_handler_can_interrupt_add_and_done(void **state)
{
    skip_unless_lock_free();
    signalled_group = *state;
    signals_handled = 0;
    on_signal(SIGUSR1, count_in_handler);
    const pthread_t thread = start_thread(count_until_signalled_enough, *state);
    EVENTUALLY((pthread_kill(thread, SIGUSR1), signals_handled >= 500));
    pthread_join(thread, NULL);
    assert_true(waitgroup_try_wait(*state));
}

static void a_wait_is_not_a_cancellation_point(void **state)
{
    struct waiter waiter;
    waitgroup_add(*state, 1);
    start_waiter(&waiter, *state, 0);
    pthread_cancel(waiter.thread);
    nap(20 * MILLISECOND);
    waitgroup_done(*state);
    void *outcome;
    pthread_join(waiter.thread, &outcome);
    assert_true(waiter.returned);
    assert_ptr_equal(outcome, PTHREAD_CANCELED);
    the_last_done_and_no_other_releases_every_waiter(state);
}

/* ---- Between processes ---- */

static int exchange_file;

static void run_partner(void *exchange)
{
    become_partner(exchange_file, (uintptr_t)exchange % EXCHANGE_FILE_SIZE);
}

/* $PARTNER is programs/partner.c, perhaps built for another word size. */
static void a_shared_group_wakes_another_program(void **state)
{
    waitgroup_t *const private_group = *state;
    if (!EXPECT_SHARING) {
        waitgroup_add(private_group, 7);
        assert_int_equal(waitgroup_init_shared(private_group), ENOTSUP);
        assert_int_equal(waitgroup_count(private_group), 7);
        return;
    }
    exchange_file = memfd_create("exchange", 0);
    assert_int_equal(ftruncate(exchange_file, EXCHANGE_FILE_SIZE), 0);
    char *const page =
        mmap(NULL, EXCHANGE_FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, exchange_file, 0);
    struct exchange *const exchange = (struct exchange *)(page + (uintptr_t)private_group % 64);
    assert_int_equal(waitgroup_init_shared(&exchange->asked), 0);
    assert_int_equal(waitgroup_init_shared(&exchange->answered), 0);
    waitgroup_add(&exchange->asked, 1);
    const pid_t partner = start_child(run_partner, exchange);

    /* Both sides are asleep in the kernel before each request. */
    for (uint32_t request = 1; request <= 3; request++) {
        struct waiter waiter;
        exchange->request = request;
        waitgroup_add(&exchange->answered, 1);
        start_waiter(&waiter, &exchange->answered, 0);
        EVENTUALLY(is_asleep(partner));
        waitgroup_done(&exchange->asked);
        join_waiter(&waiter);
        assert_int_equal(exchange->reply, ~request);
    }
    print_message("a %zu-bit test and a %u-bit partner\n", 8 * sizeof(void *),
                  (unsigned)exchange->partner_bits);
    ask(exchange, GOODBYE);
    assert_child_succeeds(partner);
    munmap(page, EXCHANGE_FILE_SIZE);
    close(exchange_file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_RESIDUES(zero_bytes_are_an_empty_group),
        AT_BOTH_RESIDUES(the_count_follows_any_sequence_of_deltas),
        AT_BOTH_RESIDUES(large_deltas_from_many_threads_add_up),
        AT_BOTH_RESIDUES(misuse_aborts_and_names_its_cause),
        AT_BOTH_RESIDUES(a_shared_group_wakes_another_program),
        AT_BOTH_RESIDUES(a_wait_sees_the_writes_of_every_finisher),
        AT_BOTH_RESIDUES(the_last_done_and_no_other_releases_every_waiter),
        AT_BOTH_RESIDUES(old_waiters_return_and_new_ones_stay),
        AT_BOTH_RESIDUES(the_round_number_wraps_without_harm),
        AT_BOTH_RESIDUES(a_timeout_is_never_early),
        AT_BOTH_RESIDUES(huge_timeouts_do_not_wrap),
        AT_BOTH_RESIDUES(a_hundred_thousand_timeouts_leave_the_group_usable),
        AT_BOTH_RESIDUES(signals_neither_end_nor_stretch_a_wait),
        AT_BOTH_RESIDUES(a_handler_can_release_the_thread_that_it_interrupts),
        AT_BOTH_RESIDUES(a_handler_can_interrupt_add_and_done),
        AT_BOTH_RESIDUES(a_wait_is_not_a_cancellation_point),
    };
    return RUN_SUITE(tests);
}
