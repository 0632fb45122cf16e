#include "layout/go/parser.h"

static void fail(struct go_parser *p, const char *cause)
{
    if (p->error)
        return;
    p->error = cause;
    p->error_at = p->lexer;
    p->lexer.token = GO_ILLEGAL;
}

void go_expected(struct go_parser *p, const char *wanted)
{
    enum { LONGEST_QUOTE = 40 };
    const struct go_lexer *at = &p->lexer;
    const ptrdiff_t length = at->cursor - at->start;
    const char *found = go_token_spelling(at->token);

    if (go_at(p, GO_ILLEGAL)) {
        fail(p, at->problem);
        return;
    }
    if (go_at(p, GO_SEMICOLON) && *at->start != ';')
        found = "the end of the line";
    else if (go_at(p, GO_IDENTIFIER) && length <= LONGEST_QUOTE)
        found = arena_copy(p->arena, at->start, (size_t)length);
    fail(p, arena_printf(p->arena, "expected %s but found %s", wanted, found));
}

void go_advance(struct go_parser *p)
{
    if (go_at(p, GO_ILLEGAL))
        fail(p, p->lexer.problem);
    else
        go_lexer_next(&p->lexer);
}

bool go_accept(struct go_parser *p, enum go_token token)
{
    if (!go_at(p, token))
        return false;
    go_advance(p);
    return true;
}

void go_expect(struct go_parser *p, enum go_token token)
{
    if (!go_accept(p, token))
        go_expected(p, go_token_spelling(token));
}

const char *go_take(struct go_parser *p, enum go_token token)
{
    const size_t length = go_at(p, token) ? (size_t)(p->lexer.cursor - p->lexer.start) : 0;
    const char *text = arena_copy(p->arena, p->lexer.start, length);
    go_expect(p, token);
    return text;
}

bool go_list_continues(struct go_parser *p, enum go_token closer)
{
    return !p->error && !go_accept(p, closer);
}

void go_end_item(struct go_parser *p, enum go_token separator, enum go_token closer)
{
    if (!go_at(p, closer) && !go_accept(p, separator))
        go_expected(p, separator == GO_SEMICOLON ? "the end of the line" : "a comma");
}

void go_skip_brackets(struct go_parser *p, enum go_token opener)
{
    if (!go_at(p, opener)) {
        go_expect(p, opener);
        return;
    }
    go_lexer_skip_to_closer(&p->lexer);
    go_advance(p);
}

struct go_node *go_nested(struct go_parser *p, struct go_node *(*rule)(struct go_parser *))
{
    if (p->nesting == GO_MAX_NESTING) {
        fail(p, arena_printf(p->arena, "nested more than %d deep", GO_MAX_NESTING));
        return go_new_node(p, GO_NODE_NAME, NULL);
    }
    p->nesting++;
    struct go_node *node = rule(p);
    p->nesting--;
    return node;
}

struct go_node *go_new_node(struct go_parser *p, enum go_node_kind kind, struct go_node *left)
{
    struct go_node *node = NEW(p->arena, struct go_node, 1);
    *node = (struct go_node){.kind = kind, .line = p->lexer.line, .left = left};
    return node;
}
