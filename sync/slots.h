/* Which of a group's three words do what. A uint32_t[3] is only 4-aligned, but it always holds one
 * 8-aligned pair, and that pair is the 64-bit word:
 *
 *     address % 8 == 0     [ word, first half | word, second half | semaphore         ]
 *     address % 8 == 4     [ semaphore        | word, first half  | word, second half ]
 *
 * The word is only ever written whole, so byte order does not matter. */
#ifndef WAITGROUP_SLOTS_H
#define WAITGROUP_SLOTS_H

#include "layout/align.h"
#include "sync/atomics.h"
#include "waitgroup.h"

/* 0 or 4. */
static inline size_t word_offset(const waitgroup_t *group)
{
    return (size_t)align_padding((uintptr_t)group, sizeof(uint64_t));
}

/* 8 or 0. */
static inline size_t semaphore_offset(const waitgroup_t *group)
{
    return sizeof(uint64_t) - 2 * word_offset(group);
}

static inline atomic64_t *word_of(const waitgroup_t *group)
{
    return (atomic64_t *)((const char *)group + word_offset(group));
}

static inline atomic32_t *semaphore_of(const waitgroup_t *group)
{
    return (atomic32_t *)((const char *)group + semaphore_offset(group));
}

#endif
