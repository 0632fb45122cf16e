/* The C reader. */
#ifndef TYPELAYOUT_C_H
#define TYPELAYOUT_C_H

#include "layout/reader.h"

struct c_request {
    const char *const *files; /* with a database, none means every C file in it */
    size_t file_count;
    const char *const *flags;
    size_t flag_count;
    const char *database; /* a compile_commands.json or its directory; NULL for none */
    bool includes;        /* report the types of included files too */
};

/* Adds every struct and union of the files, or a problem in its place, to every reading, and marks
 * the fields that the files use as 64-bit atomics. The readings are freshly initialized. */
void c_read(const struct c_request *request, struct reading *readings, size_t reading_count);

#endif
