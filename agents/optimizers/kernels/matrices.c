#include "agents/optimizers/matrices.h"

#include "base/array.h"

#include <float.h>
#include <math.h>
#include <string.h>
#if defined(__FMA__) || defined(__AVX512F__)
#include <immintrin.h>
#endif

/* A tile's accumulators fill eight vector registers. The tile's shape does not affect any sum. */
#if defined(__AVX512F__)
enum { VECTOR_LENGTH = 8 };
#elif defined(__AVX2__)
enum { VECTOR_LENGTH = 4 };
#else
enum { VECTOR_LENGTH = 2 };
#endif
enum { TILE_ROWS = VECTOR_LENGTH, TILE_VECTORS = EVC_MATRIX_TILE / VECTOR_LENGTH };

/* With arrays of plain doubles, GCC keeps the accumulators in memory. */
typedef double double_vector __attribute__((vector_size(VECTOR_LENGTH * sizeof(double)),
                                            aligned(sizeof(double)), may_alias));

#define FOR_EACH_TILE_VECTOR(i, j) \
    _Pragma("GCC unroll 8") for (size_t i = 0; (i) < TILE_ROWS; (i)++) \
        _Pragma("GCC unroll 8") for (size_t j = 0; (j) < TILE_VECTORS; (j)++)

/* A packed strip of the right factor fits in the L1 cache, and a block of the left one in L2. */
enum { STRIP_TERMS = 256, BLOCK_ROWS = 128 };

/* Subtracts the panel's rows before `row` from `vector_count` vectors of it, and scales them. */
EVC_INLINE void finish_row_segment(const evc_cholesky_panel *panel, size_t row, size_t column,
                                   size_t vector_count, double scale) {
    double_vector sums[2 * TILE_VECTORS];
    double_vector *segment = (double_vector *)(panel->matrix + row * panel->stride + column);
#pragma GCC unroll 8
    for (size_t j = 0; j < vector_count; j++) {
        sums[j] = segment[j];
    }
    for (size_t k = panel->first; k < row; k++) {
        const double *pivot_row = panel->matrix + k * panel->stride;
#pragma GCC unroll 8
        for (size_t j = 0; j < vector_count; j++) {
            sums[j] -= pivot_row[row] * ((const double_vector *)(pivot_row + column))[j];
        }
    }
#pragma GCC unroll 8
    for (size_t j = 0; j < vector_count; j++) {
        segment[j] = sums[j] * scale;
    }
}

bool EVC_VARIANT(evc_factor_panel)(const evc_cholesky_panel *source, double min_pivot) {
    const evc_cholesky_panel panel = *source;
    for (size_t row = panel.first; row < panel.end; row++) {
        const double *pivot_column = panel.matrix + row;
        double pivot = pivot_column[row * panel.stride];
        for (size_t k = panel.first; k < row; k++) {
            pivot -= pivot_column[k * panel.stride] * pivot_column[k * panel.stride];
        }
        if (!(pivot > min_pivot)) {
            return false;
        }
        const double scale = 1 / sqrt(pivot);
        size_t column = row - row % EVC_MATRIX_TILE;
        for (; column + EVC_MATRIX_TILE < panel.size; column += 2 * (size_t)EVC_MATRIX_TILE) {
            finish_row_segment(&panel, row, column, 2 * (size_t)TILE_VECTORS, scale);
        }
        if (column < panel.size) {
            finish_row_segment(&panel, row, column, TILE_VECTORS, scale);
        }
    }
    return true;
}

EVC_INLINE void eliminate_in_tile(const evc_cholesky_panel *panel, size_t row, size_t column) {
    double_vector tile[TILE_ROWS][TILE_VECTORS];
    double *corner = panel->matrix + row * panel->stride + column;
    FOR_EACH_TILE_VECTOR(i, j) {
        tile[i][j] = ((const double_vector *)(corner + i * panel->stride))[j];
    }
    for (size_t k = panel->first; k < panel->end; k++) {
        const double *pivot_row = panel->matrix + k * panel->stride;
        FOR_EACH_TILE_VECTOR(i, j) {
            tile[i][j] -= pivot_row[row + i] * ((const double_vector *)(pivot_row + column))[j];
        }
    }
    FOR_EACH_TILE_VECTOR(i, j) {
        ((double_vector *)(corner + i * panel->stride))[j] = tile[i][j];
    }
}

