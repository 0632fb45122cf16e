#include "tests/layout/go/module.h"

TEST(types_come_in_the_order_of_the_inputs_and_once_each)
{
    need_go();
    write_file("p/b/b.go", "package b; type B struct{}");
    write_file("p/a/a.go", "package a; import _ \"example.com/m/p/b\"; type A struct{}");
    write_file("z/z.go", "package z; type Z struct{}");
    assert_is(DESCRIBE("amd64", "./z", "z/z.go", "./p/...", "./z/../z/z.go", "./p/a"),
              "example.com/m/z.Z 0/1\nZ 0/1\nexample.com/m/p/a.A 0/1\nexample.com/m/p/b.B 0/1\n");
}

TEST(each_target_gets_its_own_answer_from_one_parse)
{
    const char *const input = "two/a.go";
    struct reading readings[2];
    write_file(input, "package a; type T struct{ a [^uint(0) >> 31 & 3]int }");
    reading_init(&readings[0], typelayout_target("amd64"), TYPELAYOUT_GO);
    reading_init(&readings[1], typelayout_target("mips"), TYPELAYOUT_GO);
    go_read(&input, 1, readings, 2);
    assert_is(describe(&readings[0]), "T 24/8 a@0\n");
    assert_is(describe(&readings[1]), "T 4/4 a@0\n");
}

TEST(a_package_may_have_a_name_that_ends_in_go)
{
    need_go();
    write_file("nats.go/a.go", "package nats; type T struct{}");
    assert_is(DESCRIBE("amd64", "./nats.go"), "example.com/m/nats.go.T 0/1\n");
    assert_is(DESCRIBE("amd64", "example.com/m/nats.go"), "example.com/m/nats.go.T 0/1\n");
}

TEST(a_bad_input_does_not_stop_the_others)
{
    write_file("good/a.go", "\xEF\xBB\xBFpackage a\r\ntype Größe struct {\r\n\t長さ int8\r\n}\r\n");
    write_file("good/empty.go", "");
    assert_is(DESCRIBE("amd64", "missing.go", "good/empty.go", "good/a.go"),
              "Größe 1/1 長さ@0\n"
              "missing.go:0 -: cannot read the file: No such file or directory\n"
              "good/empty.go:1 -: syntax error: expected package but found the end of the file\n");
}

TEST(a_package_that_go_cannot_load_is_a_problem)
{
    need_go();
    write_file("only/a_arm.go", "package only");
    assert_has(DESCRIBE("amd64", "./only"), "-:0 -: example.com/m/only: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_come_in_the_order_of_the_inputs_and_once_each),
        cmocka_unit_test(each_target_gets_its_own_answer_from_one_parse),
        cmocka_unit_test(a_package_may_have_a_name_that_ends_in_go),
        cmocka_unit_test(a_bad_input_does_not_stop_the_others),
        cmocka_unit_test(a_package_that_go_cannot_load_is_a_problem),
    };
    return cmocka_run_group_tests(tests, enter_module, leave_module);
}
