/* The Go reader's entry point: from the command's inputs to the files that are reported. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "layout/go/resolver.h"

struct inputs {
    const char *const *all;
    size_t count;
    bool *is_file;
    const char **patterns; /* those that are not files */
    size_t pattern_count;
};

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
static bool names_file(const char *input)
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

/* The first input that matches the package; past the last if go list spells it differently. */
static size_t input_of(const struct go_package *package, const struct inputs *inputs)
{
    const json_t *matches = json_object_get(package->listed, "Match");
    const char *pattern = json_string_value(json_array_get(matches, 0));
    for (size_t i = 0; i < inputs->count; i++)
        if (same_text(inputs->all[i], pattern))
            return i;
    return inputs->count;
}

static void plan_files(struct go_loader *loader, const struct inputs *inputs, struct jobs *jobs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct go_source *file =
            inputs->is_file[i] ? go_load_file(loader, inputs->all[i]) : NULL;
        if (file)
            add_job(jobs, (struct job){.input = i, .file = file});
    }
    for (size_t i = 0; i < jobs->count; i++)
        go_load_siblings(loader, jobs->items[i].file);
}

static void plan_packages(struct go_loader *loader, const struct inputs *inputs,
                          struct go_list list, struct jobs *jobs)
{
    const char *complaint;
    struct go_package **matches = go_load_patterns(loader, list, &complaint);
    if (complaint)
        reading_add_problem(loader->reading, (struct place){0}, NULL, "%s", complaint);
    for (; *matches; matches++)
        add_job(jobs, (struct job){input_of(*matches, inputs), NULL, *matches});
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

/* `list` is running if there are patterns. */
static void read_target(const struct inputs *inputs, struct go_list list,
                        struct go_sources *sources, struct reading *reading)
{
    struct go_loader loader;
    struct go_resolver resolver;
    struct jobs jobs = {0};
    go_loader_init(&loader, sources, reading);
    go_resolver_init(&resolver, &loader);

    plan_files(&loader, inputs, &jobs);
    if (inputs->pattern_count > 0)
        plan_packages(&loader, inputs, list, &jobs);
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

static struct inputs classify(struct arena *arena, const char *const *all, size_t count)
{
    struct inputs inputs = {all, count, NEW(arena, bool, count), NEW(arena, const char *, count),
                            0};
    for (size_t i = 0; i < count; i++) {
        inputs.is_file[i] = names_file(all[i]);
        if (!inputs.is_file[i])
            inputs.patterns[inputs.pattern_count++] = all[i];
    }
    return inputs;
}

static struct go_list list_patterns(const struct inputs *inputs, const struct reading *reading)
{
    const struct go_query query = {reading->target->goarch, NULL, GO_LIST_WITH_DEPENDENCIES,
                                   inputs->patterns, inputs->pattern_count};
    return go_list_start(&query);
}

/* go list takes longer than all the rest, so the next target's runs alongside this one's. */
void go_read(const char *const *inputs, size_t input_count, struct reading *readings,
             size_t reading_count)
{
    struct go_sources sources = {0};
    const struct inputs classified = classify(&sources.arena, inputs, input_count);
    struct go_list *lists = NEW(&sources.arena, struct go_list, reading_count);
    size_t started = classified.pattern_count > 0 ? 0 : reading_count;
    for (size_t i = 0; i < reading_count; i++) {
        for (; started < reading_count && started <= i + 1; started++)
            lists[started] = list_patterns(&classified, &readings[started]);
        read_target(&classified, lists[i], &sources, &readings[i]);
    }
    go_sources_free(&sources);
}
