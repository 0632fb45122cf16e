/* The audit of 64-bit atomics.
 *
 * A small type can hold more atomics than could be visited, through arrays or by nesting another
 * twice at each level. So each type keeps only the offsets of its atomics modulo 8, and the walk
 * enters a field only if those show a hazard in it. */
#include <string.h>

#include "layout/engine/path.h"

static bool is_atomic64(const typelayout_type_t *type)
{
    return type_of(type)->is_atomic64;
}

/* Whether the path means every element of the arrays at this step. An array of small elements that
 * is itself used as an atomic is one atomic. */
static bool means_every_element(const struct path *path, size_t step)
{
    return step < path->length - 1 ||
           (!path->is_indexed && without_arrays(path->steps[step].field->member.type)->size >= 8);
}

/* ---- Marks ---- */

static struct mark **marks_of(struct step step)
{
    return &type_of(step.record)->marks[step.field - step.record->fields];
}

/* Whether the steps from `first` on have a mark of their own. */
static bool is_marked(const struct path *path, size_t first)
{
    const size_t length = path->length - first;
    for (const struct mark *mark = *marks_of(path->steps[first]); mark; mark = mark->next) {
        size_t same = 0;
        while (same < length && mark->length == length &&
               mark->steps[same].field == path->steps[first + same].field)
            same++;
        if (same == length && mark->is_indexed == path->is_indexed && mark->index == path->index)
            return true;
    }
    return false;
}

static residues_t residues_of_path(const struct path *path)
{
    residues_t set = residues_shift(1, typelayout_path_offset(path) - path->steps[0].field->offset);
    for (size_t i = 0; i < path->length; i++)
        if (means_every_element(path, i))
            set = over_elements(path->steps[i].field->member.type, set);
    return set;
}

typelayout_error_t typelayout_mark_atomic(typelayout_t *layout, const typelayout_type_t *record,
                                          const char *path)
{
    const typelayout_error_t error = typelayout_check_record(layout, record);
    if (error)
        return error;
    struct path parsed;
    if (!path || !typelayout_parse_path(record, path, &parsed))
        return layout->error = TYPELAYOUT_NO_SUCH_FIELD;
    if (parsed.steps[parsed.length - 1].field->member.is_bit_field)
        return layout->error = TYPELAYOUT_MISMATCH;
    if (is_marked(&parsed, 0))
        return TYPELAYOUT_OK;

    const size_t bytes = parsed.length * sizeof *parsed.steps;
    struct mark *mark = typelayout_alloc(layout, 1, sizeof *mark + bytes);
    if (!mark)
        return TYPELAYOUT_NO_MEMORY;
    struct mark **list = marks_of(parsed.steps[0]);
    *mark = (struct mark){*list, residues_of_path(&parsed), parsed.is_indexed, parsed.index,
                          parsed.length};
    memcpy(mark->steps, parsed.steps, bytes);
    *list = mark;
    layout->marks_made++;
    return TYPELAYOUT_OK;
}

/* ---- Where a type's atomics lie ---- */

static residues_t atomics_of(const typelayout_type_t *public)
{
    struct type *type = type_of(public);
    if (type->atomics_at != type->owner->marks_made) {
        residues_t set = is_atomic64(public);
        if (public->element)
            set = typelayout_repeat(public, atomics_of(public->element));
        for (size_t i = 0; i < public->field_count; i++)
            set |= residues_shift(typelayout_field_atomics(public, i), public->fields[i].offset);
        type->atomics = set;
        type->atomics_at = type->owner->marks_made;
    }
    return type->atomics;
}

residues_t typelayout_field_atomics(const typelayout_type_t *record, size_t index)
{
    residues_t set = atomics_of(record->fields[index].member.type);
    for (const struct mark *mark = type_of(record)->marks[index]; mark; mark = mark->next)
        set |= mark->residues;
    return set;
}

/* ---- Why one is misaligned ---- */

static const struct explanation {
    const char *why, *c_cure, *go_cure;
} explanations[] = {
    [TYPELAYOUT_CAUSE_OFFSET] = {"its offset is not a multiple of 8", "declare it _Alignas(8)",
                                 "make it an atomic.Int64 or atomic.Uint64, or move it first"},
    [TYPELAYOUT_CAUSE_NESTING] = {"the struct that holds it does not start at a multiple of 8",
                                  "declare it _Alignas(8)",
                                  "make it an atomic.Int64 or atomic.Uint64, or move that struct "
                                  "first"},
    [TYPELAYOUT_CAUSE_STRIDE] = {"the array's stride is not a multiple of 8",
                                 "declare it _Alignas(8)",
                                 "make it an atomic.Int64 or atomic.Uint64, or pad the element"},
    [TYPELAYOUT_CAUSE_PACKING] = {"packing overrides its alignment",
                                  "drop the packing and declare it _Alignas(8)", NULL},
    [TYPELAYOUT_CAUSE_ALIGNMENT] = {"the struct itself is aligned to less than 8",
                                    "declare it _Alignas(8)", NULL},
};

static bool is_squeezed(struct step step)
{
    const typelayout_attributes_t *attributes = &step.record->attributes;
    return step.field->align < 8 && (attributes->packed || step.field->member.packed ||
                                     (attributes->pack && attributes->pack < 8));
}

