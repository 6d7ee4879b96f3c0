/* The batch step. Each chunk of blocks takes three passes: step, reset and observe. The first and
 * last have no data-dependent branches, so the processor overlaps consecutive blocks, and branch
 * mispredictions in the reset pass do not wait for arithmetic. */
#include "base/array.h"
#include "base/bits.h"
#include "env/core/kernels.h"
#include "env/kernels/lane_masks.h"
#include "env/kernels/observation_output.h"
#include "env/kernels/sticky_chunk.h"
#include "env/observation/transpose.h"

/* Inlining the passes into one function would spill registers. */
#define NOINLINE_PASS [[gnu::noinline]] static

NOINLINE_PASS void observe_grid_lanes(const evc_env *env, const evc_block *block, uint32_t lanes,
                                      evc_workspace *workspace, evc_observation_array array,
                                      size_t start) {
    evc_block_observe_grid(env, block, lanes, workspace);
    EVC_EACH_LANE_IN (lane, lanes) {
        write_grid_observation(env, workspace, (int)lane, array, start + lane);
    }
}

/* Writes the observations of `lanes` of the block that starts at episode `start`. */
EVC_INLINE void observe_lanes(const evc_env *env, const evc_block *block, uint32_t lanes,
                              evc_workspace *workspace, evc_observation_array array, size_t start) {
    if (env->layout.cell_row_count) {
        observe_grid_lanes(env, block, lanes, workspace, array, start);
        return;
    }
    const size_t size = (size_t)env->info.observation_size;
    float *rows = (float *)array.data + start * size;
    evc_block_observe(env, block, lanes, workspace);
    if (lanes != (1u << EVC_LANES) - 1 || size < 4) {
        EVC_EACH_LANE_IN (lane, lanes) {
            evc_copy_observation(env, workspace, lane, rows + lane * size);
        }
        return;
    }
    evc_transpose(workspace->senses, rows, size);
}

void EVC_VARIANT(evc_observe_range)(const evc_batch *batch, evc_workspace *workspace, size_t first,
                                    size_t end, evc_observation_array observations) {
    for (size_t start = first; start < end; start += EVC_LANES) {
        observe_lanes(batch->env, evc_batch_get_block(batch, start), evc_get_range_mask(start, end),
                      workspace, observations, start);
    }
}

/* The outcomes of a chunk, buffered so that the caller's arrays are written in bulk. */
typedef struct chunk_results {
    alignas(64) int32_t outcomes[CHUNK_SIZE];
    /* One lane mask per block. */
    uint16_t ended[CHUNK_SIZE / EVC_LANES], to_reset[CHUNK_SIZE / EVC_LANES];
} chunk_results;

/* `repeats` is the block's mask from draw_chunk_repeats, or nullptr. */
EVC_INLINE void step_block(const evc_env *env, evc_block *block, evc_workspace *workspace,
                           size_t start, size_t count, const void *actions, float *rewards,
                           chunk_results *chunk, size_t block_index, const uint16_t *repeats) {
    chunk->to_reset[block_index] =
        (uint16_t)(evc_lane_mask(block->outcome) & evc_get_range_mask(0, count));
    evc_load_actions(env, actions, start, count, &workspace->turn);
    if (repeats) {
        evc_ints flags;
        expand_lane_mask(*repeats, flags);
        evc_repeat_actions(env, block, 0, flags, &workspace->turn);
        evc_map_actions(env, &workspace->turn);
    } else if (env->prepares_actions) {
        evc_prepare_actions(env, block, &workspace->turn);
    }
    evc_block_step_resolved(env, block, workspace, env->info.max_steps);
    if (rewards) {
        evc_copy_row(rewards + start, workspace->turn.reward, count);
    }
    EVC_EACH_LANE (lane) {
        chunk->outcomes[block_index * EVC_LANES + lane] = workspace->turn.outcome[lane];
    }
    chunk->ended[block_index] = (uint16_t)evc_lane_mask(workspace->turn.outcome);
}

