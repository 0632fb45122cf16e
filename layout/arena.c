#include "layout/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "layout/align.h"

/* Many arenas hold little and live briefly, so blocks start small and double. */
enum { FIRST_BLOCK = 2 * 1024, LARGEST_BLOCK = 64 * 1024, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(ALIGNMENT) unsigned char bytes[];
};

static void *take(struct arena *arena, size_t bytes, size_t align)
{
    if (bytes > PTRDIFF_MAX / 2)
        return NULL;
    size_t start = arena->used + (size_t)align_padding(arena->used, align);
    if (!arena->newest || start + bytes > arena->newest->size) {
        size_t size = arena->newest ? 2 * arena->newest->size : FIRST_BLOCK;
        size = size < LARGEST_BLOCK ? size : LARGEST_BLOCK;
        size = size > bytes ? size : bytes;
        struct arena_block *block = calloc(1, sizeof *block + size);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->size = size;
        arena->newest = block;
        start = 0;
    }
    arena->used = start + bytes;
    return arena->newest->bytes + start;
}

void *typelayout_arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : take(arena, bytes, ALIGNMENT);
}

char *typelayout_arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void typelayout_arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
