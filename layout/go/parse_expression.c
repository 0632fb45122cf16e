/* The grammar of expressions. */
#include "layout/go/parser.h"

/* Passes over a key or a value in a composite literal, which can be megabytes of no interest. */
static void skip_element(struct go_parser *p)
{
    while (!p->error && !go_at(p, GO_COMMA) && !go_at(p, GO_COLON) && !go_at(p, GO_RBRACE)) {
        if (go_at(p, GO_LPAREN) || go_at(p, GO_LBRACKET) || go_at(p, GO_LBRACE))
            go_skip_brackets(p, p->lexer.token);
        else if (go_at(p, GO_EOF) || go_at(p, GO_SEMICOLON))
            go_expected(p, "a comma");
        else
            go_advance(p);
    }
}

/* Elements = "{" { [ Expression ":" ] Element "," } "}" */
static struct go_node *elements(struct go_parser *p)
{
    struct go_node *first = go_new_node(p, GO_NODE_RUN, NULL);
    struct go_node *run = first;
    go_advance(p);
    while (go_list_continues(p, GO_RBRACE)) {
        const struct go_lexer start = p->lexer;
        skip_element(p);
        if (go_at(p, GO_COLON)) {
            p->lexer = start;
            run = run->next = go_new_node(p, GO_NODE_RUN, go_parse_expression(p));
            go_expect(p, GO_COLON);
            skip_element(p);
        }
        run->count++;
        go_end_item(p, GO_COMMA, GO_RBRACE);
    }
    return first;
}

/* Literal = Type "{" ... "}" | "[" "..." "]" Type Elements */
static struct go_node *literal_of(struct go_parser *p, struct go_node *type)
{
    struct go_node *value = go_new_node(p, GO_NODE_VALUE, type);
    if (type->kind == GO_NODE_ARRAY && !type->left)
        value->right = elements(p);
    else
        go_skip_brackets(p, GO_LBRACE);
    return value;
}

/* Selection = "." ( identifier | "(" Type ")" ) */
static struct go_node *selection(struct go_parser *p, struct go_node *operand)
{
    go_advance(p);
    if (go_at(p, GO_LPAREN))
        return go_new_node(p, GO_NODE_VALUE, go_parse_type(p));
    struct go_node *selector = go_new_node(p, GO_NODE_SELECTOR, operand);
    selector->text = go_take(p, GO_IDENTIFIER);
    return selector;
}

/* Subscript = "[" Expression { "," Expression } [ "," ] "]"
 *           | "[" [ Expression ] ":" [ Expression ] [ ":" Expression ] "]" */
static struct go_node *subscript(struct go_parser *p, struct go_node *operand)
{
    struct go_node *node = go_new_node(p, GO_NODE_INDEX, operand);
    struct go_node **tail = &node->right;
    go_advance(p);
    do {
        if (!go_at(p, GO_COLON))
            tail = go_append(tail, go_parse_expression(p));
        if (go_accept(p, GO_COLON))
            node->kind = GO_NODE_SLICING;
        else
            go_end_item(p, GO_COMMA, GO_RBRACKET);
    } while (go_list_continues(p, GO_RBRACKET));
    return node;
}

/* Arguments = "(" { Expression [ "..." ] "," } ")" */
static struct go_node *arguments(struct go_parser *p, struct go_node *function)
{
    struct go_node *call = go_new_node(p, GO_NODE_CALL, function);
    struct go_node **tail = &call->right;
    go_advance(p);
    for (; go_list_continues(p, GO_RPAREN); call->count++) {
        tail = go_append(tail, go_parse_expression(p));
        go_accept(p, GO_ELLIPSIS);
        go_end_item(p, GO_COMMA, GO_RPAREN);
    }
    return call;
}

