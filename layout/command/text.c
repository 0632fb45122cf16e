/* A type for a person to read. */
#include <inttypes.h>

#include "layout/command/print.h"

/* The views that are like one another in some respect. */
struct group {
    const struct view **views;
    size_t count;
};

typedef bool likeness(const struct view *a, const struct view *b);

/* The group that views[first] leads; an empty one if it belongs to an earlier view's. */
static struct group group_from(struct report *report, size_t first, likeness *alike)
{
    struct group group = {NEW(&report->arena, const struct view *, report->view_count), 0};
    for (size_t i = 0; i < report->view_count; i++) {
        if (!alike(&report->views[first], &report->views[i]))
            continue;
        if (i < first)
            break;
        group.views[group.count++] = &report->views[i];
    }
    return group;
}

static bool has_same_fields(const struct view *a, const struct view *b)
{
    return a == b || same_fields(a->type, b->type);
}

static bool has_same_picture(const struct view *a, const struct view *b)
{
    if (!has_same_fields(a, b) || a->type->size != b->type->size ||
        a->type->align != b->type->align)
        return false;
    for (size_t i = 0; i < a->type->field_count; i++)
        if (a->type->fields[i].offset != b->type->fields[i].offset ||
            a->type->fields[i].size != b->type->fields[i].size)
            return false;
    return true;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* ---- Findings ---- */

static void start_diagnostic(struct place place, const char *kind, const char *colour,
                             const struct palette *palette)
{
    fputs(palette->bold, stdout);
    print_place(stdout, place);
    printf("%s%s:%s ", colour, kind, palette->plain);
}

static void print_hazards(const struct report *report, const struct view *view,
                          const struct palette *palette)
{
    for (size_t i = 0; i < view->hazard_count; i++) {
        const typelayout_hazard_t *hazard = &view->hazards[i];
        start_diagnostic(source_of(hazard->culprit)->place, "warning", palette->warning, palette);
        printf("%s: 64-bit atomic %s, at offset %" PRIu64 ", can be misaligned on %s: %s; %s\n",
               report->name, hazard->path, hazard->offset, view->target, hazard->why, hazard->cure);
    }
    if (view->has_more_hazards) {
        start_diagnostic(view->place, "note", "", palette);
        printf("%s: only its first %d hazards on %s are listed\n", report->name, MAX_HAZARDS,
               view->target);
    }
}

/* Lists the fields in their best order. */
static void print_fields(struct report *report, const struct view *view, const char *lead,
                         bool only_moved)
{
    for (size_t i = 0; i < view->type->field_count; i++) {
        const size_t index = view->order[i];
        if (only_moved && !view->moved[index])
            continue;
        printf("%s%s", lead, field_label(&report->arena, &view->type->fields[index]));
        lead = ", ";
    }
}

/* The room behind a field that is aligned to a cache line is often left empty on purpose. */
static void print_caution(struct report *report, const struct view *view,
                          const struct palette *palette)
{
    enum { CACHE_LINE = 64 };
    for (size_t i = 0; i < view->type->field_count; i++) {
        const typelayout_field_t *field = &view->type->fields[i];
        if (field->align < CACHE_LINE)
            continue;
        start_diagnostic(source_of(field)->place, "note", "", palette);
        printf("%s is aligned to %" PRIu64
               "; if that is to keep cache lines apart, keep the order\n",
               field_label(&report->arena, field), field->align);
        return;
    }
}

/* Prints a view's best order, and lowers `reached` to the size that it gives on each target. */
static void print_order(struct report *report, const struct view *view, uint64_t *reached,
                        const struct palette *palette)
{
    start_diagnostic(view->place, "warning", palette->warning, palette);
    printf("%s is %" PRIu64 " bytes, could be %" PRIu64 " on %s", report->name, view->type->size,
           view->best.size, view->target);
    for (size_t i = 0; i < report->view_count; i++) {
        const struct view *other = &report->views[i];
        const uint64_t size = other == view ? view->best.size : view_size_in(other, view->order);
        if (other != view && size < other->type->size)
            printf(" (%" PRIu64 " to %" PRIu64 " on %s)", other->type->size, size, other->target);
        reached[i] = size < reached[i] ? size : reached[i];
    }
    print_fields(report, view, "; move ", true);
    print_fields(report, view, " to get: ", false);
    putchar('\n');
    print_caution(report, view, palette);
}

/* One order usually serves every target. Another is shown only where it does better. */
static void print_orders(struct report *report, const struct palette *palette)
{
    uint64_t *reached = NEW(&report->arena, uint64_t, report->view_count);
    for (size_t i = 0; i < report->view_count; i++)
        reached[i] = report->views[i].type->size;
    for (size_t i = 0; i < report->view_count; i++) {
        const struct view *view = &report->views[i];
        if (view->best.moves > 0 && view->best.size < reached[i])
            print_order(report, view, reached, palette);
    }
}

static void print_doubt(const struct report *report, const struct view *view,
                        const struct palette *palette)
{
    if (report->fields_differ || view->best.smallest)
        return;
    start_diagnostic(view->place, "note", "", palette);
    printf("%s has too many orders to try on %s; it got a heuristic, and a smaller one may exist\n",
           report->name, view->target);
}

void print_findings(struct report *report, const struct palette *palette)
{
    print_orders(report, palette);
    for (size_t i = 0; i < report->view_count; i++)
        print_doubt(report, &report->views[i], palette);
    for (size_t i = 0; i < report->view_count; i++)
        print_hazards(report, &report->views[i], palette);
}

/* ---- The whole type ---- */

static void print_summary(struct group group)
{
    const typelayout_type_t *type = group.views[0]->type;
    for (size_t i = 0; i < group.count; i++)
        printf("%s %s", i ? "," : " ", group.views[i]->target);
    printf(": %" PRIu64 " byte%s, aligned to %" PRIu64, type->size, plural(type->size),
           type->align);
    if (type->padding)
        printf(", %" PRIu64 " of padding", type->padding);
    putchar('\n');
}

void print_type(struct report *report, const struct palette *palette)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < report->view_count; i++)
        largest = report->views[i].type->size > largest ? report->views[i].type->size : largest;

    const struct view *first = report->views;
    printf("%s%s%s  (%s:%u)\n\n", palette->bold, report->name, palette->plain, first->place.file,
           first->place.line);
    for (size_t i = 0; i < report->view_count; i++) {
        const struct group group = group_from(report, i, has_same_picture);
        if (group.count > 0) {
            print_summary(group);
            print_picture(report->views[i].type, largest, palette);
        }
    }
    putchar('\n');

    bool has_findings = report->fields_differ;
    for (size_t i = 0; i < report->view_count; i++) {
        const struct group group = group_from(report, i, has_same_fields);
        if (group.count > 0 && report->views[i].type->field_count > 0) {
            print_table(&report->arena, group.views, group.count, palette);
            putchar('\n');
        }
        has_findings |= view_has_findings(&report->views[i]) || !report->views[i].best.smallest;
    }

    if (report->fields_differ) {
        start_diagnostic(first->place, "note", "", palette);
        printf("%s has other fields on other targets; for an order, name one --target\n",
               report->name);
    }
    print_findings(report, palette);
    if (has_findings)
        putchar('\n');
}
