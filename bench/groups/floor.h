/* The floor: a bare locked instruction on a 64-bit word, inlined, with no checks. */
#include <stdint.h>

#define HAS_ADD

typedef uint64_t __attribute__((aligned(8))) group_t;

#define group_init(group, count) (*(group) = (uint64_t)(count))
#define group_add(group, delta)  __atomic_fetch_add(group, delta, __ATOMIC_ACQ_REL)
#define group_done(group)        __atomic_fetch_sub(group, 1, __ATOMIC_ACQ_REL)
