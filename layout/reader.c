#include "layout/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void out_of_memory(void)
{
    fputs("typelayout: out of memory\n", stderr);
    _Exit(2);
}

void *must(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

/* The capacity is the power of two at or above the count, so it needs no field. */
void *grow(void *items, size_t count, size_t item_size)
{
    const bool full = (count & (count - 1)) == 0;
    return full ? must(reallocarray(items, count ? 2 * count : 1, item_size)) : items;
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    return must(typelayout_arena_copy(arena, text, length));
}

char *arena_string(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

__attribute__((format(printf, 2, 0))) static const char *
arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *text;
    const int length = vasprintf(&text, format, arguments);
    const char *copy = arena_copy(arena, must(length < 0 ? NULL : text), (size_t)length);
    free(text);
    return copy;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void reading_init(struct reading *reading, const typelayout_target_t *target,
                  typelayout_rules_t rules)
{
    *reading = (struct reading){
        .target = target,
        .rules = rules,
        .layout = must(typelayout_new(target, rules)),
    };
}

void reading_free(struct reading *reading)
{
    typelayout_free(reading->layout);
    free(reading->types);
    free(reading->aliases);
    free(reading->problems);
    typelayout_arena_free(&reading->arena);
}

const struct field_source *reading_field_source(struct reading *reading, struct place place,
                                                const char *type_text)
{
    struct field_source *source = NEW(&reading->arena, struct field_source, 1);
    *source = (struct field_source){place, arena_string(&reading->arena, type_text)};
    return source;
}

void reading_add_type(struct reading *reading, const char *name, struct place place,
                      const typelayout_type_t *type)
{
    reading->types = grow(reading->types, reading->type_count, sizeof *reading->types);
    reading->types[reading->type_count++] =
        (struct named_type){arena_string(&reading->arena, name), place, type};
}

struct problem *reading_add_problem(struct reading *reading, struct place place,
                                    const char *type_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vprintf(&reading->arena, format, arguments);
    va_end(arguments);

    reading->problems = grow(reading->problems, reading->problem_count, sizeof *reading->problems);
    reading->problems[reading->problem_count] =
        (struct problem){PROBLEM_ERROR, place, arena_string(&reading->arena, type_name), cause};
    return &reading->problems[reading->problem_count++];
}
