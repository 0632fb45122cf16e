/* Go source text to tokens, with the semicolons that Go inserts at the ends of lines. */
#ifndef TYPELAYOUT_GO_LEXER_H
#define TYPELAYOUT_GO_LEXER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum go_token {
    GO_EOF,
    GO_ILLEGAL, /* the lexer's `problem` says why */

    GO_IDENTIFIER,
    GO_NUMBER,
    GO_RUNE,
    GO_STRING,

    /* The keywords of statements occur only in function bodies, which are skipped. */
    GO_CHAN,
    GO_CONST,
    GO_FUNC,
    GO_IMPORT,
    GO_INTERFACE,
    GO_MAP,
    GO_PACKAGE,
    GO_STRUCT,
    GO_TYPE,
    GO_VAR,

    /* A closing bracket follows its opening one; an operator precedes its own prefixes. */
    GO_LPAREN,
    GO_RPAREN,
    GO_COMMA,
    GO_LBRACE,
    GO_RBRACE,
    GO_LBRACKET,
    GO_RBRACKET,
    GO_ELLIPSIS,
    GO_DOT,
    GO_STAR,
    GO_EQUAL,
    GO_ASSIGN,
    GO_COLON,
    GO_SEMICOLON,
    GO_PLUS,
    GO_MINUS,
    GO_SLASH,
    GO_PERCENT,
    GO_SHIFT_LEFT,
    GO_ARROW,
    GO_LESS_EQUAL,
    GO_LESS,
    GO_SHIFT_RIGHT,
    GO_GREATER_EQUAL,
    GO_GREATER,
    GO_LOGICAL_AND,
    GO_AND_NOT,
    GO_AND,
    GO_LOGICAL_OR,
    GO_OR,
    GO_XOR,
    GO_NOT_EQUAL,
    GO_NOT,
    GO_TILDE,
};

/* A position in a text and the token found there. A copy is a bookmark to come back to. */
struct go_lexer {
    enum go_token token;
    uint32_t line;     /* where the token starts */
    const char *start; /* the token's text runs from here to `cursor` */
    const char *cursor;
    uint32_t cursor_line;
    const char *end;
    const char *problem;
};

/* Reads the first token. `text[size]` must be NUL. */
void go_lexer_start(struct go_lexer *lexer, const char *text, size_t size);

/* Reads the next token. Every token but GO_EOF and an inserted semicolon makes progress. */
void go_lexer_next(struct go_lexer *lexer);

/* Moves from an opening bracket to the one that closes it, or to GO_ILLEGAL if none does. */
void go_lexer_skip_to_closer(struct go_lexer *lexer);

/* The text of a keyword or an operator, or a description of any other token. */
const char *go_token_spelling(enum go_token token);

/* Decodes the UTF-8 character at `*text` and moves past it. Returns -1 for a malformed one. */
int32_t go_decode_utf8(const char **text);

#endif
