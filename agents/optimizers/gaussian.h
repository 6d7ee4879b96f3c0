/* What es, snes, pgpe and ars share: a Gaussian search distribution with a diagonal covariance, and
 * its gradient estimate. In an odd population, member 0 is the mean and its fitness is unused. The
 * other members are the samples, which in a mirrored search are pairs with opposite noise. */
#pragma once

#include "agents/optimizers/noise.h"
#include "agents/optimizers/ranking.h"

/* The first member of the method's state. */
typedef struct evc_gaussian_search {
    evc_optimizer base;
    float sigma, learning_rate, weight_decay, spread;
    bool mirrored;

    float *mean;
    float *deviations; /* by weight, or null in an isotropic search */
    float noise_scale; /* sigma in an isotropic search, otherwise 1 */

    size_t sample_count;
    evc_noise noise;
    evc_rank *ranks;
    double *rank_utilities;
    float *weights, *square_weights; /* by noise vector */
    float *gradient;                 /* the sum of weights * z */
    float *deviation_gradient;       /* the sum of square_weights * z^2 */
} evc_gaussian_search;

#define EVC_GAUSSIAN_POPULATION_OPTION(preset) \
    EVC_POPULATION_OPTION(preset, 2, "population size; if odd, member 0 is the mean")
#define EVC_GAUSSIAN_SPREAD_OPTION \
    EVC_NUMBER(evc_gaussian_search, spread, "0.1", 0, 1e6, "standard deviation of the initial mean")
#define EVC_GAUSSIAN_DECAY_OPTION \
    EVC_NUMBER(evc_gaussian_search, weight_decay, "0", 0, 1, \
               "fraction by which the mean shrinks per generation")

/* `mirrored` is already set. The rank utilities start as centred ranks, from 1/2 to -1/2, divided
 * by the sample count. */
evc_status evc_gaussian_initialize(evc_gaussian_search *search, bool adapts_deviations);

/* Callbacks of evc_method. */
void evc_gaussian_ask(void *self);
const void *evc_gaussian_get_member(const void *self, size_t index, void *buffer);
void evc_gaussian_serialize(void *self, evc_serializer *serializer);

/* Returns the samples' part of the members' fitness. */
static inline const double *evc_get_sample_fitness(const evc_gaussian_search *search,
                                                   const double *fitness) {
    return fitness + search->base.member_count % 2;
}

/* Computes both gradients from the samples' rank utilities. Tied samples get the mean of theirs.
 * The utilities must sum to zero, so that deviation_gradient is also the sum over z^2 - 1. */
void evc_estimate_gradients(evc_gaussian_search *search, const double *fitness);

/* Stops the search if the deviations have converged or diverged. */
void evc_check_deviations(evc_gaussian_search *search);
