/* The certification bound, the measurement schedule, and champion selection under noise. */
#include "agents/rollout/backend.h"
#include "base/hash.h"
#include "experiments/training/certification.h"
#include "experiments/training/schedule.h"
#include "experiments/training/validator.h"
#include "tests/support/check.h"

#include <gsl/gsl_cdf.h>

/* Returns whether the one-sided Clopper-Pearson bound reaches `rate`. */
static bool is_significant(double rate, int level_count, int failure_count, int attempt_count) {
    return gsl_cdf_binomial_P((unsigned)failure_count, 1 - rate, (unsigned)level_count) <=
           0.01 / attempt_count;
}

static void check_failure_limit(double rate, int attempt_count) {
    const int level_count = evc_count_certification_levels(rate, attempt_count);
    const int max_failures = evc_compute_max_failures(rate, level_count, attempt_count);
    if (!is_significant(rate, level_count, max_failures, attempt_count)) {
        fail_test("rate %g: %d failures in %d are too many", rate, max_failures, level_count);
    }
    if (is_significant(rate, level_count, max_failures + 1, attempt_count)) {
        fail_test("rate %g: %d failures in %d are too few", rate, max_failures, level_count);
    }
}

TEST(max_failures_is_the_largest_count_whose_bound_reaches_the_rate) {
    const double rates[] = {0.1, 0.5, 0.9, 0.95, 0.99, 0.999};
    for (size_t i = 0; i < EVC_COUNT_OF(rates); i++) {
        check_failure_limit(rates[i], 10);
        check_failure_limit(rates[i], 1000);
    }
    assert_int_equal(evc_count_certification_levels(0.95, 10), 512);
    assert_int_equal(evc_compute_max_failures(1, 512, 10), 0);
}

TEST(measuring_10000_step_episodes_costs_under_5_percent_of_1e9_steps) {
    const double max_cost = evc_get_max_cost(&(evc_task_info){.max_steps = 10000}, 32);
    const int64_t measurement_count = evc_get_schedule_interval(1'000'000'000, max_cost) -
                                      evc_get_schedule_interval(10'000, max_cost) + 1;
    assert_in_range(measurement_count, 100, (int64_t)(0.05e9 / max_cost));
}

/* The score is the genome's only weight, plus uniform noise in -10..10 that depends on both the
 * genome and the level. */
static evc_status score_with_noise(evc_evaluator *, const evc_trial *request,
                                   evc_episode *episodes) {
    const float *weight = request->members.get(request->members.source, 0, nullptr);
    for (size_t i = 0; i < request->seed_count; i++) {
        const uint64_t bits =
            evc_mix_bits(evc_hash_bytes(request->seeds[i], weight, sizeof *weight));
        const double score = *weight + 20 * ((double)bits / 0x1p64) - 10;
        episodes[i] = (evc_episode){.reward = score, .score = score, .steps = 1};
    }
    return EVC_OK;
}

/* Generation 30 of 60 has a mean score of 3, and the others about 0. */
static int64_t select_from_noisy_run(uint64_t seed) {
    static const evc_rollout_backend backend = {.evaluate = score_with_noise};
    const evc_task_info task = {.max_steps = 1};
    evc_evaluator evaluator = {.backend = &backend, .network = {.outputs = 1}};
    evc_validator validator = {
        .task = &task, .evaluator = &evaluator, .seed = seed, .level_count = 32};
    evc_validation validation = {};
    float weight;
    const evc_genome_view policy = {.data = &weight, .size = sizeof weight};
    for (int64_t generation = 1; generation <= 60; generation++) {
        evc_generation row = {.generation = generation, .training_steps = generation << 30};
        weight = generation == 30 ? 3 : (float)generation * 1e-6f;
        assert_ok(evc_validate_policy(&validator, &row, 0, policy, &validation));
        assert_ok(evc_accept_validation(&validator, &validation, policy, &row));
    }
    evc_candidate champion;
    evc_genome_view genome;
    assert_ok(evc_select_champion(&validator, 60, policy, &champion, &genome));
    free(validation.episodes.items);
    evc_validator_free(&validator);
    return champion.generation;
}

/* A measurement has a standard error of 1, so the best of 60 is often another generation. */
TEST(selection_finds_the_best_policy_despite_noisy_measurements) {
    int correct_count = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        correct_count += select_from_noisy_run(seed) == 30;
    }
    assert_in_range(correct_count, 172, 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(max_failures_is_the_largest_count_whose_bound_reaches_the_rate),
        cmocka_unit_test(measuring_10000_step_episodes_costs_under_5_percent_of_1e9_steps),
        cmocka_unit_test(selection_finds_the_best_policy_despite_noisy_measurements),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
