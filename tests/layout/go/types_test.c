#include "tests/layout/go/fixture.h"

TEST(an_instance_is_laid_out_with_its_arguments)
{
    assert_reports("type Pair[A, B any] struct{ a A; b B }; type Flip[A, B any] Pair[B, A]\n"
                   "type T Flip[Pair[int8, int16], [3]byte]",
                   "T 8/2 a@0 b@4\n");
}

TEST(a_generic_alias_is_its_definition)
{
    assert_reads("type Row[E any] = [3]E; type T struct{ a Row[Row[int16]] }", "T 18/2 a@0\n");
}

TEST(an_argument_that_is_only_pointed_to_needs_no_layout)
{
    assert_reads("import (\"C\"; \"sync/atomic\")\n"
                 "type Node struct{ next atomic.Pointer[Node]; c atomic.Pointer[C.int] }",
                 "Node 16/8 next@0 c@8\n");
}

TEST(the_arguments_must_match_the_parameters)
{
    assert_reports("type G[A, B any] []A; type T struct{ g G[int] }",
                   "wrong number of type arguments for G: 1 instead of 2");
    assert_reports("type G[A any] []A; type T struct{ g G }",
                   "generic type G needs type arguments");
}

TEST(equal_instances_are_laid_out_once)
{
    assert_has(describe_repeated("type G0[E any] [1]E\n",
                                 "type G#[E any] struct{ a G$[E]; b G$[E] }\n", 40,
                                 "type T G40[byte]"),
               "T 1099511627776/1 a@0 b@549755813888\n");
}

TEST(instances_that_multiply_are_refused_and_later_types_are_still_read)
{
    char *description = describe_repeated(
        "type G0[E any] [0]E\n", "type G#[E any] [unsafe.Sizeof(G$[[]E]{})]G$[*E]\n", 60,
        "type Bomb struct{ g G60[int] }; type After struct{ g G1[int] }");
    assert_non_null(strstr(description, "After 0/8 g@0\n"));
    assert_has(description, "Bomb: generic types expand to too many instances");
}

TEST(instances_that_grow_without_end_are_refused)
{
    assert_reports("type G[E any] struct{ g G[[2]E] }; type T G[int]",
                   typelayout_strerror(TYPELAYOUT_TOO_DEEP));
    assert_reports("type A[E any] = A[[]E]; type T A[int]", "T: definitions are nested");
}

TEST(a_definition_that_leads_back_to_itself_is_refused)
{
    assert_reports("type A B; type B A", "A: recursive type: A depends on itself");
    assert_reports("type A = B; type B = A", "A: recursive type: A depends on itself");
}

TEST(an_array_length_is_a_constant_that_an_int_holds)
{
    assert_length("", "2.0", 2);
    assert_no_length("", "2.5", "array length is not an integer constant");
    assert_no_length("", "float64(2)", "array length is not an integer constant");
    assert_no_length("var n = 2", "n", "array length is not an integer constant");
    assert_no_length("", "-1", "array length is negative");
    assert_no_length("", "...", "only in a composite literal");
    assert_has(describe_array("386", "", "1 << 31"), "array length is too large for an int");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instance_is_laid_out_with_its_arguments),
        cmocka_unit_test(a_generic_alias_is_its_definition),
        cmocka_unit_test(an_argument_that_is_only_pointed_to_needs_no_layout),
        cmocka_unit_test(the_arguments_must_match_the_parameters),
        cmocka_unit_test(equal_instances_are_laid_out_once),
        cmocka_unit_test(instances_that_multiply_are_refused_and_later_types_are_still_read),
        cmocka_unit_test(instances_that_grow_without_end_are_refused),
        cmocka_unit_test(a_definition_that_leads_back_to_itself_is_refused),
        cmocka_unit_test(an_array_length_is_a_constant_that_an_int_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
