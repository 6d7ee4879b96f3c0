/* The rollout backend of a vector environment: batched inference for its lanes, each of which
 * starts the next episode as soon as one ends. */
#include "agents/policies/policy.h"
#include "agents/rollout/backend.h"
#include "agents/rollout/cpu/input_stage.h"
#include "agents/rollout/vector/lanes.h"
#include "base/array.h"
#include "base/cancellation.h"

static constexpr size_t MAX_LANES = 256;
/* The lanes that idle at the end of a request cost about one episode each. */
static constexpr size_t MIN_EPISODES_PER_LANE = 8;
static constexpr size_t MAX_LANE_PARALLEL_WEIGHTS = 1280;
static constexpr size_t NO_MEMBER = SIZE_MAX;

/* The networks of EVC_LANES consecutive lanes. */
typedef struct inference_block {
    evc_policy *policy;
    evc_input_stage *input_stage;
    evc_floats *inputs, *controls;
    size_t members[EVC_LANES];        /* whose genome each slot holds */
    evc_episode *episodes[EVC_LANES]; /* null in an unused lane */
} inference_block;

typedef struct vector_evaluator {
    evc_evaluator base;
    const evc_vector_type *type;
    evc_vector_lanes lanes;
    evc_lane_use lane_use;

    /* The request in progress. */
    const evc_trial *trial;
    evc_episode *episodes;
    inference_block *blocks;
    size_t block_count;
    void *genome;
    struct member_rank {
        size_t member;
        int32_t steps;
    } *ranking;
    size_t started_count, finished_count;
} vector_evaluator;

/* It depends on the request alone, since it affects the results of a vector with a single seed. */
static size_t select_lane_count(const evc_vector_type *type, const evc_trial *trial) {
    if (type->lane_count) {
        return type->lane_count;
    }
    /* A vector that seeds its lanes is a loop over environments, where an idle lane costs as much
     * as a live one. In other vectors a call costs more than many lanes. */
    size_t count = type->can_seed_lanes && !type->can_skip_lanes ? 8 : 32;
    const size_t episode_count =
        trial->members.count > 1 ? trial->members.count * trial->seed_count : 0;
    const size_t max_count = type->can_seed_lanes && type->can_skip_lanes ? count : MAX_LANES;
    while (count < max_count && 2 * count * MIN_EPISODES_PER_LANE <= episode_count) {
        count *= 2;
    }
    return count;
}

static evc_status open_vector(vector_evaluator *evaluator) {
    const size_t count = select_lane_count(evaluator->type, evaluator->trial);
    if (evaluator->lanes.vector && evaluator->lanes.count == count) {
        return EVC_OK;
    }
    evc_close_lanes(&evaluator->lanes);
    return evc_open_lanes(evaluator->type, count, evaluator->trial->seeds[0], false,
                          &evaluator->lanes);
}

static const evc_policy_kind *select_policy_kind(const evc_network *network) {
    if (network->graph) {
        return EVC_BEST_VARIANT(evc_graph_policy);
    }
    return evc_network_weights(network) <= MAX_LANE_PARALLEL_WEIGHTS && !network->conv
               ? EVC_BEST_VARIANT(evc_lane_parallel_policy)
               : EVC_BEST_VARIANT(evc_neuron_parallel_policy);
}

static evc_status allocate_request(vector_evaluator *evaluator) {
    const evc_network *network = &evaluator->base.network;
    const evc_members *members = &evaluator->trial->members;
    const size_t block_count = (evaluator->lanes.count + EVC_LANES - 1) / EVC_LANES;
    evaluator->blocks = calloc(block_count, sizeof *evaluator->blocks);
    evaluator->genome = evc_allocate_aligned(members->capacity);
    evaluator->ranking = calloc(members->count, sizeof *evaluator->ranking);
    if (!evaluator->blocks || !evaluator->genome || !evaluator->ranking) {
        return evc_out_of_memory();
    }
    const int slot_count = members->count > 1 ? EVC_LANES : 1;
    while (evaluator->block_count < block_count) {
        inference_block *block = &evaluator->blocks[evaluator->block_count++];
        block->policy =
            select_policy_kind(network)->allocate(network, members->capacity, slot_count);
        block->input_stage = evc_allocate_input_stage(network->inputs);
        block->inputs = evc_allocate_aligned((size_t)network->inputs * sizeof(evc_floats));
        block->controls = evc_allocate_aligned((size_t)network->outputs * sizeof(evc_floats));
        if (!block->policy || !block->input_stage || !block->inputs || !block->controls) {
            return evc_out_of_memory();
        }
        for (int slot = 0; slot < EVC_LANES; slot++) {
            block->members[slot] = NO_MEMBER;
        }
    }
    return EVC_OK;
}

static void free_request(vector_evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->block_count; i++) {
        inference_block *block = &evaluator->blocks[i];
        free(block->policy);
        free(block->input_stage);
        free(block->inputs);
        free(block->controls);
    }
    free(evaluator->blocks);
    free(evaluator->genome);
    free(evaluator->ranking);
    *evaluator = (vector_evaluator){.base = evaluator->base,
                                    .type = evaluator->type,
                                    .lanes = evaluator->lanes,
                                    .lane_use = evaluator->lane_use};
}

