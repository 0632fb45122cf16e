/* Copies of names, and a map from names to anything. */
#ifndef TYPELAYOUT_GO_MAP_H
#define TYPELAYOUT_GO_MAP_H

#include "layout/reader.h"
#include "layout/table.h"

static inline char *go_copy(struct arena *arena, const char *text, size_t length)
{
    return must(typelayout_arena_copy(arena, text, length));
}

/* Maps an owner's address and a name to a pointer. Either may be NULL. All zero is an empty map. */
struct go_map {
    struct table table;
    struct arena entries;
};

/* NULL if the key has no value. */
void *go_map_get(const struct go_map *map, const void *owner, const char *name);

/* The key has no value yet. The map keeps `name` itself, not a copy. */
void go_map_add(struct go_map *map, const void *owner, const char *name, void *value);

void go_map_free(struct go_map *map);

#endif
