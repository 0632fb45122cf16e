/* Finds the fields that are used as 64-bit atomics.
 *
 * From each atomic operation it traces the pointer operand back to a field: through casts, macros,
 * pointer variables and the parameters of functions defined in the same translation unit. */
#include <stdlib.h>
#include <string.h>

#include "layout/c/unit.h"

/* ---- Expressions ---- */

struct operands {
    CXCursor items[3];
    unsigned count; /* may be more than the items hold */
};

static enum CXChildVisitResult add_operand(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct operands *operands = data;
    if (clang_isExpression(cursor.kind) && operands->count++ < 3)
        operands->items[operands->count - 1] = cursor;
    return CXChildVisit_Continue;
}

static struct operands operands_of(CXCursor expression)
{
    struct operands operands = {.count = 0};
    clang_visitChildren(expression, add_operand, &operands);
    return operands;
}

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool is_array(CXCursor expression)
{
    return clang_getArrayElementType(type_of(expression)).kind != CXType_Invalid;
}

static bool is_pointer(CXCursor cursor)
{
    return type_of(cursor).kind == CXType_Pointer;
}

static long long pointee_size(CXCursor expression)
{
    const CXType pointee = clang_getPointeeType(type_of(expression));
    return pointee.kind == CXType_Void ? 1 : clang_Type_getSizeOf(pointee);
}

/* Strips parentheses and casts. An implicit cast is an unexposed expression of one operand. */
static CXCursor bare(CXCursor expression)
{
    while (expression.kind == CXCursor_ParenExpr || expression.kind == CXCursor_CStyleCastExpr ||
           expression.kind == CXCursor_UnexposedExpr) {
        /* A cast to typeof(x) has x as an operand too, before the one that is cast. */
        const struct operands operands = operands_of(expression);
        if (operands.count != 1 &&
            (operands.count != 2 || expression.kind != CXCursor_CStyleCastExpr))
            break;
        expression = operands.items[operands.count - 1];
    }
    return expression;
}

/* The expression's value if it is a constant that is not negative; otherwise -1. */
static long long constant_value(CXCursor expression)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return -1;
    const long long value = clang_EvalResult_getKind(result) == CXEval_Int
                                ? clang_EvalResult_getAsLongLong(result)
                                : -1;
    clang_EvalResult_dispose(result);
    return value < 0 ? -1 : value;
}

/* ---- From an operand to a field ---- */

struct tracer {
    struct unit *unit;
    struct pointers *pointers;
    bool trusts_casts; /* so that a field of under 8 bytes counts, with the bytes after it */
    unsigned depth;
};

/* The array that a subscript indexes; a null cursor if it indexes a pointer. */
static CXCursor indexed_array(CXCursor subscript)
{
    const struct operands operands = operands_of(subscript);
    const CXCursor base = operands.count == 2 ? bare(operands.items[0]) : subscript;
    return operands.count == 2 && is_array(base) ? base : clang_getNullCursor();
}

/* Marks `member`, a member expression, in the outermost object that it is seen to be part of: in
 * `p->a[i].b`, that is a.b of *p. Other objects of a's type are not touched. */
static void mark_member(struct tracer tracer, CXCursor member, const char *index)
{
    struct unit *unit = tracer.unit;
    const long long size = clang_Type_getSizeOf(type_of(member));
    if (!tracer.trusts_casts && (*index || (size > 0 && size < 8)))
        return;

    const char *path = NULL;
    CXType record = {.kind = CXType_Invalid};
    for (unsigned depth = 0; member.kind == CXCursor_MemberRefExpr && depth < MAX_RECURSION;
         depth++) {
        const struct operands operands = operands_of(member);
        if (operands.count != 1)
            return;
        const char *name = c_keep(&unit->arena, clang_getCursorSpelling(member));
        if (*name)
            path = path ? arena_printf(&unit->arena, "%s.%s", name, path) : name;

        const CXCursor object = operands.items[0];
        record = is_pointer(object) ? clang_getPointeeType(type_of(object)) : type_of(object);
        if (is_pointer(object))
            break;
        member = bare(object);
        while (member.kind == CXCursor_ArraySubscriptExpr)
            member = bare(indexed_array(member));
    }
    const struct c_type type = c_convert(unit, record, member);
    if (path && !type.refusal)
        typelayout_mark_atomic(unit->reader->reading->layout, type.type,
                               arena_printf(&unit->arena, "%s%s", path, index));
}

