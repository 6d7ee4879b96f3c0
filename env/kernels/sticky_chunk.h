/* Sticky actions for a chunk of blocks. A draw matters only where the requested action differs from
 * the previous one, so those episodes are packed together, and the others skip the generator. */
#pragma once

#include "env/core/block.h"

enum { CHUNK_BLOCK_COUNT = 32, CHUNK_SIZE = CHUNK_BLOCK_COUNT * EVC_LANES };

#if defined(__AVX2__) && defined(__BMI2__)

/* The generator's counters, with one block of padding. */
typedef struct packed_counters {
    evc_ints steps[CHUNK_BLOCK_COUNT + 1];
    evc_words seed_low[CHUNK_BLOCK_COUNT + 1], seed_high[CHUNK_BLOCK_COUNT + 1];
} packed_counters;

/* Appends the counters of the lanes in `lanes` at index `count`. Returns the new count. */
EVC_INLINE size_t pack_counters(const evc_block *block, uint32_t lanes, size_t count,
                                packed_counters *packed) {
    const void *sources[] = {block->steps, block->seed_low, block->seed_high};
    void *destinations[] = {packed->steps, packed->seed_low, packed->seed_high};
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        const uint32_t mask = lanes >> 8 * half & 255;
        const uint64_t byte_mask = _pdep_u64(mask, 0x0101010101010101) * 255;
        const __m256i indices = _mm256_cvtepu8_epi32(
            _mm_cvtsi64_si128((int64_t)_pext_u64(0x0706050403020100, byte_mask)));
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            _mm256_storeu_si256(
                (__m256i *)((uint32_t *)destinations[i] + count),
                _mm256_permutevar8x32_epi32(((const __m256i *)sources[i])[half], indices));
        }
        count += (size_t)__builtin_popcount(mask);
    }
    return count;
}

/* Writes, for each of `block_count` full blocks, the mask of lanes whose previous action replaces a
 * different one. Returns false if it does not apply to `env`. */
[[gnu::noinline]] static bool draw_chunk_repeats(const evc_env *env, const evc_block *blocks,
                                                 size_t block_count, const int32_t *actions,
                                                 uint16_t *masks) {
    const float probability = env->common->sticky;
    const int32_t first_step = !env->game->sticky_first_step;
    if (probability == 0 || env->info.control_count) {
        return false;
    }
    packed_counters packed;
    size_t count = 0;
    for (size_t i = 0; i < block_count; i++) {
        const evc_block *block = evc_get_block(env, blocks, i);
        const uint32_t *last = *evc_block_get_last_action(env, block);
        evc_ints differs;
        EVC_EACH_LANE (lane) {
            differs[lane] = ((uint32_t)actions[i * EVC_LANES + lane] != last[lane]) &
                            (block->steps[lane] >= first_step);
        }
        masks[i] = (uint16_t)evc_lane_mask(differs);
        count = pack_counters(block, masks[i], count, &packed);
    }
    pack_counters(blocks, (1u << EVC_LANES) - 1, count, &packed); /* initialises the padding */
    uint16_t draws[CHUNK_BLOCK_COUNT + 2] = {};
    for (size_t i = 0; i * EVC_LANES < count; i++) {
        evc_words bits;
        evc_ints repeats;
        evc_draw_sticky_bits(packed.steps[i], packed.seed_low[i], packed.seed_high[i], bits);
        EVC_EACH_LANE (lane) {
            repeats[lane] = evc_unit(bits[lane]) < probability;
        }
        draws[i] = (uint16_t)evc_lane_mask(repeats);
    }
    for (size_t i = 0, offset = 0; i < block_count; i++) {
        uint32_t word;
        memcpy(&word, draws + offset / EVC_LANES, sizeof word);
        const uint32_t lanes = masks[i];
        masks[i] = (uint16_t)_pdep_u32(word >> offset % EVC_LANES, lanes);
        offset += (size_t)__builtin_popcount(lanes);
    }
    return true;
}

#else

static inline bool draw_chunk_repeats(const evc_env *, const evc_block *, size_t, const int32_t *,
                                      uint16_t *) {
    return false;
}

#endif
