/* The update rules of es, snes, pgpe and ars, against their papers' formulas in double precision.
 * Each test recovers the noise from the members, and tracks the deviations itself. */
#include "tests/agents/optimizer_helpers.h"

#include <gsl/gsl_statistics_double.h>

enum { N = 40 };

typedef float genome[N];

static double compute_centred_rank(const double *fitness, int count, int member) {
    double below = -0.5; /* it ties with itself */
    for (int i = 0; i < count; i++) {
        below += (fitness[i] < fitness[member]) + (fitness[i] == fitness[member]) / 2.0;
    }
    return below / (count - 1) - 0.5;
}

TEST(es_matches_the_published_update_rule) {
    enum { COUNT = 10 };
    const double sigma = 0.5, rate = 0.1, decay = 0.2;
    evc_optimizer *optimizer = create_optimizer(
        "es", make_problem(1, N),
        EVC_PAIRS("population=11", "sigma=0.5", "learning_rate=0.1", "weight_decay=0.2"));
    double m[N] = {}, v[N] = {}, fitness[1 + COUNT];
    for (int t = 1; t <= 5; t++) {
        evc_members members;
        genome *genomes = copy_members(optimizer, &members), *pairs = genomes + 1;
        const float *mean = genomes[0];
        assert_memory_equal(mean, evc_optimizer_mean(optimizer), sizeof(genome));
        for (int i = 0; i <= COUNT; i++) {
            fitness[i] = floorf(3 * genomes[i][0]); /* with ties */
        }
        assert_ok(evc_optimizer_tell(optimizer, fitness, nullptr));
        for (int k = 0; k < N; k++) {
            double g = 0;
            for (int i = 0; i < COUNT; i++) {
                assert_near(pairs[i][k] + pairs[i ^ 1][k], 2 * mean[k], 1e-6);
                g += compute_centred_rank(fitness + 1, COUNT, i) * (pairs[i][k] - mean[k]) / sigma /
                     COUNT;
            }
            m[k] = 0.9 * m[k] + 0.1 * g;
            v[k] = 0.999 * v[k] + 0.001 * g * g;
            double step = m[k] / (1 - pow(0.9, t)) / sqrt(v[k] / (1 - pow(0.999, t)));
            assert_near(evc_optimizer_mean(optimizer)[k], mean[k] + rate * (step - decay * mean[k]),
                        1e-4);
        }
        free(genomes);
    }
    evc_optimizer_destroy(optimizer);
}

enum { SAMPLE_COUNT = 12, GENERATIONS = 8 };

/* One generation of a population of SAMPLE_COUNT + 1, whose member 0 is the mean. */
typedef struct generation_record {
    double mean[N];
    double steps[SAMPLE_COUNT][N]; /* each sample minus the mean */
    double fitness[SAMPLE_COUNT];  /* without ties */
} generation_record;

static generation_record record_generation(evc_optimizer *optimizer) {
    generation_record record;
    evc_members members;
    genome *genomes = copy_members(optimizer, &members);
    assert_int_equal(members.count, SAMPLE_COUNT + 1);
    double fitness[SAMPLE_COUNT + 1] = {1e9};
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        for (int k = 0; k < N; k++) {
            record.mean[k] = genomes[0][k];
            record.steps[i][k] = (double)genomes[i + 1][k] - genomes[0][k];
        }
        record.fitness[i] = 7 - ellipsoid(genomes[i + 1], N);
        fitness[i + 1] = record.fitness[i];
    }
    assert_ok(evc_optimizer_tell(optimizer, fitness, nullptr));
    free(genomes);
    return record;
}

static int count_greater(const double *values, int count, double value) {
    int greater_count = 0;
    for (int i = 0; i < count; i++) {
        greater_count += values[i] > value;
    }
    return greater_count;
}

/* The fitness shaping of natural evolution strategies. `rank` starts at 1. */
static double compute_nes_utility(int rank) {
    double sum = 0;
    for (int k = 1; k <= SAMPLE_COUNT; k++) {
        sum += fmax(0, log(SAMPLE_COUNT / 2.0 + 1) - log(k));
    }
    return fmax(0, log(SAMPLE_COUNT / 2.0 + 1) - log(rank)) / sum - 1.0 / SAMPLE_COUNT;
}

