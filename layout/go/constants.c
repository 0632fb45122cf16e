/* The rules that give constants their types, and keep their values within those types. */
#include "layout/go/resolver.h"

static bool is_integer_type(const struct go_type *underlying)
{
    return underlying->kind == GO_KIND_INT || underlying->kind == GO_KIND_UINT;
}

/* `x` as a numeric type holds it, or NULL with the pool's problem set. */
static const struct go_number *represent(struct go_pool *pool, const struct go_number *x,
                                         const struct go_type *type)
{
    if (is_integer_type(type)) {
        const unsigned bits = type->bits ? type->bits : GO_MAX_INTEGER_BITS + 1;
        if (go_number_fits(x, bits, type->kind == GO_KIND_INT))
            return x;
        return go_number_refuse(pool, go_number_is_integer(x) ? "constant overflows its type"
                                                              : "constant is not an integer");
    }
    if (type->kind == GO_KIND_COMPLEX)
        return type->bits ? go_number_round(pool, x, type->bits / 2) : x;
    if (type->kind == GO_KIND_FLOAT && go_number_is_real(x))
        return type->bits ? go_number_round(pool, x, type->bits) : x;
    return go_number_refuse(pool, "constant does not suit its type");
}

const struct go_operand *go_constant(struct go_resolver *r, struct go_term at,
                                     const struct go_number *number, struct go_type *type)
{
    if (!number)
        return go_fail(r, at, "%s", r->pool.problem);
    const struct go_type *underlying = go_underlying(r, type);
    if (!underlying)
        return NULL;
    number = represent(&r->pool, number, underlying);
    if (!number)
        return go_fail(r, at, "%s (%s)", r->pool.problem, type->name ? type->name : "unnamed");
    return go_operand(r, (struct go_operand){.type = type, .number = number});
}

static const struct go_operand *string_constant(struct go_resolver *r, struct go_string string,
                                                struct go_type *type)
{
    struct go_string *copy = NEW(&r->arena, struct go_string, 1);
    *copy = string;
    return go_operand(r, (struct go_operand){.type = type, .string = copy});
}

static const struct go_operand *read_literal(struct go_resolver *r, struct go_term literal)
{
    static const enum go_basic types[] = {
        [GO_FORM_INTEGER] = GO_UNTYPED_INT,
        [GO_FORM_FLOAT] = GO_UNTYPED_FLOAT,
        [GO_FORM_IMAGINARY] = GO_UNTYPED_COMPLEX,
    };
    const char *text = literal.node->text;
    if (literal.node->op == GO_NUMBER) {
        enum go_number_form form = GO_FORM_INTEGER;
        const struct go_number *number = go_number_literal(&r->pool, text, &form);
        return go_constant(r, literal, number, &r->basics[types[form]]);
    }
    if (literal.node->op == GO_RUNE) {
        const int32_t rune = go_rune_literal(text);
        if (rune < 0)
            return go_fail(r, literal, "malformed rune");
        return go_constant(r, literal, go_number_of(&r->pool, (uint64_t)rune),
                           &r->basics[GO_UNTYPED_RUNE]);
    }
    struct go_string string;
    if (!go_string_literal(text, &string))
        return go_fail(r, literal, "malformed escape in a string");
    return string_constant(r, string, &r->basics[GO_BASIC_STRING]);
}

/* A program has few different literals, and uses them over and over. */
const struct go_operand *go_literal(struct go_resolver *r, struct go_term literal)
{
    const struct go_operand *operand = map_get(&r->literals, NULL, literal.node->text);
    if (operand)
        return operand;
    operand = read_literal(r, literal);
    if (operand)
        map_add(&r->literals, NULL, literal.node->text, (void *)operand);
    return operand;
}

const struct go_operand *go_convert(struct go_resolver *r, struct go_term at,
                                    const struct go_operand *x, struct go_type *type)
{
    const struct go_type *underlying = x ? go_underlying(r, type) : NULL;
    if (!underlying)
        return NULL;
    if (underlying->kind != GO_KIND_STRING)
        return x->number && underlying->kind <= GO_KIND_COMPLEX
                   ? go_constant(r, at, x->number, type)
                   : go_value_of(r, type);
    if (!x->number)
        return go_operand(r, (struct go_operand){.type = type, .string = x->string});

    struct go_string string = {0};
    const bool is_small = go_number_fits(x->number, 64, false);
    go_string_append_rune(&string, is_small ? go_number_uint64(x->number) : UINT64_MAX);
    return string_constant(r, string, type);
}