/* Several passes over a chunk defeat the hardware prefetcher. */
enum { MIN_PREFETCH_BATCH_SIZE = 1 << 15, PREFETCH_DISTANCE = 8 /* blocks */ };

EVC_INLINE void prefetch_bytes(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(evc_floats)) {
        __builtin_prefetch((const char *)bytes + i);
    }
}

NOINLINE_PASS void step_chunk(const evc_batch *batch, evc_workspace *workspace, size_t start,
                              size_t end, const void *actions, float *rewards,
                              chunk_results *chunk) {
    const evc_env *env = batch->env;
    evc_block *block = evc_batch_get_block(batch, start);
    size_t block_index = 0;
    memset(chunk->ended, 0, sizeof chunk->ended);
    memset(chunk->to_reset, 0, sizeof chunk->to_reset);
    uint16_t repeats[CHUNK_BLOCK_COUNT];
    const bool has_repeats = env->prepares_actions && end - start >= 4 * EVC_LANES &&
                             draw_chunk_repeats(env, block, (end - start) / EVC_LANES,
                                                (const int32_t *)actions + start, repeats);
    for (; start + EVC_LANES <= end; start += EVC_LANES) {
        if (batch->size >= MIN_PREFETCH_BATCH_SIZE &&
            start + PREFETCH_DISTANCE * EVC_LANES < batch->size) {
            prefetch_bytes(evc_get_block(env, block, PREFETCH_DISTANCE), env->block_size);
        }
        step_block(env, block, workspace, start, EVC_LANES, actions, rewards, chunk, block_index,
                   has_repeats ? &repeats[block_index] : nullptr);
        block_index++;
        block = evc_get_block(env, block, 1);
    }
    if (start < end) {
        step_block(env, block, workspace, start, end - start, actions, rewards, chunk, block_index,
                   nullptr);
    }
    if (batch->autoreset == EVC_AUTORESET_SAME_STEP) {
        for (block_index = 0; block_index < CHUNK_SIZE / EVC_LANES; block_index++) {
            chunk->to_reset[block_index] |= chunk->ended[block_index];
        }
    }
}

EVC_INLINE void write_flags(const int32_t *outcomes, size_t count, bool *restrict terminated,
                            bool *restrict truncated) {
    alignas(64) uint8_t narrowed[CHUNK_SIZE]; /* narrowing dominates the cost, so it is done once */
    for (size_t i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): step_chunk has filled it */
        narrowed[i] = (uint8_t)outcomes[i];
    }
    if (terminated) {
        for (size_t i = 0; i < count; i++) {
            terminated[i] = (narrowed[i] == EVC_LOST) | (narrowed[i] == EVC_WON);
        }
    }
    if (truncated) {
        for (size_t i = 0; i < count; i++) {
            truncated[i] = narrowed[i] == EVC_OUT_OF_TIME;
        }
    }
}

/* Lists the indices of the set bits among the first `episode_count` of a chunk's lane masks. */
EVC_INLINE size_t list_episodes(const uint16_t *masks, size_t episode_count, uint32_t *indices) {
    size_t count = 0;
    for (size_t start = 0; start < episode_count; start += 64) {
        uint64_t word;
        memcpy(&word, masks + start / EVC_LANES, sizeof word);
        count += evc_list_set_bits(word, (uint32_t)start, indices + count);
    }
    return count;
}

NOINLINE_PASS void write_endings(const evc_batch *batch, size_t first, size_t end,
                                 const chunk_results *chunk, evc_standing *endings) {
    const evc_env *env = batch->env;
    const evc_block *blocks = evc_batch_get_block(batch, first);
    uint32_t ended[CHUNK_SIZE + EVC_SET_BIT_PADDING];
    const size_t count = list_episodes(chunk->ended, end - first, ended);
    for (size_t i = 0; i < count; i++) {
        evc_block_get_standing(env, evc_get_block(env, blocks, ended[i] / EVC_LANES),
                               ended[i] % EVC_LANES, &endings[first + ended[i]]);
    }
}