static void trace_pointer(struct tracer tracer, CXCursor pointer);

/* `base[index]` or `base + index`. */
static void trace_element(struct tracer tracer, CXCursor base, CXCursor index)
{
    const long long size = pointee_size(base);
    if (size % 8 == 0) {
        trace_pointer(tracer, base);
        return;
    }
    /* Two 32-bit words used as one: which two matters. Code that computes it picks them aligned. */
    const CXCursor array = bare(base);
    const long long constant = constant_value(index);
    if (constant >= 0 && array.kind == CXCursor_MemberRefExpr &&
        clang_Type_getSizeOf(clang_getArrayElementType(type_of(array))) == size)
        mark_member(tracer, array, arena_printf(&tracer.unit->arena, "[%lld]", constant));
}

/* `object` is an expression whose address is taken. */
static void trace_object(struct tracer tracer, CXCursor object)
{
    object = bare(object);
    const struct operands operands = operands_of(object);
    if (object.kind == CXCursor_MemberRefExpr)
        mark_member(tracer, object, "");
    else if (object.kind == CXCursor_ArraySubscriptExpr && operands.count == 2)
        trace_element(tracer, operands.items[0], operands.items[1]);
    else if (object.kind == CXCursor_UnaryOperator && operands.count == 1) /* *pointer */
        trace_pointer(tracer, operands.items[0]);
}

static void trace_variable(struct tracer tracer, CXCursor variable)
{
    struct decl *decl = c_decl(tracer.unit, clang_getCanonicalCursor(variable));
    if (decl->reaches_atomic)
        return;
    decl->reaches_atomic = true;
    struct pointers *pointers = tracer.pointers;
    pointers->items = grow(pointers->items, pointers->count, sizeof(struct decl *));
    pointers->items[pointers->count++] = decl;
}

/* libclang 14 does not name operators, so they are told apart by their types. */
static bool is_address_of(CXCursor unary, CXCursor operand)
{
    return is_pointer(unary) &&
           clang_equalTypes(clang_getPointeeType(type_of(unary)), type_of(operand));
}

static void trace_pointer(struct tracer tracer, CXCursor pointer)
{
    if (tracer.depth++ == MAX_RECURSION)
        return;
    pointer = bare(pointer);
    const struct operands operands = operands_of(pointer);
    const CXCursor first = operands.items[0], second = operands.items[1];

    if (is_array(pointer)) {
        trace_object(tracer, pointer);
    } else if (!is_pointer(pointer)) {
        return;
    } else if (pointer.kind == CXCursor_DeclRefExpr) {
        trace_variable(tracer, clang_getCursorReferenced(pointer));
    } else if (pointer.kind == CXCursor_UnaryOperator && operands.count == 1) {
        if (is_address_of(pointer, first))
            trace_object(tracer, first);
    } else if (pointer.kind == CXCursor_BinaryOperator && operands.count == 2) {
        if (is_pointer(second)) /* an assignment or a comma */
            trace_pointer(tracer, second);
        else
            trace_element(tracer, first, second);
    } else if (pointer.kind == CXCursor_ConditionalOperator && operands.count == 3) {
        trace_pointer(tracer, second);
        trace_pointer(tracer, operands.items[2]);
    }
}

/* ---- Atomic operations ---- */

static bool names_atomic_operation(CXString string)
{
    static const char *const prefixes[] = {"__atomic_", "__c11_atomic_", "__sync_"};
    const char *name = clang_getCString(string);
    bool found = false;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        found |= strncmp(name, prefixes[i], strlen(prefixes[i])) == 0;
    clang_disposeString(string);
    return found;
}

