/* Transposes observations from one row per sense to one row per lane. */
#pragma once

#include <evocade/lanes.h>

#include <stddef.h>

typedef float evc_quad __attribute__((vector_size(16), aligned(4), may_alias));

/* Transposes four senses of every lane into rows that are `stride` floats apart. */
EVC_INLINE void evc_transpose_four(evc_floats *senses, float *rows, size_t stride) {
    for (int group = 0; group < EVC_LANES / 4; group++, rows += 4 * stride) {
        evc_quad a = ((evc_quad *)senses[0])[group], b = ((evc_quad *)senses[1])[group];
        evc_quad c = ((evc_quad *)senses[2])[group], d = ((evc_quad *)senses[3])[group];
        evc_quad ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
        evc_quad ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
        evc_quad cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
        evc_quad cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
        *(evc_quad *)rows = __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5);
        *(evc_quad *)(rows + stride) = __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7);
        *(evc_quad *)(rows + 2 * stride) = __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5);
        *(evc_quad *)(rows + 3 * stride) = __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7);
    }
}

#ifdef __AVX512F__
/* Requires a constant `size` of at most 8. Each output vector is permuted from two senses at a
 * time; the indices and masks are constant-folded. */
EVC_INLINE void evc_transpose_small(evc_floats *senses, float *rows, unsigned size) {
    typedef uint32_t words __attribute__((vector_size(64)));
    const words iota = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    __m512 inputs[8];
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++) {
        inputs[i] = _mm512_load_ps(senses[i < size ? i : 0]);
    }
#pragma GCC unroll 8
    for (unsigned part = 0; part < size; part++) {
        words output_index = iota + part * EVC_LANES, lane = output_index / size,
              sense = output_index % size;
        words result = {};
#pragma GCC unroll 4
        for (unsigned i = 0; i < size; i += 2) {
            __m512i index = (__m512i)(lane + sense % 2 * EVC_LANES);
            words permuted = (words)_mm512_permutex2var_ps(inputs[i], index, inputs[i + 1]);
            words mask = (words)(sense >= i);
            result = (permuted & mask) | (result & ~mask);
        }
        _mm512_storeu_si512(rows + (size_t)part * EVC_LANES, (__m512i)result);
    }
}
#endif

/* Requires size >= 4. */
EVC_INLINE void evc_transpose(evc_floats *senses, float *rows, size_t size) {
#ifdef __AVX512F__
    switch (size) {
    case 4:
        evc_transpose_small(senses, rows, 4);
        return;
    case 5:
        evc_transpose_small(senses, rows, 5);
        return;
    case 6:
        evc_transpose_small(senses, rows, 6);
        return;
    case 7:
        evc_transpose_small(senses, rows, 7);
        return;
    case 8:
        evc_transpose_small(senses, rows, 8);
        return;
    default:
        break;
    }
#endif
    for (size_t i = 0; i + 4 < size; i += 4) {
        evc_transpose_four(senses + i, rows + i, size);
    }
    evc_transpose_four(senses + size - 4, rows + size - 4, size); /* may overlap the others */
}
