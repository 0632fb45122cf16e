#include "layout/engine/path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Appends the steps to the named field of `record`, or of an anonymous member of it. */
static bool step_to(const typelayout_type_t *record, const char *name, size_t length,
                    struct path *path)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const typelayout_member_t *member = &record->fields[i].member;
        path->steps[path->length++] = (struct step){record, &record->fields[i]};
        if (member->name ? strncmp(member->name, name, length) == 0 && !member->name[length]
                         : step_to(member->type, name, length, path))
            return true;
        path->length--;
    }
    return false;
}

/* `text` follows a '['. */
static bool parse_index(const typelayout_type_t *array, const char *text, struct path *path)
{
    const size_t digits = strspn(text, "0123456789");
    if (!array->element || digits == 0 || digits > 9 || strcmp(text + digits, "]") != 0)
        return false;
    path->index = strtoul(text, NULL, 10);
    path->is_indexed = true;
    return path->index < array->length || type_of(array)->open_ended;
}

bool typelayout_parse_path(const typelayout_type_t *record, const char *text, struct path *path)
{
    path->length = 0;
    path->index = 0;
    path->is_indexed = false;
    for (;;) {
        const size_t length = strcspn(text, ".[");
        if (!step_to(record, text, length, path))
            return false;
        const typelayout_type_t *type = path->steps[path->length - 1].field->member.type;
        text += length;
        if (*text != '.')
            return *text == '\0' || parse_index(type, text + 1, path);
        text++;
        record = without_arrays(type);
    }
}

uint64_t typelayout_path_offset(const struct path *path)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < path->length; i++)
        offset += path->steps[i].field->offset;
    if (path->is_indexed)
        offset += path->index * path->steps[path->length - 1].field->member.type->element->size;
    return offset;
}

const char *typelayout_spell_path(typelayout_t *layout, const struct path *path,
                                  const typelayout_type_t *advanced, size_t advanced_step)
{
    size_t room = sizeof "[999999999]" + strlen("[0]") * type_of(path->steps[0].record)->depth;
    for (size_t i = 0; i < path->length; i++)
        if (path->steps[i].field->member.name)
            room += strlen(path->steps[i].field->member.name) + 1;
    char *const text = typelayout_alloc(layout, room, 1);
    if (!text)
        return NULL;

    char *end = text;
    for (size_t i = 0; i < path->length; i++) {
        const typelayout_member_t *member = &path->steps[i].field->member;
        if (!member->name)
            continue;
        end += sprintf(end, "%s%s", end == text ? "" : ".", member->name);
        /* The last field is named as a whole unless one element of it is meant. */
        const bool last = i == path->length - 1;
        if (last && path->is_indexed)
            sprintf(end, "[%" PRIu64 "]", path->index);
        else if (!last || (advanced && i == advanced_step))
            for (const typelayout_type_t *type = member->type; type->element; type = type->element)
                end += sprintf(end, "[%d]", type == advanced && i == advanced_step);
    }
    return text;
}

const typelayout_field_t *typelayout_find(const typelayout_type_t *record, const char *path,
                                          uint64_t *offset)
{
    struct path parsed;
    if (!record || !path || !typelayout_parse_path(record, path, &parsed))
        return NULL;
    if (offset)
        *offset = typelayout_path_offset(&parsed);
    return parsed.steps[parsed.length - 1].field;
}
