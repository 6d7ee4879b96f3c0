/* A block of EVC_LANES episodes, and the host's logic around the game's step: step limit, frame
 * skipping and sticky actions. Batches, playback and rollouts all use these functions. They are
 * inline so that each kernel compiles them for its instruction set. */
#pragma once

#include "env/core/env.h"
#include "env/core/sticky.h"
#include "env/observation/cells.h"

/* The outcome of a lane that holds no episode. */
enum { EVC_LANE_EMPTY = EVC_OUT_OF_TIME + 1 };

/* The block header. The game's state follows it in memory; then, if sticky > 0, the rows of the
 * last action; then, with observation=rays, the game's ray cache. */
typedef struct evc_block {
    evc_ints steps, outcome;
    evc_words seed_low, seed_high;
} evc_block;

/* Per-thread scratch memory for stepping and observing blocks. */
typedef struct evc_workspace {
    evc_turn turn;
    evc_floats *senses;      /* the observation's rows */
    evc_floats *game_senses; /* the game's output, if the observation layout differs from it */
    evc_words *cells;        /* the packed grid: layout.cell_row_count rows */
    evc_block *saved_lanes;  /* final states of lanes that end during frame skipping */
} evc_workspace;

/* Each returns one allocation to release with free, or nullptr. Every lane of the blocks is
 * EVC_LANE_EMPTY, with a state that is safe to step. */
evc_workspace *evc_allocate_workspace(const evc_env *env);
evc_block *evc_allocate_blocks(const evc_env *env, size_t count);

/* Returns the value of env->empty_block, or nullptr. */
evc_block *evc_create_empty_block(const evc_env *env);
/* Returns a size that holds a block of any environment with the same game and observation. */
size_t evc_get_max_block_size(const evc_env *env);

static inline void evc_clear_block(const evc_env *env, evc_block *block) {
    memcpy(block, env->empty_block, env->block_size);
}

/* Fills workspace->senses for a layout that drops senses or adds rays. */
void evc_block_observe_selected(const evc_env *env, const evc_block *block, uint32_t lanes,
                                evc_workspace *workspace);
void evc_block_build_scene(const evc_env *env, const evc_block *block, int lane, evc_scene *scene);

EVC_INLINE void *evc_block_get_state(const evc_block *block) {
    return (void *)(block + 1);
}

EVC_INLINE evc_block *evc_get_block(const evc_env *env, const evc_block *blocks, size_t index) {
    return (evc_block *)((char *)blocks + index * env->block_size);
}

EVC_INLINE size_t evc_count_block_rows(const evc_env *env) {
    return env->block_row_count;
}

EVC_INLINE uint64_t evc_block_get_seed(const evc_block *block, int lane) {
    return (uint64_t)block->seed_high[lane] << 32 | block->seed_low[lane];
}

/* Returns the address of the 32-bit value of `lane` in `row`. */
EVC_INLINE char *evc_block_get_cell(const evc_block *block, size_t row, int lane) {
    return (char *)block + row * sizeof(evc_words) + (size_t)lane * sizeof(uint32_t);
}

EVC_INLINE void evc_block_copy_lane(const evc_env *env, evc_block *destination,
                                    int destination_lane, const evc_block *source,
                                    int source_lane) {
    for (size_t row = 0, row_count = evc_count_block_rows(env); row < row_count; row++) {
        memmove(evc_block_get_cell(destination, row, destination_lane),
                evc_block_get_cell(source, row, source_lane), 4);
    }
}

EVC_INLINE double evc_block_get_variable(const evc_block *block, int lane,
                                         const evc_variable *variable) {
    const char *row = (const char *)evc_block_get_state(block) + variable->offset;
    if (variable->type == EVC_FLOAT) {
        return ((const float *)row)[lane];
    }
    return ((const int32_t *)row)[lane];
}

EVC_INLINE bool evc_is_success(const evc_env *env, int32_t outcome) {
    return outcome == EVC_WON || (outcome == EVC_OUT_OF_TIME && env->game->survival);
}

EVC_INLINE void evc_block_get_standing(const evc_env *env, const evc_block *block, int lane,
                                       evc_standing *standing) {
    *standing = (evc_standing){.seed = evc_block_get_seed(block, lane),
                               .score = evc_block_get_variable(block, lane, env->score),
                               .steps = block->steps[lane],
                               .outcome = (evc_outcome)block->outcome[lane],
                               .success = evc_is_success(env, block->outcome[lane])};
}

