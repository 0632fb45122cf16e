/* Single rules. ci/layout-c checks their combinations against the compilers. */
#include "tests/layout/build.h"

static void go_adds_a_byte_after_an_empty_last_field(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GO);
    assert_shape(STRUCT(FIELD("a", OF(INT64)), FIELD("end", EMPTY)), 16, 8);
    assert_shape(STRUCT(FIELD("start", EMPTY), FIELD("a", OF(INT64))), 8, 8);
    assert_shape(STRUCT(FIELD("a", ARRAY(OF(INT64), 0)), FIELD("end", EMPTY)), 0, 8);
    typelayout_free(layout);
}

static void align64_travels_outwards(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("mips", TYPELAYOUT_GO);
    const typelayout_type_t *typed =
        STRUCT(FIELD("_", EMPTY_WITH(.align64 = true)), FIELD("v", OF(INT64)));
    assert_shape(STRUCT(FIELD("a", OF(INT32)), FIELD("b", ARRAY(typed, 2))), 24, 8);
    typelayout_free(layout);
}

static void padding_is_what_no_field_touches(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_type_t *type = STRUCT(BITS("a", OF(INT32), 3), BITS("b", OF(INT32), 7),
                                           FIELD("c", OF(INT64)), FIELD("d", OF(INT8)));
    assert_int_equal(type->fields[1].bit, 3);
    assert_int_equal(type->fields[1].size, 2);
    assert_int_equal(type->fields[0].padding, 0);
    assert_int_equal(type->fields[1].padding, 6);
    assert_int_equal(type->fields[3].padding, 7);
    assert_int_equal(type->padding, 13);
    assert_int_equal(UNION(FIELD("a", ARRAY(OF(INT8), 9)), FIELD("b", OF(INT64)))->padding, 7);
    typelayout_free(layout);
}

static void a_bit_field_keeps_to_its_unit_unless_packed(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_member_t a = BITS("a", OF(INT32), 30), b = BITS("b", OF(INT32), 4);
    assert_int_equal(STRUCT(a, b)->fields[1].offset, 4);
    assert_int_equal(STRUCT_WITH(.packed = true, a, b)->fields[1].bit, 6);
    assert_int_equal(STRUCT_WITH(.pack = 8, a, b)->fields[1].bit, 6);
    typelayout_free(layout);
}

static void an_unnamed_bit_field_aligns_its_struct_only_on_arm(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    assert_shape(STRUCT(FIELD("a", OF(INT8)), BITS(NULL, OF(INT32), 0), FIELD("b", OF(INT8))), 5,
                 1);
    typelayout_free(layout);
    layout = layout_for("arm64", TYPELAYOUT_GCC);
    assert_shape(STRUCT(FIELD("a", OF(INT8)), BITS(NULL, OF(INT32), 0), FIELD("b", OF(INT8))), 8,
                 4);
    typelayout_free(layout);
}

static void gcc_on_i686_lowers_a_struct_that_fits_an_integer(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("i686", TYPELAYOUT_GCC);
    typelayout_member_t atomic = FIELD("a", ATOMIC(OF(INT64)));
    assert_shape(STRUCT(atomic), 8, 4);
    assert_shape(STRUCT(atomic, FIELD("b", OF(INT32))), 16, 8);
    assert_shape(UNION(atomic, FIELD("b", ARRAY(OF(INT8), 4))), 8, 4);
    assert_shape(UNION(atomic, FIELD("b", ARRAY(OF(INT8), 3))), 8, 8);
    atomic.align = 8;
    assert_shape(STRUCT(atomic), 8, 8);
    typelayout_free(layout);
}

static void offsets_past_2_to_the_61_are_exact(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const uint64_t far = UINT64_C(1) << 62;
    const typelayout_type_t *type = STRUCT(FIELD("a", ARRAY(OF(INT8), far + 1)),
                                           BITS("b", OF(INT32), 3), BITS("c", OF(INT32), 30));
    assert_int_equal(type->fields[1].offset, far + 1);
    assert_int_equal(type->fields[2].offset, far + 4);
    typelayout_free(layout);
}

static void what_c_forbids_is_refused(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_CLANG);
    const typelayout_member_t rest = FIELD("rest", typelayout_flexible_array(layout, OF(INT8)));
    assert_refused(STRUCT(BITS("a", OF(INT8), 9)), BAD_BIT_FIELD);
    assert_refused(STRUCT(rest, FIELD("a", OF(INT8))), BAD_FLEXIBLE);
    assert_refused(STRUCT(BITS("a", OF(FLOAT32), 1)), BAD_BIT_FIELD);
    assert_refused(UNION(rest), BAD_FLEXIBLE);
    assert_refused(STRUCT(BITS("a", OF(INT8), 0)), BAD_BIT_FIELD);
    assert_refused(EMPTY_WITH(.pack = 3), BAD_ALIGNMENT);
    typelayout_free(layout);
}

static void a_path_passes_through_anonymous_members_and_arrays(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_type_t *inner =
        STRUCT(FIELD("id", OF(INT32)), FIELD("words", ARRAY(OF(INT32), 3)));
    const typelayout_type_t *type =
        STRUCT(FIELD("a", OF(INT64)), FIELD(NULL, UNION(FIELD("all", ARRAY(inner, 2)))));
    uint64_t offset;
    assert_ptr_equal(typelayout_find(type, "all.words[2]", &offset), &inner->fields[1]);
    assert_int_equal(offset, 20);
    static const char *const wrong[] = {"",     "al",           "all.",     "a.b",
                                        "a[0]", "all.words[3]", "all[1].id"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_null(typelayout_find(type, wrong[i], NULL));
    typelayout_free(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(go_adds_a_byte_after_an_empty_last_field),
        cmocka_unit_test(align64_travels_outwards),
        cmocka_unit_test(padding_is_what_no_field_touches),
        cmocka_unit_test(a_bit_field_keeps_to_its_unit_unless_packed),
        cmocka_unit_test(an_unnamed_bit_field_aligns_its_struct_only_on_arm),
        cmocka_unit_test(gcc_on_i686_lowers_a_struct_that_fits_an_integer),
        cmocka_unit_test(offsets_past_2_to_the_61_are_exact),
        cmocka_unit_test(what_c_forbids_is_refused),
        cmocka_unit_test(a_path_passes_through_anonymous_members_and_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
