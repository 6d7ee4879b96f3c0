/* Convolution, sparse inference and normalisation, against their definitions in network.h. */
#include "agents/network/normalizer.h"
#include "tests/support/check.h"
#include "tests/support/grid_game.h"

#include <evocade/genome_file.h>
#include <evocade/rollout.h>

enum { MAX_INPUTS = 80 * 8 * GRID_GAME_CHANNELS, MAX_MEMBERS = 12, MAX_SEEDS = 6 };

static int sample_below(evc_stream *stream, int count) {
    return (int)evc_below(evc_stream_next(stream), (uint32_t)count);
}

static size_t get_genome_size(const evc_network *network) {
    return evc_network_weights(network) * sizeof(float) + evc_normalization_size(network);
}

static float *generate_floats(evc_stream *stream, size_t size) {
    float *values = malloc(size);
    assert_non_null(values);
    evc_stream_normals(stream, values, size / sizeof(float));
    return values;
}

static float compute_feature(const evc_network *network, const float *genome, const float *grid,
                             int row, int column, int filter) {
    const int channels = network->grid_channels;
    float sum = genome[filter];
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            for (int channel = 0; channel < channels; channel++) {
                sum += genome[(1 + (y * 3 + x) * channels + channel) * network->conv + filter] *
                       grid[((row + y) * network->grid_columns + column + x) * channels + channel];
            }
        }
    }
    return fmaxf(sum, 0);
}

TEST(convolution_equals_its_dense_definition) {
    for (int filter_count = 1; filter_count <= 35; filter_count++) {
        evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, (uint32_t)filter_count, 0);
        const int rows = 3 + sample_below(&stream, 5), columns = 3 + sample_below(&stream, 5);
        const int channels = 1 + sample_below(&stream, 4);
        const evc_network network = {.inputs = rows * columns * channels,
                                     .outputs = 1,
                                     .grid_rows = rows,
                                     .grid_columns = columns,
                                     .grid_channels = channels,
                                     .conv = filter_count};
        const int feature_count = (rows - 2) * (columns - 2) * filter_count;
        const int conv_weight_count = (1 + 9 * channels) * filter_count;
        assert_int_equal(evc_network_weights(&network), conv_weight_count + 1 + feature_count);
        float *genome = generate_floats(&stream, get_genome_size(&network));
        float grid[MAX_INPUTS], values[MAX_INPUTS + 25 * 35 + 1];
        for (int i = 0; i < network.inputs; i++) {
            grid[i] = (float)sample_below(&stream, 3) * 0.3f;
        }
        evc_agent *agent;
        int32_t action;
        assert_ok(evc_agent_create(&network, genome, get_genome_size(&network), &agent));
        evc_agent_act(agent, grid, &action);
        evc_agent_values(agent, values);
        float output = genome[conv_weight_count];
        for (int i = 0; i < feature_count; i++) {
            const int position = i / filter_count;
            float expected = compute_feature(&network, genome, grid, position / (columns - 2),
                                             position % (columns - 2), i % filter_count);
            if (values[network.inputs + i] != expected) {
                fail_test("%d filters: feature %d is %g, expected %g", filter_count, i,
                          values[network.inputs + i], expected);
            }
            output += genome[conv_weight_count + 1 + i] * expected;
        }
        assert_near(values[network.inputs + feature_count], output, 0);
        evc_agent_destroy(agent);
        free(genome);
    }
}

TEST(a_filter_weight_is_a_connection_at_each_position) {
    const evc_network network = {.inputs = 12,
                                 .outputs = 1,
                                 .grid_rows = 3,
                                 .grid_columns = 4,
                                 .grid_channels = 1,
                                 .conv = 1};
    const float genome[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, /**/ 0, 10, 11};
    evc_agent *agent;
    evc_connection connections[20];
    assert_ok(evc_agent_create(&network, genome, sizeof genome, &agent));
    assert_int_equal(evc_agent_connection_count(agent), EVC_COUNT_OF(connections));
    evc_agent_connections(agent, connections);
    const evc_connection expected[] = {{.from = 11, .to = 13, .weight = 9},
                                       {.from = 12, .to = 14, .weight = 10},
                                       {.from = 13, .to = 14, .weight = 11}};
    assert_memory_equal(&connections[17], expected, sizeof expected);
    evc_agent_destroy(agent);
}

