/* Large layered networks. A layer is partitioned into panels of EVC_LANES neurons, each stored as
 * contiguous weight rows. Lanes that share a genome process a panel together, so each weight is
 * loaded once for all of them. Inactive lanes cost nothing. */
#include "agents/policies/convolution.h"
#include "agents/policies/policy.h"

typedef struct neuron_parallel_policy {
    evc_policy base;
    size_t slot_rows; /* of packed weights */
    size_t lane_rows; /* of a lane's inputs and layers; recurrent state takes as many again */
    evc_floats *slots, *conv_scratch;
    evc_sparse_inputs sparse_inputs;
    evc_floats lanes[];
} neuron_parallel_policy;

static int count_panels(int neurons) {
    return (neurons + EVC_LANES - 1) / EVC_LANES;
}

static evc_floats *get_lane_values(const neuron_parallel_policy *self, int lane) {
    return (evc_floats *)self->lanes +
           (size_t)lane * (1 + self->base.network.recurrent) * self->lane_rows;
}

static size_t count_packed_rows(evc_layer layer) {
    return (size_t)count_panels(layer.neurons) * evc_layer_count_rows(layer);
}

/* Returns the row offset of the first layer's inputs in a lane's values. */
static size_t get_feature_offset(const evc_network *network) {
    return network->conv ? (size_t)count_panels(network->inputs) : 0;
}

static evc_policy *allocate(const evc_network *network, size_t, int slot_count) {
    size_t slot_rows = count_packed_rows(evc_get_conv_layer(network));
    size_t lane_rows =
        get_feature_offset(network) + (size_t)count_panels(evc_get_layer(network, 0).inputs);
    for (int i = 0; i <= network->layers; i++) {
        evc_layer layer = evc_get_layer(network, i);
        slot_rows += count_packed_rows(layer);
        lane_rows += (size_t)count_panels(layer.neurons);
    }
    size_t total_lane_rows = (size_t)EVC_LANES * (1 + network->recurrent) * lane_rows;
    size_t rows = total_lane_rows + (size_t)slot_count * slot_rows + (size_t)network->outputs +
                  evc_count_conv_accumulators(network);
    neuron_parallel_policy *self = evc_allocate_aligned(sizeof *self + rows * sizeof(evc_floats));
    if (!self) {
        return nullptr;
    }
    self->slot_rows = slot_rows;
    self->lane_rows = lane_rows;
    self->slots = self->lanes + total_lane_rows;
    self->base = (evc_policy){.kind = &EVC_VARIANT(evc_neuron_parallel_policy),
                              .network = *network,
                              .slot_count = slot_count,
                              .shares_slots = true,
                              .outputs = self->slots + (size_t)slot_count * slot_rows};
    self->conv_scratch = self->base.outputs + network->outputs;
    return &self->base;
}

static void load_genome(evc_policy *policy, int slot, const void *genome) {
    neuron_parallel_policy *self = (neuron_parallel_policy *)policy;
    const float *weights = genome;
    evc_floats *packed = self->slots + (size_t)slot * self->slot_rows;
    const evc_network *network = &policy->network;
    const float *end = weights + evc_network_weights(network);
    for (int index = -1; index <= network->layers; index++) {
        evc_layer layer = index < 0 ? evc_get_conv_layer(network) : evc_get_layer(network, index);
        size_t rows = evc_layer_count_rows(layer), neurons = (size_t)layer.neurons;
        for (size_t first = 0; first < neurons; first += EVC_LANES) {
            for (size_t row = 0; row < rows; row++) {
                /* Whole rows copy fastest. The neurons that pad a panel are never read. */
                const float *source = weights + row * neurons + first;
                evc_copy_row(packed++, source, (size_t)(end - source));
            }
        }
        weights += rows * neurons;
    }
}

static void reset_state(evc_policy *policy, int lane) {
    neuron_parallel_policy *self = (neuron_parallel_policy *)policy;
    if (policy->network.recurrent) {
        memset(get_lane_values(self, lane) + self->lane_rows, 0,
               self->lane_rows * sizeof(evc_floats));
    }
}

