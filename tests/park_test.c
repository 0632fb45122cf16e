/* The contract of park.h, on whichever back end is built. */
#include "sync/park.h"
#include "tests/support.h"

#include <errno.h>

static void a_changed_cell_prevents_the_sleep(void **state)
{
    atomic32_t *const cell = *state;
    store32(cell, 1);
    const uint64_t deadline = deadline_after(20 * SECOND);
    errno = EDOM;
    waitgroup_park(cell, 0, deadline, false);
    assert_int_equal(errno, EDOM);
    assert_true(waitgroup_now() < deadline);
}

/* With the wrong timespec layout, or the wrong clock, the sleep returns at once or never. */
static void one_sleep_lasts_until_its_deadline(void **state)
{
    const uint64_t deadline = deadline_after(50 * MILLISECOND);
    errno = EDOM;
    waitgroup_park(*state, 0, deadline, false);
    assert_int_equal(errno, EDOM);
    assert_true(waitgroup_now() >= deadline);
}

static void an_unpark_needs_no_memory(void **state)
{
    forbid(*state);
    errno = EDOM;
    waitgroup_unpark_all(*state, false);
    waitgroup_unpark_all(*state, waitgroup_park_can_share());
    assert_int_equal(errno, EDOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_RESIDUES(a_changed_cell_prevents_the_sleep),
        AT_BOTH_RESIDUES(one_sleep_lasts_until_its_deadline),
        AT_BOTH_RESIDUES(an_unpark_needs_no_memory),
    };
    return RUN_SUITE(tests);
}
