#include "tests/layout/go/fixture.h"

static void assert_shown_as(const char *type, const char *expected)
{
    struct text text;
    struct reading reading;
    fprintf(text_open(&text), "type T struct {\n\n a %s `tag` }", type);
    read_declarations(&reading, "amd64", text_close(&text));
    assert_int_equal(reading.type_count, 1);

    const struct field_source *source = reading.types[0].type->fields[0].member.tag;
    assert_string_equal(source->type_text, expected);
    assert_string_equal(source->place.file, "x.go");
    assert_int_equal(source->place.line, 3);
    reading_free(&reading);
    free(text.bytes);
}

TEST(spacing_and_comments_do_not_show)
{
    assert_shown_as("map [ string ] /* why */ * os . File", "map[string]*os.File");
    assert_shown_as("[] G[ int,\r\n\tbool ]", "[]G[int, bool]");
    assert_shown_as("chan <- <- chan*int", "chan<- <-chan *int");
}

TEST(bodies_and_parameters_are_abbreviated)
{
    assert_shown_as("struct {\n x int\n}", "struct{...}");
    assert_shown_as("interface { }", "interface{}");
    assert_shown_as("func(a int)(b, c int)", "func(...) (...)");
    assert_shown_as("map[int]func( )*T", "map[int]func() *T");
}

TEST(the_text_stays_on_one_line)
{
    assert_shown_as("[len(`a\nb`)]int", "[len(...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spacing_and_comments_do_not_show),
        cmocka_unit_test(bodies_and_parameters_are_abbreviated),
        cmocka_unit_test(the_text_stays_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
