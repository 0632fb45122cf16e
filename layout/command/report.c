#include "layout/command/report.h"

#include <stdlib.h>

#include "layout/table.h"

bool same_fields(const typelayout_type_t *a, const typelayout_type_t *b)
{
    if (a->kind != b->kind || a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++) {
        const typelayout_field_t *x = &a->fields[i], *y = &b->fields[i];
        if (!same_text(x->member.name, y->member.name) || is_anonymous(x) != is_anonymous(y) ||
            (is_anonymous(x) && !same_fields(x->member.type, y->member.type)))
            return false;
    }
    return true;
}

const char *field_label(struct arena *arena, const typelayout_field_t *field)
{
    const typelayout_type_t *type = field->member.type;
    if (field->member.name)
        return field->member.name;
    if (field->member.is_bit_field)
        return arena_printf(arena, "%s:%u", source_of(field)->type_text, field->member.bit_width);
    return arena_printf(arena, "%s {%s%s}", type->kind == TYPELAYOUT_UNION ? "union" : "struct",
                        type->field_count > 0 ? field_label(arena, &type->fields[0]) : "",
                        type->field_count > 1 ? ", ..." : "");
}

/* With the arguments that the command gives it, the engine can fail only for want of memory. */
static void must_succeed(typelayout_error_t error)
{
    if (error)
        out_of_memory();
}

static void audit(struct arena *arena, struct view *view)
{
    typelayout_hazard_t first;
    must_succeed(typelayout_audit(view->layout, view->type, &first, 1, &view->hazard_count));
    for (size_t room = 1; view->hazard_count == room && room <= MAX_HAZARDS;) {
        room = 8 * room < MAX_HAZARDS ? 8 * room : MAX_HAZARDS + 1;
        view->hazards = NEW(arena, typelayout_hazard_t, room);
        must_succeed(
            typelayout_audit(view->layout, view->type, view->hazards, room, &view->hazard_count));
    }
    view->has_more_hazards = view->hazard_count > MAX_HAZARDS;
    view->hazard_count -= view->has_more_hazards;
}

static void find_order(struct report *report, size_t index, const typelayout_type_t *guard)
{
    struct view *view = &report->views[index];
    const typelayout_type_t **types =
        NEW(&report->arena, const typelayout_type_t *, report->view_count);
    for (size_t i = 0; i < report->view_count; i++)
        types[i] = report->views[(index + i) % report->view_count].type;
    view->order = NEW(&report->arena, size_t, view->type->field_count);
    view->moved = NEW(&report->arena, bool, view->type->field_count);
    must_succeed(typelayout_best_order(&(typelayout_versions_t){types, report->view_count, guard},
                                       view->order, view->moved, &view->best));
}

void report_init(struct report *report, const struct survey *survey, const struct entry *entry)
{
    *report = (struct report){.name = entry->name, .is_go = survey->is_go};
    report->views = NEW(&report->arena, struct view, survey->target_count);
    for (size_t i = 0; i < survey->target_count; i++) {
        const struct named_type *version = entry->versions[i];
        if (!version)
            continue;
        struct view *view = &report->views[report->view_count++];
        *view = (struct view){
            .target = target_name(survey->readings[i].target, survey->is_go),
            .place = version->place,
            .type = version->type,
            .layout = survey->readings[i].layout,
        };
        audit(&report->arena, view);
        report->fields_differ |= !same_fields(report->views->type, view->type);
    }

    const struct named_type *guard =
        survey->reading_count > survey->target_count ? entry->versions[survey->target_count] : NULL;
    for (size_t i = 0; i < report->view_count && !report->fields_differ; i++)
        find_order(report, i,
                   guard && same_fields(guard->type, report->views->type) ? guard->type : NULL);
}

void report_free(struct report *report)
{
    typelayout_arena_free(&report->arena);
}

bool view_has_findings(const struct view *view)
{
    return view->hazard_count > 0 || view->best.moves > 0;
}

uint64_t view_size_in(const struct view *view, const size_t *order)
{
    const typelayout_type_t *type = view->type;
    typelayout_member_t *members = must(calloc(type->field_count, sizeof *members));
    for (size_t i = 0; i < type->field_count; i++)
        members[i] = type->fields[order[i]].member;
    const typelayout_type_t *reordered =
        typelayout_struct(view->layout, members, type->field_count, &type->attributes);
    if (!reordered)
        out_of_memory();
    free(members);
    return reordered->size;
}
