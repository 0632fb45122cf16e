#include "tests/layout/go/module.h"

TEST(a_pattern_is_never_a_flag_or_a_command)
{
    need_go();
    assert_has(DESCRIBE("amd64", "-m"), "-:0 -: -m: ");
    assert_has(DESCRIBE("amd64", "$(touch made); x"), "$(touch made); x");
    assert_int_not_equal(access("made", F_OK), 0);
}

TEST(the_target_overrides_goarch_in_the_environment)
{
    need_go();
    write_file("arch/a_arm.go", "package arch; type T struct{}");
    setenv("GOARCH", "amd64", 1);
    assert_is(DESCRIBE("arm", "./arch"), "example.com/m/arch.T 0/1\n");
    unsetenv("GOARCH");
}

TEST(a_pattern_that_matches_nothing_is_a_problem_even_beside_one_that_does)
{
    need_go();
    write_file("some/a.go", "package some");
    write_file("none/notes.txt", "");
    assert_has(DESCRIBE("amd64", "./some", "./none/..."), "\"./none/...\" matched no packages");
}

TEST(a_failure_of_go_is_passed_on_as_one_line)
{
    need_go();
    write_file("broken/go.mod", "nonsense\n");
    write_file("broken/a.go", "package a; type T struct{ m Missing }");
    char *description = DESCRIBE("amd64", "broken/a.go");
    assert_ptr_equal(strchr(description, '\n'), description + strlen(description) - 1);
    assert_has(description, "go list failed: go: errors parsing go.mod: ");
}

TEST(a_pattern_says_that_it_needs_go)
{
    assert_is(describe_without_go("./..."), "-:0 -: the go command is not on PATH\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_is_never_a_flag_or_a_command),
        cmocka_unit_test(the_target_overrides_goarch_in_the_environment),
        cmocka_unit_test(a_pattern_that_matches_nothing_is_a_problem_even_beside_one_that_does),
        cmocka_unit_test(a_failure_of_go_is_passed_on_as_one_line),
        cmocka_unit_test(a_pattern_says_that_it_needs_go),
    };
    return cmocka_run_group_tests(tests, enter_module, leave_module);
}