NOINLINE_PASS void write_final_observations(const evc_batch *batch, evc_workspace *workspace,
                                            size_t first, const chunk_results *chunk,
                                            evc_observation_array observations) {
    static_assert(CHUNK_SIZE / EVC_LANES <= 32);
    uint32_t block_mask = 0;
    for (int i = 0; i < CHUNK_SIZE / EVC_LANES; i++) {
        block_mask |= (uint32_t)(chunk->ended[i] != 0) << i;
    }
    EVC_EACH_LANE_IN (block_index, block_mask) {
        const size_t start = first + (size_t)block_index * EVC_LANES;
        observe_lanes(batch->env, evc_batch_get_block(batch, start), chunk->ended[block_index],
                      workspace, observations, start);
    }
}

/* All seeds are computed first, so that no reset waits for the hash of its seed. */
NOINLINE_PASS void reset_lanes(const evc_batch *batch, size_t first, size_t end,
                               const chunk_results *chunk) {
    const evc_env *env = batch->env;
    evc_block *blocks = evc_batch_get_block(batch, first);
    uint32_t to_reset[CHUNK_SIZE + EVC_SET_BIT_PADDING];
    uint64_t seeds[CHUNK_SIZE];
    size_t count = list_episodes(chunk->to_reset, end - first, to_reset);
    for (size_t i = 0; i < count; i++) {
        seeds[i] = evc_get_autoreset_seed(
            batch, evc_block_get_seed(evc_get_block(env, blocks, to_reset[i] / EVC_LANES),
                                      to_reset[i] % EVC_LANES));
    }
    for (size_t i = 0; i < count; i++) {
        evc_block_reset(env, evc_get_block(env, blocks, to_reset[i] / EVC_LANES),
                        to_reset[i] % EVC_LANES, seeds[i]);
    }
}

void EVC_VARIANT(evc_step_range)(const evc_batch *batch, evc_workspace *workspace, size_t first,
                                 size_t end, const void *actions, const evc_results *results) {
    const evc_observation_array current[] = {
        {.data = results->observations}, {.data = results->native_observations, .is_native = true}};
    const evc_observation_array final[] = {
        {.data = results->final_observations},
        {.data = results->native_final_observations, .is_native = true}};
    for (; first < end; first += CHUNK_SIZE) {
        size_t stop = first + CHUNK_SIZE < end ? first + CHUNK_SIZE : end;
        chunk_results chunk;
        step_chunk(batch, workspace, first, stop, actions, results->rewards, &chunk);
        write_flags(chunk.outcomes, stop - first,
                    results->terminated ? results->terminated + first : nullptr,
                    results->truncated ? results->truncated + first : nullptr);
        if (results->endings) {
            write_endings(batch, first, stop, &chunk, results->endings);
        }
        for (size_t i = 0; i < EVC_COUNT_OF(final); i++) {
            if (final[i].data) {
                write_final_observations(batch, workspace, first, &chunk, final[i]);
            }
        }
        reset_lanes(batch, first, stop, &chunk);
        for (size_t i = 0; i < EVC_COUNT_OF(current); i++) {
            if (current[i].data) {
                EVC_VARIANT(evc_observe_range)(batch, workspace, first, stop, current[i]);
            }
        }
    }
}

bool EVC_VARIANT(evc_are_actions_valid)(const evc_env *env, const void *actions, size_t count) {
    if (env->info.control_count) {
        const float *controls = actions;
        int has_nan = 0;
        for (size_t i = 0; i < count * (size_t)env->info.control_count; i++) {
            has_nan |= __builtin_isnan(controls[i]);
        }
        return !has_nan;
    }
    const uint32_t *indices = actions;
    uint32_t max_index = 0;
    for (size_t i = 0; i < count; i++) {
        max_index = indices[i] > max_index ? indices[i] : max_index;
    }
    return max_index < (uint32_t)env->info.action_count;
}
