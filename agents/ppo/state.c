/* PPO's options, allocation and checkpoints. */
#include "agents/ppo/state.h"

#include <float.h>

static constexpr size_t MAX_BATCH_SIZE = 1 << 24;

static const evc_option option_table[] = {
    {EVC_NUMBER(evc_ppo_options, num_envs, "64", 1, 65536, "environments stepped together")},
    {EVC_NUMBER(evc_ppo_options, rollout_steps, "128", 1, 65536,
                "steps of each environment in an iteration")},
    {EVC_NUMBER(evc_ppo_options, epochs, "4", 1, 1000, "passes over each rollout")},
    {EVC_NUMBER(evc_ppo_options, minibatches, "8", 1, 65536, "gradient steps in an epoch")},
    {EVC_NUMBER(evc_ppo_options, learning_rate, "0.003", 0, 1e6, "Adam's step size")},
    {EVC_FIELD(evc_ppo_options, anneal_lr, "true",
               "lowers the learning rate linearly to zero over the budget")},
    {EVC_NUMBER(evc_ppo_options, gamma, "0.99", 0, 1, "discount factor")},
    {EVC_NUMBER(evc_ppo_options, gae_lambda, "0.95", 0, 1,
                "decay rate of generalised advantage estimation")},
    {EVC_NUMBER(evc_ppo_options, clip_range, "0.2", 0, 1e6,
                "deviation of the probability ratio from 1 at which the objective is clipped")},
    {EVC_NUMBER(evc_ppo_options, entropy_coef, "0.01", 0, 1e6, "weight of the entropy bonus")},
    {EVC_NUMBER(evc_ppo_options, value_coef, "0.5", 0, 1e6, "weight of the squared value error")},
    {EVC_NUMBER(evc_ppo_options, max_grad_norm, "0.5", 0, 1e9,
                "norm to which the gradient is clipped; 0 disables clipping")},
    {EVC_FIELD(evc_ppo_options, normalize_rewards, "true",
               "divides rewards by the standard deviation of discounted returns")},
    {EVC_FIELD(evc_ppo_options, shared_critic, "false",
               "makes the critic an extra output of the actor, instead of a second network")},
    {EVC_NUMBER(evc_ppo_options, log_std, "0", -10, 10,
                "initial log standard deviation of a Gaussian policy")},
    {EVC_NUMBER(evc_ppo_options, shard_size, "256", EVC_PPO_TILE_SIZE, MAX_BATCH_SIZE,
                "samples of a minibatch that one thread differentiates")},
    {},
};

const evc_method_info evc_ppo_info = {
    .name = "ppo",
    .version = 1,
    .summary = "Proximal policy optimisation: gradient-based reinforcement learning",
    .options = option_table,
};

static size_t count_shards(const evc_ppo *ppo) {
    const size_t shard_size = (size_t)ppo->options.shard_size;
    const size_t samples_per_shard_index = (size_t)ppo->options.minibatches * shard_size;
    return (ppo->batch_size + samples_per_shard_index - 1) / samples_per_shard_index;
}

static evc_status check_sizes(const evc_ppo *ppo) {
    const evc_ppo_options *options = &ppo->options;
    if (ppo->batch_size > MAX_BATCH_SIZE) {
        return evc_fail(EVC_BAD_ARGUMENT, "num_envs * rollout_steps must be at most %zu, not %zu",
                        MAX_BATCH_SIZE, ppo->batch_size);
    }
    if (2 * (size_t)options->minibatches > ppo->batch_size) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a minibatch needs at least 2 samples: minibatches is %d, and num_envs * "
                        "rollout_steps is %zu",
                        options->minibatches, ppo->batch_size);
    }
    const size_t parameter_bytes = ppo->model.parameter_count * sizeof(float);
    const size_t bytes =
        (ppo->batch_size + (size_t)options->num_envs) * evc_ppo_get_sample_size(&ppo->model) +
        count_shards(ppo) * (parameter_bytes + evc_ppo_get_tile_size(&ppo->model)) +
        4 * parameter_bytes;
    if (bytes > EVC_MAX_OPTIMIZER_BYTES) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "ppo would need %zu MB, and the limit is %zu MB; reduce num_envs, "
                        "rollout_steps or hidden, or increase shard_size",
                        bytes >> 20, EVC_MAX_OPTIMIZER_BYTES >> 20);
    }
    return EVC_OK;
}

static evc_status allocate_state(evc_ppo *ppo, const float *start) {
    const evc_network *network = &ppo->model.network;
    const size_t parameter_bytes = ppo->model.parameter_count * sizeof(float);
    ppo->parameters = evc_allocate_aligned(parameter_bytes);
    ppo->adam = (evc_ppo_adam){.first_moments = evc_allocate_aligned(parameter_bytes),
                               .second_moments = evc_allocate_aligned(parameter_bytes),
                               .beta1_power = 1,
                               .beta2_power = 1};
    ppo->return_statistics = evc_normalizer_create(1, nullptr);
    ppo->episodes = calloc((size_t)ppo->options.num_envs, sizeof *ppo->episodes);
    ppo->order = calloc(ppo->batch_size, sizeof *ppo->order);
    ppo->random_words = calloc(ppo->batch_size, sizeof *ppo->random_words);
    ppo->genome_size =
        evc_network_weights(network) * sizeof(float) + evc_normalization_size(network);
    ppo->genome = calloc(1, ppo->genome_size);
    if (!ppo->parameters || !ppo->adam.first_moments || !ppo->adam.second_moments ||
        !ppo->return_statistics || !ppo->episodes || !ppo->order || !ppo->random_words ||
        !ppo->genome) {
        return evc_out_of_memory();
    }
    if (!network->normalize) {
        return EVC_OK;
    }
    ppo->normalization = ppo->genome + evc_network_weights(network);
    ppo->observation_statistics = evc_normalizer_create(
        network->inputs, start ? evc_genome_normalization(network, start) : nullptr);
    return ppo->observation_statistics ? EVC_OK : evc_out_of_memory();
}

