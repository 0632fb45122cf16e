/* The command line. */
#ifndef TYPELAYOUT_OPTIONS_H
#define TYPELAYOUT_OPTIONS_H

#include "layout/c/c.h"

enum status { STATUS_OK, STATUS_FINDINGS, STATUS_ERROR };

struct words {
    const char **items;
    size_t count;
};

struct options {
    const typelayout_target_t **targets; /* never empty, and without repeats */
    size_t target_count;
    const typelayout_target_t *unasked; /* i386, if it is there only by default */
    typelayout_rules_t compiler;
    struct words types, atomics;
    struct words c_files, c_flags, go_inputs;
    const char *database;
    bool includes, check, json;
};

/* Returns whether there is work to do. If not, it has printed why, and `*status` is the exit
 * status. */
bool options_parse(struct options *options, int argc, char **argv, enum status *status);
void options_free(struct options *options);

#endif
