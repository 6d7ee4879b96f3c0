/* CMA-ES as in Hansen's tutorial (2016, arXiv:1604.00772), with negative weights, IPOP restarts
 * (Auger and Hansen, 2005) and a diagonal form (Ros and Hansen, 2008). */
#include "agents/optimizers/cmaes.h"

#include "agents/optimizers/covariance.h"
#include "agents/optimizers/matrices.h"
#include "agents/optimizers/ranking.h"
#include "agents/optimizers/space.h"
#include "agents/optimizers/stagnation.h"

#include <float.h>
#include <math.h>

enum { COVARIANCE_AUTO, COVARIANCE_FULL, COVARIANCE_DIAGONAL };
static constexpr size_t MAX_AUTO_FULL_DIMENSIONS = 1024;

/* Restarts increase the population only while population * dimensions stays within this. */
static constexpr size_t MAX_POPULATION_WEIGHTS = 1 << 24;
static constexpr double MAX_STEP = 1e20;
static constexpr double MAX_STATE_VALUE = 1e60;

/* The tutorial's strategy parameters, derived from the population size and dimensions. */
typedef struct strategy_parameters {
    double mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu;
    double weight_sum, expected_norm;
} strategy_parameters;

typedef struct cmaes_state {
    evc_optimizer base;
    double sigma, tolerance;
    float spread, growth;
    int32_t covariance, restarts;
    bool active;

    uint32_t restart_count;
    double step_size;
    double *mean, *sigma_path, *covariance_path;
    double path_deficit; /* fraction of its stationary variance that sigma_path lacks */
    double flat_fitness;
    uint32_t flat_generations; /* consecutive generations within tolerance of flat_fitness */
    evc_stagnation stagnation;
    evc_covariance matrix;

    strategy_parameters parameters;
    double *weights;       /* by rank */
    float *member_weights; /* by member */
    double *step, *noise_sum;
    float *rounded_mean;
    evc_rank *ranks;
} cmaes_state;

static double square(double x) {
    return x * x;
}

/* exp(x) within 1e-8 for |x| <= 1. Near 0, where a float would lose x entirely, the error is far
 * smaller. */
static double approximate_exp(double x) {
    double y = x / 256, power = 1 + y * (1 + y * (0.5 + y / 6));
    for (int i = 0; i < 8; i++) {
        power *= power;
    }
    return power;
}

static size_t compute_population_size(const cmaes_state *cma, uint32_t restarts) {
    size_t n = cma->base.problem.dimensions, count = (size_t)cma->base.population;
    if (!count) {
        count = 4 + (size_t)(3 * evc_log((float)n));
    }
    for (uint32_t i = 0; i < restarts; i++) {
        size_t grown = (size_t)ceil((double)count * cma->growth);
        if (grown <= EVC_MAX_POPULATION && grown * n <= MAX_POPULATION_WEIGHTS) {
            count = grown;
        }
    }
    return count;
}

static strategy_parameters compute_parameters(double n, double mu_eff, bool diagonal) {
    double rate_multiplier = diagonal ? (n + 2) / 3 : 1;
    strategy_parameters params = {.mu_eff = mu_eff};
    params.c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
    params.d_sigma = 1 + 2 * fmax(0, sqrt((mu_eff - 1) / (n + 1)) - 1) + params.c_sigma;
    params.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
    params.c_1 = rate_multiplier * 2 / (square(n + 1.3) + mu_eff);
    params.c_mu = fmin(1 - params.c_1, rate_multiplier * 2 * (mu_eff - 1.75 + 1 / mu_eff) /
                                           (square(n + 2) + mu_eff));
    params.expected_norm = sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
    return params;
}

