/* A vector environment as a task batch, whose episodes restart in the step that ends them. A vector
 * that has only next-step autoreset cannot do that, so its reset step begins the next episode. */
#include "agents/rollout/vector/lanes.h"
#include "base/buffer.h"

typedef struct batch_episode {
    uint32_t steps;
    double total_reward;
    evc_buffer actions; /* if the batch is replayable */
} batch_episode;

typedef struct vector_batch {
    evc_task_batch base;
    const evc_vector_type *type;
    evc_vector_lanes lanes; /* opened by the first reset, whose seed it needs */
    size_t size;
    batch_episode episodes[];
} vector_batch;

static size_t get_observation_bytes(const vector_batch *batch) {
    return (size_t)batch->type->observation_size * sizeof(float);
}

static void request_episode(vector_batch *batch, size_t index, uint64_t seed) {
    batch_episode *episode = &batch->episodes[index];
    episode->steps = 0;
    episode->total_reward = 0;
    episode->actions.size = 0;
    evc_request_episode(&batch->lanes, index, seed);
}

static evc_status reset_batch(evc_task_batch *base, const uint64_t *seeds, const bool *mask,
                              float *observations) {
    vector_batch *batch = (vector_batch *)base;
    evc_vector_lanes *lanes = &batch->lanes;
    const bool is_first = !lanes->vector;
    if (is_first) {
        evc_close_lanes(lanes);
        EVC_TRY(evc_open_lanes(batch->type, batch->size, seeds ? seeds[0] : 0, false, lanes));
    }
    for (size_t i = 0; i < batch->size; i++) {
        if (!mask || mask[i]) {
            request_episode(batch, i, seeds ? seeds[i] : evc_seed_next(lanes->seeds[i]));
        }
    }
    EVC_TRY(is_first ? evc_reset_all_lanes(lanes) : evc_reset_requested_lanes(lanes, false));
    memcpy(observations, lanes->results.observations, batch->size * get_observation_bytes(batch));
    return EVC_OK;
}

static evc_status record_step(vector_batch *batch, size_t index, const evc_results *results) {
    const evc_vector_lanes *lanes = &batch->lanes;
    batch_episode *episode = &batch->episodes[index];
    episode->steps++;
    episode->total_reward += lanes->results.rewards[index];
    if (batch->base.ops->serialize) {
        EVC_TRY(evc_buffer_append(&episode->actions, evc_get_lane_action(lanes, index),
                                  evc_get_vector_action_size(batch->type)));
    }
    const bool is_at_limit =
        batch->type->can_reset_lanes && episode->steps >= (uint32_t)batch->type->max_steps;
    const bool terminated = lanes->results.terminated[index];
    const bool truncated = !terminated && (lanes->results.truncated[index] || is_at_limit);
    results->rewards[index] = (float)lanes->results.rewards[index];
    results->terminated[index] = terminated;
    results->truncated[index] = truncated;
    if (truncated) {
        const bool was_reset = lanes->items[index].phase == EVC_PHASE_INITIAL;
        const float *observations =
            was_reset ? lanes->results.final_observations : lanes->results.observations;
        const size_t offset = index * (size_t)batch->type->observation_size;
        memcpy(results->final_observations + offset, observations + offset,
               get_observation_bytes(batch));
    }
    if (terminated || truncated) {
        results->endings[index] = (evc_standing){.seed = lanes->seeds[index],
                                                 .score = episode->total_reward,
                                                 .steps = (int32_t)episode->steps};
        request_episode(batch, index, evc_seed_next(lanes->seeds[index]));
    }
    return EVC_OK;
}

/* Requires every float array of `results`, and writes final observations for truncations only. */
static evc_status step_batch(evc_task_batch *base, const void *actions,
                             const evc_results *results) {
    vector_batch *batch = (vector_batch *)base;
    evc_vector_lanes *lanes = &batch->lanes;
    memcpy(lanes->actions, actions, batch->size * evc_get_vector_action_size(batch->type));
    EVC_TRY(evc_step_lanes(lanes));
    for (size_t i = 0; i < batch->size; i++) {
        EVC_TRY(record_step(batch, i, results));
    }
    EVC_TRY(evc_reset_requested_lanes(lanes, false));
    memcpy(results->observations, lanes->results.observations,
           batch->size * get_observation_bytes(batch));
    return EVC_OK;
}

