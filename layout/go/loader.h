/* Packages as one target sees them: their files, their declared names and their imports.
 * A package that is merely imported is not parsed until one of its names is needed. */
#ifndef TYPELAYOUT_GO_LOADER_H
#define TYPELAYOUT_GO_LOADER_H

#include "layout/go/list.h"
#include "layout/go/sources.h"
#include "layout/reader.h"

/* A file as part of a package. */
struct go_source {
    const struct go_file *file;
    const char *path; /* lasts as long as the reading */
    struct go_package *package;
    struct go_source *next;
};

struct go_package {
    const char *import_path; /* "" for files that go list does not place in a package */
    const char *name;        /* NULL if the package cannot be found */
    const char *directory;   /* NULL for a text that is not on disk */
    const char *gap;         /* NULL, or why some of its declarations may be missing */
    const json_t *listed;    /* what go list says of it */
    const void *world;       /* one import path is one package within a world */
    bool is_loose;           /* it starts from files, not from a pattern */
    struct go_source *sources;
    struct go_source **sources_tail; /* NULL until it has a source */
    size_t source_count;
};

/* A declaration and the file that it is in. */
struct go_symbol {
    const struct go_decl *decl;
    const struct go_source *source;
    bool is_ambiguous; /* its name is declared again */
};

struct go_loader {
    struct reading *reading;
    struct go_sources *sources;
    struct arena arena;
    struct map packages; /* by world and import path */
    struct map loose;    /* packages by directory and name, and their sources by file name */
    struct map symbols;  /* by package and name; if that is ambiguous, by source and name */
    struct map methods;  /* by package and name, whatever the receiver */
    json_t *listings;
    char *working_directory;
};

void go_loader_init(struct go_loader *loader, struct go_sources *sources, struct reading *reading);
void go_loader_free(struct go_loader *loader);

/* Finishes `list`, which is with dependencies. Returns the packages that match, then NULL. */
struct go_package **go_load_patterns(struct go_loader *loader, struct go_list list,
                                     const char **complaint);

/* The file at `path`, in one package with those loaded before from its directory that have its
 * package clause. NULL if it is one of them. */
const struct go_source *go_load_file(struct go_loader *loader, const char *path);

/* Adds to the package of a file the rest of what go list counts as that package, if it can. */
void go_load_siblings(struct go_loader *loader, const struct go_source *source);

/* A package of one file that is not on disk. */
const struct go_source *go_load_text(struct go_loader *loader, const char *path, const char *text,
                                     size_t size);

/* The package that `importer` means by `path`. Never NULL. */
struct go_package *go_load_import(struct go_loader *loader, const struct go_package *importer,
                                  const char *path);

const struct go_source *go_package_sources(struct go_loader *loader, struct go_package *package);

/* What go list finds wrong with the package, or NULL. */
const char *go_package_error(struct go_loader *loader, const struct go_package *package);

/* NULL if `package` declares no such name. Of several, one in `near` wins; `near` may be NULL. */
const struct go_symbol *go_package_symbol(struct go_loader *loader, struct go_package *package,
                                          const struct go_source *near, const char *name);

#endif
