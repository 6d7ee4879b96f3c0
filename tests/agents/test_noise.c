/* The optimisers' noise: its statistics, and the agreement of the kernels with elements.h. Each
 * tolerance is a multiple of the standard error that independent noise would have. */
#include "agents/optimizers/noise.h"
#include "tests/agents/optimizer_helpers.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_float.h>

typedef struct noise_fixture {
    evc_optimizer *optimizer;
    evc_noise noise;
    size_t vector_count, dimensions;
    float *values; /* a row per vector */
} noise_fixture;

static noise_fixture sample_noise(size_t vector_count, size_t dimensions, int64_t generation) {
    noise_fixture fixture = {.optimizer =
                                 create_optimizer("random", make_problem(1, dimensions), nullptr),
                             .vector_count = vector_count,
                             .dimensions = dimensions,
                             .values = calloc((vector_count + 1) * dimensions, sizeof(float))};
    fixture.optimizer->generation = generation;
    evc_noise_alloc(&fixture.noise, fixture.optimizer, vector_count);
    evc_noise_sample(&fixture.noise);
    const float *zeros = fixture.values + vector_count * dimensions;
    for (size_t i = 0; i < vector_count; i++) {
        evc_noise_add(&fixture.noise, i, 1, zeros, fixture.values + i * dimensions);
    }
    return fixture;
}

static void free_fixture(noise_fixture fixture) {
    evc_optimizer_destroy(fixture.optimizer);
    free(fixture.values);
}

/* Returns the correlation of the values, or of their squares, in standard errors. */
static double compute_z_score(const float *a, const float *b, size_t count, bool squares) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += squares ? (a[i] * a[i] - 1) * (b[i] * b[i] - 1) / 2 : a[i] * b[i];
    }
    return sum / sqrt((double)count);
}

static void assert_uncorrelated(const float *a, const float *b, size_t count, size_t lag) {
    for (int squares = 0; squares < 2; squares++) {
        double z_score = compute_z_score(a, b + lag, count - lag, squares);
        if (!(fabs(z_score) < 5.5)) {
            fail_test("%s correlate by %g standard errors at lag %zu",
                      squares ? "squares" : "values", z_score, lag);
        }
    }
}

TEST(elements_are_standard_normal) {
    enum { COUNT = 100000 };
    noise_fixture fixture = sample_noise(10, COUNT, 0);
    double sum_of_squares = 0;
    double sum_of_fourth_powers = 0;
    for (size_t i = 0; i < 10 * (size_t)COUNT; i++) {
        sum_of_squares += pow(fixture.values[i], 2);
        sum_of_fourth_powers += pow(fixture.values[i], 4);
    }
    assert_near(sum_of_squares / (10 * COUNT), 1, 4 * sqrt(2.0 / (10 * COUNT)));
    /* The shape of one generation's distribution is that of its table. */
    assert_near(sum_of_fourth_powers / (10 * COUNT), 3, 4 * sqrt(24.0 / EVC_NOISE_TABLE_LENGTH));
    gsl_sort_float(fixture.values, 1, COUNT);
    for (int i = 0; i < COUNT; i++) { /* Kolmogorov-Smirnov test at 0.1% */
        assert_near(gsl_cdf_ugaussian_P(fixture.values[i]), (i + 0.5) / COUNT, 1.95 / sqrt(COUNT));
    }
    free_fixture(fixture);
}

TEST(members_and_generations_are_uncorrelated_at_every_small_lag) {
    const size_t sizes[] = {2000, 100000}; /* a disjoint table, and a shared one */
    for (size_t i = 0; i < EVC_COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        noise_fixture fixture = sample_noise(2, size, 0);
        noise_fixture next = sample_noise(2, size, 1);
        const float *first = fixture.values;
        const float *second = fixture.values + size;
        for (size_t lag = 0; lag <= 2 * (size_t)EVC_NOISE_CHUNK; lag++) {
            assert_uncorrelated(first, first, size, lag + 1);
            assert_uncorrelated(first, second, size, lag);
            assert_uncorrelated(second, first, size, lag);
            assert_uncorrelated(first, next.values, size, lag);
        }
        free_fixture(fixture);
        free_fixture(next);
    }
}

