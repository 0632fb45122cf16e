/* Prints a Go program of seeded random structs. When run, it prints their real layouts.
 *
 *     generate SEED COUNT MINOR
 *
 * The program uses what Go 1.MINOR has. Every length is a valid constant by construction. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/layout/random.h"

enum {
    CONSTANTS = 24,
    LONGEST_ARRAY = 7,
    HEAVIEST_REUSED = 400, /* a heavier struct is not nested in others, which bounds every size */
};

struct generator {
    uint64_t seed;
    unsigned minor;
    unsigned *reusable; /* the structs so far that have a field f0 and are light enough */
    unsigned *weights;  /* for each struct, a bound on the primitives in it */
    unsigned reusable_count;
};

static const char prelude[] = "package main\n"
                              "import (\"fmt\"; \"reflect\"; \"sync/atomic\"; . \"unsafe\")\n"
                              "type Pair[A, B any] struct { a A; b B }\n"
                              "type Triple[E any] [3]E\n"
                              "type Linked[E any] struct { next *Linked[E]; value Pair[E, bool] }\n"
                              "type Small uint8\n"
                              "var table = [...]int16{1, 2, 6: 3, 4, 3: 5}\n"
                              "var meter Pair[bool, Pair[int8, atomic.Int64]]\n"
                              "func show(pointer any) {\n"
                              "\tt := reflect.TypeOf(pointer).Elem()\n"
                              "\tfmt.Print(t.Name(), \" \", t.Size(), \" \", t.Align())\n"
                              "\tfor i := 0; i < t.NumField(); i++ {\n"
                              "\t\tf := t.Field(i)\n"
                              "\t\tfmt.Printf(\" %s=%d+%d\", f.Name, f.Offset, f.Type.Size())\n"
                              "\t}\n"
                              "\tfmt.Println()\n"
                              "}\n"
                              "func main() { for _, pointer := range all { show(pointer) } }\n";

#define PICK(g, choices) (choices)[below(&(g)->seed, COUNT(choices))]

static unsigned earlier_struct(struct generator *g)
{
    return g->reusable[below(&g->seed, g->reusable_count)];
}

/* An int constant of at most three digits. */
static void leaf(struct generator *g)
{
    /* Each takes a number from 0 to 7. */
    static const char *const forms[] = {
        "%u",
        "0x1%u",
        "01%u",
        "0b10_1 + %u",
        "'\\x0%u'",
        "1 << (200 + %u) >> 199",
        "-1 << 70 >> (66 + %u)",
        "%u.5 * 4",
        "%u.25e2",
        "0x%u.8p1",
        "%u.0 / 3 * 6",
        "1%u / 4 * 2.0",
        "^Small(%u)",
        "^int8(%u)",
        "^uint(%u) >> 30 & 127",
        "float32(16777216 + %u) - 16777216",
        "(float64(1 << 53) + %u) - 1 << 53",
        "real((%u + 2i) * (3 - 1i))",
        "imag(complex(1, %u) / 0.5i)",
        "len(\"\\u00e9\\x0%u\" + `\\n`)",
        "len(string(rune(1 << (3 * %u))))",
        "len(table) + %u",
        "cap([%u]func(){})",
        "Sizeof(table[%u])",
        "Sizeof(%u)",
        "Sizeof(%u + 'a')",
        "Offsetof(meter.b.b) + %u",
    };
    static const char *const of_structs[] = {
        "Sizeof(T%u{}) %% 97",
        "Alignof(*new(T%u))",
        "Offsetof(T%u{}.f0) %% 89",
        "Sizeof((*T%u)(nil).f0) %% 83",
    };
    printf("int(");
    if (one_in(&g->seed, 6)) {
        printf("c%u", below(&g->seed, CONSTANTS));
    } else if (g->reusable_count > 0 && one_in(&g->seed, 4)) {
        const char *form = PICK(g, of_structs);
        printf(form, earlier_struct(g));
    } else {
        const char *form = PICK(g, forms);
        printf(form, below(&g->seed, 8));
    }
    printf(")");
}

/* An int constant of at most three digits, so that no operator on two of them overflows. */
static void expression(struct generator *g, unsigned depth)
{
    static const char *const shapes[][3] = {
        {"(", " + ", ")"},        {"(", " - ", ")"},        {"(", " * ", ")"},
        {"(", " & ", ")"},        {"(", " | ", ")"},        {"(", " ^ ", ")"},
        {"(", " &^ ", ")"},       {"(-", " + ^", ")"},      {"(", " / (1 | ", "))"},
        {"(", " << (7 & ", "))"}, {"(", " >> (3 & ", "))"}, {"(", " + 2 * 3 | ", ")"},
        {"min(", ", ", ")"},      {"max(", ", 3, ", ")"}, /* these two are new in Go 1.21 */
    };
    if (depth == 0 || one_in(&g->seed, 3)) {
        leaf(g);
        return;
    }
    const char *const *shape = shapes[below(&g->seed, COUNT(shapes) - (g->minor < 21 ? 2 : 0))];
    printf("(%s", shape[0]);
    expression(g, depth - 1);
    printf("%s", shape[1]);
    expression(g, depth - 1);
    printf("%s %% 251)", shape[2]);
}

