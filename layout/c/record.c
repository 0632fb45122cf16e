/* Structs and unions. */
#include <stdlib.h>
#include <string.h>

#include "layout/c/unit.h"

/* libclang walks a whole record, and all inside it, for each offset that it is asked. Past this
 * much work only the record's size and alignment are compared. */
enum { MAX_OFFSET_WORK = 1 << 16 };

struct field {
    CXCursor cursor;
    typelayout_member_t own, shadow;
};

struct record {
    struct unit *unit;
    CXCursor cursor;
    struct attribute_pair attributes;
    struct field *fields;
    size_t count;
    struct c_type result;
};

/* ---- Fields ---- */

/* libclang spells a type without a tag as "struct (unnamed struct at FILE:LINE:COLUMN)". */
static const char *type_text(struct unit *unit, CXType type)
{
    const char *text = c_keep(&unit->arena, clang_getTypeSpelling(type));
    const char *open = strstr(text, "(unnamed");
    if (!open)
        open = strstr(text, "(anonymous");
    if (!open)
        return text;
    const char *start = open;
    while (start > text && start[-1] != ' ')
        start--;
    const char *close = strstr(open, " at ") ? strchr(strstr(open, " at "), ')') : NULL;
    return arena_printf(&unit->arena, "%.*s{...}%s", (int)(start - text), text,
                        close ? close + 1 : "");
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    struct record *record = data;
    struct unit *unit = record->unit;
    const CXType declared = clang_getCursorType(cursor);
    const struct c_type type = c_convert(unit, declared, cursor);
    const struct attribute_pair attributes = c_attributes(unit, cursor);
    const bool is_bit_field = clang_Cursor_isBitField(cursor);

    record->result.refusal = type.refusal ? type.refusal : attributes.refusal;
    if (!record->result.refusal && (is_bit_field || type.type->element))
        record->result.refusal = c_check_constants(unit, cursor);
    if (record->result.refusal)
        return CXVisit_Break;
    record->result.differs |= type.differs;
    if (record->result.weight <= MAX_OFFSET_WORK)
        record->result.weight += type.weight + 1;

    const char *name = c_keep(&unit->arena, clang_getCursorSpelling(cursor));
    const char *text = type_text(unit, declared);
    struct field field = {
        .cursor = cursor,
        .own.name = *name ? name : NULL,
        .own.tag = reading_field_source(unit->reader->reading, c_place(unit, cursor), text),
        .own.is_bit_field = is_bit_field,
        .own.bit_width = is_bit_field ? (unsigned)clang_getFieldDeclBitWidth(cursor) : 0,
    };
    field.shadow = field.own;
    field.own.type = type.type;
    field.own.align = attributes.own.align;
    field.own.packed = attributes.own.packed;
    field.shadow.type = type.shadow;
    field.shadow.align = attributes.shadow.align;
    field.shadow.packed = attributes.shadow.packed;

    record->fields = grow(record->fields, record->count, sizeof *record->fields);
    record->fields[record->count++] = field;
    return CXVisit_Continue;
}

/* ---- Layout ---- */

static const typelayout_type_t *build(const struct record *record, bool shadow, unsigned pack)
{
    typelayout_t *layout = shadow ? record->unit->shadows : record->unit->reader->reading->layout;
    const struct c_attributes given = shadow ? record->attributes.shadow : record->attributes.own;
    const typelayout_attributes_t attributes = {
        .align = given.align, .pack = pack, .packed = given.packed};
    typelayout_member_t *members = must(calloc(record->count + 1, sizeof *members));
    for (size_t i = 0; i < record->count; i++)
        members[i] = shadow ? record->fields[i].shadow : record->fields[i].own;
    const typelayout_type_t *type =
        record->cursor.kind == CXCursor_UnionDecl
            ? typelayout_union(layout, members, record->count, &attributes)
            : typelayout_struct(layout, members, record->count, &attributes);
    free(members);
    return type;
}

static bool agrees_with_libclang(const struct record *record, const typelayout_type_t *shadow)
{
    const CXType type = clang_getCursorType(record->cursor);
    if ((uint64_t)clang_Type_getSizeOf(type) != shadow->size ||
        (uint64_t)clang_Type_getAlignOf(type) != shadow->align)
        return false;
    if (record->result.weight * record->count > MAX_OFFSET_WORK)
        return true;
    for (size_t i = 0; i < record->count; i++)
        if ((uint64_t)clang_Cursor_getOffsetOfField(record->fields[i].cursor) !=
            8 * shadow->fields[i].offset + shadow->fields[i].bit)
            return false;
    return true;
}

