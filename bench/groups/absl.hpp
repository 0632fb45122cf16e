#include <absl/synchronization/blocking_counter.h>
#include <new>

#define HAS_WAIT
#define GATE_PER_WORKER 1 /* a BlockingCounter takes only one waiter */

using group_t = absl::BlockingCounter;

#define group_init(group, count) new (group) group_t(count)
#define group_done(group)        (group)->DecrementCount()
#define group_wait(group)        (group)->Wait()
