/* Alignment arithmetic, shared by the layout engine and the wait group's choice of slots.
 * It is header-only so that libwaitgroup links nothing of the engine.
 * Every `align` is a power of two. */
#ifndef TYPELAYOUT_ALIGN_H
#define TYPELAYOUT_ALIGN_H

#include <stdint.h>

/* The bytes from `offset` up to the next multiple of `align`; 0 if it is one already. */
static inline uint64_t align_padding(uint64_t offset, uint64_t align)
{
    return (0 - offset) & (align - 1);
}

#endif
