/* An empty function in a shared library: the floor for anything that is not inlined. */
#include "bench/call.h"

#define HAS_ADD

typedef aligned_word_t group_t;

#define group_init(group, count) (*(group) = (uint64_t)(count))
#define group_add                call_nothing
#define group_done(group)        call_nothing(group, -1)
