/* The grammar of a source file and its declarations. */
#include <string.h>

#include "layout/go/parser.h"

/* The ends of a file's lists. */
struct tails {
    struct go_import **imports;
    struct go_decl **decls;
    struct go_node **methods;
    struct go_error **errors;
};

/* What a specification inherits from those before it in its brackets. */
struct group {
    uint32_t iota;
    const struct go_node *type;
    const struct go_node *values;
};

static struct go_decl *declare(struct go_parser *p, struct tails *tails, enum go_decl_kind kind,
                               const struct go_node *name, const struct go_node *type)
{
    struct go_decl *decl = NEW(p->arena, struct go_decl, 1);
    *decl = (struct go_decl){.kind = kind, .name = name->text, .name_node = name, .type = type};
    if (!p->error && strcmp(name->text, "_") != 0) {
        *tails->decls = decl;
        tails->decls = &decl->next;
    }
    return decl;
}

/* List(Item) = Item { "," Item } */
static struct go_node *list_of(struct go_parser *p, struct go_node *(*item)(struct go_parser *))
{
    struct go_node *first = NULL;
    struct go_node **tail = &first;
    do
        tail = go_append(tail, item(p));
    while (go_accept(p, GO_COMMA));
    return first;
}

static bool at_end_of_spec(const struct go_parser *p)
{
    return go_at(p, GO_SEMICOLON) || go_at(p, GO_RPAREN);
}

/* A specification with more after it is broken, and must declare nothing. */
static void check_end_of_spec(struct go_parser *p)
{
    if (!at_end_of_spec(p))
        go_expected(p, "the end of the line");
}

/* ImportSpec = [ "." | identifier ] string */
static void import_spec(struct go_parser *p, struct tails *tails)
{
    struct go_import *import = NEW(p->arena, struct go_import, 1);
    if (go_at(p, GO_DOT) || go_at(p, GO_IDENTIFIER))
        import->name = go_take(p, p->lexer.token);
    const char *quoted = go_take(p, GO_STRING);
    if (p->error)
        return;
    import->path = arena_copy(p->arena, quoted + 1, strlen(quoted + 1) - (quoted[1] != '\0'));
    *tails->imports = import;
    tails->imports = &import->next;
}

/* ValueSpec = List(Name) [ Type ] [ "=" List(Expression) ]
 *
 * Constants that have neither repeat the type and the expressions before them. */
static void value_spec(struct go_parser *p, struct tails *tails, enum go_decl_kind kind,
                       struct group *group)
{
    const struct go_node *names = list_of(p, go_parse_name);
    if (kind == GO_DECL_VAR || !at_end_of_spec(p)) {
        group->type = go_at(p, GO_ASSIGN) ? NULL : go_parse_type(p);
        group->values = go_accept(p, GO_ASSIGN) ? list_of(p, go_parse_expression) : NULL;
    }
    check_end_of_spec(p);

    /* In `var a, b = f()`, neither name has the type of the expression. */
    const bool shared = kind == GO_DECL_VAR && go_node_count(names) != go_node_count(group->values);
    const struct go_node *value = shared ? NULL : group->values;
    for (const struct go_node *name = names; name; name = name->next) {
        struct go_decl *decl = declare(p, tails, kind, name, group->type);
        decl->iota = group->iota;
        decl->value = value;
        value = value ? value->next : NULL;
    }
}

/* Whether `node` has a term that can only be a type or a constraint. */
static bool has_type_term(const struct go_node *node)
{
    if (node->kind == GO_NODE_UNARY)
        return node->op == GO_TILDE || has_type_term(node->right);
    if (node->kind != GO_NODE_CHAIN)
        return node->kind >= GO_NODE_ARRAY;
    for (const struct go_node *operation = node->right; operation; operation = operation->next)
        if (has_type_term(operation->right))
            return true;
    if (node->left->kind == GO_NODE_CALL && node->left->count == 1)
        return has_type_term(node->left->right);
    return has_type_term(node->left);
}

/* `type T[P *C]` and `type T[P (C)]` are arrays, unless a comma or a type term rules that out. */
static bool at_type_parameters(const struct go_parser *p)
{
    struct go_parser ahead = *p;
    if (!go_accept(&ahead, GO_LBRACKET))
        return false;
    struct go_parser trial = ahead;
    if (!go_accept(&ahead, GO_IDENTIFIER))
        return false;
    if (!go_at(&ahead, GO_STAR) && !go_at(&ahead, GO_LPAREN))
        return go_at(&ahead, GO_COMMA) || go_at(&ahead, GO_TILDE) || go_at_type(&ahead);

    const struct go_node *node = go_parse_expression(&trial);
    if (trial.error)
        return false;
    if (node->kind == GO_NODE_CALL && node->count == 1)
        node = node->right;
    return go_at(&trial, GO_COMMA) || has_type_term(node);
}

/* TypeParameters = "[" { List(Name) Constraint "," } "]"
 * Constraint     = [ "~" ] Type { "|" [ "~" ] Type } */