/* ---- Scheduling ---- */

static int compare_ranks(const void *first_element, const void *second_element) {
    const struct member_rank *first = first_element;
    const struct member_rank *second = second_element;
    if (first->steps != second->steps) {
        return first->steps > second->steps ? -1 : 1;
    }
    return first->member < second->member ? -1 : 1;
}

/* A first episode that is still running counts as the longest. */
static void rank_members(vector_evaluator *evaluator) {
    const evc_trial *trial = evaluator->trial;
    for (size_t member = 0; member < trial->members.count; member++) {
        evaluator->ranking[member] = (struct member_rank){
            .member = member, .steps = evaluator->episodes[member * trial->seed_count].steps};
    }
    for (size_t lane = 0; lane < evaluator->lanes.count; lane++) {
        const evc_episode *episode = evaluator->blocks[lane / EVC_LANES].episodes[lane % EVC_LANES];
        if (episode) {
            const size_t member = (size_t)(episode - evaluator->episodes) / trial->seed_count;
            evaluator->ranking[member].steps = INT32_MAX;
        }
    }
    qsort(evaluator->ranking, trial->members.count, sizeof *evaluator->ranking, compare_ranks);
}

/* Every member plays its first seed, and then the members with the longest episodes play their
 * other seeds first. The request thus ends with short episodes, during which few lanes idle. */
static size_t select_next_episode(vector_evaluator *evaluator) {
    const size_t member_count = evaluator->trial->members.count;
    const size_t seed_count = evaluator->trial->seed_count;
    const size_t position = evaluator->started_count++;
    if (position < member_count) {
        return position * seed_count;
    }
    if (position == member_count) {
        rank_members(evaluator);
    }
    const size_t offset = position - member_count;
    return evaluator->ranking[offset / (seed_count - 1)].member * seed_count + 1 +
           offset % (seed_count - 1);
}

static int get_slot(const inference_block *block, int lane) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every block in use has a policy */
    return block->policy->shares_slots && block->policy->slot_count == 1 ? 0 : lane;
}

static void load_member(vector_evaluator *evaluator, inference_block *block, int slot,
                        size_t member) {
    const evc_trial *trial = evaluator->trial;
    const evc_network *network = &evaluator->base.network;
    const void *genome = trial->members.get(trial->members.source, member, evaluator->genome);
    block->policy->kind->load_genome(block->policy, slot, genome);
    block->members[slot] = member;
    if (network->normalize) {
        evc_load_slot_statistics(block->input_stage, slot,
                                 trial->normalization ? trial->normalization
                                                      : evc_genome_normalization(network, genome));
    }
}

/* Gives the lane the next episode, or marks it as unused. */
static void assign_episode(vector_evaluator *evaluator, size_t index) {
    const evc_trial *trial = evaluator->trial;
    inference_block *block = &evaluator->blocks[index / EVC_LANES];
    const int lane = (int)(index % EVC_LANES);
    const int slot = get_slot(block, lane);
    block->episodes[lane] = nullptr;
    block->policy->slot_lanes[slot] &= ~(1u << lane);
    evaluator->lanes.items[index].is_used = false;
    if (evaluator->started_count == trial->members.count * trial->seed_count) {
        return;
    }
    const size_t episode_index = select_next_episode(evaluator);
    if (block->members[slot] != episode_index / trial->seed_count) {
        load_member(evaluator, block, slot, episode_index / trial->seed_count);
    }
    block->policy->slot_lanes[slot] |= 1u << lane;
    block->episodes[lane] = &evaluator->episodes[episode_index];
    *block->episodes[lane] = (evc_episode){};
    evc_request_episode(&evaluator->lanes, index, trial->seeds[episode_index % trial->seed_count]);
}

/* ---- Stepping ---- */

/* Returns a mask of the lanes whose episode has started. */
static uint32_t gather_observations(vector_evaluator *evaluator, inference_block *block,
                                    size_t first_index) {
    uint32_t live_lanes = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        const size_t index = first_index + (size_t)lane;
        if (!block->episodes[lane] || evaluator->lanes.items[index].needs_reset) {
            continue;
        }
        if (!block->episodes[lane]->steps) {
            block->policy->kind->reset_state(block->policy, lane);
            evc_reset_input_lane(block->input_stage, lane, get_slot(block, lane));
        }
        const float *observation = evc_get_lane_observation(&evaluator->lanes, index);
        for (int i = 0; i < evaluator->type->observation_size; i++) {
            block->inputs[i][lane] = observation[i];
        }
        live_lanes |= 1u << lane;
    }
    return live_lanes;
}

