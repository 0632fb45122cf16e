#include "sync/wide/barrier.h"

#include "sync/clock.h"
#include "sync/spin.h"

#include <errno.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

/* From the kernel's ABI, since Linux 4.14; see membarrier(2). */
enum { PRIVATE_EXPEDITED = 1 << 3, REGISTER_PRIVATE_EXPEDITED = 1 << 4 };

static bool call_membarrier(int command)
{
#ifdef SYS_membarrier
    const int saved = errno;
    const bool done = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved;
    return done;
#else
    (void)command;
    return false;
#endif
}

bool waitgroup_enable_barrier(void)
{
    return call_membarrier(REGISTER_PRIVATE_EXPEDITED) && call_membarrier(PRIVATE_EXPEDITED);
}

/* A sandbox can close after start-up, while other threads count privately. Time then does the
 * barrier's work: a processor holds a store back for nanoseconds, and never across an interrupt,
 * and this outlasts two ticks of the slowest kernel timer. */
bool waitgroup_barrier(void)
{
    if (call_membarrier(PRIVATE_EXPEDITED))
        return true;
    for (const uint64_t until = deadline_after(25 * MILLISECOND); waitgroup_now() < until;)
        waitgroup_nap(MILLISECOND);
    return false;
}
