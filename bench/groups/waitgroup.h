#include <waitgroup.h>

#define HAS_ADD
#define HAS_WAIT

typedef waitgroup_t group_t;

static inline void group_init(group_t *group, int32_t count)
{
    waitgroup_init(group);
    waitgroup_add(group, count);
}

#define group_add  waitgroup_add
#define group_done waitgroup_done
#define group_wait waitgroup_wait