static struct go_node *type_parameters(struct go_parser *p)
{
    struct go_node *names = NULL;
    struct go_node **tail = &names;
    go_advance(p);
    while (go_list_continues(p, GO_RBRACKET)) {
        *tail = list_of(p, go_parse_name);
        while (*tail)
            tail = &(*tail)->next;
        do {
            go_accept(p, GO_TILDE);
            go_parse_type(p);
        } while (go_accept(p, GO_OR));
        go_end_item(p, GO_COMMA, GO_RBRACKET);
    }
    return names;
}

/* TypeSpec = Name [ TypeParameters ] [ "=" ] Type */
static void type_spec(struct go_parser *p, struct tails *tails)
{
    const struct go_node *name = go_parse_name(p);
    const struct go_node *parameters = at_type_parameters(p) ? type_parameters(p) : NULL;
    const enum go_decl_kind kind = go_accept(p, GO_ASSIGN) ? GO_DECL_ALIAS : GO_DECL_TYPE;
    const struct go_node *type = go_parse_type(p);
    check_end_of_spec(p);
    declare(p, tails, kind, name, type)->parameters = parameters;
}

/* Spec = ImportSpec | TypeSpec | ValueSpec, as the keyword says */
static void spec(struct go_parser *p, struct tails *tails, enum go_token keyword,
                 struct group *group)
{
    if (keyword == GO_IMPORT)
        import_spec(p, tails);
    else if (keyword == GO_TYPE)
        type_spec(p, tails);
    else
        value_spec(p, tails, keyword == GO_CONST ? GO_DECL_CONST : GO_DECL_VAR, group);
}

/* FunctionDecl = "func" [ "(" ... ")" ] Name [ "[" ... "]" ] Signature [ "{" ... "}" ] */
static void function_decl(struct go_parser *p, struct tails *tails)
{
    go_advance(p);
    const bool is_method = go_at(p, GO_LPAREN);
    if (is_method)
        go_skip_brackets(p, GO_LPAREN);
    struct go_node *name = go_parse_name(p);
    const bool is_generic = go_at(p, GO_LBRACKET);
    if (is_generic)
        go_skip_brackets(p, GO_LBRACKET);
    struct go_node *type = go_parse_signature(p);
    if (go_at(p, GO_LBRACE))
        go_skip_brackets(p, GO_LBRACE);

    /* The result of a generic function can depend on the arguments. */
    if (is_generic)
        type->right = NULL;
    if (is_method)
        tails->methods = go_append(tails->methods, name);
    else
        declare(p, tails, GO_DECL_VAR, name, type);
}

static bool at_declaration(const struct go_parser *p)
{
    return go_at(p, GO_FUNC) || go_at(p, GO_IMPORT) || go_at(p, GO_CONST) || go_at(p, GO_VAR) ||
           go_at(p, GO_TYPE);
}

/* Declaration = FunctionDecl
 *             | ( "import" | "const" | "var" | "type" ) ( Spec | "(" { Spec ";" } ")" ) */
static void declaration(struct go_parser *p, struct tails *tails)
{
    const enum go_token keyword = p->lexer.token;
    struct group group = {0};
    if (!at_declaration(p)) {
        go_expected(p, "a declaration");
        return;
    }
    if (keyword == GO_FUNC) {
        function_decl(p, tails);
        return;
    }
    go_advance(p);
    if (!go_accept(p, GO_LPAREN)) {
        spec(p, tails, keyword, &group);
        return;
    }
    for (; go_list_continues(p, GO_RPAREN); group.iota++) {
        spec(p, tails, keyword, &group);
        go_end_item(p, GO_SEMICOLON, GO_RPAREN);
    }
}

static void record_error(struct go_parser *p, struct tails *tails)
{
    struct go_error *error = NEW(p->arena, struct go_error, 1);
    error->line = p->error_at.line;
    error->cause = arena_printf(p->arena, "syntax error: %s", p->error);
    *tails->errors = error;
    tails->errors = &error->next;
}

/* After an error, brackets cannot be trusted; a keyword in the first column can. */
static void recover(struct go_parser *p)
{
    p->lexer = p->error_at;
    p->error = NULL;
    while (!go_at(p, GO_EOF) && !(at_declaration(p) && p->lexer.start[-1] == '\n'))
        go_lexer_next(&p->lexer);
}

/* SourceFile = "package" identifier ";" { Declaration ";" } */
struct go_file *go_parse(struct arena *arena, const char *text, size_t size)
{
    struct go_file *file = NEW(arena, struct go_file, 1);
    struct tails tails = {&file->imports, &file->decls, &file->methods, &file->errors};
    struct go_parser p = {.arena = arena};
    go_lexer_start(&p.lexer, text, size);

    go_expect(&p, GO_PACKAGE);
    const char *package_name = go_take(&p, GO_IDENTIFIER);
    go_end_item(&p, GO_SEMICOLON, GO_EOF);
    if (p.error) {
        record_error(&p, &tails);
        return file;
    }
    file->package_name = package_name;

    while (!go_at(&p, GO_EOF)) {
        declaration(&p, &tails);
        go_end_item(&p, GO_SEMICOLON, GO_EOF);
        if (p.error) {
            record_error(&p, &tails);
            recover(&p);
        }
    }
    return file;
}
