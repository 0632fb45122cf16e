/* The N of a #pragma pack(N), for the few records whose own layout does not give it away.
 *
 * The record's file is parsed once more, with a probe before the closing brace of each record that
 * is under a pragma. The probe is a struct that would be 16-aligned, so its alignment is N. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layout/c/unit.h"

#define PROBE "typelayout_pack_"

struct pack_probe {
    unsigned offset; /* of the closing brace */
    unsigned pack;
};

struct gathering {
    struct unit *unit;
    struct c_file *file;
    struct pack_probe *probes;
    size_t count;
};

/* The offset of a record's closing brace in `file`; 0 if it is elsewhere, or made by a macro. */
static unsigned closing_brace(struct unit *unit, struct c_file *file, CXCursor record)
{
    const struct position end = c_position(unit, clang_getRangeEnd(clang_getCursorExtent(record)));
    const bool found =
        end.file == file && end.offset > 0 && c_text(unit, file)[end.offset - 1] == '}';
    return found ? end.offset - 1 : 0;
}

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor owner, CXClientData data)
{
    struct gathering *gathering = data;
    if (c_is_pragma(gathering->unit, cursor) && c_is_record(owner)) {
        const unsigned offset = closing_brace(gathering->unit, gathering->file, owner);
        if (offset) {
            gathering->probes =
                grow(gathering->probes, gathering->count, sizeof *gathering->probes);
            gathering->probes[gathering->count++] = (struct pack_probe){offset, 0};
        }
    }
    return c_is_repeat(cursor, owner) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static int compare_offsets(const void *left, const void *right)
{
    const struct pack_probe *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static enum CXChildVisitResult read_probe(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const struct gathering *gathering = data;
    if (cursor.kind == CXCursor_StructDecl) {
        const char *name = c_keep(&gathering->unit->arena, clang_getCursorSpelling(cursor));
        const size_t index = strncmp(name, PROBE, strlen(PROBE)) == 0
                                 ? strtoul(name + strlen(PROBE), NULL, 10)
                                 : SIZE_MAX;
        if (index < gathering->count)
            gathering->probes[index].pack =
                (unsigned)clang_Type_getAlignOf(clang_getCursorType(cursor));
    }
    return c_is_repeat(cursor, parent) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static void probe_file(struct unit *unit, struct c_file *file)
{
    struct gathering gathering = {unit, file, NULL, 0};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->tree), gather, &gathering);
    qsort(gathering.probes, gathering.count, sizeof *gathering.probes, compare_offsets);

    char *text;
    size_t size, copied = 0;
    FILE *stream = must(open_memstream(&text, &size));
    for (size_t i = 0; i < gathering.count; i++) {
        fwrite(file->text + copied, 1, gathering.probes[i].offset - copied, stream);
        fprintf(stream, ";struct " PROBE "%zu { _Alignas(16) char typelayout_byte; };", i);
        copied = gathering.probes[i].offset;
    }
    fwrite(file->text + copied, 1, file->size - copied, stream);
    if (fclose(stream) != 0)
        out_of_memory();

    struct unit probing;
    const char *name = c_keep(&unit->arena, clang_getFileName(file->handle));
    c_open(&probing, unit->reader, unit->source, &(struct CXUnsavedFile){name, text, size});
    if (!probing.fatal)
        clang_visitChildren(clang_getTranslationUnitCursor(probing.tree), read_probe, &gathering);
    c_close(&probing);
    free(text);

    file->packs = NEW(&unit->arena, struct pack_probe, gathering.count);
    for (; file->pack_count < gathering.count; file->pack_count++)
        file->packs[file->pack_count] = gathering.probes[file->pack_count];
    free(gathering.probes);
}

unsigned c_probe_pack(struct unit *unit, CXCursor record)
{
    struct c_file *file = c_position(unit, clang_getCursorLocation(record)).file;
    const struct pack_probe key = {closing_brace(unit, file, record), 0};
    /* A unit that is itself a probe has its own text in place already. */
    if (key.offset == 0 || unit->original)
        return 0;
    if (!file->packs)
        probe_file(unit, file);
    const struct pack_probe *probe =
        bsearch(&key, file->packs, file->pack_count, sizeof key, compare_offsets);
    return probe ? probe->pack : 0;
}
