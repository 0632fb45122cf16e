#include "tests/layout/go/fixture.h"

TEST(untyped_integers_have_512_bits)
{
    assert_length("", "1 << 511 >> 508", 8);
    assert_length("", "(1<<200 + 5) % (1 << 100)", 5);
    assert_length("", "-(-1 >> 1000)", 1);
    assert_no_length("", "1 << 512 >> 510", "constant overflows its type (untyped int)");
    assert_no_length("", "1 << (1 << 40)", "shift count");
    assert_no_length("", "1 << -1", "shift count");
}

TEST(division_truncates_only_between_integers)
{
    assert_length("", "7 / 2 * 2", 6);
    assert_length("", "7 / 2.0 * 2", 7);
    assert_length("", "'a' / 2", 48);
    assert_length("", "int(7) / 2.0 * 2", 6);
    assert_length("const f float64 = 7", "int(f / 2 * 2)", 7);
    assert_length("", "7.0 << 1 / 4 * 4", 12);
    assert_no_length("", "1 / 0.0", "division by zero");
    assert_no_length("", "7.0 % 2", "needs integers");
}

TEST(a_complement_depends_on_the_type_and_the_target)
{
    assert_length("", "^-4", 3);
    assert_length("type Flags uint16", "^Flags(1)", 65534);
    assert_length_on("amd64", "", "32 << (^uintptr(0) >> 63)", 64);
    assert_length_on("arm", "", "32 << (^uintptr(0) >> 63)", 32);
}

TEST(a_typed_constant_stays_within_its_type)
{
    assert_no_length("", "uint8(200) + 100", "constant overflows its type (uint8)");
    assert_no_length("", "-uint(1)", "constant overflows its type (uint)");
    assert_no_length("", "int(2.5)", "constant is not an integer");
    assert_no_length("", "int(float32(1e39))", "overflows its floating-point type");
    assert_no_length("", "int(float64(1i))", "does not suit its type");
}

TEST(a_typed_float_is_rounded_at_every_step)
{
    assert_length("", "int(float32(1<<24) + 1 + 1 - 1<<24)", 0);
    assert_length("", "int(float64(1<<24) + 1 + 1 - 1<<24)", 2);
}

TEST(strings_concatenate_and_convert)
{
    assert_length("type S string; const s S = \"ab\"", "len(s + \"c\" + s)", 5);
    assert_length("", "len(string('é') + string(rune(-1)))", 5);
}

TEST(a_string_that_doubles_and_doubles_is_refused_not_built)
{
    assert_has(describe_repeated("const s0 = `a`\n", "const s# = s$ + s$\n", 100,
                                 "type T struct{ a [len(s100)]byte }"),
               "constant string is too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untyped_integers_have_512_bits),
        cmocka_unit_test(division_truncates_only_between_integers),
        cmocka_unit_test(a_complement_depends_on_the_type_and_the_target),
        cmocka_unit_test(a_typed_constant_stays_within_its_type),
        cmocka_unit_test(a_typed_float_is_rounded_at_every_step),
        cmocka_unit_test(strings_concatenate_and_convert),
        cmocka_unit_test(a_string_that_doubles_and_doubles_is_refused_not_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
