/* Neural networks. An evc_network is an architecture, and a genome provides its weights. A neuron
 * sums its bias and its products in input order, unfused, so every kernel gives the same bits.
 *
 * With discrete actions there is one output per action, and the first maximum is selected. With
 * continuous actions, each control is the tanh of its output. */
#ifndef EVOCADE_NETWORK_H
#define EVOCADE_NETWORK_H

#include <evocade/env.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EVC_MAX_LAYERS = 32, /* hidden layers */
    EVC_MAX_WIDTH = 4096,
    EVC_MAX_WEIGHTS = 1 << 24,
    EVC_MAX_GRAPH_NODES = 256, /* not counting inputs */
    EVC_MAX_FILTERS = 256,
    EVC_FILTER_SIZE = 3, /* the height and width of a convolution filter */
};

typedef enum evc_activation {
    EVC_RELU,
    EVC_TANH,
    EVC_SIGMOID, /* the NEAT paper's 1 / (1 + exp(-4.9 x)), as 0.5 + 0.5 tanh(2.45 x) */
} evc_activation;

/* "relu", "tanh", "sigmoid", NULL. */
extern const char *const evc_activation_names[];

/* A plain value, which may be copied. */
typedef struct evc_network {
    int inputs, outputs;
    bool continuous;           /* the outputs are controls */
    evc_activation activation; /* of hidden neurons; outputs have none */
    bool graph;                /* each genome defines its topology; the next three are unused */
    bool recurrent;            /* each hidden layer also reads its own previous activations */
    int layers;                /* hidden layer count; 0 is a linear policy */
    int hidden[EVC_MAX_LAYERS];
    /* The shape of a grid observation, or zeros. The input of a cell's channel has the index
     * (row * grid_columns + column) * grid_channels + channel. */
    int grid_rows, grid_columns, grid_channels;
    int conv;       /* filter count of a convolution before the layers, or 0; needs a grid */
    bool normalize; /* the genome ends with statistics that normalise the observation */
} evc_network;

/* A layered genome is an array of floats, layer by layer. A layer is its biases, then a row of
 * weights per input, then, if it is recurrent, a row per neuron of its own. A row has one weight
 * per neuron of the layer. Recurrent state is clamped to [-1, 1].
 *
 * A convolution's weights precede the layers'. It has stride 1, no padding and no recurrence, and
 * applies the network's activation. It is stored like a layer with a neuron per filter, whose
 * inputs are a 3x3 window's in index order: `conv` biases, then weights[3][3][grid_channels][conv].
 * It sums in that order. Its features, [grid_rows - 2][grid_columns - 2][conv], are the inputs of
 * the first layer. A kernel may skip an input that is zero, which changes no sum's value.
 *
 * A graph genome is an evc_graph, then `nodes` float biases, then `links` evc_link. Neurons are
 * indexed and evaluated in the order inputs, hidden neurons, outputs. A link from the same or a
 * later neuron carries the previous step's value. Links are sorted by `to`, then `from`, without
 * duplicates. A link carries its source's activation, even from an output, clamped to
 * +-EVC_GRAPH_LIMIT so that a cycle cannot overflow.
 *
 * With `normalize`, a genome of either kind is followed by its normalisation: `inputs` float means,
 * then `inputs` float inverse standard deviations. The network then reads
 * (observation - mean) * inverse_deviation, clamped to +-EVC_NORMALIZED_LIMIT. */
typedef struct evc_graph {
    uint32_t nodes; /* hidden neurons and outputs */
    uint32_t links;
} evc_graph;

typedef struct evc_link {
    uint16_t from, to;
    float weight;
} evc_link;

#define EVC_GRAPH_LIMIT 1e6f
#define EVC_NORMALIZED_LIMIT 10.0f

static inline size_t evc_graph_size(evc_graph graph) {
    return sizeof graph + graph.nodes * sizeof(float) + graph.links * sizeof(evc_link);
}

/* Returns a ReLU network with the inputs, grid shape and outputs of `env` and no hidden layers. */
evc_network evc_network_for(const evc_env *env);
/* Sets the hidden layers from a list such as "16,16". "", "0" and "none" mean no layer. */
evc_status evc_network_set_hidden(evc_network *network, const char *sizes);
/* Validates the architecture against the limits and, unless `env` is NULL, its inputs and outputs.
 */
evc_status evc_network_check(const evc_network *network, const evc_env *env);
/* Returns the number of weights in a layered genome, which excludes its normalisation. */
size_t evc_network_weights(const evc_network *network);
/* Returns the size in bytes of a genome's normalisation, which is 0 without `normalize`. */
size_t evc_normalization_size(const evc_network *network);
/* Returns the normalisation in a valid genome, or NULL without `normalize`. */
const float *evc_genome_normalization(const evc_network *network, const void *genome);
/* Validates that a genome of `size` bytes matches the network and is finite. */
evc_status evc_genome_check(const evc_network *network, const void *genome, size_t size);

/* ---- Agent: a network, a genome and recurrent state, evaluated one step at a time ---- */

typedef struct evc_agent evc_agent;

/* Validates and copies `network` and `genome`. */
evc_status evc_agent_create(const evc_network *network, const void *genome, size_t size,
                            evc_agent **agent);
void evc_agent_destroy(evc_agent *agent);
const evc_network *evc_agent_get_network(const evc_agent *agent);
/* Clears the recurrent state for a new episode. */
void evc_agent_reset(evc_agent *agent);
/* Writes one int32_t to `action`, or one float per control. */
void evc_agent_act(evc_agent *agent, const float *observation, void *action);

/* A network as neurons and connections, for drawing. Neurons are inputs, convolution features,
 * hidden, then outputs. */
typedef struct evc_connection {
    int from, to;
    float weight;
} evc_connection;

int evc_agent_neuron_count(const evc_agent *agent);
size_t evc_agent_connection_count(const evc_agent *agent);
void evc_agent_connections(const evc_agent *agent, evc_connection *connections);
/* Writes each neuron's value in the latest evc_agent_act. Inputs are normalised. */
void evc_agent_values(const evc_agent *agent, float *values);

#ifdef __cplusplus
}
#endif
#endif
