#include "tests/support.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static waitgroup_wide_t *group;

static void *add_arg(void *delta)
{
    waitgroup_wide_add(group, (int32_t)(intptr_t)delta);
    return NULL;
}

static void add_on_a_thread_that_exits(intptr_t delta)
{
    pthread_join(start_thread(add_arg, (void *)delta), NULL);
}

static void counts_outlive_their_threads(void *arg)
{
    (void)arg;
    group = waitgroup_wide_new();
    assert_true(waitgroup_wide_try_wait(group));
    add_on_a_thread_that_exits(3);
    waitgroup_wide_done(group);
    assert_int_equal(waitgroup_wide_wait_for(group, MILLISECOND), ETIMEDOUT);
    add_on_a_thread_that_exits(-1);
    assert_false(waitgroup_wide_try_wait(group));
    add_on_a_thread_that_exits(-1);
    assert_int_equal(waitgroup_wide_wait_until(group, 0), 0);
    waitgroup_wide_free(group);
    waitgroup_wide_free(NULL);
}

/* A unit of work that hops between two threads, each add before the done that it replaces. */
static atomic_int holder;
static atomic_bool last_hop;
static int hops;

static void *hop(void *self)
{
    for (bool last = false; !last;) {
        while (holder != (intptr_t)self && holder >= 0)
            sched_yield();
        if (holder < 0)
            break;
        hops++;
        last = last_hop;
        if (!last)
            waitgroup_wide_add(group, 1);
        holder = last ? -1 : !self;
        waitgroup_wide_done(group);
    }
    return NULL;
}

