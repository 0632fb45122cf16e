#include "layout/go/loader.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The layouts of these packages are the same in every Go that has them, and they are what a file
 * about alignment imports, so such a file needs no Go installed. */
static const struct {
    const char *import_path;
    const char *text;
} known_packages[] = {
    {"structs", "package structs; type HostLayout struct{ _ struct{} }"},
    {"sync/atomic", "package atomic; import \"unsafe\"\n"
                    "type (noCopy struct{}; align64 struct{})\n"
                    "type Bool struct{ _ noCopy; v uint32 }\n"
                    "type Int32 struct{ _ noCopy; v int32 }\n"
                    "type Uint32 struct{ _ noCopy; v uint32 }\n"
                    "type Int64 struct{ _ noCopy; _ align64; v int64 }\n"
                    "type Uint64 struct{ _ noCopy; _ align64; v uint64 }\n"
                    "type Uintptr struct{ _ noCopy; v uintptr }\n"
                    "type Pointer[T any] struct{ _ [0]*T; _ noCopy; v unsafe.Pointer }\n"
                    "type Value struct{ v any }\n"},
};

void go_loader_init(struct go_loader *loader, struct go_sources *sources, struct reading *reading)
{
    *loader = (struct go_loader){
        .reading = reading,
        .sources = sources,
        .listings = must(json_array()),
        .working_directory = get_current_dir_name(),
    };
}

