/* Register-tiled matrix products. Each element is a chain of fused multiply-adds in depth order, so
 * neither the vector size nor the tiling changes its bits. */
#pragma once

#include "agents/ppo/kernels/wasm_fma.h"
#include "agents/ppo/tile.h"

#ifdef __AVX512F__
enum { VECTOR_SIZE = 16 };
#elifdef __AVX2__
enum { VECTOR_SIZE = 8 };
#else
enum { VECTOR_SIZE = 4 };
#endif

typedef float float_vector __attribute__((vector_size(VECTOR_SIZE * sizeof(float)), may_alias));

/* Two FMA units with a latency of four cycles need eight independent sums. */
enum { MAX_ROW_VECTORS = 8, MAX_BLOCK_ROWS = 8, MAX_BLOCK_VECTORS = 2 };

#define UNROLLED _Pragma("GCC unroll 8")

/* Returns factor * vector + addend, rounded once. */
EVC_INLINE float_vector multiply_add(float factor, float_vector vector, float_vector addend) {
#ifdef __AVX512F__
    return _mm512_fmadd_ps(_mm512_set1_ps(factor), vector, addend);
#elifdef __AVX2__
    return _mm256_fmadd_ps(_mm256_set1_ps(factor), vector, addend);
#elifdef __wasm_simd128__
    return (float_vector)evc_emulate_multiply_add(factor, (v128_t)vector, (v128_t)addend);
#else
    for (int i = 0; i < VECTOR_SIZE; i++) {
        addend[i] = __builtin_fmaf(factor, vector[i], addend[i]);
    }
    return addend;
#endif
}

/* Returns a mask in which bit i is set if vector[i] > 0. */
EVC_INLINE uint64_t get_positive_mask(float_vector vector) {
#ifdef __AVX512F__
    return _mm512_cmp_ps_mask(vector, _mm512_setzero_ps(), _CMP_GT_OQ);
#elifdef __AVX2__
    return (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(vector, _mm256_setzero_ps(), _CMP_GT_OQ));
#else
    uint64_t mask = 0;
    for (int i = 0; i < VECTOR_SIZE; i++) {
        mask |= (uint64_t)(vector[i] > 0) << i;
    }
    return mask;
#endif
}

EVC_INLINE float_vector *get_vectors(const float *floats) {
    return (float_vector *)floats;
}

/* result = initial + left * right. The rows of `right`, `initial` and `result` are aligned and
 * padded to whole vectors. */
typedef struct matrix_product {
    size_t rows, columns, depth;
    const float *left; /* element (row, k) is at row * left_row_stride + k * left_depth_stride */
    size_t left_row_stride, left_depth_stride;
    /* If not null, bit k % 64 of left_masks[k / 64 * 64 + row] is clear where `left` is zero. */
    const uint64_t *left_masks;
    const float *right;
    const float *initial;  /* may be `result`, or null for zeros */
    size_t initial_stride; /* 0 repeats one row */
    float *result;
    size_t stride; /* of `right` and `result` */
} matrix_product;

EVC_INLINE float_vector load_initial(const matrix_product *product, size_t row, size_t column) {
    return product->initial
               ? *get_vectors(product->initial + row * product->initial_stride + column)
               : (float_vector){};
}

EVC_INLINE void multiply_block(const matrix_product *product, size_t row, size_t column,
                               size_t row_count, size_t vector_count) {
    float_vector sums[MAX_BLOCK_ROWS][MAX_BLOCK_VECTORS];
    UNROLLED for (size_t r = 0; r < row_count; r++) {
        UNROLLED for (size_t v = 0; v < vector_count; v++) {
            sums[r][v] = load_initial(product, row + r, column + v * VECTOR_SIZE);
        }
    }
    const float *left = product->left + row * product->left_row_stride;
    const float *right = product->right + column;
    for (size_t k = 0; k < product->depth; k++) {
        UNROLLED for (size_t r = 0; r < row_count; r++) {
            UNROLLED for (size_t v = 0; v < vector_count; v++) {
                sums[r][v] = multiply_add(left[r * product->left_row_stride], get_vectors(right)[v],
                                          sums[r][v]);
            }
        }
        left += product->left_depth_stride;
        right += product->stride;
    }
    UNROLLED for (size_t r = 0; r < row_count; r++) {
        UNROLLED for (size_t v = 0; v < vector_count; v++) {
            get_vectors(product->result + (row + r) * product->stride + column)[v] = sums[r][v];
        }
    }
}

