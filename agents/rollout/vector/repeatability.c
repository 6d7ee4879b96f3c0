/* Tests whether a vector environment repeats an episode, given the same seed and actions. */
#include "agents/rollout/vector/lanes.h"
#include "base/hash.h"

#include <evocade/random.h>

static constexpr size_t LANE_COUNT = 2;
static constexpr int MAX_TESTED_STEPS = 200;

static void draw_action(const evc_vector_lanes *lanes, size_t lane, int step) {
    const evc_vector_type *type = lanes->type;
    evc_stream stream = evc_stream_open(lanes->seeds[lane], EVC_FOR_EPISODES, (uint32_t)step, 0);
    void *action = evc_get_lane_action(lanes, lane);
    if (type->action_count) {
        *(int32_t *)action =
            (int32_t)evc_below(evc_stream_next(&stream), (uint32_t)type->action_count);
    }
    for (int i = 0; i < type->control_count; i++) {
        ((float *)action)[i] = evc_between(evc_stream_next(&stream), -1, 1);
    }
}

/* Sets hashes[i] from the observations and rewards of seed i, which lane i ^ `lane_swap` plays. */
static evc_status hash_episodes(evc_vector_lanes *lanes, size_t lane_swap,
                                uint64_t hashes[LANE_COUNT]) {
    const size_t observation_bytes = (size_t)lanes->type->observation_size * sizeof(float);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        evc_request_episode(lanes, i ^ lane_swap, evc_seed_pick(EVC_TRAINING, 0, 0, (uint32_t)i));
    }
    EVC_TRY(evc_reset_all_lanes(lanes));
    for (int step = 0;
         step < MAX_TESTED_STEPS && (lanes->items[0].is_used || lanes->items[1].is_used); step++) {
        EVC_TRY(evc_reset_requested_lanes(lanes, true));
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            uint64_t *hash = &hashes[lane ^ lane_swap];
            if (lanes->items[lane].is_used) {
                *hash =
                    evc_hash_bytes(*hash, evc_get_lane_observation(lanes, lane), observation_bytes);
            }
            draw_action(lanes, lane, step);
        }
        EVC_TRY(evc_step_lanes(lanes));
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            uint64_t *hash = &hashes[lane ^ lane_swap];
            if (lanes->items[lane].is_used) {
                *hash = evc_hash_bytes(*hash, &lanes->results.rewards[lane], sizeof(double));
                lanes->items[lane].is_used = !evc_has_episode_ended(lanes, lane);
            }
        }
    }
    return EVC_OK;
}

evc_status evc_test_repeatability(const evc_vector_type *type, bool *is_repeatable,
                                  uint64_t *episode_hash) {
    uint64_t first_hashes[LANE_COUNT] = {};
    uint64_t second_hashes[LANE_COUNT] = {};
    evc_vector_lanes lanes;
    evc_status status = evc_open_lanes(type, LANE_COUNT, 0, false, &lanes);
    if (status == EVC_OK) {
        status = hash_episodes(&lanes, 0, first_hashes);
    }
    /* Where lanes have their own seeds, an episode must not depend on its lane either. */
    if (status == EVC_OK) {
        status = hash_episodes(&lanes, type->can_seed_lanes, second_hashes);
    }
    evc_close_lanes(&lanes);
    *is_repeatable = memcmp(first_hashes, second_hashes, sizeof first_hashes) == 0;
    *episode_hash = *is_repeatable ? evc_hash_bytes(0, first_hashes, sizeof first_hashes) : 0;
    return status;
}
