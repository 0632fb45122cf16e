/* packed, aligned and #pragma pack, and where gcc takes them otherwise than clang. */
#include "layout/c/unit.h"

struct survey {
    struct unit *unit;
    struct position start, name; /* of the declaration */
    struct attribute_pair result;
    bool has_alignment;
    bool has_early_alignment; /* written before the name */
    bool inherits_alignment;
};

bool c_is_pragma(struct unit *unit, CXCursor attribute)
{
    return attribute.kind == CXCursor_UnexposedAttr && !c_place(unit, attribute).file;
}

static enum CXChildVisitResult note_attribute(CXCursor cursor, CXCursor owner, CXClientData data)
{
    struct survey *survey = data;
    if (!clang_isAttribute(cursor.kind))
        return CXChildVisit_Continue;
    const struct position at = c_position(survey->unit, clang_getCursorLocation(cursor));
    /* clang carries the attributes of `struct name;` over to the definition. gcc does not. */
    const bool inherited =
        c_is_record(owner) && (at.file != survey->start.file || at.offset < survey->start.offset);

    if (cursor.kind == CXCursor_PackedAttr) {
        survey->result.shadow.packed = true;
        survey->result.own.packed |= !inherited;
    } else if (cursor.kind == CXCursor_AlignedAttr) {
        survey->has_alignment |= !inherited;
        survey->has_early_alignment |= at.offset < survey->name.offset;
        survey->inherits_alignment |= inherited;
    } else if (c_is_pragma(survey->unit, cursor)) {
        survey->result.under_pragma = true;
    }
    return CXChildVisit_Continue;
}

static bool is_anonymous_member(struct unit *unit, CXCursor cursor)
{
    return cursor.kind == CXCursor_FieldDecl && !clang_Cursor_isBitField(cursor) &&
           !*c_keep(&unit->arena, clang_getCursorSpelling(cursor));
}

/* Of several alignments clang takes the largest. So does gcc on a field, but on a type it takes the
 * last, and before an anonymous member it heeds only _Alignas. */
static const struct refusal *read_alignments(struct unit *unit, CXCursor cursor,
                                             struct attribute_pair *pair)
{
    const bool anonymous = is_anonymous_member(unit, cursor);
    struct alignment_text text = {.rest = c_print(unit, cursor)};
    while (c_next_alignment(&text)) {
        uint64_t align;
        const struct refusal *refusal = c_evaluate_alignment(unit, &text, cursor, &align);
        if (refusal)
            return refusal;
        if (align > pair->shadow.align)
            pair->shadow.align = align;
        if ((cursor.kind != CXCursor_FieldDecl || align > pair->own.align) &&
            (text.is_keyword || !anonymous))
            pair->own.align = align;
    }
    return text.expression ? NULL : c_refusal(unit, cursor, "libclang does not show its alignment");
}

/* In `int *__attribute__((aligned(2))) p`, gcc lowers the pointer's alignment. The same attribute
 * before the star does nothing, and libclang shows the two alike. */
static bool may_lower_pointer(const struct survey *survey, CXCursor cursor)
{
    return cursor.kind == CXCursor_FieldDecl && survey->has_early_alignment &&
           clang_getCursorType(cursor).kind == CXType_Pointer &&
           survey->result.own.align < survey->unit->reader->reading->target->word_size;
}

struct attribute_pair c_attributes(struct unit *unit, CXCursor cursor)
{
    if (!clang_Cursor_hasAttrs(cursor))
        return (struct attribute_pair){0};
    struct survey survey = {
        .unit = unit,
        .start = c_position(unit, clang_getRangeStart(clang_getCursorExtent(cursor))),
        .name = c_position(unit, clang_getCursorLocation(cursor)),
    };
    clang_visitChildren(cursor, note_attribute, &survey);

    struct attribute_pair *pair = &survey.result;
    if (survey.has_alignment)
        pair->refusal = read_alignments(unit, cursor, pair);
    if (survey.inherits_alignment)
        pair->shadow.align = (uint64_t)clang_Type_getAlignOf(clang_getCursorType(cursor));
    if (pair->own.packed && is_anonymous_member(unit, cursor))
        pair->own.packed = false;

    if (!c_is_gcc(unit))
        pair->own = pair->shadow;
    else if (!pair->refusal && may_lower_pointer(&survey, cursor))
        pair->refusal = c_refusal(unit, cursor,
                                  "gcc may take this aligned attribute as lowering the pointer's "
                                  "alignment; write it after the name or on a typedef");
    return *pair;
}