/* A member's component along a constant direction is what windows of one table would share. */
TEST(sums_of_members_are_independent_with_unit_variance) {
    enum { COUNT = 400, SIZE = 10000 };
    noise_fixture fixture = sample_noise(COUNT, SIZE, 0);
    float sums[COUNT] = {};
    float norms[COUNT] = {}; /* standardised squared norms */
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < SIZE; k++) {
            float value = fixture.values[i * SIZE + k];
            sums[i] += value / sqrtf(SIZE);
            norms[i] += (value * value - 1) / sqrtf(2 * SIZE);
        }
    }
    assert_near(sphere(sums, COUNT) / COUNT, 1, 4 * sqrt(2.0 / COUNT));
    assert_near(sphere(norms, COUNT) / COUNT, 1, 4 * sqrt(2.0 / COUNT));
    for (size_t lag = 1; lag < 40; lag++) {
        assert_uncorrelated(sums, sums, COUNT, lag);
        assert_uncorrelated(norms, norms, COUNT, lag);
    }
    free_fixture(fixture);
}

TEST(dot_products_of_all_pairs_have_unit_variance) {
    enum { COUNT = 100, SIZE = 1000, PAIR_COUNT = COUNT * (COUNT - 1) / 2 };
    noise_fixture fixture = sample_noise(COUNT, SIZE, 0);
    double sum_of_squares = 0;
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t j = 0; j < i; j++) {
            double z_score =
                compute_z_score(fixture.values + i * SIZE, fixture.values + j * SIZE, SIZE, false);
            assert_near(z_score, 0, 5.5);
            sum_of_squares += z_score * z_score;
        }
    }
    assert_near(sum_of_squares / PAIR_COUNT, 1, 4 * sqrt(2.0 / PAIR_COUNT));
    free_fixture(fixture);
}

enum { MAX_VECTORS = 600, MAX_DIMENSIONS = 96 };

/* Sums one element in the order that elements.h documents, as one GPU thread would. */
static float sum_element(const evc_noise *noise, const float *weights, uint32_t element,
                         bool squares) {
    float total = 0;
    for (uint32_t first = 0; first < noise->vector_count; first += EVC_SUM_BLOCK) {
        float sum = 0;
        for (uint32_t i = first; i < evc_min_size(first + EVC_SUM_BLOCK, noise->vector_count);
             i++) {
            float value = evc_get_noise_element(&noise->source, i, element);
            sum = squares ? evc_add_weighted_square(sum, weights[i], value)
                          : evc_add_weighted_noise(sum, weights[i], value);
        }
        total += sum;
    }
    return total;
}

TEST(kernels_have_the_bits_of_the_per_element_functions) {
    float weights[MAX_VECTORS];
    evc_stream stream = evc_stream_open(2, 0, 0, 0);
    evc_stream_normals(&stream, weights, MAX_VECTORS);
    for (uint32_t dimensions = 1; dimensions <= MAX_DIMENSIONS; dimensions += 19) {
        noise_fixture fixture = sample_noise(MAX_VECTORS, dimensions, 0);
        float sums[MAX_DIMENSIONS];
        float square_sums[MAX_DIMENSIONS];
        evc_noise_sum(&fixture.noise, weights, sums, weights, square_sums);
        for (uint32_t k = 0; k < dimensions; k++) {
            assert_near(sums[k], sum_element(&fixture.noise, weights, k, false), 0);
            assert_near(square_sums[k], sum_element(&fixture.noise, weights, k, true), 0);
            for (uint32_t i = 0; i < MAX_VECTORS; i++) {
                assert_near(fixture.values[i * dimensions + k],
                            evc_get_noise_element(&fixture.noise.source, i, k), 0);
            }
        }
        free_fixture(fixture);
    }
}

TEST(ga_mutation_masks_are_uncorrelated) {
    enum { SIZE = 20000 };
    evc_optimizer *optimizer =
        create_optimizer("ga", make_problem(1, SIZE),
                         EVC_PAIRS("population=2", "elites=0", "spread=0", "mutation_rate=0.5"));
    run_generations(optimizer, 1, 0);
    float *masks = copy_members(optimizer, &(evc_members){});
    for (size_t i = 0; i < 2 * (size_t)SIZE; i++) {
        masks[i] = masks[i] == 0 ? -1 : 1;
    }
    for (size_t lag = 0; lag <= 2 * (size_t)EVC_NOISE_CHUNK; lag++) {
        assert_uncorrelated(masks, masks, SIZE, lag + 1);
        assert_uncorrelated(masks, masks + SIZE, SIZE, lag);
        assert_uncorrelated(masks + SIZE, masks, SIZE, lag);
    }
    free(masks);
    evc_optimizer_destroy(optimizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_are_standard_normal),
        cmocka_unit_test(members_and_generations_are_uncorrelated_at_every_small_lag),
        cmocka_unit_test(sums_of_members_are_independent_with_unit_variance),
        cmocka_unit_test(dot_products_of_all_pairs_have_unit_variance),
        cmocka_unit_test(kernels_have_the_bits_of_the_per_element_functions),
        cmocka_unit_test(ga_mutation_masks_are_uncorrelated),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
