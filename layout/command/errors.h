/* The errors, warnings and notes of a run, each printed once however many targets share it. */
#ifndef TYPELAYOUT_ERRORS_H
#define TYPELAYOUT_ERRORS_H

#include <stdio.h>

#include "layout/command/survey.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

struct error {
    enum severity severity;
    struct problem problem;
    const char **targets; /* those that have it; none for an error of the command line's */
    size_t target_count;
    bool is_everywhere; /* on every target */
};

/* All zero is an empty list. */
struct errors {
    struct error **items;
    size_t count;
    struct arena arena;
};

/* An error of the command line's, which has no place. */
void errors_add(struct errors *errors, const char *cause);

/* Adds the readers' problems, but for those of types that --type leaves out, and for notes under
 * --check. */
void errors_collect(struct errors *errors, const struct survey *survey,
                    const struct options *options);

/* Whether any is an error proper. */
bool errors_fail(const struct errors *errors);

void errors_print(const struct errors *errors);
void errors_free(struct errors *errors);

/* Starts a diagnostic: "file:line: ". */
void print_place(FILE *out, struct place place);

#endif
