/* Go files on disk, each parsed once however many targets need it. */
#ifndef TYPELAYOUT_GO_SOURCES_H
#define TYPELAYOUT_GO_SOURCES_H

#include "layout/go/syntax.h"
#include "layout/reader.h"
#include "layout/table.h"

/* All zero is empty. */
struct go_sources {
    struct arena arena;
    struct map files;
    char *text; /* the buffer that every file passes through */
    size_t capacity;
};

/* A file that cannot be read has an error and no declarations. */
const struct go_file *go_sources_get(struct go_sources *sources, const char *path);

void go_sources_free(struct go_sources *sources);

#endif
