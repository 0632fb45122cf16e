/* Structs and unions. */
#include <string.h>

#include "layout/engine/place.h"

static typelayout_error_t check_attributes(const typelayout_t *layout, typelayout_kind_t kind,
                                           const typelayout_attributes_t *attributes)
{
    const bool of_c =
        kind == TYPELAYOUT_UNION || attributes->align || attributes->pack || attributes->packed;
    const bool of_go = attributes->align64 || attributes->host_layout;
    if (layout->rules == TYPELAYOUT_GO ? of_c : of_go)
        return TYPELAYOUT_UNSUPPORTED;
    if ((attributes->align && !is_alignment(attributes->align)) ||
        (attributes->pack && !is_alignment(attributes->pack)))
        return TYPELAYOUT_BAD_ALIGNMENT;
    return TYPELAYOUT_OK;
}

static bool is_valid_bit_field(const typelayout_member_t *member)
{
    const typelayout_type_t *type = member->type;
    const bool integer = type->kind <= TYPELAYOUT_WORD || type->kind == TYPELAYOUT_INT128;
    const uint64_t widest = type->kind == TYPELAYOUT_BOOL ? 1 : 8 * type->size;
    return integer && !type->is_atomic && member->bit_width <= widest &&
           (member->bit_width > 0 || !member->name);
}

static typelayout_error_t check_member(const typelayout_t *layout,
                                       const typelayout_member_t *member, bool ends_struct)
{
    if (layout->rules == TYPELAYOUT_GO && (member->align || member->packed || member->is_bit_field))
        return TYPELAYOUT_UNSUPPORTED;
    if (member->align && !is_alignment(member->align))
        return TYPELAYOUT_BAD_ALIGNMENT;
    if (member->is_bit_field ? !is_valid_bit_field(member) : member->bit_width != 0)
        return TYPELAYOUT_BAD_BIT_FIELD;
    if (member->type->kind == TYPELAYOUT_FLEXIBLE_ARRAY && !ends_struct)
        return TYPELAYOUT_BAD_FLEXIBLE;
    return TYPELAYOUT_OK;
}

/* Checks the members and makes unplaced fields of them. */
static typelayout_field_t *copy_members(typelayout_t *layout, typelayout_kind_t kind,
                                        const typelayout_member_t *members, size_t count)
{
    typelayout_field_t *fields = typelayout_alloc(layout, count, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++) {
        typelayout_member_t member = members[i];
        if (!typelayout_owns(layout, member.type))
            return NULL;
        const typelayout_error_t error =
            check_member(layout, &member, kind == TYPELAYOUT_STRUCT && i == count - 1);
        if (error)
            return typelayout_fail(layout, error);
        if (member.name) {
            member.name = typelayout_arena_copy(&layout->arena, member.name, strlen(member.name));
            if (!member.name)
                return typelayout_fail(layout, TYPELAYOUT_NO_MEMORY);
        }
        fields[i].member = member;
    }
    return fields;
}

/* Gives the fields their places, and the record its size and alignment. False if it is too large.
 * Every size is under 2^63, so the sum of two cannot wrap. */
static bool place_fields(struct type *record, typelayout_field_t *fields)
{
    const typelayout_t *layout = record->owner;
    const uint64_t max_size = typelayout_max_size(layout);
    /* On 32-bit targets, Go's fields must end one byte short of its largest type. */
    const uint64_t max_end = max_size - (layout->rules == TYPELAYOUT_GO && max_size == INT32_MAX);
    const typelayout_type_t *last = NULL;
    uint64_t bytes = 0, bits = 0, end = 0;
    record->own_align = typelayout_least_align(&record->public);

    for (size_t i = 0; i < record->public.field_count; i++) {
        typelayout_field_t *field = &fields[i];
        const typelayout_member_t *member = &field->member;
        const struct placement placement =
            typelayout_place(&record->public, member, 8 * bytes + bits);
        const uint64_t start_bits = bits + placement.gap_bits;

        field->offset = bytes + start_bits / 8;
        field->bit = (unsigned)(start_bits % 8);
        field->size =
            member->is_bit_field ? (field->bit + member->bit_width + 7) / 8 : member->type->size;
        field->align = placement.record_align;
        if (field->offset > max_end || field->offset + field->size > max_end)
            return false;

        record->own_align = max_u64(record->own_align, placement.record_align);
        record->user_aligned |= placement.user_aligned;
        end = max_u64(end, field->offset + field->size);
        last = member->type;
        if (record->public.kind == TYPELAYOUT_STRUCT) {
            bits = (field->bit + member->bit_width) % 8;
            bytes = end - (bits != 0);
        }
    }
    record->public.size = typelayout_close(end, record->own_align, last);
    return record->public.size <= max_size;
}

