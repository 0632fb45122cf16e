#include "tests/support.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static waitgroup_t group;
static waitgroup_notification_t notification;
static atomic_int calls, caller;

static void count_call(void *arg)
{
    (void)arg;
    caller = thread_id();
    calls++;
}

static void notify(waitgroup_t *watched, waitgroup_notification_t *storage,
                   void (*callback)(void *), void *arg)
{
    CHECK(waitgroup_notify(watched, storage, callback, arg) == 0);
}

static void a_group_at_zero_calls_back_at_once(void *arg)
{
    notify(&group, &notification, count_call, arg);
    assert_int_equal(calls, 1);
    assert_false(waitgroup_notify_cancel(&notification));
    assert_int_equal(count_library_threads(), 0);
}

static void it_calls_back_once_at_the_end_of_the_round(void *arg)
{
    waitgroup_add(&group, 2);
    notify(&group, &notification, count_call, arg);
    waitgroup_done(&group);
    nap(20 * MILLISECOND);
    assert_int_equal(calls, 0);

    /* The add that follows at once does not hide the end of the round. */
    waitgroup_done(&group);
    waitgroup_add(&group, 1);
    EVENTUALLY(calls == 1);
    assert_int_not_equal(caller, thread_id());
    waitgroup_done(&group);
    EVENTUALLY(count_library_threads() == 0);
    assert_int_equal(calls, 1);
}

static void cancelling_stops_one_callback_and_no_other(void *arg)
{
    waitgroup_notification_t kept[2];
    assert_false(waitgroup_notify_cancel(&notification));
    waitgroup_add(&group, 1);
    notify(&group, &kept[0], count_call, arg);
    notify(&group, &notification, count_call, arg);
    notify(&group, &kept[1], count_call, arg);
    assert_true(waitgroup_notify_cancel(&notification));
    assert_false(waitgroup_notify_cancel(&notification));
    waitgroup_done(&group);
    EVENTUALLY(calls >= 2 && count_library_threads() == 0);
    assert_int_equal(calls, 2);
    assert_false(waitgroup_notify_cancel(&kept[0]));
}

static void a_cancel_that_races_the_callback_tells_who_won(void *arg)
{
    int expected = 0;
    for (int i = 0; i < 3000; i++) {
        waitgroup_add(&group, 1);
        notify(&group, &notification, count_call, arg);
        waitgroup_done(&group);
        for (const uint64_t until = deadline_after((uint64_t)i * 20); waitgroup_now() < until;) {
        }
        expected += !waitgroup_notify_cancel(&notification);
    }
    EVENTUALLY(calls >= expected && count_library_threads() == 0);
    assert_int_equal(calls, expected);
}

struct request {
    waitgroup_t group;
    waitgroup_notification_t notification;
    int answer;
};

static void free_request(void *arg)
{
    struct request *const request = arg;
    CHECK(request->answer == 42);
    memset(request, 0xff, sizeof *request);
    free(request);
    calls++;
}

static void one_thread_serves_many_callbacks_that_free_their_groups(void *arg)
{
    (void)arg;
    enum { REQUESTS = 20000 };
    static struct request *requests[REQUESTS];
    for (int i = 0; i < REQUESTS; i++) {
        requests[i] = calloc(1, sizeof **requests);
        waitgroup_add(&requests[i]->group, 1);
        notify(&requests[i]->group, &requests[i]->notification, free_request, requests[i]);
    }
    EVENTUALLY(count_library_threads() == 1);
    for (int i = 0; i < REQUESTS; i++) {
        requests[i]->answer = 42;
        waitgroup_done(&requests[i]->group);
    }
    EVENTUALLY(calls == REQUESTS);
}

static void watch_another_round(void *arg)
{
    if (++calls == 100)
        return;
    waitgroup_add(&group, 1);
    notify(&group, &notification, watch_another_round, arg);
    waitgroup_done(&group);
}

static void a_callback_may_reuse_its_notification(void *arg)
{
    watch_another_round(arg);
    EVENTUALLY(calls == 100);
}

static void finish_in_handler(int signal)
{
    (void)signal;
    waitgroup_done(&group);
}

/* The handler interrupts this thread while it is all but always inside the notifier's lock. */
static void *cancel_until_called(void *arg)
{
    waitgroup_notification_t unused = {0};
    while (calls < 200)
        waitgroup_notify_cancel(&unused);
    return arg;
}

static void a_done_in_a_signal_handler_notifies(void *arg)
{
    waitgroup_t probe;
    if (waitgroup_init_shared(&probe) == ENOTSUP)
        return;
    waitgroup_notification_t keeper; /* keeps the notifier's thread older than the target */
    waitgroup_init(&probe);
    waitgroup_add(&probe, 1);
    notify(&probe, &keeper, count_call, arg);

    on_signal(SIGUSR1, finish_in_handler);
    const pthread_t target = start_thread(cancel_until_called, arg);
    for (int i = 1; i <= 200; i++) {
        waitgroup_add(&group, 1);
        notify(&group, &notification, count_call, arg);
        pthread_kill(target, SIGUSR1);
        EVENTUALLY(calls == i);
    }
    pthread_join(target, NULL);
    assert_true(waitgroup_notify_cancel(&keeper));
}

static void errors_leave_nothing_pending(void *arg)
{
    waitgroup_add(&group, 1);
    assert_int_equal(waitgroup_notify(&group, &notification, NULL, arg), EINVAL);
    threads_fail = true;
    assert_int_equal(waitgroup_notify(&group, &notification, count_call, arg), EAGAIN);
    assert_false(waitgroup_notify_cancel(&notification));
    if (waitgroup_init_shared(&group) == 0)
        assert_int_equal(waitgroup_notify(&group, &notification, count_call, arg), EINVAL);
    assert_int_equal(calls, 0);
}

static void notify_in_the_child(void *arg)
{
    assert_false(waitgroup_notify_cancel(&notification));
    notify(&group, &notification, count_call, arg);
    waitgroup_done(&group);
    EVENTUALLY(calls == 1);
}

static void fork_with_one_pending(void *arg)
{
    waitgroup_add(&group, 1);
    notify(&group, &notification, count_call, arg);
    assert_child_succeeds(start_child(notify_in_the_child, arg));
    assert_true(waitgroup_notify_cancel(&notification));
}

static void a_forked_child_starts_afresh(void **state)
{
    skip_unless_forks_can_start_threads();
    assert_child_succeeds(start_child(fork_with_one_pending, *state));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CHILD(a_group_at_zero_calls_back_at_once),
        IN_A_CHILD(it_calls_back_once_at_the_end_of_the_round),
        IN_A_CHILD(cancelling_stops_one_callback_and_no_other),
        IN_A_CHILD(a_cancel_that_races_the_callback_tells_who_won),
        IN_A_CHILD(one_thread_serves_many_callbacks_that_free_their_groups),
        IN_A_CHILD(a_callback_may_reuse_its_notification),
        IN_A_CHILD(a_done_in_a_signal_handler_notifies),
        IN_A_CHILD(errors_leave_nothing_pending),
        cmocka_unit_test(a_forked_child_starts_afresh),
    };
    return RUN_SUITE(tests);
}
