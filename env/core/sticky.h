/* The random draws of sticky actions. */
#pragma once

#include <evocade/random.h>

#if defined(__AVX2__) && EVC_LANE_COUNT == 16

/* The compiler's vectorisation of evc_philox_rounds shuffles every product between 64-bit and
 * 32-bit elements. Here each word stays in the low half of a 64-bit element, whose high half is
 * ignored. */
#ifdef __AVX512F__
typedef uint64_t evc_word_pairs __attribute__((vector_size(64), may_alias));
#define EVC_MULTIPLY_LOW(a, b) ((evc_word_pairs)_mm512_mul_epu32((__m512i)(a), (__m512i)(b)))
#else
typedef uint64_t evc_word_pairs __attribute__((vector_size(32), may_alias));
#define EVC_MULTIPLY_LOW(a, b) ((evc_word_pairs)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
#endif

enum { EVC_WORD_PAIRS_PER_ROW = sizeof(evc_words) / sizeof(evc_word_pairs) };

/* Returns the key for a product of odd `round`: this round's in the high half, and the next one's
 * in the low half. So one XOR serves two rounds. */
EVC_INLINE uint64_t evc_get_round_keys(uint32_t round, uint32_t increment) {
    return (uint64_t)(round * increment) << 32 | (round + 1) * increment;
}

/* The rounds of the even and the odd lanes are interleaved, since each is limited by latency. */
EVC_INLINE void evc_compute_sticky_words(const evc_word_pairs *steps,
                                         const evc_word_pairs *seed_low,
                                         const evc_word_pairs *seed_high, evc_word_pairs *bits) {
    enum { CHAIN_COUNT = 2 * EVC_WORD_PAIRS_PER_ROW };
    const evc_word_pairs zero = {};
    evc_word_pairs a[CHAIN_COUNT], b[CHAIN_COUNT], c[CHAIN_COUNT], d[CHAIN_COUNT];
#pragma GCC unroll 4
    for (int i = 0; i < CHAIN_COUNT; i++) {
        a[i] = steps[i / 2] >> i % 2 * 32;
        b[i] = seed_low[i / 2] >> i % 2 * 32;
        c[i] = seed_high[i / 2] >> i % 2 * 32;
        d[i] = zero + EVC_FOR_STICKY;
    }
#pragma GCC unroll 10
    for (uint32_t round = 0; round < 10; round++) {
#pragma GCC unroll 4
        for (int i = 0; i < CHAIN_COUNT; i++) {
            evc_word_pairs product_a = EVC_MULTIPLY_LOW(a[i], zero + 0xD2511F53);
            evc_word_pairs product_c = EVC_MULTIPLY_LOW(c[i], zero + 0xCD9E8D57);
            if (round % 2) {
                product_a ^= evc_get_round_keys(round, 0xBB67AE85);
                product_c ^= evc_get_round_keys(round, 0x9E3779B9);
            }
            a[i] = product_c >> 32 ^ b[i];
            b[i] = product_c;
            c[i] = product_a >> 32 ^ d[i];
            d[i] = product_a;
        }
    }
#pragma GCC unroll 2
    for (int i = 0; i < EVC_WORD_PAIRS_PER_ROW; i++) {
        bits[i] = (a[2 * i] & UINT32_MAX) | a[2 * i + 1] << 32;
    }
}

#endif

/* Sets each lane of `bits` to evc_philox(0, steps, seed_low, seed_high, EVC_FOR_STICKY).a. */
EVC_INLINE void evc_draw_sticky_bits(const evc_ints steps, const evc_words seed_low,
                                     const evc_words seed_high, evc_words bits) {
#ifdef EVC_MULTIPLY_LOW
    evc_compute_sticky_words((const evc_word_pairs *)steps, (const evc_word_pairs *)seed_low,
                             (const evc_word_pairs *)seed_high, (evc_word_pairs *)bits);
#else
    EVC_EACH_LANE (lane) {
        uint32_t a = (uint32_t)steps[lane], b = seed_low[lane], c = seed_high[lane],
                 d = EVC_FOR_STICKY;
        evc_philox_rounds(0, &a, &b, &c, &d);
        bits[lane] = a;
    }
#endif
}
