#include "tests/layout/go/fixture.h"

TEST(len_and_cap_are_constant_for_arrays_and_pointers_to_them)
{
    assert_length("var a [3][5]int; var p = &a", "len(a) + cap(p) + len(p[0])", 11);
    assert_no_length("var s []int", "len(s)", "array length is not an integer constant");
}

TEST(len_needs_no_layout_of_the_elements)
{
    assert_length("import \"C\"; var a [3]C.int", "len(a)", 3);
}

TEST(min_and_max_take_the_widest_kind)
{
    assert_length("", "min(7, 3, 5) + max(2)", 5);
    assert_length("", "max(3, 1.5) / 2 * 2", 3);
    assert_length("", "len(max(\"b\", \"aaa\")) + len(min(\"cc\" + \"c\", \"cc\"))", 3);
    assert_no_length("const s = `0123456789012345678901234567890`", "len(min(s + s, s + s + s))",
                     "cannot order strings");
}

TEST(complex_constants_come_apart)
{
    assert_length("", "real((1 + 2i) * (3 - 1i)) + imag(complex(8, 4) / 2)", 7);
    assert_length("var f float32", "unsafe.Sizeof(complex(f, 1)) + unsafe.Sizeof(real(1i))", 16);
}

TEST(sizeof_and_alignof_follow_the_target)
{
    const char *length = "10*unsafe.Sizeof(\"\") + unsafe.Alignof(int64(0))";
    assert_length_on("amd64", "", length, 168);
    assert_length_on("386", "", length, 84);
}

TEST(an_untyped_constant_has_the_size_of_its_default_type)
{
    assert_length("", "unsafe.Sizeof('a') + unsafe.Sizeof(1i) + unsafe.Sizeof(1 < 2)", 21);
}

TEST(new_make_and_append_have_the_types_of_their_arguments)
{
    assert_length("", "unsafe.Sizeof(*new([3]int16))", 6);
    assert_length("", "unsafe.Sizeof(append(make([]int16, 1), 2)[0])", 2);
}

TEST(offsetof_counts_from_the_struct_that_is_selected_from)
{
    const char *types = "type In struct{ a, b int32 }; type Out struct{ x int64; In }\n"
                        "type Far struct{ *In }; var out Out";
    assert_length(types, "unsafe.Offsetof(out.b)", 12);
    assert_length(types, "unsafe.Offsetof(out.In.b)", 4);
    assert_length(types, "unsafe.Offsetof((&out).In)", 8);
    assert_no_length(types, "unsafe.Offsetof(Far{}.b)", "b is embedded through a pointer");
    assert_no_length(types, "unsafe.Offsetof(out)", "needs a field");
}

TEST(a_wrong_number_of_arguments_is_refused)
{
    assert_no_length("", "len()", "wrong number of arguments for len");
    assert_no_length("", "unsafe.Sizeof(1, 2)", "wrong number of arguments for unsafe.Sizeof");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(len_and_cap_are_constant_for_arrays_and_pointers_to_them),
        cmocka_unit_test(len_needs_no_layout_of_the_elements),
        cmocka_unit_test(min_and_max_take_the_widest_kind),
        cmocka_unit_test(complex_constants_come_apart),
        cmocka_unit_test(sizeof_and_alignof_follow_the_target),
        cmocka_unit_test(an_untyped_constant_has_the_size_of_its_default_type),
        cmocka_unit_test(new_make_and_append_have_the_types_of_their_arguments),
        cmocka_unit_test(offsetof_counts_from_the_struct_that_is_selected_from),
        cmocka_unit_test(a_wrong_number_of_arguments_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
