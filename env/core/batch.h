/* The batch struct and its internal functions. */
#pragma once

#include "env/core/groups.h"
#include "env/core/seeds.h"

struct evc_batch {
    const evc_env *env; /* of later episodes */
    size_t size;
    evc_autoreset autoreset;
    bool all_started;            /* true once every episode is known to have been reset */
    uint32_t level_count;        /* of the pool of autoreset seeds, or 0 */
    evc_block *blocks;           /* the episodes in index order, unless there are `groups` */
    evc_episode_groups **groups; /* by partition; null while all episodes have the same options */
    evc_pool *pool;
    size_t partition_count; /* ranges of episodes, each run by one thread */
    evc_workspace *workspaces[];
};

EVC_INLINE evc_block *evc_batch_get_block(const evc_batch *batch, size_t index) {
    return evc_get_block(batch->env, batch->blocks, index / EVC_LANES);
}

/* Returns the lane mask of episodes first..end - 1 in the block that starts at episode `first`. */
EVC_INLINE uint32_t evc_get_range_mask(size_t first, size_t end) {
    return end - first < EVC_LANES ? (1u << (end - first)) - 1 : (1u << EVC_LANES) - 1;
}

EVC_INLINE uint64_t evc_get_autoreset_seed(const evc_batch *batch, uint64_t seed) {
    if (!batch->level_count) {
        return evc_get_next_seed(seed);
    }
    return evc_copy_level_set_bits(seed, ((uint64_t)(uint32_t)seed + 1) % batch->level_count);
}

/* Returns the first episode of `partition`, or the batch size for partition_count. */
size_t evc_get_partition_start(const evc_batch *batch, size_t partition);

/* Starts level `*seed`, or the autoreset's level if `seed` is null. */
void evc_batch_reset_episode(const evc_batch *batch, size_t index, const uint64_t *seed);

/* ---- placement.c ---- */

/* An episode that has not started has a lane whose outcome is EVC_LANE_EMPTY. */
evc_episode_location evc_batch_locate(const evc_batch *batch, size_t index);
/* Returns the lane to fill with level `seed` of batch->env. Other episodes may move. */
evc_episode_location evc_batch_place(const evc_batch *batch, size_t index, uint64_t seed);
/* Moves the episodes, if any, from `blocks` into new groups. */
evc_status evc_batch_group_episodes(evc_batch *batch);
/* Moves them back once they all have the same options. */
void evc_batch_ungroup_if_uniform(evc_batch *batch);
void evc_batch_free_groups(evc_batch *batch);

/* ---- Validation ---- */

/* Fails if `index` is out of range or, with `must_be_started`, if that episode has never been
 * reset. */
evc_status evc_batch_check_index(const evc_batch *batch, size_t index, bool must_be_started);

/* Validates the actions of `count` episodes. The error names the first invalid one. */
evc_status evc_check_actions(const evc_env *env, const void *actions, size_t count);
