/* The layout of a batch whose episodes differ in their options. A game steps a whole block with one
 * configuration, so each block holds episodes of one instance, and an episode changes lanes when it
 * is reset. The blocks of an instance are kept full, except for the last. */
#pragma once

#include "env/core/block.h"
#include "env/core/ranges.h"

/* Where an episode's state is. */
typedef struct evc_episode_location {
    const evc_env *env;      /* in which the episode started */
    const evc_env *instance; /* of `env`, for the episode's seed */
    evc_block *block;
    int lane;
} evc_episode_location;

typedef struct evc_block_group {
    const evc_env *env, *instance;
    int instance_index;
    uint32_t lanes; /* the occupied ones; 0 for a free block */
    /* The previous block of the same instance, or the next free block. */
    uint32_t link;
    bool is_retired;              /* it accepts no new episode */
    uint32_t episodes[EVC_LANES]; /* by lane, as indices into the batch */
} evc_block_group;

/* The episodes of one partition of a batch. */
typedef struct evc_episode_groups {
    size_t first, count;      /* of the episodes */
    uint32_t *positions;      /* of each episode: block index * EVC_LANES + lane */
    uint32_t *pending_resets; /* scratch memory of a step */
    char *blocks;
    evc_block_group *groups; /* by block */
    size_t block_stride;
    uint32_t block_capacity, block_count; /* block_count includes free blocks */
    uint32_t retired_count, first_free;
    uint32_t last_blocks[EVC_MAX_INSTANCES]; /* by instance index */
} evc_episode_groups;

/* Returns groups with no blocks for episodes first..end - 1, or nullptr. */
evc_episode_groups *evc_groups_create(const evc_env *env, size_t first, size_t end);
void evc_groups_destroy(evc_episode_groups *groups);

/* Allocates the blocks that any later episodes of `env` need. It changes no episode. */
evc_status evc_groups_reserve(evc_episode_groups *groups, const evc_env *env);
/* Retires every block. It must precede the placement of episodes of another environment. */
void evc_groups_retire(evc_episode_groups *groups);

/* Removes the episode from its lane, which may move one other, and assigns it a lane for level
 * `seed` of `env`. The caller then fills that lane. */
evc_episode_location evc_groups_place(evc_episode_groups *groups, const evc_env *env, size_t index,
                                      uint64_t seed);
/* The location has a null block if the episode has never been placed. */
evc_episode_location evc_groups_locate(const evc_episode_groups *groups, size_t index);

EVC_INLINE evc_block *evc_groups_get_block(const evc_episode_groups *groups, uint32_t block_index) {
    return (evc_block *)(groups->blocks + block_index * groups->block_stride);
}
