/* A depth-first search for an order that fits every board within a number of moves.
 *
 * It reads the present order from the left, as an edit of it. At each point it may
 *
 *     keep     lay the next field
 *     lift     pass over the next field, which is then in hand
 *     insert   lay a field of any class: one in hand, or else one borrowed from further on
 *
 * A move is one lift with its insert, and is paid for by whichever comes first. With every field in
 * hand from the start, the same search tries all orders. */
#include "layout/engine/puzzle.h"

#define INSERTED SIZE_MAX

/* A state from which `spare` moves were not enough. States are told apart by 64 bits of hash. */
struct dead_end {
    uint64_t hash;
    size_t spare;
};

struct class
{
    size_t example;    /* any of its fields */
    size_t unlaid;     /* how many of its fields */
    ptrdiff_t in_hand; /* negative when some are borrowed */
};

struct slot {
    size_t class;
    size_t kept; /* the field, or INSERTED */
};

struct search {
    struct puzzle *puzzle;
    struct class *classes;
    struct slot *slots;     /* the order so far */
    size_t laid;            /* its length */
    uint64_t laid_hash;     /* of the classes in it, whatever their order */
    struct cursor *cursors; /* for each length of the order, one for each board */
    bool *is_kept;          /* for each field */
    struct dead_end *dead_ends;
    size_t dead_end_mask;
    size_t effort;
};

