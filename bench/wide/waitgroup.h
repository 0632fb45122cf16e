#include <waitgroup.h>

#define HAS_WAIT

typedef waitgroup_wide_t group_t;

#define group_new  waitgroup_wide_new
#define group_add  waitgroup_wide_add
#define group_done waitgroup_wide_done
#define group_wait waitgroup_wide_wait
