/* The gradient of the loss on a minibatch, and the Adam step. A minibatch is cut into shards of a
 * fixed size, whose gradients are added in index order, so threads do not change the sum. */
#pragma once

#include "agents/ppo/tile.h"

#include <evocade/pool.h>

/* What the update reads of one step of one environment. */
typedef struct evc_ppo_sample {
    evc_ppo_active_inputs active; /* for a sparse model */
    float action;                 /* a categorical policy's */
    float log_probability, advantage, value_target;
} evc_ppo_sample;

/* A rollout's samples. The arrays have a row for each. */
typedef struct evc_ppo_dataset {
    evc_ppo_sample *samples;
    float *observations;        /* for a dense model; not normalised */
    float *controls;            /* a Gaussian policy's actions */
    const float *normalization; /* may be null */
} evc_ppo_dataset;

typedef struct evc_ppo_minibatch {
    const evc_ppo_dataset *dataset;
    const uint32_t *indices;
    size_t size;
    float advantage_mean, advantage_scale; /* advantages become (advantage - mean) * scale */
    evc_ppo_objective objective;
} evc_ppo_minibatch;

typedef struct evc_ppo_shard {
    evc_ppo_column terms[EVC_PPO_TERM_COUNT];
    evc_ppo_tile *tile;
    float *gradient;
} evc_ppo_shard;

typedef struct evc_ppo_gradient {
    /* The results of evc_ppo_compute_gradient. */
    float *values;
    double norm;
    double terms[EVC_PPO_TERM_COUNT]; /* means over the minibatch */

    size_t parameter_count, shard_size, shard_count;
    evc_ppo_shard *shards;
    double *chunk_squares;
    evc_pool *pool;
} evc_ppo_gradient;

/* Prepares for minibatches of at most `shard_count` shards. The pointers must outlive `gradient`,
 * which must be freed even after a failure. */
evc_status evc_ppo_init_gradient(evc_ppo_gradient *gradient, const evc_ppo_model *model,
                                 const float *parameters, size_t shard_size, size_t shard_count,
                                 evc_pool *pool);
void evc_ppo_free_gradient(evc_ppo_gradient *gradient);

void evc_ppo_compute_gradient(evc_ppo_gradient *gradient, const evc_ppo_minibatch *minibatch);

/* Adam (Kingma and Ba, 2015). */
typedef struct evc_ppo_adam {
    float *first_moments, *second_moments;
    double beta1_power, beta2_power; /* start at 1 */
} evc_ppo_adam;

/* Takes one step of descent on `gradient_scale` times the gradient. */
void evc_ppo_apply_adam(evc_ppo_adam *adam, const evc_ppo_gradient *gradient, float gradient_scale,
                        double learning_rate, float *parameters);

/* ---- kernels/update.c. `first` and `end` are multiples of EVC_LANES. ---- */

/* Adds elements [first, end) of each shard's gradient to the first's, and returns the sum of the
 * totals' squares. */
typedef double evc_ppo_sum_shards_fn(const evc_ppo_shard *shards, size_t shard_count, size_t first,
                                     size_t end);
EVC_DECLARE_VARIANTS(evc_ppo_sum_shards_fn, evc_ppo_sum_shards);

typedef struct evc_ppo_adam_step {
    const float *gradient;
    float *parameters, *first_moments, *second_moments;
    float gradient_scale, beta1, beta2;
    float step_size, epsilon; /* with the bias corrections folded in */
} evc_ppo_adam_step;

typedef void evc_ppo_update_parameters_fn(const evc_ppo_adam_step *step, size_t first, size_t end);
EVC_DECLARE_VARIANTS(evc_ppo_update_parameters_fn, evc_ppo_update_parameters);