static void destroy_batch(evc_task_batch *base) {
    vector_batch *batch = (vector_batch *)base;
    for (size_t i = 0; i < batch->size; i++) {
        evc_buffer_free(&batch->episodes[i].actions);
    }
    evc_close_lanes(&batch->lanes);
    free(batch);
}

/* Replays the step of each episode that has `remaining_steps` left. */
static evc_status replay_step(vector_batch *batch, uint32_t remaining_steps) {
    evc_vector_lanes *lanes = &batch->lanes;
    const size_t action_size = evc_get_vector_action_size(batch->type);
    for (size_t i = 0; i < batch->size; i++) {
        const batch_episode *episode = &batch->episodes[i];
        if (lanes->items[i].is_used) {
            const size_t offset = (episode->steps - remaining_steps) * action_size;
            memcpy(evc_get_lane_action(lanes, i), (char *)episode->actions.items + offset,
                   action_size);
        }
    }
    EVC_TRY(evc_step_lanes(lanes));
    for (size_t i = 0; i < batch->size; i++) {
        if (!lanes->items[i].is_used) {
            continue;
        }
        if (evc_has_episode_ended(lanes, i)) {
            return evc_fail(EVC_BAD_DATA, "the saved episode of lane %zu ended early", i);
        }
        batch->episodes[i].total_reward += lanes->results.rewards[i];
    }
    return EVC_OK;
}

/* Shorter episodes start later, so that all reach their saved step together. */
static evc_status replay_episodes(vector_batch *batch) {
    evc_vector_lanes *lanes = &batch->lanes;
    uint32_t remaining_steps = 0;
    for (size_t i = 0; i < batch->size; i++) {
        lanes->items[i].is_used = false;
        batch->episodes[i].total_reward = 0;
        if (batch->episodes[i].steps > remaining_steps) {
            remaining_steps = batch->episodes[i].steps;
        }
    }
    for (;; remaining_steps--) {
        for (size_t i = 0; i < batch->size; i++) {
            if (batch->episodes[i].steps == remaining_steps) {
                evc_request_episode(lanes, i, lanes->seeds[i]);
            }
        }
        EVC_TRY(evc_reset_requested_lanes(lanes, false));
        if (!remaining_steps) {
            return EVC_OK;
        }
        EVC_TRY(replay_step(batch, remaining_steps));
    }
}

static void serialize_actions(const evc_vector_type *type, batch_episode *episode,
                              evc_serializer *serializer) {
    const size_t size = episode->steps * evc_get_vector_action_size(type);
    if (serializer->loading &&
        !evc_serializer_require(serializer,
                                size <= serializer->size &&
                                    evc_buffer_resize(&episode->actions, size) == EVC_OK)) {
        return;
    }
    if (type->control_count && size) {
        evc_serialize_floats(serializer, episode->actions.items, size / sizeof(float), -1, 1);
    }
    for (uint32_t i = 0; type->action_count && i < episode->steps; i++) {
        evc_serialize_count(serializer, (uint32_t *)episode->actions.items + i,
                            (size_t)type->action_count - 1);
    }
}

static void serialize_batch(evc_task_batch *base, evc_serializer *serializer) {
    vector_batch *batch = (vector_batch *)base;
    for (size_t i = 0; i < batch->size; i++) {
        evc_serialize_bytes(serializer, &batch->lanes.seeds[i], sizeof(uint64_t));
        evc_serialize_count(serializer, &batch->episodes[i].steps, (size_t)batch->type->max_steps);
        serialize_actions(batch->type, &batch->episodes[i], serializer);
    }
    if (serializer->loading && !serializer->failed) {
        evc_serializer_require(serializer, replay_episodes(batch) == EVC_OK);
    }
}

evc_status evc_vector_batch_open(const evc_vector_type *type, size_t size, bool is_replayable,
                                 evc_task_batch **result) {
    static const evc_task_batch_ops ops = {
        .reset = reset_batch, .step = step_batch, .destroy = destroy_batch};
    static const evc_task_batch_ops replayable_ops = {.reset = reset_batch,
                                                      .step = step_batch,
                                                      .destroy = destroy_batch,
                                                      .serialize = serialize_batch};
    *result = nullptr;
    vector_batch *batch = calloc(1, sizeof *batch + size * sizeof *batch->episodes);
    if (!batch) {
        return evc_out_of_memory();
    }
    *batch = (vector_batch){
        .base.ops = is_replayable ? &replayable_ops : &ops, .type = type, .size = size};
    *result = &batch->base;
    return EVC_OK;
}
