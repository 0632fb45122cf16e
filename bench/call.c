/* A shared library that does the least that any can: what a call into one costs. */
#include "bench/call.h"

void call_nothing(uint64_t *word, int32_t delta) /* NOLINT(readability-non-const-parameter) */
{
    (void)word, (void)delta;
}

void call_locked_add(uint64_t *word, int32_t delta) /* NOLINT(readability-non-const-parameter) */
{
    __atomic_fetch_add((aligned_word_t *)word, (uint64_t)delta, __ATOMIC_ACQ_REL);
}