void EVC_VARIANT(evc_eliminate_panel)(void *context, size_t first, size_t end) {
    const evc_cholesky_panel panel = *(const evc_cholesky_panel *)context;
    for (size_t row = panel.end + first; row < panel.end + end; row += TILE_ROWS) {
        for (size_t column = row - row % EVC_MATRIX_TILE; column < panel.size;
             column += EVC_MATRIX_TILE) {
            eliminate_in_tile(&panel, row, column);
        }
    }
}

/* Valid for magnitudes below 2^51 quanta. */
EVC_INLINE double round_to_quantum(double value, double quantum) {
    const double shift = 0x1.8p52 * quantum;
    return (value + shift) - shift;
}

void EVC_VARIANT(evc_round_to_quantum)(double *values, size_t count, double quantum) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = round_to_quantum(values[i], quantum);
    }
}

void EVC_VARIANT(evc_widen_to_quantum)(double *values, const float *source, size_t count,
                                       double quantum) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = round_to_quantum(source[i], quantum);
    }
}

void EVC_VARIANT(evc_round_weighted_columns)(void *context, size_t first, size_t end) {
    /* Rounding adds at most sqrt(count) / 2 to a column's norm, so its square stays below 2^53. */
    constexpr double COLUMN_NORM = 0x1.68p26;
    const evc_outer_products products = *(const evc_outer_products *)context;
    double *scales = products.units;
    memset(scales + first, 0, (end - first) * sizeof *scales);
    for (size_t k = 0; k < products.count; k++) {
        const double *row = products.rows + k * products.stride;
        const double weight = fabs(products.weights[k]);
#pragma omp simd
        for (size_t i = first; i < end; i++) {
            scales[i] += weight * row[i] * row[i];
        }
    }
    for (size_t i = first; i < end; i++) {
        scales[i] = COLUMN_NORM / sqrt(scales[i] + 1e-100);
    }
    size_t next_terms[] = {0, products.positive_count};
    for (size_t k = 0; k < products.count; k++) {
        if (products.weights[k] == 0) {
            continue;
        }
        const double *row = products.rows + k * products.stride;
        const double root = sqrt(fabs(products.weights[k]));
        double *term = products.terms + next_terms[products.weights[k] < 0]++ * products.stride;
#pragma omp simd
        for (size_t i = first; i < end; i++) {
            term[i] = round_to_quantum(root * row[i] * scales[i], 1);
        }
    }
    for (size_t i = first; i < end; i++) {
        products.units[i] = 1 / scales[i];
    }
}

/* The result is exact, so fusing the operations does not change it. */
EVC_INLINE double_vector multiply_add(double factor, double_vector values, double_vector sum) {
#if defined(__AVX512F__)
    return _mm512_fmadd_pd(_mm512_set1_pd(factor), values, sum);
#elif defined(__AVX2__) && defined(__FMA__)
    return _mm256_fmadd_pd(_mm256_set1_pd(factor), values, sum);
#else
    return sum + factor * values;
#endif
}

/* One tile's width of the right factor's rows [first_term, first_term + term_count). */
typedef struct packed_strip {
    alignas(64) double_vector values[STRIP_TERMS][TILE_VECTORS];
    size_t column, first_term, term_count;
} packed_strip;

/* Rows past `end` repeat the last row, which avoids a remainder loop. */
EVC_INLINE void multiply_tile(const evc_matrix_product *product, const packed_strip *strip,
                              size_t row, size_t end) {
    double_vector tile[TILE_ROWS][TILE_VECTORS];
    const double *left[TILE_ROWS];
    double_vector *result[TILE_ROWS];
    FOR_EACH_TILE_VECTOR(i, j) {
        size_t index = evc_min_size(row + i, end - 1);
        left[i] = product->left + index * product->left_row_stride +
                  strip->first_term * product->left_term_stride;
        result[i] = (double_vector *)(product->result + index * product->stride + strip->column);
        tile[i][j] = strip->first_term ? result[i][j] : (double_vector){};
    }
    for (size_t k = 0; k < strip->term_count; k++) {
        FOR_EACH_TILE_VECTOR(i, j) {
            tile[i][j] = multiply_add(left[i][k * product->left_term_stride], strip->values[k][j],
                                      tile[i][j]);
        }
    }
    FOR_EACH_TILE_VECTOR(i, j) {
        result[i][j] = tile[i][j];
    }
}

