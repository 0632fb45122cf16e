/* The ring against a plain array, over seeded random operations. */
#include "sync/tasks/queue.h"
#include "tests/support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = 3000 };

struct twin {
    struct queue queue;
    struct task expected[MOST];
    size_t length;
};

static void drop_oldest(struct twin *twin, size_t count)
{
    twin->length -= count;
    memmove(twin->expected, twin->expected + count, twin->length * sizeof *twin->expected);
}

static void take_of(struct twin *twin, const waitgroup_t *group, size_t depth)
{
    size_t index = twin->length;
    while (index > 0 && twin->expected[index - 1].group != group)
        index--;
    struct task task = {0};
    const bool in_reach = index > 0 && twin->length - index < depth;
    assert_int_equal(queue_take_of(&twin->queue, group, depth, &task), in_reach);
    if (in_reach) {
        assert_ptr_equal(task.arg, twin->expected[index - 1].arg);
        twin->expected[index - 1] = twin->expected[--twin->length];
    }
}

static void no_task_is_lost_doubled_or_reordered(void **state)
{
    (void)state;
    static struct twin twins[2];
    static waitgroup_t groups[5];
    unsigned short seed[3] = {4, 5, 6};
    for (uintptr_t step = 0; step < 60000; step++) {
        struct twin *const twin = &twins[nrand48(seed) % 2];
        struct twin *const other = &twins[twin == twins];
        struct task task = {&groups[nrand48(seed) % 5], NULL, (void *)step, NULL};
        const long choice = nrand48(seed) % 1000;
        if (choice < 550 && twin->length + other->length < MOST) {
            assert_true(queue_reserve(&twin->queue, 1));
            queue_push(&twin->queue, task);
            twin->expected[twin->length++] = task;
        } else if (choice < 800 && queue_take_oldest(&twin->queue, &task)) {
            assert_ptr_equal(task.arg, twin->expected[0].arg);
            drop_oldest(twin, 1);
        } else if (choice < 990) {
            take_of(twin, task.group, 4);
        } else if (choice < 998) {
            const size_t count = twin->length / 2;
            waitgroup_move_oldest(&twin->queue, &other->queue, count);
            memcpy(other->expected + other->length, twin->expected, count * sizeof task);
            other->length += count;
            drop_oldest(twin, count);
        } else {
            waitgroup_clear_queue(&twin->queue);
            twin->length = 0;
        }
        assert_int_equal(queue_length(&twin->queue), twin->length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_task_is_lost_doubled_or_reordered)};
    return RUN_SUITE(tests);
}
