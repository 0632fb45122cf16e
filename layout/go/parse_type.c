/* The grammar of types. */
#include "layout/go/parser.h"

/* Name = identifier */
struct go_node *go_parse_name(struct go_parser *p)
{
    struct go_node *name = go_new_node(p, GO_NODE_NAME, NULL);
    name->text = go_take(p, GO_IDENTIFIER);
    return name;
}

/* NamedType = Name [ "." identifier ] [ "[" Type { "," Type } [ "," ] "]" ] */
static struct go_node *named_type(struct go_parser *p)
{
    struct go_node *type = go_parse_name(p);
    if (go_accept(p, GO_DOT)) {
        type = go_new_node(p, GO_NODE_SELECTOR, type);
        type->text = go_take(p, GO_IDENTIFIER);
    }
    if (go_accept(p, GO_LBRACKET)) {
        type = go_new_node(p, GO_NODE_INDEX, type);
        type->text = type->left->text;
        struct go_node **tail = &type->right;
        do {
            tail = go_append(tail, go_parse_type(p));
            go_end_item(p, GO_COMMA, GO_RBRACKET);
        } while (go_list_continues(p, GO_RBRACKET));
    }
    return type;
}

/* Only what follows the brackets tells the field `a [N]T` from the embedded `G[T]`. */
static bool at_embedded_field(const struct go_parser *p)
{
    if (!go_at(p, GO_IDENTIFIER))
        return go_at(p, GO_STAR);
    struct go_lexer ahead = p->lexer;
    go_lexer_next(&ahead);
    if (ahead.token == GO_LBRACKET) {
        go_lexer_skip_to_closer(&ahead);
        go_lexer_next(&ahead);
    }
    return ahead.token == GO_DOT || ahead.token == GO_SEMICOLON || ahead.token == GO_RBRACE ||
           ahead.token == GO_STRING;
}

/* FieldDecl = ( identifier { "," identifier } Type | [ "*" ] NamedType ) [ string ] */
static struct go_node *field_decl(struct go_parser *p)
{
    const bool embedded = at_embedded_field(p);
    struct go_node *fields = NULL;
    struct go_node **tail = &fields;
    do {
        struct go_node *field = go_new_node(p, GO_NODE_FIELD, NULL);
        field->text = embedded ? NULL : go_take(p, GO_IDENTIFIER);
        tail = go_append(tail, field);
    } while (go_accept(p, GO_COMMA));

    const struct go_lexer type_start = p->lexer;
    struct go_node *type = go_parse_type(p);
    if (p->error)
        return NULL;
    if (embedded) {
        const struct go_node *name = type->kind == GO_NODE_UNARY ? type->right : type;
        if (!name->text)
            go_expected(p, "the name of an embedded type");
        fields->op = GO_TYPE;
        fields->text = name->text;
    }
    const char *type_text = go_type_text(p->arena, type_start, p->lexer.start);
    for (struct go_node *field = fields; field; field = field->next) {
        field->right = type;
        field->type_text = type_text;
    }
    go_accept(p, GO_STRING);
    return fields;
}

/* StructType = "struct" "{" { FieldDecl ";" } "}" */
static struct go_node *struct_type(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_STRUCT, NULL);
    go_advance(p);
    go_expect(p, GO_LBRACE);
    struct go_node **tail = &type->right;
    while (go_list_continues(p, GO_RBRACE)) {
        for (*tail = field_decl(p); *tail; tail = &(*tail)->next)
            type->count++;
        go_end_item(p, GO_SEMICOLON, GO_RBRACE);
    }
    return type;
}

/* ArrayType = "[" [ Expression | "..." ] "]" Type */
static struct go_node *array_type(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_ARRAY, NULL);
    go_advance(p);
    if (go_at(p, GO_RBRACKET))
        type->kind = GO_NODE_SLICE;
    else if (!go_accept(p, GO_ELLIPSIS))
        type->left = go_parse_expression(p);
    go_expect(p, GO_RBRACKET);
    type->right = go_parse_type(p);
    return type;
}

/* MapType = "map" "[" Type "]" Type */
static struct go_node *map_type(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_MAP, NULL);
    go_advance(p);
    go_expect(p, GO_LBRACKET);
    type->left = go_parse_type(p);
    go_expect(p, GO_RBRACKET);
    type->right = go_parse_type(p);
    return type;
}

/* ChannelType = ( "<-" "chan" | "chan" [ "<-" ] ) Type */
static struct go_node *channel_type(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_CHAN, NULL);
    const bool receives = go_accept(p, GO_ARROW);
    go_expect(p, GO_CHAN);
    if (!receives)
        go_accept(p, GO_ARROW);
    type->right = go_parse_type(p);
    return type;
}

/* PointerType = "*" Type */
static struct go_node *pointer_type(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_UNARY, NULL);
    type->op = GO_STAR;
    go_advance(p);
    type->right = go_parse_type(p);
    return type;
}

/* InterfaceType = "interface" "{" ... "}" */
static struct go_node *interface_type(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_INTERFACE, NULL);
    go_advance(p);
    go_skip_brackets(p, GO_LBRACE);
    return type;
}

/* FunctionType = "func" Signature */
static struct go_node *function_type(struct go_parser *p)
{
    go_advance(p);
    return go_parse_signature(p);
}

/* BracketedType = "(" Type ")" */
static struct go_node *bracketed_type(struct go_parser *p)
{
    go_advance(p);
    struct go_node *type = go_parse_type(p);
    go_expect(p, GO_RPAREN);
    return type;
}

/* The first token of a type decides its rule. */
static struct go_node *(*const rules[GO_TILDE + 1])(struct go_parser *) = {
    [GO_IDENTIFIER] = named_type, [GO_STRUCT] = struct_type,       [GO_LBRACKET] = array_type,
    [GO_MAP] = map_type,          [GO_CHAN] = channel_type,        [GO_ARROW] = channel_type,
    [GO_STAR] = pointer_type,     [GO_INTERFACE] = interface_type, [GO_FUNC] = function_type,
    [GO_LPAREN] = bracketed_type,
};

bool go_at_type(const struct go_parser *p)
{
    return rules[p->lexer.token] != NULL;
}

/* Type = NamedType | StructType | ArrayType | MapType | ChannelType | PointerType
 *      | InterfaceType | FunctionType | BracketedType */
struct go_node *go_parse_type(struct go_parser *p)
{
    if (go_at_type(p))
        return go_nested(p, rules[p->lexer.token]);
    go_expected(p, "a type");
    return go_new_node(p, GO_NODE_NAME, NULL);
}

/* Signature = "(" ... ")" [ "(" ... ")" | Type ] */
struct go_node *go_parse_signature(struct go_parser *p)
{
    struct go_node *type = go_new_node(p, GO_NODE_FUNC, NULL);
    go_skip_brackets(p, GO_LPAREN);
    if (go_at(p, GO_LPAREN))
        go_skip_brackets(p, GO_LPAREN);
    else if (go_at_type(p))
        type->right = go_parse_type(p);
    return type;
}
