#include "sync/wide/ledger.h"

#include "sync/compiler.h"

#include <stdlib.h>

/* Two cache lines, so that no other thread's memory shares one with a table. */
enum { TABLE_ALIGNMENT = 2 * CACHE_LINE, FEWEST_TALLIES = 8 };

static void insert_tally(struct ledger *ledger, size_t key, size_t hash, size_t count)
{
    size_t probe = hash;
    while (peekptr(&home_of(ledger->table, probe)->key) > KEY_CLOSED)
        probe++;
    struct tally *const tally = home_of(ledger->table, probe);
    ledger->used += peekptr(&tally->key) == KEY_UNUSED;
    tally->hash = hash;
    storeptr(&tally->count, count);
    storeptr(&tally->key, key);
}

/* Drops the closed tallies, so the size follows the groups in use and not all there ever were. */
static bool rebuild_table(struct ledger *ledger)
{
    const struct table old = ledger->table;
    const size_t old_size = old.tallies ? old.mask + 1 : 0;
    size_t open = 0, size = FEWEST_TALLIES;
    for (size_t i = 0; i < old_size; i++)
        open += peekptr(&old.tallies[i].key) > KEY_CLOSED;
    while (size < 3 * open)
        size *= 2;

    struct tally *const tallies = aligned_alloc(TABLE_ALIGNMENT, size * sizeof *tallies);
    if (!tallies)
        return false;
    for (size_t i = 0; i < size; i++)
        tallies[i].key = KEY_UNUSED;
    ledger->table = (struct table){tallies, size - 1};
    ledger->used = 0;
    for (const struct tally *tally = old.tallies; open > 0; tally++) {
        if (peekptr(&tally->key) > KEY_CLOSED) {
            insert_tally(ledger, peekptr(&tally->key), tally->hash, peekptr(&tally->count));
            open--;
        }
    }
    free(old.tallies);
    return true;
}

bool waitgroup_open_tally(struct ledger *ledger, size_t key, size_t hash, size_t count)
{
    /* At most half full, so every probe ends soon. */
    if (2 * ledger->used >= ledger->table.mask && !rebuild_table(ledger))
        return false;
    insert_tally(ledger, key, hash, count);
    return true;
}
