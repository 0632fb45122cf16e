/* Byte pictures. The layout engine draws them, and each is checked against real addresses. */
#include "stress/alignment/probe.h"

#include <typelayout.h>
#include <waitgroup.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __clang__
#define RULES TYPELAYOUT_CLANG
#else
#define RULES TYPELAYOUT_GCC
#endif

/* One letter for each byte, by the field's name, and a bar at each multiple of 8. */
static void draw(const typelayout_type_t *type, const void *object)
{
    for (uint64_t byte = 0; byte < 16; byte++) {
        const uint64_t offset = byte - (uintptr_t)object % 8;
        char letter = offset < type->size ? '.' : ' ';
        for (size_t i = 0; i < type->field_count; i++)
            if (offset - type->fields[i].offset < type->fields[i].size)
                letter = type->fields[i].member.name[0];
        printf("%s%c", byte % 8 ? "" : "|", letter);
    }
    putchar('|');
}

/* A struct of a 32-bit and a 64-bit field, whose 64-bit one must lie where `wide` really is. */
static const typelayout_type_t *pair(typelayout_t *layout, const typelayout_member_t members[2],
                                     unsigned pack, const void *object, const void *wide)
{
    const typelayout_type_t *const type =
        typelayout_struct(layout, members, 2, &(typelayout_attributes_t){.pack = pack});
    uint64_t offset;
    if (!type || !typelayout_find(type, "W", &offset) ||
        (const char *)object + offset != (const char *)wide) {
        fputs("probe: the layout engine disagrees with the real address\n", stderr);
        exit(EXIT_FAILURE);
    }
    return type;
}

void show_slots(void)
{
    static _Alignas(8) waitgroup_t groups[2];
    typelayout_t *const layout = typelayout_new(typelayout_host(), RULES);
    const typelayout_member_t word = {.name = "W",
                                      .type = typelayout_primitive(layout, TYPELAYOUT_INT64)};
    const typelayout_member_t semaphore = {.name = "s",
                                           .type = typelayout_primitive(layout, TYPELAYOUT_INT32)};
    for (int i = 0; i < 2; i++) {
        const waitgroup_t *const group = &groups[i];
        const unsigned first = waitgroup_slots(group).word;
        const typelayout_member_t members[] = {first ? semaphore : word, first ? word : semaphore};
        printf("   %zu-bit  %#14" PRIxPTR " = %u mod 8   ", 8 * sizeof(void *), (uintptr_t)group,
               (unsigned)((uintptr_t)group % 8));
        draw(pair(layout, members, 4, group, &group->state1[first]), group);
        printf("   the word is state1[%u..%u]\n", first, first + 1);
    }
    typelayout_free(layout);
}

static void show_alternative(typelayout_t *layout, const char *source,
                             const typelayout_type_t *type, const void *object, const void *wide)
{
    const typelayout_member_t members[] = {
        {.name = "i", .type = typelayout_primitive(layout, TYPELAYOUT_INT32)},
        {.name = "W", .type = type},
    };
    printf("   %zu-bit  %-46s", 8 * sizeof(void *), source);
    draw(pair(layout, members, 0, object, wide), object);
    printf("   %s\n", (uintptr_t)wide % 8 ? "MISALIGNED" : "aligned");
}

void show_alternatives(void)
{
    static _Alignas(8) struct {
        int id;
        uint64_t word;
    } plain;
    static _Alignas(8) struct {
        int id;
        struct {
            _Atomic uint64_t word;
        } group;
    } wrapped;

    typelayout_t *const layout = typelayout_new(typelayout_host(), RULES);
    const typelayout_type_t *const word = typelayout_primitive(layout, TYPELAYOUT_INT64);
    const typelayout_member_t lone = {.name = "word", .type = typelayout_atomic(layout, word)};
    show_alternative(layout, "{ int i; uint64_t W; }", word, &plain, &plain.word);
    show_alternative(layout, "{ int i; struct { _Atomic uint64_t w; } W; }",
                     typelayout_struct(layout, &lone, 1, NULL), &wrapped, &wrapped.group);
    typelayout_free(layout);
}
