#include "layout/command/errors.h"

#include <stdlib.h>

#include "layout/command/select.h"
#include "layout/table.h"

static struct error *add(struct errors *errors, struct problem problem)
{
    struct error *error = NEW(&errors->arena, struct error, 1);
    error->problem = problem;
    errors->items = grow(errors->items, errors->count, sizeof(struct error *));
    return errors->items[errors->count++] = error;
}

void errors_add(struct errors *errors, const char *cause)
{
    add(errors, (struct problem){.cause = cause})->severity = SEVERITY_ERROR;
}

static bool is_same_problem(const void *item, const void *key)
{
    const struct problem *a = &((const struct error *)item)->problem, *b = key;
    return same_text(a->place.file, b->place.file) && a->place.line == b->place.line &&
           same_text(a->type_name, b->type_name) && same_text(a->cause, b->cause);
}

static bool is_named(const struct survey *survey, const struct options *options, const char *name)
{
    for (size_t i = 0; name && i < options->types.count; i++)
        if (is_meant(survey, options->types.items[i], name))
            return true;
    for (size_t i = 0; name && i < options->atomics.count; i++)
        if (is_field_of(survey, options->atomics.items[i], name))
            return true;
    return false;
}

static enum severity severity_of(const struct problem *problem, bool named, bool target_is_unasked)
{
    if (problem->kind == PROBLEM_NOTE && !named)
        return SEVERITY_NOTE;
    return problem->kind == PROBLEM_NO_HEADERS && target_is_unasked ? SEVERITY_WARNING
                                                                    : SEVERITY_ERROR;
}

static void add_target(struct error *error, const struct survey *survey, size_t reading)
{
    const char *name = target_name(survey->readings[reading].target, survey->is_go);
    if (error->target_count == 0 || error->targets[error->target_count - 1] != name)
        error->targets[error->target_count++] = name;
    error->is_everywhere = error->target_count == survey->target_count;
}

void errors_collect(struct errors *errors, const struct survey *survey,
                    const struct options *options)
{
    struct table seen = {0};
    for (size_t r = 0; r < survey->target_count; r++) {
        for (size_t i = 0; i < survey->readings[r].problem_count; i++) {
            const struct problem *problem = &survey->readings[r].problems[i];
            const bool named = is_named(survey, options, problem->type_name);
            const enum severity severity =
                severity_of(problem, named, survey->readings[r].target == options->unasked);
            if ((problem->type_name && options->types.count > 0 && !named) ||
                (severity == SEVERITY_NOTE && options->check))
                continue;
            const uint64_t hash = hash_text(
                hash_text(hash_text(problem->place.line, problem->place.file), problem->type_name),
                problem->cause);
            struct error *error = table_find(&seen, hash, is_same_problem, problem);
            if (!error) {
                error = add(errors, *problem);
                error->targets = NEW(&errors->arena, const char *, survey->target_count);
                table_add(&seen, hash, error);
            }
            error->severity = severity > error->severity ? severity : error->severity;
            add_target(error, survey, r);
        }
    }
    table_free(&seen);
}

bool errors_fail(const struct errors *errors)
{
    for (size_t i = 0; i < errors->count; i++)
        if (errors->items[i]->severity == SEVERITY_ERROR)
            return true;
    return false;
}

void print_place(FILE *out, struct place place)
{
    if (place.file && place.line)
        fprintf(out, "%s:%u: ", place.file, place.line);
    else
        fprintf(out, "%s: ", place.file ? place.file : "typelayout");
}

void errors_print(const struct errors *errors)
{
    static const char *const labels[] = {[SEVERITY_NOTE] = "note: ",
                                         [SEVERITY_WARNING] = "warning: not checked: ",
                                         [SEVERITY_ERROR] = "error: "};
    for (size_t i = 0; i < errors->count; i++) {
        const struct error *error = errors->items[i];
        print_place(stderr, error->problem.place);
        fputs(labels[error->severity], stderr);
        if (error->problem.type_name)
            fprintf(stderr, "cannot lay out %s: ", error->problem.type_name);
        fputs(error->problem.cause, stderr);
        for (size_t t = 0; t < error->target_count && !error->is_everywhere; t++)
            fprintf(stderr, "%s%s%s", t ? ", " : " [", error->targets[t],
                    t + 1 == error->target_count ? "]" : "");
        fputc('\n', stderr);
    }
}

void errors_free(struct errors *errors)
{
    free(errors->items);
    typelayout_arena_free(&errors->arena);
}
