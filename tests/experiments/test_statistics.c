/* Expected values follow from the definitions. The tests of `report` check intervals against SciPy.
 */
#include "base/array.h"
#include "tests/support/check.h"

#include <evocade/random.h>
#include <evocade/statistics.h>

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

static constexpr size_t RESAMPLE_COUNT = 4000;

static evc_bootstrap *create_bootstrap(const int *tasks, size_t count, uint32_t stream) {
    evc_bootstrap *bootstrap;
    assert_ok(evc_bootstrap_create(tasks, count, RESAMPLE_COUNT, stream, &bootstrap));
    return bootstrap;
}

static evc_estimate estimate_iqm(const double *values, const int *tasks, size_t count) {
    evc_bootstrap *bootstrap = create_bootstrap(tasks, count, 0);
    evc_estimate estimate = evc_interquartile_mean(bootstrap, values);
    evc_bootstrap_destroy(bootstrap);
    return estimate;
}

static evc_estimate estimate_improvement(const double *x, const int *x_tasks, size_t x_count,
                                         const double *y, const int *y_tasks, size_t y_count) {
    evc_bootstrap *first = create_bootstrap(x_tasks, x_count, 0);
    evc_bootstrap *second = create_bootstrap(y_tasks, y_count, 1);
    evc_estimate estimate = evc_improvement(first, x, second, y);
    evc_bootstrap_destroy(first);
    evc_bootstrap_destroy(second);
    return estimate;
}

TEST(iqm_trims_outer_quartiles) {
    assert_near(estimate_iqm((double[]){1e9, 3, 4, -1e9}, nullptr, 4).value, 3.5, 0);
    assert_near(estimate_iqm((double[]){9, 1, 2}, nullptr, 3).value, 4, 0);
    assert_near(estimate_iqm((double[]){7, 1, 100, 2, 3, 4, 4}, nullptr, 7).value, 4, 0);
}

TEST(iqm_matches_gsl_trimmed_mean) {
    evc_stream stream = evc_stream_open(1, 0, 0, 0);
    for (size_t count = 2; count <= 40; count++) {
        double values[40];
        for (size_t i = 0; i < count; i++) {
            values[i] = evc_below(evc_stream_next(&stream), 12) - 4.0;
        }
        evc_estimate estimate = estimate_iqm(values, nullptr, count);
        gsl_sort(values, 1, count);
        assert_near(estimate.value, gsl_stats_trmean_from_sorted_data(0.25, values, 1, count),
                    1e-12);
        const double bounds[] = {values[0], estimate.low, estimate.value, estimate.high,
                                 values[count - 1]};
        static const char *const names[] = {"minimum", "low", "value", "high", "maximum"};
        for (size_t i = 1; count >= EVC_MIN_INTERVAL_RUNS && i < EVC_COUNT_OF(bounds); i++) {
            if (!(bounds[i - 1] <= bounds[i])) {
                fail_msg("count %zu: %s %g exceeds %s %g", count, names[i - 1], bounds[i - 1],
                         names[i], bounds[i]);
            }
        }
    }
}

TEST(interval_requires_ten_runs) {
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    assert_true(isnan(estimate_iqm(values, nullptr, 9).low));
    assert_false(isnan(estimate_iqm(values, nullptr, 10).low));
    assert_true(isnan(estimate_improvement(values, nullptr, 10, values, nullptr, 9).low));
    assert_false(isnan(estimate_improvement(values, nullptr, 10, values, nullptr, 10).low));
}

TEST(interval_requires_five_runs_of_each_task) {
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    assert_true(isnan(estimate_iqm(values, (int[]){0, 0, 0, 0, 1, 1, 1, 1, 1, 1}, 10).low));
}

TEST(certain_improvement_has_wilson_interval) {
    const double winners[10] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const double losers[10] = {};
    const evc_estimate estimate = estimate_improvement(winners, nullptr, 10, losers, nullptr, 10);
    assert_near(estimate.low, 10 / (10 + 1.96 * 1.96), 1e-4);
    assert_near(estimate.high, 1, 0);
}

TEST(resampling_is_stratified_by_task) {
    const double values[] = {0, 100, 0, 100, 0, 100, 0, 100, 0, 100};
    evc_estimate stratified = estimate_iqm(values, (int[]){5, 2, 5, 2, 5, 2, 5, 2, 5, 2}, 10);
    assert_near(stratified.low, 50, 0);
    assert_near(stratified.high, 50, 0);
    assert_near(estimate_iqm(values, nullptr, 10).high, 100, 0);
}

TEST(undefined_estimates_are_nan) {
    assert_true(isnan(estimate_iqm((double[]){3}, nullptr, 1).low));
    assert_true(isnan(estimate_iqm((double[]){3, 4}, (int[]){0, 1}, 2).high));
    assert_true(isnan(estimate_iqm((double[]){3, NAN, 5, 6}, nullptr, 4).value));
    assert_true(
        isnan(estimate_improvement((double[]){1}, nullptr, 1, (double[]){0, 2}, nullptr, 2).low));
    assert_true(isnan(
        estimate_improvement((double[]){1}, (int[]){}, 1, (double[]){2}, (int[]){1}, 1).value));
}

TEST(tie_counts_as_half_a_win) {
    /* Of the six pairs, 2 > 1, 5 > 1 and 5 > 2 are wins, and 1 = 1 and 2 = 2 ties. */
    assert_near(
        estimate_improvement((double[]){1, 2, 5}, nullptr, 3, (double[]){1, 2}, nullptr, 2).value,
        4.0 / 6, 1e-15);
}

TEST(improvement_weights_shared_tasks_equally) {
    evc_estimate estimate = estimate_improvement((double[]){9, 9, 9, 1, 7}, (int[]){0, 0, 0, 1, 2},
                                                 5, (double[]){5, 5}, (int[]){1, 0}, 2);
    assert_near(estimate.value, 0.5, 0);
}

TEST(median_accepts_infinite_values) {
    assert_near(evc_median((double[]){INFINITY, 3, 1}, 3), 3, 0);
    assert_true(isinf(evc_median((double[]){INFINITY, 3, 1, INFINITY}, 4)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iqm_trims_outer_quartiles),
        cmocka_unit_test(iqm_matches_gsl_trimmed_mean),
        cmocka_unit_test(interval_requires_ten_runs),
        cmocka_unit_test(interval_requires_five_runs_of_each_task),
        cmocka_unit_test(certain_improvement_has_wilson_interval),
        cmocka_unit_test(resampling_is_stratified_by_task),
        cmocka_unit_test(undefined_estimates_are_nan),
        cmocka_unit_test(tie_counts_as_half_a_win),
        cmocka_unit_test(improvement_weights_shared_tasks_equally),
        cmocka_unit_test(median_accepts_infinite_values),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