static void compute_recombination_weights(cmaes_state *cma) {
    size_t count = cma->base.member_count;
    double n = (double)cma->base.problem.dimensions;
    double sums[2] = {}, squares[2] = {}; /* of the positive, then the negative weights */
    for (size_t rank = 0; rank < count; rank++) {
        double weight = evc_log((float)(count + 1) / (float)(2 * rank + 2));
        cma->weights[rank] = weight;
        sums[weight < 0] += fabs(weight);
        squares[weight < 0] += weight * weight;
    }
    strategy_parameters params =
        compute_parameters(n, square(sums[0]) / squares[0], cma->matrix.diagonal);
    double alpha_mu = 1 + params.c_1 / params.c_mu;
    double alpha_posdef = (1 - params.c_1 - params.c_mu) / (n * params.c_mu);
    double alpha_mu_eff = 1 + 2 * square(sums[1]) / squares[1] / (params.mu_eff + 2);
    double negative_sum = cma->active ? fmin(fmin(alpha_mu, alpha_mu_eff), alpha_posdef) : 0;
    for (size_t rank = 0; rank < count; rank++) {
        cma->weights[rank] *= cma->weights[rank] < 0 ? negative_sum / sums[1] : 1 / sums[0];
    }
    params.weight_sum = 1 - negative_sum;
    cma->parameters = params;
}

void evc_restart_cmaes(evc_optimizer *optimizer, const float *mean) {
    cmaes_state *cma = (cmaes_state *)optimizer;
    size_t n = optimizer->problem.dimensions;
    evc_covariance_reset(&cma->matrix);
    if (mean) {
        memcpy(cma->rounded_mean, mean, n * sizeof *mean);
    } else {
        evc_get_initial_point(optimizer, cma->spread, cma->rounded_mean);
    }
    for (size_t i = 0; i < n; i++) {
        cma->mean[i] = cma->rounded_mean[i];
        cma->sigma_path[i] = 0;
        cma->covariance_path[i] = 0;
    }
    cma->step_size = cma->sigma;
    cma->path_deficit = 1;
    cma->flat_generations = 0;
    cma->stagnation = (evc_stagnation){};
    optimizer->stop = EVC_NOT_STOPPED;
}

/* Sets the population size and the strategy parameters for the current restart count. */
static evc_status resize_population(cmaes_state *cma) {
    evc_optimizer *optimizer = &cma->base;
    optimizer->member_count = compute_population_size(cma, cma->restart_count);
    EVC_ALLOC(optimizer, cma->weights, optimizer->member_count);
    EVC_ALLOC(optimizer, cma->member_weights, optimizer->member_count);
    EVC_ALLOC(optimizer, cma->ranks, 2 * optimizer->member_count);
    EVC_TRY(optimizer->memory_status);
    compute_recombination_weights(cma);
    return evc_covariance_allocate(&cma->matrix, cma->parameters.c_1 + cma->parameters.c_mu);
}

static evc_status begin_run(cmaes_state *cma) {
    EVC_TRY(resize_population(cma));
    evc_restart_cmaes(&cma->base, nullptr);
    return EVC_OK;
}

static evc_status initialize(void *self) {
    cmaes_state *cma = self;
    evc_optimizer *optimizer = &cma->base;
    size_t n = optimizer->problem.dimensions;
    if (optimizer->population == 1) {
        return evc_fail(EVC_BAD_ARGUMENT, "cmaes population must be 0 or at least 2, not 1");
    }
    cma->matrix.optimizer = optimizer;
    cma->matrix.diagonal = cma->covariance == COVARIANCE_AUTO
                               ? n > MAX_AUTO_FULL_DIMENSIONS
                               : cma->covariance == COVARIANCE_DIAGONAL;
    EVC_ALLOC(optimizer, cma->rounded_mean, n);
    optimizer->mean = cma->rounded_mean;
    EVC_ALLOC(optimizer, cma->mean, n);
    optimizer->precise_mean = cma->mean;
    EVC_ALLOC(optimizer, cma->sigma_path, n);
    EVC_ALLOC(optimizer, cma->covariance_path, n);
    EVC_ALLOC(optimizer, cma->step, n);
    EVC_ALLOC(optimizer, cma->noise_sum, n);
    return begin_run(cma);
}

static void ask(void *self) {
    evc_covariance_sample(&((cmaes_state *)self)->matrix);
}

static const void *get_member(const void *self, size_t index, void *buffer) {
    const cmaes_state *cma = self;
    evc_covariance_write_genome(&cma->matrix, index, cma->mean, cma->step_size, buffer);
    return buffer;
}

static double get_coordinate(const void *self, size_t member, size_t index) {
    const cmaes_state *cma = self;
    return evc_compute_coordinate(cma->mean[index], cma->step_size, cma->matrix.deviations[index],
                                  evc_covariance_get_unit_sample(&cma->matrix, member, index));
}

