/* The counting and waiting workloads, built once for each header in bench/groups/.
 *
 * A header gives group_t, group_init and group_done, and where its library can: group_add
 * (HAS_ADD) and group_wait (HAS_WAIT). Some peers are one-shot, so no group is reused. */
#include "bench/bench.h"

#include PEER

enum { OPERATIONS = 4000000 };

/* Two cache lines, because some processors fetch them in pairs. */
struct padded {
    __attribute__((aligned(128))) group_t group;
};

static struct padded *new_groups(long length, int32_t count)
{
    void *memory;
    require(posix_memalign(&memory, 128, (size_t)length * sizeof(struct padded)) == 0, "memory");
    struct padded *const groups = (struct padded *)memory;
    for (long i = 0; i < length; i++)
        group_init(&groups[i].group, count);
    return groups;
}

static struct padded *counted;

static void count_down(long index)
{
    (void)index;
    group_t *const group = &counted->group;
    for (long i = 0; i < OPERATIONS; i++)
        group_done(group);
}

/* Nanoseconds per done, over all threads. */
static double done(long threads, long unused)
{
    (void)unused;
    counted = new_groups(1, (int32_t)(threads * OPERATIONS));
    return time_threads(threads, count_down) / (double)(threads * OPERATIONS);
}

#ifdef HAS_ADD
static void count_up_and_down(long index)
{
    (void)index;
    group_t *const group = &counted->group;
    for (long i = 0; i < OPERATIONS / 2; i++) {
        group_add(group, 1);
        group_done(group);
    }
}

/* Nanoseconds per add and done, over all threads. */
static double pair(long threads, long unused)
{
    (void)unused;
    counted = new_groups(1, 0);
    return time_threads(threads, count_up_and_down) / ((double)threads * OPERATIONS / 2);
}
#endif

#ifdef HAS_WAIT
#ifndef GATE_PER_WORKER
#define GATE_PER_WORKER 0
#endif

static struct {
    long rounds, work, gates_per_round;
    struct padded *gates, *finishes;
    double worked;
    bool crowded;
} game;

static void *play_worker(void *arg)
{
    const long index = (long)(intptr_t)arg;
    double worked = 0;
    for (long round = 0; round < game.rounds; round++) {
        group_wait(&game.gates[round * game.gates_per_round + index * GATE_PER_WORKER].group);
        worked += work_for(game.work);
        group_done(&game.finishes[round].group);
    }
    if (index == 0)
        game.worked = worked;
    return NULL;
}

/* Open a gate, let the workers work, wait for them. Microseconds per round; with one worker, its
 * work is taken off. */
static double gate(long workers, long work)
{
    game.rounds = 100000000 / (workers * (work + 10000));
    game.work = work;
    game.crowded = workers >= usable_cpus();
    game.gates_per_round = GATE_PER_WORKER ? workers : 1;
    game.gates = new_groups(game.rounds * game.gates_per_round, 1);
    game.finishes = new_groups(game.rounds, (int32_t)workers);
    pthread_t *const threads = (pthread_t *)calloc((size_t)workers, sizeof *threads);
    require(threads != NULL, "memory");
    for (long i = 0; i < workers; i++)
        threads[i] = start_thread(play_worker, (void *)(intptr_t)i);
    sleep_for(2000000);

    const double start = now_ns();
    for (long round = 0; round < game.rounds; round++) {
        for (long i = 0; i < game.gates_per_round; i++)
            group_done(&game.gates[round * game.gates_per_round + i].group);
        group_wait(&game.finishes[round].group);
    }
    const double elapsed = now_ns() - start;

    for (long i = 0; i < workers; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return (elapsed - (workers == 1 ? game.worked : 0)) / (double)game.rounds / 1000;
}

static void *finish_slowly(void *arg)
{
    for (long round = 0; round < game.rounds; round++) {
        sleep_for(game.work);
        group_done(&game.finishes[round].group);
    }
    return arg;
}

/* Microseconds of the waiter's CPU per long wait. */
static double burn(long rounds, long duration)
{
    game.rounds = rounds;
    game.work = duration;
    game.finishes = new_groups(rounds, 1);
    const pthread_t finisher = start_thread(finish_slowly, NULL);
    const double start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (long round = 0; round < rounds; round++)
        group_wait(&game.finishes[round].group);
    const double used = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    pthread_join(finisher, NULL);
    return used / (double)rounds / 1000;
}
#endif

int main(int argc, char **argv)
{
    static const struct workload workloads[] = {
        {"done", done},
#ifdef HAS_ADD
        {"pair", pair},
#endif
#ifdef HAS_WAIT
        {"gate", gate}, {"burn", burn},
#endif
        {NULL, NULL},
    };
    return run_workload(workloads, argc, argv);
}
