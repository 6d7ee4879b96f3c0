/* Bounds, per-coordinate scales and float64, for every method with vector genomes. */
#include "tests/agents/optimizer_helpers.h"

#include <float.h>

enum { N = 6, MAX_MEMBERS = 64 };

static const double low[N] = {0.1, -INFINITY, 0.7, 2, -1e-9, -DBL_MAX};
static const double high[N] = {0.3, -0.1, INFINITY, 2, 1e-9, DBL_MAX};

typedef struct population {
    size_t count;
    double genomes[MAX_MEMBERS][N];
} population;

static void widen_genome(const void *genome, size_t size, double coordinates[N]) {
    for (int k = 0; k < N; k++) {
        coordinates[k] =
            size == N * sizeof(double) ? ((const double *)genome)[k] : ((const float *)genome)[k];
    }
}

static population ask_population(evc_optimizer *optimizer) {
    evc_members members;
    assert_ok(evc_optimizer_ask(optimizer, &members));
    population result = {.count = members.count};
    assert_in_range(members.count, 1, MAX_MEMBERS);
    void *buffer = malloc(members.capacity);
    for (size_t i = 0; i < members.count; i++) {
        widen_genome(members.get(members.source, i, buffer), members.capacity, result.genomes[i]);
    }
    free(buffer);
    return result;
}

typedef double precise_cost_fn(const double x[N]);

/* Returns the generation's min cost. */
static double tell_costs(evc_optimizer *optimizer, const population *members,
                         precise_cost_fn *cost) {
    double fitness[MAX_MEMBERS];
    float behaviours[MAX_MEMBERS][2];
    double min_cost = INFINITY;
    for (size_t i = 0; i < members->count; i++) {
        fitness[i] = -cost(members->genomes[i]);
        behaviours[i][0] = (float)members->genomes[i][0];
        behaviours[i][1] = (float)members->genomes[i][1];
        min_cost = fmin(min_cost, -fitness[i]);
    }
    assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours[0]));
    return min_cost;
}

static double compute_squared_norm(const double x[N]) {
    double sum = 0;
    for (int k = 0; k < N; k++) {
        sum += x[k] * x[k];
    }
    return sum;
}

static void assert_within_bounds(const char *method, const double x[N]) {
    for (int k = 0; k < N; k++) {
        if (!(x[k] >= low[k] && x[k] <= high[k])) {
            fail_test("%s: coordinate %d is %.17g", method, k, x[k]);
        }
    }
}

static void check_elites(const char *method, const evc_optimizer *optimizer) {
    int side = evc_optimizer_archive_side(optimizer);
    for (int cell = 0; cell < side * side; cell++) {
        evc_elite elite = evc_optimizer_elite(optimizer, cell % side, cell / side);
        if (elite.genome) {
            double x[N];
            widen_genome(elite.genome, elite.size, x);
            assert_within_bounds(method, x);
            assert_near(-compute_squared_norm(x), elite.fitness, 1e-5);
        }
    }
}

static void check_bounded_run(const char *method, bool float64) {
    evc_problem problem = make_problem(1, N);
    problem.low = low;
    problem.high = high;
    problem.float64 = float64;
    evc_optimizer *optimizer = create_optimizer(method, problem, EVC_PAIRS("population=12"));
    for (int generation = 0; generation < 30; generation++) {
        population members = ask_population(optimizer);
        optimizer = save_and_reload(optimizer, method, problem);
        population reloaded = ask_population(optimizer);
        assert_memory_equal(&reloaded, &members, sizeof members);
        for (size_t i = 0; i < members.count; i++) {
            assert_within_bounds(method, members.genomes[i]);
        }
        tell_costs(optimizer, &members, compute_squared_norm);
        if (evc_optimizer_get_float64_mean(optimizer)) {
            assert_within_bounds(method, evc_optimizer_get_float64_mean(optimizer));
        }
    }
    check_elites(method, optimizer);
    evc_optimizer_destroy(optimizer);
}

TEST(members_means_and_elites_stay_within_bounds) {
    for (int index = 0; evc_method_at(index); index++) {
        for (int float64 = 0; float64 < 2 && !evc_method_at(index)->graphs; float64++) {
            check_bounded_run(evc_method_at(index)->name, float64);
        }
    }
}

static double find_min_cost(evc_problem problem, evc_pairs options, precise_cost_fn *cost) {
    evc_optimizer *optimizer = create_optimizer("cmaes", problem, options);
    double min_cost = INFINITY;
    while (!evc_optimizer_stopped(optimizer) && evc_optimizer_generation(optimizer) < 5000) {
        population members = ask_population(optimizer);
        min_cost = fmin(min_cost, tell_costs(optimizer, &members, cost));
    }
    assert_non_null(evc_optimizer_stopped(optimizer));
    evc_optimizer_destroy(optimizer);
    return min_cost;
}

TEST(cmaes_finds_an_optimum_on_the_bounds) {
    const evc_problem problem = {.dimensions = N, .low = low, .high = high, .float64 = true};
    for (evc_pairs form = EVC_PAIRS("covariance=full", "covariance=diagonal"); *form; form++) {
        assert_near(find_min_cost(problem, EVC_PAIRS("restarts=0", *form), compute_squared_norm),
                    0.1 * 0.1 + 0.1 * 0.1 + 0.7 * 0.7 + 2 * 2, 1e-10);
    }
}

