#include "layout/go/lexer.h"

#include <string.h>

static const char *const spellings[] = {
    [GO_EOF] = "the end of the file",
    [GO_ILLEGAL] = "an illegal token",
    [GO_IDENTIFIER] = "a name",
    [GO_NUMBER] = "a number",
    [GO_RUNE] = "a rune",
    [GO_STRING] = "a string",
    [GO_CHAN] = "chan",
    [GO_CONST] = "const",
    [GO_FUNC] = "func",
    [GO_IMPORT] = "import",
    [GO_INTERFACE] = "interface",
    [GO_MAP] = "map",
    [GO_PACKAGE] = "package",
    [GO_STRUCT] = "struct",
    [GO_TYPE] = "type",
    [GO_VAR] = "var",
    [GO_LPAREN] = "(",
    [GO_RPAREN] = ")",
    [GO_COMMA] = ",",
    [GO_LBRACE] = "{",
    [GO_RBRACE] = "}",
    [GO_LBRACKET] = "[",
    [GO_RBRACKET] = "]",
    [GO_ELLIPSIS] = "...",
    [GO_DOT] = ".",
    [GO_STAR] = "*",
    [GO_EQUAL] = "==",
    [GO_ASSIGN] = "=",
    [GO_COLON] = ":",
    [GO_SEMICOLON] = ";",
    [GO_PLUS] = "+",
    [GO_MINUS] = "-",
    [GO_SLASH] = "/",
    [GO_PERCENT] = "%",
    [GO_SHIFT_LEFT] = "<<",
    [GO_ARROW] = "<-",
    [GO_LESS_EQUAL] = "<=",
    [GO_LESS] = "<",
    [GO_SHIFT_RIGHT] = ">>",
    [GO_GREATER_EQUAL] = ">=",
    [GO_GREATER] = ">",
    [GO_LOGICAL_AND] = "&&",
    [GO_AND_NOT] = "&^",
    [GO_AND] = "&",
    [GO_LOGICAL_OR] = "||",
    [GO_OR] = "|",
    [GO_XOR] = "^",
    [GO_NOT_EQUAL] = "!=",
    [GO_NOT] = "!",
    [GO_TILDE] = "~",
};

const char *go_token_spelling(enum go_token token)
{
    return spellings[token];
}

int32_t go_decode_utf8(const char **text)
{
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)*(*text)++;
    if (lead < 0x80)
        return lead;
    if (lead < 0xC0 || lead >= 0xF8)
        return -1;

    const int trailing = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    int32_t rune = lead & (0x3F >> trailing);
    for (int i = 0; i < trailing; i++) {
        if ((**text & 0xC0) != 0x80)
            return -1;
        rune = rune << 6 | (*(*text)++ & 0x3F);
    }
    const bool surrogate = rune >= 0xD800 && rune <= 0xDFFF;
    return rune < least[trailing] || rune > 0x10FFFF || surrogate ? -1 : rune;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_ascii_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

static bool is_ascii(char c)
{
    return (c & 0x80) == 0;
}

/*
 * Beyond ASCII, anything but the spaces and punctuation that pasted text brings passes for a
 * letter: which characters are letters changes with the Unicode version, and no layout does.
 */
static bool may_be_letter(int32_t rune)
{
    return rune >= 0xAA && !(rune >= 0x2000 && rune <= 0x206F) && rune != 0x3000 && rune != 0xFEFF;
}

static enum go_token illegal(struct go_lexer *lexer, const char *problem)
{
    lexer->problem = problem;
    return GO_ILLEGAL;
}

/* Moves past the next `terminator`, or to the end of the text if there is none. */
static bool skip_past(struct go_lexer *lexer, const char *terminator)
{
    const size_t length = strlen(terminator);
    const char *found =
        memmem(lexer->cursor, (size_t)(lexer->end - lexer->cursor), terminator, length);
    const char *stop = found ? found + length : lexer->end;
    for (; lexer->cursor < stop; lexer->cursor++)
        lexer->cursor_line += *lexer->cursor == '\n';
    return found != NULL;
}

static bool at_comment(const char *text)
{
    return text[0] == '/' && (text[1] == '/' || text[1] == '*');
}

/* Returns false if the comment never ends. A line comment leaves its newline unread. */
static bool skip_comment(struct go_lexer *lexer)
{
    lexer->cursor += 2;
    if (lexer->cursor[-1] == '*')
        return skip_past(lexer, "*/");
    lexer->cursor = strchrnul(lexer->cursor, '\n');
    return true;
}

/* Escapes are checked when a literal's value is needed. */
static enum go_token scan_quoted(struct go_lexer *lexer)
{
    const char quote = *lexer->cursor++;
    if (quote == '`')
        return skip_past(lexer, "`") ? GO_STRING : illegal(lexer, "raw string is not terminated");

    const char *p = lexer->cursor;
    for (; *p != quote && *p != '\n' && *p != '\0'; p++)
        p += p[0] == '\\' && (p[1] == quote || p[1] == '\\');
    lexer->cursor = p + (*p == quote);
    if (*p != quote)
        return illegal(lexer, quote == '"' ? "string is not terminated" : "rune is not terminated");
    return quote == '"' ? GO_STRING : GO_RUNE;
}