/* The layer being evaluated. Offsets are in rows from the start of a lane's values. */
typedef struct layer_pass {
    evc_layer layer;
    bool rectify;
    evc_floats *weights;
    size_t panel_rows, input_offset, value_offset, state_offset;
} layer_pass;

/* A tile is several panels of one lane, or one panel of several lanes. */
EVC_INLINE void add_inputs(evc_sums *sums, int panel_count, int lane_count, evc_floats *weights,
                           size_t panel_rows, evc_floats *const *lanes, size_t offset, int count) {
    for (int i = 0; i < count; i++) {
        EVC_UNROLLED (n, panel_count) {
            evc_sums row;
            evc_sums_load(&row, weights[(size_t)n * panel_rows + (size_t)i]);
            EVC_UNROLLED (k, lane_count) {
                evc_sums_add_scaled(&sums[n + k], &row, ((const float *)(lanes[k] + offset))[i]);
            }
        }
    }
}

EVC_INLINE void run_tile(const layer_pass *pass, int panel, int panel_count,
                         evc_floats *const *lanes, int lane_count) {
    evc_sums sums[EVC_TILE];
    evc_floats *weights = pass->weights + (size_t)panel * pass->panel_rows;
    EVC_UNROLLED (n, panel_count) {
        EVC_UNROLLED (k, lane_count) {
            evc_sums_load(&sums[n + k], weights[(size_t)n * pass->panel_rows]);
        }
    }
    add_inputs(sums, panel_count, lane_count, weights + 1, pass->panel_rows, lanes,
               pass->input_offset, pass->layer.inputs);
    add_inputs(sums, panel_count, lane_count, weights + 1 + pass->layer.inputs, pass->panel_rows,
               lanes, pass->state_offset, pass->layer.state_size);
    EVC_UNROLLED (n, panel_count) {
        EVC_UNROLLED (k, lane_count) {
            evc_sums_store(&sums[n + k], pass->rectify,
                           lanes[k][pass->value_offset + (size_t)(panel + n)]);
        }
    }
}

static void run_layer(const layer_pass *pass, evc_floats *const *lanes, int lane_count) {
    int panel_count = count_panels(pass->layer.neurons), panel = 0;
    for (; lane_count == 1 && panel + EVC_TILE <= panel_count; panel += EVC_TILE) {
        run_tile(pass, panel, EVC_TILE, lanes, 1);
    }
    for (; lane_count == 1 && panel + 2 <= panel_count; panel += 2) {
        run_tile(pass, panel, 2, lanes, 1);
    }
    for (; panel < panel_count; panel++) {
        int k = 0;
        for (; k + EVC_TILE <= lane_count; k += EVC_TILE) {
            run_tile(pass, panel, 1, lanes + k, EVC_TILE);
        }
        if (EVC_TILE > 3 && lane_count - k == 3) {
            run_tile(pass, panel, 1, lanes + k, EVC_TILE - 1);
        }
        if (lane_count - k == 2) {
            run_tile(pass, panel, 1, lanes + k, 2);
        }
        if (lane_count - k == 1) {
            run_tile(pass, panel, 1, lanes + k, 1);
        }
    }
}

/* Writes the features of self->sparse_inputs. A single panel is copied in whole rows: the excess is
 * overwritten by the next position, or by the first layer's values. */
static void run_convolution(const neuron_parallel_policy *self, evc_floats *weights,
                            evc_floats *values) {
    const evc_network *network = &self->base.network;
    float *features = (float *)(values + get_feature_offset(network));
    for (int first = 0; first < network->conv; first += EVC_LANES) {
        size_t count = first ? (size_t)(network->conv - first) : EVC_LANES;
        evc_convolve_panel(network, weights, &self->sparse_inputs, self->conv_scratch,
                           features + first, count);
        weights += evc_layer_count_rows(evc_get_conv_layer(network));
    }
}

