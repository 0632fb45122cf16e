/* What the wait group's suites share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "sync/clock.h"
#include "waitgroup.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/types.h>

#include <cmocka.h>

/* Runs a test twice, with an empty group in *state: at an address of 0 mod 8, then of 4 mod 8.
 * The group has a page to itself, which is shared with forked children. */
#define AT_BOTH_RESIDUES(test)                                                                     \
    {#test " (0 mod 8)", test, map_at_residue_0, unmap_group, NULL},                               \
    {                                                                                              \
#test " (4 mod 8)", test, map_at_residue_4, unmap_group, NULL                              \
    }
int map_at_residue_0(void **state);
int map_at_residue_4(void **state);
int unmap_group(void **state);

/* Runs a test in a process of its own, so that it has a pool of its own. */
#define IN_A_CHILD(test)                                                                           \
    {                                                                                              \
#test, run_in_child, NULL, NULL, (void *)(test)                                            \
    }
void run_in_child(void **state);

/* Makes any touch of the group's page a fault, and undoes that. */
void forbid(waitgroup_t *group);
void allow(waitgroup_t *group);

/* Runs a suite under a watchdog, so that a hang is a failure. */
#define RUN_SUITE(tests) (start_watchdog(), cmocka_run_group_tests(tests, NULL, NULL))
void start_watchdog(void);

void nap(uint64_t nanoseconds);
uint64_t cpu_time(clockid_t clock);

/* Polls until `condition` holds; fails the test after 30 seconds. */
#define EVENTUALLY(condition)                                                                      \
    for (const uint64_t give_up = deadline_after(30 * SECOND); !(condition);                       \
         nap(200 * MICROSECOND))                                                                   \
    assert_true(waitgroup_now() < give_up && "eventually: " #condition)

/* For children and other threads, where cmocka's assertions cannot be used. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
_Noreturn void check_failed(const char *condition, const char *file, int line);

pthread_t start_thread(void *(*run)(void *), void *arg);
void start_detached(void *(*run)(void *), void *arg);
void go(waitgroup_t *group, void (*fn)(void *), void *arg);
pid_t thread_id(void);
bool is_asleep(pid_t thread);
long count_switches(pid_t thread);

/* The library's own threads, and how often they have been woken or preempted in all. */
int count_library_threads(void);
long count_library_switches(void);

/* While these are set, pthread_create fails; and malloc, calloc, realloc and aligned_alloc. */
extern atomic_bool threads_fail, allocations_fail;
extern atomic_long allocations;

/* What the process has resident now. */
size_t resident_bytes(void);

/* Sanitizers and emulators add memory of their own. After a fork from a threaded process, qemu 7.2
 * and ThreadSanitizer abort on the first new thread. */
bool is_sanitized(void);
bool is_emulated(void);
void skip_unless_forks_can_start_threads(void);

void keep_to_one_cpu(void);

/* Signal only the thread that was created last: when a handler returns, qemu-i386 7.2 gives the
 * thread that one's thread-local storage. */
void on_signal(int signal, void (*handler)(int));

/* A thread in one wait on a group. */
struct waiter {
    waitgroup_t *group;
    uint64_t timeout; /* 0 for an untimed wait */
    pthread_t thread;
    atomic_int id;
    atomic_bool returned;
    int result;
    bool errno_kept;
    uint64_t elapsed, cpu;
};

/* Returns once the waiter sleeps in the kernel, or has returned. */
void start_waiter(struct waiter *waiter, waitgroup_t *group, uint64_t timeout);

/* Returns the result of its wait. */
int join_waiter(struct waiter *waiter);

/* Runs `body` in a forked child, which must exit with 0 or abort with exactly `message`. */
pid_t start_child(void (*body)(void *), void *arg);
void assert_child_succeeds(pid_t child);
void assert_aborts(void (*body)(void *), void *arg, const char *message);

#endif
