#include "layout/engine/puzzle.h"

#include <stdlib.h>

#include "layout/engine/place.h"

/* ---- Boards ---- */

/* A placement is the same at any two offsets that are a multiple of this apart. */
static uint64_t period_of(const typelayout_type_t *type)
{
    uint64_t period = 8;
    for (size_t i = 0; i < type->field_count; i++) {
        const typelayout_member_t *member = &type->fields[i].member;
        period = max_u64(period, max_u64(member->align, member->type->align));
        if (member->is_bit_field)
            period = max_u64(period, member->type->size);
    }
    return max_u64(period, type->attributes.align);
}

static bool has_aligned(residues_t set, const typelayout_field_t *field)
{
    return residues_shift(set, field->offset) & 1;
}

/* A field must keep its offset modulo 8 if that aligns something 64-bit inside it. */
static unsigned residue_to_keep(const typelayout_type_t *type, size_t index)
{
    const typelayout_field_t *field = &type->fields[index];
    const bool keeps = type_of(type)->pins->fields[index] ||
                       has_aligned(typelayout_field_precious(type, index), field);
    return keeps ? (unsigned)(field->offset % 8) : ANY_RESIDUE;
}

static void find_levels(struct board *board, uint64_t units)
{
    for (; units; units &= units - 1) {
        struct level *level = &board->levels[board->level_count++];
        level->unit = units & (0 - units);
        for (size_t i = 0; i < board->type->field_count; i++)
            if (board->pieces[i].align_bits >= level->unit)
                level->demand += align_up(board->pieces[i].bits, level->unit);
    }
}

static void cut_pieces(struct board *board)
{
    const typelayout_type_t *type = board->type;
    const uint64_t period = period_of(type);
    uint64_t units = 1;

    board->least_align = typelayout_least_align(type);
    board->size_residue = type_of(type)->pins->size ? (unsigned)(type->size % 8) : ANY_RESIDUE;
    for (size_t i = 0; i < type->field_count; i++) {
        const typelayout_field_t *field = &type->fields[i];
        struct piece *piece = &board->pieces[i];
        *piece =
            (struct piece){&field->member, field->member.bit_width, 1, residue_to_keep(type, i)};
        if (!field->member.is_bit_field) {
            /* No piece is cut to nothing: Go treats an empty last field specially. */
            const uint64_t kept = field->size ? (field->size - 1) % period + 1 : 0;
            board->bulk += field->size - kept;
            piece->bits = 8 * kept;
            piece->align_bits = 8 * field->align;
            units |= piece->align_bits;
        }
        if (type->size % 8 == 0 && has_aligned(typelayout_field_atomics(type, i), field))
            board->size_residue = 0;
        /* A bit-field asks least of its record at an odd bit. */
        const struct placement odd = typelayout_place(type, &field->member, 1);
        board->least_align = max_u64(board->least_align, odd.record_align);
    }
    find_levels(board, units);
}

bool typelayout_lay(const struct board *board, size_t field, struct cursor *cursor)
{
    const struct piece *piece = &board->pieces[field];
    if (piece->member->is_bit_field) {
        const struct placement placement =
            typelayout_place(board->type, piece->member, cursor->bits);
        cursor->bits += placement.gap_bits;
        cursor->align = max_u64(cursor->align, placement.record_align);
    }
    const uint64_t start = align_up(cursor->bits, piece->align_bits);
    cursor->bits = start + piece->bits;
    return piece->residue == ANY_RESIDUE || piece->residue == start / 8 % 8;
}

uint64_t typelayout_board_size(const struct board *board, size_t last_field, struct cursor cursor)
{
    const uint64_t size = typelayout_close(align_up(cursor.bits, 8) / 8, cursor.align,
                                           board->pieces[last_field].member->type);
    return board->size_residue == ANY_RESIDUE || board->size_residue == size % 8 ? size
                                                                                 : UINT64_MAX;
}

/* ---- Classes ---- */

enum { TRAIT_COUNT = 8 };

struct traits {
    uint64_t values[TRAIT_COUNT];
};

/* Everything that placement sees of a piece. Sorting by these, largest first, leaves no padding in
 * an ordinary struct. */
static struct traits traits_of(const struct piece *piece)
{
    const typelayout_member_t *member = piece->member;
    if (!member->is_bit_field)
        return (struct traits){{piece->bits == 0, piece->align_bits, ANY_RESIDUE - piece->residue,
                                piece->bits % 64 == 0, piece->bits}};
    return (struct traits){{0, 1, member->type->align, member->type->size, piece->bits,
                            member->align, member->packed, member->name != NULL}};
}

struct entry {
    const struct puzzle *puzzle;
    size_t field;
};

static int compare_classes(const struct puzzle *puzzle, size_t a, size_t b)
{
    const size_t last = puzzle->field_count - 1;
    if (puzzle->last_stays && (a == last || b == last))
        return (a == last) - (b == last);
    for (size_t trait = 0; trait < TRAIT_COUNT; trait++) {
        for (size_t i = 0; i < puzzle->board_count; i++) {
            const uint64_t of_a = traits_of(&puzzle->boards[i].pieces[a]).values[trait];
            const uint64_t of_b = traits_of(&puzzle->boards[i].pieces[b]).values[trait];
            if (of_a != of_b)
                return of_a > of_b ? -1 : 1;
        }
    }
    return 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    const int by_class = compare_classes(a->puzzle, a->field, b->field);
    return by_class ? by_class : (a->field > b->field) - (a->field < b->field);
}

static bool classify(struct puzzle *puzzle)
{
    const size_t count = puzzle->field_count;
    struct entry *entries = typelayout_arena_alloc(&puzzle->arena, count, sizeof *entries);
    puzzle->sorted = typelayout_arena_alloc(&puzzle->arena, count, sizeof(size_t));
    puzzle->class_of = typelayout_arena_alloc(&puzzle->arena, count, sizeof(size_t));
    puzzle->class_starts = typelayout_arena_alloc(&puzzle->arena, count + 1, sizeof(size_t));
    if (!entries || !puzzle->sorted || !puzzle->class_of || !puzzle->class_starts)
        return false;

    for (size_t i = 0; i < count; i++)
        entries[i] = (struct entry){puzzle, i};
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_classes(puzzle, entries[i - 1].field, entries[i].field) != 0)
            puzzle->class_starts[puzzle->class_count++] = i;
        puzzle->sorted[i] = entries[i].field;
        puzzle->class_of[entries[i].field] = puzzle->class_count - 1;
    }
    puzzle->class_starts[puzzle->class_count] = count;
    return true;
}

bool typelayout_puzzle_init(struct puzzle *puzzle, const typelayout_versions_t *versions)
{
    *puzzle = (struct puzzle){
        .board_count = versions->count + (versions->guard != NULL),
        .field_count = versions->types[0]->field_count,
    };
    puzzle->boards =
        typelayout_arena_alloc(&puzzle->arena, puzzle->board_count, sizeof *puzzle->boards);
    if (!puzzle->boards)
        return false;

    for (size_t i = 0; i < puzzle->board_count; i++) {
        struct board *board = &puzzle->boards[i];
        const bool is_guard = versions->guard && i == versions->count;
        board->type = is_guard ? versions->guard : versions->types[i];
        board->pieces =
            typelayout_arena_alloc(&puzzle->arena, puzzle->field_count, sizeof *board->pieces);
        if (!board->pieces)
            return false;
        cut_pieces(board);
        board->limit = is_guard ? UINT64_C(1) << 60 : board->type->size - board->bulk;
        puzzle->last_stays |= type_of(board->type)->open_ended;
    }
    return classify(puzzle);
}
