/* PPO's kernels, against finite differences and the inference code. */
#include "tests/agents/ppo_helpers.h"
#include "tests/support/check.h"

/* The derivative along a gradient block's own direction is the block's norm. */
static void check_block(gradient_problem *problem, size_t first, size_t count, const char *name) {
    constexpr double step = 2e-3;
    compute_problem_loss(problem);
    float *direction = malloc(count * sizeof(float)), *original = malloc(count * sizeof(float));
    memcpy(direction, problem->gradient.values + first, count * sizeof(float));
    memcpy(original, problem->parameters + first, count * sizeof(float));
    double norm = 0;
    for (size_t i = 0; i < count; i++) {
        norm = hypot(norm, direction[i]);
    }
    double slope = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < count; i++) {
            problem->parameters[first + i] =
                (float)(original[i] + sign * step * direction[i] / norm);
        }
        slope += sign * compute_problem_loss(problem) / (2 * step);
    }
    /* Clipping and ReLU have kinks, which a finite step crosses. */
    if (!(fabs(slope - norm) < 0.03 * norm)) {
        fail_test("%s, offset %zu: the slope is %g, and the norm %g", name, first, slope, norm);
    }
    memcpy(problem->parameters + first, original, count * sizeof(float));
    free(direction);
    free(original);
}

TEST(each_layers_gradient_matches_finite_differences) {
    for (const gradient_case *definition = gradient_cases; definition->name; definition++) {
        gradient_problem *problem = create_gradient_problem(definition);
        const evc_ppo_model *model = &problem->model;
        for (int t = 0; t < model->tower_count; t++) {
            for (int i = 0; i < model->towers[t].layer_count; i++) {
                const evc_ppo_layer *layer = &model->towers[t].layers[i];
                check_block(problem, layer->offset, layer->stride, definition->name);
                check_block(problem, layer->offset + layer->stride,
                            (size_t)layer->inputs * layer->stride, definition->name);
            }
        }
        if (model->network.continuous) {
            check_block(problem, model->log_std_offset, (size_t)model->network.outputs,
                        definition->name);
        }
        destroy_gradient_problem(problem);
    }
}

static void run_first_sample(const gradient_problem *problem, evc_ppo_tile *tile, int count) {
    tile->count = count;
    for (int i = 0; i < count; i++) {
        tile->active[i] = problem->samples[0].active;
        if (!problem->model.is_sparse) {
            evc_ppo_set_dense_input(tile, i, problem->observations, problem->dataset.normalization);
        }
    }
    EVC_BEST_VARIANT(evc_ppo_run_forward)(tile);
}

TEST(the_exported_genome_computes_the_actors_outputs) {
    for (const gradient_case *definition = gradient_cases; definition->name; definition++) {
        gradient_problem *problem = create_gradient_problem(definition);
        const evc_network *network = &definition->network;
        const size_t weight_count = evc_network_weights(network);
        const size_t size = weight_count * sizeof(float) + evc_normalization_size(network);
        float *genome = malloc(size);
        evc_ppo_export_actor(&problem->model, problem->parameters, genome);
        memcpy(genome + weight_count, problem->normalization, evc_normalization_size(network));
        evc_agent *agent;
        assert_ok(evc_agent_create(network, genome, size, &agent));
        float action[32], values[1024];
        evc_agent_act(agent, problem->observations, action);
        evc_agent_values(agent, values);
        const float *outputs = values + evc_agent_neuron_count(agent) - network->outputs;

        evc_ppo_tile *tile = problem->gradient.shards[0].tile;
        run_first_sample(problem, tile, 1);
        for (int i = 0; i < network->outputs; i++) {
            const float expected = network->continuous ? action[i] : outputs[i];
            const float sum = tile->outputs[i][0];
            const float actual = network->continuous ? evc_tanh(sum) : sum;
            if (!(fabsf(actual - expected) < 1e-5f)) {
                fail_test("%s: output %d is %g, expected %g", definition->name, i, actual,
                          expected);
            }
        }
        evc_agent_destroy(agent);
        free(genome);
        destroy_gradient_problem(problem);
    }
}

