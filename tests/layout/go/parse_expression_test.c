#include "tests/layout/go/fixture.h"

TEST(operators_bind_as_in_go_not_as_in_c)
{
    assert_length("", "1 + 1<<3", 9);
    assert_length("", "2 + 7&1", 3);
    assert_length("", "4 | 1 - 1", 4);
    assert_length("", "20 - 5 - 3*2/4", 14);
    assert_length("", "- -3 * +2", 6);
}

TEST(a_literal_with_an_ellipsis_is_as_long_as_its_highest_index)
{
    assert_length("", "len([...]int{})", 0);
    assert_length("", "len([...][]int{{1, 2}, {3: 4}, f(5, 6)[7:8],\n})", 3);
    assert_length("const k = 4", "len([...]string{\"a\", 2 * k: \"b\", \",\", 3: `:`})", 10);
}

TEST(any_initializer_is_accepted)
{
    assert_reads("var a = func(x int) int { return x }(1)\n"
                 "var b, c = m[k].(*T).f[1:2:3], g[int, []T](xs...)\n"
                 "var d = &map[string]struct{ x int }{\"a\": {1}}\n"
                 "var e = (<-chan int)(nil) == nil && !<-ch || (func())(nil) != nil\n"
                 "var f = []func(){func() {}}[:]\n",
                 "");
}

TEST(a_long_sum_does_not_count_as_nesting)
{
    assert_is(describe_repeated("type T struct{ a [0", " + 1", 20000, "]byte }"),
              "T 20000/1 a@0\n");
}

TEST(nesting_past_the_limit_is_refused)
{
    assert_has(describe_repeated("const c = ", "(", 100000, ""), "nested more than 1000 deep");
    assert_has(describe_repeated("const c = ", "^", 100000, ""), "nested more than 1000 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_go_not_as_in_c),
        cmocka_unit_test(a_literal_with_an_ellipsis_is_as_long_as_its_highest_index),
        cmocka_unit_test(any_initializer_is_accepted),
        cmocka_unit_test(a_long_sum_does_not_count_as_nesting),
        cmocka_unit_test(nesting_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
