/* Rollouts equal one agent stepping one episode through the public API, for random networks of
 * every kind and any assignment of episodes to lanes. */
#include "tests/support/env_fixture.h"

#include <evocade/rollout.h>

enum { MAX_MEMBERS = 40, MAX_SEEDS = 20 };

typedef struct test_population {
    size_t capacity, sizes[MAX_MEMBERS];
    char *genomes;
} test_population;

static const void *get_member(const void *source, size_t index, void *buffer) {
    const test_population *population = source;
    return memcpy(buffer, population->genomes + index * population->capacity,
                  population->sizes[index]);
}

static uint32_t sample_below(evc_stream *stream, uint32_t count) {
    return evc_below(evc_stream_next(stream), count);
}

static size_t generate_graph(const evc_network *network, evc_stream *stream, evc_graph *graph) {
    *graph = (evc_graph){.nodes = (uint32_t)network->outputs + sample_below(stream, 6)};
    float *biases = (float *)(graph + 1);
    evc_link *links = (evc_link *)(biases + graph->nodes);
    evc_stream_normals(stream, biases, graph->nodes);
    int neurons = network->inputs + (int)graph->nodes;
    for (int to = network->inputs; to < neurons; to++) {
        for (int from = 0; from < neurons; from++) {
            if (sample_below(stream, 3) == 0) {
                links[graph->links++] =
                    (evc_link){.from = (uint16_t)from,
                               .to = (uint16_t)to,
                               .weight = evc_between(evc_stream_next(stream), -3, 3)};
            }
        }
    }
    return evc_graph_size(*graph);
}

static test_population generate_population(const evc_network *network, evc_stream *stream,
                                           size_t count) {
    size_t weights = evc_network_weights(network), nodes = (size_t)network->outputs + 6;
    evc_graph largest = {.nodes = (uint32_t)nodes,
                         .links = (uint32_t)(nodes * (nodes + (size_t)network->inputs))};
    test_population population = {.capacity = network->graph ? evc_graph_size(largest)
                                                             : weights * sizeof(float)};
    const size_t normalization_size = evc_normalization_size(network);
    population.capacity += normalization_size;
    population.genomes = malloc(count * population.capacity);
    for (size_t i = 0; i < count; i++) {
        void *genome = population.genomes + i * population.capacity;
        size_t graph_size = network->graph ? generate_graph(network, stream, genome) : 0;
        population.sizes[i] =
            network->graph ? graph_size + normalization_size : population.capacity;
        evc_stream_normals(stream, (float *)((char *)genome + graph_size),
                           (population.sizes[i] - graph_size) / sizeof(float));
    }
    return population;
}

static evc_network generate_network(const evc_env *env, evc_stream *stream, int iteration) {
    evc_network network = evc_network_for(env);
    network.activation = (evc_activation)sample_below(stream, 3);
    network.graph = iteration % 3 == 2;
    network.normalize = sample_below(stream, 3) == 0;
    network.layers = iteration % 3 == 1 ? 2 : (int)sample_below(stream, 3);
    network.recurrent = network.layers && sample_below(stream, 2);
    for (int i = 0; i < network.layers; i++) {
        network.hidden[i] = iteration % 3 == 1 ? 55 + (int)sample_below(stream, 30)
                                               : 1 + (int)sample_below(stream, 11);
    }
    return network;
}

static void assert_matches_single_steps(env_fixture *single, evc_agent *agent, uint64_t seed,
                                        evc_episode episode, const double *sums) {
    const int inputs = single->info->observation_size;
    double expected_sums[2 * MAX_OBSERVATION_SIZE] = {};
    double reward = 0;
    int steps = 0;
    reset_fixture(single, seed);
    evc_agent_reset(agent);
    for (bool playing = true; playing; steps++) {
        float action[EVC_MAX_CONTROLS];
        for (int i = 0; i < inputs; i++) {
            expected_sums[i] += single->observation[i];
            expected_sums[inputs + i] += (double)single->observation[i] * single->observation[i];
        }
        evc_agent_act(agent, single->observation, action);
        playing = step_with_action(single, action);
        reward += single->reward;
    }
    assert_int_equal(episode.steps, steps);
    if (sums) {
        assert_memory_equal(sums, expected_sums, 2 * (size_t)inputs * sizeof *sums);
    }
    assert_near(episode.reward, reward, 0);
    assert_near(episode.score, get_fixture_standing(single).score, 0);
    assert_near(episode.variable, episode.score, 0);
    assert_int_equal(episode.success, get_fixture_standing(single).success);
}

