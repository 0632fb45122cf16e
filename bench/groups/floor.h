/* The floor: a bare locked instruction on a 64-bit word, inlined, with no checks. Its wait only
 * spins, or only yields where threads outnumber CPUs; it never sleeps. */
#include <stdint.h>

#define HAS_ADD
#define HAS_WAIT

typedef uint64_t __attribute__((aligned(8))) group_t;

#define group_init(group, count) (*(group) = (uint64_t)(count))
#define group_add(group, delta)  __atomic_fetch_add(group, delta, __ATOMIC_ACQ_REL)
#define group_done(group)        __atomic_fetch_sub(group, 1, __ATOMIC_ACQ_REL)

#define group_wait(group)                                                                          \
    while (__atomic_load_n(group, __ATOMIC_ACQUIRE) != 0)                                          \
    (game.crowded ? (void)sched_yield() : (void)0)
