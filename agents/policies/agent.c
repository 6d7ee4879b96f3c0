/* An agent is a policy with one active lane. */
#include "agents/policies/agent.h"
#include "agents/policies/policy.h"

struct evc_agent {
    evc_policy *policy;
    const void *genome;
    size_t genome_size;
    const float *normalization; /* in `genome`, or null */
    evc_floats *controls;
    evc_floats inputs[];
};

evc_status evc_agent_create(const evc_network *network, const void *genome, size_t size,
                            evc_agent **agent) {
    *agent = nullptr;
    EVC_TRY(evc_network_check(network, nullptr));
    EVC_TRY(evc_genome_check(network, genome, size));
    const evc_policy_kind *kind = network->graph ? EVC_BEST_VARIANT(evc_graph_policy)
                                                 : EVC_BEST_VARIANT(evc_neuron_parallel_policy);
    size_t row_count = (size_t)network->inputs + (size_t)network->outputs;
    evc_agent *created =
        evc_allocate_aligned(sizeof *created + row_count * sizeof(evc_floats) + size);
    if (!created) {
        return evc_out_of_memory();
    }
    created->policy = kind->allocate(network, size, 1);
    if (!created->policy) {
        free(created);
        return evc_out_of_memory();
    }
    created->controls = created->inputs + network->inputs;
    created->genome = memcpy(created->inputs + row_count, genome, size);
    created->genome_size = size;
    created->normalization = evc_genome_normalization(network, created->genome);
    evc_float_mode mode = evc_enter_default_float_mode();
    kind->load_genome(created->policy, 0, genome);
    evc_restore_float_mode(mode);
    created->policy->slot_lanes[0] = 1;
    *agent = created;
    return EVC_OK;
}

void evc_agent_destroy(evc_agent *agent) {
    if (agent) {
        free(agent->policy);
    }
    free(agent);
}

void evc_agent_reset(evc_agent *agent) {
    agent->policy->kind->reset_state(agent->policy, 0);
}

void evc_agent_act(evc_agent *agent, const float *observation, void *action) {
    const evc_network *network = &agent->policy->network;
    evc_ints choices = {};
    for (int i = 0; i < network->inputs; i++) {
        agent->inputs[i][0] = observation[i];
    }
    evc_float_mode mode = evc_enter_default_float_mode();
    for (int i = 0; agent->normalization && i < network->inputs; i++) {
        agent->inputs[i][0] = evc_normalize_input(observation[i], agent->normalization[i],
                                                  agent->normalization[network->inputs + i]);
    }
    agent->policy->kind->run_forward(agent->policy, agent->inputs);
    evc_policy_select_actions(agent->policy, choices, agent->controls);
    evc_restore_float_mode(mode);
    if (!network->continuous) {
        *(int32_t *)action = choices[0];
    }
    for (int i = 0; network->continuous && i < network->outputs; i++) {
        ((float *)action)[i] = agent->controls[i][0];
    }
}

const evc_network *evc_agent_get_network(const evc_agent *agent) {
    return &agent->policy->network;
}

evc_genome_view evc_agent_get_genome(const evc_agent *agent) {
    return (evc_genome_view){.data = agent->genome, .size = agent->genome_size};
}

int evc_agent_neuron_count(const evc_agent *agent) {
    return evc_count_values(&agent->policy->network, agent->genome);
}

size_t evc_agent_connection_count(const evc_agent *agent) {
    const evc_network *network = &agent->policy->network;
    if (network->graph) {
        return ((const evc_graph *)agent->genome)->links;
    }
    return evc_network_weights(network) - evc_count_conv_weights(network) -
           (size_t)evc_network_count_neurons(network) +
           (size_t)evc_count_conv_features(network) * (size_t)evc_get_conv_layer(network).inputs;
}

/* Lists each filter weight once per position. Returns the end of the list. */
static evc_connection *list_conv_connections(const evc_network *network, const float *weights,
                                             evc_connection *connections) {
    const int row_size = network->grid_columns * network->grid_channels;
    const int window_row_size = EVC_FILTER_SIZE * network->grid_channels;
    const int output_columns = network->grid_columns - EVC_FILTER_SIZE + 1;
    for (int feature = 0; feature < evc_count_conv_features(network); feature++) {
        int position = feature / network->conv, filter = feature % network->conv;
        int corner = position / output_columns * row_size +
                     position % output_columns * network->grid_channels;
        for (int i = 0; i < evc_get_conv_layer(network).inputs; i++) {
            *connections++ = (evc_connection){.from = corner + i / window_row_size * row_size +
                                                      i % window_row_size,
                                              .to = network->inputs + feature,
                                              .weight = weights[(1 + i) * network->conv + filter]};
        }
    }
    return connections;
}

void evc_agent_connections(const evc_agent *agent, evc_connection *connections) {
    const evc_network *network = &agent->policy->network;
    if (network->graph) {
        const evc_link *links = evc_graph_get_links(agent->genome);
        for (size_t i = 0; i < evc_agent_connection_count(agent); i++) {
            connections[i] = (evc_connection){
                .from = links[i].from, .to = links[i].to, .weight = links[i].weight};
        }
        return;
    }
    connections = list_conv_connections(network, agent->genome, connections);
    /* A layer's neurons are indexed directly after its inputs, like their weight rows. */
    const float *weight = (const float *)agent->genome + evc_count_conv_weights(network);
    int first = network->conv ? network->inputs : 0;
    for (int index = 0; index <= network->layers; index++) {
        evc_layer layer = evc_get_layer(network, index);
        weight += layer.neurons;
        for (int row = 0; row < layer.inputs + layer.state_size; row++) {
            for (int neuron = 0; neuron < layer.neurons; neuron++) {
                *connections++ = (evc_connection){
                    .from = first + row, .to = first + layer.inputs + neuron, .weight = *weight++};
            }
        }
        first += layer.inputs;
    }
}

void evc_agent_values(const evc_agent *agent, float *values) {
    const evc_policy *policy = agent->policy;
    int inputs = policy->network.inputs, outputs = policy->network.outputs;
    int hidden = evc_agent_neuron_count(agent) - inputs - outputs;
    for (int i = 0; i < inputs; i++) {
        values[i] = agent->inputs[i][0];
    }
    policy->kind->get_activations(policy, hidden, values + inputs);
    for (int i = 0; i < outputs; i++) {
        values[inputs + hidden + i] = policy->outputs[i][0];
    }
}
