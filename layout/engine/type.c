/* Every type but structs and unions: primitives, arrays, and the _Atomic and aligned variants. */
#include "layout/engine/engine.h"

bool typelayout_owns(typelayout_t *layout, const typelayout_type_t *type)
{
    if (!layout || !type)
        return false;
    return type_of(type)->owner == layout || typelayout_fail(layout, TYPELAYOUT_MISMATCH);
}

static bool is_c(typelayout_t *layout)
{
    return layout->rules != TYPELAYOUT_GO || typelayout_fail(layout, TYPELAYOUT_UNSUPPORTED);
}

uint64_t typelayout_max_size(const typelayout_t *layout)
{
    const bool narrow = layout->machine->public.word_size == 4;
    switch (layout->rules) {
    case TYPELAYOUT_GO:
        return narrow ? INT32_MAX : (UINT64_C(1) << 50) - 1;
    case TYPELAYOUT_CLANG:
        return narrow ? UINT32_MAX : (UINT64_C(1) << 61) - 1;
    default:
        return narrow ? INT32_MAX : INT64_MAX;
    }
}

enum mode typelayout_mode_for_size(uint64_t size)
{
    return size <= 8 && is_alignment(size) ? MODE_INTEGER : MODE_MEMORY;
}

uint64_t typelayout_lower_align(const struct type *type, uint64_t align)
{
    if (type->owner->rules != TYPELAYOUT_GCC || !type->owner->machine->fields_align_to_4)
        return align;
    const struct type *scalar = type_of(without_arrays(&type->public));
    const bool drops = scalar->mode == MODE_INTEGER || scalar->mode == MODE_DOUBLE;
    return drops && !scalar->public.is_atomic ? min_u64(align, 4) : align;
}

const typelayout_type_t *typelayout_finish(struct type draft)
{
    if (draft.depth > TYPELAYOUT_MAX_DEPTH)
        return typelayout_fail(draft.owner, TYPELAYOUT_TOO_DEEP);
    draft.public.align =
        draft.user_aligned ? draft.own_align : typelayout_lower_align(&draft, draft.own_align);
    draft.atomics_at = UINT64_MAX;

    struct type *type = typelayout_alloc(draft.owner, 1, sizeof *type);
    if (!type)
        return NULL;
    *type = draft;
    return &type->public;
}

/* ---- Primitives ---- */

/* A primitive is `count` scalars of `size` bytes, and is aligned as one of them. */
struct shape {
    unsigned size, count;
    enum mode mode;
};

/* The count is 0 for a kind that the layout does not have. */
static struct shape shape_of(const typelayout_t *layout, typelayout_kind_t kind)
{
    const unsigned word = layout->machine->public.word_size;
    const unsigned long_double = layout->machine->long_double_size;
    const bool go = layout->rules == TYPELAYOUT_GO;
    switch (kind) {
    case TYPELAYOUT_BOOL:
    case TYPELAYOUT_INT8:
        return (struct shape){1, 1, MODE_INTEGER};
    case TYPELAYOUT_INT16:
        return (struct shape){2, 1, MODE_INTEGER};
    case TYPELAYOUT_INT32:
        return (struct shape){4, 1, MODE_INTEGER};
    case TYPELAYOUT_INT64:
        return (struct shape){8, 1, MODE_INTEGER};
    case TYPELAYOUT_WORD:
    case TYPELAYOUT_POINTER:
        return (struct shape){word, 1, MODE_INTEGER};
    case TYPELAYOUT_FLOAT32:
        return (struct shape){4, 1, MODE_OTHER};
    case TYPELAYOUT_FLOAT64:
        return (struct shape){8, 1, MODE_DOUBLE};
    case TYPELAYOUT_COMPLEX64:
        return (struct shape){4, 2, MODE_OTHER};
    case TYPELAYOUT_COMPLEX128:
        return (struct shape){8, 2, MODE_DOUBLE};
    case TYPELAYOUT_STRING:
    case TYPELAYOUT_INTERFACE:
        return (struct shape){word, go ? 2 : 0, MODE_OTHER};
    case TYPELAYOUT_SLICE:
        return (struct shape){word, go ? 3 : 0, MODE_OTHER};
    case TYPELAYOUT_INT128:
        return (struct shape){16, go || word == 4 ? 0 : 1, MODE_INTEGER};
    case TYPELAYOUT_LONG_DOUBLE:
        return (struct shape){long_double, go ? 0 : 1, MODE_OTHER};
    case TYPELAYOUT_COMPLEX_LONG_DOUBLE:
        return (struct shape){long_double, go ? 0 : 2, MODE_OTHER};
    default:
        return (struct shape){0};
    }
}

static uint64_t scalar_align(const typelayout_t *layout, uint64_t size)
{
    const struct machine *machine = layout->machine;
    const uint64_t natural = size & (0 - size); /* 4 for i686's long double of 12 bytes */
    if (layout->rules == TYPELAYOUT_GO)
        return min_u64(natural, machine->public.word_size);
    /* gcc lowers an alignment where a field is placed; clang lowers the scalar's own. */
    if (layout->rules == TYPELAYOUT_CLANG && machine->fields_align_to_4)
        return min_u64(natural, 4);
    return min_u64(natural, machine->biggest_align);
}

