/* Exports random networks, compiles them with the flags most likely to change rounding, and
 * compares their actions and activations with the library's. */
#include "base/array.h"
#include "tests/support/check.h"

#include <evocade/export.h>

#include <dlfcn.h>
#include <unistd.h>

static constexpr int STEP_COUNT = 400;
static constexpr size_t CAPACITY = 4096;

typedef struct compiled_agent {
    void *library;
    void (*reset)(float *memory);
    int (*act_discrete)(float *memory, const float *observation);
    void (*act_continuous)(float *memory, const float *observation, float *controls);
} compiled_agent;

static compiled_agent compile_player(const evc_player *player) {
    char directory[] = "/tmp/evocade-export-XXXXXX";
    char text[CAPACITY];
    assert_non_null(mkdtemp(directory));
    snprintf(text, sizeof text,
             "cc -x c - -o %s/agent.so -shared -fPIC -nostdinc -O3 -march=native -Wall -Wextra "
             "-Wpedantic -Werror -std=gnu99",
             directory);
    FILE *compiler = popen(text, "w"); /* NOLINT(bugprone-command-processor): no external input */
    if (!compiler) {
        fail_test("popen failed: %s", text);
    }
    assert_ok(evc_export_c(player, "pilot", compiler));
    assert_int_equal(pclose(compiler), 0);
    snprintf(text, sizeof text, "%s/agent.so", directory);
    compiled_agent compiled = {.library = dlopen(text, RTLD_NOW)};
    assert_non_null(compiled.library);
    *(void **)&compiled.reset = dlsym(compiled.library, "pilot_reset");
    *(void **)&compiled.act_discrete = *(void **)&compiled.act_continuous =
        dlsym(compiled.library, "pilot_act");
    assert_int_equal(unlink(text), 0);
    assert_int_equal(rmdir(directory), 0);
    return compiled;
}

static void assert_same_actions(const evc_player *player, evc_stream *stream) {
    const evc_network *network = &player->network;
    compiled_agent compiled = compile_player(player);
    evc_agent *agent;
    assert_ok(evc_agent_create(network, player->genome, player->size, &agent));
    const int first_output_index = evc_agent_neuron_count(agent) - network->outputs;
    float memory[CAPACITY], values[CAPACITY], observation[CAPACITY];
    for (int step = 0; step < STEP_COUNT; step++) {
        if (step % 100 == 0) {
            compiled.reset(memory);
            evc_agent_reset(agent);
        }
        evc_stream_normals(stream, observation, (size_t)network->inputs);
        union {
            int32_t choice;
            float controls[EVC_MAX_CONTROLS];
        } expected = {.controls = {}}, actual = expected;
        evc_agent_act(agent, observation, &expected);
        if (network->continuous) {
            compiled.act_continuous(memory, observation, actual.controls);
        } else {
            actual.choice = compiled.act_discrete(memory, observation);
        }
        assert_memory_equal(&expected, &actual, sizeof expected);
        evc_agent_values(agent, values);
        for (int n = 0; n < first_output_index; n++) {
            assert_near(memory[n], values[n], 0);
        }
    }
    evc_agent_destroy(agent);
    dlclose(compiled.library);
}

static evc_player make_player(const char *game, evc_activation activation) {
    evc_player player = {.command = "evocade train --name '*/ /* ?"
                                    "?/'"};
    assert_ok(evc_env_open(game, nullptr, &player.env));
    player.network = evc_network_for(player.env);
    player.network.activation = activation;
    return player;
}

static void check_layered(const char *game, const char *hidden, evc_activation activation,
                          bool recurrent) {
    evc_stream stream = evc_stream_open(activation, 0, recurrent, 0);
    evc_player player = make_player(game, activation);
    float weights[CAPACITY];
    player.network.recurrent = recurrent;
    assert_ok(evc_network_set_hidden(&player.network, hidden));
    evc_stream_normals(&stream, weights, CAPACITY);
    weights[1] = 1e-42f;
    weights[2] = -0.0f;
    weights[3] = 3;
    player.genome = weights;
    player.size = evc_network_weights(&player.network) * sizeof *weights;
    assert_same_actions(&player, &stream);
    evc_env_destroy(player.env);
}

