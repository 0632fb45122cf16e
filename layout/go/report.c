/* Turns the declarations of a file into the types and the problems of a reading. */
#include "layout/go/resolver.h"

/* With its parameters left open, a generic type has a layout if all its instances have the same. */
static struct go_type *open_instance(struct go_resolver *r, const struct go_scope *generic)
{
    const struct go_node *parameters = generic->decl->parameters;
    struct go_type **arguments = NEW(&r->arena, struct go_type *, go_node_count(parameters));
    struct go_type **next = arguments;
    for (const struct go_node *parameter = parameters; parameter; parameter = parameter->next)
        *next++ = go_new_type(r, GO_KIND_PARAMETER, (struct go_term){generic, parameter}, NULL);
    return go_instance(r, generic, arguments);
}

/* The underlying type of what `decl` declares. */
static struct go_type *resolve(struct go_resolver *r, const struct go_source *source,
                               const struct go_decl *decl)
{
    const struct go_operand *operand = go_declared(r, source, decl);
    if (!operand)
        return NULL;
    return go_underlying(r, operand->generic ? open_instance(r, operand->generic) : operand->type);
}

static void report_type(struct go_resolver *r, const struct go_source *source,
                        const struct go_decl *decl, const char *prefix)
{
    struct reading *reading = r->loader->reading;
    r->instance_steps_left += GO_INSTANCE_STEPS_PER_TYPE;
    struct go_type *type = resolve(r, source, decl);
    if (type ? type->kind != GO_KIND_STRUCT : r->failure->kind == GO_FAILURE_C_NUMBER)
        return;

    const char *name = arena_printf(&r->arena, "%s%s", prefix, decl->name);
    const struct place place = {source->path, decl->name_node->line};
    const typelayout_type_t *layout = go_lay_out(r, type);
    if (layout)
        reading_add_type(reading, name, place, layout);
    else if (r->failure->kind == GO_FAILURE_PARAMETER)
        reading_add_problem(reading, place, name, "%s; name an instance, as in type X = %s[...]",
                            r->failure->cause, decl->name)
            ->kind = PROBLEM_NOTE;
    else
        reading_add_problem(reading, r->failure->place, name, "%s", r->failure->cause);
}

void go_report(struct go_resolver *r, const struct go_source *source, const char *prefix)
{
    for (const struct go_error *error = source->file->errors; error; error = error->next)
        reading_add_problem(r->loader->reading, (struct place){source->path, error->line}, NULL,
                            "%s", error->cause);
    for (const struct go_decl *decl = source->file->decls; decl; decl = decl->next)
        if (decl->kind == GO_DECL_TYPE || decl->kind == GO_DECL_ALIAS)
            report_type(r, source, decl, prefix);
}
