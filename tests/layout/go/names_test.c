#include "tests/layout/go/fixture.h"

TEST(a_name_may_be_used_before_it_is_declared)
{
    assert_reads("type T struct{ a [n]E }; const n = m + 1; const m = 2; type E = int16",
                 "T 6/2 a@0\n");
}

TEST(the_nearest_declaration_wins)
{
    assert_reads("type int [3]byte; type T struct{ a int }", "T 3/1 a@0\n");
    assert_length("type E int64; type G[E any] [1]E", "unsafe.Sizeof(G[bool]{})", 1);
    assert_length("const iota = 7; const n = iota", "n", 7);
}

TEST(an_import_may_be_renamed_or_dotted)
{
    assert_reads("import (u \"unsafe\"; a `sync/atomic`); type T struct{ p u.Pointer; n a.Int32 }",
                 "T 16/8 p@0 n@8\n");
    assert_reads(
        "import (. \"unsafe\"; . \"sync/atomic\"); type T struct{ a [Sizeof(Bool{})]Int32 }",
        "T 16/4 a@0\n");
}

TEST(an_import_gives_only_its_exported_names)
{
    assert_reports("import . \"sync/atomic\"; type T struct{ _ align64 }", "undefined: align64");
    assert_reports("import \"sync/atomic\"; type T struct{ _ atomic.align64 }",
                   "undefined: atomic.align64");
}

TEST(a_cgo_type_stops_only_the_structs_that_hold_one)
{
    assert_reads("import \"C\"\n"
                 "type Holds struct{ n C.long }\n"
                 "type Points struct{ p *C.long; s []C.char }\n"
                 "type Outer struct{ h Holds }",
                 "Points 32/8 p@0 s@8\n"
                 "x.go:2 Holds: C.long is defined by cgo, not in Go source\n"
                 "x.go:2 Outer: C.long is defined by cgo, not in Go source\n");
}

TEST(a_name_that_is_missing_or_declared_twice_is_reported_where_it_is_used)
{
    assert_reads("type T struct{\n a Missing }", "x.go:2 T: undefined: Missing\n");
    assert_reads("type T struct{ a os.File }", "x.go:1 T: undefined: os\n");
    assert_reads("const n = 1\nconst n = 2\ntype T struct{ a [n]int }",
                 "x.go:3 T: n is declared more than once, first at x.go:1\n");
}

TEST(a_cycle_of_constants_or_variables_is_refused)
{
    assert_no_length("const a = b; const b = a", "a", "recursive definition: a depends on itself");
    assert_no_length("var v [len(v)]int", "len(v)", "recursive definition: v depends on itself");
}

TEST(a_constant_is_evaluated_once_however_often_it_is_used)
{
    assert_is(describe_repeated("const c0 = 1\n", "const c# = c$ * c$\n", 500,
                                "type T struct{ a [c500]byte }"),
              "T 1/1 a@0\n");
}

TEST(a_chain_past_the_limit_is_refused_and_spoils_nothing_else)
{
    assert_is(
        describe_repeated("const c0 = 1; ", "const c# = c$; ", 1500,
                          "type Far struct{ a [c1500]byte }; type Near struct{ a [c900]byte }"),
        "Near 1/1 a@0\nx.go:1 Far: definitions are nested more than 2000 deep\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_may_be_used_before_it_is_declared),
        cmocka_unit_test(the_nearest_declaration_wins),
        cmocka_unit_test(an_import_may_be_renamed_or_dotted),
        cmocka_unit_test(an_import_gives_only_its_exported_names),
        cmocka_unit_test(a_cgo_type_stops_only_the_structs_that_hold_one),
        cmocka_unit_test(a_name_that_is_missing_or_declared_twice_is_reported_where_it_is_used),
        cmocka_unit_test(a_cycle_of_constants_or_variables_is_refused),
        cmocka_unit_test(a_constant_is_evaluated_once_however_often_it_is_used),
        cmocka_unit_test(a_chain_past_the_limit_is_refused_and_spoils_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
