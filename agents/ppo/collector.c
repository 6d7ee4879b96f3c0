#include "agents/ppo/collector.h"
#include "base/array.h"

#include <stdio.h>

/* Covers what evc_ppo_list_active_inputs reads and writes past the ends. */
static constexpr size_t PADDING_BYTES = 64;

/* Environments `first_env` to `first_env + size - 1`. */
typedef struct evc_ppo_group {
    alignas(64) size_t first_env;
    size_t size;
    evc_task_batch *batch;
    evc_ppo_tile *tile;
    float *observations, *final_observations;
    uint8_t *cells, *final_cells; /* take their place for a sparse model, except in a reset */
    void *actions;
    uint64_t *seeds;
    bool *reset_mask;

    uint16_t *indices; /* the active inputs of the rollout's samples, concatenated */
    size_t index_count;

    evc_status status;
    char error[512]; /* evc_error is thread-local */
} evc_ppo_group;

static size_t count_inputs(const evc_ppo_collector *collector) {
    return (size_t)collector->model->network.inputs;
}

/* Resets the episodes in `reset_mask` with `seeds`, and reads every observation. */
static evc_status reset_group(const evc_ppo_collector *collector, evc_ppo_group *group) {
    EVC_TRY(group->batch->ops->reset(group->batch, group->seeds, group->reset_mask,
                                     group->observations));
    for (size_t i = 0; group->cells && i < group->size * count_inputs(collector); i++) {
        group->cells[i] = group->observations[i] != 0;
    }
    return EVC_OK;
}

static uint64_t draw_seed(const evc_ppo_collector *collector, size_t env, size_t step) {
    const evc_ppo_task *task = &collector->task;
    if (!task->level_count) {
        return evc_seed_pick(EVC_TRAINING, collector->seed, 1, (uint32_t)env);
    }
    const evc_bits bits = evc_philox(collector->seed, (uint32_t)env, (uint32_t)step,
                                     collector->iteration, EVC_FOR_PPO_LEVELS);
    return evc_get_pool_seed(task->run_seed, task->level_count, bits.a);
}

/* Replaces the levels that the autoreset started by levels of the fixed pool. */
static evc_status restart_in_pool(const evc_ppo_collector *collector, evc_ppo_group *group,
                                  size_t step) {
    const evc_ppo_rollout *rollout = &collector->rollout;
    bool has_ending = false;
    for (size_t i = 0; i < group->size; i++) {
        const size_t env = group->first_env + i, index = step * rollout->env_count + env;
        group->reset_mask[i] = rollout->terminated[index] || rollout->truncated[index];
        if (group->reset_mask[i]) {
            group->seeds[i] = draw_seed(collector, env, step + 1);
            has_ending = true;
        }
    }
    return has_ending ? reset_group(collector, group) : EVC_OK;
}

/* Appends an observation of the group's environment `i` to the tile. */
static void append_input(const evc_ppo_collector *collector, evc_ppo_group *group, size_t i,
                         bool is_final) {
    evc_ppo_tile *tile = group->tile;
    const size_t input_count = count_inputs(collector);
    if (collector->model->is_sparse) {
        const uint8_t *cells = is_final ? group->final_cells : group->cells;
        uint16_t *indices = group->indices + group->index_count;
        const size_t count = EVC_BEST_VARIANT(evc_ppo_list_active_inputs)(cells + i * input_count,
                                                                          input_count, indices);
        tile->active[tile->count] = (evc_ppo_active_inputs){.indices = indices, .count = count};
        group->index_count += count;
    } else {
        const float *observations = is_final ? group->final_observations : group->observations;
        evc_ppo_set_dense_input(tile, tile->count, observations + i * input_count,
                                collector->rollout.dataset.normalization);
    }
    tile->count++;
}

/* Runs the model on the current observations of the group's environments from `first`, as many as
 * fit a tile, and records their values. */
static void evaluate_tile(const evc_ppo_collector *collector, evc_ppo_group *group, size_t first,
                          size_t step) {
    const evc_ppo_rollout *rollout = &collector->rollout;
    evc_ppo_tile *tile = group->tile;
    tile->count = 0;
    for (size_t i = first; i < evc_min_size(first + EVC_PPO_TILE_SIZE, group->size); i++) {
        append_input(collector, group, i, false);
    }
    EVC_BEST_VARIANT(evc_ppo_run_forward)(tile);
    memcpy(rollout->values + step * rollout->env_count + group->first_env + first,
           tile->outputs[collector->model->network.outputs], (size_t)tile->count * sizeof(float));
}