static void round_mean(cmaes_state *cma) {
    for (size_t i = 0; i < cma->base.problem.dimensions; i++) {
        cma->rounded_mean[i] = evc_clamp((float)cma->mean[i], -FLT_MAX, FLT_MAX);
    }
}

/* Updates the mean, both evolution paths and the step size. Returns the tutorial's h_sigma: false
 * if the step size is far too small, in which case covariance_path only decays. */
static bool update_mean_and_paths(cmaes_state *cma, const evc_rank *order) {
    const strategy_parameters params = cma->parameters;
    size_t n = cma->base.problem.dimensions;
    for (size_t rank = 0; rank < cma->base.member_count; rank++) {
        cma->member_weights[order[rank].member] = evc_max((float)cma->weights[rank], 0);
    }
    evc_covariance_recombine(&cma->matrix, cma->member_weights, cma->step, cma->noise_sum);

    double gain = sqrt(params.c_sigma * (2 - params.c_sigma) * params.mu_eff), squares = 0;
    for (size_t i = 0; i < n; i++) {
        cma->sigma_path[i] = (1 - params.c_sigma) * cma->sigma_path[i] + gain * cma->noise_sum[i];
        squares += square(cma->sigma_path[i]);
    }
    double relative_norm = sqrt(squares) / params.expected_norm;
    cma->path_deficit *= square(1 - params.c_sigma);
    bool h_sigma = relative_norm < (1.4 + 2 / ((double)n + 1)) * sqrt(1 - cma->path_deficit);

    gain = h_sigma ? sqrt(params.c_c * (2 - params.c_c) * params.mu_eff) : 0;
    for (size_t i = 0; i < n; i++) {
        cma->covariance_path[i] = (1 - params.c_c) * cma->covariance_path[i] + gain * cma->step[i];
        cma->mean[i] += cma->step_size * cma->step[i];
    }
    cma->step_size *=
        approximate_exp(fmin(params.c_sigma / params.d_sigma * (relative_norm - 1), 1));
    round_mean(cma);
    return h_sigma;
}

static bool adapt_covariance(cmaes_state *cma, const evc_rank *order, bool h_sigma) {
    const strategy_parameters params = cma->parameters;
    size_t n = cma->base.problem.dimensions;
    for (size_t rank = 0; rank < cma->base.member_count; rank++) {
        double weight = cma->weights[rank];
        if (weight < 0) { /* Normalising the sample keeps the matrix positive definite. */
            weight *= (double)n /
                      (evc_covariance_get_squared_norm(&cma->matrix, order[rank].member) + 1e-3);
        }
        cma->member_weights[order[rank].member] = (float)(params.c_mu * weight);
    }
    double delta_h_sigma = h_sigma ? 0 : params.c_c * (2 - params.c_c);
    evc_covariance_update update = {
        .decay = fmax(1 + params.c_1 * (delta_h_sigma - 1) - params.c_mu * params.weight_sum, 0),
        .path_rate = params.c_1,
        .path = cma->covariance_path,
        .rates = cma->member_weights};
    return evc_covariance_apply_update(&cma->matrix, &update);
}

/* A generation is flat if its best and median fitness are equal: on a plateau, some members always
 * fall outside it. A NaN difference, from equal infinities or NaN fitness, counts as zero. */
static bool detect_flat_fitness(cmaes_state *cma, double best, double median) {
    bool is_flat = isnan(median) ? isnan(best) : !(best - median > cma->tolerance);
    if (!is_flat || fabs(best - cma->flat_fitness) > cma->tolerance) {
        cma->flat_generations = 0;
    }
    if (!cma->flat_generations) {
        cma->flat_fitness = isnan(best) ? 0 : best;
    }
    cma->flat_generations += is_flat;
    return cma->flat_generations > 10 + 30 * cma->base.problem.dimensions / cma->base.member_count;
}

static evc_stop_reason check_step_sizes(const cmaes_state *cma) {
    /* A coordinate that converges to zero never reaches its type's precision. */
    const double min_step = cma->sigma * (cma->base.problem.float64 ? 1e-20 : 1e-12);
    bool changes_mean = false;
    bool diverged = false;
    for (size_t i = 0; i < cma->base.problem.dimensions; i++) {
        double step = cma->step_size * cma->matrix.deviations[i];
        changes_mean =
            changes_mean || step > evc_get_resolution(&cma->base, i, cma->mean[i]) / 8 + min_step;
        diverged |= !(step < MAX_STEP);
    }
    return diverged ? EVC_STOP_DIVERGED : changes_mean ? EVC_NOT_STOPPED : EVC_STOP_CONVERGED;
}

