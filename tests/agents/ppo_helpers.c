#include "tests/agents/ppo_helpers.h"
#include "tests/support/check.h"

#define GRID .inputs = 90, .grid_rows = 5, .grid_columns = 6, .grid_channels = 3

const gradient_case gradient_cases[] = {
    {.name = "linear", .network = {.inputs = 5, .outputs = 3}},
    {.name = "dense relu", .network = {.inputs = 4, .outputs = 2, .layers = 2, .hidden = {64, 64}}},
    {.name = "dense relu, odd sizes, shared critic",
     .network = {.inputs = 7, .outputs = 18, .layers = 3, .hidden = {150, 41, 9}},
     .shared_critic = true},
    {.name = "dense tanh, Gaussian, normalised",
     .network = {.inputs = 3,
                 .outputs = 2,
                 .continuous = true,
                 .activation = EVC_TANH,
                 .layers = 2,
                 .hidden = {24, 33},
                 .normalize = true}},
    {.name = "dense sigmoid",
     .network =
         {.inputs = 6, .outputs = 4, .activation = EVC_SIGMOID, .layers = 1, .hidden = {11}}},
    {.name = "sparse linear", .network = {GRID, .outputs = 3}, .is_sparse = true},
    {.name = "sparse relu",
     .network = {GRID, .outputs = 5, .layers = 2, .hidden = {104, 32}},
     .is_sparse = true},
    {.name = "sparse tanh, Gaussian, shared critic",
     .network = {GRID, .outputs = 3, .continuous = true, .activation = EVC_TANH, .layers = 1,
                 .hidden = {20}},
     .is_sparse = true,
     .shared_critic = true},
    {.name = "sparse convolution, relu, shared critic",
     .network = {GRID, .outputs = 4, .conv = 16, .layers = 1, .hidden = {32}},
     .is_sparse = true,
     .shared_critic = true},
    {.name = "sparse convolution, tanh",
     .network = {GRID, .outputs = 3, .activation = EVC_TANH, .conv = 8},
     .is_sparse = true},
    {.name = "dense convolution, sigmoid, Gaussian",
     .network = {GRID, .outputs = 1, .continuous = true, .activation = EVC_SIGMOID, .conv = 5,
                 .layers = 1, .hidden = {10}}},
    {},
};

static float draw_between(evc_stream *stream, float low, float high) {
    return evc_between(evc_stream_next(stream), low, high);
}

static void draw_parameters(gradient_problem *problem, evc_stream *stream) {
    const evc_ppo_model *model = &problem->model;
    for (int t = 0; t < model->tower_count; t++) {
        for (int i = 0; i < model->towers[t].layer_count; i++) {
            const evc_ppo_layer *layer = &model->towers[t].layers[i];
            const float bound = 1.5f / evc_sqrt((float)layer->inputs);
            for (size_t row = 0; row <= (size_t)layer->inputs; row++) {
                for (size_t neuron = 0; neuron < (size_t)layer->neurons; neuron++) {
                    problem->parameters[layer->offset + row * layer->stride + neuron] =
                        draw_between(stream, -bound, bound);
                }
            }
        }
    }
    for (int i = 0; model->network.continuous && i < model->network.outputs; i++) {
        problem->parameters[model->log_std_offset + (size_t)i] = draw_between(stream, -0.3f, 0.3f);
    }
}

static void draw_sample(gradient_problem *problem, size_t index, evc_stream *stream) {
    const evc_network *network = &problem->model.network;
    const size_t input_count = (size_t)network->inputs, output_count = (size_t)network->outputs;
    uint16_t *indices = problem->active_indices + index * input_count;
    size_t active_count = 0;
    for (size_t i = 0; i < input_count; i++) {
        float value = draw_between(stream, -1, 1);
        if (problem->model.is_sparse) {
            value = value > 0.7f ? 1 : 0;
            indices[active_count] = (uint16_t)i;
            active_count += value != 0;
        }
        problem->observations[index * input_count + i] = value;
    }
    for (size_t c = 0; c < output_count; c++) {
        problem->dataset.controls[index * output_count + c] = draw_between(stream, -1, 1);
    }
    const float typical_log_probability =
        network->continuous ? -1.2f * (float)output_count : -evc_log((float)output_count);
    evc_ppo_sample *sample = &problem->samples[index];
    sample->active = (evc_ppo_active_inputs){.indices = indices, .count = active_count};
    sample->action = (float)evc_below(evc_stream_next(stream), (uint32_t)output_count);
    sample->log_probability = typical_log_probability + draw_between(stream, -0.3f, 0.3f);
    sample->advantage = draw_between(stream, -2, 2);
    sample->value_target = draw_between(stream, -1, 1);
}

gradient_problem *create_gradient_problem(const gradient_case *definition) {
    gradient_problem *problem = calloc(1, sizeof *problem);
    const evc_network *network = &definition->network;
    const size_t input_count = (size_t)network->inputs;
    problem->model = evc_ppo_make_model(network, definition->is_sparse, definition->shared_critic);
    problem->parameters = evc_allocate_aligned(problem->model.parameter_count * sizeof(float));
    problem->observations = calloc(PROBLEM_SAMPLE_COUNT * input_count, sizeof(float));
    problem->active_indices = calloc(PROBLEM_SAMPLE_COUNT * input_count, sizeof(uint16_t));
    problem->normalization = calloc(2 * input_count, sizeof(float));
    problem->dataset = (evc_ppo_dataset){
        .samples = problem->samples,
        .observations = problem->observations,
        .controls = calloc(PROBLEM_SAMPLE_COUNT * (size_t)network->outputs, sizeof(float)),
        .normalization = network->normalize ? problem->normalization : nullptr,
    };
    evc_stream stream = evc_stream_open(1, EVC_FOR_OPTIMIZER, 0, 0);
    draw_parameters(problem, &stream);
    for (size_t i = 0; i < 2 * input_count; i++) {
        problem->normalization[i] = draw_between(&stream, 0.2f, 1.2f);
    }
    for (size_t i = 0; i < PROBLEM_SAMPLE_COUNT; i++) {
        problem->order[i] = (uint32_t)(i * 7 % PROBLEM_SAMPLE_COUNT);
        draw_sample(problem, i, &stream);
    }
    problem->minibatch = (evc_ppo_minibatch){
        .dataset = &problem->dataset,
        .indices = problem->order,
        .size = PROBLEM_SAMPLE_COUNT,
        .advantage_mean = 0.25f,
        .advantage_scale = 0.75f,
        .objective = {.clip_range = 0.2f, .value_coef = 0.5f, .entropy_coef = 0.3f},
    };
    assert_ok(evc_ppo_init_gradient(&problem->gradient, &problem->model, problem->parameters,
                                    PROBLEM_SHARD_SIZE, 2, nullptr));
    return problem;
}

void destroy_gradient_problem(gradient_problem *problem) {
    evc_ppo_free_gradient(&problem->gradient);
    free(problem->parameters);
    free(problem->observations);
    free(problem->active_indices);
    free(problem->normalization);
    free(problem->dataset.controls);
    free(problem);
}

double compute_problem_loss(gradient_problem *problem) {
    evc_ppo_compute_gradient(&problem->gradient, &problem->minibatch);
    const double *terms = problem->gradient.terms;
    const evc_ppo_objective objective = problem->minibatch.objective;
    return terms[EVC_PPO_POLICY_LOSS] + objective.value_coef * terms[EVC_PPO_VALUE_LOSS] -
           objective.entropy_coef * terms[EVC_PPO_ENTROPY];
}