/* `reference` has the same seed and a fixed sigma of 1, so it
 * reveals each sample's standard normal noise. */
static void check_snes(const char *mirrored) {
    evc_optimizer *optimizer =
        create_optimizer("snes", make_problem(1, N),
                         EVC_PAIRS("population=13", "sigma=0.5", "weight_decay=0.01", mirrored));
    evc_optimizer *reference =
        create_optimizer("snes", make_problem(1, N),
                         EVC_PAIRS("population=13", "sigma=1", "sigma_rate=0", mirrored));
    const double sigma_rate = (3 + log(N)) / (5 * sqrt(N));
    double log_growth[N] = {};
    for (int generation = 0; generation < GENERATIONS; generation++) {
        generation_record record = record_generation(optimizer);
        generation_record noise = record_generation(reference);
        for (int k = 0; k < N; k++) {
            double sigma = 0.5 * exp(log_growth[k]);
            double mean_gradient = 0;
            for (int i = 0; i < SAMPLE_COUNT; i++) {
                double s = noise.steps[i][k];
                double utility = compute_nes_utility(
                    1 + count_greater(record.fitness, SAMPLE_COUNT, record.fitness[i]));
                assert_near(record.steps[i][k], sigma * s, 1e-5);
                mean_gradient += utility * s;
                log_growth[k] += sigma_rate / 2 * utility * (s * s - 1);
            }
            assert_near(evc_optimizer_mean(optimizer)[k],
                        0.99 * record.mean[k] + sigma * mean_gradient, 1e-5);
        }
    }
    evc_optimizer_destroy(optimizer);
    evc_optimizer_destroy(reference);
}

TEST(snes_matches_the_published_update_rule) {
    check_snes("mirrored=false");
    check_snes("mirrored=true");
}

static double compute_norm(const double vector[N]) {
    double sum = 0;
    for (int k = 0; k < N; k++) {
        sum += vector[k] * vector[k];
    }
    return sqrt(sum);
}

/* Returns whether the velocity was clipped. */
static bool apply_clipup(double velocity[N], const double gradient[N], double max_speed) {
    double norm = compute_norm(gradient);
    for (int k = 0; k < N; k++) {
        velocity[k] = 0.99 * velocity[k] + max_speed / 2 * gradient[k] / norm;
    }
    double speed = compute_norm(velocity);
    for (int k = 0; k < N; k++) {
        velocity[k] *= fmin(1, max_speed / speed);
    }
    return speed > max_speed;
}

TEST(pgpe_matches_the_published_update_rule) {
    const double sigma_rate = 2;
    evc_optimizer *optimizer =
        create_optimizer("pgpe", make_problem(1, N),
                         EVC_PAIRS("population=13", "sigma=0.5", "sigma_rate=2", "momentum=0.99"));
    evc_optimizer *reference = create_optimizer(
        "pgpe", make_problem(1, N), EVC_PAIRS("population=13", "sigma=1", "sigma_rate=0"));
    double velocity[N] = {};
    double sigmas[N];
    int clipped_speed_count = 0;
    int clipped_sigma_count = 0;
    for (int k = 0; k < N; k++) {
        sigmas[k] = 0.5;
    }
    for (int generation = 0; generation < GENERATIONS; generation++) {
        generation_record record = record_generation(optimizer);
        generation_record noise = record_generation(reference);
        double gradient[N] = {};
        for (int k = 0; k < N; k++) {
            double sigma = sigmas[k];
            double sigma_gradient = 0;
            for (int i = 0; i < SAMPLE_COUNT; i += 2) {
                double positive = compute_centred_rank(record.fitness, SAMPLE_COUNT, i);
                double negative = compute_centred_rank(record.fitness, SAMPLE_COUNT, i + 1);
                double delta = sigma * noise.steps[i][k];
                assert_near(record.steps[i][k], delta, 1e-5);
                assert_near(record.steps[i + 1][k], -delta, 1e-5);
                gradient[k] += delta * (positive - negative) / 2 / (SAMPLE_COUNT / 2.0);
                sigma_gradient += (positive + negative) / 2 * (delta * delta - sigma * sigma) /
                                  sigma / (SAMPLE_COUNT / 2.0);
            }
            sigmas[k] = fmin(fmax(sigma + sigma_rate * sigma_gradient, 0.8 * sigma), 1.2 * sigma);
            clipped_sigma_count += fabs(sigma_rate * sigma_gradient) > 0.2 * sigma;
        }
        clipped_speed_count += apply_clipup(velocity, gradient, 0.5 * sqrt(N) / 15);
        for (int k = 0; k < N; k++) {
            assert_near(evc_optimizer_mean(optimizer)[k], record.mean[k] + velocity[k], 1e-5);
        }
    }
    assert_in_range(clipped_speed_count, 1, GENERATIONS - 1);
    assert_in_range(clipped_sigma_count, 1, GENERATIONS * N - 1);
    evc_optimizer_destroy(optimizer);
    evc_optimizer_destroy(reference);
}

