/* What a 64-bit atomic does at byte 60 of a cache line, and what a wait group does there. */
#include "stress/alignment/probe.h"
#include "sync/clock.h"
#include "sync/slots.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Alignas(64) uint32_t two_lines[32];

static waitgroup_t *group_at_60(void)
{
    return (waitgroup_t *)&two_lines[15];
}

/* The compiler must not see that this is misaligned, or it would not emit the atomic. */
static atomic64_t *word_at_60(void)
{
    void *volatile const address = &two_lines[15];
    return address;
}

/* Tears show reliably only between two CPUs. */
static bool pin_to_allowed_cpu(int index)
{
    cpu_set_t allowed, one;
    if (sched_getaffinity(getppid(), sizeof allowed, &allowed) != 0)
        return false;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            return sched_setaffinity(0, sizeof one, &one) == 0;
    }
    return false;
}

static atomic_bool writing;

/* Relaxed loads and stores take no lock, so this causes no split locks. */
static void *write_zeros_and_ones(void *cell)
{
    pin_to_allowed_cpu(0);
    for (uint64_t value = 0; writing; value = ~value)
        __atomic_store_n((atomic64_t *)cell, value, __ATOMIC_RELAXED);
    return NULL;
}

static void read_while_written(const char *what, atomic64_t *cell)
{
    pthread_t writer;
    unsigned long reads = 0, torn = 0;
    memset(two_lines, 0, sizeof two_lines);
    writing = true;
    if (pthread_create(&writer, NULL, write_zeros_and_ones, cell) != 0)
        abort();
    for (const uint64_t end = deadline_after(300 * MILLISECOND); waitgroup_now() < end;) {
        for (int i = 0; i < 10000; i++, reads++) {
            const uint64_t value = __atomic_load_n(cell, __ATOMIC_RELAXED);
            torn += value != 0 && value != UINT64_MAX;
        }
    }
    writing = false;
    pthread_join(writer, NULL);

    printf("      %-34s", what);
    if (torn > 0)
        printf("%lu of %lu reads were torn\n", torn, reads);
    else
        printf("no tear in %lu reads\n", reads);
}

void count_torn_reads(void)
{
    if (!pin_to_allowed_cpu(1))
        puts("      (with only one CPU, tears are unlikely)");
    read_while_written("a uint64_t at byte 60:", word_at_60());
    read_while_written("the word of a group at byte 60:", word_of(group_at_60()));
}

static double time_locked_adds(atomic64_t *cell, int count)
{
    const uint64_t start = waitgroup_now();
    for (int i = 0; i < count; i++)
        fetch_add64(cell, 1);
    return (double)(waitgroup_now() - start) / count;
}

void time_split_locks(void)
{
    /* Few, because each one stalls every core of the host. */
    enum { SPLIT_LOCKS = 100 };
    const double aligned = time_locked_adds(word_of(group_at_60()), 1000000);
    const double split = time_locked_adds(word_at_60(), SPLIT_LOCKS);
    printf("      %-34s%.0f ns, %.0f times as long (mean of %d)\n", "a uint64_t at byte 60:", split,
           split / aligned, SPLIT_LOCKS);
    printf("      %-34s%.1f ns\n", "the word of a group at byte 60:", aligned);
}

static void add_to_the_word(void)
{
    fetch_add64(word_at_60(), 1);
}

static void use_the_group(void)
{
    waitgroup_add(group_at_60(), 1);
    waitgroup_done(group_at_60());
    waitgroup_wait(group_at_60());
}

static void try_in_child(const char *what, void (*action)(void))
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO); /* qemu would announce the signal too */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        action();
        _exit(EXIT_SUCCESS);
    }
    int status;
    if (waitpid(child, &status, 0) != child)
        abort();
    if (WIFSIGNALED(status))
        printf("      %-34skilled by %s (%s)\n", what,
               WTERMSIG(status) == SIGBUS ? "SIGBUS" : "a signal", strsignal(WTERMSIG(status)));
    else
        printf("      %-34sno fault\n", what);
}

void provoke_fault(void)
{
    try_in_child("adding to a uint64_t at byte 60:", add_to_the_word);
    try_in_child("add, done and wait at byte 60:", use_the_group);
}
