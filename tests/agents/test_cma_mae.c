/* CMA-MAE against its paper's formulas, with separate cmaes optimisers as the emitters. */
#include "agents/optimizers/elements.h"
#include "agents/optimizers/method.h"
#include "tests/agents/optimizer_helpers.h"

enum { N = 6, EMITTER_COUNT = 2, EMITTER_SIZE = 8, MEMBER_COUNT = EMITTER_COUNT * EMITTER_SIZE };
enum { GRID = 4, CELL_COUNT = GRID * GRID };

typedef float genome[N];

static evc_optimizer *create_reference_emitter(const evc_optimizer *owner, size_t index) {
    evc_stream stream = evc_open_optimizer_stream(owner, EVC_STREAM_INITIAL, index);
    return create_optimizer("cmaes", make_problem(evc_draw_key(&stream), N),
                            EVC_PAIRS("population=8", "active=false"));
}

static int find_cell(const float *behaviours) {
    int column = (int)fmin(fmax(floorf((behaviours[0] + 1) * 2), 0), GRID - 1);
    int row = (int)fmin(fmax(floorf((behaviours[1] + 1) * 2), 0), GRID - 1);
    return row * GRID + column;
}

/* t = (1 - alpha)^c t + (1 - (1 - alpha)^c) times the mean of the c values above t. */
static double update_threshold(double threshold, double alpha, int cell, const int *cells,
                               const double *fitness) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < MEMBER_COUNT; i++) {
        if (cells[i] == cell && fitness[i] > threshold) {
            sum += fitness[i];
            count++;
        }
    }
    double retained = pow(1 - alpha, count);
    return count ? retained * threshold + (1 - retained) * sum / count : threshold;
}

static void check_against_reference(const char *rate_option, double alpha) {
    evc_optimizer *optimizer = create_optimizer(
        "cma-mae", make_problem(1, N),
        EVC_PAIRS("population=16", "emitters=2", "grid=4", "min_threshold=-2", rate_option));
    evc_optimizer *emitters[] = {create_reference_emitter(optimizer, 0),
                                 create_reference_emitter(optimizer, 1)};
    double thresholds[CELL_COUNT];
    double best_fitness[CELL_COUNT];
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        thresholds[cell] = -2;
        best_fitness[cell] = -INFINITY;
    }
    for (int generation = 0; generation < 25; generation++) {
        genome *genomes = copy_members(optimizer, &(evc_members){});
        double fitness[MEMBER_COUNT];
        double improvements[MEMBER_COUNT];
        float behaviours[MEMBER_COUNT][2];
        int cells[MEMBER_COUNT];
        for (int i = 0; i < MEMBER_COUNT; i++) {
            fitness[i] = -sphere(genomes[i], N);
            memcpy(behaviours[i], genomes[i], sizeof *behaviours);
            cells[i] = find_cell(behaviours[i]);
            improvements[i] = fitness[i] - thresholds[cells[i]];
            best_fitness[cells[i]] = fmax(best_fitness[cells[i]], fitness[i]);
        }
        for (int cell = 0; cell < CELL_COUNT; cell++) {
            thresholds[cell] = update_threshold(thresholds[cell], alpha, cell, cells, fitness);
        }
        for (size_t i = 0; i < EMITTER_COUNT; i++) {
            genome *expected = copy_members(emitters[i], &(evc_members){});
            assert_memory_equal(genomes[i * EMITTER_SIZE], expected, EMITTER_SIZE * sizeof(genome));
            assert_ok(evc_optimizer_tell(emitters[i], improvements + i * EMITTER_SIZE, nullptr));
            free(expected);
        }
        assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours[0]));
        free(genomes);
    }
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        evc_elite elite = evc_optimizer_elite(optimizer, cell % GRID, cell / GRID);
        if ((elite.genome ? -sphere(elite.genome, N) : -INFINITY) != best_fitness[cell]) {
            fail_test("with %s, cell %d lacks its best member", rate_option, cell);
        }
    }
    evc_optimizer_destroy(emitters[0]);
    evc_optimizer_destroy(emitters[1]);
    evc_optimizer_destroy(optimizer);
}

TEST(emitters_maximise_improvement_over_annealed_thresholds) {
    check_against_reference("archive_rate=0", 0);
    check_against_reference("archive_rate=0.1", 0.1);
    check_against_reference("archive_rate=1", 1);
}

TEST(an_emitter_with_flat_improvements_restarts_at_an_elite) {
    evc_optimizer *optimizer =
        create_optimizer("cma-mae", make_problem(1, N),
                         EVC_PAIRS("population=16", "emitters=2", "sigma=1e-3", "spread=10"));
    const double fitness[MEMBER_COUNT] = {[3] = 1};
    const float behaviours[2 * MEMBER_COUNT] = {};
    genome *previous = copy_members(optimizer, &(evc_members){});
    assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours));
    genome *next = copy_members(optimizer, &(evc_members){});
    assert_true(fabsf(previous[EMITTER_SIZE][0] - previous[3][0]) > 0.1f);
    for (int k = 0; k < N; k++) {
        assert_near(next[EMITTER_SIZE][k], previous[3][k], 5e-3);
    }
    free(previous);
    free(next);
    evc_optimizer_destroy(optimizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(emitters_maximise_improvement_over_annealed_thresholds),
        cmocka_unit_test(an_emitter_with_flat_improvements_restarts_at_an_elite),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
