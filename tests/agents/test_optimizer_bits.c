/* Golden hashes of every optimiser. CMakeLists.txt reruns this under each instruction set, OpenBLAS
 * kernel and glibc variant. */
#include "tests/agents/optimizer_helpers.h"

#include <fenv.h>
#include <inttypes.h>
#include <pthread.h>

typedef struct golden_case {
    const char *method;
    size_t dimensions;
    const char *options[5];
    int generations;
    uint64_t hash;
} golden_case;

/* The large cases exercise the thread pool and OpenBLAS's blocked kernels. */
static const golden_case golden_cases[] = {
    {.method = "ga",
     .dimensions = 7,
     .options = {"population=33"},
     .generations = 20,
     .hash = 0x7f68a8278acd4d4a},
    {.method = "ga",
     .dimensions = 9001,
     .options = {"population=64", "survival=0.5", "crossover=0.5", "mutation_rate=0.3"},
     .generations = 3,
     .hash = 0x0aeff57b2f018cc8},
    {.method = "es",
     .dimensions = 7,
     .options = {"population=33", "anneal=0.99"},
     .generations = 20,
     .hash = 0xe5afd5c99090d005},
    {.method = "es",
     .dimensions = 17001,
     .options = {"population=40"},
     .generations = 3,
     .hash = 0x41c3bc09549b4dbf},
    {.method = "cmaes", .dimensions = 7, .generations = 100, .hash = 0x43c09a88f9a49c1c},
    {.method = "cmaes",
     .dimensions = 2,
     .options = {"tolerance=100"},
     .generations = 60,
     .hash = 0x3b2d9b57898d5641},
    {.method = "cmaes",
     .dimensions = 203,
     .options = {"population=40"},
     .generations = 14,
     .hash = 0xae6dd9430c11961f},
    {.method = "cmaes", .dimensions = 9001, .generations = 3, .hash = 0x42df1ab42e2d909c},
    {.method = "neat",
     .dimensions = 0,
     .options = {"neuron_rate=0.2"},
     .generations = 30,
     .hash = 0xafbd03c06eaec34b},
    {.method = "neat",
     .dimensions = 0,
     .options = {"neuron_rate=0.2", "recurrent=true", "interspecies=0.2"},
     .generations = 30,
     .hash = 0xe8ef99470260bf41},
    {.method = "map-elites",
     .dimensions = 7,
     .options = {"population=33"},
     .generations = 20,
     .hash = 0x308eecd5abc000ad},
    {.method = "map-elites",
     .dimensions = 9001,
     .options = {"population=40"},
     .generations = 3,
     .hash = 0x415828cc2301a979},
    {.method = "random",
     .dimensions = 70,
     .options = {"population=1100"},
     .generations = 2,
     .hash = 0xf82b14f69998ebad},
    {.method = "neat",
     .dimensions = 0,
     .options = {"population=900", "neuron_rate=0.2", "threshold=1"},
     .generations = 6,
     .hash = 0xba5cca7674022619},
    {.method = "snes",
     .dimensions = 7,
     .options = {"population=33"},
     .generations = 20,
     .hash = 0x6612936eaa8018e9},
    {.method = "snes",
     .dimensions = 1001,
     .options = {"population=600", "mirrored=true"},
     .generations = 3,
     .hash = 0x0767d432f7ef6f40},
    {.method = "pgpe",
     .dimensions = 7,
     .options = {"population=33", "weight_decay=0.01"},
     .generations = 20,
     .hash = 0x8feb2fe37be42e0a},
    {.method = "pgpe",
     .dimensions = 9001,
     .options = {"population=40"},
     .generations = 3,
     .hash = 0x31e0bc0b8a251376},
    {.method = "ars",
     .dimensions = 7,
     .options = {"population=33"},
     .generations = 20,
     .hash = 0x24820c09d3b7bdfe},
    {.method = "ars",
     .dimensions = 9001,
     .options = {"population=40"},
     .generations = 3,
     .hash = 0xf076b556c347aa02},
    {.method = "cma-mae",
     .dimensions = 3,
     .options = {"population=11", "emitters=3", "min_threshold=-1"},
     .generations = 100,
     .hash = 0xa48792809aa5f5c2},
    {.method = "cma-mae",
     .dimensions = 70,
     .options = {"population=100"},
     .generations = 6,
     .hash = 0xa951ef197ddc5feb},
};

static void check_golden_hashes(evc_pool *pool, bool reload) {
    bool all_equal = true;
    for (const golden_case *golden = golden_cases;
         golden < golden_cases + EVC_COUNT_OF(golden_cases); golden++) {
        evc_problem problem = make_problem(42, golden->dimensions);
        problem.pool = pool;
        evc_optimizer *optimizer = create_optimizer(golden->method, problem, golden->options);
        uint64_t hash = 0;
        for (int generation = 0; generation < golden->generations; generation++) {
            if (reload) {
                optimizer = save_and_reload(optimizer, golden->method, problem);
            }
            hash = run_generations(optimizer, 1, hash);
        }
        evc_optimizer_destroy(optimizer);
        if (hash != golden->hash) {
            print_error("%s in %zu dimensions gives 0x%016" PRIx64 "\n", golden->method,
                        golden->dimensions, hash);
        }
        all_equal &= hash == golden->hash;
    }
    assert_true(all_equal);
}

TEST(hashes_match_on_one_thread) {
    check_golden_hashes(nullptr, false);
}

TEST(hashes_match_after_save_and_load) {
    check_golden_hashes(nullptr, true);
}

TEST(hashes_match_on_a_thread_pool) {
    for (int threads = 2; threads <= 7; threads += 5) {
        evc_pool *pool;
        assert_ok(evc_pool_create(threads, &pool));
        check_golden_hashes(pool, false);
        evc_pool_destroy(pool);
    }
}

/* A fitness function that is independent of the rounding mode. */
static double get_first_weight(const void *, const void *genome, size_t, bool *) {
    return *(const float *)genome;
}

enum { WEIGHTS = 150 };

static void *find_mean(void *mean) {
    evc_optimizer *optimizer = create_optimizer("cmaes", make_problem(3, WEIGHTS), nullptr);
    run_until_solved(optimizer, get_first_weight, nullptr, 1500);
    memcpy(mean, evc_optimizer_mean(optimizer), WEIGHTS * sizeof(float));
    evc_optimizer_destroy(optimizer);
    return nullptr;
}

TEST(concurrent_optimizers_and_rounding_mode_do_not_change_results) {
    float expected[WEIGHTS], concurrent[4][WEIGHTS];
    pthread_t threads[4];
    find_mean(expected);
    fesetround(FE_UPWARD); /* which the threads inherit */
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], nullptr, find_mean, concurrent[i]);
    }
    fesetround(FE_TONEAREST);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], nullptr);
    }
    for (int i = 0; i < 4; i++) {
        assert_memory_equal(expected, concurrent[i], sizeof expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_match_on_one_thread),
        cmocka_unit_test(hashes_match_after_save_and_load),
        cmocka_unit_test(hashes_match_on_a_thread_pool),
        cmocka_unit_test(concurrent_optimizers_and_rounding_mode_do_not_change_results),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
