/* From a name to what it denotes: type parameters, then the package, the file's imports, and the
 * universe. */
#include <string.h>

#include "layout/go/resolver.h"

struct meaning {
    struct go_scope scope;
    const struct go_operand *operand;
    struct go_memo memo;
};

/* Beyond ASCII every name passes: valid code reaches no unexported one from outside. */
bool go_is_exported(const char *name)
{
    return (*name >= 'A' && *name <= 'Z') || (*name & 0x80) != 0;
}

static const struct go_operand *define_constant(struct go_resolver *r, struct go_term value)
{
    const struct go_operand *operand = go_evaluate_value(r, value);
    const struct go_node *type = value.scope->decl->type;
    if (!operand || !type)
        return operand;
    return go_convert(r, value, operand, go_resolve_type(r, go_part(value, type)));
}

static const struct go_operand *define(struct go_resolver *r, struct go_term name)
{
    const struct go_decl *decl = name.scope->decl;
    if (decl->parameters)
        return go_operand(r, (struct go_operand){.mode = GO_MODE_GENERIC, .generic = name.scope});
    if (decl->kind == GO_DECL_TYPE || decl->kind == GO_DECL_ALIAS)
        return go_type_operand(r, go_declared_type(r, name.scope));
    if (decl->kind == GO_DECL_CONST)
        return decl->value ? define_constant(r, go_part(name, decl->value))
                           : go_fail(r, name, "constant %s has no value", decl->name);
    if (decl->type)
        return go_value_of(r, go_resolve_type(r, go_part(name, decl->type)));
    if (!decl->value)
        return go_fail(r, name, "cannot infer the type of %s: declare it with one", decl->name);
    const struct go_operand *value = go_evaluate_value(r, go_part(name, decl->value));
    return value ? go_value_of(r, go_default_type(r, value->type)) : NULL;
}

static bool is_meaning_of(const void *item, const void *key)
{
    const struct meaning *meaning = item;
    const struct go_scope *scope = key;
    return meaning->scope.decl == scope->decl && meaning->scope.source == scope->source;
}

const struct go_operand *go_declared(struct go_resolver *r, const struct go_source *source,
                                     const struct go_decl *decl)
{
    const struct go_scope scope = {source, decl, NULL};
    const uint64_t hash = hash_number(0, (uintptr_t)decl);
    struct meaning *meaning = table_find(&r->meanings, hash, is_meaning_of, &scope);
    if (!meaning) {
        meaning = NEW(&r->arena, struct meaning, 1);
        meaning->scope = scope;
        table_add(&r->meanings, hash, meaning);
    }
    const struct go_term name = {&meaning->scope, decl->name_node};
    if (!meaning->operand && go_begin(r, &meaning->memo, name)) {
        meaning->operand = define(r, name);
        go_end(r, &meaning->memo, meaning->operand != NULL);
    }
    return meaning->operand;
}

static const struct go_operand *resolve_symbol(struct go_resolver *r, struct go_term name,
                                               const struct go_symbol *symbol)
{
    if (symbol->is_ambiguous)
        return go_fail(r, name, "%s is declared more than once, first at %s:%u", symbol->decl->name,
                       symbol->source->path, (unsigned)symbol->decl->name_node->line);
    return go_declared(r, symbol->source, symbol->decl);
}

static void *undefined(struct go_resolver *r, struct go_term at, const char *name, const char *gap)
{
    return go_fail(r, at, gap ? "undefined: %s (%s)" : "undefined: %s", name, gap);
}

static void *cannot_import(struct go_resolver *r, struct go_term at,
                           const struct go_package *package)
{
    return go_fail(r, at, "cannot import %s: %s", package->import_path,
                   package->gap ? package->gap : "there is no such package");
}

/* The compiler makes these two packages up. */
static bool is_pseudo_package(const struct go_import *import)
{
    return same_text(import->path, "C") || same_text(import->path, "unsafe");
}

static struct go_package *package_of(struct go_resolver *r, const struct go_source *source,
                                     const struct go_import *import)
{
    return go_load_import(r->loader, source->package, import->path);
}

/* NULL, and no failure, if package unsafe has no such name. */
static const struct go_operand *unsafe_member(struct go_resolver *r, const char *name)
{
    return go_predeclared(r, arena_printf(&r->arena, "unsafe.%s", name));
}

/* What a name is bound to short of the universe. Looking cannot fail. */
struct binding {
    const struct go_operand *operand;
    const struct go_symbol *symbol;
    const char *gap; /* with neither: why a declaration may have been missed */
};

static struct binding look_in_dot_imports(struct go_resolver *r, struct go_term name)
{
    const struct go_source *source = name.scope->source;
    struct binding binding = {.gap = source->package->gap};
    const struct go_import *import = go_is_exported(name.node->text) ? source->file->imports : NULL;
    for (; import && !binding.operand && !binding.symbol; import = import->next) {
        if (!same_text(import->name, "."))
            continue;
        if (is_pseudo_package(import)) {
            binding.operand = unsafe_member(r, name.node->text);
            continue;
        }
        struct go_package *package = package_of(r, source, import);
        binding.symbol = go_package_symbol(r->loader, package, NULL, name.node->text);
        binding.gap = package->gap ? package->gap : binding.gap;
    }
    return binding;
}

