#include "agents/network/finite.h"
#include "agents/network/layers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const evc_activation_names[] = {"relu", "tanh", "sigmoid", nullptr};

evc_network evc_network_for(const evc_env *env) {
    const evc_env_info *info = evc_env_describe(env);
    return (evc_network){.inputs = info->observation_size,
                         .outputs = info->action_count + info->control_count,
                         .continuous = info->control_count > 0,
                         .grid_rows = info->grid.rows,
                         .grid_columns = info->grid.columns,
                         .grid_channels = info->grid.channels};
}

evc_status evc_network_set_hidden(evc_network *network, const char *sizes) {
    evc_span trimmed = evc_trim_span(evc_make_span(sizes));
    evc_network parsed = *network;
    parsed.layers = 0;
    memset(parsed.hidden, 0, sizeof parsed.hidden);
    bool has_next =
        trimmed.length && !evc_is_same_name(trimmed, "0") && !evc_is_same_name(trimmed, "none");
    for (const char *next = sizes; has_next; next++) {
        evc_span item = {.start = next, .length = strcspn(next, ",")};
        double size;
        if (parsed.layers == EVC_MAX_LAYERS) {
            return evc_fail(EVC_BAD_ARGUMENT, "hidden has more than %d layers", EVC_MAX_LAYERS);
        }
        item = evc_trim_span(item);
        /* Rejecting a leading zero prevents "1,024" from parsing as two layers. */
        if (!evc_parse_number(item, &size) || size < 1 || size > EVC_MAX_WIDTH ||
            size != floor(size) || *item.start == '0') {
            return evc_fail(EVC_BAD_ARGUMENT,
                            "hidden must be sizes in 1..%d such as 16,16, or none, not '%.80s'",
                            EVC_MAX_WIDTH, sizes);
        }
        parsed.hidden[parsed.layers++] = (int)size;
        next += strcspn(next, ",");
        has_next = *next;
    }
    *network = parsed;
    return EVC_OK;
}

size_t evc_network_weights(const evc_network *network) {
    size_t count = evc_count_conv_weights(network);
    for (int i = 0; i <= network->layers; i++) {
        evc_layer layer = evc_get_layer(network, i);
        count += evc_layer_count_rows(layer) * (size_t)layer.neurons;
    }
    return count;
}

size_t evc_normalization_size(const evc_network *network) {
    return network->normalize ? 2 * (size_t)network->inputs * sizeof(float) : 0;
}

const float *evc_genome_normalization(const evc_network *network, const void *genome) {
    if (!network->normalize) {
        return nullptr;
    }
    return (const float *)((const char *)genome + evc_get_weights_size(network, genome));
}

static evc_status check_count(const char *name, int count, int min, int max) {
    if (count >= min && count <= max) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_ARGUMENT, "the number of network %s must be in %d..%d, not %d", name,
                    min, max, count);
}

static evc_status check_grid(const evc_network *network) {
    int rows = network->grid_rows, columns = network->grid_columns;
    int channels = network->grid_channels;
    bool has_grid = rows || columns || channels;
    if (has_grid && (rows < 1 || columns < 1 || channels < 1 ||
                     (double)rows * columns * channels != network->inputs)) {
        return evc_fail(EVC_BAD_ARGUMENT, "a %dx%dx%d grid does not have the network's %d inputs",
                        rows, columns, channels, network->inputs);
    }
    EVC_TRY(check_count("conv filters", network->conv, 0, EVC_MAX_FILTERS));
    if (network->conv && network->graph) {
        return evc_fail(EVC_BAD_ARGUMENT, "conv needs a layered network, not a graph");
    }
    if (network->conv && (rows < EVC_FILTER_SIZE || columns < EVC_FILTER_SIZE)) {
        return evc_fail(EVC_BAD_ARGUMENT, "conv needs a grid observation of at least %dx%d cells",
                        EVC_FILTER_SIZE, EVC_FILTER_SIZE);
    }
    return EVC_OK;
}

static evc_status check_layers(const evc_network *network) {
    EVC_TRY(check_count("hidden layers", network->layers, 0, EVC_MAX_LAYERS));
    for (int i = 0; i < network->layers; i++) {
        EVC_TRY(check_count("neurons per layer", network->hidden[i], 1, EVC_MAX_WIDTH));
    }
    if (network->recurrent && !network->layers) {
        return evc_fail(EVC_BAD_ARGUMENT, "a recurrent network needs a hidden layer");
    }
    if (evc_network_weights(network) > EVC_MAX_WEIGHTS) {
        return evc_fail(EVC_BAD_ARGUMENT, "the network has %zu weights, and the limit is %d",
                        evc_network_weights(network), EVC_MAX_WEIGHTS);
    }
    return EVC_OK;
}

