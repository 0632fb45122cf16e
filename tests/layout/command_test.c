/* Options, exit statuses and the two printers. */
#include "tests/layout/command.h"

static const char loose[] = "typedef struct loose { char a; long b; char c; } loose_t;\n"
                            "struct tight { long long n; int a, b; };\n";

static void the_default_output_is_a_picture_a_table_and_an_order(void **state)
{
    write_file("a.h", loose);
    const struct shell *shell = RUN(X86, I686, "--type", "loose", "a.h");
    assert_int_equal(shell->status, 0);
    assert_string_equal(shell->out,
                        "struct loose  (a.h:1)\n"
                        "\n"
                        "  x86_64-linux-gnu: 24 bytes, aligned to 8, 14 of padding\n"
                        "     0  a....... bbbbbbbb c.......\n"
                        "  i686-linux-gnu: 12 bytes, aligned to 4, 6 of padding\n"
                        "     0  a...bbbb c...\n"
                        "\n"
                        "                     x86_64-linux-gnu       i686-linux-gnu\n"
                        "     field  type    offset  size  pad    offset  size  pad\n"
                        "  a  a      char         0     1   +7         0     1   +3\n"
                        "  b  b      long         8     8              4     4\n"
                        "  c  c      char        16     1   +7         8     1   +3\n"
                        "\n"
                        "a.h:1: warning: struct loose is 24 bytes, could be 16 on x86_64-linux-gnu "
                        "(12 to 8 on i686-linux-gnu); move b to get: b, a, c\n"
                        "\n");
}

static void the_default_targets_are_the_host_and_i386(void **state)
{
    write_file("a.go", "package a\ntype T struct{ n int }\n");
    const struct shell *shell = RUN("a.go");
    assert_has(shell->out, typelayout_host()->goarch);
    assert_has(shell->out, "386: 4 bytes");
}

static void a_huge_array_stays_short(void **state)
{
    write_file("a.h", "struct s { char a; int b[1LL << 50]; unsigned c : 1, d : 9; };\n");
    const struct shell *shell = RUN(X86, "a.h");
    assert_has(shell->out, "(4503599627370464 bytes of b)");
    assert_has(shell->out, "bbbb*d..\n");
    assert_in_range(strlen(shell->out), 0, 1000);
}

static void check_prints_only_findings_and_says_so_in_its_status(void **state)
{
    write_file("a.h", loose);
    const struct shell *shell = RUN("--check", X86, I686, "--type", "struct tight", "a.h");
    assert_int_equal(shell->status, 0);
    assert_string_equal(shell->out, "");

    assert_int_equal(RUN("--check", X86, I686, "--atomic", "tight.n", "a.h")->status, 1);
    assert_has(shell->out, "a.h:1: warning: struct loose is 24 bytes, could be 16");
    assert_has(shell->out, "a.h:2: warning: struct tight: 64-bit atomic n, at offset 0, can be "
                           "misaligned on i686-linux-gnu");
    assert_null(strstr(shell->out, "aligned to 8"));

    assert_int_equal(count_types(RUN("--check", "--json", X86, "a.h")), 1);
    assert_int_equal(shell->status, 1);
    assert_int_equal(RUN("--check", X86, "a.h", "absent.h")->status, 2);
}

static void a_type_answers_to_its_tag_and_its_typedef(void **state)
{
    write_file("a.h", loose);
    static const char *const names[] = {"struct loose", "loose", "loose_t"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const struct shell *shell = RUN("--json", X86, "--type", names[i], "a.h");
        assert_int_equal(count_types(shell), 1);
        assert_int_equal(
            number_at(json_object_get(type_named(shell, "struct loose"), "best"), "size"), 16);
    }
}

/* Moving `a` to the end would do on amd64, but would leave `n` at offset 4 on 386. */
static void an_order_keeps_32_bit_alignment_unasked(void **state)
{
    write_file("a.go", "package a\ntype T struct{ a bool; p *int; n int64; b int32; c int16 }\n");
    assert_has(RUN("--check", "--target", "amd64", "a.go")->out, "24 on amd64; move n, a to get");
    write_file("a.go", "package a\ntype T struct{ a bool; p *int; n *int; b int32; c int16 }\n");
    assert_has(RUN("--check", "--target", "amd64", "a.go")->out, "24 on amd64; move a to get");
}

static void no_order_is_proposed_for_fields_that_depend_on_the_target(void **state)
{
    write_file("a.h", "struct s { char a; long b; char c;\n#ifdef __i386__\nint d;\n#endif\n};\n");
    const struct shell *shell = RUN(X86, I686, "a.h");
    assert_has(shell->out, "has other fields on other targets");
    assert_null(strstr(shell->out, "could be"));
    assert_has(RUN(X86, "a.h")->out, "could be 16");
}

static void go_says_that_it_audits_only_named_atomics(void **state)
{
    write_file("a.go", "package a\ntype T struct{ a int32; n int64 }\n");
    const struct shell *shell = RUN("--check", "--target", "386", "a.go");
    assert_int_equal(shell->status, 0);
    assert_has(shell->err, "only fields named with --atomic");
    assert_int_equal(RUN("--check", "--target", "386", "--atomic", "T.n", "a.go")->status, 1);
    assert_has(shell->out, "atomic.Int64");
    assert_has(RUN("--target", "386", "--atomic", "T.a", "a.go")->err, "T.a is not 64 bits wide");
}