static struct binding look_up(struct go_resolver *r, struct go_term name)
{
    const struct go_scope *scope = name.scope;
    struct go_type *const *argument = scope->arguments;
    for (const struct go_node *parameter = scope->decl->parameters; parameter;
         parameter = parameter->next, argument++)
        if (same_text(parameter->text, name.node->text))
            return (struct binding){.operand = go_type_operand(r, *argument)};

    const struct go_symbol *symbol =
        go_package_symbol(r->loader, scope->source->package, scope->source, name.node->text);
    return symbol ? (struct binding){.symbol = symbol} : look_in_dot_imports(r, name);
}

const struct go_operand *go_resolve_name(struct go_resolver *r, struct go_term name)
{
    const struct binding binding = look_up(r, name);
    const struct go_decl *decl = name.scope->decl;
    if (binding.operand)
        return binding.operand;
    if (binding.symbol)
        return resolve_symbol(r, name, binding.symbol);
    if (decl->kind == GO_DECL_CONST && same_text(name.node->text, "iota"))
        return go_constant(r, name, go_number_of(&r->pool, decl->iota), &r->basics[GO_UNTYPED_INT]);
    const struct go_operand *operand = go_predeclared(r, name.node->text);
    return operand ? operand : undefined(r, name, name.node->text, binding.gap);
}

/* The import that a qualifier names. Learning a package's own name can take a run of go list, so
 * those whose path contains the qualifier are tried first. */
static const struct go_import *find_import(struct go_resolver *r, struct go_term qualifier)
{
    const struct go_source *source = qualifier.scope->source;
    const char *name = qualifier.node->text;
    for (const struct go_import *import = source->file->imports; import; import = import->next)
        if (same_text(!import->name && is_pseudo_package(import) ? import->path : import->name,
                      name))
            return import;

    const struct go_package *suspect = NULL;
    for (int likely = 1; likely >= 0; likely--) {
        for (const struct go_import *import = source->file->imports; import;
             import = import->next) {
            if (import->name || is_pseudo_package(import) ||
                (strstr(import->path, name) != NULL) != likely)
                continue;
            const struct go_package *package = package_of(r, source, import);
            if (same_text(package->name, name))
                return import;
            if (!package->name && !suspect)
                suspect = package;
        }
    }
    return suspect ? cannot_import(r, qualifier, suspect)
                   : undefined(r, qualifier, name, source->package->gap);
}

static bool is_c_number(const char *name)
{
    static const char *const numbers[] = {
        "char",          "schar",    "uchar",     "short",     "ushort",  "int",     "uint",
        "long",          "ulong",    "longlong",  "ulonglong", "float",   "double",  "complexfloat",
        "complexdouble", "size_t",   "uintptr_t", "int8_t",    "int16_t", "int32_t", "int64_t",
        "uint8_t",       "uint16_t", "uint32_t",  "uint64_t",
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (same_text(name, numbers[i]))
            return true;
    return strncmp(name, "enum_", strlen("enum_")) == 0;
}

static const struct go_operand *resolve_qualified(struct go_resolver *r, struct go_term selector)
{
    const struct go_node *qualifier = selector.node->left;
    const char *name = selector.node->text;
    const struct go_import *import = find_import(r, go_part(selector, qualifier));
    if (!import)
        return NULL;
    if (same_text(import->path, "C"))
        return go_fail_as(
            r, is_c_number(name) ? GO_FAILURE_C_NUMBER : GO_FAILURE_ERROR, selector,
            arena_printf(&r->arena, "C.%s is defined by cgo, not in Go source", name));
    if (same_text(import->path, "unsafe")) {
        const struct go_operand *operand = unsafe_member(r, name);
        return operand ? operand : go_fail(r, selector, "cannot evaluate unsafe.%s", name);
    }

    struct go_package *package = package_of(r, selector.scope->source, import);
    if (!package->name)
        return cannot_import(r, selector, package);
    const struct go_symbol *symbol =
        go_is_exported(name) ? go_package_symbol(r->loader, package, NULL, name) : NULL;
    if (symbol)
        return resolve_symbol(r, selector, symbol);
    return undefined(r, selector, arena_printf(&r->arena, "%s.%s", qualifier->text, name),
                     package->gap);
}

const struct go_operand *go_resolve_selector(struct go_resolver *r, struct go_term selector)
{
    if (selector.node->left->kind == GO_NODE_NAME) {
        const struct binding binding = look_up(r, go_part(selector, selector.node->left));
        if (!binding.operand && !binding.symbol)
            return resolve_qualified(r, selector);
    }
    const struct go_step *step = go_select_field(r, selector);
    if (step && step->may_be_hidden)
        return go_fail(r, selector, "a method may hide the promoted field %s; spell out its path",
                       selector.node->text);
    return step ? go_value_of(r, step->record->fields[step->index]) : NULL;
}
