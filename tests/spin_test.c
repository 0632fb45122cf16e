/* Spinning must cost little and starve nobody. */
#include "sync/spin.h"
#include "tests/support.h"

#include <errno.h>
#include <sched.h>

/* Spins to exhaustion, lets `rest` more pass as if asleep, and returns the budget that it had. */
static uint32_t wait_in_vain(uint64_t rest)
{
    struct spin spin = {0};
    while (waitgroup_spin(&spin, NO_DEADLINE)) {
    }
    spin.start -= rest;
    waitgroup_spin_end(&spin, true);
    return spin.spent;
}

static uint32_t least_of_several(uint64_t rest)
{
    uint32_t least = UINT32_MAX;
    for (int i = 0; i < 20; i++) {
        const uint32_t spent = wait_in_vain(rest);
        least = spent < least ? spent : least;
    }
    return least;
}

static void have_short_waits(void)
{
    for (int i = 0; i < 10; i++)
        waitgroup_spin_end(&(struct spin){.spent = 60 * MICROSECOND}, true);
}

static void short_waits_earn_patience_and_long_ones_lose_it(void **state)
{
    (void)state;
    /* A hog on this CPU rightly suspends all patience for a while, hence the polling. */
    EVENTUALLY((have_short_waits(), wait_in_vain(0) >= 100 * MICROSECOND));
    assert_true(least_of_several(SECOND) < 50 * MICROSECOND);
}

static void a_one_second_wait_burns_under_a_millisecond(void **state)
{
    /* The first wait pays for page faults, and under qemu for translating the code. */
    waitgroup_add(*state, 1);
    assert_int_equal(waitgroup_wait_for(*state, 10 * MILLISECOND), ETIMEDOUT);
    const uint64_t before = cpu_time(CLOCK_THREAD_CPUTIME_ID);
    assert_int_equal(waitgroup_wait_for(*state, SECOND), ETIMEDOUT);
    assert_in_range(cpu_time(CLOCK_THREAD_CPUTIME_ID) - before, 0, MILLISECOND);
}

enum { EXCHANGES = 300 };
static waitgroup_t gates[EXCHANGES], replies[EXCHANGES];

static void *reply(void *arg)
{
    CHECK(pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0}) == 0);
    for (int i = 0; i < EXCHANGES; i++) {
        waitgroup_wait(&gates[i]);
        waitgroup_done(&replies[i]);
    }
    return arg;
}

/* A real-time thread's yield never reaches an ordinary one: only its sleep does. Without the
 * right to that priority, this still checks two equal threads. */
static void exchange_on_one_cpu(void *arg)
{
    keep_to_one_cpu();
    for (int i = 0; i < EXCHANGES; i++) {
        waitgroup_add(&gates[i], 1);
        waitgroup_add(&replies[i], 1);
    }
    const pthread_t replier = start_thread(reply, arg);
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    for (int i = 0; i < EXCHANGES; i++) {
        waitgroup_done(&gates[i]);
        waitgroup_wait(&replies[i]);
    }
    pthread_join(replier, NULL);
}

static void a_waiter_of_any_priority_lets_the_worker_run(void **state)
{
    assert_child_succeeds(start_child(exchange_on_one_cpu, *state));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_waits_earn_patience_and_long_ones_lose_it),
        cmocka_unit_test(a_waiter_of_any_priority_lets_the_worker_run),
        AT_BOTH_RESIDUES(a_one_second_wait_burns_under_a_millisecond),
    };
    return RUN_SUITE(tests);
}
