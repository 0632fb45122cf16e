/* typelayout: where Go's gc compiler, gcc and clang put the fields of a struct, on any target.
 *
 *     typelayout_t *layout = typelayout_new(typelayout_target("i686-linux-gnu"), TYPELAYOUT_GCC);
 *     const typelayout_member_t members[] = {
 *         {.name = "drawer", .type = typelayout_primitive(layout, TYPELAYOUT_INT32)},
 *         {.name = "cents", .type = typelayout_primitive(layout, TYPELAYOUT_INT64)},
 *     };
 *     const typelayout_type_t *till = typelayout_struct(layout, members, 2, NULL);
 *     // till->size is 12, till->align is 4, till->fields[1].offset is 4
 *     typelayout_free(layout);
 *
 * A type is laid out as it is built, from types that are complete already, so none can contain
 * itself. The answers depend on the target alone, never on the host. Sizes, offsets and alignments
 * are in bytes unless their name says bits.
 *
 * A typelayout_t and its types belong to one thread at a time. Separate ones share nothing. */
#ifndef TYPELAYOUT_H
#define TYPELAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Targets ---- */

/* A machine. Only the library makes these, and they last as long as the program. */
typedef struct typelayout_target {
    const char *goarch; /* "386"; NULL where Go has no port */
    const char *triple; /* "i686-linux-gnu"; NULL where the C rules are not known */
    const char *debian; /* "i386": what Debian calls it; NULL where `triple` is */
    unsigned word_size; /* of a pointer: 4 or 8 */
    bool big_endian;
} typelayout_target_t;

/* The target with this GOARCH, triple or usual name ("i386", "x86-64", "armhf"); NULL if there is
 * none. The vendor in a triple is ignored: "x86_64-pc-linux-gnu" is "x86_64-linux-gnu". */
const typelayout_target_t *typelayout_target(const char *name);

/* Every target in turn, from index 0; NULL past the last. */
const typelayout_target_t *typelayout_target_at(size_t index);

/* The target that the library was compiled for; NULL if it is none of them. */
const typelayout_target_t *typelayout_host(void);

/* ---- Layouts ---- */

/* Whose rules apply. */
typedef enum typelayout_rules {
    TYPELAYOUT_GCC,
    TYPELAYOUT_CLANG,
    TYPELAYOUT_GO
} typelayout_rules_t;

/* The owner of any number of types, all for one target and one set of rules. */
typedef struct typelayout typelayout_t;

/* NULL if `target` is NULL or lacks the rules' language, or if memory runs out. */
typelayout_t *typelayout_new(const typelayout_target_t *target, typelayout_rules_t rules);

/* Frees the layout, its types and its hazards. NULL is allowed. */
void typelayout_free(typelayout_t *layout);

/* ---- Errors ---- */

typedef enum typelayout_error {
    TYPELAYOUT_OK,
    TYPELAYOUT_NO_MEMORY,
    TYPELAYOUT_TOO_LARGE,     /* past the largest type that the compiler accepts */
    TYPELAYOUT_TOO_DEEP,      /* past TYPELAYOUT_MAX_DEPTH */
    TYPELAYOUT_UNSUPPORTED,   /* the language or the target has no such thing */
    TYPELAYOUT_BAD_ALIGNMENT, /* not a power of two, too large, or not dividing an element's size */
    TYPELAYOUT_BAD_BIT_FIELD, /* not an integer, wider than its type, or named and of width 0 */
    TYPELAYOUT_BAD_FLEXIBLE,  /* a flexible array anywhere but at the end of a struct */
    TYPELAYOUT_NO_SUCH_FIELD,
    TYPELAYOUT_MISMATCH /* a type of the wrong kind, or of another layout */
} typelayout_error_t;

/* Why the latest call on `layout` that failed did so. A builder that is given a NULL type returns
 * NULL and leaves this alone, so a whole expression needs one check, at the end. A NULL layout is
 * passed through in the same way, and its error is TYPELAYOUT_UNSUPPORTED. */
typelayout_error_t typelayout_error(const typelayout_t *layout);

/* A phrase for a message, in lower case. Never NULL. */
const char *typelayout_strerror(typelayout_error_t error);

/* ---- Types ---- */

/* The most structs, unions and arrays that may lie one inside another. */
#define TYPELAYOUT_MAX_DEPTH 256

