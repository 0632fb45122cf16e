/* Go's types, each resolved only as deep as it is looked into. */
#include <string.h>

#include "layout/go/resolver.h"

struct go_type *go_new_type(struct go_resolver *r, enum go_kind kind, struct go_term term,
                            struct go_type *inner)
{
    struct go_type *type = NEW(&r->arena, struct go_type, 1);
    *type = (struct go_type){.kind = kind, .term = term, .inner = inner};
    type->primitive = kind == GO_KIND_SLICE       ? TYPELAYOUT_SLICE
                      : kind == GO_KIND_INTERFACE ? TYPELAYOUT_INTERFACE
                                                  : TYPELAYOUT_POINTER;
    return type;
}

static struct go_type *defer(struct go_resolver *r, struct go_term term)
{
    return go_new_type(r, GO_KIND_DEFERRED, term, NULL);
}

struct go_type *go_type_literal(struct go_resolver *r, struct go_term literal)
{
    static const enum go_kind kinds[] = {
        [GO_NODE_UNARY] = GO_KIND_POINTER,       [GO_NODE_ARRAY] = GO_KIND_ARRAY,
        [GO_NODE_SLICE] = GO_KIND_SLICE,         [GO_NODE_MAP] = GO_KIND_MAP,
        [GO_NODE_CHAN] = GO_KIND_CHAN,           [GO_NODE_FUNC] = GO_KIND_FUNC,
        [GO_NODE_INTERFACE] = GO_KIND_INTERFACE, [GO_NODE_STRUCT] = GO_KIND_STRUCT,
    };
    const struct go_node *node = literal.node;
    const bool has_inner = node->right && node->kind != GO_NODE_STRUCT;
    return go_new_type(r, kinds[node->kind], literal,
                       has_inner ? defer(r, go_part(literal, node->right)) : NULL);
}

struct go_type *go_resolve_type(struct go_resolver *r, struct go_term term)
{
    if (term.node->kind == GO_NODE_UNARY && term.node->op == GO_STAR)
        return go_type_literal(r, term);
    const struct go_operand *operand = go_evaluate(r, term);
    if (!operand)
        return NULL;
    if (operand->mode == GO_MODE_GENERIC)
        return go_fail(r, term, "generic type %s needs type arguments",
                       operand->generic->decl->name);
    if (operand->mode != GO_MODE_TYPE)
        return go_fail(r, term, "%s is not a type", go_describe(term));
    return operand->type;
}

struct go_type *go_declared_type(struct go_resolver *r, const struct go_scope *scope)
{
    const struct go_term definition = {scope, scope->decl->type};
    if (scope->decl->kind == GO_DECL_ALIAS)
        return go_resolve_type(r, definition);
    struct go_type *type = defer(r, definition);
    type->name = scope->decl->name;
    return type;
}

struct instance {
    struct go_scope scope;
    size_t argument_count;
    struct go_type *type;
};

static bool is_same_instance(const void *item, const void *key)
{
    const struct instance *a = item;
    const struct instance *b = key;
    return a->scope.decl == b->scope.decl && a->scope.source == b->scope.source &&
           !memcmp(a->scope.arguments, b->scope.arguments,
                   a->argument_count * sizeof(struct go_type *));
}

struct go_type *go_instance(struct go_resolver *r, const struct go_scope *generic,
                            struct go_type *const *arguments)
{
    const struct instance wanted = {
        .scope = {generic->source, generic->decl, arguments},
        .argument_count = go_node_count(generic->decl->parameters),
    };
    uint64_t hash = hash_number(0, (uintptr_t)generic);
    for (size_t i = 0; i < wanted.argument_count; i++)
        hash = hash_number(hash, (uintptr_t)arguments[i]);
    struct instance *instance = table_find(&r->instances, hash, is_same_instance, &wanted);
    if (instance)
        return instance->type;

    instance = NEW(&r->arena, struct instance, 1);
    *instance = wanted;
    instance->type = go_declared_type(r, &instance->scope);
    if (instance->type)
        table_add(&r->instances, hash, instance);
    return instance->type;
}

/* An argument is resolved now so that equal instances are one. If that fails, the failure waits
 * until the argument is needed, which in atomic.Pointer[C.thing] is never. */