static bool same_layout(const typelayout_type_t *a, const typelayout_type_t *b)
{
    if (a->size != b->size || a->align != b->align || a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (a->fields[i].offset != b->fields[i].offset || a->fields[i].bit != b->fields[i].bit ||
            a->fields[i].size != b->fields[i].size)
            return false;
    return true;
}

/* The type is NULL, with no refusal, if libclang's layout rules this value of the pragma out. */
static struct c_type lay_out_with(const struct record *record, unsigned pack)
{
    struct c_type result = record->result;
    result.shadow = build(record, true, pack);
    if (result.shadow && !agrees_with_libclang(record, result.shadow))
        return record->result;
    result.type = build(record, false, pack);
    result = c_built(record->unit, result, record->cursor);
    result.differs |= !result.refusal && !same_layout(result.type, result.shadow);
    return result;
}

static bool same_field_alignments(const typelayout_type_t *a, const typelayout_type_t *b)
{
    for (size_t i = 0; i < a->field_count; i++)
        if (a->fields[i].align != b->fields[i].align)
            return false;
    return true;
}

/* Tries each value that the pragma may have. Several may explain libclang's layout, and as a rule
 * they then have the same effect. Only where they do not is the true one worth a parse. */
static struct c_type lay_out_under_pragma(const struct record *record)
{
    struct c_type loosest = record->result;
    for (unsigned pack = 16; pack > 0; pack /= 2) {
        const struct c_type candidate = lay_out_with(record, pack);
        if (candidate.refusal)
            return candidate;
        if (!loosest.type)
            loosest = candidate;
        if (!candidate.type)
            continue;
        const bool same = same_layout(loosest.type, candidate.type);
        if (same && same_field_alignments(loosest.type, candidate.type))
            continue;
        const unsigned probed = c_probe_pack(record->unit, record->cursor);
        if (probed)
            return lay_out_with(record, probed);
        if (!same)
            loosest.refusal = c_refusal(record->unit, record->cursor,
                                        "its layout depends on the value of a #pragma pack, which "
                                        "libclang does not reveal here");
    }
    return loosest;
}

static struct c_type lay_out(const struct record *record)
{
    struct c_type result =
        record->attributes.under_pragma ? lay_out_under_pragma(record) : lay_out_with(record, 0);
    if (!result.type && !result.refusal)
        result.refusal = c_refusal(record->unit, record->cursor,
                                   "a flag or an attribute that typelayout does not model changes "
                                   "its layout (such as ms_struct, -fpack-struct, -malign-double)");
    return result;
}

/* What follows `word` and any blanks before it; NULL if it is not there, or `text` is NULL. */
static const char *skip_word(const char *text, const char *word)
{
    if (!text)
        return NULL;
    text += strspn(text, " \t");
    return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

/* clang takes the pragma in force at the opening brace, and gcc the one at the closing brace. */
static bool changes_pack_midway(struct unit *unit, CXCursor cursor)
{
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const struct position start = c_position(unit, clang_getRangeStart(extent));
    const struct position end = c_position(unit, clang_getRangeEnd(extent));
    if (start.file != end.file || !start.file->handle || end.offset < start.offset)
        return false;

    const char *text = c_text(unit, start.file);
    const char *at = text + start.offset, *const stop = text + end.offset;
    bool unpaired = false;
    while ((at = memchr(at, '\n', (size_t)(stop - at)))) {
        at++;
        unpaired ^= skip_word(skip_word(skip_word(at, "#"), "pragma"), "pack") != NULL;
    }
    return unpaired;
}

/* ---- One type for one definition, in however many files it is met ---- */

struct known_record {
    const char *file;
    unsigned offset;
    const char *name;
    const typelayout_type_t *type;
};

static bool is_same_record(const void *item, const void *key)
{
    const struct known_record *a = item, *b = key;
    if (a->file != b->file || a->offset != b->offset || !same_text(a->name, b->name) ||
        !same_layout(a->type, b->type))
        return false;
    for (size_t i = 0; i < a->type->field_count; i++) {
        const typelayout_member_t *x = &a->type->fields[i].member, *y = &b->type->fields[i].member;
        if (!same_text(x->name, y->name) || x->type->is_atomic != y->type->is_atomic ||
            x->type->fields != y->type->fields)
            return false;
    }
    return true;
}

static const typelayout_type_t *intern(struct unit *unit, CXCursor cursor,
                                       const typelayout_type_t *type)
{
    struct c_reader *reader = unit->reader;
    const struct position position = c_position(unit, clang_getCursorLocation(cursor));
    const char *name = c_keep(&unit->arena, clang_getTypeSpelling(clang_getCursorType(cursor)));
    /* The spelling of a record without a name holds the path by which its file was reached. */
    struct known_record key = {position.file->name, position.offset, strchr(name, '(') ? "" : name,
                               type};
    const uint64_t hash = hash_text(hash_number((uintptr_t)key.file, key.offset), key.name);

    struct known_record *known = table_find(&reader->records, hash, is_same_record, &key);
    if (!known) {
        known = NEW(&reader->reading->arena, struct known_record, 1);
        key.name = arena_string(&reader->reading->arena, key.name);
        *known = key;
        table_add(&reader->records, hash, known);
    }
    return known->type;
}

struct c_type c_convert_record(struct unit *unit, CXCursor definition)
{
    struct record record = {unit, definition, .attributes = c_attributes(unit, definition)};
    record.result.refusal = record.attributes.refusal;
    if (c_is_gcc(unit) && changes_pack_midway(unit, definition))
        record.result.refusal = c_refusal(
            unit, definition, "a #pragma pack inside it acts otherwise in gcc than in libclang");
    if (!record.result.refusal)
        clang_Type_visitFields(clang_getCursorType(definition), add_field, &record);

    struct c_type result = record.result.refusal ? record.result : lay_out(&record);
    if (!result.refusal)
        result.type = intern(unit, definition, result.type);
    free(record.fields);
    return result;
}
