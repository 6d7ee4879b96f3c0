/* Small layered networks. Row i has weight i of every lane's genome, so a genome is a column. */
#include "agents/policies/policy.h"
#include "agents/policies/sums.h"

typedef struct lane_parallel_policy {
    evc_policy base;
    size_t weight_count;
    int state_size;
    evc_floats *values, *state; /* one row per neuron */
    evc_floats weights[];
} lane_parallel_policy;

static evc_policy *allocate(const evc_network *network, size_t, int) {
    size_t weights = evc_network_weights(network),
           neurons = (size_t)evc_network_count_neurons(network);
    lane_parallel_policy *self =
        evc_allocate_aligned(sizeof *self + (weights + 2 * neurons) * sizeof(evc_floats));
    if (!self) {
        return nullptr;
    }
    self->weight_count = weights;
    self->state_size = network->recurrent ? (int)neurons - network->outputs : 0;
    self->values = self->weights + weights;
    self->state = self->values + neurons;
    self->base = (evc_policy){.kind = &EVC_VARIANT(evc_lane_parallel_policy),
                              .network = *network,
                              .slot_count = EVC_LANES,
                              .outputs = self->state - network->outputs};
    return &self->base;
}

static void load_genome(evc_policy *policy, int slot, const void *genome) {
    lane_parallel_policy *self = (lane_parallel_policy *)policy;
    const float *weights = genome;
    size_t count = self->weight_count;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        self->weights[i][slot] = weights[i];
    }
}

static void reset_state(evc_policy *policy, int lane) {
    lane_parallel_policy *self = (lane_parallel_policy *)policy;
    for (int i = 0; i < self->state_size; i++) {
        self->state[i][lane] = 0;
    }
}

static void copy_state(evc_policy *policy, int lane, const evc_policy *source, int source_lane) {
    lane_parallel_policy *self = (lane_parallel_policy *)policy;
    for (int i = 0; i < self->state_size; i++) {
        self->state[i][lane] = ((const lane_parallel_policy *)source)->state[i][source_lane];
    }
}

/* Returns the first weight row after those consumed. */
EVC_INLINE evc_floats *add_inputs(evc_sums *sums, int tile, evc_floats *weights, int stride,
                                  evc_floats *inputs, int count) {
    for (int i = 0; i < count; i++, weights += stride) {
        evc_sums input;
        evc_sums_load(&input, inputs[i]);
        EVC_UNROLLED (n, tile) {
            evc_sums_add_products(&sums[n], weights[n], &input);
        }
    }
    return weights;
}

/* Evaluates `tile` neurons, whose biases are at `weights`. */
EVC_INLINE void run_tile(int tile, evc_layer layer, bool rectify, evc_floats *weights,
                         evc_floats *inputs, evc_floats *state, evc_floats *values) {
    evc_sums sums[EVC_TILE];
    EVC_UNROLLED (n, tile) {
        evc_sums_load(&sums[n], weights[n]);
    }
    weights = add_inputs(sums, tile, weights + layer.neurons, layer.neurons, inputs, layer.inputs);
    add_inputs(sums, tile, weights, layer.neurons, state, layer.state_size);
    EVC_UNROLLED (n, tile) {
        evc_sums_store(&sums[n], rectify, values[n]);
    }
}

static void run_forward(evc_policy *policy, evc_floats *inputs) {
    lane_parallel_policy *self = (lane_parallel_policy *)policy;
    const evc_network *network = &policy->network;
    evc_floats *weights = self->weights, *values = self->values, *state = self->state;
    for (int index = 0; index <= network->layers; index++) {
        evc_layer layer = evc_get_layer(network, index);
        bool rectify = evc_is_relu_fused(network->activation, layer.hidden);
        int n = 0;
        for (; n + EVC_TILE <= layer.neurons; n += EVC_TILE) {
            run_tile(EVC_TILE, layer, rectify, weights + n, inputs, state, values + n);
        }
        for (; n + 2 <= layer.neurons; n += 2) {
            run_tile(2, layer, rectify, weights + n, inputs, state, values + n);
        }
        if (n < layer.neurons) {
            run_tile(1, layer, rectify, weights + n, inputs, state, values + n);
        }
        if (layer.hidden) {
            evc_activate_rows(network->activation, values, layer.neurons,
                              layer.state_size ? state : nullptr);
        }
        weights += evc_layer_count_rows(layer) * (size_t)layer.neurons;
        inputs = values;
        values += layer.neurons;
        state += layer.neurons;
    }
}

const evc_policy_kind EVC_VARIANT(evc_lane_parallel_policy) = {
    .allocate = allocate,
    .load_genome = load_genome,
    .reset_state = reset_state,
    .copy_state = copy_state,
    .run_forward = run_forward,
};
