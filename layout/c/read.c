/* Walks each file for each target, and reports its types. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "layout/c/unit.h"

enum { MAX_ERRORS_SHOWN = 10, STACK_SIZE = 16 << 20 };

struct walk {
    struct unit unit;
    const char *wanted; /* the name of the file whose types to report */
    struct pointers pointers;
    bool *is_error_shown; /* for each of the unit's errors */
    bool may_be_dead;     /* the walk is inside a choice that is made at compile time */
};

/* ---- Reporting ---- */

static bool is_same_type(const void *item, const void *key)
{
    const struct named_type *a = item, *b = key;
    return a->type->fields == b->type->fields && same_text(a->name, b->name);
}

static void report_refusal(struct walk *walk, const char *name, const struct refusal *refusal)
{
    struct unit *unit = &walk->unit;
    reading_add_problem(unit->reader->reading, refusal->place, name, "%s", refusal->cause)->kind =
        refusal->kind;
    for (size_t i = 0; i < unit->error_count; i++)
        walk->is_error_shown[i] |= refusal == &unit->errors[i].refusal;
}

static void report(struct walk *walk, const char *name, CXType declared, CXCursor definition)
{
    struct unit *unit = &walk->unit;
    struct reading *reading = unit->reader->reading;
    const struct c_type type = c_convert(unit, declared, definition);
    if (type.refusal) {
        report_refusal(walk, name, type.refusal);
        return;
    }
    /* Several inputs may include the same definition. */
    const struct named_type key = {name, c_place(unit, definition), type.type};
    const uint64_t hash = hash_number(0, (uintptr_t)type.type->fields);
    if (table_find(&unit->reader->reported, hash, is_same_type, &key))
        return;
    reading_add_type(reading, name, key.place, key.type);
    struct named_type *reported = NEW(&reading->arena, struct named_type, 1);
    *reported = reading->types[reading->type_count - 1];
    table_add(&unit->reader->reported, hash, reported);
}

/* ---- Names ---- */

/* "struct tag" or "union tag"; NULL for a record without a tag. */
static const char *tagged_name(struct unit *unit, CXCursor record)
{
    const char *name = c_keep(&unit->arena, clang_getTypeSpelling(clang_getCursorType(record)));
    return strchr(name, ' ') && !strchr(name, '(') ? name : NULL;
}

static void add_alias(struct reading *reading, const char *name, const char *type_name)
{
    reading->aliases = grow(reading->aliases, reading->alias_count, sizeof *reading->aliases);
    reading->aliases[reading->alias_count++] = (struct alias){
        arena_string(&reading->arena, name),
        arena_string(&reading->arena, type_name),
    };
}

/* A record without a tag takes its name from its first typedef or variable, as C that denotes it:
 * `name`, `typeof(variable)`, `typeof(*array)`. */
static void name_by_declarator(struct walk *walk, CXCursor record, CXCursor declarator)
{
    struct unit *unit = &walk->unit;
    struct decl *decl = c_decl(unit, record);
    if (decl->is_named || declarator.kind == CXCursor_FieldDecl || tagged_name(unit, record))
        return;
    decl->is_named = true;

    const char *name = c_keep(&unit->arena, clang_getCursorSpelling(declarator));
    const bool is_typedef = declarator.kind == CXCursor_TypedefDecl;
    CXType type = clang_getCanonicalType(clang_getCursorType(declarator));
    if (is_typedef && (type.kind == CXType_Record || type.kind == CXType_Atomic)) {
        report(walk, name, clang_getCursorType(declarator), record);
        return;
    }
    if (is_typedef)
        name = arena_printf(&unit->arena, "*(%s *)0", name);
    for (;;) {
        type = type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                           : clang_getArrayElementType(type);
        if (type.kind == CXType_Invalid)
            break;
        name = arena_printf(&unit->arena, "*%s", name);
    }
    report(walk, arena_printf(&unit->arena, "typeof(%s)", name), clang_getCursorType(record),
           record);
}

static void note_alias(struct unit *unit, CXCursor cursor)
{
    const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    if (type.kind == CXType_Record)
        add_alias(unit->reader->reading, c_keep(&unit->arena, clang_getCursorSpelling(cursor)),
                  c_keep(&unit->arena, clang_getTypeSpelling(
                                           clang_getCursorType(clang_getTypeDeclaration(type)))));
}

/* ---- The walk ---- */