const typelayout_type_t *typelayout_primitive(typelayout_t *layout, typelayout_kind_t kind)
{
    if (!layout)
        return NULL;
    const struct shape shape = shape_of(layout, kind);
    if (shape.count == 0)
        return typelayout_fail(layout, TYPELAYOUT_UNSUPPORTED);
    /* Against the ABI, clang 14 aligns __int128 to 16 on s390x as well. */
    const bool is_clang_int128 = kind == TYPELAYOUT_INT128 && layout->rules == TYPELAYOUT_CLANG;
    if (!layout->primitives[kind])
        layout->primitives[kind] = typelayout_finish((struct type){
            .public = {.kind = kind, .size = (uint64_t)shape.size * shape.count},
            .owner = layout,
            .own_align = is_clang_int128 ? 16 : scalar_align(layout, shape.size),
            .mode = shape.mode,
            .wide = kind == TYPELAYOUT_INT64 || kind == TYPELAYOUT_FLOAT64,
        });
    return layout->primitives[kind];
}

const typelayout_type_t *typelayout_opaque(typelayout_t *layout, uint64_t size, uint64_t align)
{
    if (!layout || !is_c(layout))
        return NULL;
    if (!is_alignment(align))
        return typelayout_fail(layout, TYPELAYOUT_BAD_ALIGNMENT);
    if (size > typelayout_max_size(layout))
        return typelayout_fail(layout, TYPELAYOUT_TOO_LARGE);
    return typelayout_finish((struct type){
        .public = {.kind = TYPELAYOUT_OPAQUE, .size = size},
        .owner = layout,
        .own_align = align,
        .mode = MODE_OTHER,
    });
}

/* ---- Arrays ---- */

residues_t typelayout_repeat(const typelayout_type_t *array, residues_t set)
{
    /* Eight elements reach every residue that more would. */
    const bool unbounded = array->length == 0 && type_of(array)->open_ended;
    const uint64_t count = unbounded ? 8 : min_u64(array->length, 8);
    residues_t all = 0;
    for (uint64_t i = 0; i < count; i++)
        all |= residues_shift(set, i * array->element->size);
    return all;
}

static const typelayout_type_t *build_array(typelayout_t *layout, typelayout_kind_t kind,
                                            const typelayout_type_t *element, uint64_t length)
{
    if (element->kind == TYPELAYOUT_FLEXIBLE_ARRAY)
        return typelayout_fail(layout, TYPELAYOUT_BAD_FLEXIBLE);

    /* gcc builds the array first and makes its elements _Atomic afterwards, too late to align it.
     */
    const struct type *model = type_of(element);
    if (layout->rules == TYPELAYOUT_GCC && element->is_atomic)
        model = model->unqualified;
    if (layout->rules == TYPELAYOUT_GCC && align_padding(element->size, model->own_align) != 0)
        return typelayout_fail(layout, TYPELAYOUT_BAD_ALIGNMENT);

    uint64_t size;
    if (__builtin_mul_overflow(element->size, length, &size) || size > typelayout_max_size(layout))
        return typelayout_fail(layout, TYPELAYOUT_TOO_LARGE);
    size = align_up(size, model->own_align); /* for the over-aligned elements that clang allows */

    struct type draft = {
        .public = {.kind = kind, .size = size, .element = element, .length = length},
        .owner = layout,
        .depth = model->depth + 1,
        .open_ended = length == 0 && layout->rules != TYPELAYOUT_GO,
        .own_align = model->own_align,
        .user_aligned = model->user_aligned,
        .mode = length == 1 || model->mode == MODE_MEMORY ? model->mode
                                                          : typelayout_mode_for_size(size),
    };
    draft.wide = typelayout_repeat(&draft.public, model->wide);
    return typelayout_finish(draft);
}

const typelayout_type_t *typelayout_array(typelayout_t *layout, const typelayout_type_t *element,
                                          uint64_t length)
{
    if (!typelayout_owns(layout, element))
        return NULL;
    return build_array(layout, TYPELAYOUT_ARRAY, element, length);
}

const typelayout_type_t *typelayout_flexible_array(typelayout_t *layout,
                                                   const typelayout_type_t *element)
{
    if (!typelayout_owns(layout, element) || !is_c(layout))
        return NULL;
    return build_array(layout, TYPELAYOUT_FLEXIBLE_ARRAY, element, 0);
}

/* ---- Variants: copies that share the original's fields, marks and pins ---- */

const typelayout_type_t *typelayout_atomic(typelayout_t *layout, const typelayout_type_t *type)
{
    if (!typelayout_owns(layout, type) || !is_c(layout))
        return NULL;
    if (type->element)
        return typelayout_fail(layout, TYPELAYOUT_MISMATCH);
    if (type->is_atomic)
        return type;

    struct type draft = *type_of(type);
    draft.public.is_atomic = true;
    draft.unqualified = type_of(type);
    if (layout->rules == TYPELAYOUT_GCC) {
        /* gcc never pads: it aligns what has an integer's size already. */
        if (type->size <= 16 && is_alignment(type->size))
            draft.own_align = max_u64(draft.own_align, scalar_align(layout, type->size));
    } else if (type->size == 0) {
        draft.public.size = 1;
    } else if (type->size <= layout->machine->clang_atomic_max) {
        while (!is_alignment(draft.public.size))
            draft.public.size++;
        draft.own_align = draft.public.size;
    }
    /* One that the compiler leaves less aligned it also guards with a lock. */
    draft.is_atomic64 = draft.public.size == 8 && draft.own_align >= 8;
    return typelayout_finish(draft);
}

const typelayout_type_t *typelayout_aligned(typelayout_t *layout, const typelayout_type_t *type,
                                            uint64_t align)
{
    if (!typelayout_owns(layout, type) || !is_c(layout))
        return NULL;
    if (!is_alignment(align))
        return typelayout_fail(layout, TYPELAYOUT_BAD_ALIGNMENT);

    struct type draft = *type_of(type);
    draft.own_align = align;
    draft.user_aligned = true;
    return typelayout_finish(draft);
}