void go_loader_free(struct go_loader *loader)
{
    free(loader->working_directory);
    json_decref(loader->listings);
    map_free(&loader->packages);
    map_free(&loader->loose);
    map_free(&loader->symbols);
    map_free(&loader->methods);
    typelayout_arena_free(&loader->arena);
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* ---- Sources and symbols ---- */

/* Returns the symbol that has the name already, if any, and marks it. */
static struct go_symbol *enter(struct go_loader *loader, const void *owner, struct go_symbol symbol)
{
    struct go_symbol *first = map_get(&loader->symbols, owner, symbol.decl->name);
    if (first) {
        first->is_ambiguous = true;
        return first;
    }
    struct go_symbol *copy = NEW(&loader->arena, struct go_symbol, 1);
    *copy = symbol;
    map_add(&loader->symbols, owner, symbol.decl->name, copy);
    return NULL;
}

/* Files for different systems can be named together, so each keeps its own meaning of a name. */
static void declare(struct go_loader *loader, const struct go_source *source,
                    const struct go_decl *decl)
{
    const struct go_symbol symbol = {decl, source, false};
    const struct go_symbol *first = enter(loader, source->package, symbol);
    if (!first)
        return;
    if (!map_get(&loader->symbols, first->source, decl->name))
        enter(loader, first->source, (struct go_symbol){first->decl, first->source, false});
    enter(loader, source, symbol);
}

static struct go_source *add_source(struct go_loader *loader, struct go_package *package,
                                    const char *path, const struct go_file *file)
{
    struct go_source *source = NEW(&loader->arena, struct go_source, 1);
    *source = (struct go_source){file, arena_string(&loader->reading->arena, path), package, NULL};
    *(package->sources_tail ? package->sources_tail : &package->sources) = source;
    package->sources_tail = &source->next;
    package->source_count++;

    for (const struct go_decl *decl = file->decls; decl; decl = decl->next)
        declare(loader, source, decl);
    for (struct go_node *method = file->methods; method; method = method->next)
        if (!map_get(&loader->methods, package, method->text))
            map_add(&loader->methods, package, method->text, method);
    if (file->errors && !package->gap)
        package->gap = arena_printf(&loader->arena, "%s:%u: %s", path, (unsigned)file->errors->line,
                                    file->errors->cause);
    return source;
}

/* A path below the working directory is shown relative to it. */
static const char *path_in(struct go_loader *loader, const char *directory, const char *name)
{
    const char *path = arena_printf(&loader->arena, "%s/%s", directory, name);
    const char *base = loader->working_directory;
    if (base && strncmp(path, base, strlen(base)) == 0 && path[strlen(base)] == '/')
        return path + strlen(base) + 1;
    return path;
}

/* Adds the files under `key` in the listing, except those that the package has already. */
static void add_listed_files(struct go_loader *loader, struct go_package *package, const char *key)
{
    const json_t *names = json_object_get(package->listed, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (map_get(&loader->loose, package, name))
            continue;
        const char *path = path_in(loader, package->directory, name);
        add_source(loader, package, path, go_sources_get(loader->sources, path));
    }
}

static void add_built_files(struct go_loader *loader, struct go_package *package)
{
    add_listed_files(loader, package, "GoFiles");
    add_listed_files(loader, package, "CgoFiles");
}

const struct go_source *go_package_sources(struct go_loader *loader, struct go_package *package)
{
    if (!package->sources)
        add_built_files(loader, package);
    return package->sources;
}

const struct go_symbol *go_package_symbol(struct go_loader *loader, struct go_package *package,
                                          const struct go_source *near, const char *name)
{
    go_package_sources(loader, package);
    const struct go_symbol *symbol = map_get(&loader->symbols, package, name);
    const struct go_symbol *own =
        symbol && symbol->is_ambiguous ? map_get(&loader->symbols, near, name) : NULL;
    return own ? own : symbol;
}

/* ---- Packages from go list ---- */

const char *go_package_error(struct go_loader *loader, const struct go_package *package)
{
    const char *error = string_at(json_object_get(package->listed, "Error"), "Err");
    return error ? go_one_line(&loader->arena, error) : NULL;
}

/* Asks about `pattern` from the directory of `package`. */
static struct go_list ask(const struct go_loader *loader, const struct go_package *package,
                          const char *pattern, enum go_list_depth depth)
{
    const struct go_query query = {loader->reading->target->goarch, package->directory, depth,
                                   &pattern, 1};
    return go_list_start(&query);
}

/* The listing lasts as long as the loader. */
static const json_t *await(struct go_loader *loader, struct go_list list, const char **complaint)
{
    json_t *listing = go_list_finish(list, &loader->arena, complaint);
    json_array_append_new(loader->listings, listing);
    return listing;
}

/* With a default.pgo, go list repeats each dependency of a program as "path [program]". */
static const char *plain_path(struct go_loader *loader, const char *path)
{
    const char *variant = strstr(path, " [");
    return variant ? arena_copy(&loader->arena, path, (size_t)(variant - path)) : path;
}

static struct go_package *listed_package(struct go_loader *loader, const void *world,
                                         const json_t *listed)
{
    const char *listed_path = string_at(listed, "ImportPath");
    const char *import_path = plain_path(loader, listed_path ? listed_path : "");
    struct go_package *package = map_get(&loader->packages, world, import_path);
    if (package)
        return package;

    package = NEW(&loader->arena, struct go_package, 1);
    package->import_path = import_path;
    package->name = string_at(listed, "Name");
    package->directory = string_at(listed, "Dir");
    package->listed = listed;
    package->world = world;
    package->gap = go_package_error(loader, package);
    map_add(&loader->packages, world, import_path, package);
    return package;
}

/* Enters all that is listed into `world`. Returns the packages that match it, then NULL. */
static struct go_package **load(struct go_loader *loader, const void *world, struct go_list list,
                                const char **complaint)
{
    const json_t *listing = await(loader, list, complaint);
    struct go_package **matches =
        NEW(&loader->arena, struct go_package *, json_array_size(listing) + 1);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const json_t *listed = json_array_get(listing, i);
        struct go_package *package = listed_package(loader, world, listed);
        if (!json_is_true(json_object_get(listed, "DepOnly"))) {
            package->listed = listed;
            matches[count++] = package;
        }
    }
    return matches;
}

struct go_package **go_load_patterns(struct go_loader *loader, struct go_list list,
                                     const char **complaint)
{
    return load(loader, loader, list, complaint);
}

/* ---- Packages from files ---- */

/* A file can lie in any module, so its package is a world of its own. */
static struct go_package *loose_package(struct go_loader *loader, const struct go_file *file,
                                        const char *directory)
{
    struct go_package *package = NEW(&loader->arena, struct go_package, 1);
    *package = (struct go_package){
        .import_path = "",
        .name = file->package_name,
        .directory = directory,
        .world = package,
        .is_loose = true,
    };
    return package;
}

