/* From libclang's types to the engine's. */
#include "layout/c/unit.h"

const struct refusal c_circular = {.cause = "the type contains itself"};

static struct c_type refuse(struct unit *unit, CXCursor user, const char *cause)
{
    return (struct c_type){.refusal = c_refusal(unit, user, cause)};
}

static struct c_type refuse_type(struct unit *unit, CXCursor user, CXType type, const char *reason)
{
    const char *spelling = c_keep(&unit->arena, clang_getTypeSpelling(type));
    return refuse(unit, user, arena_printf(&unit->arena, "'%s' %s", spelling, reason));
}

static typelayout_t *layout_of(const struct unit *unit)
{
    return unit->reader->reading->layout;
}

struct c_type c_built(struct unit *unit, struct c_type built, CXCursor user)
{
    if (!built.type || !built.shadow) {
        const typelayout_t *failed = built.type ? unit->shadows : layout_of(unit);
        return refuse(unit, user, typelayout_strerror(typelayout_error(failed)));
    }
    built.differs |=
        built.type->size != built.shadow->size || built.type->align != built.shadow->align;
    return built;
}

/* ---- Scalars ---- */

static struct c_type primitive(struct unit *unit, typelayout_kind_t kind, CXCursor user)
{
    return c_built(unit,
                   (struct c_type){.type = typelayout_primitive(layout_of(unit), kind),
                                   .shadow = typelayout_primitive(unit->shadows, kind)},
                   user);
}

/* TYPELAYOUT_OPAQUE if the engine has no such primitive. */
static typelayout_kind_t kind_of(CXType type)
{
    switch (type.kind) {
    case CXType_Bool:
        return TYPELAYOUT_BOOL;
    case CXType_Char_S:
    case CXType_Char_U:
    case CXType_SChar:
    case CXType_UChar:
        return TYPELAYOUT_INT8;
    case CXType_Short:
    case CXType_UShort:
        return TYPELAYOUT_INT16;
    case CXType_Int:
    case CXType_UInt:
        return TYPELAYOUT_INT32;
    case CXType_Long:
    case CXType_ULong:
        return TYPELAYOUT_WORD;
    case CXType_LongLong:
    case CXType_ULongLong:
        return TYPELAYOUT_INT64;
    case CXType_Pointer:
    case CXType_BlockPointer:
        return TYPELAYOUT_POINTER;
    case CXType_Float:
        return TYPELAYOUT_FLOAT32;
    case CXType_Double:
        return TYPELAYOUT_FLOAT64;
    case CXType_LongDouble:
        return TYPELAYOUT_LONG_DOUBLE;
    case CXType_Complex:
        switch (clang_getCanonicalType(clang_getElementType(type)).kind) {
        case CXType_Float:
            return TYPELAYOUT_COMPLEX64;
        case CXType_Double:
            return TYPELAYOUT_COMPLEX128;
        case CXType_LongDouble:
            return TYPELAYOUT_COMPLEX_LONG_DOUBLE;
        default:
            return TYPELAYOUT_OPAQUE;
        }
    default:
        return TYPELAYOUT_OPAQUE;
    }
}

/* Vectors, __float128 and the like take libclang's size and alignment. */
static struct c_type convert_opaque(struct unit *unit, CXType type, CXCursor user)
{
    const long long size = clang_Type_getSizeOf(type), align = clang_Type_getAlignOf(type);
    if (size < 0 || align < 0)
        return refuse_type(unit, user, type, "has no fixed size");
    if (type.kind == CXType_Vector && size == 8 && c_is_gcc(unit) &&
        unit->reader->reading->target == typelayout_target("i686"))
        return refuse_type(unit, user, type, "is aligned by gcc according to its -m flags");
    return c_built(unit,
                   (struct c_type){
                       .type = typelayout_opaque(layout_of(unit), (uint64_t)size, (uint64_t)align),
                       .shadow = typelayout_opaque(unit->shadows, (uint64_t)size, (uint64_t)align),
                   },
                   user);
}

/* ---- Arrays and variants ---- */

enum { CONST = 1, VOLATILE = 2, RESTRICT = 4, ATOMIC = 8 };

