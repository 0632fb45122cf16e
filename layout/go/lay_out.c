/* Hands Go's types to the engine, which knows where their fields go. */
#include <stdlib.h>
#include <string.h>

#include "layout/go/resolver.h"

/* Whether `record` is the very definition of a type that the compiler knows by name. */
static bool defines(const struct go_type *record, const char *import_path, const char *name)
{
    const struct go_scope *scope = record->term.scope;
    return scope->decl->type == record->term.node && strcmp(scope->decl->name, name) == 0 &&
           strcmp(scope->source->package->import_path, import_path) == 0;
}

static typelayout_attributes_t attributes_of(const struct go_type *record)
{
    return (typelayout_attributes_t){
        .align64 = defines(record, "sync/atomic", "align64") ||
                   defines(record, "internal/runtime/atomic", "align64") ||
                   defines(record, "runtime/internal/atomic", "align64"), /* before Go 1.23 */
        .host_layout = defines(record, "structs", "HostLayout"),
    };
}

static const typelayout_type_t *checked(struct go_resolver *r, const struct go_type *type,
                                        const typelayout_type_t *layout)
{
    if (layout)
        return layout;
    return go_fail(r, type->term, "%s", typelayout_strerror(typelayout_error(r->layout)));
}

static const typelayout_type_t *lay_out_array(struct go_resolver *r, struct go_type *array)
{
    const struct go_number *length = go_length(r, array);
    const typelayout_type_t *element = length ? go_lay_out(r, array->inner) : NULL;
    if (!element)
        return NULL;
    return checked(r, array, typelayout_array(r->layout, element, go_number_uint64(length)));
}

static const typelayout_type_t *place_fields(struct go_resolver *r, const struct go_type *record)
{
    const struct go_term term = record->term;
    typelayout_member_t *members = must(calloc(term.node->count + 1, sizeof *members));
    size_t count = 0;
    for (const struct go_node *field = term.node->right; field; field = field->next, count++) {
        members[count].name = field->text;
        members[count].type = go_lay_out(r, record->fields[count]);
        members[count].tag = reading_field_source(r->loader->reading,
                                                  go_place(go_part(term, field)), field->type_text);
    }
    const typelayout_attributes_t attributes = attributes_of(record);
    const typelayout_type_t *layout = typelayout_struct(r->layout, members, count, &attributes);
    free(members);
    return checked(r, record, layout);
}

/* Every field is laid out before anything is allocated, so a failure leaves nothing behind. */
static const typelayout_type_t *lay_out_struct(struct go_resolver *r, struct go_type *record)
{
    struct go_type **fields = go_fields(r, record);
    if (!fields)
        return NULL;
    for (size_t i = 0; i < record->term.node->count; i++)
        if (!go_lay_out(r, fields[i]))
            return NULL;
    return place_fields(r, record);
}

const typelayout_type_t *go_lay_out(struct go_resolver *r, struct go_type *type)
{
    type = go_underlying(r, type);
    if (!type)
        return NULL;
    if (type->layout)
        return type->layout;
    if (type->kind < GO_KIND_ARRAY)
        return must((void *)typelayout_primitive(r->layout, type->primitive));
    if (type->kind == GO_KIND_PARAMETER)
        return go_fail_as(r, GO_FAILURE_PARAMETER, type->term,
                          arena_printf(&r->arena, "the layout depends on the type parameter %s",
                                       type->term.node->text));
    if (r->layout_depth == TYPELAYOUT_MAX_DEPTH)
        return go_fail_as(r, GO_FAILURE_LIMIT, type->term,
                          typelayout_strerror(TYPELAYOUT_TOO_DEEP));
    if (!go_begin(r, &type->layout_memo, type->term))
        return NULL;

    r->layout_depth++;
    type->layout = type->kind == GO_KIND_ARRAY ? lay_out_array(r, type) : lay_out_struct(r, type);
    r->layout_depth--;
    go_end(r, &type->layout_memo, type->layout != NULL);
    return type->layout;
}
