#include "tests/layout/build.h"

static void go_primitives_follow_the_word_on_every_goarch(void **state)
{
    (void)state;
    for (size_t i = 0; typelayout_target_at(i); i++) {
        const typelayout_target_t *target = typelayout_target_at(i);
        if (!target->goarch)
            continue;
        typelayout_t *layout = layout_for(target->goarch, TYPELAYOUT_GO);
        const uint64_t word = target->word_size;
        assert_shape(OF(WORD), word, word);
        assert_shape(OF(INT64), 8, word);
        assert_shape(OF(COMPLEX64), 8, 4);
        assert_shape(OF(COMPLEX128), 16, word);
        assert_shape(OF(STRING), 2 * word, word);
        assert_shape(OF(INTERFACE), 2 * word, word);
        assert_shape(OF(SLICE), 3 * word, word);
        typelayout_free(layout);
    }
}

static void each_language_refuses_what_only_the_other_has(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("arm", TYPELAYOUT_GO);
    assert_refused(OF(LONG_DOUBLE), UNSUPPORTED);
    assert_refused(ATOMIC(OF(INT64)), UNSUPPORTED);
    assert_refused(UNION(FIELD("a", OF(INT8))), UNSUPPORTED);
    assert_refused(STRUCT(BITS("a", OF(INT8), 1)), UNSUPPORTED);
    typelayout_free(layout);

    layout = layout_for("arm", TYPELAYOUT_GCC);
    assert_refused(OF(SLICE), UNSUPPORTED);
    assert_refused(OF(INT128), UNSUPPORTED);
    assert_refused(OF(STRUCT), UNSUPPORTED);
    assert_refused(EMPTY_WITH(.align64 = true), UNSUPPORTED);
    typelayout_free(layout);
}

static void sizes_stop_at_the_compilers_limit_and_never_wrap(void **state)
{
    (void)state;
    static const struct {
        const char *target;
        typelayout_rules_t rules;
        uint64_t largest;
    } limits[] = {
        {"386", TYPELAYOUT_GO, INT32_MAX},
        {"amd64", TYPELAYOUT_GO, (UINT64_C(1) << 50) - 1},
        {"386", TYPELAYOUT_GCC, INT32_MAX},
        {"amd64", TYPELAYOUT_GCC, INT64_MAX},
    };
    for (size_t i = 0; i < COUNT(limits); i++) {
        typelayout_t *layout = layout_for(limits[i].target, limits[i].rules);
        const typelayout_type_t *huge = ARRAY(OF(INT8), limits[i].largest);
        assert_shape(huge, limits[i].largest, 1);
        assert_refused(ARRAY(OF(INT8), limits[i].largest + 1), TOO_LARGE);
        assert_refused(ARRAY(OF(INT64), UINT64_C(1) << 61), TOO_LARGE);
        assert_refused(STRUCT(FIELD("a", huge), FIELD("b", huge), FIELD("c", huge)), TOO_LARGE);
        assert_refused(STRUCT(FIELD("a", OF(INT16)), FIELD("b", ARRAY(OF(INT8), huge->size - 2))),
                       TOO_LARGE);
        assert_shape(ARRAY(EMPTY, UINT64_MAX), 0, 1);
        typelayout_free(layout);
    }
}

static void nesting_stops_at_the_stated_depth(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GO);
    const typelayout_type_t *type = OF(INT32);
    for (int i = 0; i < TYPELAYOUT_MAX_DEPTH; i++)
        type = i % 2 ? ARRAY(type, 1) : STRUCT(FIELD("a", type));
    assert_shape(type, 4, 4);
    assert_refused(ARRAY(type, 1), TOO_DEEP);
    assert_refused(STRUCT(FIELD("a", type)), TOO_DEEP);
    typelayout_free(layout);
}

static void the_first_error_survives_a_whole_expression(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    assert_refused(STRUCT(FIELD("a", ARRAY(ATOMIC(typelayout_aligned(layout, OF(INT8), 3)), 2))),
                   BAD_ALIGNMENT);
    typelayout_free(layout);

    layout = NULL;
    assert_refused(STRUCT(FIELD("a", ARRAY(OF(INT8), 2))), UNSUPPORTED);
}

static void a_type_of_another_layout_is_refused(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    typelayout_t *other = layout_for("386", TYPELAYOUT_GCC);
    assert_refused(ARRAY(typelayout_primitive(other, TYPELAYOUT_WORD), 2), MISMATCH);
    typelayout_free(other);
    typelayout_free(layout);
}

static void clang_pads_an_atomic_and_gcc_does_not(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    assert_shape(ATOMIC(STRUCT(FIELD("a", ARRAY(OF(INT8), 3)))), 3, 1);
    typelayout_free(layout);
    layout = layout_for("amd64", TYPELAYOUT_CLANG);
    assert_shape(ATOMIC(STRUCT(FIELD("a", ARRAY(OF(INT8), 3)))), 4, 4);
    typelayout_free(layout);
}

static void gcc_does_not_align_an_array_for_its_atomic_elements(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_type_t *pair = ATOMIC(STRUCT(FIELD("a", OF(INT32)), FIELD("b", OF(INT32))));
    assert_shape(pair, 8, 8);
    assert_shape(ARRAY(pair, 2), 16, 4);
    assert_refused(ARRAY(typelayout_aligned(layout, OF(INT32), 8), 2), BAD_ALIGNMENT);
    typelayout_free(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(go_primitives_follow_the_word_on_every_goarch),
        cmocka_unit_test(each_language_refuses_what_only_the_other_has),
        cmocka_unit_test(sizes_stop_at_the_compilers_limit_and_never_wrap),
        cmocka_unit_test(nesting_stops_at_the_stated_depth),
        cmocka_unit_test(the_first_error_survives_a_whole_expression),
        cmocka_unit_test(a_type_of_another_layout_is_refused),
        cmocka_unit_test(clang_pads_an_atomic_and_gcc_does_not),
        cmocka_unit_test(gcc_does_not_align_an_array_for_its_atomic_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
