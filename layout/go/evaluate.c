/* What an expression denotes: a type, a constant, or a value of which only the type is known. */
#include "layout/go/resolver.h"

static const struct go_operand *require_value(struct go_resolver *r, struct go_term term,
                                              const struct go_operand *operand)
{
    if (operand && operand->mode != GO_MODE_VALUE)
        return go_fail(r, term, "%s is not a value", go_describe(term));
    return operand;
}

const struct go_operand *go_evaluate_value(struct go_resolver *r, struct go_term term)
{
    return require_value(r, term, go_evaluate(r, term));
}

/* The element or the result of `type`, which must be of `kind`. NULL passes through. */
static const struct go_operand *inner_value(struct go_resolver *r, struct go_term at,
                                            const struct go_type *type, enum go_kind kind)
{
    if (type && (type->kind != kind || !type->inner))
        return go_fail(r, at, "cannot infer the type of this expression");
    return type ? go_value_of(r, type->inner) : NULL;
}

/* T{...}, func() {...} and x.(T) */
static const struct go_operand *typed_value(struct go_resolver *r, struct go_term term)
{
    struct go_type *type = go_resolve_type(r, go_part(term, term.node->left));
    const bool counts_elements = type && term.node->right;
    return go_value_of(r,
                       counts_elements ? go_new_type(r, GO_KIND_ARRAY, term, type->inner) : type);
}

/* G[T], x[i] and x[i:j] */
static const struct go_operand *subscript(struct go_resolver *r, struct go_term term)
{
    const bool slices = term.node->kind == GO_NODE_SLICING;
    const struct go_term left = go_part(term, term.node->left);
    const struct go_operand *base = go_evaluate(r, left);
    if (base && base->mode == GO_MODE_GENERIC && !slices)
        return go_type_operand(r, go_instantiate(r, base->generic, term));
    if (base && base->mode == GO_MODE_TYPE)
        return go_fail(r, term, "%s is not a generic type", go_describe(left));

    struct go_type *type =
        require_value(r, left, base) ? go_underlying_target(r, base->type) : NULL;
    if (!type)
        return NULL;
    if (type->kind == GO_KIND_STRING)
        return go_value_of(r, slices ? type : &r->basics[GO_BASIC_UINT8]);
    if (type->kind == GO_KIND_FUNC)
        return base;
    if (type->kind != GO_KIND_ARRAY && type->kind != GO_KIND_SLICE && type->kind != GO_KIND_MAP)
        return go_fail(r, term, "%s cannot be indexed", go_describe(left));
    return go_value_of(r, slices ? go_new_type(r, GO_KIND_SLICE, term, type->inner) : type->inner);
}

/* Only a number or a string can be a constant, so for any other type the argument is not needed. */
static const struct go_operand *conversion(struct go_resolver *r, struct go_term call,
                                           struct go_type *type)
{
    const struct go_type *underlying = go_underlying(r, type);
    if (!underlying)
        return NULL;
    if (call.node->count != 1)
        return go_fail(r, call, "a conversion takes one argument");
    if (underlying->kind > GO_KIND_COMPLEX && underlying->kind != GO_KIND_STRING)
        return go_value_of(r, type);
    return go_convert(r, call, go_evaluate_value(r, go_part(call, call.node->right)), type);
}

/* T(x), len(x) and f(x) */
static const struct go_operand *call(struct go_resolver *r, struct go_term term)
{
    const struct go_term left = go_part(term, term.node->left);
    const struct go_operand *callee = go_evaluate(r, left);
    if (callee && callee->mode == GO_MODE_TYPE)
        return conversion(r, term, callee->type);
    if (callee && callee->mode == GO_MODE_BUILTIN) {
        const struct go_builtin *builtin = callee->builtin;
        if (term.node->count < builtin->least_arguments ||
            term.node->count > builtin->most_arguments)
            return go_fail(r, term, "wrong number of arguments for %s", builtin->name);
        return builtin->call(r, term);
    }
    if (!require_value(r, left, callee))
        return NULL;
    return inner_value(r, term, go_underlying(r, callee->type), GO_KIND_FUNC);
}

/* op x, and *T */
static const struct go_operand *unary(struct go_resolver *r, struct go_term term)
{
    const struct go_term right = go_part(term, term.node->right);
    const struct go_operand *x = go_evaluate(r, right);
    if (x && x->mode == GO_MODE_TYPE && term.node->op == GO_STAR)
        return go_type_operand(r, go_new_type(r, GO_KIND_POINTER, term, x->type));
    if (!require_value(r, right, x))
        return NULL;

    switch (term.node->op) {
    case GO_STAR:
        return inner_value(r, term, go_underlying(r, x->type), GO_KIND_POINTER);
    case GO_ARROW:
        return inner_value(r, term, go_underlying(r, x->type), GO_KIND_CHAN);
    case GO_AND:
        return go_value_of(r, go_new_type(r, GO_KIND_POINTER, term, x->type));
    case GO_MINUS:
    case GO_XOR:
        return go_negate(r, term, x);
    default:
        return x;
    }
}

/* x op y op z ... */
static const struct go_operand *chain(struct go_resolver *r, struct go_term term)
{
    const struct go_operand *x = go_evaluate_value(r, go_part(term, term.node->left));
    for (const struct go_node *operation = term.node->right; x && operation;
         operation = operation->next)
        x = go_operate(r, go_part(term, operation), x,
                       go_evaluate_value(r, go_part(term, operation->right)));
    return x;
}

static const struct go_operand *dispatch(struct go_resolver *r, struct go_term term)
{
    switch (term.node->kind) {
    case GO_NODE_NAME:
        return go_resolve_name(r, term);
    case GO_NODE_LITERAL:
        return go_literal(r, term);
    case GO_NODE_SELECTOR:
        return go_resolve_selector(r, term);
    case GO_NODE_INDEX:
    case GO_NODE_SLICING:
        return subscript(r, term);
    case GO_NODE_CALL:
        return call(r, term);
    case GO_NODE_VALUE:
        return typed_value(r, term);
    case GO_NODE_UNARY:
        return unary(r, term);
    case GO_NODE_CHAIN:
        return chain(r, term);
    default:
        return go_type_operand(r, go_type_literal(r, term));
    }
}

const struct go_operand *go_evaluate(struct go_resolver *r, struct go_term term)
{
    if (!go_enter(r, term))
        return NULL;
    const struct go_operand *operand = dispatch(r, term);
    go_leave(r);
    return operand;
}
