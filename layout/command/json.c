/* --json. */
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "layout/command/print.h"

/* JSON is UTF-8, and a file's name need not be. In one that is not, '?' stands for what is not
 * ASCII. */
static json_t *text(const char *string)
{
    json_t *value = string ? json_string(string) : json_null();
    if (value || !string)
        return value;
    char *ascii = must(strdup(string));
    for (char *byte = ascii; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

/* Sizes are under 2^63. */
static json_t *number(uint64_t value)
{
    return json_integer((json_int_t)value);
}

static void set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value) != 0)
        out_of_memory();
}

static void append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        out_of_memory();
}

static void set_place(json_t *object, struct place place)
{
    set(object, "file", text(place.file));
    set(object, "line", place.line ? number(place.line) : json_null());
}

static void dump(json_t *value)
{
    char *dumped = must(json_dumps(value, 0));
    fputs(dumped, stdout);
    free(dumped);
    json_decref(value);
}

/* The fields are those that can be named: an anonymous member's stand in its place. */
static void append_fields(json_t *fields, const typelayout_type_t *record, uint64_t start)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const typelayout_field_t *field = &record->fields[i];
        if (is_anonymous(field))
            append_fields(fields, field->member.type, start + field->offset);
        if (!field->member.name)
            continue;
        json_t *object = json_object();
        set(object, "name", text(field->member.name));
        set(object, "type", text(source_of(field)->type_text));
        set(object, "offset", number(start + field->offset));
        set(object, "size", number(field->size));
        if (field->member.is_bit_field) {
            set(object, "bit_offset", number(field->bit));
            set(object, "bit_width", number(field->member.bit_width));
        }
        append(fields, object);
    }
}

static json_t *hazards_of(const struct view *view)
{
    static const char *const causes[] = {
        [TYPELAYOUT_CAUSE_OFFSET] = "offset",       [TYPELAYOUT_CAUSE_NESTING] = "nesting",
        [TYPELAYOUT_CAUSE_STRIDE] = "stride",       [TYPELAYOUT_CAUSE_PACKING] = "packing",
        [TYPELAYOUT_CAUSE_ALIGNMENT] = "alignment",
    };
    json_t *hazards = json_array();
    for (size_t i = 0; i < view->hazard_count; i++) {
        const typelayout_hazard_t *hazard = &view->hazards[i];
        json_t *object = json_object();
        set(object, "field", text(hazard->path));
        set(object, "offset", number(hazard->offset));
        set_place(object, source_of(hazard->culprit)->place);
        set(object, "cause", text(causes[hazard->cause]));
        set(object, "why", text(hazard->why));
        set(object, "cure", text(hazard->cure));
        append(hazards, object);
    }
    return hazards;
}

static json_t *best_of(struct report *report, const struct view *view)
{
    if (report->fields_differ)
        return json_null();
    json_t *best = json_object();
    set(best, "size", number(view->best.size));
    set(best, "exact", json_boolean(view->best.smallest));
    set(best, "moves", number(view->best.moves));
    if (view->best.moves > 0) {
        json_t *order = json_array();
        for (size_t i = 0; i < view->type->field_count; i++)
            append(order, text(field_label(&report->arena, &view->type->fields[view->order[i]])));
        set(best, "order", order);
    }
    return best;
}

void json_begin(void)
{
    fputs("{\"types\": [", stdout);
}

void json_print_view(struct report *report, const struct view *view, bool is_first)
{
    json_t *fields = json_array();
    append_fields(fields, view->type, 0);

    json_t *object = json_object();
    set(object, "name", text(report->name));
    set(object, "target", text(view->target));
    set_place(object, view->place);
    set(object, "size", number(view->type->size));
    set(object, "align", number(view->type->align));
    set(object, "padding", number(view->type->padding));
    set(object, "fields", fields);
    set(object, "best", best_of(report, view));
    set(object, "atomics", text(report->is_go ? "named" : "found"));
    set(object, "hazards", hazards_of(view));
    if (view->has_more_hazards)
        set(object, "more_hazards", json_true());
    fputs(is_first ? "\n" : ",\n", stdout);
    dump(object);
}

static json_t *list_of(const struct errors *errors, bool failures)
{
    json_t *array = must(json_array());
    for (size_t i = 0; i < errors->count; i++) {
        const struct error *error = errors->items[i];
        if ((error->severity == SEVERITY_ERROR) != failures)
            continue;
        json_t *targets = json_array();
        for (size_t t = 0; t < error->target_count; t++)
            append(targets, text(error->targets[t]));

        json_t *object = json_object();
        set_place(object, error->problem.place);
        set(object, "type", text(error->problem.type_name));
        set(object, "targets", targets);
        set(object, "cause", text(error->problem.cause));
        append(array, object);
    }
    return array;
}

void json_end(const struct errors *errors)
{
    fputs("\n], \"errors\": ", stdout);
    dump(list_of(errors, true));
    fputs(", \"notes\": ", stdout);
    dump(list_of(errors, false));
    puts("}");
}