static bool is_wanted(struct walk *walk, CXCursor cursor)
{
    return walk->unit.reader->request->includes ||
           c_place(&walk->unit, cursor).file == walk->wanted;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static enum CXChildVisitResult visit_choice(struct walk *walk, CXCursor cursor)
{
    if (walk->may_be_dead || !c_chooses_at_compile_time(cursor))
        return CXChildVisit_Recurse;
    walk->may_be_dead = true;
    clang_visitChildren(cursor, visit, walk);
    walk->may_be_dead = false;
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct walk *walk = data;
    struct unit *unit = &walk->unit;
    switch (cursor.kind) {
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
        if (!clang_isCursorDefinition(cursor) || !is_wanted(walk, cursor))
            return CXChildVisit_Continue;
        if (c_is_repeat(cursor, parent)) {
            name_by_declarator(walk, cursor, parent);
            return CXChildVisit_Continue;
        }
        const char *name = tagged_name(unit, cursor);
        if (name)
            report(walk, name, clang_getCursorType(cursor), cursor);
        return CXChildVisit_Recurse;
    case CXCursor_TypedefDecl:
        c_note_typedef(unit, cursor);
        if (is_wanted(walk, cursor))
            note_alias(unit, cursor);
        return CXChildVisit_Recurse;
    case CXCursor_FunctionDecl:
        return clang_isCursorDefinition(cursor) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    case CXCursor_FieldDecl:
    case CXCursor_EnumDecl:
        return CXChildVisit_Continue;
    case CXCursor_CallExpr:
        c_find_atomic(unit, cursor, walk->may_be_dead, &walk->pointers);
        return CXChildVisit_Recurse;
    case CXCursor_UnexposedExpr:
        c_find_atomic(unit, cursor, walk->may_be_dead, &walk->pointers);
        return visit_choice(walk, cursor);
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_ConditionalOperator:
    case CXCursor_GenericSelectionExpr:
        return visit_choice(walk, cursor);
    default:
        return CXChildVisit_Recurse;
    }
}

/* An error outside every type may still hide a type or an atomic, so it is reported too. */
static void report_other_errors(const struct walk *walk)
{
    const struct unit *unit = &walk->unit;
    struct reading *reading = unit->reader->reading;
    size_t count = 0;
    for (size_t i = 0; i < unit->error_count; i++) {
        const struct refusal *refusal = &unit->errors[i].refusal;
        if (!walk->is_error_shown[i] && !unit->errors[i].concerns_types_only &&
            count++ < MAX_ERRORS_SHOWN)
            reading_add_problem(reading, refusal->place, NULL, "%s", refusal->cause);
    }
    if (count > MAX_ERRORS_SHOWN)
        reading_add_problem(reading, (struct place){unit->main_file->name, 0}, NULL,
                            "and %zu more errors", count - MAX_ERRORS_SHOWN);
}

/* Reports the types of the file called `wanted`, and closes the unit. */
static void finish(struct walk *walk, const char *wanted)
{
    struct unit *unit = &walk->unit;
    walk->wanted = wanted;
    walk->is_error_shown = NEW(&unit->arena, bool, unit->error_count);
    if (!unit->fatal) {
        clang_visitChildren(clang_getTranslationUnitCursor(unit->tree), visit, walk);
        c_follow_pointers(unit, &walk->pointers);
    }
    report_other_errors(walk);
    if (unit->fatal)
        report_refusal(walk, NULL, unit->fatal);
    c_close(unit);
}

/* ---- The inputs ---- */

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    (void)stack;
    struct unit *unit = data;
    const char *name = c_file_of(unit, file)->name;
    if (depth > 0 && !map_get(&unit->reader->includers, name, NULL))
        map_add(&unit->reader->includers, name, NULL, (void *)unit->source);
}

static const char *name_of(struct c_reader *reader, const struct source *source)
{
    return c_name_file(reader, source->real_path, source->name);
}

/* False if the source has errors and there are others, one of which may include it. */
static bool read_alone(struct c_reader *reader, const struct source *source)
{
    struct walk walk = {0};
    c_open(&walk.unit, reader, source, NULL);
    if (reader->sources->count > 1) {
        if (walk.unit.fatal || walk.unit.error_count > 0) {
            c_close(&walk.unit);
            return false;
        }
        clang_getInclusions(walk.unit.tree, note_inclusion, &walk.unit);
    }
    finish(&walk, name_of(reader, source));
    return true;
}

/* Many a library's headers compile only after one another, or only through a main one. */
static void read_in_context(struct c_reader *reader, const struct source *source)
{
    const char *name = name_of(reader, source);
    const struct source *includer = map_get(&reader->includers, name, NULL);
    if (includer)
        reading_add_problem(reader->reading, (struct place){name, 0}, NULL,
                            "it does not compile alone, so it is read as %s includes it",
                            includer->name)
            ->kind = PROBLEM_NOTE;
    struct walk walk = {0};
    c_open(&walk.unit, reader, includer ? includer : source, NULL);
    finish(&walk, name);
}

static void *read_target(void *data)
{
    struct c_reader *reader = data;
    const struct sources *sources = reader->sources;
    bool *is_read = NEW(&reader->reading->arena, bool, sources->count);
    for (size_t i = 0; i < sources->count; i++)
        name_of(reader, &sources->items[i]);
    for (size_t i = 0; i < sources->count; i++)
        is_read[i] = read_alone(reader, &sources->items[i]);
    for (size_t i = 0; i < sources->count; i++)
        if (!is_read[i])
            read_in_context(reader, &sources->items[i]);
    map_free(&reader->includers);
    map_free(&reader->file_names);
    table_free(&reader->records);
    table_free(&reader->reported);
    return NULL;
}

/* Targets share nothing that changes, so each has a thread. */
void c_read(const struct c_request *request, struct reading *readings, size_t reading_count)
{
    struct sources sources;
    sources_init(&sources, request, readings, reading_count);
    struct c_reader *readers = NEW(&sources.arena, struct c_reader, reading_count);
    pthread_t *threads = NEW(&sources.arena, pthread_t, reading_count);

    /* Making an index sets up libclang's globals, so that comes before any thread. */
    for (size_t i = 0; i < reading_count; i++)
        readers[i] =
            (struct c_reader){request, &sources, &readings[i], .index = clang_createIndex(0, 0)};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (size_t i = 0; i < reading_count; i++)
        if (pthread_create(&threads[i], &attributes, read_target, &readers[i]) != 0)
            out_of_memory();
    pthread_attr_destroy(&attributes);

    for (size_t i = 0; i < reading_count; i++) {
        pthread_join(threads[i], NULL);
        clang_disposeIndex(readers[i].index);
    }
    sources_free(&sources);
}