EVC_INLINE evc_words *evc_block_get_last_action(const evc_env *env, const evc_block *block) {
    return (evc_words *)((char *)evc_block_get_state(block) + env->game->state_size);
}

EVC_INLINE void evc_block_reset(const evc_env *env, evc_block *block, int lane, uint64_t seed) {
    block->steps[lane] = 0;
    block->outcome[lane] = EVC_PLAYING;
    block->seed_low[lane] = (uint32_t)seed;
    block->seed_high[lane] = (uint32_t)(seed >> 32);
    if (env->prepares_actions && env->common->sticky > 0) {
        for (int row = 0; row < env->action_row_count; row++) {
            evc_block_get_last_action(env, block)[row][lane] = 0;
        }
    }
    env->game->reset(env->config, evc_block_get_state(block), lane, seed);
}

/* Replaces action `row` of `turn` with the previous one in the lanes where `repeats` is -1. It is 0
 * in the others. */
EVC_INLINE void evc_repeat_actions(const evc_env *env, evc_block *block, int row,
                                   const evc_ints repeats, evc_turn *turn) {
    uint32_t *last = evc_block_get_last_action(env, block)[row];
    evc_words actions;
    evc_copy_row(actions, turn->control[row], EVC_LANES);
    EVC_EACH_LANE (lane) {
        actions[lane] ^= (last[lane] ^ actions[lane]) & (uint32_t)repeats[lane];
    }
    evc_copy_row(last, actions, EVC_LANES);
    evc_copy_row(turn->control[row], actions, EVC_LANES);
}

/* Turns indices into the environment's action set into the game's own. */
EVC_INLINE void evc_map_actions(const evc_env *env, evc_turn *turn) {
    if (env->maps_actions) {
        for (int lane = 0; lane < EVC_LANES; lane++) {
            turn->action[lane] = env->action_map[turn->action[lane]];
        }
    }
}

/* Draws which lanes repeat their action, by default never in an episode's first step, and resolves
 * the actions. */
[[gnu::noinline, maybe_unused]] static void evc_prepare_actions(const evc_env *env,
                                                                evc_block *block, evc_turn *turn) {
    const float probability = env->common->sticky;
    const int32_t first_step = !env->game->sticky_first_step;
    if (probability > 0) {
        evc_words bits;
        evc_ints repeats;
        evc_draw_sticky_bits(block->steps, block->seed_low, block->seed_high, bits);
        EVC_EACH_LANE (lane) {
            repeats[lane] =
                -((evc_unit(bits[lane]) < probability) & (block->steps[lane] >= first_step));
        }
        for (int row = 0; row < env->action_row_count; row++) {
            evc_repeat_actions(env, block, row, repeats, turn);
        }
    }
    evc_map_actions(env, turn);
}

/* Runs one game step and applies the step limit. Inactive lanes get no reward and no outcome, but
 * the game may have modified their state. */
EVC_INLINE void evc_block_tick(const evc_env *env, evc_block *block, evc_turn *turn,
                               int32_t max_steps) {
    EVC_EACH_LANE (lane) {
        turn->live[lane] = block->outcome[lane] == EVC_PLAYING;
    }
    env->game->step(env->config, evc_block_get_state(block), turn);
    EVC_EACH_LANE (lane) {
        int32_t live = turn->live[lane], steps = block->steps[lane] + live;
        int32_t game_outcome = turn->outcome[lane],
                timeout_outcome = steps >= max_steps ? EVC_OUT_OF_TIME : 0;
        int32_t outcome = (game_outcome ? game_outcome : timeout_outcome) & -live;
        block->steps[lane] = steps;
        block->outcome[lane] |= outcome;
        turn->outcome[lane] = outcome;
        turn->reward[lane] = evc_bits_float(evc_float_bits(turn->reward[lane]) & (uint32_t)-live);
    }
}

/* A step with frame skipping. A lane that ends before the last frame retains its
 * final state. */
