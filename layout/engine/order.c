/* The best order: first the smallest size, then the fewest moves that reach it. */
#include <string.h>

#include "layout/engine/puzzle.h"

enum {
    /* The search recurses for each field. A longer struct is only sorted. */
    MAX_SEARCHED_FIELDS = 512,
    /* In pieces laid. A count, not a time, so that every machine gives the same answer. */
    SIZE_EFFORT = 2000000,
    MOVES_EFFORT = 100000,
};

static bool is_version_of(const typelayout_type_t *first, const typelayout_type_t *type)
{
    return first && type && is_record(type) && type->kind == first->kind &&
           type->field_count == first->field_count;
}

static bool are_versions(const typelayout_versions_t *versions)
{
    for (size_t i = 0; i < versions->count; i++)
        if (!is_version_of(versions->types[0], versions->types[i]))
            return false;
    return versions->count > 0 &&
           (!versions->guard || is_version_of(versions->types[0], versions->guard));
}

static bool must_keep_order(const typelayout_type_t *type)
{
    for (size_t i = 0; i < type->field_count; i++)
        if (type->fields[i].member.type->attributes.host_layout)
            return true;
    return type->kind == TYPELAYOUT_UNION;
}

/* Most structs have less padding than their alignment, and so nothing to gain. */
static bool is_plainly_tight(const typelayout_type_t *type)
{
    uint64_t align = 1;
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].member.is_bit_field)
            return false;
        align = max_u64(align, type->fields[i].align);
    }
    return type->padding < align || type->field_count == 0;
}

/* The first board's size in `order`, without its bulk; UINT64_MAX if the order is not allowed. */
static uint64_t size_in_order(const struct puzzle *puzzle, const size_t *order)
{
    uint64_t size = 0;
    for (size_t i = puzzle->board_count; i-- > 0;) {
        const struct board *board = &puzzle->boards[i];
        struct cursor cursor = {0, board->least_align};
        for (size_t j = 0; j < puzzle->field_count; j++)
            if (!typelayout_lay(board, order[j], &cursor))
                return UINT64_MAX;
        size = typelayout_board_size(board, order[puzzle->field_count - 1], cursor);
        if (size > board->limit)
            return UINT64_MAX;
    }
    return size;
}

/* No order is smaller than this. */
static uint64_t floor_of(const struct board *board)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < board->level_count; i++)
        bits = max_u64(bits, board->levels[i].demand);
    const uint64_t size = align_up(bits, 8 * board->least_align) / 8;
    return board->size_residue == ANY_RESIDUE ? size : size + (board->size_residue - size) % 8;
}

struct scratch {
    size_t
        *tails; /* for each length, where the rising subsequence of it with the lowest end ends */
    size_t *before; /* for each place, the one before it in the subsequence that ends there */
    bool *moved;
};

/* The fields to move are those outside a longest rising subsequence. Marks and counts them. */
static size_t count_moves(const size_t *order, size_t count, const struct scratch *scratch)
{
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            const size_t middle = low + (high - low) / 2;
            if (order[scratch->tails[middle]] < order[i])
                low = middle + 1;
            else
                high = middle;
        }
        scratch->before[i] = low > 0 ? scratch->tails[low - 1] : 0;
        scratch->tails[low] = i;
        scratch->moved[i] = true;
        longest += low == longest;
    }
    for (size_t i = 0, place = scratch->tails[longest - 1]; i < longest; i++) {
        scratch->moved[order[place]] = false;
        place = scratch->before[place];
    }
    return count - longest;
}

/* Replaces `order` with ever smaller ones, and leaves the first board's limit at its size. Returns
 * whether that size is proven the smallest. `search` may be NULL. */
