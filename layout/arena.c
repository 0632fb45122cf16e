#include "layout/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "layout/align.h"

enum { BLOCK_SIZE = 32 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
};

void *typelayout_arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return NULL;
    bytes += (size_t)align_padding(bytes, alignof(max_align_t));

    if (!arena->newest || bytes > arena->newest->size - arena->used) {
        const size_t block_size = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;
        struct arena_block *block = calloc(1, sizeof *block + block_size);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->size = block_size;
        *arena = (struct arena){.newest = block};
    }
    void *room = arena->newest->bytes + arena->used;
    arena->used += bytes;
    return room;
}

char *typelayout_arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = typelayout_arena_alloc(arena, length + 1, 1);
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
