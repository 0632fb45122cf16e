#include "tests/layout/go/fixture.h"

/* The tokens of `source` with a space after each; a semicolon shows as one even if inserted. */
static void assert_tokens(const char *source, const char *expected)
{
    struct text text;
    struct go_lexer lexer;
    text_open(&text);
    for (go_lexer_start(&lexer, source, strlen(source)); lexer.token != GO_EOF;
         go_lexer_next(&lexer)) {
        if (lexer.token == GO_ILLEGAL)
            fprintf(text.out, "<%s> ", lexer.problem);
        else if (lexer.token <= GO_STRING)
            fprintf(text.out, "%.*s ", (int)(lexer.cursor - lexer.start), lexer.start);
        else
            fprintf(text.out, "%s ", go_token_spelling(lexer.token));
    }
    assert_is(text_close(&text), expected);
}

TEST(every_keyword_and_operator_is_one_token)
{
    for (enum go_token token = GO_CHAN; token <= GO_TILDE; token++) {
        const char *spelling = go_token_spelling(token);
        struct go_lexer lexer;
        go_lexer_start(&lexer, spelling, strlen(spelling));
        assert_int_equal(lexer.token, token);
        assert_ptr_equal(lexer.cursor, lexer.end);
    }
    assert_tokens("types _map a&^b<<c<-d", "types _map a &^ b << c <- d ; ");
}

TEST(a_line_ends_in_a_semicolon_only_after_an_operand_or_a_closing_bracket)
{
    assert_tokens("a\n1\n)\n]\n}\n'x'\n", "a ; 1 ; ) ; ] ; } ; 'x' ; ");
    assert_tokens("a +\nb,\nstruct\n{\n", "a + b , struct { ");
    assert_tokens("a // b\nc /* d */ e /* f\n */ g", "a ; c e ; g ; ");
}

TEST(a_sign_belongs_to_a_number_only_after_its_exponent)
{
    assert_tokens("1e+2 0x1e+2 0x1p-2 .5 1.+2", "1e+2 0x1e + 2 0x1p-2 .5 1. + 2 ; ");
}

TEST(a_bom_crlf_and_unicode_names_are_ordinary)
{
    assert_tokens("\xEF\xBB\xBFgröße\r\n\t型 \r\n", "größe ; 型 ; ");
}

TEST(bad_text_is_named)
{
    assert_tokens("\"a\n", "<string is not terminated> ");
    assert_tokens("`a", "<raw string is not terminated> ");
    assert_tokens("/*/", "<comment is not terminated> ");
    assert_tokens("#", "<a character is not allowed in Go> ");
    assert_tokens("a\xFF", "<the text is not UTF-8> ");
    assert_tokens("\xC0\x80", "<the text is not UTF-8> ");
    assert_tokens("a\xC2\xA0", "<a space or punctuation mark is not ASCII> ");
}

TEST(skipping_ignores_brackets_in_literals_and_comments_and_counts_lines)
{
    const char source[] = "{ {} '}' '\\'' \"\\\"}\\\\\" `}\n\\` // }\n /* }\n */ a/b } after";
    struct go_lexer lexer;
    go_lexer_start(&lexer, source, strlen(source));
    go_lexer_skip_to_closer(&lexer);
    assert_int_equal(lexer.token, GO_RBRACE);
    go_lexer_next(&lexer);
    assert_string_equal(lexer.start, "after");
    assert_int_equal(lexer.line, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_keyword_and_operator_is_one_token),
        cmocka_unit_test(a_line_ends_in_a_semicolon_only_after_an_operand_or_a_closing_bracket),
        cmocka_unit_test(a_sign_belongs_to_a_number_only_after_its_exponent),
        cmocka_unit_test(a_bom_crlf_and_unicode_names_are_ordinary),
        cmocka_unit_test(bad_text_is_named),
        cmocka_unit_test(skipping_ignores_brackets_in_literals_and_comments_and_counts_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
