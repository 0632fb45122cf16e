/* A layout's lifetime, memory and errors. */
#include <stdlib.h>

#include "layout/engine/engine.h"

static bool has_rules(const typelayout_target_t *target, typelayout_rules_t rules)
{
    if (rules == TYPELAYOUT_GO)
        return target->goarch;
    return target->triple && (rules == TYPELAYOUT_GCC || rules == TYPELAYOUT_CLANG);
}

typelayout_t *typelayout_new(const typelayout_target_t *target, typelayout_rules_t rules)
{
    typelayout_t *layout = target && has_rules(target, rules) ? malloc(sizeof *layout) : NULL;
    if (layout)
        *layout = (typelayout_t){.machine = (const struct machine *)target, .rules = rules};
    return layout;
}

void typelayout_free(typelayout_t *layout)
{
    if (layout)
        typelayout_arena_free(&layout->arena);
    free(layout);
}

void *typelayout_fail(typelayout_t *layout, typelayout_error_t error)
{
    layout->error = error;
    return NULL;
}

void *typelayout_alloc(typelayout_t *layout, size_t count, size_t size)
{
    void *memory = typelayout_arena_alloc(&layout->arena, count, size);
    return memory ? memory : typelayout_fail(layout, TYPELAYOUT_NO_MEMORY);
}

typelayout_error_t typelayout_error(const typelayout_t *layout)
{
    return layout ? layout->error : TYPELAYOUT_UNSUPPORTED;
}

const char *typelayout_strerror(typelayout_error_t error)
{
    _Static_assert(TYPELAYOUT_MAX_DEPTH == 256, "a message below states the limit");
    switch (error) {
    case TYPELAYOUT_OK:
        return "no error";
    case TYPELAYOUT_NO_MEMORY:
        return "out of memory";
    case TYPELAYOUT_TOO_LARGE:
        return "the type is too large for the target";
    case TYPELAYOUT_TOO_DEEP:
        return "types are nested more than 256 deep";
    case TYPELAYOUT_UNSUPPORTED:
        return "the language or the target has no such type or attribute";
    case TYPELAYOUT_BAD_ALIGNMENT:
        return "an alignment must be a power of two up to 2^28 and divide an array element's size";
    case TYPELAYOUT_BAD_BIT_FIELD:
        return "a bit-field must be an integer, fit its type, and have no name if its width is 0";
    case TYPELAYOUT_BAD_FLEXIBLE:
        return "a flexible array must be the last field of a struct";
    case TYPELAYOUT_NO_SUCH_FIELD:
        return "no such field";
    case TYPELAYOUT_MISMATCH:
        return "a type is of the wrong kind or belongs to another layout";
    }
    return "unknown error";
}

typelayout_error_t typelayout_check_record(typelayout_t *layout, const typelayout_type_t *record)
{
    if (layout && (!record || type_of(record)->owner != layout || !is_record(record)))
        return layout->error = TYPELAYOUT_MISMATCH;
    return layout ? TYPELAYOUT_OK : TYPELAYOUT_UNSUPPORTED;
}
