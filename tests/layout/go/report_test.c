#include "tests/layout/go/fixture.h"

TEST(every_name_of_a_struct_is_reported_in_source_order_and_no_other_type)
{
    assert_reads("type B A; type A struct{ x bool }; type C = A; type P *A; type Row [n]A",
                 "B 1/1 x@0\nA 1/1 x@0\nC 1/1 x@0\n");
}

TEST(a_name_for_a_cgo_type_is_a_problem_only_if_it_may_be_a_struct)
{
    assert_reads("import \"C\"; type Code C.int; type Mode = C.enum_mode; type Stat C.struct_stat",
                 "x.go:1 Stat: C.struct_stat is defined by cgo, not in Go source\n");
}

TEST(a_generic_struct_is_reported_if_all_its_instances_are_alike)
{
    assert_reads("type List[E any] struct{ ok bool; items []E }", "List 32/8 ok@0 items@8\n");
}

TEST(a_generic_struct_whose_instances_differ_is_no_error)
{
    assert_reads("type Box[E any] struct{ item [0]E }", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_of_a_struct_is_reported_in_source_order_and_no_other_type),
        cmocka_unit_test(a_name_for_a_cgo_type_is_a_problem_only_if_it_may_be_a_struct),
        cmocka_unit_test(a_generic_struct_is_reported_if_all_its_instances_are_alike),
        cmocka_unit_test(a_generic_struct_whose_instances_differ_is_no_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
