/* Update rules of ga, map-elites and random, and the manual's option tables. */
#include "base/files.h"
#include "tests/agents/optimizer_helpers.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_float.h>
#include <gsl/gsl_statistics_float.h>
#include <stdio.h>

enum { N = 40 };

typedef float genome[N];

TEST(random_members_are_normal_and_uncorrelated) {
    enum { COUNT = 4000 };
    evc_optimizer *optimizer =
        create_optimizer("random", make_problem(1, N), EVC_PAIRS("population=4000", "sigma=2"));
    evc_members members;
    genome *genomes = copy_members(optimizer, &members);
    const double tolerance = 4.5 / sqrt(COUNT);
    for (int k = 1; k < N; k++) {
        assert_near(gsl_stats_float_correlation(genomes[0], N, genomes[0] + k, N, COUNT), 0,
                    tolerance);
        assert_near(gsl_stats_float_lag1_autocorrelation(genomes[0] + k, N, COUNT), 0, tolerance);
    }
    gsl_sort_float(genomes[0], N, COUNT);
    for (int i = 0; i < COUNT; i++) { /* Kolmogorov-Smirnov test at 0.1% */
        assert_near(gsl_cdf_gaussian_P(genomes[i][0], 2), (i + 0.5) / COUNT, 1.95 / sqrt(COUNT));
    }
    free(genomes);
    evc_optimizer_destroy(optimizer);
}

TEST(ga_copies_elites_and_recombines_only_selected_parents) {
    evc_optimizer *optimizer =
        create_optimizer("ga", make_problem(1, N),
                         EVC_PAIRS("population=30", "survival=0.1", "elites=2", "crossover=1",
                                   "mutation_rate=0.25"));
    evc_members members;
    const double fitness[30] = {[7] = 3, [20] = 2, [4] = 2, [0] = NAN};
    genome *previous = copy_members(optimizer, &members);
    assert_ok(evc_optimizer_tell(optimizer, fitness, nullptr));
    genome *next = copy_members(optimizer, &members);
    assert_memory_equal(next[0], previous[7], sizeof(genome));
    assert_memory_equal(next[1], previous[4], sizeof(genome));
    int inherited = 0, mixed = 0;
    for (int i = 2; i < 30; i++) {
        unsigned parents = 0;
        for (int k = 0; k < N; k++) {
            unsigned parent_mask = (next[i][k] == previous[7][k]) |
                                   (next[i][k] == previous[4][k]) << 1 |
                                   (next[i][k] == previous[20][k]) << 2;
            inherited += parent_mask != 0;
            parents |= parent_mask;
        }
        assert_in_range(__builtin_popcount(parents), 1, 2);
        mixed += __builtin_popcount(parents) == 2;
    }
    assert_near(inherited / (28.0 * N), 0.75, 0.06);
    assert_in_range(mixed, 10, 27); /* two draws from three parents differ two times in three */
    free(previous);
    free(next);
    evc_optimizer_destroy(optimizer);
}

TEST(ga_and_es_minimise_the_sphere_function) {
    const benchmark *function = &cma_benchmarks[0];
    assert_in_range(
        minimise_benchmark("ga", function, EVC_PAIRS("population=32", "sigma_range=1e6"), 1), 1,
        200000);
    assert_in_range(
        minimise_benchmark("es", function, EVC_PAIRS("population=33", "anneal=0.99"), 1), 1,
        200000);
}

TEST(annealing_terminates_as_converged) {
    evc_optimizer *optimizer = create_optimizer("es", make_problem(1, N), EVC_PAIRS("anneal=0.5"));
    run_generations(optimizer, 40, 0);
    assert_non_null(strstr(evc_optimizer_stopped(optimizer), "converged"));
    evc_optimizer_destroy(optimizer);
}