/* Operand = Name | number | rune | string | "(" Expression ")" | Type */
static struct go_node *operand(struct go_parser *p)
{
    struct go_node *node;
    switch (p->lexer.token) {
    case GO_IDENTIFIER:
        return go_parse_name(p);
    case GO_NUMBER:
    case GO_RUNE:
    case GO_STRING:
        node = go_new_node(p, GO_NODE_LITERAL, NULL);
        node->op = p->lexer.token;
        node->text = go_take(p, node->op);
        return node;
    case GO_LPAREN:
        go_advance(p);
        node = go_parse_expression(p);
        go_expect(p, GO_RPAREN);
        return node;
    case GO_LBRACKET:
    case GO_CHAN:
    case GO_FUNC:
    case GO_INTERFACE:
    case GO_MAP:
    case GO_STRUCT:
        return go_parse_type(p);
    default:
        go_expected(p, "an expression");
        return go_new_node(p, GO_NODE_NAME, NULL);
    }
}

/* Primary = ( Operand | Literal ) { Selection | Subscript | Arguments } */
static struct go_node *primary(struct go_parser *p)
{
    for (struct go_node *node = operand(p);;) {
        if (go_at(p, GO_DOT))
            node = selection(p, node);
        else if (go_at(p, GO_LBRACKET))
            node = subscript(p, node);
        else if (go_at(p, GO_LPAREN))
            node = arguments(p, node);
        else if (go_at(p, GO_LBRACE))
            node = literal_of(p, node);
        else
            return node;
    }
}

/* Unary = Primary | ( "+" | "-" | "!" | "^" | "*" | "&" | "<-" | "~" ) Unary */
static struct go_node *unary(struct go_parser *p)
{
    static const bool is_prefix[GO_TILDE + 1] = {
        [GO_PLUS] = true, [GO_MINUS] = true, [GO_NOT] = true,   [GO_XOR] = true,
        [GO_STAR] = true, [GO_AND] = true,   [GO_ARROW] = true, [GO_TILDE] = true,
    };
    if (!is_prefix[p->lexer.token])
        return primary(p);

    struct go_node *node = go_new_node(p, GO_NODE_UNARY, NULL);
    node->op = p->lexer.token;
    go_advance(p);
    node->right = go_nested(p, unary);
    return node->op == GO_ARROW && node->right->kind == GO_NODE_CHAN ? node->right : node;
}

/* Binary(n) = Unary { operator Binary(the operator's precedence) }, for operators above n
 *
 * The operations form a list, so a sum of thousands of terms is no deeper than a sum of two. */
static struct go_node *binary(struct go_parser *p, unsigned above)
{
    static const unsigned char precedence[GO_TILDE + 1] = {
        [GO_STAR] = 5,       [GO_SLASH] = 5,       [GO_PERCENT] = 5,    [GO_AND] = 5,
        [GO_SHIFT_LEFT] = 5, [GO_SHIFT_RIGHT] = 5, [GO_AND_NOT] = 5,    [GO_PLUS] = 4,
        [GO_MINUS] = 4,      [GO_OR] = 4,          [GO_XOR] = 4,        [GO_EQUAL] = 3,
        [GO_NOT_EQUAL] = 3,  [GO_LESS] = 3,        [GO_LESS_EQUAL] = 3, [GO_GREATER_EQUAL] = 3,
        [GO_GREATER] = 3,    [GO_LOGICAL_AND] = 2, [GO_LOGICAL_OR] = 1,
    };
    struct go_node *first = go_nested(p, unary);
    if (precedence[p->lexer.token] <= above)
        return first;

    struct go_node *chain = go_new_node(p, GO_NODE_CHAIN, first);
    struct go_node **tail = &chain->right;
    while (precedence[p->lexer.token] > above) {
        struct go_node *operation = go_new_node(p, GO_NODE_OPERATION, NULL);
        operation->op = p->lexer.token;
        go_advance(p);
        operation->right = binary(p, precedence[operation->op]);
        tail = go_append(tail, operation);
    }
    return chain;
}

/* Expression = Binary(0) */
struct go_node *go_parse_expression(struct go_parser *p)
{
    return binary(p, 0);
}
