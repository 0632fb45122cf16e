#include "tests/layout/go/fixture.h"

TEST(functions_of_every_shape_are_passed_over)
{
    assert_reads("func a()\n"
                 "func b() struct{ x int } { type Local struct{}; return b() }\n"
                 "func (r *G[T]) c(f func() interface{}) (n int, err error) { /* } */ }\n"
                 "func d[T interface{ ~int }](x ...T) func() []T { return nil }\n"
                 "type T struct{ x bool }",
                 "T 1/1 x@0\n");
}

TEST(declarations_come_alone_or_in_groups_and_a_blank_name_declares_nothing)
{
    assert_reads("type (); var (); const ()\ntype ( A struct{}; _ struct{}\n B = struct{ x A } )",
                 "A 0/1\nB 0/1 x@0\n");
}

TEST(a_constant_repeats_the_type_and_the_expressions_before_it)
{
    const char *group = "const ( a, b uint8 = iota, iota * 10; _, _\n\n c, d; e = 300; f )";
    assert_length(group, "c + d", 22);
    assert_length(group, "^d", 235);
    assert_length(group, "f", 300);
    assert_length("const a = iota; const b = iota", "b", 0);
    assert_no_length("const ( a = 1; b, c )", "c", "constant c has no value");
}

TEST(variables_that_share_one_call_do_not_take_its_type)
{
    assert_length("var a, b = int8(1), 2.0", "unsafe.Sizeof(a) + unsafe.Sizeof(b)", 9);
    assert_no_length("var m map[int]int; var v, ok = m[0]", "unsafe.Sizeof(ok)",
                     "cannot infer the type of ok");
}

TEST(type_parameters_are_told_from_an_array_length)
{
    static const char *const parameters[] = {
        "P any",      "P *C,",      "P *struct{}", "P *C | ~int", "P []int",
        "P ~int | C", "P ([]int)",  "P (C),",      "P [2]int",    "P interface{ M() }",
        "P func()",   "P <-chan C", "P ([]C) | C", "P *[]C | C",
    };
    for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++) {
        char text[128];
        snprintf(text, sizeof text, "type C int; type G[%s] [3]P", parameters[i]);
        assert_length(text, "len(G[C]{})", 3);
    }
    assert_length("const P, C = 2, 3; type A [P * C]byte", "len(A{})", 6);
    assert_length("const C = 3; type P int; type A [P(C)]byte", "len(A{})", 3);
    assert_length("type A [len([4]int{})]byte", "len(A{})", 4);
    assert_length("const P = 5; type A [P]byte", "len(A{})", 5);
}

TEST(a_syntax_error_costs_only_its_own_declaration)
{
    assert_reads("type A struct{ a int }\n"
                 "type B struct{ b int c }\n"
                 "type C struct{ c bool } junk\n"
                 "type D struct{ d bool }\n",
                 "A 8/8 a@0\nD 1/1 d@0\n"
                 "x.go:2 -: syntax error: expected the end of the line but found c\n"
                 "x.go:3 -: syntax error: expected the end of the line but found junk\n");
}

TEST(a_name_that_a_syntax_error_took_points_at_that_error)
{
    assert_reports("type A struct{ 1 }\ntype B struct{ a A }",
                   "x.go:2 B: undefined: A (x.go:1: syntax error: expected a name but found a");
}

TEST(an_unclosed_body_is_blamed_where_it_opens)
{
    assert_reads("\nfunc f() {\n\n", "x.go:2 -: syntax error: this bracket is never closed\n");
}

TEST(a_file_starts_with_a_package_clause)
{
    struct reading reading;
    read_text(&reading, "amd64", "type T struct{}", strlen("type T struct{}"));
    assert_is(describe(&reading), "x.go:1 -: syntax error: expected package but found type\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_of_every_shape_are_passed_over),
        cmocka_unit_test(declarations_come_alone_or_in_groups_and_a_blank_name_declares_nothing),
        cmocka_unit_test(a_constant_repeats_the_type_and_the_expressions_before_it),
        cmocka_unit_test(variables_that_share_one_call_do_not_take_its_type),
        cmocka_unit_test(type_parameters_are_told_from_an_array_length),
        cmocka_unit_test(a_syntax_error_costs_only_its_own_declaration),
        cmocka_unit_test(a_name_that_a_syntax_error_took_points_at_that_error),
        cmocka_unit_test(an_unclosed_body_is_blamed_where_it_opens),
        cmocka_unit_test(a_file_starts_with_a_package_clause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