/* Prepares a lane for the first layer. Exactly one of `inputs` and `cells` is null. */
EVC_INLINE void load_inputs(neuron_parallel_policy *self, int slot, int lane, evc_floats *inputs,
                            evc_words *cells) {
    const evc_network *network = &self->base.network;
    evc_floats *values = get_lane_values(self, lane);
    for (int i = 0; !cells && i < network->inputs; i++) {
        ((float *)values)[i] = inputs[i][lane];
    }
    if (!network->conv) {
        return;
    }
    if (cells) {
        evc_list_set_cells(cells, lane, network->inputs, &self->sparse_inputs);
    } else {
        evc_list_nonzero((float *)values, network->inputs, &self->sparse_inputs);
    }
    run_convolution(self, self->slots + (size_t)slot * self->slot_rows, values);
}

/* Returns the row offset of the outputs. */
static size_t run_slot(const neuron_parallel_policy *self, int slot, evc_floats *const *lanes,
                       int lane_count) {
    const evc_network *network = &self->base.network;
    layer_pass pass = {.weights = self->slots + (size_t)slot * self->slot_rows +
                                  count_packed_rows(evc_get_conv_layer(network)),
                       .value_offset = get_feature_offset(network)};
    for (int index = 0; index <= network->layers; index++) {
        pass.layer = evc_get_layer(network, index);
        pass.rectify = evc_is_relu_fused(network->activation, pass.layer.hidden);
        pass.panel_rows = evc_layer_count_rows(pass.layer);
        pass.input_offset = pass.value_offset;
        pass.value_offset += (size_t)count_panels(pass.layer.inputs);
        pass.state_offset = pass.value_offset + (pass.layer.state_size ? self->lane_rows : 0);
        run_layer(&pass, lanes, lane_count);
        for (int k = 0; pass.layer.hidden && k < lane_count; k++) {
            evc_activate_rows(network->activation, lanes[k] + pass.value_offset,
                              count_panels(pass.layer.neurons),
                              pass.layer.state_size ? lanes[k] + pass.state_offset : nullptr);
        }
        pass.weights += count_packed_rows(pass.layer);
    }
    return pass.value_offset;
}

EVC_INLINE void run_slots(evc_policy *policy, evc_floats *inputs, evc_words *cells) {
    neuron_parallel_policy *self = (neuron_parallel_policy *)policy;
    for (int slot = 0; slot < policy->slot_count; slot++) {
        evc_floats *lanes[EVC_LANES];
        int count = 0;
        EVC_EACH_LANE_IN (lane, policy->slot_lanes[slot]) {
            lanes[count++] = get_lane_values(self, (int)lane);
            load_inputs(self, slot, (int)lane, inputs, cells);
        }
        if (!count) {
            continue;
        }
        size_t output_offset = run_slot(self, slot, lanes, count);
        EVC_EACH_LANE_IN (lane, policy->slot_lanes[slot]) {
            const float *values = (float *)(get_lane_values(self, (int)lane) + output_offset);
            for (int i = 0; i < policy->network.outputs; i++) {
                policy->outputs[i][lane] = values[i];
            }
        }
    }
}

static void run_forward(evc_policy *policy, evc_floats *inputs) {
    run_slots(policy, inputs, nullptr);
}

[[gnu::nonnull]] static void run_forward_sparse(evc_policy *policy, evc_words *cells) {
    run_slots(policy, nullptr, cells);
}

static void get_activations(const evc_policy *policy, int count, float *values) {
    const evc_network *network = &policy->network;
    const evc_floats *rows = ((const neuron_parallel_policy *)policy)->lanes;
    rows += count_panels(network->inputs);
    for (int index = network->conv ? 0 : 1; count > 0; index++) {
        int size = evc_get_layer(network, index).inputs;
        values = mempcpy(values, rows, (size_t)size * sizeof *values);
        rows += count_panels(size);
        count -= size;
    }
}

const evc_policy_kind EVC_VARIANT(evc_neuron_parallel_policy) = {
    .allocate = allocate,
    .load_genome = load_genome,
    .reset_state = reset_state,
    .run_forward = run_forward,
    .run_forward_sparse = run_forward_sparse,
    .get_activations = get_activations,
};
