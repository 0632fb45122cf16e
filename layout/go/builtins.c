/* The built-in functions that yield a constant, or a value whose type is plain to see. */
#include "layout/go/resolver.h"

static struct go_term first_argument(struct go_term call)
{
    return go_part(call, call.node->right);
}

static const struct go_operand *count_of(struct go_resolver *r, struct go_term call, uint64_t count,
                                         enum go_basic type)
{
    return go_constant(r, call, go_number_of(&r->pool, count), &r->basics[type]);
}

/* len and cap */
static const struct go_operand *call_len(struct go_resolver *r, struct go_term call)
{
    const struct go_operand *x = go_evaluate_value(r, first_argument(call));
    struct go_type *type = x ? go_underlying_target(r, x->type) : NULL;
    if (!type)
        return NULL;
    if (x->string)
        return count_of(r, call, x->string->length, GO_BASIC_INT);
    if (type->kind != GO_KIND_ARRAY)
        return go_value_of(r, &r->basics[GO_BASIC_INT]);
    const struct go_number *length = go_length(r, type);
    return length ? go_constant(r, call, length, &r->basics[GO_BASIC_INT]) : NULL;
}

/* The greater of the two if `sign` is positive, or else the lesser. */
static const struct go_operand *choose(struct go_resolver *r, struct go_term call, int sign,
                                       const struct go_operand *x, const struct go_operand *y)
{
    int order;
    if (!y || !go_unify(r, call, &x, &y))
        return NULL;
    if (x->number && y->number)
        order = mpq_cmp(x->number->real, y->number->real);
    else if (!x->string || !y->string)
        return go_value_of(r, x->type);
    else if (!go_string_compare(x->string, y->string, &order))
        return go_fail(r, call, "cannot order strings that start with the same %zu bytes",
                       sizeof x->string->head);
    return (order > 0) == (sign > 0) ? x : y;
}

static const struct go_operand *extreme(struct go_resolver *r, struct go_term call, int sign)
{
    const struct go_operand *x = go_evaluate_value(r, first_argument(call));
    for (const struct go_node *next = call.node->right->next; x && next; next = next->next)
        x = choose(r, call, sign, x, go_evaluate_value(r, go_part(call, next)));
    return x;
}

static const struct go_operand *call_min(struct go_resolver *r, struct go_term call)
{
    return extreme(r, call, -1);
}

static const struct go_operand *call_max(struct go_resolver *r, struct go_term call)
{
    return extreme(r, call, +1);
}

static const struct go_operand *call_complex(struct go_resolver *r, struct go_term call)
{
    const struct go_operand *x = go_evaluate_value(r, first_argument(call));
    const struct go_operand *y =
        x ? go_evaluate_value(r, go_part(call, call.node->right->next)) : NULL;
    const struct go_type *part = y && go_unify(r, call, &x, &y) ? go_underlying(r, x->type) : NULL;
    if (!part)
        return NULL;
    struct go_type *type = &r->basics[part->bits == 0    ? GO_UNTYPED_COMPLEX
                                      : part->bits == 32 ? GO_BASIC_COMPLEX64
                                                         : GO_BASIC_COMPLEX128];
    if (!x->number || !y->number)
        return go_value_of(r, type);
    return go_constant(r, call, go_number_complex(&r->pool, x->number->real, y->number->real),
                       type);
}

static const struct go_operand *complex_part(struct go_resolver *r, struct go_term call, bool real)
{
    const struct go_operand *x = go_evaluate_value(r, first_argument(call));
    const struct go_type *whole = x ? go_underlying(r, x->type) : NULL;
    if (!whole)
        return NULL;
    struct go_type *type = &r->basics[whole->bits == 0    ? GO_UNTYPED_FLOAT
                                      : whole->bits == 64 ? GO_BASIC_FLOAT32
                                                          : GO_BASIC_FLOAT64];
    if (!x->number)
        return go_value_of(r, type);
    mpq_srcptr part = real ? x->number->real : x->number->imag;
    return go_constant(r, call, go_number_complex(&r->pool, part, NULL), type);
}

static const struct go_operand *call_real(struct go_resolver *r, struct go_term call)
{
    return complex_part(r, call, true);
}

static const struct go_operand *call_imag(struct go_resolver *r, struct go_term call)
{
    return complex_part(r, call, false);
}

/* new(T), and since Go 1.26 new(x) */
static const struct go_operand *call_new(struct go_resolver *r, struct go_term call)
{
    const struct go_operand *x = go_evaluate(r, first_argument(call));
    if (!x)
        return NULL;
    if (!x->type)
        return go_fail(r, call, "new needs a type or a value");
    return go_value_of(r, go_new_type(r, GO_KIND_POINTER, call, go_default_type(r, x->type)));
}

static const struct go_operand *call_make(struct go_resolver *r, struct go_term call)
{
    return go_value_of(r, go_resolve_type(r, first_argument(call)));
}

static const struct go_operand *call_append(struct go_resolver *r, struct go_term call)
{
    const struct go_operand *x = go_evaluate_value(r, first_argument(call));
    return x ? go_value_of(r, x->type) : NULL;
}

static const typelayout_type_t *lay_out_argument(struct go_resolver *r, struct go_term call)
{
    const struct go_operand *x = go_evaluate_value(r, first_argument(call));
    return x ? go_lay_out(r, x->type) : NULL;
}

static const struct go_operand *call_sizeof(struct go_resolver *r, struct go_term call)
{
    const typelayout_type_t *layout = lay_out_argument(r, call);
    return layout ? count_of(r, call, layout->size, GO_BASIC_UINTPTR) : NULL;
}

static const struct go_operand *call_alignof(struct go_resolver *r, struct go_term call)
{
    const typelayout_type_t *layout = lay_out_argument(r, call);
    return layout ? count_of(r, call, layout->align, GO_BASIC_UINTPTR) : NULL;
}

/* The offset of a promoted field counts from the start of the outermost struct. */
static const struct go_operand *call_offsetof(struct go_resolver *r, struct go_term call)
{
    if (call.node->right->kind != GO_NODE_SELECTOR)
        return go_fail(r, call, "unsafe.Offsetof needs a field");
    const struct go_step *step = go_select_field(r, first_argument(call));
    if (!step)
        return NULL;
    uint64_t offset = 0;
    for (; step; step = step->outer) {
        if (step->is_indirect)
            return go_fail(r, call, "%s is embedded through a pointer", call.node->right->text);
        const typelayout_type_t *layout = go_lay_out(r, step->record);
        if (!layout)
            return NULL;
        offset += layout->fields[step->index].offset;
    }
    return count_of(r, call, offset, GO_BASIC_UINTPTR);
}

const struct go_builtin go_builtins[] = {
    {"len", 1, 1, call_len},
    {"cap", 1, 1, call_len},
    {"min", 1, UINT32_MAX, call_min},
    {"max", 1, UINT32_MAX, call_max},
    {"complex", 2, 2, call_complex},
    {"real", 1, 1, call_real},
    {"imag", 1, 1, call_imag},
    {"new", 1, 1, call_new},
    {"make", 1, 3, call_make},
    {"append", 1, UINT32_MAX, call_append},
    {"unsafe.Sizeof", 1, 1, call_sizeof},
    {"unsafe.Alignof", 1, 1, call_alignof},
    {"unsafe.Offsetof", 1, 1, call_offsetof},
    {NULL, 0, 0, NULL},
};
