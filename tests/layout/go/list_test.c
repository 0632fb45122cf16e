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

TEST(a_foreign_target_has_cgo_files_if_and_only_if_the_host_has)
{
    need_go();
    write_file("cgo/a.go", "package cgo\nimport \"C\"\ntype T struct{}");
    write_file("cgo/b.go", "package cgo");
    unsetenv("CGO_ENABLED");
    char *on_host = DESCRIBE(typelayout_host()->goarch, "./cgo");
    assert_is(DESCRIBE("mips", "./cgo"), on_host);
    free(on_host);
    setenv("CGO_ENABLED", "0", 1);
    assert_is(DESCRIBE("mips", "./cgo"), "");
}

TEST(wasm_gets_a_system_that_it_has)
{
    need_go();
    write_file("web/a_js.go", "package web; type T struct{}");
    unsetenv("GOOS");
    assert_is(DESCRIBE("wasm", "./web"), "example.com/m/web.T 0/1\n");
    setenv("GOOS", "linux", 1);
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
        cmocka_unit_test(a_foreign_target_has_cgo_files_if_and_only_if_the_host_has),
        cmocka_unit_test(wasm_gets_a_system_that_it_has),
        cmocka_unit_test(a_pattern_that_matches_nothing_is_a_problem_even_beside_one_that_does),
        cmocka_unit_test(a_failure_of_go_is_passed_on_as_one_line),
        cmocka_unit_test(a_pattern_says_that_it_needs_go),
    };
    return cmocka_run_group_tests(tests, enter_module, leave_module);
}
