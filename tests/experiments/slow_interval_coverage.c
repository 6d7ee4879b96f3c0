/* Simulates studies whose true values are known, and counts how often a 95% interval contains them.
 * A curve's band is the same estimate at each point, from fewer resamples. */
#include "base/array.h"
#include "tests/support/check.h"

#include <evocade/random.h>
#include <evocade/statistics.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

static constexpr int TRIAL_COUNT = 1000;
static constexpr double MIN_COVERAGE = 0.93;
static constexpr size_t RESAMPLE_COUNT = 2000;
static constexpr size_t MAX_RUNS = 25;
static constexpr size_t QUANTILE_COUNT = 1000;
/* Between the scores of consecutive tasks. */
static constexpr double TASK_OFFSET = 0.3;

typedef double quantile_function(double probability);

static double get_normal_quantile(double probability) {
    return gsl_cdf_ugaussian_Pinv(probability);
}
static double get_lognormal_quantile(double probability) {
    return gsl_cdf_lognormal_Pinv(probability, 0, 1);
}
static double get_cauchy_quantile(double probability) {
    return gsl_cdf_cauchy_Pinv(probability, 1);
}
/* 30% of runs fail, and the others score about 1. */
static double get_bimodal_quantile(double probability) {
    return probability < 0.3 ? probability / 10 : 0.9 + probability / 10;
}
static double get_binary_quantile(double probability) {
    return probability > 0.4;
}
/* 38% of runs reach the maximum score. */
static double get_saturated_quantile(double probability) {
    return fmin(get_normal_quantile(probability), 0.3);
}
static double get_constant_quantile(double) {
    return 0.5;
}

typedef struct distribution {
    const char *name;
    quantile_function *get_quantile;
} distribution;

static const distribution distributions[] = {
    {.name = "normal", .get_quantile = get_normal_quantile},
    {.name = "lognormal", .get_quantile = get_lognormal_quantile},
    {.name = "Cauchy", .get_quantile = get_cauchy_quantile},
    {.name = "bimodal", .get_quantile = get_bimodal_quantile},
    {.name = "binary", .get_quantile = get_binary_quantile},
    {.name = "saturated", .get_quantile = get_saturated_quantile}};

typedef struct study_design {
    size_t task_count, runs_per_task;
} study_design;

/* The smallest designs that have an interval are the hardest. */
static const study_design designs[] = {{.task_count = 1, .runs_per_task = 10},
                                       {.task_count = 1, .runs_per_task = 20},
                                       {.task_count = 2, .runs_per_task = 5},
                                       {.task_count = 5, .runs_per_task = 5}};

static size_t count_runs(study_design design) {
    return design.task_count * design.runs_per_task;
}

static evc_bootstrap *create_bootstrap(study_design design, uint32_t stream) {
    int tasks[MAX_RUNS];
    for (size_t i = 0; i < count_runs(design); i++) {
        tasks[i] = (int)(i % design.task_count);
    }
    evc_bootstrap *bootstrap;
    assert_ok(evc_bootstrap_create(tasks, count_runs(design), RESAMPLE_COUNT, stream, &bootstrap));
    return bootstrap;
}

static void draw_scores(evc_stream *stream, quantile_function *get_quantile, study_design design,
                        double shift, double *scores) {
    for (size_t i = 0; i < count_runs(design); i++) {
        const double probability = (evc_stream_next(stream) + 0.5) / 0x1p32;
        scores[i] =
            get_quantile(probability) + shift + TASK_OFFSET * (double)(i % design.task_count);
    }
}

static void fill_quantiles(quantile_function *get_quantile, double shift, double *values) {
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        values[i] = get_quantile(((double)i + 0.5) / QUANTILE_COUNT) + shift;
    }
}

static double compute_true_iqm(quantile_function *get_quantile, size_t task_count) {
    static double values[5 * QUANTILE_COUNT];
    for (size_t task = 0; task < task_count; task++) {
        fill_quantiles(get_quantile, TASK_OFFSET * (double)task, values + task * QUANTILE_COUNT);
    }
    gsl_sort(values, 1, task_count * QUANTILE_COUNT);
    return gsl_stats_trmean_from_sorted_data(0.25, values, 1, task_count * QUANTILE_COUNT);
}