static unsigned qualifiers_of(CXType type)
{
    return (clang_isConstQualifiedType(type) ? CONST : 0U) |
           (clang_isVolatileQualifiedType(type) ? VOLATILE : 0U) |
           (clang_isRestrictQualifiedType(type) ? RESTRICT : 0U) |
           (type.kind == CXType_Atomic ? ATOMIC : 0U);
}

/* The qualifiers inside a typedef; none for any other type. */
static unsigned hidden_qualifiers(CXType type)
{
    if (type.kind == CXType_Elaborated)
        type = clang_Type_getNamedType(type);
    if (type.kind != CXType_Typedef)
        return 0;
    return qualifiers_of(
        clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type))));
}

static bool is_realigned(CXType type)
{
    return clang_Type_getAlignOf(type) != clang_Type_getAlignOf(clang_getCanonicalType(type));
}

void c_note_typedef(struct unit *unit, CXCursor cursor)
{
    if (!clang_Cursor_hasAttrs(cursor))
        return;
    const unsigned qualifiers = hidden_qualifiers(clang_getCursorType(cursor));
    if (qualifiers && !(qualifiers & ATOMIC) && is_realigned(clang_getCursorType(cursor)))
        unit->realigned_qualifiers |= qualifiers;
}

static struct c_type convert_atomic(struct unit *unit, CXType type, CXCursor user)
{
    /* To make a volatile typedef _Atomic, clang takes it apart and leaves no trace of it or its
     * alignment. gcc does not. */
    if (c_is_gcc(unit) && qualifiers_of(type) & unit->realigned_qualifiers)
        return refuse_type(unit, user, type,
                           "may come from a typedef whose alignment libclang drops");
    struct c_type result = c_convert(unit, clang_Type_getValueType(type), user);
    if (result.refusal)
        return result;
    result.type = typelayout_atomic(layout_of(unit), result.type);
    result.shadow = typelayout_atomic(unit->shadows, result.shadow);
    return c_built(unit, result, user);
}

/* In an array, gcc drops the alignment of a typedef that has a qualifier inside. It does the same
 * to the T of _Atomic(T), but not to that of _Atomic T, and libclang shows those two alike. */
static struct c_type convert_element(struct unit *unit, CXType type, CXCursor user)
{
    struct c_type element = c_convert(unit, type, user);
    if (element.refusal || !c_is_gcc(unit))
        return element;
    if (hidden_qualifiers(type)) {
        const struct c_type bare = c_convert(unit, clang_getCanonicalType(type), user);
        element.type = bare.type;
        element.refusal = bare.refusal;
    } else if (type.kind == CXType_Atomic) {
        const CXType value = clang_Type_getValueType(type);
        if (is_realigned(value) && clang_Type_getAlignOf(value) != clang_Type_getSizeOf(value))
            return refuse_type(unit, user, type, "is aligned by gcc according to its spelling");
    }
    return element;
}

static const typelayout_type_t *array_of(typelayout_t *layout, const typelayout_type_t *element,
                                         CXType array)
{
    if (array.kind == CXType_IncompleteArray)
        return typelayout_flexible_array(layout, element);
    return typelayout_array(layout, element, (uint64_t)clang_getArraySize(array));
}

static struct c_type convert_array(struct unit *unit, CXType type, CXCursor user)
{
    struct c_type result = convert_element(unit, clang_getArrayElementType(type), user);
    if (result.refusal)
        return result;
    result.type = array_of(layout_of(unit), result.type, type);
    result.shadow = array_of(unit->shadows, result.shadow, type);
    result.weight = 0;
    return c_built(unit, result, user);
}

/* An alignment of 0 leaves that type as it is. */
static struct c_type realign(struct unit *unit, struct c_type result, uint64_t own, uint64_t shadow,
                             CXCursor user)
{
    if (own)
        result.type = typelayout_aligned(layout_of(unit), result.type, own);
    if (shadow)
        result.shadow = typelayout_aligned(unit->shadows, result.shadow, shadow);
    return c_built(unit, result, user);
}

