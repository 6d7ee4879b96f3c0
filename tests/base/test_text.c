/* Spans, names, key=value pairs and numbers. */
#include "base/text.h"
#include "tests/support/check.h"

#include <evocade/maths.h>
#include <evocade/options.h>
#include <evocade/random.h>

static void assert_span_equal(evc_span span, const char *expected) {
    if (span.length != strlen(expected) || memcmp(span.start, expected, span.length) != 0) {
        fail_test("span is '%.*s', expected '%s'", (int)span.length, span.start, expected);
    }
}

TEST(trim_removes_only_surrounding_whitespace) {
    assert_span_equal(evc_trim_span(evc_make_span(" \t a b\r\n")), "a b");
    assert_span_equal(evc_trim_span(evc_make_span(" \n ")), "");
    assert_span_equal(evc_trim_span(evc_make_span("")), "");
}

TEST(name_comparison_ignores_case_and_separator) {
    assert_true(evc_is_same_name(evc_make_span("Frame-SKIP"), "frame_skip"));
    assert_true(evc_is_same_name((evc_span){.start = "gap=1", .length = 3}, "gap"));
    assert_false(evc_is_same_name(evc_make_span("frame"), "frame_skip"));
    assert_false(evc_is_same_name(evc_make_span("frame_skip"), "frame"));
    assert_false(evc_is_same_name(evc_make_span("frame skip"), "frame_skip"));
}

TEST(pairs_split_at_the_first_equals_sign) {
    evc_span key;
    const char *value;
    assert_true(evc_split_pair(" title = a=b", &key, &value));
    assert_span_equal(key, "title");
    assert_string_equal(value, " a=b");
    assert_false(evc_split_pair("title", &key, &value));
    assert_false(evc_split_pair(" =1", &key, &value));
    assert_span_equal(evc_get_pair_key("title "), "title");
    assert_string_equal(evc_get_pair_value("title"), "");
}

static double parse_number(const char *text) {
    double number;
    if (!evc_parse_number(evc_make_span(text), &number)) {
        fail_test("'%s' was rejected", text);
    }
    return number;
}

TEST(decimal_numbers_are_parsed) {
    assert_near(parse_number("-1_000.5"), -1000.5, 0);
    assert_near(parse_number("+.25"), 0.25, 0);
    assert_near(parse_number("2E-3"), 0.002, 0);
}

TEST(malformed_numbers_are_rejected) {
    const char *const cases[] = {"",     ".",   "-",   "1e",  "_1",  "1_",  "1__0",
                                 "1_.5", "1,5", "1 0", "0x1", "nan", "inf", "1.2.3"};
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        double number;
        if (evc_parse_number(evc_make_span(cases[i]), &number)) {
            fail_test("'%s' was accepted as %g", cases[i], number);
        }
    }
}

TEST(numbers_are_formatted_with_the_fewest_digits) {
    char text[EVC_VALUE_SIZE];
    evc_format_number(0.1f, true, text, sizeof text);
    assert_string_equal(text, "0.1");
    evc_format_number(0.1 + 0.2, false, text, sizeof text);
    assert_string_equal(text, "0.30000000000000004");
    evc_format_number(1e9, false, text, sizeof text);
    assert_string_equal(text, "1000000000");
}

TEST(formatted_floats_round_trip) {
    for (uint32_t i = 0; i < 5000; i++) {
        const float number = evc_bits_float(evc_level_bits(2, i).a);
        if (!isfinite(number)) {
            continue;
        }
        char text[EVC_VALUE_SIZE];
        evc_format_number(number, true, text, sizeof text);
        assert_near((float)parse_number(text), number, 0);
    }
}

TEST(joined_names_are_truncated_to_the_buffer) {
    const char *const names[] = {"red", "green", "blue", nullptr};
    char text[32];
    evc_join_names(names, text, sizeof text);
    assert_string_equal(text, "red, green, blue");
    evc_join_names(names, text, 8);
    assert_string_equal(text, "red, gr");
    evc_join_names(names + 3, text, sizeof text);
    assert_string_equal(text, "");
}

TEST(unknown_name_error_suggests_the_nearest_name) {
    const char *const names[] = {"population", "sigma", nullptr};
    assert_fails(evc_fail_unknown("key", "sigam", names), EVC_BAD_ARGUMENT, "mean 'sigma'");
    assert_fails(evc_fail_unknown("key", "pop", names), EVC_BAD_ARGUMENT, "mean 'population'");
    assert_fails(evc_fail_unknown("key", "x", names), EVC_BAD_ARGUMENT, "from population, sigma");
    assert_fails(evc_fail_unknown("key", "x", names + 2), EVC_BAD_ARGUMENT, "there are none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trim_removes_only_surrounding_whitespace),
        cmocka_unit_test(name_comparison_ignores_case_and_separator),
        cmocka_unit_test(pairs_split_at_the_first_equals_sign),
        cmocka_unit_test(decimal_numbers_are_parsed),
        cmocka_unit_test(malformed_numbers_are_rejected),
        cmocka_unit_test(numbers_are_formatted_with_the_fewest_digits),
        cmocka_unit_test(formatted_floats_round_trip),
        cmocka_unit_test(joined_names_are_truncated_to_the_buffer),
        cmocka_unit_test(unknown_name_error_suggests_the_nearest_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
