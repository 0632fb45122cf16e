#include <latch>
#include <new>

#define HAS_WAIT

using group_t = std::latch;

#define group_init(group, count) new (group) group_t(count)
#define group_done(group)        (group)->count_down()
#define group_wait(group)        (group)->wait()
