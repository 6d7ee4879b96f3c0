/* Augmented random search (Mania, Guy and Recht, 2018, "Simple random search provides a competitive
 * approach to reinforcement learning", algorithm 2). This is V1-t; with normalised observations it
 * is V2-t. */
#include "agents/optimizers/gaussian.h"

#include <math.h>

typedef struct ars_state {
    evc_gaussian_search search;
    float survival;
    double *scores; /* first by direction, then the selected directions' pairs of returns */
} ars_state;

static evc_status initialize(void *self) {
    ars_state *ars = self;
    ars->search.mirrored = true;
    EVC_ALLOC(&ars->search.base, ars->scores, ars->search.base.member_count);
    return evc_gaussian_initialize(&ars->search, false);
}

/* Normalises `returns` in place, which cannot change a step and prevents overflow. Returns their
 * standard deviation. */
static double normalise_returns(double *returns, size_t count) {
    evc_fitness_range range = evc_find_finite_range(returns, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        returns[i] = evc_normalise_fitness(returns[i], range);
        sum += returns[i];
    }
    double mean = sum / (double)count;
    double sum_of_squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum_of_squares += (returns[i] - mean) * (returns[i] - mean);
    }
    return sqrt(sum_of_squares / (double)count);
}

/* The b directions with the highest max(r+, r-) get the weight (r+ - r-) / (b sigma_R). */
static void compute_direction_weights(ars_state *ars, const double *fitness) {
    evc_gaussian_search *search = &ars->search;
    size_t direction_count = search->noise.vector_count;
    size_t selected_count = evc_count_fraction(direction_count, ars->survival);
    for (size_t i = 0; i < direction_count; i++) {
        double positive = fitness[2 * i];
        double negative = fitness[2 * i + 1];
        ars->scores[i] = positive > negative || isnan(negative) ? positive : negative;
        search->weights[i] = 0;
    }
    const evc_rank *order = evc_rank_members(ars->scores, direction_count, search->ranks);
    double *returns = ars->scores;
    for (size_t i = 0; i < selected_count; i++) {
        memcpy(returns + 2 * i, fitness + 2 * (size_t)order[i].member, 2 * sizeof *returns);
    }
    double divisor = (double)selected_count * normalise_returns(returns, 2 * selected_count);
    for (size_t i = 0; i < selected_count && divisor > 0; i++) {
        search->weights[order[i].member] = (float)((returns[2 * i] - returns[2 * i + 1]) / divisor);
    }
}

static evc_status tell(void *self, const double *fitness, const float *) {
    ars_state *ars = self;
    evc_gaussian_search *search = &ars->search;
    const float decay = 1 - search->weight_decay;
    const float rate = search->learning_rate;
    compute_direction_weights(ars, evc_get_sample_fitness(search, fitness));
    evc_noise_sum(&search->noise, search->weights, search->gradient, nullptr, nullptr);
    for (size_t i = 0; i < search->base.problem.dimensions; i++) {
        search->mean[i] = evc_step_mean(search->mean[i], decay, rate, search->gradient[i]);
    }
    return EVC_OK;
}

static const evc_option option_table[] = {
    {EVC_GAUSSIAN_POPULATION_OPTION("64")},
    {EVC_NUMBER(evc_gaussian_search, sigma, "0.1", 0, 1e6, "standard deviation of the noise")},
    {EVC_NUMBER(evc_gaussian_search, learning_rate, "0.05", 0, 1e6, "step size")},
    {EVC_NUMBER(ars_state, survival, "0.5", 0, 1,
                "top fraction of the directions used in the update")},
    {EVC_GAUSSIAN_DECAY_OPTION},
    {EVC_GAUSSIAN_SPREAD_OPTION},
    {},
};

const evc_method evc_ars = {
    .info = {.name = "ars",
             .version = 1,
             .summary = "Augmented random search",
             .options = option_table},
    .state_size = sizeof(ars_state),
    .initialize = initialize,
    .ask = evc_gaussian_ask,
    .get_member = evc_gaussian_get_member,
    .tell = tell,
    .serialize = evc_gaussian_serialize,
};
