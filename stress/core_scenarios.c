/* Stress for the wait group itself. */
#include "stress/stress.h"
#include "sync/slots.h"
#include "tests/programs/partner.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* ---- Fan-out and fan-in ---- */

static void wait_for_marks(struct crew *crew)
{
    count_operations(crew->trial, wait_somehow(crew->group));
    check_marks(crew);
}

static const char *fan(const struct trial *trial)
{
    play(trial, &(struct rounds){count_members, mark_and_finish, wait_for_marks});
    return NULL;
}

static const char *one_cpu(const struct trial *trial)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    return fan(trial);
}

/* ---- Many waiters ---- */

static void count_leader(struct crew *crew)
{
    waitgroup_add(crew->group, 1);
    count_operations(crew->trial, 2);
}

static void wait_for_notice(struct crew *crew, unsigned index)
{
    (void)index;
    jitter();
    count_operations(crew->trial, wait_somehow(crew->group));
    REQUIRE(crew->notice == crew->round);
}

static void post_notice(struct crew *crew)
{
    for (unsigned i = 0; i < crew->trial->threads; i++)
        jitter();
    crew->notice = crew->round;
    waitgroup_done(crew->group);
}

static const char *waiters(const struct trial *trial)
{
    play(trial, &(struct rounds){count_leader, wait_for_notice, post_notice});
    return NULL;
}

/* ---- Immediate reuse ---- */

enum { REUSES = 50 };
static atomic_uint opened, closed, returns;

static void open_first(struct crew *crew)
{
    waitgroup_add(crew->group, 1);
    opened = 1;
    closed = 0;
}

static void wait_through_reuse(struct crew *crew, unsigned index)
{
    (void)index;
    for (unsigned seen; (seen = opened) <= REUSES; jitter()) {
        waitgroup_wait(crew->group);
        REQUIRE(closed >= seen);
        returns++;
        count_operations(crew->trial, 1);
    }
}

static void close_and_reopen(struct crew *crew)
{
    const uint64_t waiters_flag = 2;
    for (unsigned i = 1; i <= REUSES; i++) {
        jitter();
        const bool joined = load64(word_of(crew->group)) & waiters_flag;
        const unsigned before = returns;
        closed = i;
        waitgroup_done(crew->group);
        if (i < REUSES)
            waitgroup_add(crew->group, 1);
        opened = i + 1;
        /* A waiter that had joined must return although the next round is open. */
        while (joined && returns == before)
            sched_yield();
        count_operations(crew->trial, 2);
    }
}

static const char *reuse(const struct trial *trial)
{
    play(trial, &(struct rounds){open_first, wait_through_reuse, close_and_reopen});
    return NULL;
}

/* ---- Adds racing waits ---- */

static void add_and_finish_often(struct crew *crew)
{
    unsigned calls = 0;
    for (uint32_t burst = random_below(2000); burst > 0; burst--) {
        const int32_t amount = 1 + (int32_t)(burst % 3);
        waitgroup_add(crew->group, amount);
        waitgroup_add(crew->group, 1 - amount);
        waitgroup_done(crew->group);
        calls += 3;
    }
    count_operations(crew->trial, calls);
}

/* The second burst runs with nothing held, so the counter keeps crossing zero. */
static void add_around_the_mark(struct crew *crew, unsigned index)
{
    add_and_finish_often(crew);
    mark_and_finish(crew, index);
    add_and_finish_often(crew);
}

static const char *adds(const struct trial *trial)
{
    play(trial, &(struct rounds){count_members, add_around_the_mark, wait_for_marks});
    REQUIRE(waitgroup_try_wait(trial->group));
    return NULL;
}

/* ---- Timeouts racing the last done ---- */

static void time_out_until_marked(struct crew *crew)
{
    for (int result = ETIMEDOUT; result != 0; count_operations(crew->trial, 1)) {
        const uint64_t deadline = deadline_after(random_below(30000));
        result = waitgroup_wait_until(crew->group, deadline);
        REQUIRE(result == 0 || (result == ETIMEDOUT && waitgroup_now() >= deadline));
    }
    check_marks(crew);
}

static const char *timeouts(const struct trial *trial)
{
    play(trial, &(struct rounds){count_members, mark_and_finish, time_out_until_marked});
    return NULL;
}

/* ---- Unmap after wait ---- */

static void map_and_count(struct crew *crew)
{
    char *const page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, crew->trial->file, 0);
    REQUIRE(page != MAP_FAILED);
    crew->group = (waitgroup_t *)(page + crew->trial->offset);
    waitgroup_init(crew->group);
    count_members(crew);
}

/* The page stays unmapped until the roll call shows that every done has returned. */
static void wait_and_unmap(struct crew *crew)
{
    wait_for_marks(crew);
    REQUIRE(munmap((char *)crew->group - crew->trial->offset, PAGE) == 0);
}

