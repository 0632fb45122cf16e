/* Parking on Linux: futex(2). */
#include "sync/clock.h"
#include "sync/fatal.h"
#include "sync/park.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From the kernel's ABI; musl ships no <linux/futex.h>. */
enum { OP_WAKE = 1, OP_WAIT_BITSET = 9, OP_PRIVATE = 128, ANY_BITSET = -1 };

/* The timeout has the kernel's layout, not libc's: with _TIME_BITS=64 the two differ, and the
 * kernel would read every deadline as past. The newest 32-bit ports have only the 64-bit call. */
#ifndef SYS_futex
#define SYS_futex SYS_futex_time64
#endif

#if defined(__x86_64__) || SYS_futex == SYS_futex_time64
typedef int64_t futex_time_t;
#else
typedef long futex_time_t;
#endif

/* Returns 0 or an errno value. */
static int futex(const atomic32_t *cell, int op, bool shared, uint32_t value,
                 const futex_time_t *timeout)
{
    const int saved = errno;
    const long result =
        syscall(SYS_futex, cell, shared ? op : op | OP_PRIVATE, value, timeout, NULL, ANY_BITSET);
    const int error = result < 0 ? errno : 0;
    errno = saved;
    return error;
}

bool waitgroup_park_can_share(void)
{
    return true;
}

void waitgroup_park(const atomic32_t *cell, uint32_t expected, uint64_t deadline, bool shared)
{
    /* This operation takes an absolute monotonic time, so a signal cannot stretch the wait. */
    const futex_time_t until[2] = {deadline_seconds(deadline), deadline_nanoseconds(deadline)};
    const int error =
        futex(cell, OP_WAIT_BITSET, shared, expected, deadline == NO_DEADLINE ? NULL : until);
    /* These would come back on every try, and turn the wait into a busy loop. */
    if (error == ENOSYS || error == EPERM || error == EACCES || error == EFAULT)
        FATAL("the kernel refused a futex wait");
}

void waitgroup_unpark_all(const atomic32_t *cell, bool shared)
{
    /* It fails only if the memory is gone or reused, and then nobody of ours sleeps there. */
    (void)futex(cell, OP_WAKE, shared, INT32_MAX, NULL);
}