enum { DRAW_TILE_COUNT = 400, DRAW_COUNT = DRAW_TILE_COUNT * EVC_PPO_TILE_SIZE };

static void draw_actions(const gradient_problem *problem, evc_ppo_tile *tile, uint32_t step) {
    run_first_sample(problem, tile, EVC_PPO_TILE_SIZE);
    EVC_BEST_VARIANT(evc_ppo_sample_actions)(tile, (evc_ppo_action_key){.seed = 1, .step = step});
}

TEST(categorical_actions_have_the_softmax_frequencies) {
    gradient_problem *problem = create_gradient_problem(&gradient_cases[0]);
    evc_ppo_tile *tile = problem->gradient.shards[0].tile;
    run_first_sample(problem, tile, 1);
    double weights[3], total = 0, counts[3] = {};
    for (int a = 0; a < 3; a++) {
        weights[a] = exp((double)tile->outputs[a][0]);
        total += weights[a];
    }
    for (uint32_t step = 0; step < DRAW_TILE_COUNT; step++) {
        draw_actions(problem, tile, step);
        for (int i = 0; i < EVC_PPO_TILE_SIZE; i++) {
            const int action = (int)tile->actions[0][i];
            counts[action]++;
            assert_near(tile->log_probabilities[i], log(weights[action] / total), 1e-5);
        }
    }
    for (int a = 0; a < 3; a++) {
        assert_near(counts[a] / DRAW_COUNT, weights[a] / total, 0.012);
    }
    destroy_gradient_problem(problem);
}

TEST(gaussian_actions_are_independent_with_the_policys_moments) {
    const gradient_case definition = {.network = {.inputs = 2, .outputs = 2, .continuous = true}};
    gradient_problem *problem = create_gradient_problem(&definition);
    evc_ppo_tile *tile = problem->gradient.shards[0].tile;
    const float *log_stds = problem->parameters + problem->model.log_std_offset;
    double sum = 0, square_sum = 0, product_sum = 0;
    for (uint32_t step = 0; step < DRAW_TILE_COUNT; step++) {
        draw_actions(problem, tile, step);
        for (int i = 0; i < EVC_PPO_TILE_SIZE; i++) {
            const double x = (tile->actions[0][i] - tile->outputs[0][i]) / exp((double)log_stds[0]);
            const double y = (tile->actions[1][i] - tile->outputs[1][i]) / exp((double)log_stds[1]);
            sum += x;
            square_sum += y * y;
            product_sum += x * y;
            assert_near(tile->log_probabilities[i],
                        -(x * x + y * y) / 2 - log_stds[0] - log_stds[1] - log(2 * M_PI), 1e-4);
        }
    }
    assert_near(sum / DRAW_COUNT, 0, 0.025);
    assert_near(square_sum / DRAW_COUNT, 1, 0.035);
    assert_near(product_sum / DRAW_COUNT, 0, 0.025);
    destroy_gradient_problem(problem);
}

TEST(initial_hidden_weights_are_orthogonal_with_gain_sqrt_2) {
    const evc_network network = {.inputs = 40, .outputs = 2, .layers = 1, .hidden = {24}};
    const evc_ppo_model model = evc_ppo_make_model(&network, false, false);
    float *parameters = evc_allocate_aligned(model.parameter_count * sizeof(float));
    assert_ok(evc_ppo_initialize_parameters(&model, 1, 0, parameters));
    const size_t stride = model.towers[0].layers[0].stride;
    for (size_t a = 0; a < 24; a++) {
        for (size_t b = 0; b < 24; b++) {
            double product = 0;
            for (size_t row = 1; row <= 40; row++) {
                product += parameters[row * stride + a] * parameters[row * stride + b];
            }
            assert_near(product, a == b ? 2 : 0, 1e-4);
        }
    }
    free(parameters);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layers_gradient_matches_finite_differences),
        cmocka_unit_test(the_exported_genome_computes_the_actors_outputs),
        cmocka_unit_test(categorical_actions_have_the_softmax_frequencies),
        cmocka_unit_test(gaussian_actions_are_independent_with_the_policys_moments),
        cmocka_unit_test(initial_hidden_weights_are_orthogonal_with_gain_sqrt_2),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
