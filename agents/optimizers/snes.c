/* The separable natural evolution strategy (Schaul, Glasmachers and Schmidhuber, 2011, "High
 * dimensions and heavy tails for natural evolution strategies"). */
#include "agents/optimizers/gaussian.h"

typedef struct snes_state {
    evc_gaussian_search search;
    float sigma_rate;
} snes_state;

/* u_k = max(0, ln(n/2 + 1) - ln k), normalised to a sum of 1, minus 1/n. */
static void compute_rank_utilities(double *utilities, size_t count) {
    double sum = 0;
    for (size_t rank = 0; rank < count; rank++) {
        utilities[rank] = evc_max(evc_log((float)(count + 2) / (float)(2 * rank + 2)), 0);
        sum += utilities[rank];
    }
    for (size_t rank = 0; rank < count; rank++) {
        utilities[rank] = utilities[rank] / sum - 1 / (double)count;
    }
}

static evc_status initialize(void *self) {
    snes_state *snes = self;
    EVC_TRY(evc_gaussian_initialize(&snes->search, true));
    compute_rank_utilities(snes->search.rank_utilities, snes->search.sample_count);
    return EVC_OK;
}

static evc_status tell(void *self, const double *fitness, const float *) {
    snes_state *snes = self;
    evc_gaussian_search *search = &snes->search;
    const size_t dimensions = search->base.problem.dimensions;
    const float decay = 1 - search->weight_decay;
    const float mean_rate = search->learning_rate;
    const float sigma_rate =
        snes->sigma_rate * (3 + evc_log((float)dimensions)) / (5 * evc_sqrt((float)dimensions));
    evc_estimate_gradients(search, fitness);
    for (size_t i = 0; i < dimensions; i++) {
        float deviation = search->deviations[i];
        search->mean[i] =
            evc_step_mean(search->mean[i], decay, mean_rate, deviation * search->gradient[i]);
        search->deviations[i] =
            evc_step_snes_deviation(deviation, sigma_rate, search->deviation_gradient[i]);
    }
    evc_check_deviations(search);
    return EVC_OK;
}

static const evc_option option_table[] = {
    {EVC_GAUSSIAN_POPULATION_OPTION("256")},
    {EVC_NUMBER(evc_gaussian_search, sigma, "0.1", 1e-12, 1e6,
                "initial standard deviation of each weight")},
    {EVC_NUMBER(evc_gaussian_search, learning_rate, "1", 0, 1e6,
                "learning rate of the mean, relative to each weight's standard deviation")},
    {EVC_NUMBER(snes_state, sigma_rate, "1", 0, 1000,
                "learning rate of the standard deviations, relative to the paper's default")},
    {EVC_FIELD(evc_gaussian_search, mirrored, "false", "sample pairs with opposite noise")},
    {EVC_GAUSSIAN_DECAY_OPTION},
    {EVC_GAUSSIAN_SPREAD_OPTION},
    {},
};

const evc_method evc_snes = {
    .info = {.name = "snes",
             .version = 1,
             .summary = "The separable natural evolution strategy",
             .options = option_table},
    .state_size = sizeof(snes_state),
    .initialize = initialize,
    .ask = evc_gaussian_ask,
    .get_member = evc_gaussian_get_member,
    .tell = tell,
    .serialize = evc_gaussian_serialize,
};
