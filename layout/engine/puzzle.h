/* A struct's best order as a puzzle: pieces to lay end to end, on one board for each version.
 *
 * Only a field's size modulo the largest alignment bears on padding, so pieces are cut down to
 * that. Then positions in bits cannot overflow, and fields that differ in nothing else fall into
 * one class, whose members the search need not tell apart. */
#ifndef TYPELAYOUT_PUZZLE_H
#define TYPELAYOUT_PUZZLE_H

#include "layout/engine/engine.h"

enum { ANY_RESIDUE = 8, MAX_LEVELS = 30 };

/* A field in one version. */
struct piece {
    const typelayout_member_t *member;
    uint64_t bits;
    uint64_t align_bits; /* 1 for a bit-field, whose alignment depends on its place */
    unsigned residue;    /* the offset modulo 8 that it must keep, or ANY_RESIDUE */
};

/* The pieces aligned to `unit` bits or more start in different units, so together they need at
 * least their sizes, each rounded up to a unit. This bound does most of the search's pruning. */
struct level {
    uint64_t unit;
    uint64_t demand; /* of the pieces not yet laid */
};

struct board {
    const typelayout_type_t *type;
    struct piece *pieces;  /* one for each field */
    uint64_t bulk;         /* the bytes that were cut off the pieces */
    uint64_t least_align;  /* the struct's alignment is at least this, in any order */
    uint64_t limit;        /* the largest size allowed, without the bulk */
    unsigned size_residue; /* the size modulo 8 that it must keep, or ANY_RESIDUE */
    struct level levels[MAX_LEVELS];
    size_t level_count;
};

/* How far a board is filled. */
struct cursor {
    uint64_t bits, align;
};

struct puzzle {
    struct arena arena;
    struct board *boards; /* the first is the one to shrink */
    size_t board_count;
    size_t field_count;
    bool last_stays;
    size_t *sorted;       /* the fields by class, the most aligned class first */
    size_t *class_starts; /* where each class starts in `sorted`, and then where the last ends */
    size_t *class_of;     /* for each field */
    size_t class_count;
};

/* Makes a puzzle whose limits are the present sizes. Its arena is the caller's to free, even if
 * memory runs out and the result is false. */
bool typelayout_puzzle_init(struct puzzle *puzzle, const typelayout_versions_t *versions);

/* Lays a field on a board. False if it would lose its residue. */
bool typelayout_lay(const struct board *board, size_t field, struct cursor *cursor);

/* The size, without the bulk, of a full board; UINT64_MAX if it would lose its residue. */
uint64_t typelayout_board_size(const struct board *board, size_t last_field, struct cursor cursor);

/* ---- search.c ---- */

enum outcome { FOUND, IMPOSSIBLE, GAVE_UP };

#define ANY_MOVES SIZE_MAX

/* NULL if memory runs out. The search lives in the puzzle's arena. */
struct search *typelayout_search_new(struct puzzle *puzzle);

/* Looks for an order within every board's limit that takes at most `moves`, and stores it in
 * `order` if there is one. Spends from `*effort`, a count of pieces laid, and gives up when that is
 * gone. */
enum outcome typelayout_search(struct search *search, size_t moves, size_t *effort, size_t *order);

#endif
