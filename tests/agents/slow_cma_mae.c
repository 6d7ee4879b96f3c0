/* The 100-dimensional sphere with linear-projection behaviours (Fontaine and Nikolaidis, 2023), at
 * the settings of pyribs' sphere example, whose documentation gives the results to reach.
 * pyribs before 0.13 applied the rank-one learning rate twice, so a higher score is no error. */
#include "tests/agents/optimizer_helpers.h"

enum { N = 100, GRID = 100, MEMBER_COUNT = 540, GENERATIONS = 10000 };

static constexpr float LIMIT = 5.12f;

/* Fitness is 100 at the optimum, and 0 at the farthest corner of the box. */
static double evaluate_member(const float *x, float behaviours[2]) {
    const double optimum = 0.4 * LIMIT;
    double cost = 0;
    behaviours[0] = 0;
    behaviours[1] = 0;
    for (int i = 0; i < N; i++) {
        cost += (x[i] - optimum) * (x[i] - optimum);
        behaviours[i >= N / 2] += fabsf(x[i]) <= LIMIT ? x[i] : LIMIT / x[i];
    }
    return 100 * (1 - cost / (N * (LIMIT + optimum) * (LIMIT + optimum)));
}

TEST(cma_mae_reaches_the_published_result_of_pyribs) {
    const evc_behaviour range = {.low = -LIMIT * N / 2, .high = LIMIT * N / 2};
    evc_optimizer *optimizer = create_optimizer(
        "cma-mae", (evc_problem){.seed = 1, .dimensions = N, .behaviours = {range, range}},
        EVC_PAIRS("grid=100", "spread=0"));
    for (int generation = 0; generation < GENERATIONS; generation++) {
        evc_members members;
        double fitness[MEMBER_COUNT];
        float behaviours[MEMBER_COUNT][2];
        float buffer[N];
        assert_ok(evc_optimizer_ask(optimizer, &members));
        for (size_t i = 0; i < MEMBER_COUNT; i++) {
            fitness[i] = evaluate_member(members.get(members.source, i, buffer), behaviours[i]);
        }
        assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours[0]));
    }
    double qd_score = 0;
    double coverage = 0;
    for (int cell = 0; cell < GRID * GRID; cell++) {
        evc_elite elite = evc_optimizer_elite(optimizer, cell % GRID, cell / GRID);
        qd_score += elite.fitness;
        coverage += elite.genome ? 1.0 / (GRID * GRID) : 0;
    }
    print_message("QD score %.0f, coverage %.4f\n", qd_score, coverage);
    assert_true(qd_score >= 0.95 * 633369);
    assert_true(coverage >= 0.95 * 0.8102);
    evc_optimizer_destroy(optimizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cma_mae_reaches_the_published_result_of_pyribs)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