static void multiply_strip(const evc_matrix_product *product, size_t column, size_t first_term,
                           size_t first_row, size_t end_row) {
    const size_t column_end = column + EVC_MATRIX_TILE;
    const size_t term_end = product->is_right_triangular
                                ? evc_min_size(product->term_count, column_end)
                                : product->term_count;
    end_row = product->is_result_triangular ? evc_min_size(end_row, column_end) : end_row;
    if (first_term >= term_end || first_row >= end_row) {
        return;
    }
    packed_strip strip;
    strip.column = column;
    strip.first_term = first_term;
    strip.term_count = evc_min_size(term_end - first_term, STRIP_TERMS);
    for (size_t k = 0; k < strip.term_count; k++) {
        const double *source = product->right + (first_term + k) * product->stride + column;
        const double sign =
            first_term + k + product->negated_term_count < product->term_count ? 1 : -1;
        for (size_t j = 0; j < TILE_VECTORS; j++) {
            strip.values[k][j] = sign * ((const double_vector *)source)[j];
        }
    }
    for (size_t row = first_row; row < end_row; row += TILE_ROWS) {
        multiply_tile(product, &strip, row, end_row);
    }
}

void EVC_VARIANT(evc_multiply_matrices)(const evc_matrix_product *product, size_t first,
                                        size_t end) {
    for (size_t row = first; row < end; row += BLOCK_ROWS) {
        for (size_t term = 0; term < product->term_count; term += STRIP_TERMS) {
            for (size_t column = 0; column < product->column_count; column += EVC_MATRIX_TILE) {
                multiply_strip(product, column, term, row, evc_min_size(row + BLOCK_ROWS, end));
            }
        }
    }
}

void EVC_VARIANT(evc_add_scaled_vector)(double *sums, double factor, const double *values,
                                        size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        sums[i] += factor * values[i];
    }
}

void EVC_VARIANT(evc_update_variances)(double *variances, double decay, double row_unit,
                                       const double *units, const double *change, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        /* Adding 0 makes every zero positive. */
        variances[i] = decay * variances[i] + row_unit * units[i] * (change[i] + 0.0);
    }
}

void EVC_VARIANT(evc_compute_correlations)(double *correlations, const double *variances,
                                           const double *inverse_deviations, size_t count) {
    const double row_inverse = inverse_deviations[0];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        correlations[i] = variances[i] * row_inverse * inverse_deviations[i];
    }
}

EVC_INLINE float compute_weight(double mean, double sigma, double deviation, double unit_sample) {
    return evc_clamp((float)evc_compute_coordinate(mean, sigma, deviation, unit_sample), -FLT_MAX,
                     FLT_MAX);
}

void EVC_VARIANT(evc_write_full_genome)(float *genome, const double *mean, double sigma,
                                        const double *deviations, const double *unit_sample,
                                        size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        genome[i] = compute_weight(mean[i], sigma, deviations[i], unit_sample[i]);
    }
}

void EVC_VARIANT(evc_write_diagonal_genome)(float *genome, const double *mean, double sigma,
                                            const double *deviations, const evc_noise_source *noise,
                                            uint32_t vector) {
    for (size_t first = 0; first < noise->dimensions; first += EVC_NOISE_CHUNK) {
        const evc_noise_chunk chunk = evc_get_noise_chunk(noise, vector, (uint32_t)first);
        const uint32_t count = (uint32_t)evc_min_size(noise->dimensions - first, EVC_NOISE_CHUNK);
#pragma omp simd
        for (uint32_t i = 0; i < count; i++) {
            genome[first + i] = compute_weight(mean[first + i], sigma, deviations[first + i],
                                               evc_get_chunk_element(chunk, i));
        }
    }
}
