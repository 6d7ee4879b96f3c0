/* Networks, against values derived from the genome layout. */
#include "tests/support/check.h"

#include <evocade/network.h>

static evc_agent *create_agent(evc_network network, const void *genome, size_t size) {
    evc_agent *agent;
    assert_ok(evc_agent_create(&network, genome, size, &agent));
    return agent;
}

TEST(a_layer_is_biases_then_a_row_for_each_input) {
    const float genome[] = {0.5f, -4, /**/ 1, 2, /**/ 3, -1, /**/ 0, 1, /**/ 1, 0.25f, /**/ 9, 9};
    evc_network network = {.inputs = 2, .outputs = 2, .layers = 1, .hidden = {2}};
    assert_int_equal(evc_network_weights(&network), EVC_COUNT_OF(genome));
    evc_agent *agent = create_agent(network, genome, sizeof genome);
    int32_t action;
    float values[6];
    evc_agent_act(agent, (float[]){1, 2}, &action);
    evc_agent_values(agent, values);
    const float expected[] = {1, 2, 0.5f + 1 + 6, 0, 7.5f, 1 + 7.5f / 4};
    assert_memory_equal(values, expected, sizeof expected);
    assert_int_equal(action, 0);

    evc_connection connections[8];
    assert_int_equal(evc_agent_connection_count(agent), 8);
    evc_agent_connections(agent, connections);
    assert_memory_equal(&connections[3], &((evc_connection){.from = 1, .to = 3, .weight = -1}),
                        sizeof *connections);
    assert_memory_equal(&connections[5], &((evc_connection){.from = 2, .to = 5, .weight = 0.25f}),
                        sizeof *connections);
    evc_agent_destroy(agent);
}

TEST(a_tie_selects_the_first_action) {
    const float genome[] = {0, 1, 1, /**/ 0, 0, 0};
    evc_agent *agent =
        create_agent((evc_network){.inputs = 1, .outputs = 3}, genome, sizeof genome);
    int32_t action;
    evc_agent_act(agent, (float[]){5}, &action);
    assert_int_equal(action, 1);
    evc_agent_destroy(agent);
}

TEST(activations_and_controls_follow_their_formulas) {
    const float genome[] = {0, 1, /**/ 0, 1};
    for (int tenths = -30; tenths <= 30; tenths++) {
        float x = (float)tenths / 10, control;
        const double hidden[] = {fmax(x, 0), tanh((double)x), 1 / (1 + exp(-4.9 * x))};
        for (evc_activation kind = EVC_RELU; kind <= EVC_SIGMOID; kind++) {
            evc_network network = {.inputs = 1,
                                   .outputs = 1,
                                   .continuous = true,
                                   .activation = kind,
                                   .layers = 1,
                                   .hidden = {1}};
            evc_agent *agent = create_agent(network, genome, sizeof genome);
            evc_agent_act(agent, &x, &control);
            assert_near(control, tanh(hidden[kind]), 2e-4);
            evc_agent_destroy(agent);
        }
    }
}

static float compute_output(evc_agent *agent, float input) {
    float values[8];
    int32_t action;
    evc_agent_act(agent, &input, &action);
    evc_agent_values(agent, values);
    return values[evc_agent_neuron_count(agent) - 1];
}

TEST(recurrent_state_persists_until_reset) {
    const float genome[] = {0, 1, 0.5f, /**/ 0, 1};
    evc_network network = {
        .inputs = 1, .outputs = 1, .recurrent = true, .layers = 1, .hidden = {1}};
    evc_agent *agent = create_agent(network, genome, sizeof genome);
    assert_near(compute_output(agent, 3), 3, 0);
    assert_near(compute_output(agent, 0), 0.5, 0); /* the state is clamped from 3 to 1 */
    assert_near(compute_output(agent, 0), 0.25, 0);
    evc_agent_reset(agent);
    assert_near(compute_output(agent, 0), 0, 0);
    evc_agent_destroy(agent);
}

typedef struct small_graph {
    evc_graph counts;
    float biases[2];
    evc_link links[4];
} small_graph;

/* Input 0, hidden neuron 1, output 2, and a recurrent link from the output. */
static const small_graph cyclic_graph = {
    .counts = {.nodes = 2, .links = 4},
    .biases = {1, -1},
    .links = {{.from = 0, .to = 1, .weight = 2},
              {.from = 2, .to = 1, .weight = 10},
              {.from = 0, .to = 2, .weight = 3},
              {.from = 1, .to = 2, .weight = 0.5f}},
};
static const evc_network graph_network = {.inputs = 1, .outputs = 1, .graph = true};

TEST(a_recurrent_link_carries_the_previous_value) {
    evc_agent *agent = create_agent(graph_network, &cyclic_graph, sizeof cyclic_graph);
    assert_near(compute_output(agent, 1), -1 + 3 + 0.5 * (1 + 2), 0);
    assert_near(compute_output(agent, 0), -1 + 0.5 * (1 + 10 * 3.5), 0);
    for (int i = 0; i < 1000; i++) {
        compute_output(agent, 0);
    }
    assert_near(compute_output(agent, 0), -1 + 0.5 * EVC_GRAPH_LIMIT, 0);
    evc_agent_destroy(agent);
}

TEST(invalid_genomes_are_rejected) {
    small_graph invalid = cyclic_graph;
    assert_fails(evc_genome_check(&graph_network, &invalid, sizeof invalid - 8), EVC_BAD_DATA,
                 "size");
    invalid.links[3].from = 3;
    assert_fails(evc_genome_check(&graph_network, &invalid, sizeof invalid), EVC_BAD_DATA,
                 "invalid link");
    invalid.links[3].from = 0;
    assert_fails(evc_genome_check(&graph_network, &invalid, sizeof invalid), EVC_BAD_DATA,
                 "out of order");
    evc_network linear = {.inputs = 1, .outputs = 1};
    assert_fails(evc_genome_check(&linear, (float[]){0, NAN}, 8), EVC_BAD_DATA, "NaN");
    assert_fails(evc_genome_check(&linear, (float[]){}, 4), EVC_BAD_DATA, "1 weights");
}

TEST(hidden_sizes_are_parsed_or_rejected) {
    evc_network network = {.inputs = 4, .outputs = 2};
    assert_ok(evc_network_set_hidden(&network, " 16, 8 "));
    assert_int_equal(evc_network_weights(&network), 5 * 16 + 17 * 8 + 9 * 2);
    const char *const invalid[] = {"16,", ",16", "16x16", "-1", "1.5", "5000", "1,024", "8,0"};
    for (size_t i = 0; i < EVC_COUNT_OF(invalid); i++) {
        assert_fails(evc_network_set_hidden(&network, invalid[i]), EVC_BAD_ARGUMENT, "1..4096");
    }
    assert_int_equal(network.layers, 2);
    assert_ok(evc_network_set_hidden(&network, "4096,4096,4096"));
    assert_fails(evc_network_check(&network, nullptr), EVC_BAD_ARGUMENT, "limit");
    assert_ok(evc_network_set_hidden(&network, "None"));
    assert_int_equal(network.layers, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layer_is_biases_then_a_row_for_each_input),
        cmocka_unit_test(a_tie_selects_the_first_action),
        cmocka_unit_test(activations_and_controls_follow_their_formulas),
        cmocka_unit_test(recurrent_state_persists_until_reset),
        cmocka_unit_test(a_recurrent_link_carries_the_previous_value),
        cmocka_unit_test(invalid_genomes_are_rejected),
        cmocka_unit_test(hidden_sizes_are_parsed_or_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
