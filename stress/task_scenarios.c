/* Stress for tasks, groups with errors and notification. */
#include "stress/stress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Pool threads have no seed of their own, so each task carries its randomness. */
static uint32_t scramble(uint32_t value)
{
    value = (value ^ value >> 15) * 0x9e3779b1U + 1;
    return value ^ value >> 13;
}

static void block_rarely(uint32_t random)
{
    if (random % 1024 == 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(random % 2000000)}, NULL);
}

/* ---- Many spawners, one group ---- */

enum { MOST_TASKS = 300 };
static unsigned task_marks[MOST_THREADS][MOST_TASKS], task_counts[MOST_THREADS];

static void mark_task(void *mark)
{
    block_rarely(scramble(++*(unsigned *)mark + (uint32_t)(uintptr_t)mark));
}

/* Spawners wait too, so that several threads help with one group. */
static void spawn_a_burst(struct crew *crew, unsigned index)
{
    task_counts[index] = random_below(MOST_TASKS);
    for (unsigned i = 0; i < task_counts[index]; i++) {
        task_marks[index][i] = crew->round;
        REQUIRE(waitgroup_go(crew->group, mark_task, &task_marks[index][i]) == 0);
    }
    count_operations(crew->trial, 1 + task_counts[index]);
    waitgroup_done(crew->group);
    if (random_below(2))
        wait_somehow(crew->group);
}

static void check_bursts(struct crew *crew)
{
    count_operations(crew->trial, wait_somehow(crew->group));
    for (unsigned member = 0; member < crew->trial->threads; member++)
        for (unsigned i = 0; i < task_counts[member]; i++)
            REQUIRE(task_marks[member][i] == crew->round + 1);
}

static const char *tasks(const struct trial *trial)
{
    play(trial, &(struct rounds){count_members, spawn_a_burst, check_bursts});
    return NULL;
}

/* ---- Trees of nested groups, each freed after its wait ---- */

struct node {
    uint32_t random;
    unsigned size; /* on entry; a finished node has counted the same number again */
    unsigned counted;
};

static void grow(void *arg)
{
    struct node *const node = arg;
    const unsigned left = (node->size - 1) * (node->random % 101) / 100;
    struct node children[] = {{scramble(node->random), left, 0},
                              {scramble(~node->random), node->size - 1 - left, 0}};
    waitgroup_t *const groups = calloc(2, sizeof *groups);
    REQUIRE(groups);
    waitgroup_t *const group = &groups[node->random % 2];
    for (int i = 0; i < 2; i++)
        if (children[i].size > 0)
            REQUIRE(waitgroup_go(group, grow, &children[i]) == 0);
    block_rarely(node->random);
    if (node->random % 200 == 1)
        REQUIRE(waitgroup_wait_for(group, UINT64_MAX) == 0);
    waitgroup_wait(group);
    memset(groups, 0xff, 2 * sizeof *groups);
    free(groups);
    node->counted = 1 + children[0].counted + children[1].counted;
}

static const char *trees(const struct trial *trial)
{
    do {
        struct node root = {random_below(UINT32_MAX), 1 + random_below(2000), 0};
        REQUIRE(waitgroup_go(trial->group, grow, &root) == 0);
        wait_somehow(trial->group);
        REQUIRE(root.counted == root.size);
        count_operations(trial, 2 * root.size);
    } while (has_time(trial));
    return NULL;
}

static const char *capped(const struct trial *trial)
{
    /* No task here makes a timed wait, which could need a thread that the cap denies. */
    REQUIRE(waitgroup_set_max_threads(1 + random_below(3)) == 0);
    return tasks(trial);
}

/* ---- Groups with errors ---- */

static struct {
    waitgroup_errgroup_t *group;
    unsigned limit;
    atomic_uint running, spawned, finished;
} batch;

enum { THE_ERROR = 17 };

static int run_in_batch(void *arg);

static void spawn_in_batch(uint32_t random)
{
    const int error = (random % 5 ? waitgroup_errgroup_go : waitgroup_errgroup_try_go)(
        batch.group, run_in_batch, (void *)(uintptr_t)random);
    REQUIRE(error == 0 || (error == EBUSY && random % 5 == 0));
    batch.spawned += error == 0;
}

static int run_in_batch(void *arg)
{
    const uint32_t random = (uint32_t)(uintptr_t)arg;
    REQUIRE(++batch.running <= batch.limit || batch.limit == 0);
    if (random % 3 == 0)
        spawn_in_batch(scramble(random));
    block_rarely(random);
    batch.running--;
    return ++batch.finished == 50 ? THE_ERROR : 0;
}

static const char *errors(const struct trial *trial)
{
    do {
        batch.limit = random_below(6);
        batch.group = waitgroup_errgroup_new(batch.limit);
        REQUIRE(batch.group);
        batch.spawned = batch.finished = 0;
        for (uint32_t left = random_below(80); left > 0; left--)
            spawn_in_batch(random_below(UINT32_MAX));
        const int error = waitgroup_errgroup_wait(batch.group);
        REQUIRE(batch.finished == batch.spawned);
        REQUIRE(error == (batch.finished >= 50 ? THE_ERROR : 0));
        REQUIRE(waitgroup_errgroup_cancelled(batch.group) == (error != 0));
        waitgroup_errgroup_free(batch.group);
        count_operations(trial, 1 + batch.finished);
    } while (has_time(trial));
    return NULL;
}

/* ---- Notification, racing the last done and a cancel ---- */

static atomic_uint callbacks;

static void check_and_count(void *crew)
{
    check_marks(crew);
    callbacks++;
}

static void notify_or_cancel(struct crew *crew)
{
    waitgroup_notification_t notification;
    const unsigned before = callbacks;
    jitter();
    REQUIRE(waitgroup_notify(crew->group, &notification, check_and_count, crew) == 0);
    jitter();
    const bool cancelled = random_below(2) && waitgroup_notify_cancel(&notification);
    if (cancelled)
        wait_somehow(crew->group);
    while (!cancelled && callbacks == before)
        sched_yield();
    REQUIRE(callbacks == before + !cancelled);
    count_operations(crew->trial, 1);
}

static const char *notify(const struct trial *trial)
{
    play(trial, &(struct rounds){count_members, mark_and_finish, notify_or_cancel});
    return NULL;
}

const struct scenario task_scenarios[] = {
    {"tasks", tasks},   {"trees", trees},   {"capped", capped},
    {"errors", errors}, {"notify", notify}, {NULL, NULL},
};
