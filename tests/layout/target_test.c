#include "tests/layout/build.h"

static void every_name_of_a_target_finds_it(void **state)
{
    (void)state;
    size_t count = 0;
    for (const typelayout_target_t *target; (target = typelayout_target_at(count)); count++) {
        const char *const names[] = {target->goarch, target->triple, target->debian};
        for (size_t i = 0; i < COUNT(names); i++)
            assert_ptr_equal(typelayout_target(names[i]), names[i] ? target : NULL);
    }
    assert_int_equal(count, 15);
    assert_string_equal(typelayout_target("x86_64-pc-linux-gnu")->goarch, "amd64");
    assert_string_equal(typelayout_target("x86-64")->goarch, "amd64");
    assert_string_equal(typelayout_target("i386-linux-gnu")->goarch, "386");
    assert_string_equal(typelayout_target("aarch64")->goarch, "arm64");
}

static void a_triple_with_another_abi_is_unknown(void **state)
{
    (void)state;
    static const char *const names[] = {
        "x86_64-linux-gnux32", "x86_64-w64-mingw32",   "",
        "powerpc64-linux-gnu", "aarch64-apple-darwin", "-linux-gnu"};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_null(typelayout_target(names[i]));
}

static void a_layout_needs_a_target_with_its_language(void **state)
{
    (void)state;
    assert_null(typelayout_new(NULL, TYPELAYOUT_GO));
    assert_null(typelayout_new(typelayout_target("powerpc"), TYPELAYOUT_GO));
    assert_null(typelayout_new(typelayout_target("wasm"), TYPELAYOUT_GCC));
}

static void the_host_is_laid_out_as_this_test_is(void **state)
{
    (void)state;
    struct sample {
        char a;
        long long b;
        void *c;
        long double d;
    };
    typelayout_t *layout = typelayout_new(typelayout_host(), TYPELAYOUT_GCC);
    if (!layout)
        skip();
    const typelayout_type_t *type = STRUCT(FIELD("a", OF(INT8)), FIELD("b", OF(INT64)),
                                           FIELD("c", OF(POINTER)), FIELD("d", OF(LONG_DOUBLE)));
    assert_int_equal(type->size, sizeof(struct sample));
    assert_int_equal(type->align, _Alignof(struct sample));
    assert_int_equal(type->fields[1].offset, offsetof(struct sample, b));
    assert_int_equal(type->fields[3].offset, offsetof(struct sample, d));
    assert_int_equal(typelayout_host()->big_endian, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    typelayout_free(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_of_a_target_finds_it),
        cmocka_unit_test(a_triple_with_another_abi_is_unknown),
        cmocka_unit_test(a_layout_needs_a_target_with_its_language),
        cmocka_unit_test(the_host_is_laid_out_as_this_test_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