/* Samples the tile's actions, and records them for the batch and for the update. */
static void select_actions(const evc_ppo_collector *collector, evc_ppo_group *group, size_t first,
                           size_t step) {
    const evc_ppo_dataset *dataset = &collector->rollout.dataset;
    const evc_network *network = &collector->model->network;
    const size_t first_env = group->first_env + first;
    const size_t first_index = step * collector->rollout.env_count + first_env;
    const size_t control_count = network->continuous ? (size_t)network->outputs : 0;
    evc_ppo_tile *tile = group->tile;
    const evc_ppo_action_key key = {.seed = collector->seed,
                                    .iteration = collector->iteration,
                                    .step = (uint32_t)step,
                                    .first_env = (uint32_t)first_env};
    EVC_BEST_VARIANT(evc_ppo_sample_actions)(tile, key);
    for (size_t i = 0; i < (size_t)tile->count; i++) {
        dataset->samples[first_index + i] =
            (evc_ppo_sample){.active = tile->active[i],
                             .action = tile->actions[0][i],
                             .log_probability = tile->log_probabilities[i]};
        if (!network->continuous) {
            ((int32_t *)group->actions)[first + i] = (int32_t)tile->actions[0][i];
        }
        for (size_t c = 0; c < control_count; c++) {
            dataset->controls[(first_index + i) * control_count + c] = tile->actions[c][i];
            ((float *)group->actions)[(first + i) * control_count + c] =
                evc_tanh(tile->actions[c][i]);
        }
    }
    if (dataset->observations) {
        const size_t input_count = count_inputs(collector);
        memcpy(dataset->observations + first_index * input_count,
               group->observations + first * input_count,
               (size_t)tile->count * input_count * sizeof(float));
    }
}

/* A truncated episode would have continued, so its return is bootstrapped from its last state. */
static void evaluate_truncations(const evc_ppo_collector *collector, evc_ppo_group *group,
                                 size_t first_index) {
    const evc_ppo_rollout *rollout = &collector->rollout;
    const size_t index_count = group->index_count;
    evc_ppo_tile *tile = group->tile;
    for (size_t i = 0; i < group->size; i++) {
        if (rollout->truncated[first_index + i]) {
            tile->count = 0;
            append_input(collector, group, i, true);
            EVC_BEST_VARIANT(evc_ppo_run_forward)(tile);
            rollout->final_values[first_index + i] =
                tile->outputs[collector->model->network.outputs][0];
            group->index_count = index_count;
        }
    }
}

static evc_status step_group(const evc_ppo_collector *collector, evc_ppo_group *group,
                             size_t step) {
    const evc_ppo_rollout *rollout = &collector->rollout;
    const size_t index = step * rollout->env_count + group->first_env;
    for (size_t first = 0; first < group->size; first += EVC_PPO_TILE_SIZE) {
        evaluate_tile(collector, group, first, step);
        select_actions(collector, group, first, step);
    }
    const evc_results results = {
        .observations = group->cells ? nullptr : group->observations,
        .final_observations = group->final_observations,
        .native_observations = group->cells,
        .native_final_observations = group->final_cells,
        .rewards = rollout->rewards + index,
        .terminated = rollout->terminated + index,
        .truncated = rollout->truncated + index,
        .endings = rollout->endings + index,
    };
    EVC_TRY(group->batch->ops->step(group->batch, group->actions, &results));
    evaluate_truncations(collector, group, index);
    return collector->task.level_count ? restart_in_pool(collector, group, step) : EVC_OK;
}

static void run_group(void *context, size_t index) {
    const evc_ppo_collector *collector = context;
    const size_t step_count = collector->rollout.step_count;
    evc_ppo_group *group = &collector->groups[index];
    group->index_count = 0;
    for (size_t step = 0; step < step_count; step++) {
        group->status = step_group(collector, group, step);
        if (group->status != EVC_OK) {
            snprintf(group->error, sizeof group->error, "%s", evc_error());
            return;
        }
    }
    for (size_t first = 0; first < group->size; first += EVC_PPO_TILE_SIZE) {
        evaluate_tile(collector, group, first, step_count);
    }
}

evc_status evc_ppo_collect_rollout(evc_ppo_collector *collector, uint32_t iteration) {
    collector->iteration = iteration;
    evc_pool_run(collector->pool, collector->group_count, run_group, collector);
    for (size_t i = 0; i < collector->group_count; i++) {
        const evc_ppo_group *group = &collector->groups[i];
        if (group->status != EVC_OK) {
            return evc_fail(group->status, "%s", group->error);
        }
    }
    return EVC_OK;
}

/* ---- Setup ---- */

size_t evc_ppo_get_sample_size(const evc_ppo_model *model) {
    const evc_network *network = &model->network;
    const size_t input_size = model->is_sparse ? sizeof(uint16_t) : sizeof(float);
    return sizeof(evc_ppo_sample) + sizeof(evc_standing) + 2 * sizeof(bool) +
           (3 + (size_t)network->outputs) * sizeof(float) + (size_t)network->inputs * input_size;
}

/* Returns zeroed memory, whose pages stay unmapped until they are written. Sets `*failed` if there
 * is none. */
static void *allocate_array(size_t count, size_t size, bool *failed) {
    void *memory = calloc(1, count * size + PADDING_BYTES);
    *failed |= !memory;
    return memory;
}