static void check_random_trial(const evc_game *game, int iteration, const char *range) {
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, (uint32_t)iteration, 0);
    const char *const option_variants[] = {"sticky=0", "sticky=0.3", "frame_skip=3",
                                           game->grid.rows ? "sticky=0.1" : "velocity=false",
                                           game->ray_kinds ? "observation=rays" : "sticky=0"};
    env_fixture single = open_fixture(
        game->name, EVC_PAIRS("max_steps=60", option_variants[iteration % 5], range), 0);
    evc_network network = generate_network(single.env, &stream, iteration);
    size_t member_count = 1 + sample_below(&stream, MAX_MEMBERS);
    size_t seed_count = 1 + sample_below(&stream, member_count > 8 ? 4 : MAX_SEEDS);
    test_population population = generate_population(&network, &stream, member_count);
    uint64_t seeds[MAX_SEEDS];
    for (size_t i = 0; i < seed_count; i++) {
        seeds[i] = evc_stream_next(&stream);
    }

    evc_pool *pool;
    evc_evaluator *evaluator;
    static evc_episode episodes[MAX_MEMBERS * MAX_SEEDS];
    const size_t sum_count = 2 * (size_t)network.inputs;
    const size_t summed_members = sample_below(&stream, 2) ? member_count * 3 / 4 : 0;
    double *sums = malloc((summed_members * seed_count * sum_count + 1) * sizeof *sums);
    evc_trial trial = {.members = {.count = member_count,
                                   .capacity = population.capacity,
                                   .get = get_member,
                                   .source = &population},
                       .seeds = seeds,
                       .seed_count = seed_count,
                       .variable = "score",
                       .summed_members = summed_members,
                       .observation_sums = sums};
    assert_ok(evc_pool_create(1 + iteration % 4, &pool));
    assert_ok(evc_evaluator_create(single.env, &network, pool, &evaluator));
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_ok(evc_evaluate(evaluator, &trial, episodes));
    }
    uint64_t steps = 0;
    for (size_t member = 0; member < member_count; member++) {
        evc_agent *agent;
        assert_ok(evc_agent_create(&network, population.genomes + member * population.capacity,
                                   population.sizes[member], &agent));
        for (size_t seed_index = 0; seed_index < seed_count; seed_index++) {
            const size_t index = member * seed_count + seed_index;
            assert_matches_single_steps(&single, agent, seeds[seed_index], episodes[index],
                                        member < summed_members ? sums + index * sum_count
                                                                : nullptr);
            steps += (uint64_t)episodes[index].steps;
        }
        evc_agent_destroy(agent);
    }
    assert_int_equal(evc_evaluator_lane_use(evaluator).live_steps, 2 * steps);
    evc_evaluator_destroy(evaluator);
    evc_pool_destroy(pool);
    free(sums);
    free(population.genomes);
    close_fixture(&single);
}

/* test_grid_network.c covers grids. */
TEST(rollouts_equal_single_steps) {
    for (int game = 0; evc_game_at(game); game++) {
        for (int iteration = 0; iteration < 30 && !evc_game_at(game)->grid.rows; iteration++) {
            check_random_trial(evc_game_at(game), iteration, nullptr);
        }
    }
}

TEST(rollouts_with_ranges_equal_single_steps) {
    static const char *const cases[][2] = {
        {"flappy", "gravity=0.4..0.7"}, {"flappy", "drift=0..20"},
        {"platformer", "level=1..6"},   {"pendulum", "max_steps=20..22"},
        {"cartpole", "sticky=0..0.5"},  {"minatar-breakout", "sticky=0..0.5"}};
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        const evc_game *game;
        assert_ok(evc_game_find(cases[i][0], &game));
        for (int iteration = 0; iteration < 15; iteration += game->grid.rows ? 3 : 1) {
            check_random_trial(game, iteration, cases[i][1]);
        }
    }
}

TEST(a_trial_respects_max_steps_and_cancellation) {
    env_fixture single = open_fixture("flappy", nullptr, 0);
    evc_network network = evc_network_for(single.env);
    test_population population = {.capacity = evc_network_weights(&network) * sizeof(float)};
    population.sizes[0] = population.capacity;
    population.genomes = calloc(1, population.capacity);
    evc_evaluator *evaluator;
    evc_episode episode;
    evc_trial trial = {.members = {.count = 1,
                                   .capacity = population.capacity,
                                   .get = get_member,
                                   .source = &population},
                       .seeds = (uint64_t[]){7},
                       .seed_count = 1,
                       .max_steps = 5};
    assert_ok(evc_evaluator_create(single.env, &network, nullptr, &evaluator));
    volatile int cancelled = 1;
    evc_evaluator_watch(evaluator, &cancelled);
    assert_fails(evc_evaluate(evaluator, &trial, &episode), EVC_INTERRUPTED, "interrupted");
    cancelled = 0;
    assert_ok(evc_evaluate(evaluator, &trial, &episode));
    assert_int_equal(episode.steps, 5);
    trial.variable = "scor";
    assert_fails(evc_evaluate(evaluator, &trial, &episode), EVC_BAD_ARGUMENT, "'score'");
    evc_evaluator_destroy(evaluator);

    network.inputs++;
    assert_fails(evc_evaluator_create(single.env, &network, nullptr, &evaluator), EVC_BAD_ARGUMENT,
                 "inputs");
    free(population.genomes);
    close_fixture(&single);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rollouts_equal_single_steps),
        cmocka_unit_test(rollouts_with_ranges_equal_single_steps),
        cmocka_unit_test(a_trial_respects_max_steps_and_cancellation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
