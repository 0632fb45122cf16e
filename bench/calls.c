/* The public functions that the other suites leave out, each alone on one thread. */
#include "bench/bench.h"

#include PEER

static waitgroup_t idle, held;
static waitgroup_notification_t notification;
static waitgroup_errgroup_t *errors;
static waitgroup_wide_t *wide;

static void finish(void *group)
{
    waitgroup_done((waitgroup_t *)group);
}

static void do_nothing(void *arg)
{
    (void)arg;
}

static void notify_round_trip(void)
{
    waitgroup_t called = WAITGROUP_INIT;
    waitgroup_add(&called, 1);
    waitgroup_add(&idle, 1);
    waitgroup_notify(&idle, &notification, finish, &called);
    waitgroup_done(&idle);
    waitgroup_wait(&called);
}

/* Nanoseconds for each of `count` runs of a statement. */
#define TIMED(name, statement)                                                                     \
    static double name(long count, long unused)                                                    \
    {                                                                                              \
        (void)unused;                                                                              \
        const double start = now_ns();                                                             \
        for (long i = 0; i < count; i++) {                                                         \
            statement;                                                                             \
        }                                                                                          \
        return (now_ns() - start) / (double)count;                                                 \
    }

TIMED(init, waitgroup_init(&idle))
TIMED(init_shared, waitgroup_init_shared(&idle))
TIMED(snapshot, waitgroup_count(&held))
TIMED(slots, waitgroup_slots(&held))
TIMED(now, waitgroup_now())
TIMED(try_wait, waitgroup_try_wait(&held))
TIMED(wait_idle, waitgroup_wait(&idle))
TIMED(poll_for, waitgroup_wait_for(&held, 0))
TIMED(poll_until, waitgroup_wait_until(&held, 0))
TIMED(go_timed, waitgroup_go(&idle, do_nothing, NULL); waitgroup_wait_for(&idle, UINT64_MAX))
TIMED(errgroup_new, waitgroup_errgroup_free(waitgroup_errgroup_new(0)))
TIMED(cancelled, waitgroup_errgroup_cancelled(errors))
TIMED(notify_cancel, waitgroup_notify(&held, &notification, do_nothing, NULL);
      waitgroup_notify_cancel(&notification))
TIMED(notify_fire, notify_round_trip())
TIMED(wide_new, waitgroup_wide_free(waitgroup_wide_new()))
TIMED(wide_try, waitgroup_wide_add(wide, 1); waitgroup_wide_try_wait(wide))

int main(int argc, char **argv)
{
    static const struct workload workloads[] = {
        {"init", init},
        {"init_shared", init_shared},
        {"count", snapshot},
        {"slots", slots},
        {"now", now},
        {"try_wait", try_wait},
        {"wait_idle", wait_idle},
        {"poll_for", poll_for},
        {"poll_until", poll_until},
        {"go_timed", go_timed},
        {"errgroup_new", errgroup_new},
        {"cancelled", cancelled},
        {"notify_cancel", notify_cancel},
        {"notify_fire", notify_fire},
        {"wide_new", wide_new},
        {"wide_try", wide_try},
        {NULL, NULL},
    };
    waitgroup_add(&held, 1);
    errors = waitgroup_errgroup_new(0);
    wide = waitgroup_wide_new();
    return run_workload(workloads, argc, argv);
}