/* -x is 0 - x. ^x is m - x, where m has every bit set: -1, or an unsigned type's maximum. */
const struct go_operand *go_negate(struct go_resolver *r, struct go_term unary,
                                   const struct go_operand *x)
{
    if (!x->number)
        return go_value_of(r, x->type);
    const struct go_type *type = go_underlying(r, x->type);
    const struct go_number *from = go_number_of(&r->pool, 0);
    if (unary.node->op == GO_XOR) {
        if (!is_integer_type(type))
            return go_fail(r, unary, "this operator needs integers");
        from = type->kind == GO_KIND_UINT
                   ? go_number_of(&r->pool, UINT64_MAX >> (64 - type->bits))
                   : go_number_apply(&r->pool, from, GO_MINUS, go_number_of(&r->pool, 1), true);
    }
    return go_constant(r, unary, go_number_apply(&r->pool, from, GO_MINUS, x->number, false),
                       x->type);
}

bool go_unify(struct go_resolver *r, struct go_term at, const struct go_operand **x,
              const struct go_operand **y)
{
    struct go_type *x_type = (*x)->type;
    struct go_type *y_type = (*y)->type;
    if (x_type == y_type)
        return true;
    if (go_is_untyped(x_type) && (!go_is_untyped(y_type) || x_type < y_type))
        *x = go_convert(r, at, *x, y_type);
    else if (go_is_untyped(y_type))
        *y = go_convert(r, at, *y, x_type);
    return *x && *y;
}

/* The count has no say in the type of a shift, and a constant shift is always of an integer. */
static const struct go_operand *shift(struct go_resolver *r, struct go_term operation,
                                      const struct go_operand *x, const struct go_operand *y)
{
    if (!x->number || !y->number)
        return go_value_of(r, x->type);
    struct go_type *type = x->type;
    if (go_is_untyped(type) && !is_integer_type(type))
        type = &r->basics[GO_UNTYPED_INT];
    const bool integers = is_integer_type(go_underlying(r, type));
    return go_constant(
        r, operation, go_number_apply(&r->pool, x->number, operation.node->op, y->number, integers),
        type);
}

static const struct go_operand *concatenate(struct go_resolver *r, struct go_term operation,
                                            const struct go_operand *x, const struct go_operand *y)
{
    struct go_string string = *x->string;
    go_string_append(&string, y->string);
    if (string.length > INT32_MAX)
        return go_fail(r, operation, "constant string is too long");
    return string_constant(r, string, x->type);
}

const struct go_operand *go_operate(struct go_resolver *r, struct go_term operation,
                                    const struct go_operand *x, const struct go_operand *y)
{
    static const bool yields_bool[GO_TILDE + 1] = {
        [GO_EQUAL] = true,       [GO_NOT_EQUAL] = true,  [GO_LESS] = true,
        [GO_LESS_EQUAL] = true,  [GO_GREATER] = true,    [GO_GREATER_EQUAL] = true,
        [GO_LOGICAL_AND] = true, [GO_LOGICAL_OR] = true,
    };
    const enum go_token op = operation.node->op;
    if (!x || !y)
        return NULL;
    if (yields_bool[op])
        return go_value_of(r, &r->basics[GO_BASIC_BOOL]);
    if (op == GO_SHIFT_LEFT || op == GO_SHIFT_RIGHT)
        return shift(r, operation, x, y);
    if (!go_unify(r, operation, &x, &y))
        return NULL;
    if (x->string && y->string && op == GO_PLUS)
        return concatenate(r, operation, x, y);
    if (!x->number || !y->number)
        return go_value_of(r, x->type);
    const bool integers = is_integer_type(go_underlying(r, x->type));
    return go_constant(r, operation, go_number_apply(&r->pool, x->number, op, y->number, integers),
                       x->type);
}
