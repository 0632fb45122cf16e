/* The C reader, through the command. No input here needs a target's system headers. */
#include "tests/layout/command.h"

static void anonymous_members_and_bit_fields_are_placed(void **state)
{
    write_file("a.h", "struct s { char a; union { int b; struct { char c, d; }; };\n"
                      "           unsigned e : 3, : 2, f : 9; };\n");
    assert_offsets(type_named(RUN("--json", X86, "a.h"), "struct s"),
                   "a=0,b=4,c=4,d=5,e=8.0:3,f=8.5:9");
}

static void every_definition_is_reported_once_under_a_name_that_c_accepts(void **state)
{
    write_file("other.h", "struct other { int a; };\n");
    write_file("a.c", "#include \"other.h\"\n"
                      "#define MAKE(name) struct name { int a; }\n"
                      "MAKE(made);\n"
                      "struct outer { struct inner { int a; } x, y; struct { int b; } z; };\n"
                      "typedef struct { int a; } plain, *pointer;\n"
                      "static union { int a; } table[2];\n"
                      "void f(void) { struct local { int a; } v; }\n");
    static const char *const names[] = {"struct made", "struct outer",   "struct inner",
                                        "plain",       "typeof(*table)", "struct local"};
    const struct shell *shell = RUN("--json", X86, "a.c", "./a.c");
    assert_int_equal(count_types(shell), COUNT(names));
    for (size_t i = 0; i < COUNT(names); i++)
        assert_string_equal(text_at(type_named(shell, names[i]), "file"), "a.c");
    assert_int_equal(count_types(RUN("--json", "--includes", X86, "a.c", "other.h")),
                     COUNT(names) + 1);
}

static void alignments_and_pragmas_are_seen_through_macros(void **state)
{
    write_file("a.h", "#define PACK(n) _Pragma(#n)\n"
                      "#define LINE __attribute__((aligned(1 << SHIFT)))\n"
                      "enum { SHIFT = 5 };\n"
                      "struct line { char a; char b LINE; _Alignas(double) char c; };\n"
                      "struct next { char a; _Alignas(struct line) char b; };\n"
                      "PACK(pack(push, 2)) struct wire { char a; long b; }; PACK(pack(pop))\n");
    const struct shell *shell = RUN("--json", X86, "a.h");
    assert_offsets(type_named(shell, "struct line"), "a=0,b=32,c=40");
    assert_offsets(type_named(shell, "struct next"), "a=0,b=32");
    assert_offsets(type_named(shell, "struct wire"), "a=0,b=2");
}

/* clang lays these out alike under any pragma of 4 or more. */
static void a_pragma_that_only_gcc_shows_is_found(void **state)
{
    write_file("a.h", "struct wide { int a[4]; };\n"
                      "#pragma pack(4)\n"
                      "struct four { char a; _Atomic struct wide b; };\n"
                      "#pragma pack(8)\n"
                      "struct eight { char a; _Atomic struct wide b; };\n");
    const struct shell *shell = RUN("--json", I686, "a.h");
    assert_offsets(type_named(shell, "struct four"), "a=0,b=4");
    assert_offsets(type_named(shell, "struct eight"), "a=0,b=8");
}

static void each_compiler_takes_attributes_its_own_way(void **state)
{
    write_file("a.h",
               "#include <stddef.h>\n"
               "struct __attribute__((packed)) early;\n"
               "struct early { char a; int b; };\n"
               "struct twice { char a; } __attribute__((aligned(16), aligned(4)));\n"
               "struct before { char a; __attribute__((aligned(16))) struct { int b; }; };\n"
               "enum __attribute__((aligned(8))) e { E };\n"
               "struct with_enum { char a; enum e b; };\n"
               "struct widest { max_align_t a; };\n"
               "#if __GNUC__ >= 5 && !defined __clang__\n#define N 2\n#else\n#define N 1\n#endif\n"
               "struct asks { char a[N]; };\n");
    static const struct {
        const char *name;
        int gcc, clang;
    } sizes[] = {{"struct early", 8, 5},      {"struct twice", 4, 16},   {"struct before", 8, 32},
                 {"struct with_enum", 8, 16}, {"struct widest", 48, 24}, {"struct asks", 2, 1}};
    for (int clang = 0; clang < 2; clang++) {
        const struct shell *shell =
            RUN("--json", I686, "--compiler", clang ? "clang" : "gcc", "a.h");
        for (size_t i = 0; i < COUNT(sizes); i++)
            assert_int_equal(number_at(type_named(shell, sizes[i].name), "size"),
                             clang ? sizes[i].clang : sizes[i].gcc);
    }
}

