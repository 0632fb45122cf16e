/* A field's type as the command shows it. */
#include <string.h>

#include "layout/go/parser.h"

enum { LONGEST = 120 };

static bool is_word(enum go_token token)
{
    return token >= GO_IDENTIFIER && token <= GO_VAR;
}

static bool needs_space(enum go_token before, enum go_token last, enum go_token next)
{
    if (next == GO_RPAREN || next == GO_RBRACKET || next == GO_COMMA)
        return false;
    if (last == GO_CHAN)
        return next != GO_ARROW;
    return last == GO_COMMA || (before == GO_CHAN && last == GO_ARROW) || before == GO_FUNC ||
           (is_word(last) && is_word(next));
}

/* Bodies and parameter lists shrink to an ellipsis. Leaves `lexer` on the closing bracket. */
static const char *abbreviate(struct go_lexer *lexer)
{
    struct go_lexer inside = *lexer;
    go_lexer_next(&inside);
    go_lexer_skip_to_closer(lexer);
    if (lexer->token == GO_RBRACE)
        return inside.token == GO_RBRACE ? "{}" : "{...}";
    return inside.token == GO_RPAREN ? "()" : "(...)";
}

const char *go_type_text(struct arena *arena, struct go_lexer from, const char *end)
{
    char text[LONGEST + sizeof " ..."];
    size_t length = 0;
    enum go_token before = GO_EOF;
    enum go_token last = GO_EOF;

    for (; from.start < end; go_lexer_next(&from)) {
        const char *piece = from.start;
        size_t size = (size_t)(from.cursor - from.start);
        if (needs_space(before, last, from.token))
            text[length++] = ' ';
        if (from.token == GO_LBRACE ||
            (from.token == GO_LPAREN && (last == GO_FUNC || before == GO_FUNC))) {
            piece = abbreviate(&from);
            size = strlen(piece);
        }
        const bool fits = length + size <= LONGEST && !memchr(piece, '\n', size);
        memcpy(text + length, fits ? piece : "...", fits ? size : 3);
        length += fits ? size : 3;
        if (!fits)
            break;
        before = last;
        last = from.token;
    }
    return arena_copy(arena, text, length);
}
