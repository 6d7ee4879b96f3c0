#include "agents/optimizers/covariance.h"
#include "agents/optimizers/linear_algebra.h"
#include "tests/agents/optimizer_helpers.h"

#include <dlfcn.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_long.h>

static double measure_median_evaluations(const benchmark *function, evc_pairs options) {
    long counts[11];
    for (uint64_t seed = 0; seed < 11; seed++) {
        counts[seed] = minimise_benchmark("cmaes", function, options, seed);
        if (counts[seed] <= 0) {
            fail_test("%s in %zu dimensions: seed %d was not solved", function->name,
                      function->dimensions, (int)seed);
        }
    }
    return gsl_stats_long_median(counts, 1, 11);
}

TEST(evaluation_counts_match_pycma) {
    for (const benchmark *function = cma_benchmarks;
         function < cma_benchmarks + EVC_COUNT_OF(cma_benchmarks); function++) {
        double ratio =
            measure_median_evaluations(function, nullptr) / (double)function->pycma_evaluations;
        if (!(fabs(ratio - 1) <= 0.2)) {
            fail_test("%s in %zu dimensions: %g times pycma's evaluations", function->name,
                      function->dimensions, ratio);
        }
    }
}

/* The ellipsoid after a Householder reflection, which makes it non-separable. */
static double reflected_ellipsoid(const float *x, size_t n) {
    float sum = 0, reflected[20];
    for (size_t i = 0; i < n; i++) {
        sum += x[i];
    }
    for (size_t i = 0; i < n; i++) {
        reflected[i] = x[i] - 2 * sum / (float)n;
    }
    return ellipsoid(reflected, n);
}

TEST(variants_reproduce_published_speedups) {
    const benchmark *separable = &cma_benchmarks[2];
    const benchmark reflected = {
        .name = "reflected ellipsoid", .cost = reflected_ellipsoid, .dimensions = 20, .start = 1};
    double full = measure_median_evaluations(separable, nullptr);
    assert_near(measure_median_evaluations(&reflected, nullptr) / full, 1, 0.1);
    assert_true(measure_median_evaluations(separable, EVC_PAIRS("active=false")) > 1.2 * full);
    assert_true(measure_median_evaluations(separable, EVC_PAIRS("covariance=diagonal")) <
                0.5 * full);
}

static double rastrigin(const float *x, size_t n) {
    double sum = sphere(x, n);
    for (size_t i = 0; i < n; i++) {
        sum += 10 - 10 * cos(2 * M_PI * x[i]);
    }
    return sum;
}

TEST(restarts_escape_the_local_minima_of_rastrigin) {
    const benchmark function = {
        .name = "rastrigin", .cost = rastrigin, .dimensions = 8, .start = 3};
    assert_int_equal(minimise_benchmark("cmaes", &function, EVC_PAIRS("sigma=2", "restarts=0"), 1),
                     -1);
    assert_true(minimise_benchmark("cmaes", &function, EVC_PAIRS("sigma=2"), 1) > 0);
}

static double constant_cost(const float *, size_t n) {
    return (double)n;
}
static double negated_sphere(const float *x, size_t n) {
    return -sphere(x, n);
}
static double ridge(const float *x, size_t n) {
    return fabs((double)x[0] - x[n - 1]);
}

static double evaluate_without_target(const void *context, const void *genome, size_t size,
                                      bool *) {
    return evaluate_cost(context, genome, size, &(bool){false});
}

static int count_runs_with_reason(cost_fn *cost, const char *option, const char *reason) {
    int count = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        evc_optimizer *optimizer =
            create_optimizer("cmaes", make_problem(seed, 2), EVC_PAIRS("restarts=0", option));
        run_until_solved(optimizer, evaluate_without_target, &(benchmark){.cost = cost}, 100000);
        assert_non_null(evc_optimizer_stopped(optimizer));
        count += strstr(evc_optimizer_stopped(optimizer), reason) != nullptr;
        evc_optimizer_destroy(optimizer);
    }
    return count;
}

TEST(termination_reports_its_reason) {
    assert_int_equal(count_runs_with_reason(constant_cost, nullptr, "flat"), 10);
    assert_int_equal(count_runs_with_reason(sphere, "tolerance=0", "converged"), 10);
    assert_int_equal(count_runs_with_reason(negated_sphere, nullptr, "diverged"), 10);
    /* The step along the ridge is a random walk, so a run may converge first. */
    assert_in_range(count_runs_with_reason(ridge, "tolerance=0", "ill-conditioned"), 1, 10);
}

