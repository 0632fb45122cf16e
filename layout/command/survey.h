/* The inputs of one language, read for every target, with each type's versions brought together. */
#ifndef TYPELAYOUT_SURVEY_H
#define TYPELAYOUT_SURVEY_H

#include "layout/command/options.h"

/* One type on all the targets. */
struct entry {
    const char *name;
    const struct named_type **versions; /* for each reading; NULL where it has no such type */
    struct entry *namesake;             /* the next type of this name in the same file */
    bool is_selected;
};

struct survey {
    bool is_go;
    /* The targets that were asked for; then, if none of them is 32-bit, i386 as a guard. The guard
     * is never reported. It only keeps a proposed order from misaligning a field there. */
    struct reading *readings;
    size_t target_count, reading_count;
    struct entry **entries;
    size_t entry_count;
    struct arena arena;
};

/* Reads the language's inputs, if there are any, for each target that has the language. */
void survey_init(struct survey *survey, const struct options *options, bool is_go);
void survey_free(struct survey *survey);

/* Keeps each type's order from misaligning a field of another. It follows the marking of atomics.
 */
void survey_protect(const struct survey *survey);

/* Whether it met no struct, not even one that could not be laid out. */
bool survey_is_empty(const struct survey *survey);

bool has_inputs(const struct options *options, bool is_go);

/* A GOARCH or a triple; NULL if the target lacks the language. */
const char *target_name(const typelayout_target_t *target, bool is_go);

#endif
