#include "tests/layout/go/fixture.h"

TEST(fields_may_be_grouped_blank_and_tagged)
{
    assert_reads("type T struct {\n a, _,\n b int16 `x:\"}\"`\n c (bool) \"y\" }",
                 "T 8/2 a@0 _@2 b@4 c@6\n");
}

TEST(an_embedded_field_is_named_after_its_type)
{
    assert_reports("import \"sync/atomic\"; type G[A, B any] [1]A; type E int8\n"
                   "type T struct { E; *U; atomic.Int32 `t`; G[int8, E,]; atomic.Pointer[E] }",
                   "T 32/8 E@0 U@8 Int32@16 G@20 Pointer@24\n");
    assert_reports("type T struct { *[]int }", "expected the name of an embedded type");
}

TEST(an_array_field_is_not_taken_for_an_embedded_instance)
{
    assert_reads("const N = 2; type T struct { a [N]int16; b []int }", "T 32/8 a@0 b@8\n");
}

TEST(every_type_literal_is_read)
{
    assert_reads("type T struct { a chan<- <-chan int; b <-chan (chan int); c map[[2]int]func()\n"
                 "d func(int) func() (a, b int); e interface{ M() struct{} }; f **T; g struct{} }",
                 "T 64/8 a@0 b@8 c@16 d@24 e@32 f@48 g@56\n");
}

TEST(nesting_past_the_limit_is_refused)
{
    assert_is(describe_repeated("type T struct{ a ", "*", GO_MAX_NESTING - 2, "int }"),
              "T 8/8 a@0\n");
    assert_has(describe_repeated("type T ", "struct{ a ", 100000, ""),
               "nested more than 1000 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_may_be_grouped_blank_and_tagged),
        cmocka_unit_test(an_embedded_field_is_named_after_its_type),
        cmocka_unit_test(an_array_field_is_not_taken_for_an_embedded_instance),
        cmocka_unit_test(every_type_literal_is_read),
        cmocka_unit_test(nesting_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