TEST(inputs_are_normalised_and_clamped) {
    const evc_network network = {.inputs = 2, .outputs = 1, .normalize = true};
    const float genome[] = {0, 1, 100, /* means */ 1, 2, /* inverse deviations */ 0.5f, 4};
    const float expected[] = {3, -10, 3 - 1000};
    evc_agent *agent;
    int32_t action;
    float values[3];
    assert_ok(evc_agent_create(&network, genome, sizeof genome, &agent));
    evc_agent_act(agent, (float[]){7, -5}, &action);
    evc_agent_values(agent, values);
    assert_memory_equal(values, expected, sizeof expected);
    evc_agent_destroy(agent);
}

TEST(a_normalizer_gives_the_mean_and_inverse_deviation) {
    evc_normalizer *normalizer = evc_normalizer_create(1, nullptr);
    float statistics[2];
    evc_normalizer_write(normalizer, statistics);
    assert_memory_equal(statistics, ((float[]){0, 1}), sizeof statistics);
    evc_normalizer_add_observation(normalizer, (float[]){1});
    evc_normalizer_add_sums(normalizer, 1, (double[]){5, 25});
    evc_normalizer_write(normalizer, statistics);
    assert_memory_equal(statistics, ((float[]){3, 0.5f}), sizeof statistics);
    free(normalizer);

    normalizer = evc_normalizer_create(1, statistics);
    evc_normalizer_write(normalizer, statistics);
    assert_memory_equal(statistics, ((float[]){3, 0.5f}), sizeof statistics);
    free(normalizer);
}

typedef struct test_population {
    const float *genomes;
    size_t size;
} test_population;

static const void *get_member(const void *source, size_t index, void *) {
    const test_population *population = source;
    return (const char *)population->genomes + index * population->size;
}

/* Plays the grid game from its definition, on float observations. Returns the score. */
static int play_episode(evc_agent *agent, evc_element element, uint64_t seed, int max_steps,
                        double *sums) {
    const int inputs = evc_agent_get_network(agent)->inputs;
    int32_t score = 0, action = 0;
    evc_agent_reset(agent);
    for (int step = 0; step < max_steps && action != GRID_GAME_LOSING_ACTION; step++) {
        float observation[MAX_INPUTS];
        for (int i = 0; i < inputs; i++) {
            observation[i] = compute_grid_game_element(element, seed, score, i);
            sums[i] += observation[i];
            sums[inputs + i] += (double)observation[i] * observation[i];
        }
        evc_agent_act(agent, observation, &action);
        score += action;
    }
    return score;
}

static evc_network generate_network(const evc_env *env, evc_stream *stream) {
    evc_network network = evc_network_for(env);
    network.activation = (evc_activation)sample_below(stream, 3);
    network.layers = sample_below(stream, 3);
    network.recurrent = network.layers && sample_below(stream, 2);
    for (int i = 0; i < network.layers; i++) {
        network.hidden[i] = 1 + sample_below(stream, sample_below(stream, 2) ? 8 : 120);
    }
    network.conv = sample_below(stream, 2) ? 1 + sample_below(stream, 20) : 0;
    network.normalize = sample_below(stream, 4) == 0;
    return network;
}