static void atomics_are_found_through_macros_casts_variables_and_calls(void **state)
{
    write_file(
        "a.c",
        "#include <stdatomic.h>\n"
        "#define ADD(p) __atomic_fetch_add(p, 1, 5)\n"
        "#define SYNC(op, x) __sync_##op(&(x), 1)\n"
        "struct pair { long long used, idle; };\n"
        "struct s {\n"
        "    long long macro, pasted, c11, variable, assigned, argument, array[4], sum[4];\n"
        "    union { long long hidden; }; double cast; struct pair pairs[2], other;\n"
        "    long long narrow, result, plain; long long *boxed; long word; int words[3];\n"
        "};\n"
        "static void add(volatile void *p) { ADD((volatile long long *)p); }\n"
        "void f(struct s *s, int i) {\n"
        "    long long *p = &s->variable, *q, *unused = &s->plain;\n"
        "    q = &s->assigned;\n"
        "    ADD(&s->macro); SYNC(fetch_and_add, s->pasted); ADD(i ? p : q);\n"
        "    atomic_store((_Atomic long long *)&s->c11, 1); add(&s->argument);\n"
        "    ADD(&s->array[i]); ADD(s->sum + i); ADD(&(*s).hidden);\n"
        "    ADD((long long *)(void *)&s->cast); ADD(&s->pairs[i].used);\n"
        "    ADD((int *)&s->narrow); __atomic_load(s->boxed, &s->result, 5); ADD(&s->word);\n"
        "    ADD((long long *)&s->words[1]); p = unused ?: 0;\n"
        "}\n");
    const struct shell *shell = RUN("--json", I686, "a.c", "--", "-ffreestanding");
    assert_hazards(
        type_named(shell, "struct s"),
        "macro,pasted,c11,variable,assigned,argument,array,sum,hidden,cast,pairs[0].used,words[1]");
    assert_hazards(type_named(shell, "struct pair"), "-");
}

static void a_cast_in_a_branch_for_another_width_is_no_use(void **state)
{
    write_file("a.c",
               "#define ADD(type, p) __atomic_fetch_add((type *)(p), 1, 5)\n"
               "#define BY_SIZE(p) (sizeof *(p) == 8 ? ADD(long long, p) : ADD(int, p))\n"
               "#define BY_TYPE(p) _Generic(*(p), int: ADD(int, p), default: ADD(long long, p))\n"
               "struct s { int a, b, c, low, high; long long wide; };\n"
               "void add(void *p, int size) { if (size == 8) ADD(long long, p); }\n"
               "void f(struct s *s) { BY_SIZE(&s->a); BY_TYPE(&s->b); add(&s->c, 4);\n"
               "    if (s) ADD(long long, &s->low); BY_SIZE(&s->wide); }\n");
    assert_hazards(type_named(RUN("--json", I686, "a.c"), "struct s"), "low,wide");
}

static void a_use_in_a_source_marks_the_struct_of_a_header(void **state)
{
    write_file("a.h", "struct in { long long n; int a; };\nstruct out { struct in x; };\n");
    write_file("a.c",
               "#include \"./a.h\"\nvoid f(struct in *p) { __sync_fetch_and_add(&p->n, 1); }\n");
    assert_hazards(type_named(RUN("--json", I686, "a.h"), "struct out"), "-");
    assert_hazards(type_named(RUN("--json", I686, "a.h", "a.c"), "struct out"), "x.n");
    assert_hazards(type_named(RUN("--json", I686, "a.c", "a.h"), "struct out"), "x.n");
}

