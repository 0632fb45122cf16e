/* One file, parsed for one target.
 *
 * libclang says what is declared; the engine does the layout. Every type is built twice: under the
 * reading's rules, and as a shadow under clang's. The shadow must agree with libclang's own layout.
 * That catches whatever flag or attribute the reader does not know, and it reveals the value of a
 * #pragma pack, which libclang does not tell. */
#ifndef TYPELAYOUT_C_UNIT_H
#define TYPELAYOUT_C_UNIT_H

#include <clang-c/Index.h>

#include "layout/c/source.h"
#include "layout/table.h"

/* How deep the reader follows types and expressions. It is past the engine's limit, since typedefs
 * count here. */
enum { MAX_RECURSION = 4 * TYPELAYOUT_MAX_DEPTH };

/* What lasts across the files of one target. */
struct c_reader {
    const struct c_request *request;
    const struct sources *sources;
    struct reading *reading;
    CXIndex index;
    struct map file_names; /* by real path */
    struct map
        includers; /* by the address of a file's name: the first sound source to include it */
    struct table records; /* so that a header's struct is one type in every file that uses it */
    struct table reported;
};

/* Why a type cannot be laid out. */
struct refusal {
    struct place place;
    const char *cause;
    enum problem_kind kind;
};

/* Either `refusal` is set, or the rest is. */
struct c_type {
    const typelayout_type_t *type, *shadow;
    const struct refusal *refusal;
    bool differs;    /* somewhere inside, the type is laid out otherwise than its shadow */
    uint64_t weight; /* its fields, counting those of nested records; saturates */
};

/* What is known of a declaration. */
struct decl {
    CXCursor cursor;

    /* A record, an enum or a typedef. */
    enum { UNSEEN, IN_PROGRESS, DONE } state;
    struct c_type type;
    bool is_named; /* a record without a tag that a declarator has named */

    /* The values of an enum. */
    bool is_checked;
    const struct refusal *bad_constant;

    /* A pointer variable. */
    bool reaches_atomic;
    struct flow *flows; /* the expressions that it is given */
};

struct c_file {
    CXFile handle;
    const char *name; /* lasts as long as the reading */
    const char *text; /* NULL until c_text asks for it */
    size_t size;
    struct pack_probe *packs; /* NULL until c_probe_pack needs them */
    size_t pack_count;
};

struct position {
    struct c_file *file;
    unsigned line, offset;
};

struct parse_error {
    struct position position;
    struct refusal refusal;
    bool concerns_types_only; /* so it goes unreported elsewhere */
};

struct unit {
    struct c_reader *reader;
    const struct source *source;
    CXTranslationUnit tree;
    struct c_file *main_file;
    typelayout_t *shadows;
    struct arena arena;
    struct map files; /* by handle */
    struct table decls;
    struct parse_error *errors;
    size_t error_count;
    const struct refusal *fatal;   /* after which nothing in the file can be trusted */
    unsigned depth;                /* of the conversion under way */
    unsigned realigned_qualifiers; /* those inside any typedef with aligned(N) met so far */
    struct alignments *alignments; /* NULL until one that is not a plain number is met */
    struct unit *original;         /* the unit whose alignments this one evaluates, if it does */
};

static inline bool c_is_gcc(const struct unit *unit)
{
    return unit->reader->reading->rules == TYPELAYOUT_GCC;
}

static inline bool c_is_record(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl;
}

/* libclang offers a definition once by itself, and again under each declarator that uses it. */
static inline bool c_is_repeat(CXCursor cursor, CXCursor parent)
{
    return c_is_record(cursor) &&
           (parent.kind == CXCursor_FieldDecl || parent.kind == CXCursor_TypedefDecl ||
            parent.kind == CXCursor_VarDecl);
}

/* ---- unit.c ---- */

/* Parses the source. With an `edited` file in place of the real one, it skips function bodies. The
 * unit must be closed even if `fatal` is set. */
void c_open(struct unit *unit, struct c_reader *reader, const struct source *source,
            struct CXUnsavedFile *edited);
void c_close(struct unit *unit);

/* Moves a libclang string into an arena. */
const char *c_keep(struct arena *arena, CXString string);