static double compute_true_improvement(quantile_function *first, double shift,
                                       quantile_function *second) {
    double x[QUANTILE_COUNT];
    double y[QUANTILE_COUNT];
    fill_quantiles(first, shift, x);
    fill_quantiles(second, 0, y);
    double wins = 0;
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        for (size_t j = 0; j < QUANTILE_COUNT; j++) {
            wins += x[i] == y[j] ? 0.5 : x[i] > y[j];
        }
    }
    return wins / (QUANTILE_COUNT * QUANTILE_COUNT);
}

static bool contains(evc_estimate estimate, double value) {
    return estimate.low <= value && value <= estimate.high;
}

static void check_coverage(int covered_count, const char *name, study_design design) {
    const double coverage = (double)covered_count / TRIAL_COUNT;
    print_message("%s, %zu tasks x %zu runs: %.3f\n", name, design.task_count, design.runs_per_task,
                  coverage);
    if (coverage < MIN_COVERAGE) {
        fail_msg("coverage %.3f is below %.2f", coverage, MIN_COVERAGE);
    }
}

TEST(iqm_interval_covers_true_value) {
    evc_stream stream = evc_stream_open(1, 0, 0, 0);
    for (const study_design *design = designs; design < designs + EVC_COUNT_OF(designs); design++) {
        evc_bootstrap *bootstrap = create_bootstrap(*design, 0);
        for (size_t i = 0; i < EVC_COUNT_OF(distributions); i++) {
            const double expected =
                compute_true_iqm(distributions[i].get_quantile, design->task_count);
            int covered_count = 0;
            for (int trial = 0; trial < TRIAL_COUNT; trial++) {
                double scores[MAX_RUNS];
                draw_scores(&stream, distributions[i].get_quantile, *design, 0, scores);
                covered_count += contains(evc_interquartile_mean(bootstrap, scores), expected);
            }
            check_coverage(covered_count, distributions[i].name, *design);
        }
        evc_bootstrap_destroy(bootstrap);
    }
}

TEST(improvement_interval_covers_true_value) {
    static const struct {
        const char *name;
        quantile_function *first, *second;
        double shift;
    } cases[] = {
        {.name = "equal normals", .first = get_normal_quantile, .second = get_normal_quantile},
        {.name = "equal binaries", .first = get_binary_quantile, .second = get_binary_quantile},
        {.name = "distant normals",
         .first = get_normal_quantile,
         .second = get_normal_quantile,
         .shift = 3},
        {.name = "lognormal and saturated",
         .first = get_lognormal_quantile,
         .second = get_saturated_quantile},
        {.name = "bimodal and constant",
         .first = get_bimodal_quantile,
         .second = get_constant_quantile},
        {.name = "normal and constant",
         .first = get_normal_quantile,
         .second = get_constant_quantile,
         .shift = 2},
    };
    evc_stream stream = evc_stream_open(2, 0, 0, 0);
    for (const study_design *design = designs; design < designs + EVC_COUNT_OF(designs); design++) {
        evc_bootstrap *first = create_bootstrap(*design, 0);
        evc_bootstrap *second = create_bootstrap(*design, 1);
        for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
            const double expected =
                compute_true_improvement(cases[i].first, cases[i].shift, cases[i].second);
            int covered_count = 0;
            for (int trial = 0; trial < TRIAL_COUNT; trial++) {
                double x[MAX_RUNS];
                double y[MAX_RUNS];
                draw_scores(&stream, cases[i].first, *design, cases[i].shift, x);
                draw_scores(&stream, cases[i].second, *design, 0, y);
                covered_count += contains(evc_improvement(first, x, second, y), expected);
            }
            check_coverage(covered_count, cases[i].name, *design);
        }
        evc_bootstrap_destroy(first);
        evc_bootstrap_destroy(second);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iqm_interval_covers_true_value),
        cmocka_unit_test(improvement_interval_covers_true_value),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
