/* The bare locked instruction, behind a call into a shared library. */
#include "bench/call.h"

#define HAS_ADD

typedef aligned_word_t group_t;

#define group_init(group, count) (*(group) = (uint64_t)(count))
#define group_add                call_locked_add
#define group_done(group)        call_locked_add(group, -1)
