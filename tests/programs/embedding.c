/* The layout engine predicts where a waitgroup_t lies in many enclosing structs, and so which
 * slots it gets; real addresses must agree. It needs no cmocka, so it runs on every target. */
#include "layout/align.h"

#include <typelayout.h>
#include <waitgroup.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define RULES TYPELAYOUT_CLANG
#else
#define RULES TYPELAYOUT_GCC
#endif

static typelayout_t *layout;
static int passed, failed, at_residue_4;

/* A leading field: an array of some primitive. */
struct lead {
    typelayout_kind_t kind;
    unsigned length;
};

static const typelayout_type_t *array_of(struct lead lead)
{
    return typelayout_array(layout, typelayout_primitive(layout, lead.kind), lead.length);
}

/* struct { first; struct { second; waitgroup_t group; char tail; } inner[2]; } */
static uint64_t predict_offset(struct lead first, struct lead second, unsigned pack, unsigned index)
{
    const typelayout_attributes_t attributes = {.pack = pack};
    const typelayout_member_t words = {.name = "state1",
                                       .type = array_of((struct lead){TYPELAYOUT_INT32, 3})};
    const typelayout_member_t inner_members[] = {
        {.name = "second", .type = array_of(second)},
        {.name = "group", .type = typelayout_struct(layout, &words, 1, NULL)},
        {.name = "tail", .type = typelayout_primitive(layout, TYPELAYOUT_INT8)},
    };
    const typelayout_type_t *const inner = typelayout_struct(layout, inner_members, 3, &attributes);
    const typelayout_member_t outer_members[] = {
        {.name = "first", .type = array_of(first)},
        {.name = "inner", .type = typelayout_array(layout, inner, 2)},
    };
    const typelayout_type_t *const outer = typelayout_struct(layout, outer_members, 2, &attributes);
    uint64_t offset;
    if (!outer || !typelayout_find(outer, "inner.group", &offset))
        return UINT64_MAX;
    return offset + index * inner->size;
}

static void compare(const char *name, const void *object, waitgroup_t *group, uint64_t offset)
{
    const unsigned word = (unsigned)align_padding((uintptr_t)object + offset, 8) / 4;
    const waitgroup_slots_t slots = waitgroup_slots(group);
    uint64_t counted;
    waitgroup_add(group, 5);
    memcpy(&counted, &group->state1[word], sizeof counted);

    const bool agrees = (uintptr_t)group - (uintptr_t)object == offset && slots.word == word &&
                        slots.semaphore == (word ? 0 : 2) && counted == UINT64_C(5) << 32;
    if (!agrees)
        printf("mismatch in %s\n", name);
    passed += agrees;
    failed += !agrees;
    at_residue_4 += word == 1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define EMBED(pack, A, a_kind, a_length, B, b_kind, b_length)                                      \
    {                                                                                              \
        static struct {                                                                            \
            A first[a_length];                                                                     \
            struct {                                                                               \
                B second[b_length];                                                                \
                waitgroup_t group;                                                                 \
                char tail;                                                                         \
            } inner[2];                                                                            \
        } object;                                                                                  \
        for (unsigned i = 0; i < 2; i++)                                                           \
            compare(#A "[" #a_length "], " #B "[" #b_length "], pack " #pack, &object,             \
                    &object.inner[i].group,                                                        \
                    predict_offset((struct lead){TYPELAYOUT_##a_kind, a_length},                   \
                                   (struct lead){TYPELAYOUT_##b_kind, b_length}, pack, i));        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define WITH_EACH_SECOND(...)                                                                      \
    EMBED(__VA_ARGS__, char, INT8, 1)                                                              \
    EMBED(__VA_ARGS__, char, INT8, 5)                                                              \
    EMBED(__VA_ARGS__, short, INT16, 3)                                                            \
    EMBED(__VA_ARGS__, int, INT32, 1)                                                              \
    EMBED(__VA_ARGS__, long, WORD, 1)                                                              \
    EMBED(__VA_ARGS__, void *, POINTER, 3)                                                         \
    EMBED(__VA_ARGS__, long long, INT64, 1)                                                        \
    EMBED(__VA_ARGS__, double, FLOAT64, 1)                                                         \
    EMBED(__VA_ARGS__, long double, LONG_DOUBLE, 1)

#define WITH_EACH_PAIR(pack)                                                                       \
    WITH_EACH_SECOND(pack, char, INT8, 1)                                                          \
    WITH_EACH_SECOND(pack, short, INT16, 3)                                                        \
    WITH_EACH_SECOND(pack, int, INT32, 3)                                                          \
    WITH_EACH_SECOND(pack, void *, POINTER, 1)                                                     \
    WITH_EACH_SECOND(pack, long long, INT64, 1)                                                    \
    WITH_EACH_SECOND(pack, long double, LONG_DOUBLE, 1)

static void compare_natural(void)
{
    WITH_EACH_PAIR(0);
}

#pragma pack(push, 4)
static void compare_packed(void)
{
    WITH_EACH_PAIR(4);
}
#pragma pack(pop)

int main(void)
{
    layout = typelayout_new(typelayout_host(), RULES);
    compare_natural();
    compare_packed();
    typelayout_free(layout);
    printf("%d of the groups are at 4 mod 8\nembedding: %d passed, %d failed\n", at_residue_4,
           passed, failed);
    return failed == 0 && at_residue_4 > 0 && at_residue_4 < passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
