#include "tests/layout/go/module.h"

TEST(a_file_that_imports_only_unsafe_atomic_and_structs_needs_no_go)
{
    write_file("alone/a.go", "package a\n"
                             "import (\"os\"; \"structs\"; \"sync/atomic\"; \"unsafe\")\n"
                             "type T struct{ _ structs.HostLayout; p unsafe.Pointer\n"
                             "               n atomic.Int64; f *os.File }\n"
                             "type U struct{ f os.File }\n");
    assert_is(describe_without_go("alone/a.go"),
              "T 24/8 _@0 p@0 n@8 f@16\n"
              "alone/a.go:5 U: cannot import os: the go command is not on PATH\n");
}

TEST(the_built_in_atomic_types_match_the_installed_ones)
{
    need_go();
    write_file("same/a.go", "package a; import . \"sync/atomic\"\n"
                            "type T struct{ a byte; Bool; Int32; Int64; b byte; Uint32; Uintptr\n"
                            "               Uint64; Pointer[T]; Value; c byte }");
    const char *layout = "T 64/8 a@0 Bool@4 Int32@8 Int64@16 b@24 Uint32@28 Uintptr@32 Uint64@40 "
                         "Pointer@48 Value@52 c@60\n";
    assert_has(describe_without_go("same/a.go"), layout);
    assert_has(DESCRIBE("386", "./same"), layout);
}

TEST(go_list_picks_the_files_for_each_target)
{
    need_go();
    write_file("arch/t.go", "package arch; type T struct{ w word }");
    write_file("arch/w_386.go", "package arch; type word [3]byte");
    write_file("arch/w.go", "//go:build !386\n\npackage arch; type word [5]byte");
    write_file("arch/t_test.go", "package arch; type InTest struct{}");
    assert_is(DESCRIBE("386", "./arch"), "example.com/m/arch.T 3/1 w@0\n");
    assert_is(DESCRIBE("arm64", "./arch"), "example.com/m/arch.T 5/1 w@0\n");
}

TEST(a_file_sees_the_rest_of_its_package_but_reports_only_its_own_types)
{
    need_go();
    write_file("kin/a.go", "package kin; type A struct{ b B; r rune }");
    write_file("kin/b.go", "package kin; type B struct{ x int8 }; type rune int8");
    write_file("kin/a_test.go", "package kin; type T struct{ b B; h helper }");
    write_file("kin/b_test.go", "package kin; type helper int16");
    assert_is(DESCRIBE("amd64", "kin/a.go"), "A 2/1 b@0 r@1\n");
    assert_is(DESCRIBE("amd64", "kin/a_test.go"), "T 4/2 b@0 h@2\n");
}

TEST(a_file_for_another_system_does_not_borrow_from_this_one)
{
    need_go();
    write_file("sys/a_windows.go", "package sys; type A struct{ h handle }");
    write_file("sys/h_windows.go", "package sys; type handle uint64");
    write_file("sys/h_linux.go", "package sys; type handle int32; type L struct{ h handle }");
    assert_has(DESCRIBE("amd64", "sys/a_windows.go"),
               "undefined: handle (only the named files were read: go list leaves one out");
    write_file("sys/any.go", "package sys");
    assert_has(DESCRIBE("amd64", "sys/any.go", "sys/a_windows.go"), "undefined: handle");
    assert_is(DESCRIBE("amd64", "sys/a_windows.go", "sys/h_windows.go"), "A 8/8 h@0\n");
    assert_is(DESCRIBE("amd64", "sys/h_windows.go", "sys/h_linux.go"), "L 4/4 h@0\n");
}

TEST(an_import_goes_by_its_package_clause_not_its_path)
{
    need_go();
    write_file("lib/v2/a.go", "package odd; const N = 3; type E struct{ x int16 }");
    write_file("use/a.go", "package use; import (\"io\"; \"example.com/m/lib/v2\")\n"
                           "type T struct{ a [odd.N]odd.E; r io.Reader }");
    assert_is(DESCRIBE("386", "./use"), "example.com/m/use.T 16/4 a@0 r@8\n");
    assert_is(DESCRIBE("386", "use/a.go"), "T 16/4 a@0 r@8\n");
}

TEST(a_vendored_import_is_followed)
{
    need_go();
    write_file("gopath/src/app/a.go", "package app; import \"dep\"; type T struct{ d dep.D }");
    write_file("gopath/src/app/vendor/dep/d.go", "package dep; type D [3]byte");
    write_file("gopath/src/dep/d.go", "package dep; type D [5]byte");
    char *gopath = must(realpath("gopath", NULL));
    setenv("GOPATH", gopath, 1);
    setenv("GO111MODULE", "off", 1);
    char *description = DESCRIBE("amd64", "app");
    unsetenv("GO111MODULE");
    unsetenv("GOPATH");
    free(gopath);
    assert_is(description, "app.T 3/1 d@0\n");
}

TEST(a_profile_for_the_compiler_does_not_hide_align64)
{
    need_go();
    write_file("pgo/one/default.pgo", "");
    write_file("pgo/one/a.go",
               "package main; import \"sync/atomic\"; type T struct{ atomic.Int64 }");
    write_file("pgo/two/a.go", "package main");
    assert_is(DESCRIBE("386", "./pgo/..."), "example.com/m/pgo/one.T 8/8 Int64@0\n");
}

TEST(a_missing_import_stops_only_the_structs_that_need_it)
{
    need_go();
    write_file("gap/a.go", "package gap; import \"example.com/m/gone\"\n"
                           "type Needs struct{ g gone.G }\ntype Points struct{ g *gone.G }");
    assert_has(DESCRIBE("amd64", "./gap"),
               "example.com/m/gap.Points 8/8 g@0\n"
               "gap/a.go:2 example.com/m/gap.Needs: cannot import example.com/m/gone: ");
}

TEST(cgo_files_are_read)
{
    need_go();
    write_file("cgo/a.go", "package cgo\nimport \"C\"\ntype T struct{ p *C.char }");
    assert_is(DESCRIBE("amd64", "./cgo"), "example.com/m/cgo.T 8/8 p@0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_imports_only_unsafe_atomic_and_structs_needs_no_go),
        cmocka_unit_test(the_built_in_atomic_types_match_the_installed_ones),
        cmocka_unit_test(go_list_picks_the_files_for_each_target),
        cmocka_unit_test(a_file_sees_the_rest_of_its_package_but_reports_only_its_own_types),
        cmocka_unit_test(a_file_for_another_system_does_not_borrow_from_this_one),
        cmocka_unit_test(an_import_goes_by_its_package_clause_not_its_path),
        cmocka_unit_test(a_vendored_import_is_followed),
        cmocka_unit_test(a_profile_for_the_compiler_does_not_hide_align64),
        cmocka_unit_test(a_missing_import_stops_only_the_structs_that_need_it),
        cmocka_unit_test(cgo_files_are_read),
    };
    return cmocka_run_group_tests(tests, enter_module, leave_module);
}