/* Signedness has no bearing on layout, and an enum is its underlying integer. */
typedef enum typelayout_kind {
    /* Primitives of both languages. */
    TYPELAYOUT_BOOL,
    TYPELAYOUT_INT8,
    TYPELAYOUT_INT16,
    TYPELAYOUT_INT32,
    TYPELAYOUT_INT64,
    TYPELAYOUT_WORD,    /* Go's int, uint and uintptr; C's long */
    TYPELAYOUT_POINTER, /* also Go's map, chan, func and unsafe.Pointer */
    TYPELAYOUT_FLOAT32,
    TYPELAYOUT_FLOAT64,
    TYPELAYOUT_COMPLEX64,
    TYPELAYOUT_COMPLEX128,
    /* Primitives of Go. */
    TYPELAYOUT_STRING,
    TYPELAYOUT_INTERFACE,
    TYPELAYOUT_SLICE,
    /* Primitives of C. */
    TYPELAYOUT_INT128, /* on 64-bit targets */
    TYPELAYOUT_LONG_DOUBLE,
    TYPELAYOUT_COMPLEX_LONG_DOUBLE,
    /* The rest have builders of their own. */
    TYPELAYOUT_OPAQUE,
    TYPELAYOUT_ARRAY,
    TYPELAYOUT_FLEXIBLE_ARRAY,
    TYPELAYOUT_STRUCT,
    TYPELAYOUT_UNION
} typelayout_kind_t;

typedef struct typelayout_type typelayout_type_t;

/* A field as it is declared. Zero everything that does not apply. */
typedef struct typelayout_member {
    const char *name; /* copied; NULL for an anonymous member or an unnamed bit-field */
    const typelayout_type_t *type;
    const void *tag;    /* the caller's own; never read */
    uint64_t align;     /* C: aligned(N) or _Alignas(N) on the field */
    unsigned bit_width; /* C: with is_bit_field */
    bool is_bit_field;
    bool packed; /* C: the packed attribute on the field */
} typelayout_member_t;

/* What is declared of a struct or union as a whole. Zero everything that does not apply. */
typedef struct typelayout_attributes {
    uint64_t align;   /* C: aligned(N) */
    unsigned pack;    /* C: the #pragma pack(N) in force */
    bool packed;      /* C: the packed attribute */
    bool align64;     /* Go: this is the atomic packages' align64, which is 8-aligned */
    bool host_layout; /* Go: this is structs.HostLayout; a struct that has one keeps its order */
} typelayout_attributes_t;

/* A field as it is placed. */
typedef struct typelayout_field {
    typelayout_member_t member;
    uint64_t offset;  /* of the first byte that it touches */
    uint64_t size;    /* the bytes that it touches */
    uint64_t align;   /* after packing and attributes */
    uint64_t padding; /* the untouched bytes between it and the next field, or the end */
    unsigned bit;     /* where a bit-field starts in that first byte, 0 to 7: counted from the least
                         significant bit on a little-endian target, from the most on a big-endian */
} typelayout_field_t;

/* Only the library makes these. They are read-only, and last until typelayout_free. */
struct typelayout_type {
    typelayout_kind_t kind;
    bool is_atomic; /* C's _Atomic */
    uint64_t size;
    uint64_t align; /* as a field of a plain struct: C's _Alignof, Go's unsafe.Alignof */

    /* Arrays. */
    const typelayout_type_t *element;
    uint64_t length;

    /* Structs and unions. */
    const typelayout_field_t *fields; /* one for each member, in the order given */
    size_t field_count;
    uint64_t padding; /* the bytes that no field touches; padding inside a field is not counted */
    typelayout_attributes_t attributes;
};

/* Each builder returns NULL on failure; see typelayout_error. */

const typelayout_type_t *typelayout_primitive(typelayout_t *layout, typelayout_kind_t kind);

const typelayout_type_t *typelayout_array(typelayout_t *layout, const typelayout_type_t *element,
                                          uint64_t length);

/* `attributes` may be NULL, and so may `members` if `count` is 0. */
const typelayout_type_t *typelayout_struct(typelayout_t *layout, const typelayout_member_t *members,
                                           size_t count, const typelayout_attributes_t *attributes);

/* The remaining builders are for C only. */

const typelayout_type_t *typelayout_union(typelayout_t *layout, const typelayout_member_t *members,
                                          size_t count, const typelayout_attributes_t *attributes);

/* `element name[]`. */
const typelayout_type_t *typelayout_flexible_array(typelayout_t *layout,
                                                   const typelayout_type_t *element);

/* `_Atomic(type)`. */
const typelayout_type_t *typelayout_atomic(typelayout_t *layout, const typelayout_type_t *type);

/* A typedef of `type` with aligned(N), which can lower an alignment as well as raise it. */
const typelayout_type_t *typelayout_aligned(typelayout_t *layout, const typelayout_type_t *type,
                                            uint64_t align);

