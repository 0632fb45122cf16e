/* A hash table of pointers, whose caller hashes and compares, and a map from names on top of it. */
#ifndef TYPELAYOUT_TABLE_H
#define TYPELAYOUT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "layout/arena.h"

/* All zero is an empty table. */
struct table {
    struct table_slot *slots;
    size_t capacity, count;
};

/* The item that was added with `hash` and matches `key`; NULL if there is none. */
void *table_find(const struct table *table, uint64_t hash,
                 bool (*matches)(const void *item, const void *key), const void *key);

void table_add(struct table *table, uint64_t hash, void *item);
void table_free(struct table *table);

/* Each folds one more value into `hash`, which starts as 0. `text` may be NULL. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, const char *text);

/* Whether two strings, either of which may be NULL, are equal. */
bool same_text(const char *a, const char *b);

/* Maps an owner's address and a name to a pointer. Either may be NULL. All zero is an empty map. */
struct map {
    struct table table;
    struct arena entries;
};

/* NULL if the key has no value. */
void *map_get(const struct map *map, const void *owner, const char *name);

/* The key has no value yet. The map keeps `name` itself, not a copy. */
void map_add(struct map *map, const void *owner, const char *name, void *value);

void map_free(struct map *map);

#endif
