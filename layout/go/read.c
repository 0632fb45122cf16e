/* The Go reader's entry point: from the command's inputs to the files that are reported. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "layout/go/resolver.h"

/* A file or a package to report, and the input that asked for it. */
struct job {
    size_t input;
    const struct go_source *file;
    struct go_package *package;
};

struct jobs {
    struct job *items;
    size_t count;
};

static void add_job(struct jobs *jobs, struct job job)
{
    jobs->items = grow(jobs->items, jobs->count, sizeof *jobs->items);
    jobs->items[jobs->count++] = job;
}

/* A directory or an import path can end in ".go" too, as in example.com/nats.go. */
static bool is_file(const char *input)
{
    const char *suffix = strrchr(input, '.');
    struct stat status;
    if (!suffix || strcmp(suffix, ".go") != 0)
        return false;
    if (stat(input, &status) == 0)
        return !S_ISDIR(status.st_mode);
    const char *slash = strchr(input, '/');
    const bool starts_with_host = input[0] != '.' && slash && strchr(input, '.') < slash;
    return !starts_with_host;
}

/* The first input that matches the package; `count` if go list spells that input differently. */
static size_t input_of(const struct go_package *package, const char *const *inputs, size_t count)
{
    const json_t *matches = json_object_get(package->listed, "Match");
    const char *pattern = json_string_value(json_array_get(matches, 0));
    for (size_t i = 0; pattern && i < count; i++)
        if (strcmp(inputs[i], pattern) == 0)
            return i;
    return count;
}

static void plan(struct go_loader *loader, const char *const *inputs, size_t count,
                 struct jobs *jobs)
{
    const char **patterns = NEW(&loader->arena, const char *, count);
    size_t pattern_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_file(inputs[i])) {
            patterns[pattern_count++] = inputs[i];
            continue;
        }
        const struct go_source *file = go_load_file(loader, inputs[i]);
        if (file)
            add_job(jobs, (struct job){.input = i, .file = file});
    }
    for (size_t i = 0; i < jobs->count; i++)
        go_load_siblings(loader, jobs->items[i].file);
    if (pattern_count == 0)
        return;

    const char *complaint;
    struct go_package **matches = go_load_patterns(loader, patterns, pattern_count, &complaint);
    if (complaint)
        reading_add_problem(loader->reading, (struct place){0}, NULL, "%s", complaint);
    for (; *matches; matches++)
        add_job(jobs, (struct job){input_of(*matches, inputs, count), NULL, *matches});
}

/* Only packages can share an input. */
static int compare_jobs(const void *left, const void *right)
{
    const struct job *a = left;
    const struct job *b = right;
    if (a->input != b->input || !a->package || !b->package)
        return (a->input > b->input) - (a->input < b->input);
    return strcmp(a->package->import_path, b->package->import_path);
}

static void report_package(struct go_resolver *r, struct go_package *package)
{
    const char *error = go_package_error(r->loader, package);
    if (error)
        reading_add_problem(r->loader->reading, (struct place){0}, NULL, "%s: %s",
                            package->import_path, error);
    const char *prefix = arena_printf(&r->arena, "%s.", package->import_path);
    for (const struct go_source *source = go_package_sources(r->loader, package); source;
         source = source->next)
        go_report(r, source, prefix);
}

static void read_target(const char *const *inputs, size_t count, struct go_sources *sources,
                        struct reading *reading)
{
    struct go_loader loader;
    struct go_resolver resolver;
    struct jobs jobs = {0};
    go_loader_init(&loader, sources, reading);
    go_resolver_init(&resolver, &loader);

    plan(&loader, inputs, count, &jobs);
    if (jobs.count > 0)
        qsort(jobs.items, jobs.count, sizeof *jobs.items, compare_jobs);
    for (size_t i = 0; i < jobs.count; i++) {
        if (jobs.items[i].file)
            go_report(&resolver, jobs.items[i].file, "");
        else
            report_package(&resolver, jobs.items[i].package);
    }

    free(jobs.items);
    go_resolver_free(&resolver);
    go_loader_free(&loader);
}

void go_read(const char *const *inputs, size_t input_count, struct reading *readings,
             size_t reading_count)
{
    struct go_sources sources = {0};
    for (size_t i = 0; i < reading_count; i++)
        read_target(inputs, input_count, &sources, &readings[i]);
    go_sources_free(&sources);
}
