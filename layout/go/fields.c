/* Finds the field that a selector denotes. The shallowest one wins, so the search through embedded
 * structs is breadth first. */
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

/* Queues `type` at `*tail` if it is, or points to, a struct that this search has not met. */
static bool enqueue(struct go_resolver *r, struct go_step ***tail, struct go_type *type,
                    const struct go_step *outer, unsigned long search)
{
    struct go_type *record = go_underlying_target(r, type);
    if (!record)
        return false;
    if (record->kind != GO_KIND_STRUCT || record->last_search == search)
        return true;
    record->last_search = search;

    struct go_step *step = NEW(&r->arena, struct go_step, 1);
    *step = (struct go_step){
        .record = record,
        .outer = outer,
        .is_indirect = outer && record != go_underlying(r, type),
    };
    **tail = step;
    *tail = &step->next;
    return go_fields(r, record) != NULL;
}

static bool enqueue_embedded(struct go_resolver *r, struct go_step ***tail,
                             const struct go_step *from, unsigned long search)
{
    size_t index = 0;
    for (const struct go_node *field = from->record->term.node->right; field;
         field = field->next, index++) {
        if (field->op != GO_TYPE)
            continue;
        struct go_step *outer = NEW(&r->arena, struct go_step, 1);
        *outer = *from;
        outer->index = index;
        if (!enqueue(r, tail, from->record->fields[index], outer, search))
            return false;
    }
    return true;
}

const struct go_step *go_select_field(struct go_resolver *r, struct go_term selector)
{
    const struct go_operand *base = go_evaluate_value(r, go_part(selector, selector.node->left));
    const unsigned long search = ++r->searches;
    struct go_step *queue = NULL;
    struct go_step **tail = &queue;
    if (!base || !enqueue(r, &tail, base->type, NULL, search))
        return NULL;

    for (struct go_step *step = queue; step; step = step->next) {
        for (const struct go_node *field = step->record->term.node->right; field;
             field = field->next, step->index++)
            if (selects(selector, step->record, field))
                return step;
        if (!enqueue_embedded(r, &tail, step, search))
            return NULL;
    }
    return go_fail(r, selector, "%s is not a field, and methods are not read", selector.node->text);
}
