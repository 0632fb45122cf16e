#include <float.h>

#include "tests/layout/go/fixture.h"
#include "tests/layout/random.h"

enum { ROUNDS = 2000 };

static const struct go_number *number_of(struct go_pool *pool, double value)
{
    struct go_number *number = go_number_new(pool);
    mpq_set_d(number->real, value);
    return number;
}

static void assert_number(const struct go_number *number, double expected)
{
    assert_non_null(number);
    assert_true(mpq_get_d(number->real) == expected);
}

TEST(integer_operators_agree_with_the_machine)
{
    uint64_t seed = 1;
    struct go_pool pool = {0};
    for (int round = 0; round < ROUNDS; round++) {
        const int a = (int)below(&seed, 20001) - 10000;
        const int b = ((int)below(&seed, 201) - 100) | 1;
        const int results[GO_TILDE] = {
            [GO_PLUS] = a + b,  [GO_MINUS] = a - b,   [GO_STAR] = a * b,
            [GO_SLASH] = a / b, [GO_PERCENT] = a % b, [GO_AND] = a & b,
            [GO_OR] = a | b,    [GO_XOR] = a ^ b,     [GO_AND_NOT] = a & ~b,
        };
        for (enum go_token op = GO_LPAREN; op < GO_TILDE; op++)
            if (results[op] != 0)
                assert_number(
                    go_number_apply(&pool, number_of(&pool, a), op, number_of(&pool, b), true),
                    results[op]);
    }
    go_pool_free(&pool);
}

TEST(rounding_agrees_with_the_machine_on_ties_and_subnormals_too)
{
    uint64_t seed = 2;
    struct go_pool pool = {0};
    for (int round = 0; round < ROUNDS; round++) {
        double value = (double)below(&seed, 1U << 27) - 0x1p26;
        for (unsigned halvings = below(&seed, 190); halvings > 0; halvings--)
            value /= 2;
        const volatile float rounded = (float)value;
        assert_number(go_number_round(&pool, number_of(&pool, value), 32), rounded);
    }
    assert_number(go_number_round(&pool, number_of(&pool, FLT_MAX), 32), FLT_MAX);
    assert_null(go_number_round(&pool, number_of(&pool, 0x1.ffffffp127), 32));
    go_pool_free(&pool);
}

TEST(a_type_holds_exactly_its_range)
{
    struct go_pool pool = {0};
    for (int value = -300; value <= 300; value++) {
        const struct go_number *number = number_of(&pool, value);
        assert_int_equal(go_number_fits(number, 8, true), value >= -128 && value <= 127);
        assert_int_equal(go_number_fits(number, 8, false), value >= 0 && value <= 255);
    }
    assert_false(go_number_fits(number_of(&pool, 0.5), 8, true));
    assert_true(go_number_uint64(go_number_of(&pool, UINT64_MAX)) == UINT64_MAX);
    go_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_operators_agree_with_the_machine),
        cmocka_unit_test(rounding_agrees_with_the_machine_on_ties_and_subnormals_too),
        cmocka_unit_test(a_type_holds_exactly_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
