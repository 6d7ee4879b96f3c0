#include "agents/ppo/model.h"
#include "agents/network/layers.h"
#include "base/cpu.h"

#include <math.h>

static size_t pad_to_lanes(int count) {
    return evc_round_up((size_t)count, EVC_LANES);
}

static void append_layer(evc_ppo_model *model, evc_ppo_tower *tower, evc_ppo_layer layer) {
    layer.offset = model->parameter_count;
    model->parameter_count += evc_round_up((1 + (size_t)layer.inputs) * layer.stride, EVC_LANES);
    tower->layers[tower->layer_count++] = layer;
}

static void append_tower(evc_ppo_model *model, int output_count) {
    const evc_network *network = &model->network;
    evc_ppo_tower *tower = &model->towers[model->tower_count++];
    if (network->conv) {
        append_layer(model, tower,
                     (evc_ppo_layer){.is_conv = true,
                                     .inputs = evc_get_conv_layer(network).inputs,
                                     .neurons = network->conv,
                                     .stride = (size_t)network->conv,
                                     .width = pad_to_lanes(evc_count_conv_features(network))});
    }
    for (int i = 0; i <= network->layers; i++) {
        const evc_layer layer = evc_get_layer(network, i);
        const int neurons = layer.hidden ? layer.neurons : output_count;
        append_layer(model, tower,
                     (evc_ppo_layer){.inputs = layer.inputs,
                                     .neurons = neurons,
                                     .stride = pad_to_lanes(neurons),
                                     .width = pad_to_lanes(neurons)});
    }
}

evc_ppo_model evc_ppo_make_model(const evc_network *network, bool is_sparse, bool shared_critic) {
    evc_ppo_model model = {.network = *network, .is_sparse = is_sparse};
    append_tower(&model, network->outputs + shared_critic);
    if (!shared_critic) {
        append_tower(&model, 1);
    }
    model.log_std_offset = model.parameter_count;
    model.parameter_count += network->continuous ? pad_to_lanes(network->outputs) : 0;
    return model;
}

/* `length` is a multiple of EVC_LANES. */
static float compute_dot_product(const float *a, const float *b, size_t length) {
    evc_floats sums = {};
    for (size_t i = 0; i < length; i += EVC_LANES) {
        EVC_EACH_LANE (lane) {
            sums[lane] += a[i + lane] * b[i + lane];
        }
    }
    float total = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        total += sums[lane];
    }
    return total;
}

/* Modified Gram-Schmidt. */
static void orthonormalize(float *vectors, size_t count, size_t length) {
    for (size_t i = 0; i < count; i++) {
        float *vector = vectors + i * length;
        for (size_t j = 0; j < i; j++) {
            const float *basis = vectors + j * length;
            const float projection = compute_dot_product(vector, basis, length);
            for (size_t k = 0; k < length; k++) {
                vector[k] -= projection * basis[k];
            }
        }
        const float norm = evc_max(evc_sqrt(compute_dot_product(vector, vector, length)), 1e-12f);
        for (size_t k = 0; k < length; k++) {
            vector[k] /= norm;
        }
    }
}

/* Sets the weights of `neuron_count` neurons from `first_neuron` to `gain` times a random matrix
 * with orthonormal rows or columns (Saxe, McClelland and Ganguli, 2014). */
static evc_status initialize_neurons(const evc_ppo_layer *layer, int first_neuron, int neuron_count,
                                     float gain, evc_stream *stream, float *parameters) {
    const bool is_tall = layer->inputs >= neuron_count;
    const size_t count = (size_t)(is_tall ? neuron_count : layer->inputs);
    const int length = is_tall ? layer->inputs : neuron_count;
    const size_t stride = pad_to_lanes(length);
    float *vectors = evc_allocate_aligned(count * stride * sizeof(float));
    if (!vectors) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < count; i++) {
        evc_stream_normals(stream, vectors + i * stride, (size_t)length);
    }
    orthonormalize(vectors, count, stride);
    float *weights = parameters + layer->offset + layer->stride + first_neuron;
    for (size_t input = 0; input < (size_t)layer->inputs; input++) {
        for (size_t neuron = 0; neuron < (size_t)neuron_count; neuron++) {
            const size_t index = is_tall ? neuron * stride + input : input * stride + neuron;
            weights[input * layer->stride + neuron] = gain * vectors[index];
        }
    }
    free(vectors);
    return EVC_OK;
}

/* The gains are those of the reference implementation. The policy starts nearly uniform. */
evc_status evc_ppo_initialize_parameters(const evc_ppo_model *model, uint64_t seed, float log_std,
                                         float *parameters) {
    constexpr float hidden_gain = 1.41421356f;
    constexpr float policy_gain = 0.01f;
    constexpr float value_gain = 1;
    evc_stream stream = evc_stream_open(seed, EVC_FOR_PPO_WEIGHTS, 0, 0);
    for (int t = 0; t < model->tower_count; t++) {
        for (int i = 0; i < model->towers[t].layer_count - 1; i++) {
            const evc_ppo_layer *layer = &model->towers[t].layers[i];
            EVC_TRY(initialize_neurons(layer, 0, layer->neurons, hidden_gain, &stream, parameters));
        }
    }
    const int output_count = model->network.outputs;
    const evc_ppo_layer *policy = evc_ppo_get_output_layer(&model->towers[0]);
    const evc_ppo_layer *value = evc_ppo_get_output_layer(&model->towers[model->tower_count - 1]);
    EVC_TRY(initialize_neurons(policy, 0, output_count, policy_gain, &stream, parameters));
    EVC_TRY(initialize_neurons(value, value->neurons - 1, 1, value_gain, &stream, parameters));
    for (int i = 0; model->network.continuous && i < output_count; i++) {
        parameters[model->log_std_offset + (size_t)i] = log_std;
    }
    return EVC_OK;
}

static void copy_actor(const evc_ppo_model *model, const float *source, float *destination,
                       bool is_export) {
    const evc_ppo_tower *actor = &model->towers[0];
    size_t genome_offset = 0;
    for (int i = 0; i < actor->layer_count; i++) {
        const evc_ppo_layer *layer = &actor->layers[i];
        const bool is_output = i == actor->layer_count - 1;
        const size_t row_size = (size_t)(is_output ? model->network.outputs : layer->neurons);
        for (size_t row = 0; row <= (size_t)layer->inputs; row++) {
            const size_t offset = layer->offset + row * layer->stride;
            memcpy(destination + (is_export ? genome_offset : offset),
                   source + (is_export ? offset : genome_offset), row_size * sizeof(float));
            genome_offset += row_size;
        }
    }
}

void evc_ppo_import_actor(const evc_ppo_model *model, const float *genome, float *parameters) {
    copy_actor(model, genome, parameters, false);
}

void evc_ppo_export_actor(const evc_ppo_model *model, const float *parameters, float *genome) {
    copy_actor(model, parameters, genome, true);
}