static void a_mistake_is_named_and_exits_with_2(void **state)
{
    write_file("a.h", loose);
    write_file("a.cpp", loose);
    static const char *const mistakes[][3] = {
        {"--target", "vax", "unknown target: vax"},
        {"--target", "wasm", "the C rules for wasm are not known"},
        {"--compiler", "tcc", "gcc or clang"},
        {"--type", "oose", "--type oose: no such type"},
        {"--atomic", "tight", "takes TYPE.FIELD"},
        {"--atomic", "tight.m", "no such field"},
        {"--atomic", "slack.n", "no such type"},
        {"-I", ".", "go after --"},
        {"--check", "absent.h", "absent.h: error: No such file"},
        {"--check", "a.cpp", "C++ is not read"},
        {"--check", "/dev/null", "/dev/null: error: not a regular file"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        const struct shell *shell = RUN("a.h", mistakes[i][0], mistakes[i][1]);
        assert_int_equal(shell->status, 2);
        assert_has(shell->err, mistakes[i][2]);
    }
    assert_int_equal(RUN("--json")->status, 2);
    assert_int_equal(RUN("--help")->status, 0);
}

static void any_file_name_gives_valid_json(void **state)
{
    write_file("a \"$(b)\"\\\n.h", loose);
    write_file("\xff.h", "struct odd { int a; };\n");
    const struct shell *shell = RUN("--json", X86, "a \"$(b)\"\\\n.h", "\xff.h");
    assert_string_equal(text_at(type_named(shell, "struct tight"), "file"), "a \"$(b)\"\\\n.h");
    assert_string_equal(text_at(type_named(shell, "struct odd"), "file"), "?.h");
}

static void an_order_does_not_shift_an_atomic_in_a_struct_that_holds_it(void **state)
{
    write_file("a.go",
               "package a\ntype In struct{ a bool; b int32; c bool }\n"
               "type Big struct{ a bool; b int32; c bool; d int32; e bool; f int32; g bool }\n"
               "type Out struct{ in In; x int32; n int64; big Big; y int32; m int64 }\n");
    const struct shell *shell = RUN("--check", "--target", "386", "--atomic", "Out.n", "a.go");
    assert_null(strstr(shell->out, "In is"));
    assert_has(shell->out, "Big is 28 bytes, could be 20");
    assert_null(strstr(RUN("--check", "--target", "amd64", "a.go")->out, "In is"));
}

static void a_generic_struct_is_a_note_unless_it_is_named(void **state)
{
    write_file("a.go", "package a\ntype Box[T any] struct{ v T }\n");
    const struct shell *shell = RUN("--json", "a.go");
    assert_int_equal(shell->status, 0);
    assert_string_equal(shell->err,
                        "a.go:2: note: cannot lay out Box: the layout depends on the type "
                        "parameter T; name an instance, as in type X = Box[...]\n");
    assert_int_equal(json_array_size(json_object_get(shell->json, "errors")), 0);
    assert_int_equal(json_array_size(json_object_get(shell->json, "notes")), 1);

    assert_int_equal(RUN("--check", "a.go")->status, 0);
    assert_string_equal(shell->err, "");

    static const char *const namings[] = {"--type=Box", "--atomic=Box.v"};
    for (size_t i = 0; i < COUNT(namings); i++) {
        assert_int_equal(RUN("--check", namings[i], "a.go")->status, 2);
        assert_has(shell->err, "a.go:2: error: cannot lay out Box");
        assert_null(strstr(shell->err, "no such"));
    }
}

static void an_order_that_fills_a_cache_line_comes_with_a_caution(void **state)
{
    write_file("a.h", "struct s { int cold;\n_Alignas(64) int hot; };\n");
    const struct shell *shell = RUN("--check", X86, "a.h");
    assert_has(shell->out, "128 bytes, could be 64");
    assert_has(shell->out, "a.h:2: note: hot is aligned to 64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_output_is_a_picture_a_table_and_an_order),
        cmocka_unit_test(the_default_targets_are_the_host_and_i386),
        cmocka_unit_test(a_huge_array_stays_short),
        cmocka_unit_test(check_prints_only_findings_and_says_so_in_its_status),
        cmocka_unit_test(a_type_answers_to_its_tag_and_its_typedef),
        cmocka_unit_test(an_order_keeps_32_bit_alignment_unasked),
        cmocka_unit_test(no_order_is_proposed_for_fields_that_depend_on_the_target),
        cmocka_unit_test(go_says_that_it_audits_only_named_atomics),
        cmocka_unit_test(a_mistake_is_named_and_exits_with_2),
        cmocka_unit_test(any_file_name_gives_valid_json),
        cmocka_unit_test(an_order_does_not_shift_an_atomic_in_a_struct_that_holds_it),
        cmocka_unit_test(a_generic_struct_is_a_note_unless_it_is_named),
        cmocka_unit_test(an_order_that_fills_a_cache_line_comes_with_a_caution),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