static void check_random_trial(int iteration) {
    static const evc_element elements[] = {EVC_ELEMENT_BOOL, EVC_ELEMENT_BOOL, EVC_ELEMENT_BOOL,
                                           EVC_ELEMENT_UINT8, EVC_ELEMENT_FLOAT};
    static const uint64_t seeds[MAX_SEEDS] = {3, 1, 4, 15, 9, 26};
    static double sums[MAX_MEMBERS * MAX_SEEDS * 2 * MAX_INPUTS];
    evc_stream stream = evc_stream_open(2, EVC_FOR_SOLVER, (uint32_t)iteration, 0);
    const evc_element element = elements[iteration % 5];
    const int rows = 3 + sample_below(&stream, iteration % 10 == 1 ? 78 : 6);
    const evc_game game = make_grid_game(rows, 3 + sample_below(&stream, 6), element);
    evc_env *env;
    assert_ok(evc_env_create(&game, EVC_PAIRS("action_set=full"), &env));
    const evc_network network = generate_network(env, &stream);
    const size_t member_count = 1 + (size_t)sample_below(&stream, MAX_MEMBERS);
    const size_t size = get_genome_size(&network), sum_count = 2 * (size_t)network.inputs;
    float *genomes = generate_floats(&stream, member_count * size);
    const test_population population = {.genomes = genomes, .size = size};
    const evc_trial trial = {.members = {.count = member_count,
                                         .capacity = size,
                                         .get = get_member,
                                         .source = &population},
                             .seeds = seeds,
                             .seed_count = 1 + (size_t)sample_below(&stream, MAX_SEEDS),
                             .max_steps = 8,
                             .summed_members = iteration % 3 ? 0 : member_count,
                             .observation_sums = sums};
    evc_pool *pool;
    evc_evaluator *evaluator;
    evc_episode episodes[MAX_MEMBERS * MAX_SEEDS];
    assert_ok(evc_pool_create(1 + iteration % 2, &pool));
    assert_ok(evc_evaluator_create(env, &network, pool, &evaluator));
    assert_ok(evc_evaluate(evaluator, &trial, episodes));
    for (size_t member = 0; member < member_count; member++) {
        evc_agent *agent;
        assert_ok(
            evc_agent_create(&network, get_member(&population, member, nullptr), size, &agent));
        for (size_t seed = 0; seed < trial.seed_count; seed++) {
            const size_t index = member * trial.seed_count + seed;
            double expected_sums[2 * MAX_INPUTS] = {};
            int score = play_episode(agent, element, seeds[seed], trial.max_steps, expected_sums);
            if (episodes[index].score != score) {
                fail_test("iteration %d, episode %zu: score is %g, expected %d", iteration, index,
                          episodes[index].score, score);
            }
            if (trial.summed_members) {
                assert_memory_equal(sums + index * sum_count, expected_sums,
                                    sum_count * sizeof *sums);
            }
        }
        evc_agent_destroy(agent);
    }
    evc_evaluator_destroy(evaluator);
    evc_pool_destroy(pool);
    evc_env_destroy(env);
    free(genomes);
}

TEST(grid_rollouts_equal_an_agent_on_float_observations) {
    for (int iteration = 0; iteration < 150; iteration++) {
        check_random_trial(iteration);
    }
}

