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
    add(errors, (struct problem){.cause = cause});
}

static bool is_same_problem(const void *item, const void *key)
{
    const struct problem *a = &((const struct error *)item)->problem, *b = key;
    return same_text(a->place.file, b->place.file) && a->place.line == b->place.line &&
           same_text(a->type_name, b->type_name) && same_text(a->cause, b->cause);
}

static bool is_relevant(const struct survey *survey, const struct problem *problem,
                        const struct words *types)
{
    for (size_t i = 0; problem->type_name && i < types->count; i++)
        if (is_meant(survey, types->items[i], problem->type_name))
            return true;
    return !problem->type_name || types->count == 0;
}

static void add_target(struct error *error, const struct survey *survey, size_t reading)
{
    const char *name = target_name(survey->readings[reading].target, survey->is_go);
    if (error->target_count == 0 || error->targets[error->target_count - 1] != name)
        error->targets[error->target_count++] = name;
    error->is_everywhere = error->target_count == survey->target_count;
}

void errors_collect(struct errors *errors, const struct survey *survey, const struct words *types)
{
    struct table seen = {0};
    for (size_t r = 0; r < survey->target_count; r++) {
        for (size_t i = 0; i < survey->readings[r].problem_count; i++) {
            const struct problem *problem = &survey->readings[r].problems[i];
            if (!is_relevant(survey, problem, types))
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
            add_target(error, survey, r);
        }
    }
    table_free(&seen);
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
    for (size_t i = 0; i < errors->count; i++) {
        const struct error *error = errors->items[i];
        print_place(stderr, error->problem.place);
        fputs("error: ", stderr);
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
