/* The ask/tell contract of every method. */
#include "agents/optimizers/ranking.h"
#include "base/serializer.h"
#include "tests/agents/optimizer_helpers.h"

#include <float.h>

static uint64_t hash_run(const char *method, uint64_t seed) {
    evc_optimizer *optimizer = create_optimizer(method, make_problem(seed, 20), nullptr);
    uint64_t hash = run_generations(optimizer, 2, 0);
    evc_optimizer_destroy(optimizer);
    return hash;
}

TEST(runs_are_reproducible_and_differ_between_seeds) {
    const uint64_t seeds[] = {0, 1, UINT32_MAX, 1ull << 32, UINT64_MAX};
    for (int index = 0; evc_method_at(index); index++) {
        const char *name = evc_method_at(index)->name;
        uint64_t hashes[EVC_COUNT_OF(seeds)];
        for (size_t i = 0; i < EVC_COUNT_OF(seeds); i++) {
            hashes[i] = hash_run(name, seeds[i]);
            assert_int_equal(hash_run(name, seeds[i]), hashes[i]);
            for (size_t j = 0; j < i; j++) {
                assert_int_not_equal(hashes[i], hashes[j]);
            }
        }
    }
}

TEST(ask_is_idempotent_and_tell_requires_ask) {
    for (int index = 0; evc_method_at(index); index++) {
        const char *name = evc_method_at(index)->name;
        evc_optimizer *optimizer =
            create_optimizer(name, make_problem(1, 20), EVC_PAIRS("population=9"));
        const double fitness[9] = {};
        const float behaviours[18] = {};
        assert_fails(evc_optimizer_tell(optimizer, fitness, behaviours), EVC_BAD_ORDER, "ask");
        evc_members members;
        void *first = copy_members(optimizer, &members);
        void *second = copy_members(optimizer, &members);
        assert_int_equal(members.count, 9);
        assert_memory_equal(first, second, members.count * members.capacity);
        assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours));
        assert_int_equal(evc_optimizer_generation(optimizer), 1);
        assert_fails(evc_optimizer_tell(optimizer, fitness, behaviours), EVC_BAD_ORDER, "ask");
        free(first);
        free(second);
        evc_optimizer_destroy(optimizer);
    }
}

static void assert_create_fails(const char *method, evc_problem problem, evc_pairs options,
                                const char *message) {
    evc_optimizer *optimizer;
    assert_fails(evc_optimizer_create(method, &problem, options, &optimizer), EVC_BAD_ARGUMENT,
                 message);
    assert_null(optimizer);
}

TEST(errors_name_the_invalid_argument) {
    const float start[] = {0, NAN};
    assert_create_fails("cma-es", make_problem(1, 2), nullptr, "did you mean 'cmaes'");
    assert_create_fails("es", make_problem(1, 2), EVC_PAIRS("sigmma=1"), "did you mean 'sigma'");
    assert_create_fails("es", make_problem(1, 2), EVC_PAIRS("population=1"), "2..1048576");
    assert_create_fails("cmaes", make_problem(1, 2), EVC_PAIRS("population=1"), "at least 2");
    assert_create_fails("cmaes", make_problem(1, 5000), EVC_PAIRS("covariance=full"),
                        "at most 4096 weights");
    assert_create_fails("ga", make_problem(1, 2), EVC_PAIRS("population=4", "elites=4"),
                        "less than population");
    assert_create_fails("ga", make_problem(1, 0), nullptr, "not 0");
    assert_create_fails("ga",
                        (evc_problem){.dimensions = 3, .start = start, .start_size = sizeof start},
                        nullptr, "3 floats");
    assert_create_fails("ga",
                        (evc_problem){.dimensions = 2, .start = start, .start_size = sizeof start},
                        nullptr, "not finite");
    assert_create_fails("cma-mae", make_problem(1, 2), EVC_PAIRS("population=5", "emitters=3"),
                        "at least twice emitters");
    assert_create_fails("neat", (evc_problem){.dimensions = 2}, nullptr, "inputs");
    assert_create_fails("map-elites", (evc_problem){.dimensions = 2}, nullptr, "two behaviours");
}

TEST(the_memory_limit_is_enforced) {
    evc_pairs max_population = EVC_PAIRS("population=1048576");
    assert_create_fails("ga", make_problem(1, 70000), max_population, "2 GiB");
    assert_create_fails("cmaes", make_problem(1, 1000), max_population, "2 GiB");
    assert_create_fails("neat", (evc_problem){.inputs = 4096, .outputs = 256}, max_population,
                        "2 GiB");
    assert_create_fails("map-elites", make_problem(1, 70000), EVC_PAIRS("grid=1024"), "2 GiB");
    assert_create_fails("cma-mae", make_problem(1, 500),
                        EVC_PAIRS("population=400000", "emitters=4"),
                        "cma-mae would need over 2 GiB");
}

/* Each member's fitness is one of `values`, at random. */
static void run_with_fitness_values(const char *method, const double *values, uint32_t count) {
    evc_pairs options =
        strcmp(method, "cmaes") ? EVC_PAIRS("population=12") : EVC_PAIRS("restarts=1");
    evc_problem problem = make_problem(count, 3);
    evc_optimizer *optimizer = create_optimizer(method, problem, options);
    evc_stream stream = evc_stream_open(5, 0, 0, 0);
    evc_members members;
    for (int generation = 0; generation < 300 && !evc_optimizer_stopped(optimizer); generation++) {
        double fitness[16];
        float behaviours[32];
        free(copy_members(optimizer, &members));
        for (size_t i = 0; i < 32; i++) {
            fitness[i / 2] = values[evc_below(evc_stream_next(&stream), count)];
            behaviours[i] = (float)fitness[i / 2];
        }
        assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours));
        if (generation % 16 == 0) {
            optimizer = save_and_reload(optimizer, method, problem);
        }
    }
    optimizer = save_and_reload(optimizer, method, problem);
    const char *reason = evc_optimizer_stopped(optimizer);
    if (reason) {
        assert_fails(evc_optimizer_ask(optimizer, &members), EVC_BAD_ORDER, reason);
    }
    evc_optimizer_destroy(optimizer);
}

