/* Random weight guessing (Schmidhuber, Hochreiter and Bengio, 2001). It ignores fitness, and is the
 * baseline for the other methods. */
#include "agents/optimizers/noise.h"

typedef struct random_search {
    evc_optimizer base;
    float sigma;
    float *centre;
    evc_noise noise;
} random_search;

static evc_status initialize(void *self) {
    random_search *search = self;
    EVC_ALLOC(&search->base, search->centre, search->base.problem.dimensions);
    evc_noise_alloc(&search->noise, &search->base, search->base.member_count);
    EVC_TRY(search->base.memory_status);
    evc_get_initial_point(&search->base, 0, search->centre);
    return EVC_OK;
}

static void ask(void *self) {
    random_search *search = self;
    evc_noise_sample(&search->noise);
}

static const void *get_member(const void *self, size_t index, void *buffer) {
    const random_search *search = self;
    return evc_noise_add(&search->noise, index, search->sigma, search->centre, buffer);
}

static const evc_option option_table[] = {
    {EVC_POPULATION_OPTION("256", 1, "population size")},
    {EVC_NUMBER(random_search, sigma, "1", 0, 1e6, "standard deviation of a sampled weight")},
    {},
};

const evc_method evc_random_search = {
    .info = {.name = "random",
             .version = 2,
             .summary = "Random search: the baseline",
             .options = option_table},
    .state_size = sizeof(random_search),
    .initialize = initialize,
    .ask = ask,
    .get_member = get_member,
};
