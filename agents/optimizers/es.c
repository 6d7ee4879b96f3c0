/* OpenAI's evolution strategy (Salimans, Ho, Chen, Sidor and Sutskever, 2017): mirrored sampling,
 * centred ranks, Adam (Kingma and Ba, 2015) and decoupled weight decay (Loshchilov and Hutter,
 * 2019). */
#include "agents/optimizers/gaussian.h"

#include <math.h>

/* The search has converged once annealing reduces `scale` below this. */
static constexpr double MIN_SCALE = 1e-12;

typedef struct es_state {
    evc_gaussian_search search;
    float beta1, beta2, anneal;

    float *first_moment, *second_moment;
    double beta1_power, beta2_power;
    double scale; /* of sigma and the learning rate */
} es_state;

static evc_status initialize(void *self) {
    es_state *es = self;
    evc_optimizer *optimizer = &es->search.base;
    EVC_ALLOC(optimizer, es->first_moment, optimizer->problem.dimensions);
    EVC_ALLOC(optimizer, es->second_moment, optimizer->problem.dimensions);
    es->beta1_power = 1;
    es->beta2_power = 1;
    es->scale = 1;
    es->search.mirrored = true;
    return evc_gaussian_initialize(&es->search, false);
}

static void ask(void *self) {
    es_state *es = self;
    es->search.noise_scale = (float)(es->search.sigma * es->scale);
    evc_gaussian_ask(self);
}

static void update_mean(es_state *es) {
    const evc_gaussian_search *search = &es->search;
    const float beta1 = es->beta1;
    const float beta2 = es->beta2;
    es->beta1_power *= beta1;
    es->beta2_power *= beta2;
    double rate = search->learning_rate * es->scale;
    float corrected_rate = (float)(rate * sqrt(1 - es->beta2_power) / (1 - es->beta1_power));
    float decay = evc_max((float)(1 - rate * search->weight_decay), 0);
    for (size_t i = 0; i < search->base.problem.dimensions; i++) {
        float direction = evc_step_adam(&es->first_moment[i], &es->second_moment[i], beta1, beta2,
                                        search->gradient[i]);
        search->mean[i] = evc_step_mean(search->mean[i], decay, corrected_rate, direction);
    }
}

static evc_status tell(void *self, const double *fitness, const float *) {
    es_state *es = self;
    evc_estimate_gradients(&es->search, fitness);
    update_mean(es);
    es->scale *= es->anneal;
    if (es->scale < MIN_SCALE) {
        es->search.base.stop = EVC_STOP_CONVERGED;
    }
    return EVC_OK;
}

static void serialize(void *self, evc_serializer *serializer) {
    const float max_gradient = 10; /* ranks and noise are bounded, and so is the gradient */
    es_state *es = self;
    size_t dimensions = es->search.base.problem.dimensions;
    evc_gaussian_serialize(self, serializer);
    evc_serialize_floats(serializer, es->first_moment, dimensions, -max_gradient, max_gradient);
    evc_serialize_floats(serializer, es->second_moment, dimensions, 0, max_gradient * max_gradient);
    evc_serialize_doubles(serializer, &es->beta1_power, 1, 0, 1);
    evc_serialize_doubles(serializer, &es->beta2_power, 1, 0, 1);
    evc_serialize_doubles(serializer, &es->scale, 1, 0, 1);
}

static const evc_option option_table[] = {
    {EVC_GAUSSIAN_POPULATION_OPTION("256")},
    {EVC_NUMBER(evc_gaussian_search, sigma, "0.1", 0, 1e6, "standard deviation of the noise")},
    {EVC_NUMBER(evc_gaussian_search, learning_rate, "0.05", 0, 1e6, "Adam's learning rate")},
    {EVC_NUMBER(evc_gaussian_search, weight_decay, "0.005", 0, 1,
                "decoupled weight decay, multiplied by the learning rate")},
    {EVC_NUMBER(es_state, beta1, "0.9", 0, 0.9999, "decay rate of Adam's first-moment estimate")},
    {EVC_NUMBER(es_state, beta2, "0.999", 0, 0.99999,
                "decay rate of Adam's second-moment estimate")},
    {EVC_NUMBER(es_state, anneal, "1", 0.5, 1,
                "decay factor of sigma and the learning rate per generation")},
    {EVC_GAUSSIAN_SPREAD_OPTION},
    {},
};

const evc_method evc_es = {
    .info = {.name = "es",
             .version = 2,
             .summary = "OpenAI's evolution strategy, with Adam",
             .options = option_table},
    .state_size = sizeof(es_state),
    .initialize = initialize,
    .ask = ask,
    .get_member = evc_gaussian_get_member,
    .tell = tell,
    .serialize = serialize,
};
