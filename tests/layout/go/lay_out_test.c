#include "tests/layout/go/fixture.h"

TEST(only_the_atomic_package_has_a_special_align64)
{
    assert_is(describe_declarations("386", "import \"sync/atomic\"; type align64 struct{}\n"
                                           "type Real struct{ a bool; n atomic.Uint64 }\n"
                                           "type Copy struct{ a bool; _ align64; n uint64 }"),
              "align64 0/1\nReal 16/8 a@0 n@8\nCopy 12/4 a@0 _@1 n@4\n");
}

TEST(only_the_structs_package_has_a_special_host_layout)
{
    struct reading reading;
    read_declarations(&reading, "amd64",
                      "import \"structs\"; type T struct{ _ structs.HostLayout; _ HostLayout }\n"
                      "type HostLayout struct{}");
    const typelayout_field_t *fields = reading.types[0].type->fields;
    assert_true(fields[0].member.type->attributes.host_layout);
    assert_false(fields[1].member.type->attributes.host_layout);
    reading_free(&reading);
}

TEST(a_struct_may_point_to_itself_but_not_hold_itself)
{
    assert_reads("type T struct{ p *T; s []T; m map[int]T; f func(T) T; c chan T }",
                 "T 56/8 p@0 s@8 m@32 f@40 c@48\n");
    assert_reads("type A struct{ b [0]B }\ntype B struct{ a A }",
                 "x.go:1 A: recursive type: A depends on itself\n"
                 "x.go:1 B: recursive type: A depends on itself\n");
    assert_reports("type T struct{ a [unsafe.Sizeof(T{})]byte }", "T depends on itself");
}

TEST(a_type_past_the_size_limit_is_refused)
{
    const char *declaration = "type T struct{ a [1 << 30]int64 }";
    assert_is(describe_declarations("amd64", declaration), "T 8589934592/8 a@0\n");
    assert_has(describe_declarations("386", declaration),
               typelayout_strerror(TYPELAYOUT_TOO_LARGE));
}

TEST(structs_nest_as_deep_as_the_engine_allows_in_either_order)
{
    const char *too_deep = typelayout_strerror(TYPELAYOUT_TOO_DEEP);
    const char *upwards = "type T# struct{ a T$ }\n";
    const char *downwards = "type T$ struct{ a T# }\n";
    assert_has(describe_repeated("type T0 int8\n", upwards, 256, ""), "T256 1/1 a@0\n");
    assert_has(describe_repeated("type T0 int8\n", upwards, 257, ""), too_deep);
    assert_has(describe_repeated("", downwards, 300, "type T300 int8"), "T44 1/1 a@0\n");
    assert_has(describe_repeated("", downwards, 300, "type T300 int8"), too_deep);
}

TEST(grouped_fields_do_not_double_the_work_at_each_level)
{
    struct text text;
    fputs("type T ", text_open(&text));
    for (int level = 0; level < 200; level++)
        fputs(level < 100 ? "struct{ a, b " : level == 100 ? "[0]int }" : "}", text.out);
    assert_reads(text_close(&text), "T 0/8 a@0 b@0\n");
    free(text.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_atomic_package_has_a_special_align64),
        cmocka_unit_test(only_the_structs_package_has_a_special_host_layout),
        cmocka_unit_test(a_struct_may_point_to_itself_but_not_hold_itself),
        cmocka_unit_test(a_type_past_the_size_limit_is_refused),
        cmocka_unit_test(structs_nest_as_deep_as_the_engine_allows_in_either_order),
        cmocka_unit_test(grouped_fields_do_not_double_the_work_at_each_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
