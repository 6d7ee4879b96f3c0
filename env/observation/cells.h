/* Unpacking of the grid cells that a game writes; <evocade/grid.h> gives their format. */
#pragma once

#include <evocade/grid.h>

#include <string.h>

EVC_INLINE int evc_get_element_bits(evc_element element) {
    return element == EVC_ELEMENT_BOOL ? 1 : element == EVC_ELEMENT_UINT8 ? 8 : 32;
}

/* Writes `size` elements of every lane as floats, one row per element. */
EVC_INLINE void evc_unpack_cell_rows(evc_element element, evc_words *cells, int size,
                                     evc_floats *rows) {
    if (element == EVC_ELEMENT_FLOAT) {
        memcpy(rows, cells, (size_t)size * sizeof *rows);
        return;
    }
    const unsigned bits = (unsigned)evc_get_element_bits(element), mask = UINT32_MAX >> (32 - bits);
    for (unsigned i = 0; i < (unsigned)size; i++) {
        const uint32_t *words = cells[i * bits / 32];
        EVC_EACH_LANE (lane) {
            rows[i][lane] = (float)(int32_t)(words[lane] >> (i * bits % 32) & mask);
        }
    }
}

/* Writes the 32 bits of `word` as bytes that are 0 or 1. */
EVC_INLINE void evc_expand_bits(uint32_t word, uint8_t *bytes) {
#ifdef __AVX2__
    const int64_t ones = 0x0101010101010101;
    const __m256i byte_indices = _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones);
    const __m256i copies = _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)word), byte_indices);
    const __m256i bits = _mm256_and_si256(copies, _mm256_set1_epi64x((int64_t)0x8040201008040201));
    _mm256_storeu_si256((__m256i *)bytes, _mm256_min_epu8(bits, _mm256_set1_epi8(1)));
#else
    for (int i = 0; i < 4; i++) {
        const uint64_t bits = (word >> 8 * i & 255) * 0x0101010101010101u & 0x8040201008040201;
        const uint64_t flags = (bits + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101;
        memcpy(bytes + 8 * i, &flags, sizeof flags);
    }
#endif
}

/* Writes `size` elements of one lane as consecutive values of their own type. */
EVC_INLINE void evc_unpack_cells(evc_element element, evc_words *cells, int lane, size_t size,
                                 uint8_t *output) {
    if (element != EVC_ELEMENT_BOOL) {
        const size_t byte_count = size * evc_get_element_size(element);
        for (size_t i = 0; i < byte_count / 4; i++) {
            memcpy(output + 4 * i, &cells[i][lane], 4);
        }
        memcpy(output + byte_count / 4 * 4, &cells[(byte_count - 1) / 4][lane], byte_count % 4);
        return;
    }
    const size_t word_count = size / 32, remainder = size % 32;
#pragma GCC unroll 4
    for (size_t i = 0; i < word_count; i++) {
        evc_expand_bits(cells[i][lane], output + 32 * i);
    }
    if (remainder && word_count) { /* the last 32 elements, which overlap the previous word */
        const uint64_t pair = (uint64_t)cells[word_count][lane] << 32 | cells[word_count - 1][lane];
        evc_expand_bits((uint32_t)(pair >> remainder), output + size - 32);
        return;
    }
    for (size_t i = 0; i < remainder; i++) {
        output[i] = cells[0][lane] >> i & 1;
    }
}

/* Writes `size` elements of one lane as consecutive floats. `scratch` holds `size` bytes. */
EVC_INLINE void evc_unpack_float_cells(evc_element element, evc_words *cells, int lane, size_t size,
                                       uint8_t *restrict scratch, float *restrict output) {
    if (element == EVC_ELEMENT_FLOAT) {
        evc_unpack_cells(element, cells, lane, size, (uint8_t *)output);
        return;
    }
    evc_unpack_cells(element, cells, lane, size, scratch);
    for (size_t i = 0; i < size; i++) {
        output[i] = scratch[i];
    }
}
