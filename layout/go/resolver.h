/* What the parts of the resolver share. It gives meaning to the syntax of one target's packages.
 *
 * Nothing is resolved before a layout needs it, and nothing twice. So a pointer to a cgo type, or
 * to a type of a package that is missing, is no obstacle, and only a true cycle looks like one.
 *
 * A function that returns NULL or false has set the resolver's `failure`, unless it says otherwise.
 */
#ifndef TYPELAYOUT_GO_RESOLVER_H
#define TYPELAYOUT_GO_RESOLVER_H

#include "layout/go/literal.h"
#include "layout/go/loader.h"

enum {
    /* The most expressions and definitions that may be waiting on one another. */
    GO_MAX_DEPTH = 2000,
    /* Generic code can describe exponentially many types. The steps taken inside instances come
     * out of a budget, which every declared type adds to: time and memory stay linear. */
    GO_INSTANCE_STEPS = 200000,
    GO_INSTANCE_STEPS_PER_TYPE = 1000,
};

struct go_failure {
    enum go_failure_kind {
        GO_FAILURE_ERROR,
        GO_FAILURE_LIMIT,     /* asked from elsewhere, the same question may have an answer */
        GO_FAILURE_PARAMETER, /* the answer differs between the instances of a generic type */
        GO_FAILURE_C_NUMBER,  /* the type is a number of C, so at least it is no struct */
    } kind;
    struct place place;
    const char *cause;
};

/* Guards one question that is answered on demand. All zero has not been asked. */
struct go_memo {
    bool is_busy;
    const struct go_failure *failure;
};

/* The declaration that a node is part of, and the values of its type parameters. */
struct go_scope {
    const struct go_source *source;
    const struct go_decl *decl;
    struct go_type *const *arguments;
};

/* A node and the scope that gives its names their meaning. */
struct go_term {
    const struct go_scope *scope;
    const struct go_node *node;
};

/* `node`, which lies inside `outer`. */
static inline struct go_term go_part(struct go_term outer, const struct go_node *node)
{
    return (struct go_term){outer.scope, node};
}

enum go_kind {
    GO_KIND_INT,
    GO_KIND_UINT,
    GO_KIND_FLOAT,
    GO_KIND_COMPLEX,
    GO_KIND_BOOL,
    GO_KIND_STRING,
    GO_KIND_INTERFACE,
    GO_KIND_POINTER,
    GO_KIND_SLICE,
    GO_KIND_MAP,
    GO_KIND_CHAN,
    GO_KIND_FUNC,
    GO_KIND_ARRAY,
    GO_KIND_STRUCT,
    GO_KIND_PARAMETER, /* of a generic type that is laid out as it is declared */
    GO_KIND_DEFERRED,  /* whatever its term turns out to denote; every defined type is one */
};

struct go_type {
    enum go_kind kind;
    typelayout_kind_t primitive; /* for the kinds before GO_KIND_ARRAY */
    unsigned bits;               /* of a number; 0 if it is untyped */
    const char *name;            /* NULL for a type literal */
    struct go_term term;

    /* An element, a function's one result, or the underlying type of a deferred one, if known. */
    struct go_type *inner;
    struct go_type **fields;        /* of a struct, once go_fields has run */
    const struct go_number *length; /* of an array, once go_length has run */
    struct go_memo memo;            /* guards a deferred type's `inner`, or an array's `length` */

    const typelayout_type_t *layout;
    struct go_memo layout_memo;
    unsigned long last_search; /* keeps a search for a field from coming back to a struct */
};

static inline bool go_is_untyped(const struct go_type *type)
{
    return type->kind <= GO_KIND_COMPLEX && type->bits == 0;
}

/* The predeclared types that the resolver itself needs. An operation on two untyped numbers has the
 * later of their types. */
enum go_basic {
    GO_UNTYPED_INT,
    GO_UNTYPED_RUNE,
    GO_UNTYPED_FLOAT,
    GO_UNTYPED_COMPLEX,
    GO_BASIC_INT,
    GO_BASIC_INT32,
    GO_BASIC_FLOAT64,
    GO_BASIC_COMPLEX128,
    GO_BASIC_FLOAT32,
    GO_BASIC_COMPLEX64,
    GO_BASIC_UINT8,
    GO_BASIC_UINTPTR,
    GO_BASIC_BOOL,
    GO_BASIC_STRING,
    GO_BASIC_UNSAFE_POINTER,
};

struct go_resolver;

/* What an expression denotes. */
struct go_operand {
    enum { GO_MODE_VALUE, GO_MODE_TYPE, GO_MODE_GENERIC, GO_MODE_BUILTIN } mode;
    struct go_type *type;
    /* A constant has one of these. No bool can reach a layout, so none counts as a constant. */
    const struct go_number *number;
    const struct go_string *string;
    const struct go_scope *generic;
    const struct go_builtin *builtin;
};

struct go_builtin {
    const char *name;
    uint32_t least_arguments;
    uint32_t most_arguments;
    const struct go_operand *(*call)(struct go_resolver *r, struct go_term call);
};

struct go_resolver {
    struct go_loader *loader;
    typelayout_t *layout;
    struct arena arena;
    struct go_pool pool;
    struct go_type *basics; /* indexed by enum go_basic, then the other predeclared types */
    struct map predeclared; /* operands by name: "int", "unsafe.Sizeof" */
    struct map literals;    /* operands by text */
    struct table meanings;  /* by declaration and source */
    struct table instances; /* by generic declaration and type arguments */
    const struct go_failure *failure;
    unsigned depth;
    unsigned layout_depth;
    unsigned long searches;
    uint64_t instance_steps_left;
};