/* The innermost array of `type` whose second element is out of step with its first, if any. */
static const typelayout_type_t *uneven_array(const typelayout_type_t *type)
{
    const typelayout_type_t *found = NULL;
    for (; type->element; type = type->element)
        if (type->length != 1 && type->element->size % 8 != 0)
            found = type;
    return found;
}

/* Explains a path that is known to be a hazard. Its `path` is NULL if memory runs out. */
static typelayout_hazard_t explain(typelayout_t *layout, const struct path *path)
{
    const size_t last = path->length - 1;
    typelayout_hazard_t hazard = {.field = path->steps[last].field,
                                  .offset = typelayout_path_offset(path),
                                  .cause = TYPELAYOUT_CAUSE_ALIGNMENT};
    const typelayout_type_t *uneven = NULL;
    size_t culprit = last;

    if (hazard.offset % 8 != 0) {
        while (culprit > 0 && path->steps[culprit].field->offset % 8 == 0)
            culprit--;
        if (path->steps[culprit].field->offset % 8 == 0) /* the index is to blame */
            culprit = last;
        hazard.cause = culprit == last ? TYPELAYOUT_CAUSE_OFFSET : TYPELAYOUT_CAUSE_NESTING;
    }
    for (size_t i = 0; i <= last && hazard.cause == TYPELAYOUT_CAUSE_ALIGNMENT; i++) {
        if (means_every_element(path, i))
            uneven = uneven_array(path->steps[i].field->member.type);
        if (uneven) {
            hazard.cause = TYPELAYOUT_CAUSE_STRIDE;
            hazard.offset += uneven->element->size;
            culprit = i;
        }
    }
    hazard.path = typelayout_spell_path(layout, path, uneven, culprit);

    /* No cure works while the packing is there, so it takes the blame. */
    for (size_t i = 0; i <= last; i++) {
        if (is_squeezed(path->steps[i])) {
            hazard.cause = TYPELAYOUT_CAUSE_PACKING;
            culprit = i;
        }
    }
    const struct explanation *words = &explanations[hazard.cause];
    hazard.culprit = path->steps[culprit].field;
    hazard.why = words->why;
    hazard.cure = layout->rules == TYPELAYOUT_GO ? words->go_cure : words->c_cure;
    return hazard;
}

/* ---- The walk ---- */

struct audit {
    typelayout_t *layout;
    typelayout_hazard_t *hazards;
    size_t count, capacity;
    typelayout_error_t error;
    struct path path; /* to the field being visited */
};

/* Whether, with the field at any of `starts`, an atomic at any of `atomics` is misaligned. */
static bool is_at_risk(residues_t starts, residues_t atomics)
{
    for (unsigned start = 0; start < 8; start++)
        if (starts >> start & 1 && residues_shift(atomics, start) & ~1)
            return true;
    return false;
}

static void report(struct audit *audit)
{
    if (audit->count == audit->capacity)
        return;
    const typelayout_hazard_t hazard = explain(audit->layout, &audit->path);
    if (hazard.path)
        audit->hazards[audit->count++] = hazard;
    else
        audit->error = TYPELAYOUT_NO_MEMORY;
}

/* Reports a mark of the field being visited, unless the walk will meet the same atomic below. */
static void report_mark(struct audit *audit, const struct mark *mark)
{
    struct path *path = &audit->path;
    const size_t length = path->length;
    memcpy(&path->steps[length - 1], mark->steps, mark->length * sizeof *mark->steps);
    path->length += mark->length - 1;
    path->index = mark->index;
    path->is_indexed = mark->is_indexed;

    bool met_below = is_atomic64(without_arrays(mark->steps[mark->length - 1].field->member.type));
    for (size_t i = length; i < path->length; i++)
        met_below |= is_marked(path, i);
    if (!met_below)
        report(audit);

    path->length = length;
    path->index = 0;
    path->is_indexed = false;
}

/* `starts` holds the addresses, modulo 8, that `record` can have. */
static void walk(struct audit *audit, const typelayout_type_t *record, residues_t starts)
{
    for (size_t i = 0; i < record->field_count; i++) {
        if (audit->count == audit->capacity || audit->error)
            return;
        const typelayout_field_t *field = &record->fields[i];
        const typelayout_type_t *type = field->member.type;
        const residues_t field_starts = residues_shift(starts, field->offset);
        audit->path.steps[audit->path.length++] = (struct step){record, field};

        for (const struct mark *mark = type_of(record)->marks[i]; mark; mark = mark->next)
            if (is_at_risk(field_starts, mark->residues))
                report_mark(audit, mark);
        if (is_at_risk(field_starts, atomics_of(type))) {
            if (is_atomic64(without_arrays(type)))
                report(audit);
            else
                walk(audit, without_arrays(type), over_elements(type, field_starts));
        }
        audit->path.length--;
    }
}

typelayout_error_t typelayout_audit(typelayout_t *layout, const typelayout_type_t *record,
                                    typelayout_hazard_t *hazards, size_t capacity, size_t *count)
{
    *count = 0;
    const typelayout_error_t error = typelayout_check_record(layout, record);
    if (error || !atomics_of(record))
        return error;

    const uint64_t align = layout->rules == TYPELAYOUT_GO ? 8 : record->align;
    residues_t starts = 0;
    for (uint64_t start = 0; start < 8; start += align)
        starts |= residues_shift(1, start);

    struct audit audit = {.layout = layout, .hazards = hazards, .capacity = capacity};
    walk(&audit, record, starts);
    *count = audit.count;
    return audit.error;
}