/* Digits are checked when a literal's value is needed. */
static enum go_token scan_number(struct go_lexer *lexer)
{
    const char *p = lexer->cursor;
    const char exponent = p[0] == '0' && (p[1] | 0x20) == 'x' ? 'p' : 'e';
    for (; is_ascii_word(*p) || *p == '.'; p++)
        p += (p[0] | 0x20) == exponent && (p[1] == '+' || p[1] == '-');
    lexer->cursor = p;
    return GO_NUMBER;
}

/* The length of `token` if `text` begins with it, or else 0. */
static size_t match(const char *text, enum go_token token)
{
    const char *spelling = spellings[token];
    size_t length = 0;
    while (spelling[length] != '\0' && spelling[length] == text[length])
        length++;
    return spelling[length] == '\0' ? length : 0;
}

static enum go_token scan_word(struct go_lexer *lexer)
{
    for (;;) {
        while (is_ascii_word(*lexer->cursor))
            lexer->cursor++;
        if (is_ascii(*lexer->cursor))
            break;
        const int32_t rune = go_decode_utf8(&lexer->cursor);
        if (rune < 0)
            return illegal(lexer, "the text is not UTF-8");
        if (!may_be_letter(rune))
            return illegal(lexer, "a space or punctuation mark is not ASCII");
    }
    for (enum go_token keyword = GO_CHAN; keyword <= GO_VAR; keyword++)
        if (lexer->start + match(lexer->start, keyword) == lexer->cursor)
            return keyword;
    return GO_IDENTIFIER;
}

static enum go_token scan_operator(struct go_lexer *lexer)
{
    for (enum go_token token = GO_LPAREN; token <= GO_TILDE; token++) {
        lexer->cursor += match(lexer->start, token);
        if (lexer->cursor != lexer->start)
            return token;
    }
    lexer->cursor++;
    return illegal(lexer, "a character is not allowed in Go");
}

static bool can_end_line(enum go_token token)
{
    return (token >= GO_IDENTIFIER && token <= GO_STRING) || token == GO_RPAREN ||
           token == GO_RBRACKET || token == GO_RBRACE;
}

static enum go_token scan(struct go_lexer *lexer)
{
    const bool inserts_semicolon = can_end_line(lexer->token);
    for (;;) {
        const char *p = lexer->cursor;
        while (*p == ' ' || *p == '\t' || *p == '\r')
            p++;
        lexer->start = lexer->cursor = p;
        lexer->line = lexer->cursor_line;

        if (p == lexer->end)
            return inserts_semicolon ? GO_SEMICOLON : GO_EOF;
        if (is_digit(p[0]) || (p[0] == '.' && is_digit(p[1])))
            return scan_number(lexer);
        if (is_ascii_word(*p) || !is_ascii(*p))
            return scan_word(lexer);
        if (*p == '"' || *p == '\'' || *p == '`')
            return scan_quoted(lexer);

        if (*p == '\n') {
            lexer->cursor++;
            lexer->cursor_line++;
        } else if (!at_comment(p)) {
            return scan_operator(lexer);
        } else if (!skip_comment(lexer)) {
            return illegal(lexer, "comment is not terminated");
        }
        if (inserts_semicolon && lexer->cursor_line != lexer->line)
            return GO_SEMICOLON;
    }
}

void go_lexer_next(struct go_lexer *lexer)
{
    lexer->token = scan(lexer);
}

void go_lexer_start(struct go_lexer *lexer, const char *text, size_t size)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *lexer = (struct go_lexer){.cursor = text, .cursor_line = 1, .end = text + size};
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        lexer->cursor += strlen(byte_order_mark);
    go_lexer_next(lexer);
}

/* Most of a program is function bodies, so this loop makes no tokens. */
void go_lexer_skip_to_closer(struct go_lexer *lexer)
{
    static const bool matters[256] = {
        ['\0'] = true, ['\n'] = true, ['/'] = true, ['"'] = true, ['\''] = true, ['`'] = true,
        ['('] = true,  [')'] = true,  ['['] = true, [']'] = true, ['{'] = true,  ['}'] = true,
    };
    const enum go_token closer = lexer->token + 1;
    const char opening = *spellings[lexer->token];
    const char closing = *spellings[closer];

    for (size_t depth = 1; depth > 0;) {
        const char *p = lexer->cursor;
        while (!matters[(unsigned char)*p])
            p++;
        lexer->cursor = p;

        if (p == lexer->end) {
            lexer->token = illegal(lexer, "this bracket is never closed");
            return;
        }
        if (at_comment(p)) {
            skip_comment(lexer);
        } else if (*p != '"' && *p != '\'' && *p != '`') {
            depth += *p == opening;
            depth -= *p == closing;
            lexer->cursor_line += *p == '\n';
            lexer->cursor++;
        } else {
            const uint32_t line = lexer->cursor_line;
            if (scan_quoted(lexer) == GO_ILLEGAL) {
                lexer->token = GO_ILLEGAL;
                lexer->line = line;
                return;
            }
        }
    }
    lexer->token = closer;
    lexer->start = lexer->cursor - 1;
    lexer->line = lexer->cursor_line;
}