/* An __atomic builtin is a nameless expression. Its first token, which libclang takes from inside
 * any macro, says what it is. */
static bool is_atomic_builtin(const struct unit *unit, CXCursor expression)
{
    const CXSourceLocation start = clang_getCursorLocation(expression);
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit->tree, clang_getRange(start, start), &tokens, &count);
    const bool found =
        count > 0 && names_atomic_operation(clang_getTokenSpelling(unit->tree, tokens[0]));
    clang_disposeTokens(unit->tree, tokens, count);
    return found;
}

bool c_chooses_at_compile_time(CXCursor cursor)
{
    if (cursor.kind == CXCursor_GenericSelectionExpr)
        return true;
    const struct operands operands = operands_of(cursor);
    const unsigned least =
        cursor.kind == CXCursor_UnexposedExpr ? 3 : 1; /* __builtin_choose_expr */
    return operands.count >= least && constant_value(operands.items[0]) >= 0;
}

void c_find_atomic(struct unit *unit, CXCursor expression, bool may_be_dead,
                   struct pointers *pointers)
{
    CXCursor pointer;
    if (expression.kind == CXCursor_CallExpr) {
        if (clang_Cursor_getNumArguments(expression) < 1 ||
            !names_atomic_operation(clang_getCursorSpelling(expression)))
            return;
        pointer = clang_Cursor_getArgument(expression, 0);
    } else {
        const struct operands operands = operands_of(expression);
        if (operands.count < 2 || !is_atomic_builtin(unit, expression))
            return;
        pointer = operands.items[0];
    }
    if (is_pointer(pointer) && pointee_size(pointer) == 8)
        trace_pointer((struct tracer){unit, pointers, !may_be_dead, 0}, pointer);
}

/* ---- Pointer variables ---- */

struct flow {
    struct flow *next;
    CXCursor value;
};

static void add_flow(struct unit *unit, CXCursor variable, CXCursor value)
{
    if (clang_Cursor_isNull(value) || !is_pointer(value))
        return;
    struct decl *decl = c_decl(unit, clang_getCanonicalCursor(variable));
    struct flow *flow = NEW(&unit->arena, struct flow, 1);
    *flow = (struct flow){decl->flows, value};
    decl->flows = flow;
}

static enum CXChildVisitResult note_flows(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct unit *unit = data;
    if (cursor.kind == CXCursor_VarDecl) {
        add_flow(unit, cursor, clang_Cursor_getVarDeclInitializer(cursor));
    } else if (cursor.kind == CXCursor_BinaryOperator && is_pointer(cursor)) {
        /* Only an assignment leaves its left operand without a cast to its value. */
        const struct operands operands = operands_of(cursor);
        if (operands.count == 2 && operands.items[0].kind == CXCursor_DeclRefExpr)
            add_flow(unit, clang_getCursorReferenced(operands.items[0]), operands.items[1]);
    } else if (cursor.kind == CXCursor_CallExpr) {
        const CXCursor function = clang_getCursorDefinition(cursor);
        for (int i = 0; i < clang_Cursor_getNumArguments(function); i++)
            add_flow(unit, clang_Cursor_getArgument(function, (unsigned)i),
                     clang_Cursor_getArgument(cursor, (unsigned)i));
    }
    return c_is_repeat(cursor, parent) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

void c_follow_pointers(struct unit *unit, struct pointers *pointers)
{
    if (pointers->count > 0)
        clang_visitChildren(clang_getTranslationUnitCursor(unit->tree), note_flows, unit);
    /* The list grows as one variable leads to another. */
    for (size_t i = 0; i < pointers->count; i++)
        for (const struct flow *flow = pointers->items[i]->flows; flow; flow = flow->next)
            trace_pointer((struct tracer){unit, pointers, pointee_size(flow->value) == 8, 0},
                          flow->value);
    free(pointers->items);
}
