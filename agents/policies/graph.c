/* Graph networks with a different topology in each lane. They are evaluated as one graph with the
 * union of their links, whose weight is 0 in lanes that lack the link. Adding zero changes no sum,
 * so each lane gets the bits of its own graph. Related genomes share most links, so the union stays
 * small. */
#include "agents/policies/policy.h"
#include "agents/policies/sums.h"
#include "base/array.h"

/* A neuron's position is its index in the union: inputs, hidden neurons, a gap, then outputs. A
 * link's key is its target position, then its source position, in 16 bits each. */
static constexpr int32_t NO_LINK = INT32_MAX;

typedef struct link_list {
    int32_t *keys; /* ascending, terminated by NO_LINK */
    uint32_t *lanes;
    evc_floats *weights;
} link_list;

typedef struct graph_policy {
    evc_policy base;
    link_list links, scratch; /* load_genome merges `links` into `scratch`, then swaps them */
    int hidden[EVC_LANES], max_hidden_count;
    int first_output;
    bool outputs_feed_back;
    evc_floats *biases; /* indexed by position, like `values` */
    evc_floats values[];
} graph_policy;

static link_list make_link_list(evc_floats *storage, size_t key_rows) {
    return (link_list){.keys = (int32_t *)storage,
                       .lanes = (uint32_t *)(storage + key_rows),
                       .weights = storage + 2 * key_rows};
}

static evc_policy *allocate(const evc_network *network, size_t capacity, int slot_count) {
    size_t nodes = evc_min_size(capacity / sizeof(float), EVC_MAX_GRAPH_NODES);
    size_t position_count = (size_t)network->inputs + nodes;
    size_t links =
        evc_min_size((size_t)slot_count * (capacity / sizeof(evc_link)), position_count * nodes);
    size_t key_rows = links / EVC_LANES + 1, list_rows = links + 2 * key_rows;
    size_t rows = 2 * position_count + (size_t)network->outputs + 2 * list_rows;
    graph_policy *graph = evc_allocate_aligned(sizeof *graph + rows * sizeof(evc_floats));
    if (!graph) {
        return nullptr;
    }
    graph->biases = graph->values + position_count;
    graph->first_output = (int)position_count - network->outputs;
    graph->base = (evc_policy){.kind = &EVC_VARIANT(evc_graph_policy),
                               .network = *network,
                               .slot_count = EVC_LANES,
                               .outputs = graph->biases + position_count};
    evc_floats *next = graph->base.outputs + network->outputs;
    graph->links = make_link_list(next, key_rows);
    next += list_rows;
    graph->scratch = make_link_list(next, key_rows);
    graph->links.keys[0] = NO_LINK;
    return &graph->base;
}

static int get_position(const graph_policy *graph, int lane, int neuron) {
    int first_output = graph->base.network.inputs + graph->hidden[lane];
    return neuron < first_output ? neuron : neuron - first_output + graph->first_output;
}

static int32_t make_link_key(const graph_policy *graph, int lane, const evc_link *link,
                             const evc_link *end) {
    return link < end
               ? get_position(graph, lane, link->to) << 16 | get_position(graph, lane, link->from)
               : NO_LINK;
}

static void merge_links(graph_policy *graph, int lane, const evc_link *link, const evc_link *end) {
    const link_list source = graph->links, target = graph->scratch;
    const uint32_t lane_bit = 1u << lane;
    size_t read = 0, written = 0;
    bool has_output_source = false;
    for (int32_t new_key = make_link_key(graph, lane, link, end);;) {
        int32_t old_key = source.keys[read];
        int32_t key = old_key < new_key ? old_key : new_key;
        if (key == NO_LINK) {
            break;
        }
        uint32_t lanes =
            (key == old_key ? source.lanes[read] & ~lane_bit : 0) | (key == new_key ? lane_bit : 0);
        if (lanes) {
            if (key == old_key) {
                evc_copy_row(target.weights[written], source.weights[read], EVC_LANES);
            } else {
                memset(target.weights[written], 0, sizeof(evc_floats));
            }
            target.weights[written][lane] = key == new_key ? link->weight : 0;
            target.keys[written] = key;
            target.lanes[written++] = lanes;
            has_output_source |= (key & 0xffff) >= graph->first_output;
        }
        read += key == old_key;
        if (key == new_key) {
            link++;
            new_key = make_link_key(graph, lane, link, end);
        }
    }
    target.keys[written] = NO_LINK;
    graph->links = target;
    graph->scratch = source;
    graph->outputs_feed_back = has_output_source;
}