/* A scalar that has no kind of its own, such as a vector or __float128. */
const typelayout_type_t *typelayout_opaque(typelayout_t *layout, uint64_t size, uint64_t align);

/* The field of a struct or union at a path such as "stats.hits"; NULL if there is none. A path
 * passes through anonymous members and arrays without naming them, and may end in one index, as
 * in "words[1]". Unless `offset` is NULL, it receives the field's distance from the start of
 * `record`, by the first element of each array. */
const typelayout_field_t *typelayout_find(const typelayout_type_t *record, const char *path,
                                          uint64_t *offset);

/* ---- The audit of 64-bit atomics ---- */

/* Declares that the field at `path` (as for typelayout_find) is used as a 64-bit atomic, wherever
 * `record` occurs: in types built before this call and after it. In an array of elements of 8 bytes
 * or more, that means every element. An _Atomic type of 8 bytes needs no mark. */
typelayout_error_t typelayout_mark_atomic(typelayout_t *layout, const typelayout_type_t *record,
                                          const char *path);

typedef enum typelayout_cause {
    TYPELAYOUT_CAUSE_OFFSET,   /* its offset in its own struct is not a multiple of 8 */
    TYPELAYOUT_CAUSE_NESTING,  /* it is well placed in a struct that is not */
    TYPELAYOUT_CAUSE_STRIDE,   /* it is in an array whose elements are not a multiple of 8 long */
    TYPELAYOUT_CAUSE_PACKING,  /* packing overrides the alignment that it would have */
    TYPELAYOUT_CAUSE_ALIGNMENT /* its offset is right, but the audited type is aligned to under 8 */
} typelayout_cause_t;

typedef struct typelayout_hazard {
    const char *path;                  /* "shards[1].hits": the first element that is at risk */
    const typelayout_field_t *field;   /* the atomic */
    const typelayout_field_t *culprit; /* the field on the path that the cause speaks of */
    uint64_t offset;                   /* of the atomic, from the start of the audited type */
    typelayout_cause_t cause;
    const char *why; /* the cause and its cure, as phrases for a message */
    const char *cure;
} typelayout_hazard_t;

/* Finds the 64-bit atomics in `record` whose address can fail to be a multiple of 8. A C object is
 * taken to be aligned as its type is. A Go object is taken to be allocated on its own, which puts
 * its first word on a multiple of 8.
 *
 * Stores the first `capacity` hazards, and their number in `*count`. Their strings last until
 * typelayout_free. */
typelayout_error_t typelayout_audit(typelayout_t *layout, const typelayout_type_t *record,
                                    typelayout_hazard_t *hazards, size_t capacity, size_t *count);

/* ---- The best order ---- */

/* One struct as several targets see it, each in a layout of its own. All have the same members. */
typedef struct typelayout_versions {
    const typelayout_type_t *const *types; /* shrink the first, and let none of the others grow */
    size_t count;
    const typelayout_type_t *guard; /* NULL, or one more that may grow but is kept aligned too */
} typelayout_versions_t;

typedef struct typelayout_order {
    uint64_t size;     /* of the first version, in the new order */
    size_t moves;      /* how many fields must be taken out and put back elsewhere */
    bool smallest;     /* proven: no allowed order is smaller. False only for a very large struct */
    bool fewest_moves; /* proven: no allowed order of this size takes fewer moves */
} typelayout_order_t;

/* Declares that `record` is in use as it is laid out. From then on, no best order of a struct
 * inside it, at any depth, misaligns a 64-bit field of `record` (in the sense given below): that
 * struct keeps its size modulo 8 if such a field comes after it. Mark the atomics first. */
typelayout_error_t typelayout_protect(typelayout_t *layout, const typelayout_type_t *record);

/* Finds the order of fields that makes a struct smallest, and among those one with the fewest
 * moves. `order` has room for field_count indices; order[i] receives the field that comes i-th.
 * Where nothing can be gained, that is the present order. Unless `moved` is NULL, it has as much
 * room, and moved[f] receives whether field f is one of those to move.
 *
 * An order is allowed if, in every version:
 *   - a flexible array, or a C struct's last field that is or ends in an array of length 0 or
 *     unknown, stays last;
 *   - a 64-bit atomic at a multiple of 8 stays at one, and on a 32-bit target so does any 64-bit
 *     integer or float, however deeply it is nested;
 *   - a struct with such an atomic keeps a size that is a multiple of 8, for the sake of arrays;
 *   - the same fields stay aligned in every protected record that holds the struct.
 * Unions, and Go structs with a structs.HostLayout field, are left as they are. */
typelayout_error_t typelayout_best_order(const typelayout_versions_t *versions, size_t *order,
                                         bool *moved, typelayout_order_t *result);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