TEST(genomes_stay_finite_under_flat_nan_and_infinite_fitness) {
    const double values[] = {NAN, INFINITY, -INFINITY, 0, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, 1};
    for (int index = 0; evc_method_at(index); index++) {
        const char *name = evc_method_at(index)->name;
        for (uint32_t i = 0; i < EVC_COUNT_OF(values); i++) {
            run_with_fitness_values(name, values + i, 1);
            run_with_fitness_values(name, values + i, EVC_COUNT_OF(values) - i);
        }
    }
}

TEST(genomes_stay_finite_at_max_start_and_sigma) {
    const float start[] = {FLT_MAX, -FLT_MAX, FLT_MAX};
    for (int index = 0; evc_method_at(index); index++) {
        const char *name = evc_method_at(index)->name;
        if (evc_method_at(index)->graphs) {
            continue;
        }
        evc_problem problem = make_problem(1, 3);
        problem.start = start;
        problem.start_size = sizeof start;
        evc_optimizer *optimizer = create_optimizer(name, problem, EVC_PAIRS("sigma=1e6"));
        for (int i = 0; i < 3 && !evc_optimizer_stopped(optimizer); i++) {
            run_generations(optimizer, 1, 0);
        }
        evc_optimizer_destroy(optimizer);
    }
}

static evc_status load_checkpoint(const char *method, evc_problem problem, evc_pairs options,
                                  const void *bytes, size_t size) {
    evc_optimizer *optimizer = create_optimizer(method, problem, options);
    evc_status status = evc_optimizer_load(optimizer, bytes, size);
    if (status == EVC_OK && !evc_optimizer_stopped(optimizer)) {
        run_generations(optimizer, 1, 0);
    }
    evc_optimizer_destroy(optimizer);
    return status;
}

TEST(corrupt_and_mismatched_checkpoints_are_rejected) {
    evc_problem problem = make_problem(1, 4);
    evc_pairs options = EVC_PAIRS("population=6");
    for (int index = 0; evc_method_at(index); index++) {
        const char *name = evc_method_at(index)->name;
        evc_optimizer *optimizer = create_optimizer(name, problem, options);
        run_generations(optimizer, 5, 0);
        void *saved;
        size_t size;
        assert_ok(evc_optimizer_save(optimizer, &saved, &size));
        evc_optimizer_destroy(optimizer);
        assert_fails(load_checkpoint(name, make_problem(2, 4), options, saved, size), EVC_BAD_DATA,
                     "another");
        assert_fails(load_checkpoint(name, problem, nullptr, saved, size), EVC_BAD_DATA, "another");
        unsigned char *bytes = malloc(size);
        for (size_t offset = 0; offset < size; offset++) {
            memcpy(bytes, saved, size);
            assert_fails(load_checkpoint(name, problem, options, bytes, offset), EVC_BAD_DATA,
                         "damaged");
            bytes[offset] ^= 0x41;
            assert_fails(load_checkpoint(name, problem, options, bytes, size), EVC_BAD_DATA,
                         "checksum");
            evc_write_checksum(bytes, size);
            /* With a valid checksum, the load may succeed or fail, but must be safe. */
            (void)load_checkpoint(name, problem, options, bytes, size);
        }
        free(bytes);
        free(saved);
    }
}

static bool ranks_before(const double *fitness, uint32_t a, uint32_t b) {
    if (isnan(fitness[a]) != isnan(fitness[b])) {
        return isnan(fitness[b]);
    }
    return fitness[a] > fitness[b] || (!(fitness[a] < fitness[b]) && a < b);
}

TEST(ranking_is_descending_with_ties_by_index_and_nan_last) {
    const double special_values[] = {NAN, -NAN, INFINITY,     -INFINITY,
                                     0.0, -0.0, DBL_TRUE_MIN, -DBL_MAX};
    evc_stream stream = evc_stream_open(1, 0, 0, 0);
    for (uint32_t count = 1; count <= 300; count++) {
        double fitness[300];
        evc_rank storage[600];
        for (uint32_t i = 0; i < count; i++) {
            uint32_t word = evc_stream_next(&stream);
            const double kinds[] = {word % 50, (int32_t)word / 7.0,
                                    special_values[word % EVC_COUNT_OF(special_values)]};
            fitness[i] = kinds[evc_below(word, 1 + count % 3)];
        }
        const evc_rank *ranks = evc_rank_members(fitness, count, storage);
        for (uint32_t i = 1; i < count; i++) {
            assert_true(ranks_before(fitness, ranks[i - 1].member, ranks[i].member));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_are_reproducible_and_differ_between_seeds),
        cmocka_unit_test(ask_is_idempotent_and_tell_requires_ask),
        cmocka_unit_test(errors_name_the_invalid_argument),
        cmocka_unit_test(the_memory_limit_is_enforced),
        cmocka_unit_test(genomes_stay_finite_under_flat_nan_and_infinite_fitness),
        cmocka_unit_test(genomes_stay_finite_at_max_start_and_sigma),
        cmocka_unit_test(corrupt_and_mismatched_checkpoints_are_rejected),
        cmocka_unit_test(ranking_is_descending_with_ties_by_index_and_nan_last),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
