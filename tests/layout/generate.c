/* generate SEED COUNT [plain]: writes a C file of random structs and unions, for ci/layout-c.
 * The file is valid for gcc and clang on every target. `plain` leaves out what is rare in real
 * code: bit-fields, attributes, pragmas and _Atomic. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/layout/random.h"

static const char prelude[] = "#ifdef __SIZEOF_INT128__\n"
                              "typedef __int128 widest;\n"
                              "#else\n"
                              "typedef long long widest;\n"
                              "#endif\n"
                              "enum small { SMALL };\n"
                              "enum __attribute__((packed)) tiny { TINY = 200 };\n"
                              "enum large { LARGE = 1LL << 40 };\n"
                              "typedef long long loose2 __attribute__((aligned(2)));\n"
                              "typedef long long loose4 __attribute__((aligned(sizeof(int))));\n"
                              "typedef long long firm8 __attribute__((aligned(8)));\n"
                              "typedef volatile long long volatile8 __attribute__((aligned(8)));\n"
                              "typedef int loose1 __attribute__((aligned(1)));\n"
                              "typedef int raised8 __attribute__((aligned(8)));\n"
                              "typedef short raised32 __attribute__((aligned(32)));\n"
                              "typedef _Atomic long long counter;\n"
                              "typedef float vector __attribute__((vector_size(16)));\n"
                              "typedef void (*callback)(void);\n";

static const struct scalar {
    const char *name;
    unsigned bits;     /* the widest bit-field; 0 if it cannot be one */
    bool is_realigned; /* by its typedef */
    bool is_raised;    /* past its size, so that it cannot be an array's element */
} scalars[] = {
    {.name = "char", .bits = 8},
    {.name = "unsigned char", .bits = 8},
    {.name = "_Bool", .bits = 1},
    {.name = "short", .bits = 16},
    {.name = "int", .bits = 32},
    {.name = "unsigned", .bits = 32},
    {.name = "long", .bits = 32},
    {.name = "long long", .bits = 64},
    {.name = "void *"},
    {.name = "callback"},
    {.name = "float"},
    {.name = "double"},
    {.name = "enum small", .bits = 32},
    {.name = "unsigned long long", .bits = 64},
#define PLAIN_SCALARS 14
    {.name = "widest", .bits = 64},
    {.name = "long double"},
    {.name = "_Complex float"},
    {.name = "_Complex double"},
    {.name = "_Complex long double"},
    {.name = "enum tiny", .bits = 8},
    {.name = "enum large", .bits = 64},
    {.name = "counter"},
    {.name = "vector"},
    {"loose1", 32, true, false},
    {"loose2", 64, true, false},
    {"loose4", 64, true, false},
    {"firm8", 64, true, false},
    {"volatile8", 64, true, false},
    {"raised8", 32, true, true},
    {"raised32", 16, true, true},
};

struct generator {
    uint64_t seed;
    bool plain;
    unsigned fields;    /* so far in this record, to name them */
    unsigned leaves[8]; /* recent records that hold no other, which keeps sizes small */
    unsigned leaf_count;
    bool is_leaf;
};

static bool rarely(struct generator *generator, unsigned odds)
{
    return !generator->plain && one_in(&generator->seed, odds);
}

static void maybe_attributes(struct generator *generator, unsigned odds)
{
    static const char *const alignments[] = {
        "(1)", "(2)", "(4)", "(8)", "(16)", "(32)", "", "(sizeof(long))", "(__alignof__(double))"};
    if (rarely(generator, odds))
        printf(" __attribute__((packed))");
    if (rarely(generator, odds))
        printf(" __attribute__((aligned%s))",
               alignments[below(&generator->seed, COUNT(alignments))]);
}

static const struct scalar *pick_scalar(struct generator *generator)
{
    return &scalars[below(&generator->seed, rarely(generator, 3) ? COUNT(scalars) : PLAIN_SCALARS)];
}