static bool shrink(struct puzzle *puzzle, struct search *search, size_t *order)
{
    struct board *board = puzzle->boards;
    uint64_t size = size_in_order(puzzle, order);
    const uint64_t sorted_size = size_in_order(puzzle, puzzle->sorted);
    if (sorted_size < size) {
        size = sorted_size;
        memcpy(order, puzzle->sorted, puzzle->field_count * sizeof *order);
    }

    enum outcome outcome = search ? FOUND : GAVE_UP;
    for (size_t effort = SIZE_EFFORT; outcome == FOUND && size > floor_of(board);) {
        board->limit = size - 1;
        outcome = typelayout_search(search, ANY_MOVES, &effort, order);
        if (outcome == FOUND)
            size = size_in_order(puzzle, order);
    }
    board->limit = size;
    return outcome == IMPOSSIBLE || size == floor_of(board);
}

/* Replaces `order`, which takes `moves`, with one of the same size that takes fewer. Returns
 * whether those are proven the fewest. */
static bool calm(const struct puzzle *puzzle, struct search *search, size_t *order, size_t moves,
                 const struct scratch *scratch)
{
    /* Few moves are usually enough, and are quick to try, so count up. */
    size_t too_few = 0;
    enum outcome outcome = IMPOSSIBLE;
    for (size_t effort = MOVES_EFFORT; outcome == IMPOSSIBLE && too_few + 1 < moves;) {
        outcome = typelayout_search(search, too_few + 1, &effort, order);
        too_few += outcome == IMPOSSIBLE;
    }
    if (outcome != GAVE_UP)
        return true;

    /* Failing that, count down for as long as the effort lasts. */
    for (size_t effort = MOVES_EFFORT; too_few + 1 < moves;) {
        outcome = typelayout_search(search, moves - 1, &effort, order);
        if (outcome != FOUND)
            return outcome == IMPOSSIBLE;
        moves = count_moves(order, puzzle->field_count, scratch);
    }
    return true;
}

/* False if memory runs out. */
static bool solve(struct puzzle *puzzle, size_t *order, bool *moved, typelayout_order_t *result)
{
    const size_t count = puzzle->field_count;
    const bool searched = count <= MAX_SEARCHED_FIELDS;
    struct search *search = searched ? typelayout_search_new(puzzle) : NULL;
    struct scratch scratch = {
        .tails = typelayout_arena_alloc(&puzzle->arena, count, sizeof(size_t)),
        .before = typelayout_arena_alloc(&puzzle->arena, count, sizeof(size_t)),
    };
    scratch.moved = moved ? moved : typelayout_arena_alloc(&puzzle->arena, count, sizeof *moved);
    if (!scratch.tails || !scratch.before || !scratch.moved || (searched && !search))
        return false;

    result->smallest = shrink(puzzle, search, order);
    const size_t moves = count_moves(order, count, &scratch);
    if (moves > 1)
        result->fewest_moves = searched && calm(puzzle, search, order, moves, &scratch);
    if (moves > 0)
        result->size = puzzle->boards->limit + puzzle->boards->bulk;
    result->moves = count_moves(order, count, &scratch);
    return true;
}

typelayout_error_t typelayout_best_order(const typelayout_versions_t *versions, size_t *order,
                                         bool *moved, typelayout_order_t *result)
{
    if (!are_versions(versions))
        return TYPELAYOUT_MISMATCH;
    const typelayout_type_t *type = versions->types[0];
    *result = (typelayout_order_t){.size = type->size, .smallest = true, .fewest_moves = true};
    for (size_t i = 0; i < type->field_count; i++) {
        order[i] = i;
        if (moved)
            moved[i] = false;
    }
    if (must_keep_order(type) || is_plainly_tight(type))
        return TYPELAYOUT_OK;

    struct puzzle puzzle;
    const bool solved =
        typelayout_puzzle_init(&puzzle, versions) && solve(&puzzle, order, moved, result);
    typelayout_arena_free(&puzzle.arena);
    return solved ? TYPELAYOUT_OK : TYPELAYOUT_NO_MEMORY;
}