TEST(the_initial_genome_is_member_zero) {
    const genome start = {1, 2, 3};
    evc_problem problem = make_problem(1, N);
    problem.start = start;
    problem.start_size = sizeof start;
    for (evc_pairs name = EVC_PAIRS("ga", "es", "map-elites", "snes", "pgpe", "ars"); *name;
         name++) {
        evc_optimizer *optimizer = create_optimizer(*name, problem, EVC_PAIRS("population=5"));
        evc_members members;
        genome *genomes = copy_members(optimizer, &members);
        assert_memory_equal(genomes[0], start, sizeof start);
        assert_memory_not_equal(genomes[1], start, sizeof start);
        free(genomes);
        evc_optimizer_destroy(optimizer);
    }
}

static int get_cell_coordinate(float value) {
    return (int)fmin(fmax(floorf((value + 1) * 2), 0), 3);
}

TEST(map_elites_stores_the_best_genome_of_each_cell) {
    evc_optimizer *optimizer = create_optimizer("map-elites", make_problem(1, N),
                                                EVC_PAIRS("population=20", "grid=4", "spread=1"));
    struct {
        double fitness;
        int generation;
        genome weights;
    } best[4][4] = {};
    double fitness[20];
    float behaviours[20][2];
    for (int generation = 0; generation < 60; generation++) {
        evc_members members;
        genome *genomes = copy_members(optimizer, &members);
        for (int i = 0; i < 20; i++) {
            fitness[i] = i == 3 ? NAN : 1000 - floor(sphere(genomes[i], N));
            memcpy(behaviours[i], genomes[i], sizeof *behaviours);
            int column = get_cell_coordinate(genomes[i][0]),
                row = get_cell_coordinate(genomes[i][1]);
            if (!(fitness[i] > best[row][column].fitness)) {
                continue;
            }
            best[row][column].fitness = fitness[i];
            best[row][column].generation = generation;
            memcpy(best[row][column].weights, genomes[i], sizeof(genome));
        }
        assert_fails(evc_optimizer_tell(optimizer, fitness, nullptr), EVC_BAD_ARGUMENT,
                     "behaviours");
        assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours[0]));
        free(genomes);
    }
    assert_int_equal(evc_optimizer_archive_side(optimizer), 4);
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            evc_elite elite = evc_optimizer_elite(optimizer, column, row);
            assert_near(elite.fitness, best[row][column].fitness, 0);
            assert_int_equal(elite.generation, best[row][column].generation);
            assert_memory_equal(elite.genome, best[row][column].weights, sizeof(genome));
        }
    }
    assert_null(evc_optimizer_elite(optimizer, 4, 0).genome);
    evc_optimizer_destroy(optimizer);
}

TEST(the_manual_contains_each_option_table) {
    char *page, table[4096], range[EVC_VALUE_SIZE];
    assert_ok(evc_read_text_file(SOURCE_DIR "/docs/methods.md", 1 << 20, &page));
    for (int i = 0; evc_method_at(i); i++) {
        FILE *out = fmemopen(table, sizeof table, "w");
        fputs("| Option | Default | Range | Meaning |\n|---|---|---|---|\n", out);
        for (const evc_option *option = evc_method_at(i)->options; option->name; option++) {
            fprintf(out, "| `%s` | %s | %s | %s |\n", option->name, option->preset,
                    evc_option_range(option, range), option->help);
        }
        fclose(out);
        if (strstr(page, table)) {
            continue;
        }
        fputs(table, stderr);
        fail_test("docs/methods.md lacks the option table of %s printed above",
                  evc_method_at(i)->name);
    }
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_members_are_normal_and_uncorrelated),
        cmocka_unit_test(ga_copies_elites_and_recombines_only_selected_parents),
        cmocka_unit_test(ga_and_es_minimise_the_sphere_function),
        cmocka_unit_test(annealing_terminates_as_converged),
        cmocka_unit_test(the_initial_genome_is_member_zero),
        cmocka_unit_test(map_elites_stores_the_best_genome_of_each_cell),
        cmocka_unit_test(the_manual_contains_each_option_table),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
