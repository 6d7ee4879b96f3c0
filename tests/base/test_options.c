/* Option tables and settings lists. */
#include "tests/support/check.h"

#include <evocade/options.h>
#include <evocade/random.h>

#include <float.h>

typedef struct test_config {
    int32_t size, colour;
    int64_t steps;
    uint64_t seed;
    float rate;
    double scale;
    bool verbose;
    const char *title;
} test_config;

static const char *const colours[] = {"red", "sea_green", nullptr};
static const evc_option table[] = {
    {EVC_NUMBER(test_config, size, "3", 1, 2000000, "")},
    {EVC_ONE_OF(test_config, colour, "red", colours, "")},
    {EVC_NUMBER(test_config, steps, "0", 0, 1e18, "")},
    {EVC_FIELD(test_config, seed, "0", "")},
    {EVC_NUMBER(test_config, rate, "0.1", -0.7, 0.7, "")},
    {EVC_NUMBER(test_config, scale, "0", -DBL_MAX, DBL_MAX, "")},
    {EVC_FIELD(test_config, verbose, "false", "")},
    {EVC_FIELD(test_config, title, nullptr, "")},
    {},
};

static evc_status apply_pair(const char *pair, test_config *config) {
    *config = (test_config){};
    assert_ok(evc_options_preset(table, config));
    return evc_options_apply(table, "sample", EVC_PAIRS(pair), config);
}

static test_config parse_config(const char *pair) {
    test_config config;
    assert_ok(apply_pair(pair, &config));
    return config;
}

TEST(values_are_parsed_in_every_accepted_form) {
    assert_int_equal(parse_config(" SIZE = 1_000_000 ").size, 1000000);
    assert_int_equal(parse_config("steps=2.5e9").steps, 2500000000);
    assert_int_equal(parse_config("steps=9007199254740993").steps, 9007199254740993);
    assert_int_equal(parse_config("seed=18446744073709551615").seed, UINT64_MAX);
    assert_int_equal(parse_config("colour=Sea-Green").colour, 1);
    assert_true(parse_config("verbose=Yes").verbose);
    assert_near(parse_config("rate=.7").rate, 0.7f, 0);
    assert_string_equal(parse_config("title=a = b").title, "a = b");
}

TEST(invalid_values_are_rejected_with_the_cause) {
    const char *const cases[][2] = {
        {"size=0", "size must be an integer in 1..2000000, not '0'"},
        {"size=1.5", "an integer"},
        {"size=12abc", "12abc"},
        {"size=0x10", "0x10"},
        {"size=", "an integer"},
        {"size=1,000", "thousands"},
        {"rate=0,5", "with a point"},
        {"rate=nan", "-0.7..0.7"},
        {"scale=1e999", "1e999"},
        {"seed=18446744073709551616", "0..18446744073709551615"},
        {"seed=-1", "0..18446744073709551615"},
        {"verbose=maybe", "true or false"},
        {"colour=rde", "did you mean 'red'"},
        {"colour=blue", "choose from red, sea_green"},
        {"szie=1", "unknown sample option 'szie'; did you mean 'size'?"},
        {"size", "KEY=VALUE"},
    };
    test_config config;
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        assert_fails(apply_pair(cases[i][0], &config), EVC_BAD_ARGUMENT, cases[i][1]);
    }
}

TEST(recorded_values_round_trip_exactly) {
    for (uint32_t i = 0; i < 2000; i++) {
        evc_bits bits = evc_level_bits(4, i);
        test_config expected = parse_config("size=3"), parsed = expected;
        expected.seed = (uint64_t)bits.a << 32 | bits.b;
        expected.steps = (int64_t)(expected.seed % 1000000000000000000);
        expected.rate = evc_between(bits.c, -0.7f, 0.7f);
        expected.scale = ldexp(expected.rate / 3.0, (int)evc_below(bits.d, 400) - 200);
        evc_settings settings = {};
        assert_ok(evc_settings_record(&settings, table, &expected));
        assert_ok(evc_options_apply(table, "sample", evc_settings_pairs(&settings), &parsed));
        assert_int_equal(parsed.seed, expected.seed);
        assert_int_equal(parsed.steps, expected.steps);
        assert_near(parsed.rate, expected.rate, 0);
        assert_near(parsed.scale, expected.scale, 0);
        evc_settings_free(&settings);
    }
}

TEST(later_pairs_override_earlier_ones) {
    evc_settings settings = {};
    assert_ok(evc_settings_add(&settings, EVC_PAIRS("frame-skip=1", "b=2", "Frame_Skip=3")));
    assert_int_equal(settings.count, 2);
    assert_string_equal(evc_pairs_get(evc_settings_pairs(&settings), "frame_skip"), "3");
    assert_null(evc_pairs_get(nullptr, "b"));
    evc_settings_free(&settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_parsed_in_every_accepted_form),
        cmocka_unit_test(invalid_values_are_rejected_with_the_cause),
        cmocka_unit_test(recorded_values_round_trip_exactly),
        cmocka_unit_test(later_pairs_override_earlier_ones),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
