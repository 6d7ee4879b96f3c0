/* Accessors for the layout of layered and graph genomes. */
#pragma once

#include <evocade/network.h>

typedef struct evc_layer {
    int inputs, neurons;
    int state_size; /* `neurons` if the layer is recurrent, otherwise 0 */
    bool hidden;
} evc_layer;

/* Returns the number of window positions of the convolution. */
EVC_INLINE int evc_count_conv_positions(const evc_network *network) {
    return (network->grid_rows - EVC_FILTER_SIZE + 1) *
           (network->grid_columns - EVC_FILTER_SIZE + 1);
}

/* Returns the number of the convolution's outputs, or 0 if there is none. */
EVC_INLINE int evc_count_conv_features(const evc_network *network) {
    return network->conv ? evc_count_conv_positions(network) * network->conv : 0;
}

/* Returns the convolution as the layer that is applied to each window. It may have 0 neurons. */
EVC_INLINE evc_layer evc_get_conv_layer(const evc_network *network) {
    return (evc_layer){.inputs = EVC_FILTER_SIZE * EVC_FILTER_SIZE * network->grid_channels,
                       .neurons = network->conv,
                       .hidden = true};
}

/* `index` is in [0, network->layers]; the last is the output layer. */
EVC_INLINE evc_layer evc_get_layer(const evc_network *network, int index) {
    bool hidden = index < network->layers;
    int neurons = hidden ? network->hidden[index] : network->outputs;
    int features = network->conv ? evc_count_conv_features(network) : network->inputs;
    return (evc_layer){.inputs = index ? network->hidden[index - 1] : features,
                       .neurons = neurons,
                       .state_size = hidden && network->recurrent ? neurons : 0,
                       .hidden = hidden};
}

/* Returns the number of weight rows, counting the biases as one. */
EVC_INLINE size_t evc_layer_count_rows(evc_layer layer) {
    return 1 + (size_t)layer.inputs + (size_t)layer.state_size;
}

/* Returns the number of weights that precede the first layer's. */
EVC_INLINE size_t evc_count_conv_weights(const evc_network *network) {
    return evc_layer_count_rows(evc_get_conv_layer(network)) * (size_t)network->conv;
}

EVC_INLINE float evc_normalize_input(float value, float mean, float inverse_deviation) {
    return evc_clamp((value - mean) * inverse_deviation, -EVC_NORMALIZED_LIMIT,
                     EVC_NORMALIZED_LIMIT);
}

/* Returns a layered network's neuron count, excluding inputs and convolution features. */
EVC_INLINE int evc_network_count_neurons(const evc_network *network) {
    int count = 0;
    for (int i = 0; i <= network->layers; i++) {
        count += evc_get_layer(network, i).neurons;
    }
    return count;
}

/* Returns the number of inputs, convolution features and neurons. */
EVC_INLINE int evc_count_values(const evc_network *network, const void *genome) {
    if (network->graph) {
        return network->inputs + (int)((const evc_graph *)genome)->nodes;
    }
    return network->inputs + evc_count_conv_features(network) + evc_network_count_neurons(network);
}

/* Returns the size in bytes of a genome without its normalisation. */
EVC_INLINE size_t evc_get_weights_size(const evc_network *network, const void *genome) {
    return network->graph ? evc_graph_size(*(const evc_graph *)genome)
                          : evc_network_weights(network) * sizeof(float);
}

EVC_INLINE const float *evc_graph_get_biases(const evc_graph *graph) {
    return (const float *)(graph + 1);
}

EVC_INLINE const evc_link *evc_graph_get_links(const evc_graph *graph) {
    return (const evc_link *)(evc_graph_get_biases(graph) + graph->nodes);
}
