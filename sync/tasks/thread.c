#include "sync/tasks/thread.h"

#include "sync/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum state { STATE_UNKNOWN, STATE_RUNNABLE, STATE_ASLEEP };

#ifdef __linux__

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

void waitgroup_name_thread(const char *name)
{
    prctl(PR_SET_NAME, name);
}

static bool get_affinity(long id, struct cpu_mask *mask)
{
    const int saved = errno;
    const bool done = sched_getaffinity((pid_t)id, sizeof *mask, (cpu_set_t *)mask) == 0;
    errno = saved;
    return done;
}

/* An empty mask is refused, and changes nothing. */
static bool set_affinity(long id, const struct cpu_mask *mask)
{
    const int saved = errno;
    const bool done = sched_setaffinity((pid_t)id, sizeof *mask, (const cpu_set_t *)mask) == 0;
    errno = saved;
    return done;
}

/* The main thread's mask stands for the process; the caller's may be narrow for its own ends. */
uint32_t waitgroup_find_cpus(struct cpu_mask *mask)
{
    return get_affinity(getpid(), mask) ? (uint32_t)CPU_COUNT_S(sizeof *mask, (cpu_set_t *)mask)
                                        : 1;
}

void waitgroup_use_cpus(const struct cpu_mask *mask)
{
    set_affinity(0, mask);
}

bool waitgroup_steer(const struct probe *probe, enum placement placement, struct cpu_mask *usual)
{
    if (placement == PLACE_ANYWHERE || !get_affinity(probe->id, usual))
        return false;
    const size_t word_bits = 8 * sizeof *usual->bits,
                 words = sizeof usual->bits / sizeof *usual->bits;
    const size_t cpu = (size_t)sched_getcpu();
    struct cpu_mask narrow;
    for (size_t i = 0; i < words; i++) {
        const unsigned long here = i == cpu / word_bits ? 1UL << cpu % word_bits : 0;
        narrow.bits[i] = usual->bits[i] & (placement == PLACE_HERE ? here : ~here);
    }
    return set_affinity(probe->id, &narrow);
}

struct stack waitgroup_find_stack(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack){(uintptr_t)low, (uintptr_t)low + size};
}

static long own_thread_id(void)
{
    return syscall(SYS_gettid);
}

/* The state follows the name, which is in brackets and may itself hold any character. */
static enum state state_of(long id)
{
    char path[48], line[64];
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", id);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return STATE_UNKNOWN;
    const ssize_t length = read(file, line, sizeof line - 1);
    close(file);
    line[length > 0 ? length : 0] = '\0';
    const char *const name_end = strrchr(line, ')');
    if (!name_end)
        return STATE_UNKNOWN;
    return strncmp(name_end, ") R", 3) == 0 ? STATE_RUNNABLE : STATE_ASLEEP;
}

#else

void waitgroup_name_thread(const char *name)
{
    (void)name;
}

void waitgroup_use_cpus(const struct cpu_mask *mask)
{
    (void)mask;
}

bool waitgroup_steer(const struct probe *probe, enum placement placement, struct cpu_mask *usual)
{
    (void)probe, (void)placement, (void)usual;
    return false;
}

uint32_t waitgroup_find_cpus(struct cpu_mask *mask)
{
    (void)mask;
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

struct stack waitgroup_find_stack(void)
{
    return (struct stack){0, 0};
}

static long own_thread_id(void)
{
    return 0;
}

static enum state state_of(long id)
{
    (void)id;
    return STATE_UNKNOWN;
}

#endif

int waitgroup_start_thread(void *(*run)(void *), void *arg, size_t stack)
{
    /* The effect of blocking a signal that a thread raises by its own fault is undefined. */
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);

    const int saved = errno;
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error == 0) {
        pthread_t thread;
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        if (stack != 0)
            error = pthread_attr_setstacksize(&attributes, stack);
        pthread_sigmask(SIG_BLOCK, &blocked, &before);
        if (error == 0)
            error = pthread_create(&thread, &attributes, run, arg);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        pthread_attr_destroy(&attributes);
    }
    errno = saved;
    return error;
}

void waitgroup_aim_probe(struct probe *probe)
{
    *probe = (struct probe){.id = own_thread_id(), .time = waitgroup_now()};
    pthread_getcpuclockid(pthread_self(), &probe->clock);
}

/* A thread that has used little CPU is blocked, unless it is only waiting for its turn. Where the
 * kernel does not say which, it takes a span in which any runnable thread would have had one. */
bool waitgroup_is_blocked(struct probe *probe)
{
    struct timespec clock = {0, 0};
    clock_gettime(probe->clock, &clock);
    const uint64_t cpu_time = (uint64_t)clock.tv_sec * SECOND + (uint64_t)clock.tv_nsec;
    const uint64_t used = cpu_time - probe->cpu_time;
    const uint64_t span = waitgroup_now() - probe->time;

    const enum state state = 4 * used >= span ? STATE_RUNNABLE : state_of(probe->id);
    if (state == STATE_UNKNOWN && span < 20 * MILLISECOND)
        return probe->blocked;
    probe->blocked = state == STATE_UNKNOWN ? 50 * used < span : state == STATE_ASLEEP;
    probe->time += span;
    probe->cpu_time = cpu_time;
    return probe->blocked;
}
