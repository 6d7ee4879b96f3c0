/* A tile is the unit of work of PPO's kernels: up to 64 samples, whose activations fit in the
 * cache.
 *
 * Every sum has a fixed order, and multiply-adds are fused explicitly or not at all, so each
 * instruction set and compiler gives the same bits. */
#pragma once

#include "agents/ppo/model.h"
#include "base/cpu.h"

enum { EVC_PPO_TILE_SIZE = 64 }; /* the bits of a mask word */

/* One value per sample of a tile. */
typedef float evc_ppo_column[EVC_PPO_TILE_SIZE] __attribute__((aligned(sizeof(evc_floats))));

/* The increasing indices of an observation's nonzero inputs. */
typedef struct evc_ppo_active_inputs {
    const uint16_t *indices;
    size_t count;
} evc_ppo_active_inputs;

typedef struct evc_ppo_layer_buffers {
    float *activations; /* [sample][width] */
    float *deltas;      /* the loss's gradient with respect to the sums, [sample][width] */
    /* After a ReLU, bit i of masks[word][sample] is set if activation 64 * word + i is positive. */
    uint64_t *masks;
    float *transposed_weights; /* [neuron][the previous layer's width] */
} evc_ppo_layer_buffers;

typedef struct evc_ppo_tile {
    const evc_ppo_model *model;
    const float *parameters;
    int count;

    /* The input: `active` for a sparse model, otherwise `inputs`, as [sample][input]. */
    evc_ppo_active_inputs active[EVC_PPO_TILE_SIZE];
    float *inputs;

    /* The results of the forward pass, and the loss's gradient with respect to them. The policy's
     * outputs are followed by the state value. */
    evc_ppo_column *outputs, *output_gradients;

    /* The sampled actions: indices, or a Gaussian's samples before tanh, one column a control. */
    evc_ppo_column *actions;
    evc_ppo_column log_probabilities; /* of the actions, under the policy that sampled them */
    evc_ppo_column advantages, returns;

    evc_ppo_layer_buffers layers[2][EVC_MAX_LAYERS + 2];
    uint16_t *window_indices; /* the nonzero inputs of one dense sample, for a convolution */
} evc_ppo_tile;

/* Returns the bytes that evc_ppo_create_tile allocates. */
size_t evc_ppo_get_tile_size(const evc_ppo_model *model);
/* Returns one allocation to release with free, or null. Both arguments must outlive it. */
evc_ppo_tile *evc_ppo_create_tile(const evc_ppo_model *model, const float *parameters);

/* Sets the input of one sample of a dense model. `normalization` may be null. */
void evc_ppo_set_dense_input(evc_ppo_tile *tile, int sample, const float *observation,
                             const float *normalization);

/* ---- kernels/network.c ---- */

/* Writes the indices of the nonzero bytes among `count` bytes that are 0 or 1, and returns their
 * number. It may read 64 bytes and write 8 indices past the ends. */
typedef size_t evc_ppo_list_active_inputs_fn(const uint8_t *cells, size_t count, uint16_t *indices);
EVC_DECLARE_VARIANTS(evc_ppo_list_active_inputs_fn, evc_ppo_list_active_inputs);

/* Computes `outputs` from the input. */
typedef void evc_ppo_run_forward_fn(evc_ppo_tile *tile);
EVC_DECLARE_VARIANTS(evc_ppo_run_forward_fn, evc_ppo_run_forward);

/* Prepares backward passes, after a change of the parameters. */
typedef void evc_ppo_transpose_weights_fn(evc_ppo_tile *tile);
EVC_DECLARE_VARIANTS(evc_ppo_transpose_weights_fn, evc_ppo_transpose_weights);

/* Backpropagates `output_gradients`, and adds the parameters' gradient to `gradient`. */
typedef void evc_ppo_run_backward_fn(evc_ppo_tile *tile, float *gradient);
EVC_DECLARE_VARIANTS(evc_ppo_run_backward_fn, evc_ppo_run_backward);

/* ---- kernels/objective.c ---- */

/* The Philox key and counter of a tile's first action. */
typedef struct evc_ppo_action_key {
    uint64_t seed;
    uint32_t iteration, step, first_env;
} evc_ppo_action_key;

/* Samples `actions` and their `log_probabilities` from `outputs`, which it overwrites. */
typedef void evc_ppo_sample_actions_fn(evc_ppo_tile *tile, evc_ppo_action_key key);
EVC_DECLARE_VARIANTS(evc_ppo_sample_actions_fn, evc_ppo_sample_actions);

typedef struct evc_ppo_objective {
    float clip_range, value_coef, entropy_coef;
} evc_ppo_objective;

/* The terms of the loss, and diagnostics. */
enum {
    EVC_PPO_POLICY_LOSS,
    EVC_PPO_VALUE_LOSS,
    EVC_PPO_ENTROPY,
    EVC_PPO_APPROX_KL,
    EVC_PPO_CLIP_FRACTION,
    EVC_PPO_TERM_COUNT,
};

/* Sets `output_gradients` to the gradient of `sample_weight` times the samples' losses, and adds
 * that of the log standard deviations to `gradient`. Adds each sample's terms to `terms`. */
typedef void evc_ppo_differentiate_loss_fn(evc_ppo_tile *tile, evc_ppo_objective objective,
                                           float sample_weight, float *gradient,
                                           evc_ppo_column terms[EVC_PPO_TERM_COUNT]);
EVC_DECLARE_VARIANTS(evc_ppo_differentiate_loss_fn, evc_ppo_differentiate_loss);