/* A file has one name in a reading, however it is reached: the first that it is given here. */
const char *c_name_file(struct c_reader *reader, const char *real_path, const char *name);

struct c_file *c_file_of(struct unit *unit, CXFile handle);

/* For a macro's expansion, these give the place where the macro is used. */
struct position c_position(struct unit *unit, CXSourceLocation location);
struct place c_place(struct unit *unit, CXCursor cursor);

/* The contents of a file, or "" for a place that is in none. Sets file->size. */
const char *c_text(const struct unit *unit, struct c_file *file);

struct decl *c_decl(struct unit *unit, CXCursor cursor);

const struct refusal *c_refusal(struct unit *unit, CXCursor cursor, const char *cause);

/* The parse error on the lines of a declaration; NULL if it has none. */
const struct refusal *c_error_in(struct unit *unit, CXCursor cursor);

/* ---- diagnose.c ---- */

/* Fills in `errors` and `fatal`. */
void c_diagnose(struct unit *unit, enum CXErrorCode outcome);

/* ---- type.c ---- */

/* The refusal for a declaration that is met while it is being converted. C forbids that by value,
 * so it happens only in a constant, as in sizeof(struct self *), and is no fault. */
extern const struct refusal c_circular;

/* `user` is the declaration to blame if the type cannot be laid out. */
struct c_type c_convert(struct unit *unit, CXType type, CXCursor user);

/* Must see each typedef before the types that follow it are converted. */
void c_note_typedef(struct unit *unit, CXCursor cursor);

/* Completes a pair of types just built. If either is NULL, the result is the engine's refusal. */
struct c_type c_built(struct unit *unit, struct c_type built, CXCursor user);

/* ---- constants.c ---- */

/* Refuses a declaration whose constants, such as an array's length, cannot be trusted. */
const struct refusal *c_check_constants(struct unit *unit, CXCursor cursor);

/* ---- record.c ---- */

struct c_type c_convert_record(struct unit *unit, CXCursor definition);

/* ---- attributes.c ---- */

struct c_attributes {
    uint64_t align;
    bool packed;
};

struct attribute_pair {
    struct c_attributes own, shadow;
    bool under_pragma; /* a #pragma pack may be in force */
    const struct refusal *refusal;
};

/* The attributes of a record, a field or a typedef, as each compiler takes them. */
struct attribute_pair c_attributes(struct unit *unit, CXCursor cursor);

/* Whether an attribute stands for a pragma: one that libclang neither names nor places. */
bool c_is_pragma(struct unit *unit, CXCursor attribute);

/* ---- pack.c ---- */

/* The #pragma pack of a record that is under one, at the cost of a parse; 0 if it stays hidden. */
unsigned c_probe_pack(struct unit *unit, CXCursor record);

/* ---- alignment.c ---- */

/* Steps to the next aligned(N) or _Alignas(N) in a printed declaration; false if there is none. */
struct alignment_text {
    const char *rest; /* where to look next */
    const char *expression;
    size_t length;
    bool is_keyword; /* _Alignas */
};
bool c_next_alignment(struct alignment_text *text);

/* A declaration after macro expansion, without its body. */
const char *c_print(struct unit *unit, CXCursor cursor);

/* The value of an alignment of `user`'s. Returns NULL, or why there is none. */
const struct refusal *c_evaluate_alignment(struct unit *unit, const struct alignment_text *text,
                                           CXCursor user, uint64_t *value);

void c_free_alignments(struct alignments *alignments);

/* ---- atomics.c ---- */

/* The pointer variables that atomic operations go through. */
struct pointers {
    struct decl **items;
    size_t count;
};

/* Whether an if, a switch or the like has a constant condition. Macros pick an atomic operation of
 * their operand's width that way, so a cast to 64 bits inside may be dead code. */
bool c_chooses_at_compile_time(CXCursor cursor);

/* If `expression` is a 64-bit atomic operation, marks its field or adds its variable to the list.
 */
void c_find_atomic(struct unit *unit, CXCursor expression, bool may_be_dead,
                   struct pointers *pointers);

/* Marks the fields whose addresses reach these variables, and frees the list. */
void c_follow_pointers(struct unit *unit, struct pointers *pointers);

#endif