static struct go_type *resolve_argument(struct go_resolver *r, struct go_term argument)
{
    struct go_type *type = go_resolve_type(r, argument);
    if (type || r->failure->kind == GO_FAILURE_LIMIT)
        return type;
    type = defer(r, argument);
    type->memo.failure = r->failure;
    return type;
}

struct go_type *go_instantiate(struct go_resolver *r, const struct go_scope *generic,
                               struct go_term index)
{
    const size_t wanted = go_node_count(generic->decl->parameters);
    const size_t given = go_node_count(index.node->right);
    if (given != wanted)
        return go_fail(r, index, "wrong number of type arguments for %s: %zu instead of %zu",
                       generic->decl->name, given, wanted);

    struct go_type **arguments = NEW(&r->arena, struct go_type *, given);
    struct go_type **next = arguments;
    for (const struct go_node *argument = index.node->right; argument; argument = argument->next) {
        *next = resolve_argument(r, go_part(index, argument));
        if (!*next++)
            return NULL;
    }
    return go_instance(r, generic, arguments);
}

struct go_type *go_underlying(struct go_resolver *r, struct go_type *type)
{
    if (!type || type->kind != GO_KIND_DEFERRED)
        return type;
    if (!type->inner && go_begin(r, &type->memo, type->term)) {
        type->inner = go_underlying(r, go_resolve_type(r, type->term));
        go_end(r, &type->memo, type->inner != NULL);
    }
    return type->inner;
}

struct go_type *go_underlying_target(struct go_resolver *r, struct go_type *type)
{
    type = go_underlying(r, type);
    return type && type->kind == GO_KIND_POINTER && type->inner ? go_underlying(r, type->inner)
                                                                : type;
}

/* A length or a key: a constant that an int can hold, and not a negative one. */
static const struct go_number *evaluate_count(struct go_resolver *r, struct go_term term,
                                              const char *role)
{
    const struct go_operand *operand = go_evaluate_value(r, term);
    const struct go_type *type = operand ? go_underlying(r, operand->type) : NULL;
    if (!type)
        return NULL;
    if (!operand->number || !go_number_is_integer(operand->number) ||
        (type->kind > GO_KIND_UINT && !go_is_untyped(type)))
        return go_fail(r, term, "array %s is not an integer constant", role);
    if (!go_number_fits(operand->number, r->basics[GO_BASIC_INT].bits - 1, false))
        return go_fail(r, term, "array %s is %s", role,
                       mpq_sgn(operand->number->real) < 0 ? "negative" : "too large for an int");
    return operand->number;
}

/* The length of [...]T{elements}. */
static const struct go_number *count_elements(struct go_resolver *r, struct go_term literal)
{
    uint64_t length = 0;
    for (const struct go_node *run = literal.node->right; run; run = run->next) {
        uint64_t end = run->count;
        if (run->left) {
            const struct go_number *key = evaluate_count(r, go_part(literal, run->left), "index");
            if (!key)
                return NULL;
            end += go_number_uint64(key);
        }
        length = end > length ? end : length;
    }
    return go_number_of(&r->pool, length);
}

const struct go_number *go_length(struct go_resolver *r, struct go_type *array)
{
    const struct go_term term = array->term;
    if (array->length || !go_begin(r, &array->memo, term))
        return array->length;
    if (term.node->kind == GO_NODE_VALUE)
        array->length = count_elements(r, term);
    else if (term.node->left)
        array->length = evaluate_count(r, go_part(term, term.node->left), "length");
    else
        go_fail(r, term, "[...] is allowed only in a composite literal");
    go_end(r, &array->memo, array->length != NULL);
    return array->length;
}

/* The fields of `a, b T` share one type; if not, each such level would double the work. */
struct go_type **go_fields(struct go_resolver *r, struct go_type *record)
{
    const struct go_term term = record->term;
    if (record->fields)
        return record->fields;
    if (!go_spend(r, term, term.node->count))
        return NULL;

    record->fields = NEW(&r->arena, struct go_type *, term.node->count);
    struct go_type **next = record->fields;
    struct go_type *type = NULL;
    for (const struct go_node *field = term.node->right; field; field = field->next) {
        if (!type || type->term.node != field->right)
            type = defer(r, go_part(term, field->right));
        *next++ = type;
    }
    return record->fields;
}
