#include "layout/engine/place.h"

/* Applies #pragma pack, which caps every alignment, even one that an attribute asks for. */
static uint64_t capped(const typelayout_type_t *record, uint64_t align)
{
    return record->attributes.pack ? min_u64(align, record->attributes.pack) : align;
}

static bool is_packed(const typelayout_type_t *record, const typelayout_member_t *member)
{
    return record->attributes.packed || member->packed;
}

/* The bits from `used_bits` to a multiple of `align` bytes. An `align` of 0 asks for nothing. */
static uint64_t gap_to(uint64_t used_bits, uint64_t align)
{
    return align ? align_padding(used_bits, 8 * align) : 0;
}

static bool aligns_record(const typelayout_member_t *bit_field)
{
    return bit_field->name || type_of(bit_field->type)->owner->machine->unnamed_bits_align;
}

/* A member that is not a bit-field, in any language. An attribute on the member can only raise its
 * alignment, unless the member is packed. */
static struct placement place_whole(const typelayout_type_t *record,
                                    const typelayout_member_t *member, uint64_t used_bits)
{
    const struct type *type = type_of(member->type);
    const bool packed = is_packed(record, member);
    const bool attribute_rules = member->align && (packed || member->align >= type->own_align);
    const uint64_t align =
        capped(record, attribute_rules ? member->align : (packed ? 1 : type->public.align));
    return (struct placement){gap_to(used_bits, align), align,
                              attribute_rules || type->user_aligned};
}

/* `int : 0` ends a unit whatever the packing. */
static struct placement place_separator(const typelayout_member_t *member, uint64_t used_bits)
{
    static const typelayout_type_t unpacked;
    const typelayout_member_t whole = {.type = member->type, .align = member->align};
    struct placement placement = place_whole(&unpacked, &whole, used_bits);
    if (!aligns_record(member))
        placement.record_align = 1;
    return placement;
}

/* What a bit-field's declared type asks of its record. Under a pragma, `packed` is not heeded. */
static uint64_t unit_align(const typelayout_type_t *record, const typelayout_member_t *member)
{
    return !record->attributes.pack && is_packed(record, member)
               ? 1
               : capped(record, member->type->align);
}

/* gcc first honours the field's own alignment, and then moves a field that would lie in more units
 * of its type's alignment than the type itself does. */
static struct placement place_gcc_bits(const typelayout_type_t *record,
                                       const typelayout_member_t *member, uint64_t used_bits)
{
    const struct type *type = type_of(member->type);
    const uint64_t biggest = type->owner->machine->biggest_align;
    const bool packed = is_packed(record, member);
    const uint64_t width = member->bit_width;
    uint64_t align = member->align;

    /* A field as wide as an integer, at a place fit for one, becomes that integer. */
    const uint64_t integer_align = min_u64(width / 8, biggest);
    const bool is_integer = width >= 8 && is_alignment(width) && (!packed || width == 8) &&
                            gap_to(used_bits, integer_align) == 0;
    if (is_integer)
        align = align ? max_u64(align, integer_align) : typelayout_lower_align(type, integer_align);
    align = capped(record, align);
    uint64_t start = used_bits + gap_to(used_bits, align);

    const bool keeps_to_units =
        record->kind == TYPELAYOUT_STRUCT && !is_integer && !packed && !record->attributes.pack;
    const uint64_t unit = 8 * type->public.align;
    if (keeps_to_units && align_up(start % unit + width, unit) > 8 * type->public.size) {
        /* gcc counts bits from the last multiple of `block`, and rounds only that count. */
        const uint64_t block = 8 * max_u64(biggest, record->attributes.align);
        const uint64_t base = 8 * align >= block ? start : used_bits - used_bits % block;
        start = base + align_up(start - base, unit);
    }

    const bool aligns = aligns_record(member);
    return (struct placement){start - used_bits,
                              aligns ? max_u64(align, unit_align(record, member)) : 1,
                              member->align || (type->user_aligned && (aligns || keeps_to_units))};
}

/* clang first moves a field that would overrun its type's size, and otherwise honours the field's
 * own alignment, if the pragma allows all of it. */
static struct placement place_clang_bits(const typelayout_type_t *record,
                                         const typelayout_member_t *member, uint64_t used_bits)
{
    const uint64_t align = max_u64(unit_align(record, member), capped(record, member->align));
    const bool by_the_bit =
        record->attributes.pack || (is_packed(record, member) && !member->align);
    uint64_t gap = 0;
    if (!by_the_bit && used_bits % (8 * align) + member->bit_width > 8 * member->type->size)
        gap = gap_to(used_bits, align);
    else if (capped(record, member->align) == member->align)
        gap = gap_to(used_bits, member->align);
    return (struct placement){gap, aligns_record(member) ? align : 1, false};
}

uint64_t typelayout_least_align(const typelayout_type_t *record)
{
    return record->attributes.align64 ? 8 : max_u64(record->attributes.align, 1);
}

struct placement typelayout_place(const typelayout_type_t *record,
                                  const typelayout_member_t *member, uint64_t used_bits)
{
    if (!member->is_bit_field)
        return place_whole(record, member, used_bits);
    if (member->bit_width == 0)
        return place_separator(member, used_bits);
    if (type_of(member->type)->owner->rules == TYPELAYOUT_GCC)
        return place_gcc_bits(record, member, used_bits);
    return place_clang_bits(record, member, used_bits);
}

uint64_t typelayout_close(uint64_t end, uint64_t align, const typelayout_type_t *last)
{
    /* Go adds a byte so that the address of an empty last field is not that of the next object. */
    if (end > 0 && last->size == 0 && type_of(last)->owner->rules == TYPELAYOUT_GO)
        end++;
    return align_up(end, align);
}
