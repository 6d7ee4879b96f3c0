/* The functions of <evocade/maths.h>, checked against the C library. */
#include "tests/support/check.h"

#include <evocade/maths.h>
#include <evocade/random.h>

enum { SAMPLE_COUNT = 200000 };

static float sample_uniform(int i, float low, float high) {
    return evc_between(evc_level_bits(1, (uint32_t)i).a, low, high);
}

TEST(functions_are_within_their_error_bounds) {
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        float x = sample_uniform(i, -1000, 1000), y = sample_uniform(i, -87, 87),
              z = sample_uniform(i, -8, 8);
        float positive = (float)exp((double)y), near_one = sample_uniform(i, 0.5f, 2);
        assert_near(evc_sin(x), sin((double)x), 5e-7);
        assert_near(evc_cos(x), cos((double)x), 5e-7);
        assert_near(evc_exp(y) / exp((double)y), 1, 4e-7);
        assert_near(evc_log(positive) / log((double)positive), 1, 4e-7);
        assert_near(evc_log(near_one), log((double)near_one), 4e-7 * fabs(log((double)near_one)));
        assert_near(evc_tanh(z), tanh((double)z), 1e-4);
        assert_true(evc_abs(evc_tanh(z)) <= 1);
        assert_near(evc_floor(x), floorf(x), 0);
        assert_near(evc_ceil(x), ceilf(x), 0);
    }
}

TEST(edge_cases_are_finite) {
    assert_true(isnormal(evc_exp(-INFINITY)));
    assert_true(isnormal(evc_exp(INFINITY)));
    assert_near(evc_tanh(INFINITY), 1, 1e-4);
    assert_near(evc_clamp(NAN, -1, 1), -1, 0);
    assert_near(evc_floor(-3), -3, 0);
    assert_near(evc_ceil(3), 3, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_within_their_error_bounds),
        cmocka_unit_test(edge_cases_are_finite),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
