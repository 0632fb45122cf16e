/* Stress for the wide group: counts move between threads while waiters gather them. */
#include "stress/stress.h"

static waitgroup_wide_t *wide;
static atomic_int parcels; /* adds whose done any member may make */

static void count_members_wide(struct crew *crew)
{
    if (!wide)
        wide = waitgroup_wide_new();
    REQUIRE(wide);
    waitgroup_wide_add(wide, (int32_t)crew->trial->threads);
}

/* The parcel taken is as likely another thread's as this one's. */
static void pass_parcels(struct crew *crew, unsigned index)
{
    waitgroup_wide_t *const group = wide;
    const uint32_t burst = random_below(3000);
    for (uint32_t i = 0; i < burst; i++) {
        waitgroup_wide_add(group, 1);
        if (i % 16 == 0) {
            parcels++;
            jitter();
            REQUIRE(parcels-- > 0);
        }
        waitgroup_wide_done(group);
    }
    count_operations(crew->trial, 2 * burst + 1);
    crew->marks[index] = crew->round;
    waitgroup_wide_done(group);
}

/* Each try and each timeout is a switch to gathered counting and back. */
static void gather_often(struct crew *crew)
{
    bool over = false;
    for (uint32_t tries = random_below(20); tries > 0 && !over; tries--, jitter())
        over = random_below(2) ? waitgroup_wide_try_wait(wide)
                               : waitgroup_wide_wait_for(wide, random_below(20000)) == 0;
    if (!over)
        waitgroup_wide_wait(wide);
    check_marks(crew);
    if (random_below(2)) {
        waitgroup_wide_free(wide);
        wide = NULL;
    }
}

static const char *moves(const struct trial *trial)
{
    play(trial, &(struct rounds){count_members_wide, pass_parcels, gather_often});
    waitgroup_wide_free(wide);
    return NULL;
}

static void *add_two_and_exit(void *group)
{
    waitgroup_wide_add(group, 2);
    return NULL;
}

static void *finish_and_exit(void *group)
{
    waitgroup_wide_done(group);
    return NULL;
}

/* Threads exit with counts outstanding, also while a waiter gathers. */
static const char *exits(const struct trial *trial)
{
    do {
        waitgroup_wide_t *const group = waitgroup_wide_new();
        REQUIRE(group);
        pthread_join(start_thread(add_two_and_exit, group), NULL);
        const pthread_t first = start_thread(finish_and_exit, group);
        jitter();
        REQUIRE(!waitgroup_wide_try_wait(group));
        const pthread_t second = start_thread(finish_and_exit, group);
        jitter();
        waitgroup_wide_wait(group);
        waitgroup_wide_free(group);
        pthread_join(first, NULL);
        pthread_join(second, NULL);
        count_operations(trial, 5);
    } while (has_time(trial));
    return NULL;
}

const struct scenario wide_scenarios[] = {
    {"wide", moves},
    {"wide-exits", exits},
    {NULL, NULL},
};
