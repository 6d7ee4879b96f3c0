/* Lanes. State is stored as a structure of arrays, in blocks of EVC_LANES episodes, so that a plain
 * C loop over the lanes compiles to vector instructions. */
#ifndef EVOCADE_LANES_H
#define EVOCADE_LANES_H

#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* The library and its plug-ins use 16 lanes. A scalar target may compile a game's source with
 * EVC_LANE_COUNT defined as 1, which gives the same episodes. */
#ifndef EVC_LANE_COUNT
#define EVC_LANE_COUNT 16
#endif
enum { EVC_LANES = EVC_LANE_COUNT };

/* One value per lane. */
typedef float evc_floats[EVC_LANES] __attribute__((aligned(4 * EVC_LANE_COUNT)));
typedef int32_t evc_ints[EVC_LANES] __attribute__((aligned(4 * EVC_LANE_COUNT)));
typedef uint32_t evc_words[EVC_LANES] __attribute__((aligned(4 * EVC_LANE_COUNT)));

/* For functions called in a lane loop, where a call that is not inlined prevents vectorisation. */
#define EVC_INLINE static inline __attribute__((always_inline, unused))

/* Builds that define EVC_SIMD also pass -fopenmp-simd. Without it, the pragma causes a warning. */
#ifdef EVC_SIMD
#define EVC_SIMD_LOOP _Pragma("omp simd")
#else
#define EVC_SIMD_LOOP
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a declared name */

/* The vectorised lane loop. Its body must have no calls, and should select with ?: between values
 * that are already loaded. */
#define EVC_EACH_LANE(lane) EVC_SIMD_LOOP for (int lane = 0; lane < EVC_LANES; lane++)

/* A scalar loop over the lanes whose bit is set in `mask`, for rare events. */
#define EVC_EACH_LANE_IN(lane, mask) \
    for (uint32_t evc_remaining = (mask), lane = 0; \
         evc_remaining && (lane = (uint32_t)__builtin_ctz(evc_remaining), 1); \
         evc_remaining &= evc_remaining - 1)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns a mask in which bit i is set if flags[i] > 0. */
EVC_INLINE uint32_t evc_lane_mask(const evc_ints flags) {
#if defined(__AVX512F__) && EVC_LANE_COUNT == 16
    return _mm512_cmpgt_epi32_mask(_mm512_load_si512(flags), _mm512_setzero_si512());
#elif defined(__AVX2__) && EVC_LANE_COUNT == 16
    const __m256i *halves = (const __m256i *)flags, zero = _mm256_setzero_si256();
    int low = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(halves[0], zero)));
    int high = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(halves[1], zero)));
    return (uint32_t)(low | high << 8);
#else
    static const uint32_t lane_bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                           256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t mask = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        mask |= lane_bits[lane] & -(uint32_t)(flags[lane] > 0);
    }
    return mask;
#endif
}

/* A source file that is compiled once per instruction set names each exported symbol with
 * EVC_VARIANT(name), which expands to name_baseline, name_avx2 or name_avx512. */
#ifndef EVC_SIMD
#define EVC_SIMD baseline
#endif
#define EVC_PASTE(a, b) a##_##b
#define EVC_JOIN(a, b) EVC_PASTE(a, b)
#define EVC_VARIANT(name) EVC_JOIN(name, EVC_SIMD)

#endif
