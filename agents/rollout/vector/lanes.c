#include "agents/rollout/vector/lanes.h"

#include <stdlib.h>

evc_status evc_open_lanes(const evc_vector_type *type, size_t count, uint64_t seed, bool renders,
                          evc_vector_lanes *lanes) {
    const size_t observation_bytes = (size_t)type->observation_size * sizeof(float);
    *lanes = (evc_vector_lanes){
        .type = type,
        .count = count,
        .items = calloc(count, sizeof *lanes->items),
        .seeds = calloc(count, sizeof *lanes->seeds),
        .indices = calloc(count, sizeof *lanes->indices),
        .actions = calloc(count, evc_get_vector_action_size(type)),
        .results = {.observations = calloc(count, observation_bytes),
                    .rewards = calloc(count, sizeof(double)),
                    .terminated = calloc(count, sizeof(bool)),
                    .truncated = calloc(count, sizeof(bool)),
                    .final_observations = calloc(count, observation_bytes)},
    };
    const evc_vector_results *results = &lanes->results;
    if (!lanes->items || !lanes->seeds || !lanes->indices || !lanes->actions ||
        !results->observations || !results->rewards || !results->terminated ||
        !results->truncated || !results->final_observations) {
        return evc_out_of_memory();
    }
    return type->ops->open(type, count, seed, renders, &lanes->vector);
}

void evc_close_lanes(evc_vector_lanes *lanes) {
    if (lanes->vector) {
        lanes->type->ops->close(lanes->vector);
    }
    free(lanes->items);
    free(lanes->seeds);
    free(lanes->indices);
    free(lanes->actions);
    free(lanes->results.observations);
    free(lanes->results.rewards);
    free(lanes->results.terminated);
    free(lanes->results.truncated);
    free(lanes->results.final_observations);
    *lanes = (evc_vector_lanes){};
}

void evc_request_episode(evc_vector_lanes *lanes, size_t lane, uint64_t seed) {
    lanes->items[lane].is_used = true;
    lanes->items[lane].needs_reset = true;
    lanes->seeds[lane] = seed;
}

static evc_status reset_listed_lanes(evc_vector_lanes *lanes, size_t count, bool is_seeded) {
    for (size_t i = 0; i < count; i++) {
        evc_vector_lane *lane = &lanes->items[lanes->indices[i]];
        lane->phase = EVC_PHASE_INITIAL;
        lane->needs_reset = false;
    }
    const evc_lane_list list = {.indices = lanes->indices, .count = count};
    return lanes->type->ops->reset(lanes->vector, list, is_seeded ? lanes->seeds : nullptr,
                                   lanes->results.observations);
}

static evc_status reset_vector(evc_vector_lanes *lanes, bool is_seeded) {
    for (size_t i = 0; i < lanes->count; i++) {
        lanes->indices[i] = (int32_t)i;
    }
    return reset_listed_lanes(lanes, lanes->count, is_seeded);
}

evc_status evc_reset_all_lanes(evc_vector_lanes *lanes) {
    return reset_vector(lanes, true);
}

static bool is_reset_due(const evc_vector_type *type, const evc_vector_lane *lane,
                         bool prefers_autoreset) {
    const bool has_ended = lane->phase == EVC_PHASE_ENDED;
    if (!lane->is_used) {
        /* It is still stepped, which is an error after its episode's end. */
        return has_ended && type->autoreset == EVC_AUTORESET_DISABLED && !type->can_skip_lanes;
    }
    const bool awaits_autoreset = prefers_autoreset && !type->can_seed_lanes && has_ended &&
                                  type->autoreset == EVC_AUTORESET_NEXT_STEP;
    return lane->needs_reset && type->can_reset_lanes && !awaits_autoreset;
}

evc_status evc_reset_requested_lanes(evc_vector_lanes *lanes, bool prefers_autoreset) {
    const evc_vector_type *type = lanes->type;
    size_t count = 0;
    bool is_any_running = false;
    bool is_any_waiting = false;
    for (size_t i = 0; i < lanes->count; i++) {
        evc_vector_lane *lane = &lanes->items[i];
        if (!type->can_seed_lanes && lane->phase == EVC_PHASE_INITIAL) {
            lane->needs_reset = false;
        }
        if (is_reset_due(type, lane, prefers_autoreset)) {
            lanes->indices[count++] = (int32_t)i;
        }
        is_any_running |= lane->is_used && !lane->needs_reset;
        is_any_waiting |= lane->is_used && lane->needs_reset;
    }
    /* An episode that was cut at a step limit might never reach its autoreset. */
    if (!type->can_reset_lanes && is_any_waiting && !is_any_running) {
        return reset_vector(lanes, false);
    }
    return count ? reset_listed_lanes(lanes, count, type->can_seed_lanes) : EVC_OK;
}

evc_status evc_step_lanes(evc_vector_lanes *lanes) {
    const evc_vector_type *type = lanes->type;
    size_t count = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        if (lanes->items[i].is_used || !type->can_skip_lanes) {
            lanes->indices[count++] = (int32_t)i;
        }
    }
    const evc_lane_list list = {.indices = lanes->indices, .count = count};
    EVC_TRY(type->ops->step(lanes->vector, list, lanes->actions, &lanes->results));
    lanes->step_count += count;
    const evc_lane_phase final_phase =
        type->autoreset == EVC_AUTORESET_SAME_STEP ? EVC_PHASE_INITIAL : EVC_PHASE_ENDED;
    for (size_t i = 0; i < count; i++) {
        const size_t index = (size_t)lanes->indices[i];
        evc_vector_lane *lane = &lanes->items[index];
        if (lane->phase == EVC_PHASE_ENDED) {
            lane->phase = EVC_PHASE_INITIAL;
        } else {
            lane->phase = evc_has_episode_ended(lanes, index) ? final_phase : EVC_PHASE_RUNNING;
        }
    }
    return EVC_OK;
}
