/* Random number generation, checked against Random123 and GSL. */
#include "tests/support/check.h"

#include <evocade/maths.h>
#include <evocade/random.h>

#include <Random123/philox.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_float.h>
#include <gsl/gsl_statistics_float.h>

enum { SAMPLE_COUNT = 200000 };

TEST(philox_matches_the_known_answer_test) {
    const evc_bits expected = {.a = 0x6627e8d5, .b = 0xe169c58d, .c = 0xbc57ac4c, .d = 0x9b00dbd8};
    evc_bits bits = evc_philox(0, 0, 0, 0, 0);
    assert_memory_equal(&bits, &expected, sizeof bits);
}

TEST(philox_matches_random123) {
    philox4x32_ctr_t counter = {{1, 2, 3, 4}};
    for (int i = 0; i < 1000; i++) {
        philox4x32_key_t key = {{counter.v[3], counter.v[1] + 1}};
        evc_bits bits = evc_philox((uint64_t)key.v[1] << 32 | key.v[0], counter.v[0], counter.v[1],
                                   counter.v[2], counter.v[3]);
        counter = philox4x32(counter, key);
        assert_memory_equal(&bits, counter.v, sizeof bits);
    }
}

TEST(vectorised_words_match_scalar_philox) {
    evc_stream stream = evc_stream_open(9, EVC_FOR_SOLVER, 2, 3);
    uint32_t words[100];
    evc_stream_next(&stream);
    evc_stream_words(&stream, words, EVC_COUNT_OF(words));
    assert_int_equal(words[5], evc_philox(9, 1 + 5, 3, 2, EVC_FOR_SOLVER).a);
    assert_int_equal(words[99], evc_philox(9, 1 + 16 + 3, 3, 2, EVC_FOR_SOLVER).c);
    assert_int_equal(evc_stream_next(&stream), evc_philox(9, 1 + 32, 3, 2, EVC_FOR_SOLVER).a);
}

TEST(normals_are_gaussian_and_uncorrelated) {
    static float normals[SAMPLE_COUNT];
    evc_stream stream = evc_stream_open(5, EVC_FOR_OPTIMIZER, 0, 0);
    evc_stream_normals(&stream, normals, SAMPLE_COUNT);
    double tolerance = 4 / sqrt(SAMPLE_COUNT);
    for (size_t lag = 1; lag <= 64; lag++) {
        assert_near(gsl_stats_float_correlation(normals, 1, normals + lag, 1, SAMPLE_COUNT - lag),
                    0, tolerance);
    }
    assert_near(gsl_stats_float_kurtosis(normals, 1, SAMPLE_COUNT), 0, sqrt(24) * tolerance);
    gsl_sort_float(normals, 1, SAMPLE_COUNT);
    for (int i = 0; i < SAMPLE_COUNT;
         i++) { /* Kolmogorov-Smirnov test at significance level 0.001 */
        assert_near(gsl_cdf_ugaussian_P(normals[i]), (i + 0.5) / SAMPLE_COUNT,
                    1.95 / sqrt(SAMPLE_COUNT));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_matches_the_known_answer_test),
        cmocka_unit_test(philox_matches_random123),
        cmocka_unit_test(vectorised_words_match_scalar_philox),
        cmocka_unit_test(normals_are_gaussian_and_uncorrelated),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
