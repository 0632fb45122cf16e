/* Shorthand for the engine's tests. Each macro expects a `layout` in scope. */
#ifndef TESTS_LAYOUT_BUILD_H
#define TESTS_LAYOUT_BUILD_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/layout/random.h"
#include "typelayout.h"

#define OF(kind)               typelayout_primitive(layout, TYPELAYOUT_##kind)
#define ARRAY(element, length) typelayout_array(layout, element, length)
#define ATOMIC(type)           typelayout_atomic(layout, type)
#define FIELD(label, of)       ((typelayout_member_t){.name = (label), .type = (of)})
#define BITS(label, of, width)                                                                     \
    ((typelayout_member_t){                                                                        \
        .name = (label), .type = (of), .is_bit_field = true, .bit_width = (width)})
#define MEMBERS(...)                                                                               \
    (typelayout_member_t[]){__VA_ARGS__}, COUNT(((typelayout_member_t[]){__VA_ARGS__}))
#define STRUCT(...) typelayout_struct(layout, MEMBERS(__VA_ARGS__), NULL)
#define UNION(...)  typelayout_union(layout, MEMBERS(__VA_ARGS__), NULL)
#define STRUCT_WITH(attribute, ...)                                                                \
    typelayout_struct(layout, MEMBERS(__VA_ARGS__), &(typelayout_attributes_t){attribute})
#define EMPTY_WITH(attribute)                                                                      \
    typelayout_struct(layout, NULL, 0, &(typelayout_attributes_t){attribute})
#define EMPTY typelayout_struct(layout, NULL, 0, NULL)

#define assert_shape(type, bytes, alignment)                                                       \
    do {                                                                                           \
        const typelayout_type_t *shaped = (type);                                                  \
        assert_non_null(shaped);                                                                   \
        assert_int_equal(shaped->size, bytes);                                                     \
        assert_int_equal(shaped->align, alignment);                                                \
    } while (0)

#define assert_refused(type, error)                                                                \
    do {                                                                                           \
        assert_null(type);                                                                         \
        assert_int_equal(typelayout_error(layout), TYPELAYOUT_##error);                            \
    } while (0)

static inline typelayout_t *layout_for(const char *target, typelayout_rules_t rules)
{
    typelayout_t *layout = typelayout_new(typelayout_target(target), rules);
    assert_non_null(layout);
    return layout;
}

#endif