static evc_status allocate_rollout(evc_ppo_rollout *rollout, const evc_ppo_model *model) {
    const size_t count = rollout->env_count * rollout->step_count;
    const evc_network *network = &model->network;
    evc_ppo_dataset *dataset = &rollout->dataset;
    bool failed = false;
    dataset->samples = allocate_array(count, sizeof(evc_ppo_sample), &failed);
    if (!model->is_sparse) {
        dataset->observations =
            allocate_array(count * (size_t)network->inputs, sizeof(float), &failed);
    }
    if (network->continuous) {
        dataset->controls =
            allocate_array(count * (size_t)network->outputs, sizeof(float), &failed);
    }
    rollout->values = allocate_array(count + rollout->env_count, sizeof(float), &failed);
    rollout->rewards = allocate_array(count, sizeof(float), &failed);
    rollout->terminated = allocate_array(count, sizeof(bool), &failed);
    rollout->truncated = allocate_array(count, sizeof(bool), &failed);
    rollout->final_values = allocate_array(count, sizeof(float), &failed);
    rollout->endings = allocate_array(count, sizeof(evc_standing), &failed);
    return failed ? evc_out_of_memory() : EVC_OK;
}

static evc_status start_group(const evc_ppo_collector *collector, evc_ppo_group *group) {
    const evc_ppo_model *model = collector->model;
    const size_t element_count = group->size * count_inputs(collector);
    group->tile = evc_ppo_create_tile(model, collector->parameters);
    bool failed = !group->tile;
    group->observations = allocate_array(element_count, sizeof(float), &failed);
    if (model->is_sparse) {
        group->cells = allocate_array(element_count, 1, &failed);
        group->final_cells = allocate_array(element_count, 1, &failed);
        group->indices = allocate_array((collector->rollout.step_count + 1) * element_count,
                                        sizeof(uint16_t), &failed);
    } else {
        group->final_observations = allocate_array(element_count, sizeof(float), &failed);
    }
    group->actions =
        allocate_array(group->size * (size_t)model->network.outputs, sizeof(float), &failed);
    group->seeds = allocate_array(group->size, sizeof(uint64_t), &failed);
    group->reset_mask = allocate_array(group->size, sizeof(bool), &failed);
    if (failed) {
        return evc_out_of_memory();
    }
    EVC_TRY(collector->task.open_batch(collector->task.context, group->size, &group->batch));
    for (size_t i = 0; i < group->size; i++) {
        group->seeds[i] = draw_seed(collector, group->first_env + i, 0);
        group->reset_mask[i] = true;
    }
    return reset_group(collector, group);
}

/* Gives each thread a group, in whole lane blocks and at most one tile. */
static size_t select_group_size(const evc_ppo_collector *collector) {
    const size_t env_count = collector->rollout.env_count;
    const size_t thread_count = (size_t)evc_pool_threads(collector->pool);
    const size_t size = evc_round_up((env_count + thread_count - 1) / thread_count, EVC_LANES);
    return collector->task.is_concurrent ? evc_min_size(size, EVC_PPO_TILE_SIZE) : env_count;
}

evc_status evc_ppo_start_collector(evc_ppo_collector *collector) {
    EVC_TRY(allocate_rollout(&collector->rollout, collector->model));
    const size_t env_count = collector->rollout.env_count;
    const size_t group_size = select_group_size(collector);
    collector->groups = evc_allocate_aligned((env_count / group_size + 1) * sizeof(evc_ppo_group));
    if (!collector->groups) {
        return evc_out_of_memory();
    }
    for (size_t first = 0; first < env_count; first += group_size) {
        evc_ppo_group *group = &collector->groups[collector->group_count++];
        group->first_env = first;
        group->size = evc_min_size(group_size, env_count - first);
        EVC_TRY(start_group(collector, group));
    }
    return EVC_OK;
}

static void free_group(evc_ppo_group *group) {
    if (group->batch) {
        group->batch->ops->destroy(group->batch);
    }
    free(group->tile);
    free(group->observations);
    free(group->final_observations);
    free(group->cells);
    free(group->final_cells);
    free(group->actions);
    free(group->seeds);
    free(group->reset_mask);
    free(group->indices);
}

void evc_ppo_free_collector(evc_ppo_collector *collector) {
    for (size_t i = 0; i < collector->group_count; i++) {
        free_group(&collector->groups[i]);
    }
    free(collector->groups);
    evc_ppo_rollout *rollout = &collector->rollout;
    free(rollout->dataset.samples);
    free(rollout->dataset.observations);
    free(rollout->dataset.controls);
    free(rollout->values);
    free(rollout->rewards);
    free(rollout->terminated);
    free(rollout->truncated);
    free(rollout->final_values);
    free(rollout->endings);
}

bool evc_ppo_serialize_episodes(evc_ppo_collector *collector, evc_serializer *serializer) {
    for (size_t i = 0; i < collector->group_count; i++) {
        evc_ppo_group *group = &collector->groups[i];
        if (!group->batch->ops->serialize) {
            return false;
        }
        group->batch->ops->serialize(group->batch, serializer);
        if (serializer->loading && !serializer->failed) {
            memset(group->reset_mask, 0, group->size * sizeof(bool));
            evc_serializer_require(serializer, reset_group(collector, group) == EVC_OK);
        }
    }
    return true;
}
