#include "layout/go/literal.h"

#include <stdlib.h>
#include <string.h>

/* 16 for anything but a digit. */
static unsigned digit_value(char c)
{
    const int lower = c | 0x20;
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

/* digits = { digit | "_" }. Appends them to `value`, and returns how many there are. */
static long digits(const char **text, unsigned base, mpz_ptr value)
{
    long count = 0;
    for (; digit_value(**text) < base || **text == '_'; ++*text) {
        if (**text == '_')
            continue;
        mpz_mul_ui(value, value, base);
        mpz_add_ui(value, value, digit_value(**text));
        count++;
    }
    return count;
}

/* prefix = [ "0b" | "0o" | "0x" ]. A bare leading zero means octal, but only in an integer. */
static unsigned prefix(const char **text)
{
    const char *start = *text;
    if (start[0] != '0')
        return 10;
    const int letter = start[1] | 0x20;
    if (letter != 'b' && letter != 'o' && letter != 'x')
        return strpbrk(start, ".eEi") ? 10 : 8;
    *text += 2;
    return letter == 'b' ? 2 : letter == 'o' ? 8 : 16;
}

/* exponent = [ "+" | "-" ] digits. One too large to be exact comes out as just large enough. */
static bool exponent(const char **text, long *value)
{
    enum { HUGE_EXPONENT = 8 * GO_MAX_FRACTION_BITS };
    const long sign = **text == '-' ? -1 : 1;
    *text += **text == '+' || **text == '-';
    mpz_t size;
    mpz_init(size);
    const bool present = digits(text, 10, size) > 0;
    *value = sign * (mpz_cmp_ui(size, HUGE_EXPONENT) < 0 ? mpz_get_si(size) : HUGE_EXPONENT);
    mpz_clear(size);
    return present;
}

/* q *= base^power, for an integer q */
static void scale(mpq_ptr q, unsigned base, long power)
{
    mpz_ui_pow_ui(mpq_denref(q), base, (unsigned long)labs(power));
    if (power > 0) {
        mpz_mul(mpq_numref(q), mpq_numref(q), mpq_denref(q));
        mpz_set_ui(mpq_denref(q), 1);
    }
    mpq_canonicalize(q);
}

/* number = prefix digits [ "." digits ] [ ( "e" | "p" ) exponent ] [ "i" ] */
const struct go_number *go_number_literal(struct go_pool *pool, const char *text,
                                          enum go_number_form *form)
{
    if (strlen(text) > GO_MAX_FRACTION_BITS)
        return go_number_refuse(pool, "number is too long");

    struct go_number *number = go_number_new(pool);
    const unsigned base = prefix(&text);
    const long whole = digits(&text, base, mpq_numref(number->real));
    long places = 0;
    long power = 0;
    bool valid = true;

    *form = GO_FORM_INTEGER;
    if (*text == '.' && base >= 10) {
        text++;
        places = digits(&text, base, mpq_numref(number->real));
        *form = GO_FORM_FLOAT;
    }
    if (base >= 10 && (*text | 0x20) == (base == 16 ? 'p' : 'e')) {
        text++;
        valid = exponent(&text, &power);
        *form = GO_FORM_FLOAT;
    }
    if (base == 16)
        scale(number->real, 2, power - 4 * places);
    else
        scale(number->real, 10, power - places);
    if (*text == 'i') {
        text++;
        mpq_swap(number->real, number->imag);
        *form = GO_FORM_IMAGINARY;
    }
    if (!valid || whole + places == 0 || *text != '\0')
        return go_number_refuse(pool, "malformed number");
    return go_number_bounded(pool, number);
}

static bool is_character(uint64_t rune)
{
    return rune <= 0x10FFFF && (rune < 0xD800 || rune > 0xDFFF);
}

/* Exactly `count` digits; -1 if they are not there or make no character. */
static int32_t code(const char **text, unsigned base, int count)
{
    uint32_t value = 0;
    for (; count > 0; count--, ++*text) {
        if (digit_value(**text) >= base)
            return -1;
        value = value * base + digit_value(**text);
    }
    return is_character(value) ? (int32_t)value : -1;
}

/* escape = "\" ( letter | octal{3} | "x" hex{2} | "u" hex{4} | "U" hex{8} ); -1 if malformed */
static int32_t escape(const char **text)
{
    static const char letters[] = "abfnrtv\\'\"";
    static const char meanings[] = "\a\b\f\n\r\t\v\\'\"";
    const char letter = *++*text;
    if (digit_value(letter) < 8) {
        const int32_t byte = code(text, 8, 3);
        return byte <= UINT8_MAX ? byte : -1;
    }
    ++*text;
    if (letter == 'x' || letter == 'u' || letter == 'U')
        return code(text, 16, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? meanings[found - letters] : -1;
}

int32_t go_rune_literal(const char *text)
{
    text++;
    const int32_t rune = *text == '\\' ? escape(&text) : go_decode_utf8(&text);
    return rune >= 0 && *text == '\'' ? rune : -1;
}

static void append_byte(struct go_string *string, uint64_t byte)
{
    if (string->length < sizeof string->head)
        string->head[string->length] = (unsigned char)byte;
    string->length++;
}

void go_string_append_rune(struct go_string *string, uint64_t rune)
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (!is_character(rune))
        rune = 0xFFFD;
    int trailing = (rune >= 0x80) + (rune >= 0x800) + (rune >= 0x10000);
    append_byte(string, lead[trailing] | rune >> 6 * trailing);
    while (trailing-- > 0)
        append_byte(string, 0x80 | (rune >> 6 * trailing & 0x3F));
}

bool go_string_literal(const char *text, struct go_string *string)
{
    const bool raw = *text == '`';
    const char *end = text + strlen(text) - 1;
    *string = (struct go_string){0};
    for (text++; text < end;) {
        if (raw || *text != '\\') {
            /* A raw string drops carriage returns, so CRLF does not change its length. */
            if (!raw || *text != '\r')
                append_byte(string, (unsigned char)*text);
            text++;
            continue;
        }
        const bool is_rune = (text[1] | 0x20) == 'u';
        const int32_t value = escape(&text);
        if (value < 0)
            return false;
        (is_rune ? go_string_append_rune : append_byte)(string, (uint64_t)value);
    }
    return true;
}

static size_t head_length(const struct go_string *string)
{
    return string->length < sizeof string->head ? (size_t)string->length : sizeof string->head;
}

void go_string_append(struct go_string *string, const struct go_string *tail)
{
    const size_t used = head_length(string);
    memcpy(string->head + used, tail->head, sizeof string->head - used);
    string->length += tail->length;
}

bool go_string_compare(const struct go_string *a, const struct go_string *b, int *order)
{
    const struct go_string *shorter = a->length < b->length ? a : b;
    *order = memcmp(a->head, b->head, head_length(shorter));
    if (*order != 0)
        return true;
    *order = (a->length > b->length) - (a->length < b->length);
    return shorter->length <= sizeof shorter->head;
}