/* resolver.c */

void go_resolver_init(struct go_resolver *r, struct go_loader *loader);
void go_resolver_free(struct go_resolver *r);

struct place go_place(struct go_term term);

/* The subject of a message. */
const char *go_describe(struct go_term term);

/* Returns NULL. */
void *go_fail_as(struct go_resolver *r, enum go_failure_kind kind, struct go_term at,
                 const char *cause);
#define go_fail(r, at, ...)                                                                        \
    go_fail_as(r, GO_FAILURE_ERROR, at, arena_printf(&(r)->arena, __VA_ARGS__))

/* Charges steps that are taken inside a generic instance to the budget. */
bool go_spend(struct go_resolver *r, struct go_term at, uint64_t steps);

/* Takes one step deeper, within the limits. go_leave follows every success. */
bool go_enter(struct go_resolver *r, struct go_term at);
void go_leave(struct go_resolver *r);

/* As go_enter, but also fails if the question has failed before or is being answered already. */
bool go_begin(struct go_resolver *r, struct go_memo *memo, struct go_term at);
void go_end(struct go_resolver *r, struct go_memo *memo, bool answered);

const struct go_operand *go_operand(struct go_resolver *r, struct go_operand operand);

/* A value that is not a constant. NULL passes through. */
const struct go_operand *go_value_of(struct go_resolver *r, struct go_type *type);

/* A type as an operand. NULL passes through. */
const struct go_operand *go_type_operand(struct go_resolver *r, struct go_type *type);

/* predeclared.c */

void go_predeclare(struct go_resolver *r);

/* NULL, and no failure, if there is no such name. */
const struct go_operand *go_predeclared(const struct go_resolver *r, const char *name);

/* The type that an untyped constant takes in a variable; any other type is returned as it is. */
struct go_type *go_default_type(struct go_resolver *r, struct go_type *type);

/* names.c */

const struct go_operand *go_declared(struct go_resolver *r, const struct go_source *source,
                                     const struct go_decl *decl);
const struct go_operand *go_resolve_name(struct go_resolver *r, struct go_term name);

/* x.y, where x is a package or a value. */
const struct go_operand *go_resolve_selector(struct go_resolver *r, struct go_term selector);

bool go_is_exported(const char *name);

/* types.c */

struct go_type *go_new_type(struct go_resolver *r, enum go_kind kind, struct go_term term,
                            struct go_type *inner);

/* What `scope` declares, which is a type or an alias. */
struct go_type *go_declared_type(struct go_resolver *r, const struct go_scope *scope);

/* `arguments` has one type for each parameter, and is kept. */
struct go_type *go_instance(struct go_resolver *r, const struct go_scope *generic,
                            struct go_type *const *arguments);
struct go_type *go_instantiate(struct go_resolver *r, const struct go_scope *generic,
                               struct go_term index);

struct go_type *go_type_literal(struct go_resolver *r, struct go_term literal);
struct go_type *go_resolve_type(struct go_resolver *r, struct go_term term);

/* Never a deferred type. NULL passes through. */
struct go_type *go_underlying(struct go_resolver *r, struct go_type *type);

/* The underlying type; for a pointer, that of what it points to. NULL passes through. */
struct go_type *go_underlying_target(struct go_resolver *r, struct go_type *type);

const struct go_number *go_length(struct go_resolver *r, struct go_type *array);
struct go_type **go_fields(struct go_resolver *r, struct go_type *record);

/* fields.c */

/* The last step of the way from a struct to one of its own or promoted fields. */
struct go_step {
    struct go_type *record;
    size_t index;
    const struct go_step *outer; /* the step to the embedded field that `record` is */
    bool is_indirect;            /* that field is a pointer */
    unsigned depth;              /* how many embedded fields lead to `record` */
    bool may_be_hidden;          /* by a method that is less deep */
    struct go_step *next;
};

/* The field that the selector x.y denotes. */
const struct go_step *go_select_field(struct go_resolver *r, struct go_term selector);

/* evaluate.c */

const struct go_operand *go_evaluate(struct go_resolver *r, struct go_term term);

/* As go_evaluate, but anything except a value fails. */
const struct go_operand *go_evaluate_value(struct go_resolver *r, struct go_term term);

/* constants.c */

/* `number` as a constant of `type`. A NULL number fails with the problem of the pool. */
const struct go_operand *go_constant(struct go_resolver *r, struct go_term at,
                                     const struct go_number *number, struct go_type *type);
const struct go_operand *go_literal(struct go_resolver *r, struct go_term literal);

/* The unary operators - and ^. */
const struct go_operand *go_negate(struct go_resolver *r, struct go_term unary,
                                   const struct go_operand *x);

/* NULL passes through these two. */
const struct go_operand *go_convert(struct go_resolver *r, struct go_term at,
                                    const struct go_operand *x, struct go_type *type);
const struct go_operand *go_operate(struct go_resolver *r, struct go_term operation,
                                    const struct go_operand *x, const struct go_operand *y);

/* Converts an untyped operand to the type of the other one. */
bool go_unify(struct go_resolver *r, struct go_term at, const struct go_operand **x,
              const struct go_operand **y);

/* builtins.c */

/* Ends with an entry that has no name. */
extern const struct go_builtin go_builtins[];

/* lay_out.c */

const typelayout_type_t *go_lay_out(struct go_resolver *r, struct go_type *type);

/* report.c */

/* Adds the file's syntax errors and struct types to the reading, each name after `prefix`. */
void go_report(struct go_resolver *r, const struct go_source *source, const char *prefix);

#endif
