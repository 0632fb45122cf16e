#include "layout/command/select.h"

#include <stdlib.h>
#include <string.h>

#include "layout/table.h"

/* A name may leave out "struct" or "union", or the front of a Go import path. */
static bool denotes(const char *given, const char *name)
{
    if (strlen(given) > strlen(name))
        return false;
    const char *tail = strchr(name, 0) - strlen(given);
    return strcmp(tail, given) == 0 && (tail == name || strchr(" /.", tail[-1]));
}

/* The name of the type that `given` is a typedef of; NULL if it is none. */
static const char *behind_alias(const struct survey *survey, const char *given)
{
    for (size_t r = 0; r < survey->target_count; r++)
        for (size_t i = 0; i < survey->readings[r].alias_count; i++)
            if (strcmp(survey->readings[r].aliases[i].name, given) == 0)
                return survey->readings[r].aliases[i].type_name;
    return NULL;
}

bool is_meant(const struct survey *survey, const char *given, const char *name)
{
    return denotes(given, name) || same_text(behind_alias(survey, given), name);
}

bool is_field_of(const struct survey *survey, const char *given, const char *name)
{
    bool found = false;
    for (const char *dot = strchr(given, '.'); dot && !found; dot = strchr(dot + 1, '.')) {
        char *type = must(strndup(given, (size_t)(dot - given)));
        found = is_meant(survey, type, name);
        free(type);
    }
    return found;
}

static bool was_refused(const struct survey *survey, const char *given)
{
    for (size_t r = 0; r < survey->target_count; r++) {
        for (size_t i = 0; i < survey->readings[r].problem_count; i++) {
            const char *name = survey->readings[r].problems[i].type_name;
            if (name && is_meant(survey, given, name))
                return true;
        }
    }
    return false;
}

bool select_type(struct survey *survey, const char *given)
{
    const char *aliased = given ? behind_alias(survey, given) : NULL;
    bool found = false;
    for (size_t i = 0; i < survey->entry_count; i++) {
        struct entry *entry = survey->entries[i];
        if (!given || denotes(given, entry->name) || same_text(aliased, entry->name))
            found = entry->is_selected = true;
    }
    return found || !given || was_refused(survey, given);
}

static enum marking mark(const struct reading *reading, const typelayout_type_t *type,
                         const char *path)
{
    const typelayout_field_t *field = typelayout_find(type, path, NULL);
    if (!field)
        return NO_SUCH_FIELD;
    const bool is_wide = field->size >= 8 || (field->member.type->element && field->size == 0);
    return is_wide && typelayout_mark_atomic(reading->layout, type, path) == TYPELAYOUT_OK
               ? MARKED
               : NOT_64_BITS;
}

static enum marking mark_all(const struct survey *survey, const char *type, const char *path)
{
    const char *aliased = behind_alias(survey, type);
    enum marking best = was_refused(survey, type) ? REFUSED : NO_SUCH_TYPE;
    for (size_t r = 0; r < survey->reading_count; r++) {
        const struct reading *reading = &survey->readings[r];
        for (size_t i = 0; i < reading->type_count; i++) {
            const struct named_type *named = &reading->types[i];
            if (!denotes(type, named->name) && !same_text(aliased, named->name))
                continue;
            const enum marking marking = mark(reading, named->type, path);
            best = marking > best ? marking : best;
        }
    }
    return best;
}

/* Both the type and the path may hold dots, so each dot is tried as the one between them. */
enum marking select_atomic(const struct survey *survey, const char *given)
{
    enum marking best = NO_SUCH_TYPE;
    for (const char *dot = strchr(given, '.'); dot; dot = strchr(dot + 1, '.')) {
        char *type = must(strndup(given, (size_t)(dot - given)));
        const enum marking marking = mark_all(survey, type, dot + 1);
        best = marking > best ? marking : best;
        free(type);
    }
    return best;
}
