#include "tests/layout/go/fixture.h"

TEST(integers_are_read_in_every_base)
{
    assert_length("", "1_000", 1000);
    assert_length("", "0B1_01 + 0O17 + 0_17 + 0XfE", 289);
}

TEST(floats_and_imaginary_numbers_are_exact)
{
    assert_length("", "0.1 * 30", 3);
    assert_length("", "1e3 + 25E-1*2 + .5e1 + 1. + 010.0", 1021);
    assert_length("", "0x1.8p1 + 0x_1P+4 + 0x.4p2", 20);
    assert_length("", "imag(010i + 0o10i + 0x10i + 1e1i)", 44);
}

TEST(a_malformed_number_is_refused)
{
    static const char *const numbers[] = {"08", "0x", "0b2", "1e", "1.2.3", "12a", "0b1.0"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        assert_no_length("", numbers[i], "malformed number");
    assert_no_length("", "1e99999999999999999999", "too many digits");
}

TEST(a_rune_is_its_code_point)
{
    assert_length("", "'é' + '\\n' + '\\''", 282);
    assert_length("", "'\\377' + '\\xff' + '\\u0100' + '\\U00010000'", 66302);
    assert_no_length("", "'ab'", "malformed rune");
    assert_no_length("", "''", "malformed rune");
    assert_no_length("", "'\\ud800'", "malformed rune");
}

TEST(a_string_is_as_long_as_its_bytes)
{
    assert_length("", "len(\"é\\u00e9\\xe9\\351\\U0001F600\\\\\\\"\")", 12);
    assert_length("", "len(`a\\n\r\nb`)", 5);
    assert_no_length("", "len(\"\\q\")", "malformed escape");
    assert_no_length("", "len(\"\\x1\")", "malformed escape");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_read_in_every_base),
        cmocka_unit_test(floats_and_imaginary_numbers_are_exact),
        cmocka_unit_test(a_malformed_number_is_refused),
        cmocka_unit_test(a_rune_is_its_code_point),
        cmocka_unit_test(a_string_is_as_long_as_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
