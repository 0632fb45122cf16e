/* What the engine keeps behind its public structs. */
#ifndef TYPELAYOUT_ENGINE_H
#define TYPELAYOUT_ENGINE_H

#include "layout/align.h"
#include "layout/arena.h"
#include "typelayout.h"

/* The largest alignment that gcc accepts. */
#define MAX_ALIGN (UINT64_C(1) << 28)

struct machine {
    typelayout_target_t public;
    const char *alias;

    /* The C ABI. */
    uint8_t long_double_size;
    uint8_t biggest_align;    /* no scalar is aligned to more, whatever its size */
    uint8_t clang_atomic_max; /* clang pads and aligns an _Atomic of up to this size */
    bool fields_align_to_4;   /* i686: as fields, wide integers and doubles are only 4-aligned */
    bool unnamed_bits_align;  /* Arm: an unnamed bit-field aligns its struct as a named one does */
};

struct typelayout {
    const struct machine *machine;
    typelayout_rules_t rules;
    typelayout_error_t error;
    uint64_t marks_made; /* dates each type's `atomics` */
    struct arena arena;
    const typelayout_type_t *primitives[TYPELAYOUT_OPAQUE];
};

/* How gcc would hold a value in registers. On i686 this, and not the kind of type, decides whether
 * a field drops to 4-alignment: a struct that fits an integer or a double drops as they do. */
enum mode { MODE_MEMORY, MODE_INTEGER, MODE_DOUBLE, MODE_OTHER };

/* A set of offsets modulo 8: bit r stands for the offsets 8k + r. */
typedef uint8_t residues_t;

/* What the protected records that hold a record need of it. */
struct pins {
    bool *fields;       /* which must keep their offsets modulo 8 */
    bool size;          /* so must the size */
    residues_t starts;  /* the addresses that these account for... */
    uint64_t starts_at; /* ...as of this value of marks_made */
};

struct type {
    typelayout_type_t public;
    typelayout_t *owner;
    unsigned depth;
    bool open_ended;  /* C: it ends in an array that may run past its size */
    bool is_atomic64; /* _Atomic, of 8 bytes, and aligned by the compiler for one instruction */

    /* gcc's view. */
    uint64_t own_align; /* before i686 lowers it for a field: __alignof__ */
    bool user_aligned;  /* an attribute is behind own_align, so i686 does not lower it */
    enum mode mode;
    const struct type *unqualified; /* of an _Atomic type, the type without _Atomic */

    residues_t wide;     /* where its 64-bit integers and floats lie */
    residues_t atomics;  /* where its 64-bit atomics lie... */
    uint64_t atomics_at; /* ...as of this value of marks_made */
    struct mark **marks; /* for each field, a list of the marked paths that start with it */
    struct pins *pins;
};

/* Callers see types as const; the engine still keeps its caches and marks in them. */
static inline struct type *type_of(const typelayout_type_t *type)
{
    return (struct type *)type;
}

static inline bool is_record(const typelayout_type_t *type)
{
    return type->kind == TYPELAYOUT_STRUCT || type->kind == TYPELAYOUT_UNION;
}

static inline const typelayout_type_t *without_arrays(const typelayout_type_t *type)
{
    while (type->element)
        type = type->element;
    return type;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t align_up(uint64_t offset, uint64_t align)
{
    return offset + align_padding(offset, align);
}

static inline bool is_alignment(uint64_t align)
{
    return align != 0 && align <= MAX_ALIGN && (align & (align - 1)) == 0;
}

static inline residues_t residues_shift(residues_t set, uint64_t offset)
{
    return (residues_t)(set << offset % 8 | set >> (8 - offset % 8));
}

/* ---- layout.c ---- */

/* Records the error and returns NULL. */
void *typelayout_fail(typelayout_t *layout, typelayout_error_t error);

/* Zeroed memory that lasts as long as the layout; NULL, with the error recorded, if it runs out. */
void *typelayout_alloc(typelayout_t *layout, size_t count, size_t size);

/* Whether `record` is a struct or a union of `layout`'s. If not, records the error. */
typelayout_error_t typelayout_check_record(typelayout_t *layout, const typelayout_type_t *record);

/* ---- type.c ---- */

/* Whether `type` can be built upon in `layout`. If it is another layout's, records the error. */
bool typelayout_owns(typelayout_t *layout, const typelayout_type_t *type);

/* The size of the largest type that the compiler accepts; always under 2^63. */
uint64_t typelayout_max_size(const typelayout_t *layout);

/* The mode of an aggregate that has no member of MODE_MEMORY and none that fills it. */
enum mode typelayout_mode_for_size(uint64_t size);

/* What a field of `type` that asks for `align` gets, if no attribute is behind the request. */
uint64_t typelayout_lower_align(const struct type *type, uint64_t align);

/* Checks the limits, derives public.align, and stores the draft in its owner. */
const typelayout_type_t *typelayout_finish(struct type draft);

/* `set`, which is relative to one element, over all the elements of `array`. */
residues_t typelayout_repeat(const typelayout_type_t *array, residues_t set);

/* `set`, which is relative to an innermost element of `type`, over all of them. */
static inline residues_t over_elements(const typelayout_type_t *type, residues_t set)
{
    return type->element ? typelayout_repeat(type, over_elements(type->element, set)) : set;
}

/* ---- audit.c ---- */

/* Where the 64-bit atomics of a record's field lie, relative to the field. */
residues_t typelayout_field_atomics(const typelayout_type_t *record, size_t index);

/* ---- protect.c ---- */

/* The same, with its 64-bit integers and floats on a 32-bit target: all that an order keeps
 * aligned. */
residues_t typelayout_field_precious(const typelayout_type_t *record, size_t index);

#endif