static void load_genome(evc_policy *policy, int slot, const void *genome) {
    graph_policy *graph = (graph_policy *)policy;
    const evc_graph *header = genome;
    graph->hidden[slot] = (int)header->nodes - policy->network.outputs;
    graph->max_hidden_count = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        if (graph->hidden[lane] > graph->max_hidden_count) {
            graph->max_hidden_count = graph->hidden[lane];
        }
    }
    /* Adding 0 converts -0 to 0, the only sum that a zero-weight link could change. */
    for (int i = 0; i < (int)header->nodes; i++) {
        graph->biases[get_position(graph, slot, policy->network.inputs + i)][slot] =
            evc_graph_get_biases(header)[i] + 0.0f;
    }
    merge_links(graph, slot, evc_graph_get_links(header),
                evc_graph_get_links(header) + header->links);
}

static void reset_state(evc_policy *policy, int lane) {
    graph_policy *graph = (graph_policy *)policy;
    int inputs = policy->network.inputs, nodes = graph->hidden[lane] + policy->network.outputs;
    for (int i = 0; i < nodes; i++) {
        graph->values[get_position(graph, lane, inputs + i)][lane] = 0;
    }
}

static void copy_state(evc_policy *policy, int lane, const evc_policy *source, int source_lane) {
    graph_policy *graph = (graph_policy *)policy;
    int inputs = policy->network.inputs, nodes = graph->hidden[lane] + policy->network.outputs;
    for (int i = 0; i < nodes; i++) {
        int position = get_position(graph, lane, inputs + i);
        graph->values[position][lane] =
            ((const graph_policy *)source)->values[position][source_lane];
    }
}

/* Sums the links from index `link` that target `position`, and returns the next link's index. */
EVC_INLINE size_t sum_links(const graph_policy *graph, int position, size_t link, evc_floats row) {
    evc_sums sums, source;
    evc_sums_load(&sums, graph->biases[position]);
    for (; graph->links.keys[link] >> 16 == position; link++) {
        evc_sums_load(&source, graph->values[graph->links.keys[link] & 0xffff]);
        evc_sums_add_products(&sums, graph->links.weights[link], &source);
    }
    evc_sums_store(&sums, false, row);
    return link;
}

EVC_INLINE void activate_row(evc_activation activation, evc_floats row) {
    evc_activate(activation, row);
    if (activation == EVC_RELU) { /* other activations are bounded */
        EVC_EACH_LANE (lane) {
            row[lane] = evc_min(row[lane], EVC_GRAPH_LIMIT);
        }
    }
}

static void run_forward(evc_policy *policy, evc_floats *inputs) {
    graph_policy *graph = (graph_policy *)policy;
    const evc_network *network = &policy->network;
    size_t link = 0;
    for (int i = 0; i < network->inputs; i++) {
        EVC_EACH_LANE (lane) {
            graph->values[i][lane] = inputs[i][lane];
        }
    }
    for (int position = network->inputs; position < network->inputs + graph->max_hidden_count;
         position++) {
        link = sum_links(graph, position, link, graph->values[position]);
        activate_row(network->activation, graph->values[position]);
    }
    for (int i = 0; i < network->outputs; i++) {
        link = sum_links(graph, graph->first_output + i, link, policy->outputs[i]);
        if (!graph->outputs_feed_back) {
            continue;
        }
        evc_copy_row(graph->values[graph->first_output + i], policy->outputs[i], EVC_LANES);
        activate_row(network->activation, graph->values[graph->first_output + i]);
    }
}

static void get_activations(const evc_policy *policy, int count, float *values) {
    const graph_policy *graph = (const graph_policy *)policy;
    for (int i = 0; i < count; i++) {
        values[i] = graph->values[policy->network.inputs + i][0];
    }
}

const evc_policy_kind EVC_VARIANT(evc_graph_policy) = {
    .allocate = allocate,
    .load_genome = load_genome,
    .reset_state = reset_state,
    .copy_state = copy_state,
    .run_forward = run_forward,
    .get_activations = get_activations,
};
