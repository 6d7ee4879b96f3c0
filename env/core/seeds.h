/* Seed arithmetic, inline because autoreset uses it in its inner loop. */
#pragma once

#include "base/hash.h"

/* Returns `bits` with the set prefix of `seed`: one bit for a training seed, otherwise two. */
static inline uint64_t evc_copy_level_set_bits(uint64_t seed, uint64_t bits) {
    uint64_t prefix_mask = (uint64_t)1 << 63 | seed >> 63 << 62;
    return (seed & prefix_mask) | (bits & ~prefix_mask);
}

static inline uint64_t evc_get_next_seed(uint64_t seed) {
    return evc_copy_level_set_bits(seed, evc_mix_bits(seed));
}