/* Returns the generation at which a run on noise plus `slope` per generation stops, or 700. */
static int find_stop_generation(double slope, const char *option) {
    evc_optimizer *optimizer = create_optimizer("cmaes", make_problem(1, 20),
                                                EVC_PAIRS("restarts=0", "population=200", option));
    evc_stream stream = evc_stream_open(1, 0, 0, 0);
    int generation = 0;
    for (evc_members members; generation < 700 && evc_optimizer_ask(optimizer, &members) == EVC_OK;
         generation++) {
        double fitness[200];
        for (size_t i = 0; i < members.count; i++) {
            fitness[i] = slope * generation + evc_between(evc_stream_next(&stream), 0, 1);
        }
        assert_ok(evc_optimizer_tell(optimizer, fitness, nullptr));
    }
    if (evc_optimizer_stopped(optimizer)) {
        assert_non_null(strstr(evc_optimizer_stopped(optimizer), "stagnated"));
    }
    evc_optimizer_destroy(optimizer);
    return generation;
}

TEST(a_run_stagnates_only_without_progress) {
    assert_in_range(find_stop_generation(0, nullptr), 501, 699);
    assert_int_equal(find_stop_generation(0.001, nullptr), 700);
    assert_int_equal(find_stop_generation(0, "tolerance=0"), 700);
}

TEST(each_restart_doubles_the_population) {
    evc_optimizer *optimizer =
        create_optimizer("cmaes", make_problem(1, 10), EVC_PAIRS("restarts=2"));
    const double fitness[40] = {};
    size_t count = 10;
    for (evc_members members; evc_optimizer_ask(optimizer, &members) == EVC_OK;
         count = members.count) {
        assert_true(members.count == count || members.count == 2 * count);
        assert_ok(evc_optimizer_tell(optimizer, fitness, nullptr));
    }
    assert_int_equal(count, 40);
    evc_optimizer_destroy(optimizer);
}

enum { N = 37, MEMBERS = 6 };

/* Applies `update` to the covariance and, in plain arithmetic, to `expected`. */
static void apply_update(evc_covariance *covariance, const evc_covariance_update *update,
                         double expected[N][N]) {
    const double origin[N] = {};
    float samples[MEMBERS][N];
    evc_covariance_sample(covariance);
    for (size_t m = 0; m < MEMBERS; m++) {
        evc_covariance_write_genome(covariance, m, origin, 1, samples[m]);
    }
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            double *entry = &expected[i][j];
            *entry = update->decay * *entry + update->path_rate * update->path[i] * update->path[j];
            for (int m = 0; m < MEMBERS; m++) {
                *entry += (double)update->rates[m] * samples[m][i] * samples[m][j];
            }
        }
    }
    assert_true(evc_covariance_apply_update(covariance, update));
    covariance->optimizer->generation++;
}

TEST(matrix_products_match_reference_arithmetic) {
    evc_covariance covariance = {
        .optimizer = create_optimizer("random", make_problem(1, N), EVC_PAIRS("population=6"))};
    assert_ok(evc_covariance_allocate(&covariance, 0.004));
    evc_covariance_reset(&covariance);
    assert_int_equal(covariance.epoch_length, 3);
    double expected[N][N] = {}, path[N], origin[N] = {};
    for (int i = 0; i < N; i++) {
        expected[i][i] = 1;
        path[i] = i - 10;
    }
    const evc_covariance_update update = {.decay = 0.97,
                                          .path_rate = 0.01,
                                          .path = path,
                                          .rates =
                                              (float[]){0.03f, -0.001f, 0, 0.02f, -0.002f, 0.01f}};
    for (int generation = 0; generation < 30; generation++) {
        apply_update(&covariance, &update, expected);
    }
    const double *packed = covariance.variances;
    for (int i = 0; i < N; i++) {
        for (int j = i; j < N; j++) {
            assert_near(*packed++, expected[i][j], 1e-6 * sqrt(expected[i][i] * expected[j][j]));
        }
    }

    float sample[N];
    evc_covariance_sample(&covariance);
    evc_covariance_write_genome(&covariance, 1, origin, 1, sample);
    gsl_matrix_view factor = gsl_matrix_view_array(expected[0], N, N);
    gsl_linalg_cholesky_decomp1(&factor.matrix);
    for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int j = 0; j <= i; j++) {
            sum += expected[i][j] * covariance.normals[evc_get_matrix_stride(N) + j];
        }
        assert_near(sample[i], sum, 1e-5 * covariance.deviations[i]);
    }
    evc_optimizer_destroy(covariance.optimizer);
}

static double *create_random_matrix(size_t row_count, size_t size, uint32_t seed) {
    size_t stride = evc_get_matrix_stride(size);
    double *matrix = calloc(row_count * stride, sizeof *matrix);
    evc_stream stream = evc_stream_open(seed, 0, 0, 0);
    for (size_t i = 0; i < row_count * size; i++) {
        matrix[i / size * stride + i % size] = evc_between(evc_stream_next(&stream), -1, 1) / 3.0;
    }
    return matrix;
}

