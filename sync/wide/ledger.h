/* A thread's private counts: a hash table with one tally for each wide group that it uses.
 *
 * Only the owner counts, opens tallies and resizes. Other threads close tallies and read them.
 * Everything but the owner's look-ups and counting happens under the mutex of wide.c. */
#ifndef WAITGROUP_LEDGER_H
#define WAITGROUP_LEDGER_H

#include "sync/atomics.h"
#include "sync/list.h"

/* Any other key is the address of the tally's group. */
enum { KEY_UNUSED, KEY_CLOSED };

struct tally {
    atomicptr_t key;
    atomicptr_t count; /* adds less dones, modulo the word size */
    union {
        size_t hash;        /* while it is open */
        struct tally *next; /* while it is being gathered */
    };
    size_t gathered; /* the part of `count` that has gone to the group */
};

struct table {
    struct tally *tallies;
    size_t mask; /* the number of tallies less one */
};

struct ledger {
    struct link link;
    struct table table;
    size_t used; /* open or closed */
};

static inline struct tally *home_of(struct table table, size_t hash)
{
    return &table.tallies[hash & table.mask];
}

/* The open tally with this key, or NULL. */
static inline struct tally *find_tally(struct table table, size_t key, size_t hash)
{
    for (;; hash++) {
        const size_t found = peekptr(&home_of(table, hash)->key);
        if (found == key || found == KEY_UNUSED)
            return found == key ? home_of(table, hash) : NULL;
    }
}

/* Opens a tally for a key that has none. The table may move. Fails only when out of memory. */
bool waitgroup_open_tally(struct ledger *ledger, size_t key, size_t hash, size_t count);

#endif