static unsigned fields(struct generator *g, unsigned depth, unsigned count);

/* Prints a type and returns its weight. */
static unsigned type(struct generator *g, unsigned depth)
{
    static const char *const simple[] = {
        "bool",
        "int8",
        "byte",
        "int16",
        "uint16",
        "rune",
        "uint32",
        "int64",
        "uint64",
        "int",
        "uintptr",
        "float32",
        "float64",
        "complex64",
        "complex128",
        "string",
        "any",
        "error",
        "[]byte",
        "*int",
        "Pointer",
        "map[int]bool",
        "<-chan int",
        "func(a, b int) (c error)",
        "struct{}",
        "[0]int64",
        "interface{ M() }",
        "Small",
        "atomic.Int64",
        "atomic.Uint32",
        "atomic.Value",
        "atomic.Bool",
        "atomic.Pointer[T0]",
        "atomic.Int32",
        "atomic.Uintptr",
        "[0]atomic.Uint64",
    };
    unsigned weight;
    switch (depth == 0 ? 0 : below(&g->seed, 12)) {
    case 1:
    case 2:
        printf("[");
        expression(g, 2);
        printf(" & %d]", LONGEST_ARRAY);
        return LONGEST_ARRAY * type(g, depth - 1);
    case 3:
        return fields(g, depth - 1, below(&g->seed, 4));
    case 4:
        printf("Pair[");
        weight = type(g, depth - 1);
        printf(", ");
        weight += type(g, depth - 1);
        printf("]");
        return weight;
    case 5:
        printf(one_in(&g->seed, 2) ? "Triple[" : one_in(&g->seed, 2) ? "Linked[" : "Twin[");
        weight = 3 * type(g, depth - 1);
        printf("]");
        return weight;
    case 6:
        if (g->reusable_count > 0) {
            const unsigned earlier = earlier_struct(g);
            printf("T%u", earlier);
            return g->weights[earlier];
        }
        /* fall through */
    default:
        printf("%s", PICK(g, simple));
        return 1;
    }
}

/* Prints a struct type and returns its weight. Unless `count` is 0, it has a field f0. */
static unsigned fields(struct generator *g, unsigned depth, unsigned count)
{
    static const char *const embedded[] = {"Small", "*Small", "atomic.Int64", "Pair[int8, int64]"};
    const unsigned embedded_before = below(&g->seed, 24);
    unsigned weight = 1;
    printf("struct {");
    for (unsigned i = 0; i < count; i++) {
        const unsigned number = count - 1 - i;
        const bool grouped = one_in(&g->seed, 8);
        if (i == embedded_before)
            printf("%s; ", PICK(g, embedded));
        printf(grouped ? "_, f%u " : "f%u ", number);
        weight += 2 + (grouped ? 2 : 1) * type(g, depth);
        printf("%s%s", one_in(&g->seed, 8) ? " `tag:\"}\"`" : "", one_in(&g->seed, 2) ? ";" : "\n");
    }
    printf("}");
    return weight;
}

static void constants(struct generator *g)
{
    static const char *const values[] = {
        " = iota", " Small = iota * 3", " = 1 << (iota % 8)", " = iota / 2.0 * 4", " = 'a' - iota",
    };
    printf("const (\n");
    for (unsigned i = 0; i < CONSTANTS; i++)
        printf("c%u%s\n", i, i == 0 || one_in(&g->seed, 3) ? PICK(g, values) : "");
    printf(")\n");
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: generate SEED COUNT MINOR\n", stderr);
        return 2;
    }
    const unsigned count = (unsigned)strtoul(argv[2], NULL, 10);
    unsigned *tables = calloc(count, 2 * sizeof *tables);
    if (!tables)
        return 2;
    struct generator g = {
        .seed = strtoull(argv[1], NULL, 10),
        .minor = (unsigned)strtoul(argv[3], NULL, 10),
        .reusable = tables,
        .weights = tables + count,
    };

    fputs(prelude, stdout);
    printf("type Twin[E any] %s Pair[E, E]\n", g.minor < 24 ? "" : "=");
    constants(&g);
    for (unsigned i = 0; i < count; i++) {
        const unsigned field_count = below(&g.seed, 9);
        printf("type T%u ", i);
        g.weights[i] = fields(&g, 2, field_count);
        printf("\n");
        if (field_count > 0 && g.weights[i] <= HEAVIEST_REUSED)
            g.reusable[g.reusable_count++] = i;
    }
    printf("var all = []any{\n");
    for (unsigned i = 0; i < count; i++)
        printf("(*T%u)(nil),\n", i);
    printf("}\n");
    free(tables);
    return 0;
}
