/* Memory that is handed out piece by piece and freed all at once. */
#ifndef TYPELAYOUT_ARENA_H
#define TYPELAYOUT_ARENA_H

#include <stddef.h>

/* All zero is an empty arena. */
struct arena {
    struct arena_block *newest;
    size_t used; /* bytes of the newest block */
};

/* Zeroed room for `count` objects of `size` bytes, aligned to 8; NULL if memory runs out. */
void *typelayout_arena_alloc(struct arena *arena, size_t count, size_t size);

/* A terminated copy of `length` bytes of text; NULL if memory runs out. */
char *typelayout_arena_copy(struct arena *arena, const char *text, size_t length);

void typelayout_arena_free(struct arena *arena);

#endif
