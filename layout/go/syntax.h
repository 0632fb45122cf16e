/* The package-level declarations of one Go file, as a tree that is the same for every target.
 * Whatever cannot bear on a layout is left out: all of a method but its name, function bodies,
 * parameters, constraints, the insides of interfaces, tags, and the values in composite literals.
 */
#ifndef TYPELAYOUT_GO_SYNTAX_H
#define TYPELAYOUT_GO_SYNTAX_H

#include "layout/arena.h"
#include "layout/go/lexer.h"

/* The most types and expressions that the parser accepts one inside another. */
enum { GO_MAX_NESTING = 1000 };

/* Types and expressions share a tree, because only name resolution can tell f(x) from T(x). */
enum go_node_kind {
    GO_NODE_NAME,      /* text */
    GO_NODE_LITERAL,   /* text, a token of kind `op` */
    GO_NODE_SELECTOR,  /* left.text */
    GO_NODE_INDEX,     /* left[right, ...]; a generic type has its name in `text` too */
    GO_NODE_SLICING,   /* left[:] */
    GO_NODE_CALL,      /* left(right, ...) */
    GO_NODE_VALUE,     /* a value of type `left`: T{}, func() {}, x.(T); [...]T{right, ...} */
    GO_NODE_RUN,       /* `count` elements of a [...]T literal, from the key `left` or from 0 */
    GO_NODE_UNARY,     /* op right; also a pointer type */
    GO_NODE_CHAIN,     /* left, then each of the operations right, ... in turn */
    GO_NODE_OPERATION, /* op right */
    GO_NODE_FIELD,     /* text right; `op` is GO_TYPE if it is embedded */

    GO_NODE_ARRAY, /* [left]right; `left` is NULL in [...]right */
    GO_NODE_SLICE, /* []right */
    GO_NODE_MAP,   /* map[left]right */
    GO_NODE_CHAN,  /* chan right */
    GO_NODE_FUNC,  /* func() right; `right` is NULL unless it is one result without brackets */
    GO_NODE_INTERFACE,
    GO_NODE_STRUCT, /* struct { right; ... }, with `count` fields */
};

struct go_node {
    enum go_node_kind kind;
    enum go_token op;
    uint32_t line;
    uint32_t count;
    const char *text;
    const char *type_text; /* of a field, for a person */
    struct go_node *left;
    struct go_node *right;
    struct go_node *next; /* in a list */
};

static inline size_t go_node_count(const struct go_node *list)
{
    size_t count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

enum go_decl_kind { GO_DECL_CONST, GO_DECL_VAR, GO_DECL_TYPE, GO_DECL_ALIAS };

/* One declared name. A function is a variable of its type. */
struct go_decl {
    enum go_decl_kind kind;
    uint32_t iota;
    const char *name;
    const struct go_node *name_node;
    const struct go_node *parameters; /* the names of the type parameters */
    const struct go_node *type;       /* NULL if it is to be inferred */
    const struct go_node *value;      /* NULL if the name has no expression to itself */
    struct go_decl *next;
};

struct go_import {
    const char *name; /* NULL if the package's own name applies */
    const char *path;
    struct go_import *next;
};

struct go_error {
    uint32_t line; /* 0 if the file cannot be read */
    const char *cause;
    struct go_error *next;
};

struct go_file {
    const char *package_name; /* NULL if the file is not Go */
    struct go_import *imports;
    struct go_decl *decls;
    struct go_node *methods; /* their names */
    struct go_error *errors; /* a declaration that has one is missing from `decls` */
};

/* `text[size]` must be NUL. The result keeps nothing of `text`. */
struct go_file *go_parse(struct arena *arena, const char *text, size_t size);

#endif