/* Gives the shadow, and the type if it is clang's too, libclang's alignment of `type`. */
static struct c_type align_as_clang(struct unit *unit, struct c_type result, CXType type,
                                    CXCursor user)
{
    const long long align = clang_Type_getAlignOf(type);
    if (!result.shadow || align < 0 || (uint64_t)align == result.shadow->align)
        return result;
    return realign(unit, result, c_is_gcc(unit) ? 0 : (uint64_t)align, (uint64_t)align, user);
}

/* For typeof and other spellings that libclang does not take apart, the canonical type is all there
 * is, and it has lost any typedef's alignment. */
static struct c_type convert_unexposed(struct unit *unit, CXType type, CXCursor user)
{
    const CXType canonical = clang_getCanonicalType(type);
    if (canonical.kind == CXType_Unexposed)
        return convert_opaque(unit, canonical, user);
    const struct c_type result = c_convert(unit, canonical, user);
    const long long align = clang_Type_getAlignOf(type);
    if (!result.shadow || align < 0 || (uint64_t)align == result.shadow->align)
        return result;
    return realign(unit, result, (uint64_t)align, (uint64_t)align, user);
}

/* ---- Declared types ---- */

static struct c_type convert_typedef(struct unit *unit, CXCursor cursor)
{
    const struct c_type result =
        c_convert(unit, clang_getTypedefDeclUnderlyingType(cursor), cursor);
    if (result.refusal)
        return result;
    const struct attribute_pair attributes = c_attributes(unit, cursor);
    const struct refusal *refusal = attributes.refusal;
    if (!refusal && result.type->element)
        refusal = c_check_constants(unit, cursor);
    if (refusal)
        return (struct c_type){.refusal = refusal};
    return realign(unit, result, attributes.own.align, attributes.shadow.align, cursor);
}

/* gcc ignores aligned(N) on an enum. */
static struct c_type convert_enum(struct unit *unit, CXCursor cursor)
{
    return align_as_clang(unit, c_convert(unit, clang_getEnumDeclIntegerType(cursor), cursor),
                          clang_getCursorType(cursor), cursor);
}

static struct c_type convert_declared(struct unit *unit, CXType type, CXCursor user)
{
    const CXCursor cursor = clang_getCursorDefinition(clang_getTypeDeclaration(type));
    if (clang_Cursor_isNull(cursor))
        return refuse_type(unit, user, type, "is incomplete");
    struct decl *decl = c_decl(unit, cursor);
    if (decl->state != UNSEEN)
        return decl->state == DONE ? decl->type : (struct c_type){.refusal = &c_circular};

    decl->state = IN_PROGRESS;
    struct c_type result = {.refusal = c_error_in(unit, cursor)};
    if (!result.refusal)
        result = type.kind == CXType_Typedef ? convert_typedef(unit, cursor)
                 : type.kind == CXType_Enum  ? convert_enum(unit, cursor)
                                             : c_convert_record(unit, cursor);
    decl->type = result;
    decl->state = result.refusal == &c_circular ? UNSEEN : DONE;
    return result;
}

static struct c_type convert(struct unit *unit, CXType type, CXCursor user)
{
    switch (type.kind) {
    case CXType_Typedef:
    case CXType_Enum:
    case CXType_Record:
        return convert_declared(unit, type, user);
    case CXType_Elaborated:
        return convert(unit, clang_Type_getNamedType(type), user);
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
        return convert_array(unit, type, user);
    case CXType_Atomic:
        return convert_atomic(unit, type, user);
    case CXType_Int128:
    case CXType_UInt128: /* on s390x, its alignment depends on the version of clang */
        return align_as_clang(unit, primitive(unit, TYPELAYOUT_INT128, user), type, user);
    case CXType_Auto:
    case CXType_Unexposed:
        return convert_unexposed(unit, type, user);
    default:
        return kind_of(type) == TYPELAYOUT_OPAQUE ? convert_opaque(unit, type, user)
                                                  : primitive(unit, kind_of(type), user);
    }
}

struct c_type c_convert(struct unit *unit, CXType type, CXCursor user)
{
    if (unit->depth == MAX_RECURSION)
        return refuse(unit, user, typelayout_strerror(TYPELAYOUT_TOO_DEEP));
    unit->depth++;
    const struct c_type result = convert(unit, type, user);
    unit->depth--;
    return result;
}
