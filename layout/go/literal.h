/* The values of Go's literals, and its string constants. */
#ifndef TYPELAYOUT_GO_LITERAL_H
#define TYPELAYOUT_GO_LITERAL_H

#include "layout/go/number.h"

enum go_number_form { GO_FORM_INTEGER, GO_FORM_FLOAT, GO_FORM_IMAGINARY };

/* NULL, with the pool's problem set, if `text` is malformed or too long to be exact. */
const struct go_number *go_number_literal(struct go_pool *pool, const char *text,
                                          enum go_number_form *form);

/* `text` is a whole token, quotes included. Returns -1 if it is malformed. */
int32_t go_rune_literal(const char *text);

/* A string reaches a layout only through len, min and max, so its length and its first bytes stand
 * for it. Concatenation then costs the same however long the strings are. All zero is "". */
struct go_string {
    uint64_t length;
    unsigned char head[56];
};

/* `text` is a whole token, quotes included. Returns false if it has a malformed escape. */
bool go_string_literal(const char *text, struct go_string *string);

void go_string_append(struct go_string *string, const struct go_string *tail);

/* A value that is no Unicode character becomes U+FFFD. */
void go_string_append_rune(struct go_string *string, uint64_t rune);

/* Stores the order as memcmp gives it. Returns false if the heads are too short to tell. */
bool go_string_compare(const struct go_string *a, const struct go_string *b, int *order);

#endif
