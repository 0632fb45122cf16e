/* The three words: their shape, and which of them the protocol really uses. */
#include "sync/slots.h"
#include "tests/support.h"

#include <stdalign.h>
#include <string.h>

static void a_group_is_twelve_bytes_and_four_aligned(void **state)
{
    (void)state;
    assert_int_equal(sizeof(waitgroup_t), 12);
    assert_int_equal(alignof(waitgroup_t), 4);
}

static void the_address_picks_the_slots(void **state)
{
    const bool aligned = (uintptr_t)*state % 8 == 0;
    forbid(*state);
    const waitgroup_slots_t slots = waitgroup_slots(*state);
    assert_int_equal(slots.word, aligned ? 0 : 1);
    assert_int_equal(slots.semaphore, aligned ? 2 : 0);
}

static void the_count_and_the_wake_up_use_those_slots_and_no_others(void **state)
{
    waitgroup_t *const group = *state;
    memset(group - 1, 0xa5, 3 * sizeof *group);
    const waitgroup_t untouched = group[1];
    waitgroup_init(group);
    const waitgroup_slots_t slots = waitgroup_slots(group);

    uint64_t word;
    waitgroup_add(group, 0x1234567);
    memcpy(&word, &group->state1[slots.word], sizeof word);
    assert_int_equal(word, UINT64_C(0x1234567) << 32);
    assert_int_equal(group->state1[slots.semaphore], 0);

    struct waiter waiter;
    start_waiter(&waiter, group, 0);
    waitgroup_add(group, -0x1234567);
    join_waiter(&waiter);
    assert_int_equal(group->state1[slots.semaphore], 1);
    assert_memory_equal(&group[-1], &untouched, sizeof untouched);
    assert_memory_equal(&group[1], &untouched, sizeof untouched);
}

static atomic_bool reading;

static void *flip_both_halves(void *cell)
{
    for (uint64_t value = 0; reading; value = ~value)
        CHECK(cas64(cell, value, ~value));
    return NULL;
}

static void a_load_of_the_word_never_tears(void **state)
{
    reading = true;
    const pthread_t writer = start_thread(flip_both_halves, word_of(*state));
    uint64_t torn = 0;
    EVENTUALLY(load64(word_of(*state)) != 0);
    for (long i = 0; i < 3000000; i++) {
        const uint64_t value = load64(word_of(*state));
        torn += value != 0 && value != UINT64_MAX;
    }
    reading = false;
    pthread_join(writer, NULL);
    assert_int_equal(torn, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_is_twelve_bytes_and_four_aligned),
        AT_BOTH_RESIDUES(the_address_picks_the_slots),
        AT_BOTH_RESIDUES(the_count_and_the_wake_up_use_those_slots_and_no_others),
        AT_BOTH_RESIDUES(a_load_of_the_word_never_tears),
    };
    return RUN_SUITE(tests);
}
