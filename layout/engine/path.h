/* Paths from a record down to one of its fields, and their spelling. */
#ifndef TYPELAYOUT_PATH_H
#define TYPELAYOUT_PATH_H

#include "layout/engine/engine.h"

struct step {
    const typelayout_type_t *record;
    const typelayout_field_t *field; /* one of the record's */
};

/* Each step's record is the type of the field before, without its arrays. */
struct path {
    struct step steps[TYPELAYOUT_MAX_DEPTH];
    size_t length;
    uint64_t index; /* with is_indexed: the one element of the last field that is meant */
    bool is_indexed;
};

/* A marked path, kept by the record that it starts from. */
struct mark {
    struct mark *next;
    residues_t residues; /* relative to the first step's field */
    bool is_indexed;
    uint64_t index;
    size_t length;
    struct step steps[];
};

/* Reads "a.b.c" or "a.b.c[3]". False if `record` has no such field. */
bool typelayout_parse_path(const typelayout_type_t *record, const char *text, struct path *path);

/* Where the path leads, by the first element of each array on the way. */
uint64_t typelayout_path_offset(const struct path *path);

/* Spells the path. It names the first element of each array, but the second of `advanced`, which is
 * NULL or one of the arrays at `advanced_step`. NULL if memory runs out. */
const char *typelayout_spell_path(typelayout_t *layout, const struct path *path,
                                  const typelayout_type_t *advanced, size_t advanced_step);

#endif
