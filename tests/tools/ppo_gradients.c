/* Prints each of PPO's gradient problems, with its gradient and two Adam steps, as a line of JSON.
 * tests/python/check_ppo_gradients.py recomputes them with PyTorch. */
#include "tests/agents/ppo_helpers.h"

#include <stdio.h>

static void print_floats(const char *name, const float *values, size_t count) {
    printf("\"%s\": [", name);
    for (size_t i = 0; i < count; i++) {
        printf("%s%.9g", i ? "," : "", values[i]);
    }
    printf("], ");
}

static void print_model(const evc_ppo_model *model) {
    const evc_network *network = &model->network;
    printf("\"activation\": \"%s\", \"outputs\": %d, \"continuous\": %d, \"grid\": [%d, %d, %d], "
           "\"log_std_offset\": %zu, \"towers\": [",
           evc_activation_names[network->activation], network->outputs, network->continuous,
           network->grid_rows, network->grid_columns, network->grid_channels,
           model->log_std_offset);
    for (int t = 0; t < model->tower_count; t++) {
        printf("%s[", t ? ", " : "");
        for (int i = 0; i < model->towers[t].layer_count; i++) {
            const evc_ppo_layer *layer = &model->towers[t].layers[i];
            printf("%s{\"is_conv\": %d, \"inputs\": %d, \"neurons\": %d, \"offset\": %zu, "
                   "\"stride\": %zu}",
                   i ? ", " : "", layer->is_conv, layer->inputs, layer->neurons, layer->offset,
                   layer->stride);
        }
        printf("]");
    }
    printf("], ");
}

static void print_samples(const gradient_problem *problem) {
    const evc_network *network = &problem->model.network;
    print_floats("observations", problem->observations,
                 PROBLEM_SAMPLE_COUNT * (size_t)network->inputs);
    print_floats("controls", problem->dataset.controls,
                 PROBLEM_SAMPLE_COUNT * (size_t)network->outputs);
    print_floats("normalization", problem->normalization,
                 network->normalize ? 2 * (size_t)network->inputs : 0);
    printf("\"samples\": [");
    for (size_t i = 0; i < PROBLEM_SAMPLE_COUNT; i++) {
        const evc_ppo_sample *sample = &problem->samples[i];
        printf("%s[%.9g,%.9g,%.9g,%.9g]", i ? "," : "", sample->action, sample->log_probability,
               sample->advantage, sample->value_target);
    }
    const evc_ppo_minibatch *minibatch = &problem->minibatch;
    printf("], \"advantage_mean\": %.9g, \"advantage_scale\": %.9g, \"clip_range\": %.9g, "
           "\"value_coef\": %.9g, \"entropy_coef\": %.9g, ",
           minibatch->advantage_mean, minibatch->advantage_scale, minibatch->objective.clip_range,
           minibatch->objective.value_coef, minibatch->objective.entropy_coef);
}

static void print_problem(gradient_problem *problem) {
    const size_t count = problem->model.parameter_count;
    print_model(&problem->model);
    print_samples(problem);
    print_floats("parameters", problem->parameters, count);
    printf("\"loss\": %.9g, ", compute_problem_loss(problem));
    print_floats("gradient", problem->gradient.values, count);
    printf("\"norm\": %.9g, \"clip_fraction\": %.9g, \"approx_kl\": %.9g, ", problem->gradient.norm,
           problem->gradient.terms[EVC_PPO_CLIP_FRACTION],
           problem->gradient.terms[EVC_PPO_APPROX_KL]);

    evc_ppo_adam adam = {.first_moments = calloc(count, sizeof(float)),
                         .second_moments = calloc(count, sizeof(float)),
                         .beta1_power = 1,
                         .beta2_power = 1};
    evc_ppo_apply_adam(&adam, &problem->gradient, 1, 0.01, problem->parameters);
    evc_ppo_apply_adam(&adam, &problem->gradient, 0.25f, 0.01, problem->parameters);
    print_floats("updated_parameters", problem->parameters, count);
    free(adam.first_moments);
    free(adam.second_moments);
}

int main(void) {
    for (const gradient_case *definition = gradient_cases; definition->name; definition++) {
        gradient_problem *problem = create_gradient_problem(definition);
        printf("{");
        print_problem(problem);
        printf("\"name\": \"%s\"}\n", definition->name);
        destroy_gradient_problem(problem);
    }
}
