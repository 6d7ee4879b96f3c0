/* Where a batch keeps its episodes: in index order while they all have the same options, and
 * otherwise in groups. */
#include "env/core/batch.h"

static evc_episode_groups *find_groups(const evc_batch *batch, size_t index) {
    size_t partition = batch->partition_count - 1;
    while (batch->groups[partition]->first > index) {
        partition--;
    }
    return batch->groups[partition];
}

static evc_episode_location locate_in_order(const evc_batch *batch, size_t index) {
    return (evc_episode_location){.env = batch->env,
                                  .instance = batch->env,
                                  .block = evc_batch_get_block(batch, index),
                                  .lane = (int)(index % EVC_LANES)};
}

evc_episode_location evc_batch_locate(const evc_batch *batch, size_t index) {
    if (!batch->groups) {
        return locate_in_order(batch, index);
    }
    const evc_episode_location location = evc_groups_locate(find_groups(batch, index), index);
    if (location.block) {
        return location;
    }
    return (evc_episode_location){
        .env = batch->env, .instance = batch->env, .block = batch->env->empty_block};
}

evc_episode_location evc_batch_place(const evc_batch *batch, size_t index, uint64_t seed) {
    return batch->groups ? evc_groups_place(find_groups(batch, index), batch->env, index, seed)
                         : locate_in_order(batch, index);
}

void evc_batch_free_groups(evc_batch *batch) {
    for (size_t i = 0; batch->groups && i < batch->partition_count; i++) {
        evc_groups_destroy(batch->groups[i]);
    }
    free(batch->groups);
    batch->groups = nullptr;
}

static evc_status allocate_groups(evc_batch *batch) {
    batch->groups = calloc(batch->partition_count, sizeof(evc_episode_groups *));
    if (!batch->groups) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < batch->partition_count; i++) {
        batch->groups[i] = evc_groups_create(batch->env, evc_get_partition_start(batch, i),
                                             evc_get_partition_start(batch, i + 1));
        if (!batch->groups[i]) {
            return evc_out_of_memory();
        }
        EVC_TRY(evc_groups_reserve(batch->groups[i], batch->env));
    }
    return EVC_OK;
}

evc_status evc_batch_group_episodes(evc_batch *batch) {
    const evc_status status = allocate_groups(batch);
    if (status != EVC_OK) {
        evc_batch_free_groups(batch);
        return status;
    }
    for (size_t index = 0; batch->blocks && index < batch->size; index++) {
        const evc_episode_location source = locate_in_order(batch, index);
        if (source.block->outcome[source.lane] != EVC_LANE_EMPTY) {
            const evc_episode_location target = evc_batch_place(batch, index, 0);
            evc_block_copy_lane(batch->env, target.block, target.lane, source.block, source.lane);
        }
    }
    return EVC_OK;
}

void evc_batch_ungroup_if_uniform(evc_batch *batch) {
    if (!batch->groups || batch->env->instances) {
        return;
    }
    for (size_t i = 0; i < batch->partition_count; i++) {
        if (batch->groups[i]->retired_count) {
            return;
        }
    }
    for (size_t index = 0; index < batch->size; index++) {
        const evc_episode_location source = evc_batch_locate(batch, index);
        const evc_episode_location target = locate_in_order(batch, index);
        evc_block_copy_lane(batch->env, target.block, target.lane, source.block, source.lane);
    }
    evc_batch_free_groups(batch);
}

evc_status evc_batch_set_env(evc_batch *batch, const evc_env *env) {
    if (env == batch->env) {
        return EVC_OK;
    }
    EVC_TRY(evc_check_same_spaces(batch->env, env));
    if (!batch->groups) {
        EVC_TRY(evc_batch_group_episodes(batch));
    }
    for (size_t i = 0; i < batch->partition_count; i++) {
        EVC_TRY(evc_groups_reserve(batch->groups[i], env));
    }
    /* These are allocated now, so that no step allocates. */
    evc_block *blocks = nullptr;
    if (!env->instances) {
        blocks = evc_allocate_blocks(env, (batch->size + EVC_LANES - 1) / EVC_LANES);
        if (!blocks) {
            return evc_out_of_memory();
        }
    }
    free(batch->blocks);
    batch->blocks = blocks;
    batch->env = env;
    for (size_t i = 0; i < batch->partition_count; i++) {
        evc_groups_retire(batch->groups[i]);
    }
    evc_batch_ungroup_if_uniform(batch);
    return EVC_OK;
}

evc_status evc_batch_get_env(const evc_batch *batch, size_t index, const evc_env **env) {
    EVC_TRY(evc_batch_check_index(batch, index, false));
    *env = evc_batch_locate(batch, index).env;
    return EVC_OK;
}
