/* Constants that libclang may have got wrong: those that rest on an error, or that measure a type
 * which gcc lays out otherwise than clang. */
#include "layout/c/unit.h"

struct constant_check {
    struct unit *unit;
    const struct refusal *refusal;
};

/* An enumerator may count on from any before it, so its whole enum is checked, once. */
static const struct refusal *check_enum_of(struct unit *unit, CXCursor enumerator)
{
    const CXCursor cursor = clang_getCursorSemanticParent(enumerator);
    struct decl *decl = c_decl(unit, cursor);
    if (!decl->is_checked && unit->depth < MAX_RECURSION) {
        decl->is_checked = true;
        unit->depth++;
        const struct refusal *error = c_error_in(unit, cursor);
        decl->bad_constant = error ? error : c_check_constants(unit, cursor);
        unit->depth--;
    }
    return decl->bad_constant;
}

/* libclang computes sizeof, _Alignof and offsetof by clang's rules. */
static const struct refusal *check_measured(struct unit *unit, CXCursor operand)
{
    const CXType type = clang_getCursorType(operand);
    if (!c_is_gcc(unit) || clang_Type_getSizeOf(type) < 0)
        return NULL;
    const struct c_type measured = c_convert(unit, type, operand);
    if (measured.refusal)
        return measured.refusal == &c_circular ? NULL : measured.refusal;
    if (!measured.differs)
        return NULL;
    return c_refusal(
        unit, operand,
        arena_printf(&unit->arena,
                     "a constant measures '%s', which gcc lays out otherwise than libclang",
                     c_keep(&unit->arena, clang_getTypeSpelling(type))));
}

static enum CXChildVisitResult check_constant(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct constant_check *check = data;
    if (clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_EnumConstantDecl)
        return CXChildVisit_Continue;
    const CXCursor referenced = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_DeclRefExpr && referenced.kind == CXCursor_EnumConstantDecl)
        check->refusal = check_enum_of(check->unit, referenced);
    else if (clang_isExpression(parent.kind))
        check->refusal = check_measured(check->unit, cursor);
    return check->refusal ? CXChildVisit_Break : CXChildVisit_Recurse;
}

const struct refusal *c_check_constants(struct unit *unit, CXCursor cursor)
{
    struct constant_check check = {unit, NULL};
    clang_visitChildren(cursor, check_constant, &check);
    return check.refusal;
}