static evc_status initialize_state(evc_ppo *ppo, const evc_ppo_definition *definition) {
    const evc_network *network = definition->network;
    evc_ppo_options *options = &ppo->options;
    if (network->graph || network->recurrent) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "ppo trains feed-forward networks only; a %s network needs an evolutionary "
                        "method",
                        network->graph ? "graph" : "recurrent");
    }
    EVC_TRY(evc_options_preset(option_table, options));
    EVC_TRY(evc_options_apply(option_table, "ppo", definition->options, options));
    ppo->seed = definition->seed;
    ppo->anneal_steps = definition->anneal_steps;
    ppo->batch_size = (size_t)options->num_envs * (size_t)options->rollout_steps;
    ppo->model = evc_ppo_make_model(network, definition->task.is_binary && !network->normalize,
                                    options->shared_critic);
    EVC_TRY(check_sizes(ppo));
    EVC_TRY(allocate_state(ppo, definition->start));
    EVC_TRY(
        evc_ppo_initialize_parameters(&ppo->model, ppo->seed, options->log_std, ppo->parameters));
    if (definition->start) {
        evc_ppo_import_actor(&ppo->model, definition->start, ppo->parameters);
    }
    evc_ppo_export_actor(&ppo->model, ppo->parameters, ppo->genome);
    EVC_TRY(evc_ppo_init_gradient(&ppo->gradient, &ppo->model, ppo->parameters,
                                  (size_t)options->shard_size, count_shards(ppo),
                                  definition->pool));
    ppo->collector = (evc_ppo_collector){
        .model = &ppo->model,
        .parameters = ppo->parameters,
        .task = definition->task,
        .seed = ppo->seed,
        .pool = definition->pool,
        .rollout = {.env_count = (size_t)options->num_envs,
                    .step_count = (size_t)options->rollout_steps,
                    .dataset.normalization = ppo->normalization},
    };
    return evc_ppo_start_collector(&ppo->collector);
}

evc_status evc_ppo_create(const evc_ppo_definition *definition, evc_ppo **result) {
    *result = nullptr;
    evc_ppo *ppo = calloc(1, sizeof *ppo);
    if (!ppo) {
        return evc_out_of_memory();
    }
    const evc_float_mode mode = evc_enter_default_float_mode();
    const evc_status status = initialize_state(ppo, definition);
    evc_restore_float_mode(mode);
    if (status != EVC_OK) {
        evc_ppo_destroy(ppo);
        return status;
    }
    *result = ppo;
    return EVC_OK;
}

void evc_ppo_destroy(evc_ppo *ppo) {
    if (!ppo) {
        return;
    }
    evc_ppo_free_collector(&ppo->collector);
    evc_ppo_free_gradient(&ppo->gradient);
    free(ppo->parameters);
    free(ppo->adam.first_moments);
    free(ppo->adam.second_moments);
    free(ppo->observation_statistics);
    free(ppo->return_statistics);
    free(ppo->episodes);
    free(ppo->order);
    free(ppo->random_words);
    free(ppo->genome);
    free(ppo->ended_episodes.items);
    free(ppo->ended_seeds.items);
    free(ppo);
}

bool evc_ppo_has_diverged(const evc_ppo *ppo) {
    return ppo->diverged;
}

static void serialize_state(void *state, evc_serializer *serializer) {
    evc_ppo *ppo = state;
    const size_t parameter_count = ppo->model.parameter_count;
    evc_serialize_count(serializer, &ppo->iteration, INT32_MAX);
    evc_serialize_count(serializer, &ppo->diverged, 1);
    if (ppo->diverged) {
        return;
    }
    evc_serialize_finite_floats(serializer, ppo->parameters, parameter_count);
    evc_serialize_finite_floats(serializer, ppo->adam.first_moments, parameter_count);
    evc_serialize_floats(serializer, ppo->adam.second_moments, parameter_count, 0, FLT_MAX);
    evc_serialize_doubles(serializer, &ppo->adam.beta1_power, 1, 0, 1);
    evc_serialize_doubles(serializer, &ppo->adam.beta2_power, 1, 0, 1);
    evc_normalizer_serialize(ppo->return_statistics, serializer);
    if (ppo->observation_statistics) {
        evc_normalizer_serialize(ppo->observation_statistics, serializer);
    }
    if (!evc_ppo_serialize_episodes(&ppo->collector, serializer)) {
        return;
    }
    for (int env = 0; env < ppo->options.num_envs; env++) {
        evc_ppo_episode *episode = &ppo->episodes[env];
        evc_serialize_doubles(serializer, &episode->total_reward, 1, -DBL_MAX, DBL_MAX);
        evc_serialize_doubles(serializer, &episode->discounted_reward, 1, -DBL_MAX, DBL_MAX);
        evc_serialize_count(serializer, &episode->steps, INT32_MAX);
    }
}

evc_status evc_ppo_save(const evc_ppo *ppo, void **bytes, size_t *size) {
    return evc_serializer_save(serialize_state, ppo, bytes, size);
}

evc_status evc_ppo_load(evc_ppo *ppo, const void *bytes, size_t size) {
    EVC_TRY(evc_serializer_load(serialize_state, ppo, bytes, size));
    evc_ppo_export_actor(&ppo->model, ppo->parameters, ppo->genome);
    return EVC_OK;
}
