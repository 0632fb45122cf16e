#include "tests/layout/go/fixture.h"

TEST(the_shallowest_field_of_a_name_wins)
{
    assert_length("type Deep struct{ x [1]byte }; type A struct{ Deep }\n"
                  "type B struct{ x [2]byte }; var v struct{ A; *B }",
                  "len(v.x)", 2);
}

TEST(a_search_through_a_cycle_of_pointers_ends)
{
    assert_no_length("type A struct{ *B }; type B struct{ *A }; var v A", "len(v.x)",
                     "x is not a field");
    assert_no_length("type G[T any] struct{ *G[[]T] }; var v G[int]", "len(v.x)",
                     "too many instances");
}

TEST(a_field_of_an_instance_has_the_type_of_the_argument)
{
    assert_length("type G[T any] struct{ x [2]T }; var v G[int16]", "unsafe.Sizeof(v.x)", 4);
}

TEST(an_unexported_field_of_another_package_hides_nothing)
{
    assert_length("import \"sync/atomic\"; type Own struct{ v [3]byte }\n"
                  "var both struct{ atomic.Int64; Own }",
                  "unsafe.Sizeof(both.v)", 3);
}

TEST(a_promoted_field_that_a_method_may_hide_is_refused)
{
#define IN "type In struct{ x [3]byte }; type Mid struct{ In }\n"
    static const char *const hiders[] = {
        IN "func (*Mid) x() {}; var v Mid",
        IN "type M = Mid; func (M) x() {}; var v *Mid",
        IN "type N int; func (N) x() {}; var v struct{ Mid; *N }",
        IN "type I interface{ x() }; var v struct{ Mid; I }",
    };
    for (size_t i = 0; i < sizeof hiders / sizeof *hiders; i++)
        assert_no_length(hiders[i], "unsafe.Sizeof(v.x)", "a method may hide");
    assert_length(hiders[0], "unsafe.Sizeof(v.In.x)", 3);
    assert_length(IN "func (Mid) y() {}; var v Mid", "unsafe.Sizeof(v.x)", 3);
    assert_length(IN "var v struct{ In; error }", "unsafe.Sizeof(v.x)", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shallowest_field_of_a_name_wins),
        cmocka_unit_test(a_search_through_a_cycle_of_pointers_ends),
        cmocka_unit_test(a_field_of_an_instance_has_the_type_of_the_argument),
        cmocka_unit_test(an_unexported_field_of_another_package_hides_nothing),
        cmocka_unit_test(a_promoted_field_that_a_method_may_hide_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
