/* What a record needs of the structs inside it, if its 64-bit fields are to stay aligned.
 *
 * Only offsets and sizes modulo 8 bear on that, so those are what is pinned. The pins suit the
 * record's present order, not its best one. */
#include "layout/engine/path.h"

residues_t typelayout_field_precious(const typelayout_type_t *record, size_t index)
{
    const typelayout_member_t *member = &record->fields[index].member;
    const bool is_32_bit = type_of(record)->owner->machine->public.word_size == 4;
    return typelayout_field_atomics(record, index) |
           (is_32_bit && !member->is_bit_field ? type_of(member->type)->wide : 0);
}

/* Unless a record is 8-aligned, its size rests on those of its fields. */
static void pin_size(const typelayout_type_t *type)
{
    if (type->size == 0)
        return;
    type = without_arrays(type);
    if (!is_record(type) || type_of(type)->pins->size)
        return;
    type_of(type)->pins->size = true;
    for (size_t i = type->field_count; i-- > 0 && type->align < 8;)
        pin_size(type->fields[i].member.type);
}

/* An offset rests on the sizes of the fields before it, back to one that is 8-aligned. */
static void pin_field(const typelayout_type_t *record, size_t index)
{
    bool *pinned = type_of(record)->pins->fields;
    if (pinned[index])
        return;
    pinned[index] = true;

    const typelayout_type_t *type = record->fields[index].member.type;
    if (type->element && type->size != without_arrays(type)->size &&
        without_arrays(type)->size % 8 == 0)
        pin_size(without_arrays(type));

    while (record->kind == TYPELAYOUT_STRUCT && index > 0 && record->fields[index].align < 8) {
        pin_size(record->fields[--index].member.type);
        if (pinned[index])
            break;
    }
}

/* Whether, from any of `starts`, any of `offsets` is a multiple of 8. */
static bool can_align(residues_t starts, residues_t offsets)
{
    for (unsigned start = 0; start < 8; start++)
        if (starts >> start & residues_shift(offsets, start) & 1)
            return true;
    return false;
}

/* `starts` holds the addresses, modulo 8, that `record` has. Each is walked once. */
static void protect(const typelayout_type_t *record, residues_t starts)
{
    const struct type *type = type_of(record);
    struct pins *pins = type->pins;
    if (pins->starts_at != type->owner->marks_made)
        pins->starts = 0;
    starts &= (residues_t)~pins->starts;
    pins->starts |= starts;
    pins->starts_at = type->owner->marks_made;

    for (size_t i = 0; starts && i < record->field_count; i++) {
        const residues_t field_starts = residues_shift(starts, record->fields[i].offset);
        if (!can_align(field_starts, typelayout_field_precious(record, i)))
            continue;
        pin_field(record, i);
        for (const struct mark *mark = type->marks[i]; mark; mark = mark->next) {
            const struct step *step = mark->steps, *end = step + mark->length;
            for (; step < end && can_align(field_starts, mark->residues); step++)
                pin_field(step->record, (size_t)(step->field - step->record->fields));
        }
        const typelayout_type_t *inner = record->fields[i].member.type;
        if (is_record(without_arrays(inner)))
            protect(without_arrays(inner), over_elements(inner, field_starts));
    }
}

typelayout_error_t typelayout_protect(typelayout_t *layout, const typelayout_type_t *record)
{
    const typelayout_error_t error = typelayout_check_record(layout, record);
    if (!error)
        protect(record, 1);
    return error;
}
