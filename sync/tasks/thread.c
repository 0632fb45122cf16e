#include "sync/tasks/thread.h"

#include "sync/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#ifdef __linux__

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Room for the most CPUs that a kernel can be built for: a smaller mask would be refused. */
typedef cpu_set_t cpu_mask_t[8192 / CPU_SETSIZE];

/* The main thread's mask stands for the process; the caller's may be pinned for its own ends. */
static bool find_process_cpus(cpu_mask_t mask)
{
    return sched_getaffinity(getpid(), sizeof(cpu_mask_t), mask) == 0;
}

bool waitgroup_steer(const struct probe *probe, enum placement placement)
{
    cpu_mask_t mask;
    const int saved = errno;
    const int cpu = sched_getcpu();
    bool steered = placement != PLACE_ANYWHERE && cpu >= 0 && find_process_cpus(mask);
    if (steered) {
        CPU_CLR_S((size_t)cpu, sizeof mask, mask);
        if (placement == PLACE_HERE) {
            CPU_ZERO_S(sizeof mask, mask);
            CPU_SET_S((size_t)cpu, sizeof mask, mask);
        }
        steered = sched_setaffinity((pid_t)probe->id, sizeof mask, mask) == 0;
    }
    errno = saved;
    return steered;
}

void waitgroup_unsteer(void)
{
    cpu_mask_t mask;
    if (find_process_cpus(mask))
        sched_setaffinity(0, sizeof mask, mask);
}

void waitgroup_adopt_thread(const char *name)
{
    prctl(PR_SET_NAME, name);
    waitgroup_unsteer();
}

uint32_t waitgroup_count_cpus(void)
{
    cpu_mask_t mask;
    return find_process_cpus(mask) ? (uint32_t)CPU_COUNT_S(sizeof mask, mask) : 1;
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
static bool wants_a_cpu(long id)
{
    char path[48], line[64];
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", id);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, line, sizeof line - 1);
    close(file);
    line[length > 0 ? length : 0] = '\0';
    const char *const name_end = strrchr(line, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

#else

void waitgroup_adopt_thread(const char *name)
{
    (void)name;
}

bool waitgroup_steer(const struct probe *probe, enum placement placement)
{
    (void)probe, (void)placement;
    return false;
}

void waitgroup_unsteer(void)
{
}

uint32_t waitgroup_count_cpus(void)
{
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

static bool wants_a_cpu(long id)
{
    (void)id;
    return false;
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

/* A thread that has used little CPU is blocked, unless the kernel says that it is only waiting for
 * its turn. Where the kernel does not say, more threads are the safe error. */
bool waitgroup_is_blocked(struct probe *probe)
{
    struct timespec used = {0, 0};
    clock_gettime(probe->clock, &used);
    const struct probe last = *probe;
    probe->time = waitgroup_now();
    probe->cpu_time = (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
    const bool busy = 4 * (probe->cpu_time - last.cpu_time) >= probe->time - last.time;
    return !busy && !wants_a_cpu(probe->id);
}
