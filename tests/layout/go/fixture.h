/* Reads Go for a test, and describes the result as text that is easy to compare. */
#ifndef TESTS_LAYOUT_GO_FIXTURE_H
#define TESTS_LAYOUT_GO_FIXTURE_H

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/layout/go/read_text.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Text that is built with fprintf. */
struct text {
    FILE *out;
    char *bytes;
    size_t size;
};

static inline FILE *text_open(struct text *text)
{
    return text->out = must(open_memstream(&text->bytes, &text->size));
}

/* The caller frees the result. */
static inline char *text_close(struct text *text)
{
    fclose(text->out);
    return text->bytes;
}

/* "NAME SIZE/ALIGN FIELD@OFFSET...\n" for each type, then "FILE:LINE NAME: CAUSE\n" for each
 * problem but a note. Frees the reading; the caller frees the result. */
static inline char *describe(struct reading *reading)
{
    struct text text;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < reading->type_count; i++) {
        const typelayout_type_t *type = reading->types[i].type;
        fprintf(out, "%s %" PRIu64 "/%" PRIu64, reading->types[i].name, type->size, type->align);
        for (size_t j = 0; j < type->field_count; j++)
            fprintf(out, " %s@%" PRIu64, type->fields[j].member.name, type->fields[j].offset);
        fputc('\n', out);
    }
    for (size_t i = 0; i < reading->problem_count; i++) {
        const struct problem *problem = &reading->problems[i];
        if (problem->kind == PROBLEM_NOTE)
            continue;
        fprintf(out, "%s:%u %s: %s\n", problem->place.file ? problem->place.file : "-",
                problem->place.line, problem->type_name ? problem->type_name : "-", problem->cause);
    }
    reading_free(reading);
    return text_close(&text);
}

/* The declarations start on line 1 of x.go, which imports unsafe. */
static inline void read_declarations(struct reading *reading, const char *goarch,
                                     const char *declarations)
{
    struct text text;
    fprintf(text_open(&text), "package p; import \"unsafe\"; %s", declarations);
    text_close(&text);
    read_text(reading, goarch, text.bytes, text.size);
    free(text.bytes);
}

static inline char *describe_declarations(const char *goarch, const char *declarations)
{
    struct reading reading;
    read_declarations(&reading, goarch, declarations);
    return describe(&reading);
}

/* These two free `description`. */

static inline void assert_is(char *description, const char *expected)
{
    assert_string_equal(description, expected);
    free(description);
}

static inline void assert_has(char *description, const char *expected)
{
    if (!strstr(description, expected))
        fail_msg("expected \"%s\" in:\n%.2000s", expected, description);
    free(description);
}

static inline void assert_reads(const char *declarations, const char *expected)
{
    assert_is(describe_declarations("amd64", declarations), expected);
}

static inline void assert_reports(const char *declarations, const char *expected)
{
    assert_has(describe_declarations("amd64", declarations), expected);
}

static inline char *describe_array(const char *goarch, const char *declarations, const char *length)
{
    struct text text;
    fprintf(text_open(&text), "%s\ntype Probe struct{ a [%s]byte }", declarations, length);
    char *description = describe_declarations(goarch, text_close(&text));
    free(text.bytes);
    return description;
}

static inline void assert_length_on(const char *goarch, const char *declarations,
                                    const char *length, unsigned expected)
{
    char line[64];
    snprintf(line, sizeof line, "Probe %u/1 a@0\n", expected);
    char *description = describe_array(goarch, declarations, length);
    if (!strstr(description, line))
        fail_msg("expected %s to be %u on %s, but read:\n%s", length, expected, goarch,
                 description);
    free(description);
}

static inline void assert_length(const char *declarations, const char *length, unsigned expected)
{
    assert_length_on("amd64", declarations, length, expected);
}

static inline void assert_no_length(const char *declarations, const char *length, const char *cause)
{
    assert_has(describe_array("amd64", declarations, length), cause);
}

/* Describes `first`, then `pattern` for each i from 1 to `count`, then `last`. In the pattern,
 * # stands for i and $ for i - 1. */
static inline char *describe_repeated(const char *first, const char *pattern, unsigned count,
                                      const char *last)
{
    struct text text;
    fputs(first, text_open(&text));
    for (unsigned i = 1; i <= count; i++) {
        for (const char *p = pattern; *p; p++) {
            if (*p == '#' || *p == '$')
                fprintf(text.out, "%u", i - (*p == '$'));
            else
                fputc(*p, text.out);
        }
    }
    fputs(last, text.out);
    char *description = describe_declarations("amd64", text_close(&text));
    free(text.bytes);
    return description;
}

#endif
