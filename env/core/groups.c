#include "env/core/groups.h"
#include "base/array.h"

static constexpr uint32_t NONE = UINT32_MAX;
static constexpr uint32_t ALL_LANES = (1u << EVC_LANES) - 1;

evc_episode_groups *evc_groups_create(const evc_env *env, size_t first, size_t end) {
    const size_t count = end - first;
    evc_episode_groups *groups =
        evc_allocate_aligned(sizeof *groups + 2 * count * sizeof(uint32_t));
    if (!groups) {
        return nullptr;
    }
    *groups = (evc_episode_groups){.first = first,
                                   .count = count,
                                   .positions = (uint32_t *)(groups + 1),
                                   .pending_resets = (uint32_t *)(groups + 1) + count,
                                   .block_stride = evc_get_max_block_size(env),
                                   .first_free = NONE};
    memset(groups->positions, 0xFF, count * sizeof *groups->positions);
    memset(groups->last_blocks, 0xFF, sizeof groups->last_blocks);
    return groups;
}

void evc_groups_destroy(evc_episode_groups *groups) {
    if (groups) {
        free(groups->blocks);
        free(groups->groups);
    }
    free(groups);
}

/* Each instance has at most one partly filled block, and each block has at least one episode. */
evc_status evc_groups_reserve(evc_episode_groups *groups, const evc_env *env) {
    size_t capacity = groups->count / EVC_LANES + 1 + (size_t)env->info.instance_count;
    for (uint32_t i = 0; i < groups->block_count; i++) {
        capacity += groups->groups[i].lanes != 0;
    }
    capacity = evc_min_size(capacity, groups->count);
    if (capacity <= groups->block_capacity) {
        return EVC_OK;
    }
    evc_block_group *table = realloc(groups->groups, capacity * sizeof *table);
    if (!table) {
        return evc_out_of_memory();
    }
    groups->groups = table;
    char *blocks = aligned_alloc(sizeof(evc_floats), capacity * groups->block_stride);
    if (!blocks) {
        return evc_out_of_memory();
    }
    if (groups->blocks) {
        memcpy(blocks, groups->blocks, groups->block_count * groups->block_stride);
    }
    free(groups->blocks);
    groups->blocks = blocks;
    groups->block_capacity = (uint32_t)capacity;
    return EVC_OK;
}

void evc_groups_retire(evc_episode_groups *groups) {
    groups->retired_count = 0;
    for (uint32_t i = 0; i < groups->block_count; i++) {
        groups->groups[i].is_retired = true;
        groups->retired_count += groups->groups[i].lanes != 0;
    }
    memset(groups->last_blocks, 0xFF, sizeof groups->last_blocks);
}

evc_episode_location evc_groups_locate(const evc_episode_groups *groups, size_t index) {
    const uint32_t position = groups->positions[index - groups->first];
    if (position == NONE) {
        return (evc_episode_location){};
    }
    const evc_block_group *group = &groups->groups[position / EVC_LANES];
    return (evc_episode_location){.env = group->env,
                                  .instance = group->instance,
                                  .block = evc_groups_get_block(groups, position / EVC_LANES),
                                  .lane = (int)(position % EVC_LANES)};
}

static void occupy_lane(evc_episode_groups *groups, uint32_t position, size_t index) {
    evc_block_group *group = &groups->groups[position / EVC_LANES];
    group->lanes |= 1u << position % EVC_LANES;
    group->episodes[position % EVC_LANES] = (uint32_t)index;
    groups->positions[index - groups->first] = position;
}

/* `last_block` is the instance's entry of last_blocks, or null for a retired block. */
static void release_lane(evc_episode_groups *groups, uint32_t position, uint32_t *last_block) {
    const uint32_t block_index = position / EVC_LANES;
    evc_block_group *group = &groups->groups[block_index];
    evc_groups_get_block(groups, block_index)->outcome[position % EVC_LANES] = EVC_LANE_EMPTY;
    group->lanes &= ~(1u << position % EVC_LANES);
    if (group->lanes) {
        return;
    }
    if (last_block) {
        *last_block = group->link;
    } else {
        groups->retired_count--;
    }
    group->link = groups->first_free;
    groups->first_free = block_index;
}

/* An episode from the instance's last block fills the vacated lane. */
static void remove_episode(evc_episode_groups *groups, uint32_t position) {
    const uint32_t block_index = position / EVC_LANES;
    const evc_block_group *group = &groups->groups[block_index];
    if (group->is_retired) {
        release_lane(groups, position, nullptr);
        return;
    }
    uint32_t *last_block = &groups->last_blocks[group->instance_index];
    if (*last_block != block_index) {
        const evc_block_group *last = &groups->groups[*last_block];
        const int lane = __builtin_ctz(last->lanes);
        evc_block_copy_lane(group->instance, evc_groups_get_block(groups, block_index),
                            (int)(position % EVC_LANES), evc_groups_get_block(groups, *last_block),
                            lane);
        occupy_lane(groups, position, last->episodes[lane]);
        position = *last_block * EVC_LANES + (uint32_t)lane;
    }
    release_lane(groups, position, last_block);
}

static void append_block(evc_episode_groups *groups, const evc_env *env, int instance_index) {
    const evc_env *instance = env->instances ? env->instances[instance_index] : env;
    uint32_t block_index = groups->first_free;
    if (block_index == NONE) {
        block_index = groups->block_count++;
    } else {
        groups->first_free = groups->groups[block_index].link;
    }
    groups->groups[block_index] = (evc_block_group){.env = env,
                                                    .instance = instance,
                                                    .instance_index = instance_index,
                                                    .link = groups->last_blocks[instance_index]};
    groups->last_blocks[instance_index] = block_index;
    evc_clear_block(instance, evc_groups_get_block(groups, block_index));
}

evc_episode_location evc_groups_place(evc_episode_groups *groups, const evc_env *env, size_t index,
                                      uint64_t seed) {
    const int instance_index = evc_get_instance_index(env, seed);
    const uint32_t position = groups->positions[index - groups->first];
    if (position != NONE) {
        const evc_block_group *group = &groups->groups[position / EVC_LANES];
        if (!group->is_retired && group->instance_index == instance_index) {
            return evc_groups_locate(groups, index);
        }
        remove_episode(groups, position);
    }
    const uint32_t *last_block = &groups->last_blocks[instance_index];
    if (*last_block == NONE || groups->groups[*last_block].lanes == ALL_LANES) {
        append_block(groups, env, instance_index);
    }
    const uint32_t lane = (uint32_t)__builtin_ctz(~groups->groups[*last_block].lanes);
    occupy_lane(groups, *last_block * EVC_LANES + lane, index);
    return evc_groups_locate(groups, index);
}
