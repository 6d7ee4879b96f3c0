/* The game states behind one policy block, for an environment with option ranges. A game steps a
 * whole block with one configuration, so each instance in use has a block of its own, in which its
 * episodes keep their policy's lane. Inference runs once for all of them. */
#pragma once

#include "env/core/block.h"

typedef struct evc_instance_block {
    evc_ints lane_masks;     /* -1 in the occupied lanes, otherwise 0 */
    const evc_env *instance; /* whose states `block` holds, or null */
    evc_block *block;
    uint32_t lanes;
} evc_instance_block;

typedef struct evc_instance_blocks {
    evc_instance_block entries[EVC_LANES];
    uint32_t active_entries; /* a bit mask of those with an occupied lane */
    uint8_t lane_entries[EVC_LANES];
    evc_workspace *scratch;
} evc_instance_blocks;

static inline void evc_free_instance_blocks(evc_instance_blocks *set) {
    if (set) {
        free(set->scratch);
    }
    free(set);
}

/* Returns nullptr if memory runs out. */
static inline evc_instance_blocks *evc_allocate_instance_blocks(const evc_env *env) {
    const size_t stride = evc_get_max_block_size(env);
    evc_instance_blocks *set = evc_allocate_aligned(sizeof *set + EVC_LANES * stride);
    evc_workspace *scratch = set ? evc_allocate_workspace(env) : nullptr;
    if (!scratch) {
        free(set);
        return nullptr;
    }
    set->scratch = scratch;
    for (size_t i = 0; i < EVC_LANES; i++) {
        set->entries[i].block = (evc_block *)((char *)(set + 1) + i * stride);
    }
    return set;
}

static inline void evc_clear_instance_blocks(evc_instance_blocks *set) {
    set->active_entries = 0;
    for (int i = 0; i < EVC_LANES; i++) {
        set->entries[i] = (evc_instance_block){.block = set->entries[i].block};
    }
}

/* Returns the block in which the free lane `lane` now belongs to `instance`. */
static inline evc_block *evc_occupy_instance_lane(evc_instance_blocks *set, const evc_env *instance,
                                                  int lane) {
    int index = 0;
    while (index < EVC_LANES && set->entries[index].instance != instance) {
        index++;
    }
    if (index == EVC_LANES) {
        index = __builtin_ctz(~set->active_entries);
        set->entries[index].instance = instance;
        evc_clear_block(instance, set->entries[index].block);
    }
    evc_instance_block *entry = &set->entries[index];
    entry->lanes |= 1u << lane;
    entry->lane_masks[lane] = -1;
    set->active_entries |= 1u << index;
    set->lane_entries[lane] = (uint8_t)index;
    return entry->block;
}

static inline void evc_release_instance_lane(evc_instance_blocks *set, int lane) {
    evc_instance_block *entry = &set->entries[set->lane_entries[lane]];
    entry->lanes &= ~(1u << lane);
    entry->lane_masks[lane] = 0;
    if (!entry->lanes) {
        set->active_entries &= ~(1u << set->lane_entries[lane]);
    }
}

typedef uint32_t evc_aliased_word [[gnu::may_alias]];

EVC_INLINE void evc_blend_rows(void *destination, const void *source, int row_count,
                               const evc_ints lane_masks) {
    evc_aliased_word *restrict target = __builtin_assume_aligned(destination, sizeof(evc_words));
    const evc_aliased_word *restrict values = __builtin_assume_aligned(source, sizeof(evc_words));
    evc_words masks;
    memcpy(masks, lane_masks, sizeof masks);
    for (int row = 0; row < row_count; row++) {
        EVC_EACH_LANE (lane) {
            target[lane] ^= (target[lane] ^ values[lane]) & masks[lane];
        }
        target += EVC_LANES;
        values += EVC_LANES;
    }
}

/* Fills the occupied lanes of workspace->cells if `is_sparse`, and otherwise of its senses. */
EVC_INLINE void evc_observe_instance_blocks(const evc_instance_blocks *set, bool is_sparse,
                                            evc_workspace *workspace) {
    evc_workspace *output = workspace;
    EVC_EACH_LANE_IN (index, set->active_entries) {
        const evc_instance_block *entry = &set->entries[index];
        const evc_env *env = entry->instance;
        if (is_sparse) {
            evc_block_observe_grid(env, entry->block, entry->lanes, output);
        } else {
            evc_block_observe(env, entry->block, entry->lanes, output);
        }
        if (output == workspace) {
            output = set->scratch;
        } else if (is_sparse) {
            evc_blend_rows(workspace->cells, output->cells, env->layout.cell_row_count,
                           entry->lane_masks);
        } else {
            evc_blend_rows(workspace->senses, output->senses, env->layout.size, entry->lane_masks);
        }
    }
}

EVC_INLINE void evc_step_instance_block(const evc_instance_block *entry, evc_workspace *workspace,
                                        int32_t max_steps) {
    const int32_t own_limit = entry->instance->info.max_steps;
    evc_block_step(entry->instance, entry->block, workspace,
                   own_limit < max_steps ? own_limit : max_steps);
}

/* Like evc_block_step. `max_steps` applies in addition to each instance's own limit. */
EVC_INLINE void evc_step_instance_blocks(const evc_instance_blocks *set, evc_workspace *workspace,
                                         int32_t max_steps) {
    const evc_instance_block *first = &set->entries[__builtin_ctz(set->active_entries)];
    const uint32_t other_entries = set->active_entries & (set->active_entries - 1);
    const int row_count = other_entries ? first->instance->action_row_count : 0;
    evc_turn *turn = &workspace->turn;
    evc_turn *other_turn = &set->scratch->turn;
    evc_floats actions[EVC_MAX_CONTROLS]; /* a step may overwrite those of its turn */
    for (int row = 0; row < row_count; row++) {
        evc_copy_row(actions[row], turn->control[row], EVC_LANES);
    }
    evc_step_instance_block(first, workspace, max_steps);
    EVC_EACH_LANE_IN (index, other_entries) {
        for (int row = 0; row < row_count; row++) {
            evc_copy_row(other_turn->control[row], actions[row], EVC_LANES);
        }
        evc_step_instance_block(&set->entries[index], set->scratch, max_steps);
        /* Both are 0 in the lanes of other instances. */
        EVC_EACH_LANE (lane) {
            turn->reward[lane] = evc_bits_float(evc_float_bits(turn->reward[lane]) |
                                                evc_float_bits(other_turn->reward[lane]));
            turn->outcome[lane] |= other_turn->outcome[lane];
        }
    }
}