const struct go_source *go_load_text(struct go_loader *loader, const char *path, const char *text,
                                     size_t size)
{
    const struct go_file *file = go_parse(&loader->arena, text, size);
    return add_source(loader, loose_package(loader, file, NULL), path, file);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const struct go_source *go_load_file(struct go_loader *loader, const char *path)
{
    const struct go_file *file = go_sources_get(loader->sources, path);
    char *real = realpath(dirname(arena_string(&loader->arena, path)), NULL);
    const char *directory = real ? arena_string(&loader->arena, real) : NULL;
    free(real);
    if (!directory || !file->package_name)
        return add_source(loader, loose_package(loader, file, NULL), path, file);

    const char *key = arena_printf(&loader->arena, "%s/%s", directory, file->package_name);
    struct go_package *package = map_get(&loader->loose, NULL, key);
    if (!package) {
        package = loose_package(loader, file, directory);
        map_add(&loader->loose, NULL, key, package);
    }
    if (map_get(&loader->loose, package, file_name(path)))
        return NULL;
    struct go_source *source = add_source(loader, package, path, file);
    map_add(&loader->loose, package, file_name(source->path), source);
    return source;
}

/* How many of the files under `key` in the listing the package was started from. */
static size_t count_named(struct go_loader *loader, const struct go_package *package,
                          const char *key)
{
    const json_t *names = json_object_get(package->listed, key);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        count +=
            map_get(&loader->loose, package, json_string_value(json_array_get(names, i))) != NULL;
    return count;
}

/* Returns NULL, or why the package gets no more files. */
static const char *add_siblings(struct go_loader *loader, struct go_package *package)
{
    const char *complaint;
    const json_t *listing = await(loader, ask(loader, package, ".", GO_LIST_ALONE), &complaint);
    package->listed = json_array_size(listing) > 0 ? json_array_get(listing, 0) : json_null();

    const size_t built =
        count_named(loader, package, "GoFiles") + count_named(loader, package, "CgoFiles");
    const size_t tests = count_named(loader, package, "TestGoFiles");
    if (count_named(loader, package, "XTestGoFiles") == package->source_count) {
        add_listed_files(loader, package, "XTestGoFiles");
        return NULL;
    }
    /* A stray program, or a file for another system, must not borrow these declarations. */
    if (built + tests != package->source_count ||
        !same_text(string_at(package->listed, "Name"), package->name)) {
        complaint = complaint ? complaint : go_package_error(loader, package);
        return complaint ? complaint : "go list leaves one out of the package for this target";
    }
    package->import_path = string_at(package->listed, "ImportPath");
    add_built_files(loader, package);
    if (tests > 0)
        add_listed_files(loader, package, "TestGoFiles");
    return NULL;
}

void go_load_siblings(struct go_loader *loader, const struct go_source *source)
{
    struct go_package *package = source->package;
    const char *reason =
        package->directory && !package->listed ? add_siblings(loader, package) : NULL;
    if (reason && !package->gap)
        package->gap = arena_printf(&loader->arena, "only the named files were read: %s", reason);
}

/* ---- Imports ---- */

/* NULL unless `path` is one of the known packages. */
static struct go_package *known_package(struct go_loader *loader, const char *path)
{
    for (size_t i = 0; i < sizeof known_packages / sizeof *known_packages; i++) {
        if (strcmp(path, known_packages[i].import_path) != 0)
            continue;
        struct go_package *package = map_get(&loader->packages, known_packages, path);
        if (!package) {
            const char *text = known_packages[i].text;
            package = go_load_text(loader, path, text, strlen(text))->package;
            package->import_path = path;
            map_add(&loader->packages, known_packages, path, package);
        }
        return package;
    }
    return NULL;
}

static struct go_package *list_import(struct go_loader *loader, const struct go_package *importer,
                                      const char *path)
{
    const char *complaint = NULL;
    if (importer->directory) {
        const struct go_list list = ask(loader, importer, path, GO_LIST_WITH_DEPENDENCIES);
        struct go_package **matches = load(loader, importer->world, list, &complaint);
        if (matches[0] && !matches[1])
            return matches[0];
    }
    struct go_package *missing = NEW(&loader->arena, struct go_package, 1);
    *missing = (struct go_package){.import_path = path, .gap = complaint};
    return missing;
}

struct go_package *go_load_import(struct go_loader *loader, const struct go_package *importer,
                                  const char *path)
{
    const char *vendored = string_at(json_object_get(importer->listed, "ImportMap"), path);
    path = vendored ? plain_path(loader, vendored) : path;
    struct go_package *package = importer->is_loose ? known_package(loader, path) : NULL;
    if (!package)
        package = map_get(&loader->packages, importer->world, path);
    if (!package) {
        package = list_import(loader, importer, path);
        if (!map_get(&loader->packages, importer->world, path))
            map_add(&loader->packages, importer->world, path, package);
    }
    return package;
}