static evc_status tell(void *self, const double *fitness, const float *) {
    cmaes_state *cma = self;
    const evc_rank *order = evc_rank_members(fitness, cma->base.member_count, cma->ranks);
    bool h_sigma = update_mean_and_paths(cma, order);
    evc_stop_reason stop =
        adapt_covariance(cma, order, h_sigma) ? check_step_sizes(cma) : EVC_STOP_ILL_CONDITIONED;
    if (cma->tolerance > 0) {
        const double best = fitness[order[0].member];
        const double median = fitness[order[cma->base.member_count / 2].member];
        if (detect_flat_fitness(cma, best, median)) {
            stop = EVC_STOP_FLAT;
        } else if (evc_detect_stagnation(&cma->stagnation, cma->base.problem.dimensions,
                                         cma->base.member_count, best, median)) {
            stop = EVC_STOP_STAGNATED;
        }
    }
    if (stop && cma->restart_count < (uint32_t)cma->restarts) {
        cma->restart_count++;
        return begin_run(cma);
    }
    cma->base.stop = stop;
    return EVC_OK;
}

static void serialize(void *self, evc_serializer *serializer) {
    cmaes_state *cma = self;
    size_t n = cma->base.problem.dimensions;
    evc_serialize_count(serializer, &cma->restart_count, (size_t)cma->restarts);
    if (serializer->loading &&
        !evc_serializer_require(serializer, resize_population(cma) == EVC_OK)) {
        return;
    }
    evc_serialize_doubles(serializer, cma->mean, n, -MAX_STATE_VALUE, MAX_STATE_VALUE);
    if (serializer->loading) {
        round_mean(cma);
    }
    if (cma->base.stop) {
        return;
    }
    evc_serialize_doubles(serializer, &cma->step_size, 1, 0, MAX_STATE_VALUE);
    evc_serialize_doubles(serializer, cma->sigma_path, n, -MAX_STATE_VALUE, MAX_STATE_VALUE);
    evc_serialize_doubles(serializer, cma->covariance_path, n, -MAX_STATE_VALUE, MAX_STATE_VALUE);
    evc_serialize_doubles(serializer, &cma->path_deficit, 1, 0, 1);
    evc_serialize_doubles(serializer, &cma->flat_fitness, 1, -INFINITY, INFINITY);
    evc_serialize_count(serializer, &cma->flat_generations, INT32_MAX);
    evc_serialize_stagnation(&cma->stagnation, serializer);
    evc_covariance_serialize(&cma->matrix, serializer);
}

const char *const evc_covariance_names[] = {"auto", "full", "diagonal", nullptr};

static const evc_option option_table[] = {
    {EVC_POPULATION_OPTION("0", 0, "initial population size; 0 means 4 + 3 ln(weights)")},
    {EVC_NUMBER(cmaes_state, sigma, "0.5", 1e-12, 1e6, "initial step size")},
    {EVC_COVARIANCE_OPTION(cmaes_state)},
    {EVC_FIELD(cmaes_state, active, "true",
               "use negative weights for the worse half of the population")},
    {EVC_NUMBER(cmaes_state, restarts, "9", 0, 1000, "max number of restarts")},
    {EVC_NUMBER(cmaes_state, growth, "2", 1, 10, "population growth factor per restart")},
    {EVC_NUMBER(cmaes_state, tolerance, "1e-12", 0, 1e30,
                "fitness range within which a run is flat; 0 also disables the stagnation test")},
    {EVC_NUMBER(cmaes_state, spread, "0.1", 0, 1e6, "standard deviation of the initial mean")},
    {},
};

const evc_method evc_cmaes = {
    .info = {.name = "cmaes",
             .version = 2,
             .summary = "Active CMA-ES, with restarts",
             .options = option_table},
    .state_size = sizeof(cmaes_state),
    .initialize = initialize,
    .ask = ask,
    .get_member = get_member,
    .get_coordinate = get_coordinate,
    .tell = tell,
    .serialize = serialize,
};
