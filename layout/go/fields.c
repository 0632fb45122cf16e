/* Finds the field that a selector denotes. The shallowest one wins, so the search through embedded
 * structs is breadth first. */
#include <limits.h>
#include <string.h>

#include "layout/go/resolver.h"

/* Two packages can each have an unexported field of one name, and the two are different. */
static bool selects(struct go_term selector, const struct go_type *record,
                    const struct go_node *field)
{
    return strcmp(field->text, selector.node->text) == 0 &&
           (go_is_exported(field->text) ||
            record->term.scope->source->package == selector.scope->source->package);
}

struct search {
    struct go_term selector;
    unsigned long id;
    struct go_step **tail; /* of the queue */
    unsigned method_depth; /* the least at which a method may have the name; UINT_MAX for none */
};

/* The defined type that `type` is or points to; failing that, a type literal. */
static const struct go_type *receiver_of(struct go_resolver *r, const struct go_type *type)
{
    for (bool is_indirect = false; type;) {
        if (type->kind == GO_KIND_DEFERRED && !type->name) {
            type = go_resolve_type(r, type->term);
        } else if (type->kind == GO_KIND_POINTER && type->inner && !is_indirect) {
            is_indirect = true;
            type = type->inner;
        } else {
            break;
        }
    }
    return type;
}

/* Neither receivers nor the insides of interfaces are read, so this errs towards yes. */
static bool may_have_method(struct go_resolver *r, const struct go_type *receiver,
                            const struct go_type *underlying, const char *name)
{
    return underlying->kind == GO_KIND_INTERFACE ||
           (receiver->kind == GO_KIND_DEFERRED &&
            map_get(&r->loader->methods, receiver->term.scope->source->package, name));
}

/* Queues `type` if it is, or points to, a struct that this search has not met. */
static bool enqueue(struct go_resolver *r, struct search *search, struct go_type *type,
                    const struct go_step *outer)
{
    struct go_type *record = go_underlying_target(r, type);
    const struct go_type *receiver = record ? receiver_of(r, type) : NULL;
    if (!receiver)
        return false;
    const unsigned depth = outer ? outer->depth + 1 : 0;
    if (depth < search->method_depth &&
        may_have_method(r, receiver, record, search->selector.node->text))
        search->method_depth = depth;
    if (record->kind != GO_KIND_STRUCT || record->last_search == search->id)
        return true;
    record->last_search = search->id;

    struct go_step *step = NEW(&r->arena, struct go_step, 1);
    *step = (struct go_step){
        .record = record,
        .outer = outer,
        .is_indirect = outer && record != go_underlying(r, type),
        .depth = depth,
    };
    *search->tail = step;
    search->tail = &step->next;
    return go_fields(r, record) != NULL;
}

static bool enqueue_embedded(struct go_resolver *r, struct search *search,
                             const struct go_step *from)
{
    size_t index = 0;
    for (const struct go_node *field = from->record->term.node->right; field;
         field = field->next, index++) {
        if (field->op != GO_TYPE)
            continue;
        struct go_step *outer = NEW(&r->arena, struct go_step, 1);
        *outer = *from;
        outer->index = index;
        if (!enqueue(r, search, from->record->fields[index], outer))
            return false;
    }
    return true;
}

const struct go_step *go_select_field(struct go_resolver *r, struct go_term selector)
{
    const struct go_operand *base = go_evaluate_value(r, go_part(selector, selector.node->left));
    struct go_step *queue = NULL;
    struct search search = {selector, ++r->searches, &queue, UINT_MAX};
    if (!base || !enqueue(r, &search, base->type, NULL))
        return NULL;

    for (struct go_step *step = queue; step; step = step->next) {
        step->may_be_hidden = search.method_depth < step->depth;
        for (const struct go_node *field = step->record->term.node->right; field;
             field = field->next, step->index++)
            if (selects(selector, step->record, field))
                return step;
        if (!enqueue_embedded(r, &search, step))
            return NULL;
    }
    return go_fail(r, selector, "%s is not a field, and methods are not read", selector.node->text);
}
