#include "layout/table.h"

#include <stdlib.h>
#include <string.h>

#include "layout/reader.h"

/* Linear probing, in a table that is a power of two long and at most half full. */
struct table_slot {
    uint64_t hash;
    void *item;
};

void *table_find(const struct table *table, uint64_t hash,
                 bool (*matches)(const void *item, const void *key), const void *key)
{
    for (uint64_t i = hash; table->count > 0; i++) {
        const struct table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->item || (slot->hash == hash && matches(slot->item, key)))
            return slot->item;
    }
    return NULL;
}

static void put(struct table *table, struct table_slot slot)
{
    uint64_t i = slot.hash;
    while (table->slots[i & (table->capacity - 1)].item)
        i++;
    table->slots[i & (table->capacity - 1)] = slot;
}

void table_add(struct table *table, uint64_t hash, void *item)
{
    if (2 * table->count >= table->capacity) {
        const struct table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 64;
        table->slots = must(calloc(table->capacity, sizeof *table->slots));
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].item)
                put(table, old.slots[i]);
        free(old.slots);
    }
    put(table, (struct table_slot){hash, item});
    table->count++;
}

void table_free(struct table *table)
{
    free(table->slots);
}

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    hash = (hash + number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = hash_number(hash, (unsigned char)*text);
    return hash;
}

bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* ---- Maps ---- */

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

void *map_get(const struct map *map, const void *owner, const char *name)
{
    const struct entry key = {owner, name, NULL};
    const struct entry *entry = table_find(&map->table, hash_of(owner, name), has_key, &key);
    return entry ? entry->value : NULL;
}

void map_add(struct map *map, const void *owner, const char *name, void *value)
{
    struct entry *entry = NEW(&map->entries, struct entry, 1);
    *entry = (struct entry){owner, name, value};
    table_add(&map->table, hash_of(owner, name), entry);
}

void map_free(struct map *map)
{
    table_free(&map->table);
    typelayout_arena_free(&map->entries);
}
