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
    signal(SIGALRM, finish_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    waitgroup_wait(&signalled);
}

int main(int argc, char **argv)
{
    (void)argv;
    planted = argc > 1;
    wait_for_a_handler();
    return run_threads() == ROUNDS * THREADS ? EXIT_SUCCESS : EXIT_FAILURE;
}