static double compute_shifted_sharp_ridge(const double x[N]) {
    double shifted[N] = {};
    for (int k = 1; k < N; k++) {
        shifted[k] = x[k] - 0.1 * (k + 1);
    }
    return (x[0] - 0.1) * (x[0] - 0.1) + 100 * sqrt(compute_squared_norm(shifted));
}

TEST(float64_solves_the_shifted_sharp_ridge_beyond_float32) {
    evc_pairs options = EVC_PAIRS("restarts=0", "population=20", "tolerance=0");
    for (uint64_t seed = 0; seed < 3; seed++) {
        evc_problem problem = {.seed = seed, .dimensions = N};
        assert_true(find_min_cost(problem, options, compute_shifted_sharp_ridge) > 1e-7);
        problem.float64 = true;
        assert_near(find_min_cost(problem, options, compute_shifted_sharp_ridge), 0, 1e-13);
    }
}

TEST(scales_multiply_each_offset_from_the_start) {
    const double start[N] = {1e9 + 0.5, -3, 0, 1e-9, 5, 6};
    const double scales[N] = {0x1p-4, 1, 0x1p30, 0x1p-40, 2, 0.5};
    const float zeros[N] = {};
    for (int index = 0; evc_method_at(index); index++) {
        if (evc_method_at(index)->graphs) {
            continue;
        }
        const char *name = evc_method_at(index)->name;
        evc_problem problem = make_problem(1, N);
        problem.start = zeros;
        problem.start_size = sizeof zeros;
        evc_optimizer *plain = create_optimizer(name, problem, EVC_PAIRS("population=5"));
        problem.start = start;
        problem.start_size = sizeof start;
        problem.scales = scales;
        problem.float64 = true;
        evc_optimizer *scaled = create_optimizer(name, problem, EVC_PAIRS("population=5"));
        population offsets = ask_population(plain);
        population members = ask_population(scaled);
        for (int i = 0; i < 5 * N; i++) {
            assert_near((members.genomes[i / N][i % N] - start[i % N]) / scales[i % N],
                        offsets.genomes[i / N][i % N], 1e-5);
        }
        evc_optimizer_destroy(plain);
        evc_optimizer_destroy(scaled);
    }
}

TEST(a_start_on_or_near_a_bound_is_the_initial_mean) {
    const double start[N] = {0.1, -0.1, 0.701, 2, 0.99e-9, 1e300};
    evc_optimizer *optimizer = create_optimizer("cmaes",
                                                (evc_problem){.dimensions = N,
                                                              .start = start,
                                                              .start_size = sizeof start,
                                                              .low = low,
                                                              .high = high,
                                                              .float64 = true},
                                                nullptr);
    for (int k = 0; k < N; k++) {
        assert_near(evc_optimizer_get_float64_mean(optimizer)[k] / start[k], 1, 1e-15);
    }
    evc_optimizer_destroy(optimizer);
}

static void assert_rejected(const char *method, evc_problem problem, const char *message) {
    evc_optimizer *optimizer;
    problem.dimensions = 1;
    assert_fails(evc_optimizer_create(method, &problem, nullptr, &optimizer), EVC_BAD_ARGUMENT,
                 message);
}

TEST(invalid_problems_are_rejected) {
    assert_rejected("es", (evc_problem){.low = (double[]){2}, .high = (double[]){1}}, "2..1");
    assert_rejected("es", (evc_problem){.low = (double[]){NAN}}, "bounds of coordinate 0");
    assert_rejected("es", (evc_problem){.low = (double[]){INFINITY}, .float64 = true}, "no finite");
    assert_rejected("es", (evc_problem){.low = (double[]){1e300}}, "no finite float32");
    assert_rejected("es", (evc_problem){.low = low, .high = low}, "no finite float32");
    assert_rejected("es", (evc_problem){.scales = (double[]){0}}, "scales[0]");
    assert_rejected("es", (evc_problem){.start = (float[]){0}, .start_size = 4, .low = low},
                    "outside its bounds");
    assert_rejected("es", (evc_problem){.start = (float[]){0}, .start_size = 4, .float64 = true},
                    "1 doubles");
    assert_rejected("neat", (evc_problem){.inputs = 1, .outputs = 1, .float64 = true}, "graphs");
}

TEST(a_checkpoint_of_other_bounds_is_rejected) {
    evc_optimizer *saved =
        create_optimizer("es", (evc_problem){.dimensions = N, .low = low}, nullptr);
    evc_optimizer *other =
        create_optimizer("es", (evc_problem){.dimensions = N, .high = high}, nullptr);
    void *bytes;
    size_t size;
    assert_ok(evc_optimizer_save(saved, &bytes, &size));
    assert_fails(evc_optimizer_load(other, bytes, size), EVC_BAD_DATA, "another");
    free(bytes);
    evc_optimizer_destroy(saved);
    evc_optimizer_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_means_and_elites_stay_within_bounds),
        cmocka_unit_test(cmaes_finds_an_optimum_on_the_bounds),
        cmocka_unit_test(float64_solves_the_shifted_sharp_ridge_beyond_float32),
        cmocka_unit_test(scales_multiply_each_offset_from_the_start),
        cmocka_unit_test(a_start_on_or_near_a_bound_is_the_initial_mean),
        cmocka_unit_test(invalid_problems_are_rejected),
        cmocka_unit_test(a_checkpoint_of_other_bounds_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
