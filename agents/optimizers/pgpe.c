/* Parameter-exploring policy gradients with symmetric sampling (Sehnke et al., 2010), in the form
 * of Toklu, Liskowski and Srivastava (2020, "ClipUp: a simple and powerful optimizer for
 * distribution-based policy evolution"): centred ranks, and ClipUp for the mean. */
#include "agents/optimizers/gaussian.h"

#include <math.h>

/* The paper's heuristic: the noise's radius, sigma * sqrt(weights), is this many max speeds. */
static constexpr float RADIUS_PER_SPEED = 15;
static constexpr float MAX_VELOCITY = 1e12f;

typedef struct pgpe_state {
    evc_gaussian_search search;
    float max_speed, momentum, sigma_rate, max_sigma_change;
    float *velocity;
} pgpe_state;

static evc_status initialize(void *self) {
    pgpe_state *pgpe = self;
    evc_gaussian_search *search = &pgpe->search;
    size_t dimensions = search->base.problem.dimensions;
    if (pgpe->max_speed == 0) {
        pgpe->max_speed = search->sigma * evc_sqrt((float)dimensions) / RADIUS_PER_SPEED;
    }
    if (search->learning_rate == 0) {
        search->learning_rate = pgpe->max_speed / 2;
    }
    search->mirrored = true;
    EVC_ALLOC(&search->base, pgpe->velocity, dimensions);
    return evc_gaussian_initialize(search, true);
}

/* Summed in index order, in double so that no square overflows or underflows. */
static double compute_norm(const float *vector, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (double)vector[i] * vector[i];
    }
    return sqrt(sum);
}

/* ClipUp: a step of fixed length along the gradient, momentum, and a limit on the speed. */
static void update_mean(const pgpe_state *pgpe) {
    const evc_gaussian_search *search = &pgpe->search;
    const size_t dimensions = search->base.problem.dimensions;
    const float momentum = pgpe->momentum;
    const float decay = 1 - search->weight_decay;
    double norm = compute_norm(search->gradient, dimensions);
    float rate = norm > 0 ? (float)fmin(search->learning_rate / norm, __FLT_MAX__) : 0;
    for (size_t i = 0; i < dimensions; i++) {
        pgpe->velocity[i] =
            evc_step_velocity(pgpe->velocity[i], momentum, rate, search->gradient[i]);
    }
    double speed = compute_norm(pgpe->velocity, dimensions);
    float clipping = speed > pgpe->max_speed ? (float)(pgpe->max_speed / speed) : 1;
    for (size_t i = 0; i < dimensions; i++) {
        pgpe->velocity[i] *= clipping;
        search->mean[i] = evc_step_mean(search->mean[i], decay, 1, pgpe->velocity[i]);
    }
}

static evc_status tell(void *self, const double *fitness, const float *) {
    pgpe_state *pgpe = self;
    evc_gaussian_search *search = &pgpe->search;
    const float sigma_rate = pgpe->sigma_rate;
    const float max_change = pgpe->max_sigma_change;
    evc_estimate_gradients(search, fitness);
    for (size_t i = 0; i < search->base.problem.dimensions; i++) {
        search->gradient[i] *= search->deviations[i];
        search->deviations[i] = evc_step_pgpe_deviation(search->deviations[i], sigma_rate,
                                                        search->deviation_gradient[i], max_change);
    }
    update_mean(pgpe);
    evc_check_deviations(search);
    return EVC_OK;
}

static void serialize(void *self, evc_serializer *serializer) {
    pgpe_state *pgpe = self;
    evc_gaussian_serialize(self, serializer);
    evc_serialize_floats(serializer, pgpe->velocity, pgpe->search.base.problem.dimensions,
                         -MAX_VELOCITY, MAX_VELOCITY);
}

static const evc_option option_table[] = {
    {EVC_GAUSSIAN_POPULATION_OPTION("256")},
    {EVC_NUMBER(evc_gaussian_search, sigma, "0.1", 1e-12, 1e6,
                "initial standard deviation of each weight")},
    {EVC_NUMBER(pgpe_state, max_speed, "0", 0, 1e6,
                "max length of the mean's step; 0 means sigma * sqrt(weights) / 15")},
    {EVC_NUMBER(evc_gaussian_search, learning_rate, "0", 0, 1e6,
                "length of ClipUp's gradient step; 0 means max_speed / 2")},
    {EVC_NUMBER(pgpe_state, momentum, "0.9", 0, 1, "decay rate of ClipUp's velocity")},
    {EVC_NUMBER(pgpe_state, sigma_rate, "0.1", 0, 1000,
                "learning rate of the standard deviations")},
    {EVC_NUMBER(pgpe_state, max_sigma_change, "0.2", 0, 0.99,
                "max relative change of a standard deviation per generation")},
    {EVC_GAUSSIAN_DECAY_OPTION},
    {EVC_GAUSSIAN_SPREAD_OPTION},
    {},
};

const evc_method evc_pgpe = {
    .info = {.name = "pgpe",
             .version = 1,
             .summary = "Parameter-exploring policy gradients, with ClipUp",
             .options = option_table},
    .state_size = sizeof(pgpe_state),
    .initialize = initialize,
    .ask = evc_gaussian_ask,
    .get_member = evc_gaussian_get_member,
    .tell = tell,
    .serialize = serialize,
};