/* Unlike the grid game's, these grids change little between steps, so partial sums are reused. */
TEST(minatar_rollouts_equal_dense_rollouts) {
    static const uint64_t seeds[] = {3, 1, 4};
    enum { MEMBER_COUNT = 8, EPISODE_COUNT = MEMBER_COUNT * EVC_COUNT_OF(seeds) };
    for (int index = 0; evc_game_at(index); index++) {
        for (int iteration = 0; iteration < 4 && evc_game_at(index)->grid.rows; iteration++) {
            evc_stream stream =
                evc_stream_open(4, EVC_FOR_SOLVER, (uint32_t)iteration, (uint32_t)index);
            evc_env *env;
            assert_ok(evc_env_create(evc_game_at(index), EVC_PAIRS("max_steps=200"), &env));
            evc_network network = generate_network(env, &stream);
            network.conv = 0;
            network.normalize = false;
            const size_t size = get_genome_size(&network);
            float *genomes = generate_floats(&stream, MEMBER_COUNT * size);
            const test_population population = {.genomes = genomes, .size = size};
            evc_trial trial = {.members = {.count = MEMBER_COUNT,
                                           .capacity = size,
                                           .get = get_member,
                                           .source = &population},
                               .seeds = seeds,
                               .seed_count = EVC_COUNT_OF(seeds)};
            evc_evaluator *evaluator;
            evc_episode sparse[EPISODE_COUNT], dense[EPISODE_COUNT];
            assert_ok(evc_evaluator_create(env, &network, nullptr, &evaluator));
            assert_ok(evc_evaluate(evaluator, &trial, sparse));
            trial.summed_members = 1; /* which selects the dense path */
            trial.observation_sums =
                calloc(trial.seed_count * 2 * (size_t)network.inputs, sizeof(double));
            assert_ok(evc_evaluate(evaluator, &trial, dense));
            for (int i = 0; i < EPISODE_COUNT; i++) {
                if (memcmp(&sparse[i], &dense[i], offsetof(evc_episode, success)) != 0) {
                    fail_test("%s, iteration %d: episode %d differs", evc_game_at(index)->name,
                              iteration, i);
                }
            }
            evc_evaluator_destroy(evaluator);
            evc_env_destroy(env);
            free(trial.observation_sums);
            free(genomes);
        }
    }
}

TEST(a_genome_file_has_the_oldest_version_that_expresses_its_network) {
    const evc_game game = make_grid_game(4, 5, EVC_ELEMENT_BOOL);
    evc_stream stream = evc_stream_open(3, EVC_FOR_SOLVER, 0, 0);
    for (int variant = 0; variant < 4; variant++) {
        evc_player player = {}, loaded;
        char *json;
        assert_ok(evc_env_create(&game, nullptr, &player.env));
        player.network = evc_network_for(player.env);
        player.network.conv = variant % 2 * 2;
        player.network.normalize = variant / 2;
        player.size = get_genome_size(&player.network);
        player.genome = generate_floats(&stream, player.size);
        assert_ok(evc_player_json(&player, &json));
        assert_non_null(strstr(json, variant ? "\"version\": 2" : "\"version\": 1"));
        assert_ok(evc_player_parse(json, "file", &game, &loaded));
        assert_int_equal(loaded.network.conv, player.network.conv);
        assert_int_equal(loaded.size, player.size);
        assert_memory_equal(loaded.genome, player.genome, player.size);
        free(json);
        evc_player_free(&loaded);
        evc_player_free(&player);
    }
}

TEST(invalid_convolutions_are_rejected) {
    evc_network network = {.inputs = 18, .outputs = 2, .conv = 4};
    assert_fails(evc_network_check(&network, nullptr), EVC_BAD_ARGUMENT, "needs a grid");
    network.grid_rows = 3;
    network.grid_columns = 3;
    network.grid_channels = 3;
    assert_fails(evc_network_check(&network, nullptr), EVC_BAD_ARGUMENT, "3x3x3 grid");
    network.grid_channels = 2;
    assert_ok(evc_network_check(&network, nullptr));
    network.graph = true;
    assert_fails(evc_network_check(&network, nullptr), EVC_BAD_ARGUMENT, "not a graph");
    network.conv = EVC_MAX_FILTERS + 1;
    assert_fails(evc_network_check(&network, nullptr), EVC_BAD_ARGUMENT, "0..256");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolution_equals_its_dense_definition),
        cmocka_unit_test(a_filter_weight_is_a_connection_at_each_position),
        cmocka_unit_test(inputs_are_normalised_and_clamped),
        cmocka_unit_test(a_normalizer_gives_the_mean_and_inverse_deviation),
        cmocka_unit_test(grid_rollouts_equal_an_agent_on_float_observations),
        cmocka_unit_test(minatar_rollouts_equal_dense_rollouts),
        cmocka_unit_test(a_genome_file_has_the_oldest_version_that_expresses_its_network),
        cmocka_unit_test(invalid_convolutions_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