static void select_actions(vector_evaluator *evaluator, size_t block_index) {
    inference_block *block = &evaluator->blocks[block_index];
    const size_t first_index = block_index * EVC_LANES;
    const uint32_t live_lanes = gather_observations(evaluator, block, first_index);
    if (!live_lanes) {
        return;
    }
    if (evaluator->trial->summed_members) {
        evc_sum_inputs(block->input_stage, block->inputs);
    }
    if (evaluator->base.network.normalize) {
        evc_normalize_inputs(block->input_stage, block->inputs);
    }
    evc_ints choices = {};
    block->policy->kind->run_forward(block->policy, block->inputs);
    evc_policy_select_actions(block->policy, choices, block->controls);
    const int control_count = evaluator->type->control_count;
    EVC_EACH_LANE_IN (lane, live_lanes) {
        void *action = evc_get_lane_action(&evaluator->lanes, first_index + lane);
        if (!control_count) {
            *(int32_t *)action = choices[lane];
        }
        for (int i = 0; i < control_count; i++) {
            ((float *)action)[i] = block->controls[i][lane];
        }
    }
}

static void record_step(vector_evaluator *evaluator, size_t index, int max_steps) {
    const evc_trial *trial = evaluator->trial;
    const inference_block *block = &evaluator->blocks[index / EVC_LANES];
    evc_episode *episode = block->episodes[index % EVC_LANES];
    if (!episode || evaluator->lanes.items[index].needs_reset) {
        return;
    }
    episode->reward += evaluator->lanes.results.rewards[index];
    episode->steps++;
    evaluator->lane_use.live_steps++;
    if (episode->steps < max_steps && !evc_has_episode_ended(&evaluator->lanes, index)) {
        return;
    }
    episode->score = episode->reward;
    const size_t episode_index = (size_t)(episode - evaluator->episodes);
    if (episode_index < trial->summed_members * trial->seed_count) {
        double *sums = trial->observation_sums + episode_index * 2 * block->input_stage->inputs;
        evc_copy_input_sums(block->input_stage, (int)(index % EVC_LANES), sums, 1);
    }
    evaluator->finished_count++;
    assign_episode(evaluator, index);
}

static evc_status run_request(vector_evaluator *evaluator) {
    const evc_trial *trial = evaluator->trial;
    evc_vector_lanes *lanes = &evaluator->lanes;
    const int limit = evaluator->type->max_steps;
    const int max_steps =
        trial->max_steps > 0 && trial->max_steps < limit ? trial->max_steps : limit;
    EVC_TRY(open_vector(evaluator));
    EVC_TRY(allocate_request(evaluator));
    memset(lanes->actions, 0, lanes->count * evc_get_vector_action_size(evaluator->type));
    for (size_t index = 0; index < lanes->count; index++) {
        assign_episode(evaluator, index);
    }
    EVC_TRY(evc_reset_all_lanes(lanes));
    while (evaluator->finished_count < trial->members.count * trial->seed_count) {
        EVC_TRY(evc_check_cancellation(evaluator->base.cancel_flag));
        EVC_TRY(evc_reset_requested_lanes(lanes, true));
        for (size_t i = 0; i < evaluator->block_count; i++) {
            select_actions(evaluator, i);
        }
        lanes->step_count = 0;
        EVC_TRY(evc_step_lanes(lanes));
        evaluator->lane_use.lane_steps += lanes->step_count;
        for (size_t index = 0; index < lanes->count; index++) {
            record_step(evaluator, index, max_steps);
        }
    }
    return EVC_OK;
}

static evc_status evaluate_request(evc_evaluator *base, const evc_trial *trial,
                                   evc_episode *episodes) {
    if (!trial->members.count || !trial->seed_count) {
        return EVC_OK;
    }
    vector_evaluator *evaluator = (vector_evaluator *)base;
    evaluator->trial = trial;
    evaluator->episodes = episodes;
    const evc_float_mode mode = evc_enter_default_float_mode();
    const evc_status status = run_request(evaluator);
    evc_restore_float_mode(mode);
    free_request(evaluator);
    return status;
}

static evc_lane_use get_lane_use(const evc_evaluator *base) {
    return ((const vector_evaluator *)base)->lane_use;
}

static void destroy_evaluator(evc_evaluator *base) {
    evc_close_lanes(&((vector_evaluator *)base)->lanes);
    free(base);
}

evc_status evc_vector_evaluator_create(const evc_vector_type *type, const evc_network *network,
                                       evc_evaluator **result) {
    static const evc_rollout_backend backend = {
        .evaluate = evaluate_request, .get_lane_use = get_lane_use, .destroy = destroy_evaluator};
    *result = nullptr;
    EVC_TRY(evc_check_vector_network(type, network));
    vector_evaluator *evaluator = malloc(sizeof *evaluator);
    if (!evaluator) {
        return evc_out_of_memory();
    }
    *evaluator =
        (vector_evaluator){.base = {.backend = &backend, .network = *network}, .type = type};
    *result = &evaluator->base;
    return EVC_OK;
}

evc_status evc_check_vector_network(const evc_vector_type *type, const evc_network *network) {
    const int output_count = type->action_count + type->control_count;
    if (network->inputs != type->observation_size || network->outputs != output_count ||
        network->continuous != (type->control_count > 0)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "the network has %d inputs and %d outputs, and the environment needs %d "
                        "inputs and %d %s",
                        network->inputs, network->outputs, type->observation_size, output_count,
                        type->control_count ? "controls" : "actions");
    }
    return evc_network_check(network, nullptr);
}