evc_status evc_network_check(const evc_network *network, const evc_env *env) {
    EVC_TRY(check_count("inputs", network->inputs, 1, EVC_MAX_WIDTH));
    EVC_TRY(check_count("outputs", network->outputs, 1,
                        network->graph ? EVC_MAX_GRAPH_NODES : EVC_MAX_WIDTH));
    if ((unsigned)network->activation > EVC_SIGMOID) {
        return evc_fail(EVC_BAD_ARGUMENT, "unknown activation %d", (int)network->activation);
    }
    EVC_TRY(check_grid(network));
    if (!network->graph) {
        EVC_TRY(check_layers(network));
    }
    evc_network expected = env ? evc_network_for(env) : *network;
    if (network->conv && (expected.grid_rows != network->grid_rows ||
                          expected.grid_columns != network->grid_columns ||
                          expected.grid_channels != network->grid_channels)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "the network convolves a %dx%dx%d grid, which %s does not provide",
                        network->grid_rows, network->grid_columns, network->grid_channels,
                        evc_env_describe(env)->game->name);
    }
    if (expected.inputs == network->inputs && expected.outputs == network->outputs &&
        expected.continuous == network->continuous) {
        return EVC_OK;
    }
    return evc_fail(
        EVC_BAD_ARGUMENT,
        "the network has %d inputs and %d %s, but %s with these options has %d and %d %s",
        network->inputs, network->outputs, network->continuous ? "controls" : "actions",
        evc_env_describe(env)->game->name, expected.inputs, expected.outputs,
        expected.continuous ? "controls" : "actions");
}

static evc_status check_finite(const float *values, size_t count) {
    if (EVC_BEST_VARIANT(evc_are_finite)(values, count)) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_DATA, "the genome has a weight that is NaN or infinite");
}

static evc_status check_graph(const evc_network *network, const evc_graph *graph, size_t size) {
    if (size < sizeof *graph || evc_graph_size(*graph) != size) {
        return evc_fail(EVC_BAD_DATA,
                        "genome size is %zu bytes, which does not match its node and link counts",
                        size);
    }
    if (graph->nodes < (uint32_t)network->outputs || graph->nodes > EVC_MAX_GRAPH_NODES) {
        return evc_fail(EVC_BAD_DATA, "the genome has %u nodes, not %d..%d", graph->nodes,
                        network->outputs, EVC_MAX_GRAPH_NODES);
    }
    EVC_TRY(check_finite(evc_graph_get_biases(graph), graph->nodes));
    const evc_link *links = evc_graph_get_links(graph);
    int neurons = network->inputs + (int)graph->nodes;
    int previous_key = -1;
    for (uint32_t i = 0; i < graph->links; i++) {
        evc_link link = links[i];
        if (link.from >= neurons || link.to >= neurons || link.to < network->inputs) {
            return evc_fail(EVC_BAD_DATA, "the genome has an invalid link from %d to %d", link.from,
                            link.to);
        }
        if (link.to * neurons + link.from <= previous_key) {
            return evc_fail(EVC_BAD_DATA, "the genome's link from %d to %d is out of order",
                            link.from, link.to);
        }
        previous_key = link.to * neurons + link.from;
        EVC_TRY(isfinite(link.weight) ? EVC_OK : check_finite(&link.weight, 1));
    }
    return EVC_OK;
}

static evc_status check_weights(const evc_network *network, const void *genome, size_t size) {
    if (network->graph) {
        return check_graph(network, genome, size);
    }
    size_t weights = evc_network_weights(network);
    if (size != weights * sizeof(float)) {
        return evc_fail(EVC_BAD_DATA, "the genome has %zu weights, but the network has %zu",
                        size / sizeof(float), weights);
    }
    return check_finite(genome, weights);
}

evc_status evc_genome_check(const evc_network *network, const void *genome, size_t size) {
    size_t normalization_size = evc_normalization_size(network);
    if (size < normalization_size) {
        return evc_fail(EVC_BAD_DATA, "genome size is %zu bytes, but its normalisation needs %zu",
                        size, normalization_size);
    }
    size -= normalization_size;
    EVC_TRY(check_weights(network, genome, size));
    return check_finite(evc_genome_normalization(network, genome),
                        normalization_size / sizeof(float));
}
