/* Only basic arithmetic is used, so that every platform gets the same limits. */
#include "experiments/training/certification.h"

static constexpr double SIGNIFICANCE_LEVEL = 0.01;
static constexpr int MIN_LEVELS = 512;
static constexpr int MAX_LEVELS = 32768;

int evc_count_certification_levels(double solved_rate, int attempt_count) {
    int level_count = 1;
    double no_failure_probability = solved_rate;
    while (
        level_count < MIN_LEVELS ||
        (level_count < MAX_LEVELS && no_failure_probability > SIGNIFICANCE_LEVEL / attempt_count)) {
        level_count *= 2;
        no_failure_probability *= no_failure_probability;
    }
    return level_count;
}

/* Returns P(k - 1) / P(k) for a binomial count of failures. */
static double get_probability_ratio(int k, int level_count, double failure_odds) {
    return k / (failure_odds * (level_count - k + 1));
}

/* Probabilities are relative to the mode's, so that none that matters underflows. */
int evc_compute_max_failures(double solved_rate, int level_count, int attempt_count) {
    if (solved_rate <= 0 || solved_rate >= 1) {
        return 0;
    }
    const double failure_odds = (1 - solved_rate) / solved_rate;
    const int mode = (int)((1 - solved_rate) * level_count);
    double upper_weight = 0;
    double weight = 1;
    for (int k = mode + 1; k <= level_count; k++) {
        weight /= get_probability_ratio(k, level_count, failure_odds);
        upper_weight += weight;
    }
    double lower_weight = 1; /* of at most `failures` failures */
    weight = 1;
    for (int k = mode; k > 0; k--) {
        weight *= get_probability_ratio(k, level_count, failure_odds);
        lower_weight += weight;
    }
    const double max_weight = SIGNIFICANCE_LEVEL / attempt_count * (lower_weight + upper_weight);
    int failures = mode;
    for (weight = 1; failures > 0 && lower_weight > max_weight; failures--) {
        lower_weight -= weight;
        weight *= get_probability_ratio(failures, level_count, failure_odds);
    }
    return failures;
}
