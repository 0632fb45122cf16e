/* The N of aligned(N) and _Alignas(N).
 *
 * libclang does not expose it, but prints it, with macros expanded. A plain number is read from
 * that text. Other expressions are gathered from the whole file and appended to it as enumerators,
 * for one more parse to evaluate. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layout/c/unit.h"

#define PROBE "typelayout_probe_"

/* What `aligned` means without an argument. */
static const char bare_alignment[] = "__alignof__(" PROBE "bare)";

const char *c_print(struct unit *unit, CXCursor cursor)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, 0);
    const char *text = c_keep(&unit->arena, clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

/* The length of the text up to the parenthesis that closes the one before it. */
static size_t balanced_length(const char *text)
{
    size_t length = 0;
    for (int depth = 1; text[length]; length++) {
        depth += (text[length] == '(') - (text[length] == ')');
        if (depth == 0)
            break;
    }
    return length;
}

bool c_next_alignment(struct alignment_text *text)
{
    static const char *const openers[] = {"_Alignas", "alignas", "__attribute__((aligned",
                                          "[[gnu::aligned"};
    for (const char *at = text->rest; *at; at++) {
        for (size_t i = 0; i < sizeof openers / sizeof *openers; i++) {
            const size_t length = strlen(openers[i]);
            if (strncmp(at, openers[i], length) != 0 || !at[length] || !strchr("()]", at[length]))
                continue;
            const bool has_argument = at[length] == '(';
            text->expression = at + length + has_argument;
            text->length = has_argument ? balanced_length(text->expression) : 0;
            text->rest = text->expression + text->length;
            text->is_keyword = i < 2;
            return true;
        }
    }
    return false;
}

static bool read_number(const struct alignment_text *text, uint64_t *value)
{
    char *end;
    *value = strtoull(text->expression, &end, 10);
    return end > text->expression && end + strspn(end, "UL") == text->expression + text->length;
}

/* ---- Expressions ---- */

struct probe {
    const char *expression;
    uint64_t value;
    const char *cause; /* NULL once the value is known */
};

struct alignments {
    struct table by_expression;
    struct probe **probes;
    size_t count;
};

static bool has_expression(const void *item, const void *key)
{
    return same_text(((const struct probe *)item)->expression, key);
}

static struct probe *probe_for(struct unit *unit, const struct alignment_text *text)
{
    struct alignments *alignments = unit->alignments;
    const char *expression =
        text->length ? arena_printf(&unit->arena, "%.*s", (int)text->length, text->expression)
                     : bare_alignment;
    const uint64_t hash = hash_text(0, expression);
    struct probe *probe = table_find(&alignments->by_expression, hash, has_expression, expression);
    if (!probe) {
        probe = NEW(&unit->arena, struct probe, 1);
        *probe = (struct probe){expression, 0, "it cannot be evaluated outside its own scope"};
        table_add(&alignments->by_expression, hash, probe);
        alignments->probes = grow(alignments->probes, alignments->count, sizeof(struct probe *));
        alignments->probes[alignments->count++] = probe;
    }
    return probe;
}

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor owner, CXClientData data)
{
    struct unit *unit = data;
    if (cursor.kind == CXCursor_AlignedAttr && owner.kind != CXCursor_VarDecl) {
        uint64_t number;
        for (struct alignment_text text = {.rest = c_print(unit, owner)}; c_next_alignment(&text);)
            if (!read_number(&text, &number))
                probe_for(unit, &text);
    }
    return c_is_repeat(cursor, owner) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static enum CXChildVisitResult read_probe(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct unit *probing = data;
    if (cursor.kind != CXCursor_EnumConstantDecl)
        return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
    const char *name = c_keep(&probing->arena, clang_getCursorSpelling(cursor));
    if (strncmp(name, PROBE, strlen(PROBE)) != 0 || c_error_in(probing, parent))
        return CXChildVisit_Continue;

    const struct alignments *alignments = probing->original->alignments;
    const size_t index = strtoul(name + strlen(PROBE), NULL, 10);
    if (index < alignments->count) {
        struct probe *probe = alignments->probes[index];
        const bool is_bare = strcmp(probe->expression, bare_alignment) == 0;
        const struct refusal *refusal = is_bare ? NULL : c_check_constants(probing, cursor);
        probe->value = clang_getEnumConstantDeclUnsignedValue(cursor);
        probe->cause =
            refusal ? arena_printf(&probing->original->arena, "%s", refusal->cause) : NULL;
    }
    return CXChildVisit_Continue;
}

static void evaluate_all(struct unit *unit)
{
    unit->alignments = NEW(&unit->arena, struct alignments, 1);
    clang_visitChildren(clang_getTranslationUnitCursor(unit->tree), gather, unit);

    char *text;
    size_t size;
    FILE *stream = must(open_memstream(&text, &size));
    const char *original = c_text(unit, unit->main_file);
    fwrite(original, 1, unit->main_file->size, stream);
    /* The guard is for a header that includes itself. */
    fputs("\n\n#if __INCLUDE_LEVEL__ == 0\n", stream);
    fputs("typedef char " PROBE "bare __attribute__((__aligned__));\n", stream);
    for (size_t i = 0; i < unit->alignments->count; i++)
        fprintf(stream, "enum { " PROBE "%zu = (%s) };\n", i,
                unit->alignments->probes[i]->expression);
    fputs("#endif\n", stream);
    if (fclose(stream) != 0)
        out_of_memory();

    /* A probe may measure a type that needs an earlier probe, so the two units share them. */
    struct unit probing;
    c_open(&probing, unit->reader, unit->source,
           &(struct CXUnsavedFile){unit->source->path, text, size});
    probing.original = unit;
    if (!probing.fatal)
        clang_visitChildren(clang_getTranslationUnitCursor(probing.tree), read_probe, &probing);
    c_close(&probing);
    free(text);
}

const struct refusal *c_evaluate_alignment(struct unit *unit, const struct alignment_text *text,
                                           CXCursor user, uint64_t *value)
{
    if (read_number(text, value))
        return NULL;
    struct unit *keeper = unit->original ? unit->original : unit;
    if (!keeper->alignments)
        evaluate_all(keeper);
    const struct probe *probe = probe_for(keeper, text);
    *value = probe->value;
    if (!probe->cause)
        return NULL;
    return c_refusal(unit, user,
                     arena_printf(&unit->arena, "the alignment '%s' is not known: %s",
                                  probe->expression, probe->cause));
}

void c_free_alignments(struct alignments *alignments)
{
    if (alignments) {
        table_free(&alignments->by_expression);
        free(alignments->probes);
    }
}
