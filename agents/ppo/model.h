/* The actor-critic model: the layout of its parameters in one array of floats.
 *
 * A layer is stored as in a genome, biases and then a row of weights per input, except that rows
 * are padded with zeros to whole vectors. The padding has zero gradient, so it stays zero. */
#pragma once

#include <evocade/network.h>

typedef struct evc_ppo_layer {
    bool is_conv; /* `inputs` and `neurons` are those of one window */
    int inputs, neurons;
    size_t offset; /* of the biases */
    size_t stride; /* of a row of weights */
    size_t width;  /* of one sample's activations, a multiple of EVC_LANES */
} evc_ppo_layer;

/* A feed-forward network. Its last layer has no activation. */
typedef struct evc_ppo_tower {
    int layer_count;
    evc_ppo_layer layers[EVC_MAX_LAYERS + 2];
} evc_ppo_tower;

/* Tower 0 is the actor. The state value is the last output of the last tower, which is either a
 * separate critic with the actor's hidden layers, or the actor with one more output. */
typedef struct evc_ppo_model {
    evc_network network; /* of the actor's genome */
    bool is_sparse;      /* observations are binary, and are stored as the indices of their ones */
    int tower_count;
    evc_ppo_tower towers[2];
    size_t log_std_offset;  /* of a Gaussian policy's log standard deviations */
    size_t parameter_count; /* with padding, a multiple of EVC_LANES */
} evc_ppo_model;

static inline const evc_ppo_layer *evc_ppo_get_output_layer(const evc_ppo_tower *tower) {
    return &tower->layers[tower->layer_count - 1];
}

evc_ppo_model evc_ppo_make_model(const evc_network *network, bool is_sparse, bool shared_critic);

/* Writes orthogonal weights to `parameters`, which must be zeroed. */
evc_status evc_ppo_initialize_parameters(const evc_ppo_model *model, uint64_t seed, float log_std,
                                         float *parameters);

/* Copy the actor's weights from or to a genome. */
void evc_ppo_import_actor(const evc_ppo_model *model, const float *genome, float *parameters);
void evc_ppo_export_actor(const evc_ppo_model *model, const float *parameters, float *genome);

/* The Philox purposes of PPO's random numbers. */
enum {
    EVC_FOR_PPO_WEIGHTS = EVC_FOR_OPTIMIZER,
    EVC_FOR_PPO_ACTIONS,
    EVC_FOR_PPO_SHUFFLE,
    EVC_FOR_PPO_LEVELS,
};