TEST(ars_matches_the_published_update_rule) {
    enum { DIRECTION_COUNT = SAMPLE_COUNT / 2, TOP_COUNT = 2 };
    const double sigma = 0.5;
    const double step_size = 0.1;
    evc_optimizer *optimizer = create_optimizer(
        "ars", make_problem(1, N),
        EVC_PAIRS("population=13", "sigma=0.5", "learning_rate=0.1", "survival=0.33"));
    for (int generation = 0; generation < GENERATIONS; generation++) {
        generation_record record = record_generation(optimizer);
        double scores[DIRECTION_COUNT];
        for (size_t i = 0; i < DIRECTION_COUNT; i++) {
            scores[i] = fmax(record.fitness[2 * i], record.fitness[2 * i + 1]);
        }
        double returns[2 * TOP_COUNT];
        double direction[N] = {};
        for (size_t i = 0; i < DIRECTION_COUNT; i++) {
            size_t rank = (size_t)count_greater(scores, DIRECTION_COUNT, scores[i]);
            for (int k = 0; k < N && rank < TOP_COUNT; k++) {
                returns[2 * rank] = record.fitness[2 * i];
                returns[2 * rank + 1] = record.fitness[2 * i + 1];
                direction[k] +=
                    (returns[2 * rank] - returns[2 * rank + 1]) * record.steps[2 * i][k] / sigma;
            }
        }
        double deviation = gsl_stats_sd_with_fixed_mean(
            returns, 1, EVC_COUNT_OF(returns), gsl_stats_mean(returns, 1, EVC_COUNT_OF(returns)));
        for (int k = 0; k < N; k++) {
            assert_near(evc_optimizer_mean(optimizer)[k],
                        record.mean[k] + step_size / (TOP_COUNT * deviation) * direction[k], 1e-5);
        }
    }
    evc_optimizer_destroy(optimizer);
}

TEST(flat_fitness_leaves_the_mean_unchanged) {
    const double fitness[16] = {};
    for (evc_pairs name = EVC_PAIRS("es", "snes", "pgpe", "ars"); *name; name++) {
        evc_optimizer *optimizer = create_optimizer(*name, make_problem(1, N),
                                                    EVC_PAIRS("population=16", "weight_decay=0"));
        genome expected;
        memcpy(expected, evc_optimizer_mean(optimizer), sizeof expected);
        assert_ok(evc_optimizer_ask(optimizer, &(evc_members){}));
        assert_ok(evc_optimizer_tell(optimizer, fitness, nullptr));
        for (int k = 0; k < N; k++) {
            if (evc_optimizer_mean(optimizer)[k] != expected[k]) {
                fail_test("%s moved weight %d", *name, k);
            }
        }
        evc_optimizer_destroy(optimizer);
    }
}

TEST(snes_minimises_the_separable_ellipsoid) {
    assert_in_range(minimise_benchmark("snes", &cma_benchmarks[1], EVC_PAIRS("population=10"), 1),
                    1, 20000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(es_matches_the_published_update_rule),
        cmocka_unit_test(snes_matches_the_published_update_rule),
        cmocka_unit_test(pgpe_matches_the_published_update_rule),
        cmocka_unit_test(ars_matches_the_published_update_rule),
        cmocka_unit_test(flat_fitness_leaves_the_mean_unchanged),
        cmocka_unit_test(snes_minimises_the_separable_ellipsoid),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
