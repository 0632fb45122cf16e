#include "stress/stress.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static _Thread_local unsigned short random_state[3];

void fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    _exit(EXIT_FAILURE);
}

void count_operations(const struct trial *trial, unsigned count)
{
    atomic_fetch_add_explicit(trial->operations, count, memory_order_relaxed);
}

bool has_time(const struct trial *trial)
{
    return waitgroup_now() < trial->deadline;
}

void seed_thread(const struct trial *trial, unsigned index)
{
    const uint64_t mixed = (trial->seed * 1024 + index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    for (int i = 0; i < 3; i++)
        random_state[i] = (unsigned short)(mixed >> (16 + 16 * i));
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)((uint64_t)nrand48(random_state) * limit >> 31);
}

void jitter(void)
{
    const uint32_t kind = random_below(256);
    if (kind == 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)random_below(300000)}, NULL);
    else if (kind < 16)
        sched_yield();
    else if (kind < 128)
        for (volatile uint32_t turns = random_below(200); turns > 0; turns--) {
        }
}

unsigned wait_somehow(waitgroup_t *group)
{
    unsigned calls = 1;
    switch (random_below(4)) {
    case 0:
        for (; !waitgroup_try_wait(group); calls++)
            sched_yield();
        break;
    case 1:
        while (waitgroup_wait_for(group, random_below(100000)) == ETIMEDOUT)
            calls++;
        break;
    default:
        waitgroup_wait(group);
    }
    return calls;
}

pthread_t start_thread(void *(*run)(void *), void *arg)
{
    /* Small stacks, so that a thousand fit a 32-bit address space. */
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(pthread_attr_init(&attributes) == 0);
    REQUIRE(pthread_attr_setstacksize(&attributes, (size_t)256 << 10) == 0);
    REQUIRE(pthread_create(&thread, &attributes, run, arg) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static struct {
    struct crew crew;
    const struct rounds *rounds;
    atomic_uint started, absent;
    bool over;
} game;

static void *play_member(void *arg)
{
    const unsigned index = (unsigned)(uintptr_t)arg;
    seed_thread(game.crew.trial, index + 1);
    for (unsigned round = 1;; round++) {
        while (game.started != round)
            sched_yield();
        if (game.over)
            return NULL;
        game.rounds->act(&game.crew, index);
        game.absent--;
    }
}

void play(const struct trial *trial, const struct rounds *rounds)
{
    pthread_t members[MOST_THREADS];
    const unsigned count = trial->threads;
    game.crew = (struct crew){.trial = trial, .group = trial->group};
    game.rounds = rounds;
    for (unsigned i = 0; i < count; i++)
        members[i] = start_thread(play_member, (void *)(uintptr_t)i);

    do {
        game.crew.round++;
        rounds->prepare(&game.crew);
        game.absent = count;
        game.started++;
        rounds->lead(&game.crew);
        while (game.absent > 0)
            sched_yield();
    } while (has_time(trial));

    game.over = true;
    game.started++;
    for (unsigned i = 0; i < count; i++)
        pthread_join(members[i], NULL);
}

void count_members(struct crew *crew)
{
    waitgroup_add(crew->group, (int32_t)crew->trial->threads);
    count_operations(crew->trial, 1 + crew->trial->threads);
}

void mark_and_finish(struct crew *crew, unsigned index)
{
    waitgroup_t *const group = crew->group;
    jitter();
    crew->marks[index] = crew->round;
    waitgroup_done(group);
}

void check_marks(struct crew *crew)
{
    for (unsigned i = 0; i < crew->trial->threads; i++)
        REQUIRE(crew->marks[i] == crew->round);
}