/* The first size uses only Evocade's kernel. The second uses OpenBLAS, and is not a multiple of a
 * tile. */
static const size_t product_sizes[] = {13, 261};

static void check_outer_products(size_t size) {
    enum { COUNT = 267 };
    const size_t stride = evc_get_matrix_stride(size);
    evc_optimizer *optimizer = create_optimizer("random", make_problem(1, size), nullptr);
    double *rows = create_random_matrix(COUNT, size, 1);
    double *weights = create_random_matrix(1, COUNT, 2);
    double *sum = create_random_matrix(stride, size, 3);
    weights[5] = 0;
    evc_outer_products products = {.size = size,
                                   .stride = stride,
                                   .count = COUNT,
                                   .rows = rows,
                                   .weights = weights,
                                   .terms = create_random_matrix(COUNT, size, 4),
                                   .units = create_random_matrix(1, size, 5)};
    evc_round_outer_products(optimizer, &products);
    evc_sum_outer_products(&products, 0, 8, sum);
    evc_sum_outer_products(&products, 8, size, sum);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i; j < size; j++) {
            int64_t exact = 0;
            int64_t magnitude = 0;
            double unrounded = 0;
            for (size_t k = 0; k < COUNT - 1; k++) {
                int64_t term = (int64_t)products.terms[k * stride + i] *
                               (int64_t)products.terms[k * stride + j];
                exact += k < products.positive_count ? term : -term;
                magnitude += llabs(term);
            }
            for (size_t k = 0; k < COUNT; k++) {
                unrounded += weights[k] * rows[k * stride + i] * rows[k * stride + j];
            }
            assert_true(magnitude < (int64_t)1 << 53);
            assert_int_equal((int64_t)sum[i * stride + j], exact);
            assert_near((double)exact * products.units[i] * products.units[j], unrounded, 1e-7);
        }
    }
    free(rows);
    free(weights);
    free(sum);
    free(products.terms);
    free(products.units);
    evc_optimizer_destroy(optimizer);
}

TEST(outer_products_equal_integer_arithmetic) {
    for (size_t i = 0; i < EVC_COUNT_OF(product_sizes); i++) {
        check_outer_products(product_sizes[i]);
    }
}

static void check_correlated_samples(size_t size) {
    const size_t stride = evc_get_matrix_stride(size);
    evc_optimizer *optimizer = create_optimizer("random", make_problem(1, size), nullptr);
    double *factor = calloc(stride * stride, sizeof *factor);
    double *normals = calloc(stride, sizeof *normals);
    double *sample = calloc(stride, sizeof *sample);
    float *noise = calloc(size, sizeof *noise);
    for (size_t i = 0; i < size; i++) {
        noise[i] = 6.7f - 1 / (float)(i + 3); /* near the generator's max */
        for (size_t j = i; j < size; j++) {
            factor[i * stride + j] = i == j ? 1 : 0.3;
        }
    }
    assert_true(evc_factorise_correlations(optimizer, factor));
    evc_round_normals(normals, noise, size);
    evc_correlate_samples(size, factor, normals, 1, sample);
    for (size_t j = 0; j < size; j++) {
        int64_t expected = 0;
        for (size_t k = 0; k <= j; k++) {
            expected += (int64_t)(normals[k] * 0x1p12) * (int64_t)(factor[k * stride + j] * 0x1p32);
        }
        assert_near(sample[j] * 0x1p44, (double)expected, 0);
    }
    free(factor);
    free(normals);
    free(sample);
    free(noise);
    evc_optimizer_destroy(optimizer);
}

TEST(correlated_samples_equal_integer_arithmetic) {
    for (size_t i = 0; i < EVC_COUNT_OF(product_sizes); i++) {
        check_correlated_samples(product_sizes[i]);
    }
}

/* This program also links GSL, whose reference BLAS is much slower. */
TEST(blas_symbols_resolve_to_openblas) {
    for (evc_pairs name = EVC_PAIRS("dtrmm_", "dsyrk_", "dgemm_"); *name; name++) {
        Dl_info found;
        assert_true(dladdr(dlsym(RTLD_DEFAULT, *name), &found));
        assert_non_null(strstr(found.dli_fname, "openblas"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evaluation_counts_match_pycma),
        cmocka_unit_test(variants_reproduce_published_speedups),
        cmocka_unit_test(restarts_escape_the_local_minima_of_rastrigin),
        cmocka_unit_test(termination_reports_its_reason),
        cmocka_unit_test(a_run_stagnates_only_without_progress),
        cmocka_unit_test(each_restart_doubles_the_population),
        cmocka_unit_test(matrix_products_match_reference_arithmetic),
        cmocka_unit_test(outer_products_equal_integer_arithmetic),
        cmocka_unit_test(correlated_samples_equal_integer_arithmetic),
        cmocka_unit_test(blas_symbols_resolve_to_openblas),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
