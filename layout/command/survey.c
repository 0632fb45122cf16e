#include "layout/command/survey.h"

#include <stdlib.h>

#include "layout/table.h"

const char *target_name(const typelayout_target_t *target, bool is_go)
{
    return is_go ? target->goarch : target->triple;
}

bool has_inputs(const struct options *options, bool is_go)
{
    return is_go ? options->go_inputs.count > 0 : options->c_files.count > 0 || options->database;
}

/* The entries of one name in one file. Functions that declare types can make several. */
struct namesakes {
    const struct named_type *example;
    struct entry *first;
    size_t reading;          /* the latest to have such a type... */
    struct entry **unfilled; /* ...and the link to the first entry that it has not filled */
};

static bool is_namesake(const void *item, const void *key)
{
    const struct named_type *a = ((const struct namesakes *)item)->example, *b = key;
    return same_text(a->name, b->name) && same_text(a->place.file, b->place.file);
}

static struct entry *add_entry(struct survey *survey, const char *name)
{
    struct entry *entry = NEW(&survey->arena, struct entry, 1);
    entry->name = name;
    entry->versions = NEW(&survey->arena, const struct named_type *, survey->reading_count);
    survey->entries = grow(survey->entries, survey->entry_count, sizeof(struct entry *));
    survey->entries[survey->entry_count++] = entry;
    return entry;
}

static void gather_entries(struct survey *survey)
{
    struct table table = {0};
    for (size_t r = 0; r < survey->reading_count; r++) {
        for (size_t i = 0; i < survey->readings[r].type_count; i++) {
            const struct named_type *type = &survey->readings[r].types[i];
            const uint64_t hash = hash_text(hash_text(0, type->name), type->place.file);
            struct namesakes *namesakes = table_find(&table, hash, is_namesake, type);
            if (!namesakes) {
                namesakes = NEW(&survey->arena, struct namesakes, 1);
                namesakes->example = type;
                table_add(&table, hash, namesakes);
            }
            if (!namesakes->unfilled || namesakes->reading != r)
                namesakes->unfilled = &namesakes->first;
            namesakes->reading = r;
            if (!*namesakes->unfilled)
                *namesakes->unfilled = add_entry(survey, type->name);
            (*namesakes->unfilled)->versions[r] = type;
            namesakes->unfilled = &(*namesakes->unfilled)->namesake;
        }
    }
    table_free(&table);
}

void survey_init(struct survey *survey, const struct options *options, bool is_go)
{
    *survey = (struct survey){.is_go = is_go};
    const typelayout_rules_t rules = is_go ? TYPELAYOUT_GO : options->compiler;
    survey->readings = NEW(&survey->arena, struct reading, options->target_count + 1);

    bool needs_guard = true;
    for (size_t i = 0; has_inputs(options, is_go) && i < options->target_count; i++) {
        if (target_name(options->targets[i], is_go)) {
            reading_init(&survey->readings[survey->reading_count++], options->targets[i], rules);
            needs_guard &= options->targets[i]->word_size != 4;
        }
    }
    survey->target_count = survey->reading_count;
    if (survey->target_count == 0)
        return;
    if (needs_guard)
        reading_init(&survey->readings[survey->reading_count++], typelayout_target("i386"), rules);

    const struct c_request request = {
        options->c_files.items, options->c_files.count, options->c_flags.items,
        options->c_flags.count, options->database,      options->includes,
    };
    if (is_go)
        go_read(options->go_inputs.items, options->go_inputs.count, survey->readings,
                survey->reading_count);
    else
        c_read(&request, survey->readings, survey->reading_count);
    gather_entries(survey);
}

void survey_protect(const struct survey *survey)
{
    for (size_t r = 0; r < survey->reading_count; r++)
        for (size_t i = 0; i < survey->readings[r].type_count; i++)
            typelayout_protect(survey->readings[r].layout, survey->readings[r].types[i].type);
}

bool survey_is_empty(const struct survey *survey)
{
    for (size_t r = 0; r < survey->target_count; r++)
        for (size_t i = 0; i < survey->readings[r].problem_count; i++)
            if (survey->readings[r].problems[i].type_name)
                return false;
    return survey->entry_count == 0;
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->reading_count; i++)
        reading_free(&survey->readings[i]);
    free(survey->entries);
    typelayout_arena_free(&survey->arena);
}
