/* A libuv loop keeps ticking while tasks run, and hears when they are done. Link with -luv. */
#include <waitgroup.h>

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum { TASKS = 20 };

static int squares[TASKS], ticks;
static uv_timer_t timer;
static uv_async_t wake_up;

static void square_slowly(void *cell)
{
    uv_sleep(100);
    *(int *)cell *= *(int *)cell;
}

static void on_tick(uv_timer_t *handle)
{
    (void)handle;
    ticks++;
}

/* On the library's thread, where uv_async_send is the one libuv call allowed. */
static void on_zero(void *handle)
{
    uv_async_send(handle);
}

/* Back on the loop's thread. */
static void on_wake_up(uv_async_t *handle)
{
    int sum = 0;
    for (int i = 0; i < TASKS; i++)
        sum += squares[i];
    printf("the squares add up to %d; the loop ticked %d times meanwhile\n", sum, ticks);
    uv_close((uv_handle_t *)handle, NULL);
    uv_close((uv_handle_t *)&timer, NULL);
}

int main(void)
{
    static waitgroup_t group;
    static waitgroup_notification_t notification;
    uv_loop_t *const loop = uv_default_loop();
    uv_async_init(loop, &wake_up, on_wake_up);
    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, on_tick, 0, 10);

    for (int i = 0; i < TASKS; i++) {
        squares[i] = i + 1;
        if (waitgroup_go(&group, square_slowly, &squares[i]) != 0)
            return EXIT_FAILURE;
    }
    if (waitgroup_notify(&group, &notification, on_zero, &wake_up) != 0)
        return EXIT_FAILURE;
    uv_run(loop, UV_RUN_DEFAULT);
    return uv_loop_close(loop) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