/* In a union, all the padding follows the last field. */
static void measure_padding(typelayout_type_t *record, typelayout_field_t *fields)
{
    uint64_t end = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        const uint64_t next = i + 1 < record->field_count ? fields[i + 1].offset : record->size;
        end = max_u64(end, fields[i].offset + fields[i].size);
        fields[i].padding = next > end ? next - end : 0;
        record->padding += fields[i].padding;
    }
}

/* A struct that one field fills has that field's mode; other records are integers if they can be.
 */
static enum mode mode_of(const typelayout_type_t *record)
{
    enum mode mode = typelayout_mode_for_size(record->size);
    for (size_t i = 0; i < record->field_count; i++) {
        const typelayout_field_t *field = &record->fields[i];
        const struct type *type = type_of(field->member.type);
        if (type->public.kind == TYPELAYOUT_FLEXIBLE_ARRAY ||
            (type->mode == MODE_MEMORY && field->size > 0))
            return MODE_MEMORY;
        if (record->kind == TYPELAYOUT_STRUCT && field->size == record->size &&
            !field->member.is_bit_field)
            mode = type->mode;
    }
    return mode;
}

static void inherit_from_fields(struct type *record)
{
    for (size_t i = 0; i < record->public.field_count; i++) {
        const typelayout_field_t *field = &record->public.fields[i];
        const struct type *type = type_of(field->member.type);
        if (type->depth >= record->depth)
            record->depth = type->depth + 1;
        if (!field->member.is_bit_field)
            record->wide |= residues_shift(type->wide, field->offset);
        if (record->public.kind == TYPELAYOUT_UNION || i == record->public.field_count - 1)
            record->open_ended |= type->open_ended;
    }
    record->mode = mode_of(&record->public);
}

static const typelayout_type_t *build_record(typelayout_t *layout, typelayout_kind_t kind,
                                             const typelayout_member_t *members, size_t count,
                                             const typelayout_attributes_t *given)
{
    if (!layout)
        return NULL;
    const typelayout_attributes_t attributes = given ? *given : (typelayout_attributes_t){0};
    const typelayout_error_t error = check_attributes(layout, kind, &attributes);
    if (error)
        return typelayout_fail(layout, error);

    typelayout_field_t *fields = copy_members(layout, kind, members, count);
    struct mark **marks = fields ? typelayout_alloc(layout, count, sizeof(struct mark *)) : NULL;
    struct pins *pins = marks ? typelayout_alloc(layout, 1, sizeof *pins) : NULL;
    if (!pins || !(pins->fields = typelayout_alloc(layout, count, sizeof(bool))))
        return NULL;

    struct type draft = {
        .public = {.kind = kind, .fields = fields, .field_count = count, .attributes = attributes},
        .owner = layout,
        .depth = 1,
        .user_aligned = attributes.align != 0,
        .marks = marks,
        .pins = pins,
    };
    if (!place_fields(&draft, fields))
        return typelayout_fail(layout, TYPELAYOUT_TOO_LARGE);
    measure_padding(&draft.public, fields);
    inherit_from_fields(&draft);
    return typelayout_finish(draft);
}

const typelayout_type_t *typelayout_struct(typelayout_t *layout, const typelayout_member_t *members,
                                           size_t count, const typelayout_attributes_t *attributes)
{
    return build_record(layout, TYPELAYOUT_STRUCT, members, count, attributes);
}

const typelayout_type_t *typelayout_union(typelayout_t *layout, const typelayout_member_t *members,
                                          size_t count, const typelayout_attributes_t *attributes)
{
    return build_record(layout, TYPELAYOUT_UNION, members, count, attributes);
}
