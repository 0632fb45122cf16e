#ifndef BENCH_CALL_H
#define BENCH_CALL_H

#include <waitgroup.h>

typedef uint64_t __attribute__((aligned(8))) aligned_word_t;

/* Declared as the library's functions are, so that they are called in the same way. */
WAITGROUP_API void call_nothing(uint64_t *word, int32_t delta);
WAITGROUP_API void call_locked_add(uint64_t *word, int32_t delta);

#endif