static void bit_field(struct generator *generator)
{
    const struct scalar *scalar = pick_scalar(generator);
    while (scalar->bits == 0)
        scalar = pick_scalar(generator);
    /* A field as wide as an integer has rules of its own in gcc. */
    const unsigned whole = 8U << below(&generator->seed, 4);
    const unsigned width = rarely(generator, 4) && whole <= scalar->bits
                               ? whole
                               : 1 + below(&generator->seed, scalar->bits);
    if (rarely(generator, 5))
        printf(" %s : %u", scalar->name, rarely(generator, 2) ? 0 : width);
    else
        printf(" %s f%u : %u", scalar->name, generator->fields++, width);
}

static void whole_field(struct generator *generator)
{
    const struct scalar *scalar = pick_scalar(generator);
    const bool nested = generator->leaf_count > 0 && one_in(&generator->seed, 6);
    const bool atomic = rarely(generator, 6);
    if (rarely(generator, 40))
        printf(" _Alignas(64)");
    if (nested) {
        const unsigned pick = below(&generator->seed, generator->leaf_count);
        printf(" %st%u", atomic ? "_Atomic " : "",
               generator->leaves[pick % COUNT(generator->leaves)]);
        generator->is_leaf = false;
    } else {
        printf(" %s%s%s", scalar->name,
               atomic && !strstr(scalar->name, "volatile") ? " _Atomic" : "",
               rarely(generator, 20) ? " const" : "");
    }
    printf(" f%u", generator->fields++);
    if (nested || !(scalar->is_raised || (atomic && scalar->is_realigned)))
        for (unsigned i = 0; i < 2 && one_in(&generator->seed, 5); i++)
            printf("[%u]", rarely(generator, 8) ? 0 : 1 + below(&generator->seed, 5));
}

static void body(struct generator *generator, unsigned depth)
{
    /* Many of the differences between compilers show only in the smallest records. */
    const unsigned count = 1 + below(&generator->seed, rarely(generator, 3) ? 2 : 10 >> depth);
    const unsigned bit_field_odds = rarely(generator, 3) ? 2 : 30;
    printf(" {");
    for (unsigned i = 0; i < count; i++) {
        if (depth < 2 && one_in(&generator->seed, 16)) {
            printf(one_in(&generator->seed, 2) ? " union" : " struct");
            body(generator, depth + 1);
            printf(" }");
        } else if (rarely(generator, bit_field_odds)) {
            bit_field(generator);
        } else {
            whole_field(generator);
        }
        maybe_attributes(generator, 14);
        printf(";");
    }
}

static void record(struct generator *generator, unsigned number)
{
    const char *keyword = one_in(&generator->seed, 8) ? "union" : "struct";
    const bool pragma = rarely(generator, 6);
    generator->fields = 0;
    generator->is_leaf = true;
    if (pragma)
        printf("#pragma pack(push, %u)\n", 1U << below(&generator->seed, 5));
    printf("typedef %s r%u", keyword, number);
    body(generator, 0);
    if (*keyword == 's' && rarely(generator, 12)) {
        printf(" char count; %s rest[];", scalars[below(&generator->seed, PLAIN_SCALARS)].name);
        generator->is_leaf = false;
    }
    printf(" }");
    maybe_attributes(generator, 10);
    printf(" t%u;\n%s", number, pragma ? "#pragma pack(pop)\n" : "");
    if (generator->is_leaf)
        generator->leaves[generator->leaf_count++ % COUNT(generator->leaves)] = number;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: generate SEED COUNT [plain]\n", stderr);
        return 2;
    }
    struct generator generator = {.seed = strtoull(argv[1], NULL, 10), .plain = argc > 3};
    const unsigned long count = strtoul(argv[2], NULL, 10);
    fputs(prelude, stdout);
    for (unsigned i = 0; i < count; i++)
        record(&generator, i);
    return 0;
}
