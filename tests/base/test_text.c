/* UTF-8, and the wording of errors. */
#include "support/support.h"

#include "base/error.h"
#include "base/utf8.h"

#define VERDICT(literal) verdict((byte_span){(const uint8_t *)(literal), sizeof(literal) - 1})

static const char *verdict(byte_span text)
{
    larder_error error;
    return larder_utf8_check(text, &error) ? "" : text_of("%s", error.message);
}

TEST(the_edges_of_well_formed_utf8_pass)
{
    assert_string_equal(VERDICT(""), "");
    assert_string_equal(
        VERDICT("plain ascii \x7F\xC2\x80\xDF\xBF\xE0\xA0\x80\xED\x9F\xBF\xEE\x80\x80"
                "\xF0\x90\x80\x80\xF4\x8F\xBF\xBF"),
        "");
}

TEST(overlong_forms_surrogates_and_cut_characters_fail)
{
    const char *texts[] = {
        "\x80",         "\xC1\xBF",         "\xE0\x9F\xBF",     "\xED\xA0\x80",
        "\xE2\x82",     "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xF5\x80\x80\x80",
        "\xE2\x82 tail"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *text = text_of("a long line\n%s", texts[i]);
        assert_contains(verdict((byte_span){(const uint8_t *)text, strlen(text)}), "on line 2");
    }
}

TEST(n9_wide_encodings_are_named)
{
    assert_contains(VERDICT("\xFF\xFEh\0i\0"), "UTF-16");
    assert_contains(VERDICT("\xFE\xFF\0h\0i"), "UTF-16");
    assert_contains(VERDICT("h\0i\0"), "UTF-16");
    assert_contains(VERDICT("\0h\0i"), "UTF-16");
    assert_contains(VERDICT("\xFF\xFE\0\0h\0\0\0"), "UTF-32");
}

TEST(a_long_message_keeps_its_remedy_and_stays_utf8)
{
    larder_error error;
    larder_set_error(&error, LARDER_ERROR_IO, "cause; remedy");
    for (int i = 0; i < 300; i++) {
        larder_prefix_error(&error, i % 2 ? "勇者" : "é");
        assert_string_equal(verdict((byte_span){(uint8_t *)error.message, strlen(error.message)}),
                            "");
    }
    assert_contains(error.message, " ... ");
    assert_string_equal(strstr(error.message, "cause"), "cause; remedy");
}
