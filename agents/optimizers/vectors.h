/* Kernels for arithmetic on vector genomes, defined in kernels/vectors.c. */
#pragma once

#include "agents/optimizers/elements.h"
#include "base/cpu.h"

/* base + scale * deviations * the noise vector */
typedef struct evc_perturbation {
    const evc_noise_source *noise;
    uint32_t vector;
    float scale;
    const float *base;
    const float *deviations; /* null means all ones */
} evc_perturbation;

typedef void evc_perturb_genome_fn(const evc_perturbation *perturbation, float *genome);
EVC_DECLARE_VARIANTS(evc_perturb_genome_fn, evc_perturb_genome);

/* Uniform crossover with the perturbation's base, which is then applied to each weight with
 * probability `rate`. */
typedef struct evc_ga_variation {
    evc_perturbation mutation;
    const float *parent_b;
    float rate;
    uint64_t key;
} evc_ga_variation;

typedef void evc_vary_genome_fn(const evc_ga_variation *variation, float *genome);
EVC_DECLARE_VARIANTS(evc_vary_genome_fn, evc_vary_genome);

/* out += scale * (to - from) */
typedef void evc_add_difference_fn(float *out, const float *from, const float *to, float scale,
                                   size_t count);
EVC_DECLARE_VARIANTS(evc_add_difference_fn, evc_add_difference);

/* The arguments of evc_noise_sum. */
typedef struct evc_noise_sums {
    evc_noise_source noise;
    uint32_t vector_count;
    const float *weights, *square_weights;
    float *sums, *square_sums;
} evc_noise_sums;

/* Computes elements [first, end) of an evc_noise_sums. `first` is a multiple of EVC_NOISE_CHUNK. */
typedef void evc_sum_noise_fn(void *sums, size_t first, size_t end);
EVC_DECLARE_VARIANTS(evc_sum_noise_fn, evc_sum_noise);

/* Returns the squared norm of a noise vector. */
typedef float evc_sum_noise_squares_fn(const evc_noise_source *noise, uint32_t vector);
EVC_DECLARE_VARIANTS(evc_sum_noise_squares_fn, evc_sum_noise_squares);

typedef float evc_sum_squares_fn(const float *vector, size_t count);
EVC_DECLARE_VARIANTS(evc_sum_squares_fn, evc_sum_squares);
