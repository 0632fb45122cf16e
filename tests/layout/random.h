/* Seeded random numbers that are the same on every machine. */
#ifndef TESTS_LAYOUT_RANDOM_H
#define TESTS_LAYOUT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* From 0 up to but not including `bound`. */
static inline unsigned below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (unsigned)((*seed >> 33) % bound);
}

static inline bool one_in(uint64_t *seed, unsigned odds)
{
    return below(seed, odds) == 0;
}

#endif
