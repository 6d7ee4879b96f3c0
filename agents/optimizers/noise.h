/* Standard normal vectors, generated on demand from a table that is resampled every generation.
 * Sampling every element would cost as much as a short episode. elements.h defines each element. */
#pragma once

#include "agents/optimizers/elements.h"
#include "agents/optimizers/method.h"

typedef struct evc_noise {
    const evc_optimizer *optimizer;
    evc_noise_source source;
    size_t vector_count;
    float *table;
} evc_noise;

/* `noise` is zero-initialised, or is an existing one to reallocate. */
void evc_noise_alloc(evc_noise *noise, evc_optimizer *optimizer, size_t vector_count);
/* Samples the vectors of the optimiser's current generation. */
void evc_noise_sample(evc_noise *noise);

/* Writes base + sigma * the noise vector to `genome`, and returns it. */
float *evc_noise_add(const evc_noise *noise, size_t vector, float sigma, const float *base,
                     float *genome);

/* Writes the sum of all vectors, weighted by `weights`, to `sums`, and the sum of their squares,
 * weighted by `square_weights`, to `square_sums`. Either pair may be null. The outputs have
 * capacity for a whole number of chunks. */
void evc_noise_sum(const evc_noise *noise, const float *weights, float *sums,
                   const float *square_weights, float *square_sums);

/* Writes a member of the initial population around `origin`, from evc_get_initial_point. With
 * problem.start, member 0 is that genome and the others are mutated by `sigma`. Without it, all are
 * sampled with standard deviation `spread`. */
float *evc_sample_initial_member(const evc_noise *noise, const float *origin, float sigma,
                                 float spread, size_t index, float *genome);
