/* races [planted]: built with ThreadSanitizer against the ordinary library. It must be clean,
 * unless it is asked for the race that it can plant. */
#include <waitgroup.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

enum { THREADS = 3, ROUNDS = 60 };

struct round {
    char padding[4];
    waitgroup_t groups[2]; /* one at each residue */
};

static struct job {
    _Alignas(8) int value;
    waitgroup_t *group;
} jobs[ROUNDS][THREADS];

static bool planted;

static void *work(void *arg)
{
    struct job *const job = arg;
    job->value = 1;
    waitgroup_done(job->group);
    if (planted)
        job->value = 1;
    return NULL;
}

static void wait_in_some_form(waitgroup_t *group, int form)
{
    if (form == 0)
        waitgroup_wait(group);
    while (form == 1 && !waitgroup_try_wait(group)) {
    }
    while (form == 2 && waitgroup_wait_for(group, 20000) != 0) {
    }
}

static int run_threads(void)
{
    int total = 0;
    for (int i = 0; i < ROUNDS; i++) {
        struct round *const round = calloc(1, sizeof *round);
        waitgroup_t *const group = &round->groups[i % 2];
        pthread_t threads[THREADS];
        waitgroup_add(group, THREADS);
        for (int t = 0; t < THREADS; t++) {
            jobs[i][t].group = group;
            pthread_create(&threads[t], NULL, work, &jobs[i][t]);
        }
        wait_in_some_form(group, i % 3);
        free(round);
        for (int t = 0; t < THREADS; t++)
            total += jobs[i][t].value;
        for (int t = 0; t < THREADS; t++)
            pthread_join(threads[t], NULL);
    }
    return total;
}

/* Enough tasks to grow rings and to be stolen, each with data from before its spawn. */
static int cells[5000];

static void double_cell(void *cell)
{
    *(int *)cell *= 2;
}

static int double_cell_checked(void *cell)
{
    double_cell(cell);
    return 0;
}

static void double_cell_and_finish(void *finished)
{
    double_cell(cells);
    waitgroup_done(finished);
}

static bool run_tasks(void)
{
    enum { CELLS = sizeof cells / sizeof *cells };
    waitgroup_t group = WAITGROUP_INIT, called = WAITGROUP_INIT;
    waitgroup_notification_t notification;
    waitgroup_add(&called, 1);
    for (int i = 0; i < CELLS; i++) {
        cells[i] = i + 1;
        waitgroup_go(&group, double_cell, &cells[i]);
    }
    waitgroup_notify(&group, &notification, double_cell_and_finish, &called);
    waitgroup_wait(&called);

    waitgroup_errgroup_t *const limited = waitgroup_errgroup_new(3);
    for (int i = 0; i < CELLS; i++)
        waitgroup_errgroup_go(limited, double_cell_checked, &cells[i]);
    waitgroup_errgroup_wait(limited);
    waitgroup_errgroup_free(limited);
    return cells[0] == 8 && cells[CELLS - 1] == 4 * CELLS;
}

static waitgroup_wide_t *wide;

static void *work_wide(void *cell)
{
    waitgroup_wide_t *const group = wide;
    waitgroup_wide_add(group, 1);
    *(int *)cell = 1;
    waitgroup_wide_add(group, -2);
    return NULL;
}

static bool run_wide(void)
{
    static _Alignas(8) int cell;
    pthread_t thread;
    wide = waitgroup_wide_new();
    waitgroup_wide_add(wide, 1);
    pthread_create(&thread, NULL, work_wide, &cell);
    waitgroup_wide_wait(wide);
    waitgroup_wide_free(wide);
    const bool seen = cell == 1;
    pthread_join(thread, NULL);
    return seen;
}

static waitgroup_t signalled;

static void finish_in_handler(int signal)
{
    (void)signal;
    waitgroup_done(&signalled);
}

/* The sanitizer delivers a signal only when the waiting thread calls something that it knows. */
static void wait_for_a_handler(void)
{
    waitgroup_add(&signalled, 1);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = finish_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    waitgroup_wait(&signalled);
}

int main(int argc, char **argv)
{
    (void)argv;
    planted = argc > 1;
    wait_for_a_handler();
    return run_threads() == ROUNDS * THREADS && run_tasks() && run_wide() ? EXIT_SUCCESS
                                                                          : EXIT_FAILURE;
}