static void what_cannot_be_exact_is_refused_and_the_rest_reported(void **state)
{
    static const char *const refusals[][2] = {
        {"struct bad { unknown_t a; };", "unknown type name"},
        {"typedef unknown_t t; struct bad { t a; };", "unknown type name"},
        {"struct bad { struct bad again; };", "incomplete type"},
        {"struct __attribute__((copy((struct good *)0))) bad { char a; };", "unknown attribute"},
        {"struct bad { char a[0x7fffffff], b; };", "too large"},
        {"struct __attribute__((ms_struct)) bad { char a : 1; int b : 1; };", "does not model"},
        {"struct bad { char pad[64 - sizeof(struct good)]; };", "a constant measures"},
        {"enum { N = sizeof(struct good), M }; struct bad { char pad[M]; };",
         "a constant measures"},
        {"struct bad { _Alignas(struct good) char a; };", "a constant measures"},
        {"struct bad { char a; int *__attribute__((aligned(2))) p; };", "lowering the pointer"},
        {"struct bad { char a;\n#pragma pack(1)\nint b; };", "#pragma pack inside"},
        {"typedef volatile int v __attribute__((aligned(16))); struct bad { _Atomic v a; };",
         "alignment libclang drops"},
    };
    for (size_t i = 0; i < COUNT(refusals); i++) {
        char text[256];
        snprintf(
            text, sizeof text,
            "struct good { int a; /* #pragma pack(1) */ struct { _Atomic long long n; }; };\n%s\n",
            refusals[i][0]);
        write_file("a.h", text);
        const struct shell *shell = RUN("--json", I686, "a.h");
        assert_int_equal(shell->status, 2);
        assert_has(shell->err, "a.h:2: error: cannot lay out struct bad: ");
        assert_has(shell->err, refusals[i][1]);
        assert_int_equal(count_types(shell), 1);
        assert_int_equal(number_at(type_named(shell, "struct good"), "size"), 12);
    }
}

static void a_struct_may_measure_a_pointer_to_one_that_holds_it(void **state)
{
    write_file("a.h", "struct a { char room[sizeof(struct b *)]; };\nstruct b { struct a a; };\n");
    assert_int_equal(number_at(type_named(RUN("--json", X86, "a.h"), "struct b"), "size"), 8);
}

/* Each level holds two of the one before, so nothing may walk them all. */
static void deep_nesting_is_refused_at_the_limit(void **state)
{
    FILE *file = fopen("a.h", "w");
    fputs("struct s1 { char a[0]; };\n", file);
    for (int i = 2; i <= 2000; i++)
        fprintf(file, "struct s%d { struct s%d a, b; };\n", i, i - 1);
    fclose(file);
    const struct shell *shell = RUN("--json", X86, "a.h");
    assert_int_equal(count_types(shell), TYPELAYOUT_MAX_DEPTH - 1);
    assert_has(shell->err, "nested more than 256 deep");
}

static void a_missing_header_loses_only_its_own_target(void **state)
{
    write_file("a.h", "#ifdef __i386__\n#include \"absent.h\"\n#endif\nstruct s { int a; };\n");
    const struct shell *shell = RUN("--json", X86, I686, "a.h");
    assert_int_equal(shell->status, 2);
    assert_int_equal(count_types(shell), 1);
    assert_has(shell->err, "a.h:2: error: 'absent.h' file not found");
    assert_has(shell->err, "[i686-linux-gnu]");
    const json_t *error = json_array_get(json_object_get(shell->json, "errors"), 0);
    assert_int_equal(number_at(error, "line"), 2);
    assert_int_equal(json_array_size(json_object_get(error, "targets")), 1);
}

static void flags_apply_but_cannot_switch_the_target(void **state)
{
    write_file("a.h", "enum e { E }; struct s { enum e a; char b[N]; };\n");
    assert_int_equal(
        number_at(type_named(RUN("--json", X86, "a.h", "--", "-DN=2", "-fshort-enums"), "struct s"),
                  "size"),
        3);
    assert_int_equal(RUN(X86, "a.h", "--", "-DN=2", "-Werror=padded", "-Werror")->status, 0);
    assert_has(RUN(X86, "a.h", "--", "-DN=2", "-m32")->err, "use --target instead");
    assert_has(RUN(X86, "a.h", "--", "-DN=2", "-fno-such-flag")->err, "unknown argument");
}