/* Each possible link, forward or recurrent, exists with probability `link_eighths` / 8. */
static void check_graph(const char *game, int hidden, uint32_t link_eighths,
                        evc_activation activation) {
    evc_stream stream = evc_stream_open(activation, 1, 0, 0);
    evc_player player = make_player(game, activation);
    player.network.graph = true;
    const int inputs = player.network.inputs;
    const int nodes = hidden + player.network.outputs;
    evc_graph *graph =
        malloc(evc_graph_size((evc_graph){.nodes = (uint32_t)nodes, .links = CAPACITY}));
    assert_non_null(graph);
    *graph = (evc_graph){.nodes = (uint32_t)nodes};
    float *biases = (float *)(graph + 1);
    evc_link *links = (evc_link *)(biases + nodes);
    evc_stream_normals(&stream, biases, (size_t)nodes);
    for (int to = inputs; to < inputs + nodes; to++) {
        for (int from = 0; from < inputs + nodes; from++) {
            if (evc_below(evc_stream_next(&stream), 8) < link_eighths) {
                links[graph->links++] =
                    (evc_link){.from = (uint16_t)from,
                               .to = (uint16_t)to,
                               .weight = evc_between(evc_stream_next(&stream), -2, 2.5f)};
            }
        }
    }
    player.genome = graph;
    player.size = evc_graph_size(*graph);
    assert_same_actions(&player, &stream);
    free(graph);
    evc_env_destroy(player.env);
}

TEST(exported_layered_networks_match_library) {
    check_layered("flappy", "none", EVC_RELU, false);
    check_layered("platformer", "17,5", EVC_RELU, false);
    check_layered("cannon", "9", EVC_SIGMOID, false);
}

TEST(exported_recurrent_networks_match_library) {
    check_layered("cartpole", "6,7", EVC_RELU, true);
    check_layered("cannon", "8", EVC_TANH, true);
}

TEST(exported_graphs_match_library) {
    check_graph("flappy", 0, 0, EVC_TANH);
    check_graph("platformer", 9, 4, EVC_RELU);
    check_graph("cannon", 5, 3, EVC_SIGMOID);
}

TEST(exported_convolution_and_normalisation_match_library) {
    for (uint32_t variant = 1; variant < 4; variant++) {
        evc_stream stream = evc_stream_open(variant, 2, 0, 0);
        evc_player player = make_player("minatar-breakout", variant == 1 ? EVC_RELU : EVC_TANH);
        float genome[CAPACITY];
        evc_stream_normals(&stream, genome, CAPACITY);
        assert_ok(evc_network_set_hidden(&player.network, "4"));
        player.network.recurrent = true;
        player.network.conv = variant % 2 ? 3 : 0;
        player.network.normalize = variant / 2;
        player.genome = genome;
        player.size = evc_network_weights(&player.network) * sizeof *genome +
                      evc_normalization_size(&player.network);
        assert_same_actions(&player, &stream);
        evc_env_destroy(player.env);
    }
}

TEST(prefix_must_be_c_identifier) {
    static const char *const prefixes[] = {"", "2x", "a-b", "x(){}"};
    for (size_t i = 0; i < EVC_COUNT_OF(prefixes); i++) {
        char expected_message[64];
        snprintf(expected_message, sizeof expected_message,
                 "C identifier of at most 40 characters, not '%s'", prefixes[i]);
        assert_fails(evc_export_c(&(evc_player){}, prefixes[i], nullptr), EVC_BAD_ARGUMENT,
                     expected_message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exported_layered_networks_match_library),
        cmocka_unit_test(exported_recurrent_networks_match_library),
        cmocka_unit_test(exported_graphs_match_library),
        cmocka_unit_test(exported_convolution_and_normalisation_match_library),
        cmocka_unit_test(prefix_must_be_c_identifier),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