[[gnu::noinline, maybe_unused]] static void evc_block_step_repeated(const evc_env *env,
                                                                    evc_block *block,
                                                                    evc_workspace *workspace,
                                                                    int32_t max_steps) {
    evc_turn *turn = &workspace->turn;
    evc_floats reward = {};
    evc_ints outcome = {};
    uint32_t saved_mask = 0;
    for (int remaining = env->info.frame_skip - 1; remaining >= 0; remaining--) {
        evc_block_tick(env, block, turn, max_steps);
        EVC_EACH_LANE (lane) {
            reward[lane] += turn->reward[lane];
            outcome[lane] |= turn->outcome[lane];
        }
        uint32_t ended = evc_lane_mask(turn->outcome);
        if (!remaining || ended == evc_lane_mask(turn->live)) {
            break;
        }
        EVC_EACH_LANE_IN (lane, ended) {
            evc_block_copy_lane(env, workspace->saved_lanes, lane, block, lane);
        }
        saved_mask |= ended;
    }
    EVC_EACH_LANE_IN (lane, saved_mask) {
        evc_block_copy_lane(env, block, lane, workspace->saved_lanes, lane);
    }
    EVC_EACH_LANE (lane) {
        turn->reward[lane] = reward[lane];
        turn->outcome[lane] = outcome[lane];
    }
}

/* Like evc_block_step, for actions that are already resolved. */
EVC_INLINE void evc_block_step_resolved(const evc_env *env, evc_block *block,
                                        evc_workspace *workspace, int32_t max_steps) {
    if (env->info.frame_skip == 1) {
        evc_block_tick(env, block, &workspace->turn, max_steps);
    } else {
        evc_block_step_repeated(env, block, workspace, max_steps);
    }
}

/* Applies the actions in workspace->turn to every active lane. On return the turn holds the
 * rewards, and an outcome other than EVC_PLAYING in lanes that ended in this step. */
EVC_INLINE void evc_block_step(const evc_env *env, evc_block *block, evc_workspace *workspace,
                               int32_t max_steps) {
    if (env->prepares_actions) {
        evc_prepare_actions(env, block, &workspace->turn);
    }
    evc_block_step_resolved(env, block, workspace, max_steps);
}

/* Fills workspace->cells of a grid game, at least for the lanes in the mask `lanes`. */
EVC_INLINE void evc_block_observe_grid(const evc_env *env, const evc_block *block, uint32_t lanes,
                                       evc_workspace *workspace) {
    memset(workspace->cells, 0, (size_t)env->layout.cell_row_count * sizeof(evc_words));
    env->game->observe_grid(env->config, evc_block_get_state(block), lanes, workspace->cells);
}

/* Fills workspace->senses, at least for the lanes in the mask `lanes`. */
EVC_INLINE void evc_block_observe(const evc_env *env, const evc_block *block, uint32_t lanes,
                                  evc_workspace *workspace) {
    if (env->layout.is_identity) {
        env->game->observe(env->config, evc_block_get_state(block), workspace->senses);
    } else if (env->layout.cell_row_count) {
        evc_block_observe_grid(env, block, lanes, workspace);
        evc_unpack_cell_rows(env->info.grid.element, workspace->cells, env->layout.size,
                             workspace->senses);
    } else {
        evc_block_observe_selected(env, block, lanes, workspace);
    }
}

/* Copies one lane of workspace->senses to the contiguous array `row`. */
EVC_INLINE void evc_copy_observation(const evc_env *env, const evc_workspace *workspace, int lane,
                                     float *row) {
    for (int i = 0; i < env->info.observation_size; i++) {
        row[i] = workspace->senses[i][lane];
    }
}

/* Loads the validated actions of `count` episodes, starting at episode `first`, into `turn`. */
EVC_INLINE void evc_load_actions(const evc_env *env, const void *actions, size_t first,
                                 size_t count, evc_turn *turn) {
    size_t control_count = (size_t)env->info.control_count;
    if (!control_count) {
        evc_copy_row(turn->action, (const int32_t *)actions + first, count);
        return;
    }
    const float *rows = (const float *)actions + first * control_count;
    for (size_t control = 0; control < control_count; control++) {
        for (size_t lane = 0; lane < count; lane++) {
            turn->control[control][lane] = evc_clamp(rows[lane * control_count + control], -1, 1);
        }
    }
}