static void a_database_gives_flags_and_nothing_is_written(void **state)
{
    const struct shell *shell = *state;
    assert_int_equal(mkdir("build", 0700) | mkdir("lib", 0700), 0);
    write_file("lib/size.h", "#define SIZE (N + 1)\n");
    write_file("db.h", "#include <size.h>\nstruct h { char a[SIZE]; };\n");
    write_file("db.c", "#include \"db.h\"\nstruct c { char a[2 * SIZE]; };\n");
    json_t *database = json_pack(
        "[{s:s+, s:s, s:s}]", "directory", shell->directory, "/build", "file", "../db.c", "command",
        "cc -I ../lib -DN=4 -fconserve-stack -mavx2 -MD -MF db.d -o db.o -c ../db.c");
    assert_int_equal(json_dump_file(database, "build/compile_commands.json", 0), 0);
    json_decref(database);

    assert_int_equal(
        number_at(
            type_named(RUN("--json", X86, "--target", "arm", "-p", "build", "db.h"), "struct h"),
            "size"),
        5);
    assert_string_equal(shell->err, "");
    assert_int_equal(
        number_at(type_named(RUN("--json", X86, "build/compile_commands.json"), "struct c"),
                  "size"),
        10);
    assert_int_equal(access("db.d", F_OK) & access("build/db.d", F_OK), -1);
    assert_has(RUN("-p", "lib", "db.h")->err, "lib: error: no readable compile_commands.json");
}

static void line_endings_a_bom_and_unicode_change_nothing(void **state)
{
    write_file("a.h",
               "\xef\xbb\xbf#pragma pack(2)\r\nstruct\tgröße\r\n{ char ä ;\\\r\n int 数 ;\r\n"
               "_Alignas ( sizeof(int) ) char c;};// no newline \\");
    assert_offsets(type_named(RUN("--json", X86, "a.h"), "struct größe"), "ä=0,数=2,c=6");
}

static void missing_system_headers_fail_only_a_target_that_was_asked_for(void **state)
{
    if (typelayout_host() == typelayout_target("i386"))
        skip();
    assert_int_equal(mkdir("system", 0700), 0);
    write_file("system/lib.h", "#ifdef __i386__\n#include <stubs-of-i386.h>\n#endif\n");
    write_file("a.h", "#include <lib.h>\nstruct s { int a; };\n");
    const struct shell *shell = RUN("--check", "a.h", "--", "-isystem", "system");
    assert_int_equal(shell->status, 0);
    assert_has(shell->err, "warning: not checked: ");
    assert_has(shell->err, "[i686-linux-gnu]");
    assert_int_equal(RUN("--check", X86, I686, "a.h", "--", "-isystem", "system")->status, 2);
}

static void a_directory_is_read_and_a_header_as_another_input_includes_it(void **state)
{
    assert_int_equal(mkdir("tree", 0700), 0);
    assert_int_equal(mkdir("tree/parts", 0700), 0);
    write_file("tree/whole.h", "typedef short id;\n#include \"parts/part.h\"\n");
    write_file("tree/parts/part.h", "struct part { id a, b; };\n");
    write_file("tree/notes.txt", "This is no C.\n");
    const struct shell *shell = RUN("--json", X86, "tree");
    assert_int_equal(shell->status, 0);
    assert_offsets(type_named(shell, "struct part"), "a=0,b=2");
    assert_has(shell->err, "tree/parts/part.h: note: it does not compile alone");

    write_file("b.h", "struct other { int a; };\n");
    assert_int_equal(RUN(X86, "tree/parts", "b.h")->status, 2);
    assert_has(shell->err, "unknown type name 'id'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(anonymous_members_and_bit_fields_are_placed),
        cmocka_unit_test(every_definition_is_reported_once_under_a_name_that_c_accepts),
        cmocka_unit_test(alignments_and_pragmas_are_seen_through_macros),
        cmocka_unit_test(a_pragma_that_only_gcc_shows_is_found),
        cmocka_unit_test(each_compiler_takes_attributes_its_own_way),
        cmocka_unit_test(atomics_are_found_through_macros_casts_variables_and_calls),
        cmocka_unit_test(a_cast_in_a_branch_for_another_width_is_no_use),
        cmocka_unit_test(a_use_in_a_source_marks_the_struct_of_a_header),
        cmocka_unit_test(what_cannot_be_exact_is_refused_and_the_rest_reported),
        cmocka_unit_test(a_struct_may_measure_a_pointer_to_one_that_holds_it),
        cmocka_unit_test(deep_nesting_is_refused_at_the_limit),
        cmocka_unit_test(a_missing_header_loses_only_its_own_target),
        cmocka_unit_test(flags_apply_but_cannot_switch_the_target),
        cmocka_unit_test(a_database_gives_flags_and_nothing_is_written),
        cmocka_unit_test(line_endings_a_bom_and_unicode_change_nothing),
        cmocka_unit_test(missing_system_headers_fail_only_a_target_that_was_asked_for),
        cmocka_unit_test(a_directory_is_read_and_a_header_as_another_input_includes_it),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