EVC_INLINE void multiply_panel(const matrix_product *product, size_t column, size_t block_rows,
                               size_t vector_count) {
    size_t row = 0;
    for (; row + block_rows <= product->rows; row += block_rows) {
        multiply_block(product, row, column, block_rows, vector_count);
    }
    for (; row + 4 <= product->rows; row += 4) {
        multiply_block(product, row, column, 4, vector_count);
    }
    for (; row < product->rows; row++) {
        multiply_block(product, row, column, 1, vector_count);
    }
}

[[gnu::noinline, maybe_unused]] static void multiply_dense(matrix_product product) {
    size_t column = 0;
    for (; column + VECTOR_SIZE < product.columns; column += 2 * VECTOR_SIZE) {
        multiply_panel(&product, column, 6, 2);
    }
    if (column < product.columns) {
        multiply_panel(&product, column, MAX_BLOCK_ROWS, 1);
    }
}

/* Calls function(arguments..., column, vector_count) for panels that cover `columns`, with constant
 * vector counts. */
#define FOR_EACH_PANEL(columns, function, ...) \
    for (size_t panel_column = 0; panel_column < (columns);) { \
        const size_t remaining = ((columns) - panel_column + VECTOR_SIZE - 1) / VECTOR_SIZE; \
        if (remaining >= MAX_ROW_VECTORS) { \
            function(__VA_ARGS__, panel_column, MAX_ROW_VECTORS); \
            panel_column += MAX_ROW_VECTORS * VECTOR_SIZE; \
        } else if (remaining >= 4) { \
            function(__VA_ARGS__, panel_column, 4); \
            panel_column += 4 * VECTOR_SIZE; \
        } else { \
            function(__VA_ARGS__, panel_column, 1); \
            panel_column += VECTOR_SIZE; \
        } \
    }

/* Takes 64 rows of `right` at a time, so that they stay in the first-level cache. */
EVC_INLINE void multiply_masked_panel(matrix_product product, size_t column, size_t vector_count) {
    for (size_t first = 0; first < product.depth; first += EVC_PPO_TILE_SIZE) {
        const float *right = product.right + first * product.stride + column;
        for (size_t row = 0; row < product.rows; row++) {
            const float *left =
                product.left + row * product.left_row_stride + first * product.left_depth_stride;
            float_vector sums[MAX_ROW_VECTORS];
            UNROLLED for (size_t v = 0; v < vector_count; v++) {
                sums[v] = load_initial(&product, row, column + v * VECTOR_SIZE);
            }
            for (uint64_t mask = product.left_masks[first + row]; mask; mask &= mask - 1) {
                const size_t k = (size_t)__builtin_ctzll(mask);
                const float factor = left[k * product.left_depth_stride];
                const float_vector *vectors = get_vectors(right + k * product.stride);
                UNROLLED for (size_t v = 0; v < vector_count; v++) {
                    sums[v] = multiply_add(factor, vectors[v], sums[v]);
                }
            }
            UNROLLED for (size_t v = 0; v < vector_count; v++) {
                get_vectors(product.result + row * product.stride + column)[v] = sums[v];
            }
        }
        product.initial = product.result;
        product.initial_stride = product.stride;
    }
}

/* Skips the zeros of `left`, which after a ReLU are most of it. */
[[gnu::noinline, maybe_unused]] static void multiply_masked(matrix_product product) {
    FOR_EACH_PANEL(product.columns, multiply_masked_panel, product)
}

/* A narrower masked product would be bound by latency. The choice depends on no vector size,
 * because skipping a zero can change the sign of a zero sum. */
enum { MIN_MASKED_COLUMNS = 32 };

EVC_INLINE void multiply_matrices(matrix_product product) {
    if (product.left_masks && product.columns >= MIN_MASKED_COLUMNS) {
        multiply_masked(product);
    } else {
        multiply_dense(product);
    }
}

/* Transposes a 64 x 64 bit matrix in place, by swapping ever smaller blocks. */
EVC_INLINE void transpose_bits(uint64_t rows[EVC_PPO_TILE_SIZE]) {
    uint64_t low_bits = UINT32_MAX;
    UNROLLED for (size_t size = 32; size; size /= 2) {
        for (size_t first = 0; first < EVC_PPO_TILE_SIZE; first += 2 * size) {
            for (size_t i = first; i < first + size; i++) {
                const uint64_t difference = (rows[i] >> size ^ rows[i + size]) & low_bits;
                rows[i] ^= difference << size;
                rows[i + size] ^= difference;
            }
        }
        low_bits ^= low_bits << size / 2;
    }
}
