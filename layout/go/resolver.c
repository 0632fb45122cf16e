/* The resolver's bookkeeping: failures, limits and cycles. */
#include "layout/go/resolver.h"

void go_resolver_init(struct go_resolver *r, struct go_loader *loader)
{
    *r = (struct go_resolver){
        .loader = loader,
        .layout = loader->reading->layout,
        .instance_steps_left = GO_INSTANCE_STEPS,
    };
    go_predeclare(r);
}

void go_resolver_free(struct go_resolver *r)
{
    map_free(&r->predeclared);
    map_free(&r->literals);
    table_free(&r->meanings);
    table_free(&r->instances);
    go_pool_free(&r->pool);
    typelayout_arena_free(&r->arena);
}

struct place go_place(struct go_term term)
{
    return (struct place){term.scope->source->path, term.node->line};
}

const char *go_describe(struct go_term term)
{
    const bool is_named = term.node->kind == GO_NODE_NAME || term.node->kind == GO_NODE_SELECTOR;
    return is_named ? term.node->text : "this expression";
}

void *go_fail_as(struct go_resolver *r, enum go_failure_kind kind, struct go_term at,
                 const char *cause)
{
    struct go_failure *failure = NEW(&r->arena, struct go_failure, 1);
    *failure = (struct go_failure){kind, go_place(at), cause};
    r->failure = failure;
    return NULL;
}

bool go_spend(struct go_resolver *r, struct go_term at, uint64_t steps)
{
    if (!at.scope->arguments)
        return true;
    if (steps > r->instance_steps_left)
        return go_fail_as(r, GO_FAILURE_LIMIT, at, "generic types expand to too many instances");
    r->instance_steps_left -= steps;
    return true;
}

bool go_enter(struct go_resolver *r, struct go_term at)
{
    if (r->depth == GO_MAX_DEPTH)
        return go_fail_as(
            r, GO_FAILURE_LIMIT, at,
            arena_printf(&r->arena, "definitions are nested more than %d deep", GO_MAX_DEPTH));
    if (!go_spend(r, at, 1))
        return false;
    r->depth++;
    return true;
}

void go_leave(struct go_resolver *r)
{
    r->depth--;
}

bool go_begin(struct go_resolver *r, struct go_memo *memo, struct go_term at)
{
    if (memo->failure) {
        r->failure = memo->failure;
        return false;
    }
    if (memo->is_busy) {
        const struct go_decl *decl = at.scope->decl;
        return go_fail(r, at, "recursive %s: %s depends on itself",
                       decl->kind >= GO_DECL_TYPE ? "type" : "definition", decl->name);
    }
    memo->is_busy = go_enter(r, at);
    return memo->is_busy;
}

void go_end(struct go_resolver *r, struct go_memo *memo, bool answered)
{
    go_leave(r);
    memo->is_busy = false;
    if (!answered && r->failure->kind != GO_FAILURE_LIMIT)
        memo->failure = r->failure;
}

const struct go_operand *go_operand(struct go_resolver *r, struct go_operand operand)
{
    struct go_operand *copy = NEW(&r->arena, struct go_operand, 1);
    *copy = operand;
    return copy;
}

const struct go_operand *go_value_of(struct go_resolver *r, struct go_type *type)
{
    return type ? go_operand(r, (struct go_operand){.type = type}) : NULL;
}

const struct go_operand *go_type_operand(struct go_resolver *r, struct go_type *type)
{
    return type ? go_operand(r, (struct go_operand){.mode = GO_MODE_TYPE, .type = type}) : NULL;
}