static const char *unmap(const struct trial *trial)
{
    play(trial, &(struct rounds){map_and_count, mark_and_finish, wait_and_unmap});
    return NULL;
}

/* ---- Signal storms ---- */

static waitgroup_t *handlers_group;
static pthread_t storm_target;
static atomic_bool storm_raging;

static void count_in_handler(int signal)
{
    (void)signal;
    if (handlers_group) {
        waitgroup_add(handlers_group, 1);
        waitgroup_done(handlers_group);
    }
}

/* The target is the last member, which is the newest thread: when a handler returns, qemu-i386 7.2
 * gives its thread the thread-local storage of the newest one. */
static void finish_and_wait_in_the_storm(struct crew *crew, unsigned index)
{
    if (index + 1 < crew->trial->threads) {
        mark_and_finish(crew, index);
        return;
    }
    storm_target = pthread_self();
    storm_raging = true;
    errno = EDOM;
    for (int i = 0; i < 100; i++) {
        waitgroup_add(crew->group, 1);
        waitgroup_done(crew->group);
    }
    crew->marks[index] = crew->round;
    waitgroup_done(crew->group);
    wait_for_marks(crew);
    REQUIRE(errno == EDOM && crew->notice == crew->round);
    storm_raging = false;
    count_operations(crew->trial, 200);
}

static void count_everyone(struct crew *crew)
{
    count_members(crew);
    count_leader(crew);
}

static void raise_a_storm(struct crew *crew)
{
    while (!storm_raging)
        sched_yield();
    for (uint32_t left = random_below(30); left > 0; left--, jitter())
        pthread_kill(storm_target, SIGUSR1);
    crew->notice = crew->round;
    waitgroup_done(crew->group);
    for (int left = 5; left > 0 && storm_raging; left--, jitter())
        pthread_kill(storm_target, SIGUSR1);
}

static const char *signals(const struct trial *trial)
{
    /* Only a build that can share a group may count in a handler. */
    waitgroup_t probe;
    handlers_group = waitgroup_init_shared(&probe) == 0 ? trial->group : NULL;
    REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_in_handler}, NULL) == 0);
    play(trial, &(struct rounds){count_everyone, finish_and_wait_in_the_storm, raise_a_storm});
    return NULL;
}

/* ---- A thousand threads ---- */

enum { CROWD = 1000 };

static struct {
    waitgroup_t *gate;
    waitgroup_t finished;
    unsigned round, marks[CROWD];
} crowd;

static void *pass_the_gate(void *mark)
{
    waitgroup_wait(crowd.gate);
    *(unsigned *)mark = crowd.round;
    waitgroup_done(&crowd.finished);
    return NULL;
}

static const char *thousand(const struct trial *trial)
{
    static pthread_t threads[CROWD];
    crowd.gate = trial->group;
    do {
        waitgroup_add(crowd.gate, 1);
        for (int i = 0; i < CROWD; i++) {
            waitgroup_add(&crowd.finished, 1);
            threads[i] = start_thread(pass_the_gate, &crowd.marks[i]);
            count_operations(trial, 3);
        }
        crowd.round++;
        waitgroup_done(crowd.gate);
        waitgroup_wait(&crowd.finished);
        for (int i = 0; i < CROWD; i++)
            REQUIRE(crowd.marks[i] == crowd.round);
        for (int i = 0; i < CROWD; i++)
            pthread_join(threads[i], NULL);
    } while (has_time(trial));
    return NULL;
}

/* ---- Two processes ---- */

static const char *processes(const struct trial *trial)
{
    struct exchange *const exchange = (struct exchange *)trial->group;
    if (waitgroup_init_shared(&exchange->asked) || waitgroup_init_shared(&exchange->answered))
        return "this build cannot share a group";
    waitgroup_add(&exchange->asked, 1);
    const pid_t partner = fork();
    if (partner == 0)
        become_partner(trial->file, trial->offset);

    uint32_t request = GOODBYE;
    do {
        jitter();
        ask(exchange, ++request);
        count_operations(trial, 5 + wait_somehow(&exchange->answered));
        REQUIRE(exchange->reply == ~request);
    } while (has_time(trial) && request < UINT32_MAX);

    int status;
    ask(exchange, GOODBYE);
    REQUIRE(waitpid(partner, &status, 0) == partner && status == 0);
    if (trial->offset == 0)
        printf("  (a %zu-bit and a %u-bit process)\n", 8 * sizeof(void *),
               (unsigned)exchange->partner_bits);
    return NULL;
}

const struct scenario core_scenarios[] = {
    {"fan", fan},           {"waiters", waiters},     {"reuse", reuse},     {"adds", adds},
    {"timeouts", timeouts}, {"unmap", unmap},         {"signals", signals}, {"thousand", thousand},
    {"one-cpu", one_cpu},   {"processes", processes}, {NULL, NULL},
};