struct search *typelayout_search_new(struct puzzle *puzzle)
{
    struct arena *arena = &puzzle->arena;
    const size_t count = puzzle->field_count;
    const size_t dead_end_count = (size_t)1 << min_u64(count / 2 + 4, 16);
    struct search *search = typelayout_arena_alloc(arena, 1, sizeof *search);
    if (!search)
        return NULL;
    *search = (struct search){
        .puzzle = puzzle,
        .classes = typelayout_arena_alloc(arena, puzzle->class_count, sizeof(struct class)),
        .slots = typelayout_arena_alloc(arena, count, sizeof(struct slot)),
        .cursors =
            typelayout_arena_alloc(arena, count + 1, puzzle->board_count * sizeof(struct cursor)),
        .is_kept = typelayout_arena_alloc(arena, count, sizeof(bool)),
        .dead_ends = typelayout_arena_alloc(arena, dead_end_count, sizeof(struct dead_end)),
        .dead_end_mask = dead_end_count - 1,
    };
    const bool complete =
        search->classes && search->slots && search->cursors && search->is_kept && search->dead_ends;
    return complete ? search : NULL;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

static struct cursor *cursors_at(const struct search *search, size_t laid)
{
    return &search->cursors[laid * search->puzzle->board_count];
}

static uint64_t share_of(const struct piece *piece, const struct level *level)
{
    return piece->align_bits >= level->unit ? align_up(piece->bits, level->unit) : 0;
}

/* Whether what remains after `field`, which ends at `cursor`, may still fit the board. */
static bool has_room(const struct board *board, size_t field, struct cursor cursor)
{
    const uint64_t limit_bits = 8 * (board->limit & (0 - cursor.align));
    for (size_t i = 0; i < board->level_count; i++) {
        const struct level *level = &board->levels[i];
        const uint64_t demand = level->demand - share_of(&board->pieces[field], level);
        if (align_up(cursor.bits, level->unit) + demand > limit_bits)
            return false;
    }
    return true;
}

/* Whether a field of the class can come next. If so, the next cursors are set. */
static bool fits(struct search *search, const struct class *class)
{
    const struct puzzle *puzzle = search->puzzle;
    const size_t last = puzzle->field_count - 1;
    const size_t field = class->example;
    if (class->unlaid == 0 || search->effort == 0 ||
        (puzzle->last_stays && field == last && search->laid != last))
        return false;
    search->effort--;

    for (size_t i = 0; i < puzzle->board_count; i++) {
        const struct board *board = &puzzle->boards[i];
        struct cursor cursor = cursors_at(search, search->laid)[i];
        if (!typelayout_lay(board, field, &cursor) || !has_room(board, field, cursor) ||
            (search->laid == last && typelayout_board_size(board, field, cursor) > board->limit))
            return false;
        cursors_at(search, search->laid + 1)[i] = cursor;
    }
    return true;
}

/* Counts a field of the class as laid (by +1) or as taken back (by -1, which wraps). */
static void count_laid(struct search *search, size_t class, uint64_t by)
{
    const struct puzzle *puzzle = search->puzzle;
    search->laid += (size_t)by;
    search->laid_hash += by * mix(0, class);
    search->classes[class].unlaid -= (size_t)by;
    for (size_t i = 0; i < puzzle->board_count; i++) {
        struct board *board = &puzzle->boards[i];
        const struct piece *piece = &board->pieces[search->classes[class].example];
        for (size_t j = 0; j < board->level_count; j++)
            board->levels[j].demand -= by * share_of(piece, &board->levels[j]);
    }
}

static bool extend(struct search *search, size_t next, size_t spare);

static bool lay_and_extend(struct search *search, struct slot slot, size_t next, size_t spare)
{
    if (!fits(search, &search->classes[slot.class]))
        return false;
    search->slots[search->laid] = slot;
    count_laid(search, slot.class, 1);
    const bool found = extend(search, next, spare);
    count_laid(search, slot.class, UINT64_MAX);
    return found;
}

static bool lift(struct search *search, size_t next, size_t spare)
{
    struct class *class = &search->classes[search->puzzle->class_of[next]];
    const size_t cost = class->in_hand >= 0;
    if (cost > spare)
        return false;
    class->in_hand++;
    const bool found = extend(search, next + 1, spare - cost);
    class->in_hand--;
    return found;
}

/* What inserting a field takes: padding before it, or else nothing but the field, from one of two
 * sources. */
enum insertion { IN_HAND, BORROWED, PADDED };

static bool insert(struct search *search, size_t next, size_t spare, enum insertion wanted)
{
    const struct puzzle *puzzle = search->puzzle;
    const uint64_t bits = cursors_at(search, search->laid)->bits;
    bool found = false;
    for (size_t i = 0; i < puzzle->class_count && !found; i++) {
        struct class *class = &search->classes[i];
        const size_t cost = class->in_hand <= 0;
        const uint64_t align_bits = puzzle->boards->pieces[class->example].align_bits;
        const enum insertion insertion = align_padding(bits, align_bits) ? PADDED
                                         : cost                          ? BORROWED
                                                                         : IN_HAND;
        /* Keeping the next field is never worse than inserting one just like it. */
        if (cost > spare || insertion != wanted ||
            (next < puzzle->field_count && puzzle->class_of[next] == i))
            continue;
        class->in_hand--;
        found = lay_and_extend(search, (struct slot){i, INSERTED}, next, spare - cost);
        class->in_hand++;
    }
    return found;
}

/* What costs no move comes first, so that the first order found is a calm one. */
static bool try_edits(struct search *search, size_t next, size_t spare)
{
    if (next < search->puzzle->field_count) {
        const size_t class = search->puzzle->class_of[next];
        const bool is_owed = search->classes[class].in_hand < 0;
        return lay_and_extend(search, (struct slot){class, next}, next + 1, spare) ||
               (is_owed && lift(search, next, spare)) || insert(search, next, spare, IN_HAND) ||
               insert(search, next, spare, BORROWED) || (!is_owed && lift(search, next, spare)) ||
               insert(search, next, spare, PADDED);
    }
    return insert(search, next, spare, IN_HAND) || insert(search, next, spare, PADDED);
}

static uint64_t hash_state(const struct search *search, size_t next)
{
    const struct puzzle *puzzle = search->puzzle;
    const struct cursor *cursors = cursors_at(search, search->laid);
    uint64_t hash = mix(mix(search->laid_hash, next), puzzle->boards->limit);
    for (size_t i = 0; i < puzzle->board_count; i++)
        hash = mix(hash, cursors[i].bits ^ cursors[i].align << 35);
    return hash;
}

/* Completes the order, from field `next` of the present one, with `spare` moves left to pay. */
static bool extend(struct search *search, size_t next, size_t spare)
{
    const struct puzzle *puzzle = search->puzzle;
    if (search->laid == puzzle->field_count)
        return true;

    const uint64_t hash = hash_state(search, next);
    struct dead_end *dead_end = &search->dead_ends[hash & search->dead_end_mask];
    if (search->effort == 0 || (dead_end->hash == hash && dead_end->spare >= spare))
        return false;

    if (try_edits(search, next, spare))
        return true;
    if (search->effort > 0)
        *dead_end = (struct dead_end){hash, spare};
    return false;
}

/* The inserted slots of a class go to its fields that were not kept, in their present order. */
static void name_fields(struct search *search, size_t *order)
{
    const struct puzzle *puzzle = search->puzzle;
    for (size_t i = 0; i < puzzle->field_count; i++)
        search->is_kept[i] = false;
    for (size_t i = 0; i < puzzle->field_count; i++)
        if (search->slots[i].kept != INSERTED)
            search->is_kept[search->slots[i].kept] = true;

    for (size_t i = 0; i < puzzle->field_count; i++) {
        const struct slot slot = search->slots[i];
        const size_t *candidate = &puzzle->sorted[puzzle->class_starts[slot.class]];
        while (slot.kept == INSERTED && search->is_kept[*candidate])
            candidate++;
        order[i] = slot.kept == INSERTED ? *candidate : slot.kept;
        search->is_kept[order[i]] = true;
    }
}

enum outcome typelayout_search(struct search *search, size_t moves, size_t *effort, size_t *order)
{
    const struct puzzle *puzzle = search->puzzle;
    const bool all_in_hand = moves == ANY_MOVES;
    for (size_t i = 0; i < puzzle->class_count; i++) {
        const size_t count = puzzle->class_starts[i + 1] - puzzle->class_starts[i];
        search->classes[i] = (struct class){puzzle->sorted[puzzle->class_starts[i]], count,
                                            all_in_hand ? (ptrdiff_t)count : 0};
    }
    for (size_t i = 0; i < puzzle->board_count; i++)
        search->cursors[i] = (struct cursor){0, puzzle->boards[i].least_align};

    search->effort = *effort;
    const bool found = extend(search, all_in_hand ? puzzle->field_count : 0, moves);
    *effort = search->effort;
    if (!found)
        return *effort > 0 ? IMPOSSIBLE : GAVE_UP;
    name_fields(search, order);
    return FOUND;
}
