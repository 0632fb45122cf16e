/* Parsing a file, and finding one's way in the result. */
#include "layout/c/unit.h"

#include <stdlib.h>
#include <string.h>

const char *c_keep(struct arena *arena, CXString string)
{
    const char *text = clang_getCString(string);
    const char *copy = arena_string(arena, text ? text : "");
    clang_disposeString(string);
    return copy;
}

/* ---- Files and places ---- */

const char *c_name_file(struct c_reader *reader, const char *real_path, const char *name)
{
    char *known = map_get(&reader->file_names, NULL, real_path);
    if (!known) {
        known = arena_string(&reader->reading->arena, name);
        map_add(&reader->file_names, NULL, arena_string(&reader->reading->arena, real_path), known);
    }
    return known;
}

struct c_file *c_file_of(struct unit *unit, CXFile handle)
{
    struct c_file *file = map_get(&unit->files, handle, NULL);
    if (!file) {
        file = NEW(&unit->arena, struct c_file, 1);
        file->handle = handle;
        if (handle) {
            const char *real_path = c_keep(&unit->arena, clang_File_tryGetRealPathName(handle));
            const char *name = c_keep(&unit->arena, clang_getFileName(handle));
            real_path = *real_path ? real_path : name;
            file->name = c_name_file(unit->reader, real_path, real_path);
        }
        map_add(&unit->files, handle, NULL, file);
    }
    return file;
}

struct position c_position(struct unit *unit, CXSourceLocation location)
{
    CXFile handle;
    struct position position;
    clang_getExpansionLocation(location, &handle, &position.line, NULL, &position.offset);
    position.file = c_file_of(unit, handle);
    return position;
}

struct place c_place(struct unit *unit, CXCursor cursor)
{
    const struct position position = c_position(unit, clang_getCursorLocation(cursor));
    return (struct place){position.file->name, position.line};
}

const char *c_text(const struct unit *unit, struct c_file *file)
{
    if (!file->text && file->handle)
        file->text = clang_getFileContents(unit->tree, file->handle, &file->size);
    return file->text ? file->text : "";
}

/* ---- Declarations ---- */

static bool has_cursor(const void *item, const void *key)
{
    return clang_equalCursors(((const struct decl *)item)->cursor, *(const CXCursor *)key);
}

struct decl *c_decl(struct unit *unit, CXCursor cursor)
{
    const uint64_t hash = hash_number(0, clang_hashCursor(cursor));
    struct decl *decl = table_find(&unit->decls, hash, has_cursor, &cursor);
    if (!decl) {
        decl = NEW(&unit->arena, struct decl, 1);
        decl->cursor = cursor;
        table_add(&unit->decls, hash, decl);
    }
    return decl;
}

const struct refusal *c_refusal(struct unit *unit, CXCursor cursor, const char *cause)
{
    struct refusal *refusal = NEW(&unit->arena, struct refusal, 1);
    *refusal = (struct refusal){c_place(unit, cursor), cause, PROBLEM_ERROR};
    return refusal;
}

const struct refusal *c_error_in(struct unit *unit, CXCursor cursor)
{
    if (unit->error_count == 0)
        return NULL;
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const struct position start = c_position(unit, clang_getRangeStart(extent));
    const struct position end = c_position(unit, clang_getRangeEnd(extent));
    for (size_t i = 0; i < unit->error_count; i++) {
        const struct position at = unit->errors[i].position;
        if (at.file == start.file && at.offset >= start.offset && at.line <= end.line)
            return &unit->errors[i].refusal;
    }
    if (clang_isInvalidDeclaration(cursor))
        return c_refusal(unit, cursor, "it depends on a declaration that has an error");
    return NULL;
}

/* ---- Parsing ---- */

/* Makes headers take the branches that they take for gcc, and supplies what glibc's then expect. */
static void pose_as_gcc(struct flags *flags, const typelayout_target_t *target)
{
    static const char *const always[] = {
        "-fgnuc-version=12.2.0",
        "-U__clang__",
        "-U__clang_major__",
        "-U__clang_minor__",
        "-U__llvm__",
        "-D__malloc__(...)=__malloc__",
        "-D__builtin_va_arg_pack()=0",
        "-D__builtin_va_arg_pack_len()=0",
        "-D_Float32=float",
        "-D_Float32x=double",
        "-D_Float64=double",
        "-D_Float64x=long double",
    };
    flags_append(flags, always, sizeof always / sizeof *always);

    const bool is_i686 = target == typelayout_target("i686");
    const bool is_x86 = is_i686 || target == typelayout_target("x86-64");
    flags_add(flags, is_x86 ? "-D_Float128=__float128" : "-D_Float128=long double");
    /* Each compiler brings its own <stddef.h>, and here gcc's max_align_t has a third member. */
    if (is_i686)
        flags_add(flags, "-D__clang_max_align_nonce2=__max_align_ld; __float128 __max_align_f128");
}

static struct flags flags_for(struct unit *unit)
{
    const struct reading *reading = unit->reader->reading;
    const struct source *source = unit->source;
    const char *triple = reading->target->triple;
    const char *const first[] = {
        "-xc",
        arena_printf(&unit->arena, "--target=%s", triple),
        "-ferror-limit=1000",
        "-fbracket-depth=512", /* past the engine's limit, which refuses only one type */
        "-fno-spell-checking", /* or a misspelt type is quietly taken for another */
    };
    struct flags flags = {0};
    flags_append(&flags, first, sizeof first / sizeof *first);

    if (c_is_gcc(unit))
        pose_as_gcc(&flags, reading->target);

    flags_append(&flags, source->flags.items, source->flags.count);
    if (source->built_for == reading->target)
        flags_append(&flags, source->machine_flags.items, source->machine_flags.count);
    flags_append(&flags, unit->reader->request->flags, unit->reader->request->flag_count);

    /* Last, so that no -Werror makes errors of warnings. */
    flags_add(&flags, "-Wno-everything");
    flags_add(&flags, "-Wno-error");
    flags_add(&flags, "-Wunknown-attributes");

    /* By itself, clang looks here only if the cross gcc is installed as well as the headers. */
    flags_add(&flags, arena_printf(&unit->arena, "-idirafter/usr/%s/include", triple));
    return flags;
}

void c_open(struct unit *unit, struct c_reader *reader, const struct source *source,
            struct CXUnsavedFile *edited)
{
    *unit = (struct unit){
        .reader = reader,
        .source = source,
        .shadows = must(typelayout_new(reader->reading->target, TYPELAYOUT_CLANG)),
    };
    const struct flags flags = flags_for(unit);
    const unsigned options = CXTranslationUnit_VisitImplicitAttributes |
                             (edited ? CXTranslationUnit_SkipFunctionBodies : 0);
    const enum CXErrorCode outcome =
        clang_parseTranslationUnit2(reader->index, source->path, flags.items, (int)flags.count,
                                    edited, edited ? 1 : 0, options, &unit->tree);
    free(flags.items);
    if (unit->tree)
        unit->main_file = c_file_of(unit, clang_getFile(unit->tree, source->path));
    c_diagnose(unit, outcome);
}

void c_close(struct unit *unit)
{
    c_free_alignments(unit->alignments);
    clang_disposeTranslationUnit(unit->tree);
    typelayout_free(unit->shadows);
    map_free(&unit->files);
    table_free(&unit->decls);
    free(unit->errors);
    typelayout_arena_free(&unit->arena);
}
