/* The names that no file declares: the universe, and package unsafe. */
#include "layout/go/resolver.h"

enum { WORD = 1 }; /* stands for the bits of the target's word */

static const struct {
    const char *name;
    enum go_kind kind;
    typelayout_kind_t primitive;
    unsigned bits;
} basics[] = {
    [GO_UNTYPED_INT] = {"untyped int", GO_KIND_INT, TYPELAYOUT_WORD, 0},
    [GO_UNTYPED_RUNE] = {"untyped rune", GO_KIND_INT, TYPELAYOUT_INT32, 0},
    [GO_UNTYPED_FLOAT] = {"untyped float", GO_KIND_FLOAT, TYPELAYOUT_FLOAT64, 0},
    [GO_UNTYPED_COMPLEX] = {"untyped complex", GO_KIND_COMPLEX, TYPELAYOUT_COMPLEX128, 0},
    [GO_BASIC_INT] = {"int", GO_KIND_INT, TYPELAYOUT_WORD, WORD},
    [GO_BASIC_INT32] = {"int32", GO_KIND_INT, TYPELAYOUT_INT32, 32},
    [GO_BASIC_FLOAT64] = {"float64", GO_KIND_FLOAT, TYPELAYOUT_FLOAT64, 64},
    [GO_BASIC_COMPLEX128] = {"complex128", GO_KIND_COMPLEX, TYPELAYOUT_COMPLEX128, 128},
    [GO_BASIC_FLOAT32] = {"float32", GO_KIND_FLOAT, TYPELAYOUT_FLOAT32, 32},
    [GO_BASIC_COMPLEX64] = {"complex64", GO_KIND_COMPLEX, TYPELAYOUT_COMPLEX64, 64},
    [GO_BASIC_UINT8] = {"uint8", GO_KIND_UINT, TYPELAYOUT_INT8, 8},
    [GO_BASIC_UINTPTR] = {"uintptr", GO_KIND_UINT, TYPELAYOUT_WORD, WORD},
    [GO_BASIC_BOOL] = {"bool", GO_KIND_BOOL, TYPELAYOUT_BOOL, 0},
    [GO_BASIC_STRING] = {"string", GO_KIND_STRING, TYPELAYOUT_STRING, 0},
    [GO_BASIC_UNSAFE_POINTER] = {"unsafe.Pointer", GO_KIND_POINTER, TYPELAYOUT_POINTER, 0},
    {"int8", GO_KIND_INT, TYPELAYOUT_INT8, 8},
    {"int16", GO_KIND_INT, TYPELAYOUT_INT16, 16},
    {"int64", GO_KIND_INT, TYPELAYOUT_INT64, 64},
    {"rune", GO_KIND_INT, TYPELAYOUT_INT32, 32},
    {"byte", GO_KIND_UINT, TYPELAYOUT_INT8, 8},
    {"uint", GO_KIND_UINT, TYPELAYOUT_WORD, WORD},
    {"uint16", GO_KIND_UINT, TYPELAYOUT_INT16, 16},
    {"uint32", GO_KIND_UINT, TYPELAYOUT_INT32, 32},
    {"uint64", GO_KIND_UINT, TYPELAYOUT_INT64, 64},
    {"any", GO_KIND_INTERFACE, TYPELAYOUT_INTERFACE, 0},
    {"comparable", GO_KIND_INTERFACE, TYPELAYOUT_INTERFACE, 0},
    {"error", GO_KIND_INTERFACE, TYPELAYOUT_INTERFACE, 0},
};

static void predeclare(struct go_resolver *r, const char *name, struct go_operand operand)
{
    map_add(&r->predeclared, NULL, name, (void *)go_operand(r, operand));
}

void go_predeclare(struct go_resolver *r)
{
    const size_t count = sizeof basics / sizeof *basics;
    const unsigned word_bits = 8 * r->loader->reading->target->word_size;
    r->basics = NEW(&r->arena, struct go_type, count);
    for (size_t i = 0; i < count; i++) {
        r->basics[i] = (struct go_type){
            .kind = basics[i].kind,
            .primitive = basics[i].primitive,
            .bits = basics[i].bits == WORD ? word_bits : basics[i].bits,
            .name = basics[i].name,
        };
        predeclare(r, basics[i].name,
                   (struct go_operand){.mode = GO_MODE_TYPE, .type = &r->basics[i]});
    }
    for (const struct go_builtin *builtin = go_builtins; builtin->name; builtin++)
        predeclare(r, builtin->name,
                   (struct go_operand){.mode = GO_MODE_BUILTIN, .builtin = builtin});
    predeclare(r, "true", (struct go_operand){.type = &r->basics[GO_BASIC_BOOL]});
    predeclare(r, "false", (struct go_operand){.type = &r->basics[GO_BASIC_BOOL]});
    predeclare(r, "nil", (struct go_operand){.type = &r->basics[GO_BASIC_UNSAFE_POINTER]});
}

const struct go_operand *go_predeclared(const struct go_resolver *r, const char *name)
{
    return map_get(&r->predeclared, NULL, name);
}

/* enum go_basic lists the default types in the order of the untyped ones. */
struct go_type *go_default_type(struct go_resolver *r, struct go_type *type)
{
    return go_is_untyped(type) ? &r->basics[GO_BASIC_INT + (type - r->basics)] : type;
}
