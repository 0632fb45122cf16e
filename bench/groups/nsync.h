#include <nsync.h>

#define HAS_ADD
#define HAS_WAIT

typedef nsync_counter group_t;

#define group_init(group, count) (*(group) = nsync_counter_new((uint32_t)(count)))
#define group_add(group, delta)  nsync_counter_add(*(group), delta)
#define group_done(group)        nsync_counter_add(*(group), -1)
#define group_wait(group)        nsync_counter_wait(*(group), nsync_time_no_deadline)
