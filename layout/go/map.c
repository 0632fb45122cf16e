#include "layout/go/map.h"

struct entry {
    const void *owner;
    const char *name;
    void *value;
};

static uint64_t hash_of(const void *owner, const char *name)
{
    return hash_text(hash_number(0, (uintptr_t)owner), name);
}

static bool has_key(const void *item, const void *key)
{
    const struct entry *a = item;
    const struct entry *b = key;
    return a->owner == b->owner && same_text(a->name, b->name);
}

void *go_map_get(const struct go_map *map, const void *owner, const char *name)
{
    const struct entry key = {owner, name, NULL};
    const struct entry *entry = table_find(&map->table, hash_of(owner, name), has_key, &key);
    return entry ? entry->value : NULL;
}

void go_map_add(struct go_map *map, const void *owner, const char *name, void *value)
{
    struct entry *entry = NEW(&map->entries, struct entry, 1);
    *entry = (struct entry){owner, name, value};
    table_add(&map->table, hash_of(owner, name), entry);
}

void go_map_free(struct go_map *map)
{
    table_free(&map->table);
    typelayout_arena_free(&map->entries);
}
