/* What the parts of the parser share.
 *
 * The first error makes the current token GO_ILLEGAL and keeps it so. No rule accepts that token,
 * so the descent unwinds by itself, and no parsing function fails or returns NULL. */
#ifndef TYPELAYOUT_GO_PARSER_H
#define TYPELAYOUT_GO_PARSER_H

#include "layout/go/syntax.h"
#include "layout/reader.h"
#include "layout/table.h"

struct go_parser {
    struct go_lexer lexer;
    struct arena *arena;
    unsigned nesting;
    const char *error;        /* NULL while all is well */
    struct go_lexer error_at; /* the token that caused it */
};

/* parser.c */

static inline bool go_at(const struct go_parser *p, enum go_token token)
{
    return p->lexer.token == token;
}

void go_advance(struct go_parser *p);
bool go_accept(struct go_parser *p, enum go_token token);
void go_expect(struct go_parser *p, enum go_token token);
void go_expected(struct go_parser *p, const char *wanted);

/* Returns the text of the token that it consumes. */
const char *go_take(struct go_parser *p, enum go_token token);

/* Whether a list that ends with `closer` has another item. If not, consumes the closer. */
bool go_list_continues(struct go_parser *p, enum go_token closer);

/* Consumes the separator after an item. It is optional before the closer. */
void go_end_item(struct go_parser *p, enum go_token separator, enum go_token closer);

/* Consumes `opener`, its closer, and everything between them unread. */
void go_skip_brackets(struct go_parser *p, enum go_token opener);

/* Calls `rule` one level of nesting deeper. */
struct go_node *go_nested(struct go_parser *p, struct go_node *(*rule)(struct go_parser *));

/* A node on the line of the current token. */
struct go_node *go_new_node(struct go_parser *p, enum go_node_kind kind, struct go_node *left);

/* Links `node` at `tail`, the end of a list, and returns the new end. */
static inline struct go_node **go_append(struct go_node **tail, struct go_node *node)
{
    *tail = node;
    return &node->next;
}

/* parse_type.c */

bool go_at_type(const struct go_parser *p);
struct go_node *go_parse_name(struct go_parser *p);
struct go_node *go_parse_type(struct go_parser *p);
struct go_node *go_parse_signature(struct go_parser *p);

/* parse_expression.c */

struct go_node *go_parse_expression(struct go_parser *p);

/* type_text.c */

/* The tokens from `from` up to `end`, on one short line, spaced the same however they are typed. */
const char *go_type_text(struct arena *arena, struct go_lexer from, const char *end);

#endif
