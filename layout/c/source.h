/* The files to parse, each with its own flags. */
#ifndef TYPELAYOUT_C_SOURCE_H
#define TYPELAYOUT_C_SOURCE_H

#include "layout/c/c.h"

struct flags {
    const char **items;
    size_t count;
};

struct source {
    const char *name;      /* as the user or the database gave it */
    const char *path;      /* absolute, with its links kept: quoted includes start from there */
    const char *real_path; /* absolute, without links */
    struct flags flags;
    struct flags machine_flags;           /* such as -march, which fit only... */
    const typelayout_target_t *built_for; /* ...the target that the database compiles it for */
};

struct sources {
    struct source *items;
    size_t count;
    struct arena arena;
};

void flags_add(struct flags *flags, const char *flag);
void flags_append(struct flags *flags, const char *const *more, size_t count);

/* Leaves out what cannot be read, and says why in every reading. */
void sources_init(struct sources *sources, const struct c_request *request,
                  struct reading *readings, size_t reading_count);
void sources_free(struct sources *sources);

#endif