static void wait_while_the_count_hops(int tries)
{
    holder = 0;
    last_hop = false;
    waitgroup_wide_add(group, 1);
    const pthread_t threads[] = {start_thread(hop, (void *)0), start_thread(hop, (void *)1)};
    for (int i = 0; i < tries; i++, nap(20 * MICROSECOND))
        assert_false(waitgroup_wide_try_wait(group));
    last_hop = true;
    waitgroup_wide_wait(group);
    assert_true(hops > 0);
    waitgroup_wide_free(group);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void a_wait_is_never_early_and_may_free_the_group(void *arg)
{
    (void)arg;
    for (int i = 0; i < 20; i++) {
        group = waitgroup_wide_new();
        wait_while_the_count_hops(50);
    }
}

static atomic_int waiter_ids[4], returned;

static void *wait_wide(void *id)
{
    *(atomic_int *)id = thread_id();
    waitgroup_wide_wait(group);
    returned++;
    return NULL;
}

static void start_wide_waiter(atomic_int *id)
{
    start_detached(wait_wide, id);
    EVENTUALLY(*id && is_asleep(*id));
}

static void old_waiters_return_and_new_ones_stay(void *arg)
{
    (void)arg;
    group = waitgroup_wide_new();
    waitgroup_wide_add(group, 1);
    for (int i = 0; i < 3; i++)
        start_wide_waiter(&waiter_ids[i]);
    assert_false(waitgroup_wide_try_wait(group));
    waitgroup_wide_done(group);
    waitgroup_wide_add(group, 1);
    start_wide_waiter(&waiter_ids[3]);
    EVENTUALLY(returned >= 3);
    nap(10 * MILLISECOND);
    assert_int_equal(returned, 3);
    waitgroup_wide_done(group);
    EVENTUALLY(returned == 4);
}

/* Only the private path never writes to the group. */
static void assert_counts_privately(void)
{
    waitgroup_wide_add(group, 1);
    char before[64];
    memcpy(before, group, sizeof before);
    waitgroup_wide_add(group, 5);
    assert_memory_equal(before, group, sizeof before);
    waitgroup_wide_add(group, -6);
}

static void check_the_fast_path(void *arg)
{
    (void)arg;
    group = waitgroup_wide_new();
    assert_counts_privately();
    waitgroup_wide_wait(group);
    assert_counts_privately();
    waitgroup_wide_add(group, 1);
    assert_int_equal(waitgroup_wide_wait_for(group, MILLISECOND), ETIMEDOUT);
    assert_counts_privately();
}

static void the_fast_path_comes_back_after_a_wait_or_a_timeout(void **state)
{
    if (syscall(SYS_membarrier, 0, 0, 0) <= 0)
        skip();
    assert_child_succeeds(start_child(check_the_fast_path, *state));
}

static void add_then_wait(void *delta)
{
    group = waitgroup_wide_new();
    add_on_a_thread_that_exits((intptr_t)delta);
    waitgroup_wide_add(group, (int32_t)(intptr_t)delta);
    waitgroup_wide_try_wait(group);
}

static void a_bad_total_aborts_by_the_next_wait(void **state)
{
    (void)state;
    assert_aborts(add_then_wait, (void *)-1, "waitgroup: negative counter\n");
    assert_aborts(add_then_wait, (void *)(1 << 29), "waitgroup: counter overflow\n");
}

static bool refuse_membarrier(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

static void count_in_a_sandbox(void *closes_late)
{
    CHECK(closes_late || refuse_membarrier());
    group = waitgroup_wide_new();
    CHECK(!closes_late || refuse_membarrier());
    wait_while_the_count_hops(200);
}

static void a_sandbox_that_refuses_the_barrier_only_slows_it(void **state)
{
    (void)state;
    if (is_emulated()) /* qemu has no seccomp */
        skip();
    assert_child_succeeds(start_child(count_in_a_sandbox, NULL));
    assert_child_succeeds(start_child(count_in_a_sandbox, &group));
}

static void counting_needs_no_memory(void *arg)
{
    (void)arg;
    group = waitgroup_wide_new();
    allocations_fail = true;
    assert_null(waitgroup_wide_new());
    errno = EDOM;
    waitgroup_wide_add(group, 2);
    assert_int_equal(errno, EDOM);
    waitgroup_wide_done(group);
    assert_false(waitgroup_wide_try_wait(group));
    waitgroup_wide_done(group);
    assert_true(waitgroup_wide_try_wait(group));
}

static void *add_and_stay(void *id)
{
    waitgroup_wide_add(group, 2);
    *(atomic_int *)id = thread_id();
    nap(100 * SECOND);
    return NULL;
}

static void finish_in_the_child(void *arg)
{
    (void)arg;
    waitgroup_wide_done(group);
    assert_false(waitgroup_wide_try_wait(group));
    waitgroup_wide_done(group);
    assert_true(waitgroup_wide_try_wait(group));
}

static void a_forked_child_keeps_the_counts_of_all_threads(void *arg)
{
    group = waitgroup_wide_new();
    start_detached(add_and_stay, &waiter_ids[0]);
    EVENTUALLY(waiter_ids[0]);
    assert_child_succeeds(start_child(finish_in_the_child, arg));
    assert_false(waitgroup_wide_try_wait(group));
}

enum { MANY = 10000 };

static size_t heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void *use_one_group(void *before)
{
    waitgroup_wide_add(group, 0);
    assert_true(heap_in_use() < *(size_t *)before + 16384);
    return NULL;
}

static void ten_thousand_groups_keep_their_own_counts(void *arg)
{
    (void)arg;
    static waitgroup_wide_t *groups[MANY];
    for (int i = 0; i < MANY; i++)
        groups[i] = waitgroup_wide_new();
    size_t before = heap_in_use();
    group = groups[MANY - 1];
    pthread_join(start_thread(use_one_group, &before), NULL);

    for (int i = 0; i < MANY; i++)
        waitgroup_wide_add(groups[i], 1 + i % 3);
    for (int i = 0; i < MANY; i++)
        waitgroup_wide_done(groups[i]);
    assert_true(heap_in_use() < before + (size_t)MANY * 256);
    for (int i = 0; i < MANY; i++) {
        assert_int_equal(waitgroup_wide_try_wait(groups[i]), i % 3 == 0);
        waitgroup_wide_free(groups[i]);
    }
}

static void groups_and_threads_that_are_gone_leave_no_memory(void *arg)
{
    (void)arg;
    const int threads = is_emulated() || is_sanitized() ? MANY / 20 : MANY;
    group = waitgroup_wide_new();
    add_on_a_thread_that_exits(0);
    const size_t before = heap_in_use();
    for (int i = 0; i < threads; i++)
        add_on_a_thread_that_exits(1);
    for (int i = 0; i < MANY; i++) {
        waitgroup_wide_t *const brief = waitgroup_wide_new();
        waitgroup_wide_add(brief, 1);
        waitgroup_wide_free(brief);
    }
    assert_true(heap_in_use() < before + 32768);
    waitgroup_wide_add(group, 1 - threads);
    assert_false(waitgroup_wide_try_wait(group));
    waitgroup_wide_done(group);
    assert_true(waitgroup_wide_try_wait(group));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CHILD(counts_outlive_their_threads),
        IN_A_CHILD(a_wait_is_never_early_and_may_free_the_group),
        IN_A_CHILD(old_waiters_return_and_new_ones_stay),
        cmocka_unit_test(the_fast_path_comes_back_after_a_wait_or_a_timeout),
        cmocka_unit_test(a_bad_total_aborts_by_the_next_wait),
        cmocka_unit_test(a_sandbox_that_refuses_the_barrier_only_slows_it),
        IN_A_CHILD(counting_needs_no_memory),
        IN_A_CHILD(a_forked_child_keeps_the_counts_of_all_threads),
        IN_A_CHILD(ten_thousand_groups_keep_their_own_counts),
        IN_A_CHILD(groups_and_threads_that_are_gone_leave_no_memory),
    };
    return RUN_SUITE(tests);
}
