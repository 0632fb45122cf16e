/* A user's program, in the common ground of C99 and C++. It calls a little of everything and exits
 * with the pool idle. Built as a plug-in, it is what unload.c loads. */
#include <waitgroup.h>

static waitgroup_t group = WAITGROUP_INIT;

static void add_one(void *cell)
{
    ++*(int *)cell;
}

static int fail(void *unused)
{
    (void)unused;
    return 7;
}

int main(void)
{
    int cells[2] = {0, 0};
    waitgroup_notification_t notification;
    waitgroup_errgroup_t *const errors = waitgroup_errgroup_new(1);
    waitgroup_wide_t *const wide = waitgroup_wide_new();
    if (!errors || !wide || waitgroup_go(&group, add_one, &cells[0]) != 0 ||
        waitgroup_wait_for(&group, UINT64_MAX) != 0 ||
        waitgroup_notify(&group, &notification, add_one, &cells[1]) != 0 ||
        waitgroup_errgroup_go(errors, fail, NULL) != 0 || waitgroup_errgroup_wait(errors) != 7)
        return 1;
    waitgroup_errgroup_free(errors);

    waitgroup_wide_add(wide, 1);
    waitgroup_wide_done(wide);
    waitgroup_wide_wait(wide);
    waitgroup_wide_free(wide);
    return cells[0] + cells[1] == 2 && sizeof group == 12 ? 0 : 1;
}
