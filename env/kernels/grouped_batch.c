/* The batch step for episodes in groups. It gathers each block's actions and scatters its results.
 */
#include "env/core/kernels.h"
#include "env/kernels/observation_output.h"

static void observe_group(const evc_block_group *group, const evc_block *block, uint32_t lanes,
                          evc_workspace *workspace, evc_observation_array array) {
    const evc_env *env = group->instance;
    if (!array.data || !lanes) {
        return;
    }
    if (env->layout.cell_row_count) {
        evc_block_observe_grid(env, block, lanes, workspace);
        EVC_EACH_LANE_IN (lane, lanes) {
            write_grid_observation(env, workspace, (int)lane, array, group->episodes[lane]);
        }
        return;
    }
    const size_t size = (size_t)env->info.observation_size;
    evc_block_observe(env, block, lanes, workspace);
    EVC_EACH_LANE_IN (lane, lanes) {
        evc_copy_observation(env, workspace, (int)lane,
                             (float *)array.data + group->episodes[lane] * size);
    }
}

void EVC_VARIANT(evc_observe_groups)(const evc_batch *batch, size_t partition,
                                     evc_observation_array observations) {
    const evc_episode_groups *groups = batch->groups[partition];
    for (uint32_t i = 0; observations.data && i < groups->block_count; i++) {
        observe_group(&groups->groups[i], evc_groups_get_block(groups, i), groups->groups[i].lanes,
                      batch->workspaces[partition], observations);
    }
}

static void gather_actions(const evc_block_group *group, const void *actions, evc_turn *turn) {
    const size_t row_count = (size_t)group->instance->action_row_count;
    alignas(64) char gathered[EVC_MAX_CONTROLS * sizeof(evc_words)] = {};
    EVC_EACH_LANE_IN (lane, group->lanes) {
        for (size_t row = 0; row < row_count; row++) {
            memcpy(gathered + (lane * row_count + row) * sizeof(uint32_t),
                   (const uint32_t *)actions + group->episodes[lane] * row_count + row,
                   sizeof(uint32_t));
        }
    }
    evc_load_actions(group->instance, gathered, 0, EVC_LANES, turn);
}

static void scatter_results(const evc_block_group *group, const evc_block *block,
                            const evc_turn *turn, const evc_results *results) {
    EVC_EACH_LANE_IN (lane, group->lanes) {
        const uint32_t index = group->episodes[lane];
        const int32_t outcome = turn->outcome[lane];
        if (results->rewards) {
            results->rewards[index] = turn->reward[lane];
        }
        if (results->terminated) {
            results->terminated[index] = outcome == EVC_LOST || outcome == EVC_WON;
        }
        if (results->truncated) {
            results->truncated[index] = outcome == EVC_OUT_OF_TIME;
        }
        if (outcome != EVC_PLAYING && results->endings) {
            evc_block_get_standing(group->instance, block, (int)lane, &results->endings[index]);
        }
    }
}

/* Returns the mask of the lanes to reset. */
static uint32_t step_group(const evc_batch *batch, const evc_block_group *group, evc_block *block,
                           evc_workspace *workspace, const void *actions,
                           const evc_results *results) {
    const uint32_t previously_ended = evc_lane_mask(block->outcome) & group->lanes;
    gather_actions(group, actions, &workspace->turn);
    evc_block_step(group->instance, block, workspace, group->instance->info.max_steps);
    scatter_results(group, block, &workspace->turn, results);
    const uint32_t ended = evc_lane_mask(workspace->turn.outcome);
    observe_group(group, block, ended, workspace,
                  (evc_observation_array){.data = results->final_observations});
    observe_group(
        group, block, ended, workspace,
        (evc_observation_array){.data = results->native_final_observations, .is_native = true});
    return previously_ended | (batch->autoreset == EVC_AUTORESET_SAME_STEP ? ended : 0);
}

void EVC_VARIANT(evc_step_groups)(const evc_batch *batch, size_t partition, const void *actions,
                                  const evc_results *results) {
    const evc_episode_groups *groups = batch->groups[partition];
    size_t reset_count = 0;
    for (uint32_t i = 0; i < groups->block_count; i++) {
        const evc_block_group *group = &groups->groups[i];
        if (!group->lanes) {
            continue;
        }
        const uint32_t to_reset = step_group(batch, group, evc_groups_get_block(groups, i),
                                             batch->workspaces[partition], actions, results);
        EVC_EACH_LANE_IN (lane, to_reset) {
            groups->pending_resets[reset_count++] = group->episodes[lane];
        }
    }
    for (size_t i = 0; i < reset_count; i++) {
        evc_batch_reset_episode(batch, groups->pending_resets[i], nullptr);
    }
    EVC_VARIANT(evc_observe_groups)(batch, partition,
                                    (evc_observation_array){.data = results->observations});
    EVC_VARIANT(evc_observe_groups)(
        batch, partition,
        (evc_observation_array){.data = results->native_observations, .is_native = true});
}
