/* SplitMix64 (Steele, Lea and Flood, 2014). It needs no C library, so GPU code can include it. */
#pragma once

#include <stdint.h>

constexpr uint64_t EVC_SPLITMIX_INCREMENT = 0x9E3779B97F4A7C15;

/* One step of the generator: a bijection that mixes every bit. */
static inline uint64_t evc_mix_bits(uint64_t x) {
    x += EVC_SPLITMIX_INCREMENT;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

/* Returns output `index` of the generator whose initial state is `seed`. */
static inline uint64_t evc_get_splitmix_output(uint64_t seed, uint64_t index) {
    return evc_mix_bits(seed + index * EVC_SPLITMIX_INCREMENT);
}
