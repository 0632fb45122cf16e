#include "tests/layout/go/fixture.h"

static void assert_size_of_variable(const char *initializer, unsigned size)
{
    char text[256];
    snprintf(text, sizeof text,
             "var (m map[int][3]byte; c chan [5]byte; s string; i any; n uint)\n"
             "func f() [7]byte; var v = %s",
             initializer);
    assert_length(text, "unsafe.Sizeof(v)", size);
}

TEST(a_variable_has_the_type_of_its_initializer)
{
    assert_size_of_variable("m[0]", 3);
    assert_size_of_variable("<-c", 5);
    assert_size_of_variable("f()", 7);
    assert_size_of_variable("i.([9]byte)", 9);
    assert_size_of_variable("func() [11]byte { panic(0) }()", 11);
    assert_size_of_variable("*(*[13]byte)(unsafe.Pointer(&n))", 13);
    assert_size_of_variable("s[0]", 1);
    assert_size_of_variable("s[1:]", 16);
    assert_size_of_variable("new([2]int)[:]", 24);
    assert_size_of_variable("1<<n + int16(n)", 2);
    assert_size_of_variable("'a' + 1", 4);
}

TEST(a_type_that_would_need_inference_is_not_guessed)
{
    assert_no_length("type T int8; func id[T any](x T) T; var v = id(1.0)", "unsafe.Sizeof(v)",
                     "cannot infer the type of this expression");
}

TEST(types_and_values_do_not_stand_in_for_each_other)
{
    assert_no_length("", "int", "int is not a value");
    assert_reports("const n = 1; type T struct{ a n }", "n is not a type");
    assert_reports("type T struct{ a int[bool] }", "int is not a generic type");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_has_the_type_of_its_initializer),
        cmocka_unit_test(a_type_that_would_need_inference_is_not_guessed),
        cmocka_unit_test(types_and_values_do_not_stand_in_for_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
