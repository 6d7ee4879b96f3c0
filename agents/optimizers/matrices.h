/* Double-precision kernels of CMA-ES, defined in kernels/matrices.c. */
#pragma once

#include "agents/optimizers/elements.h"
#include "base/cpu.h"

enum { EVC_MATRIX_TILE = 8, EVC_PANEL_ROWS = 32 };

/* Blocked in-place Cholesky factorisation of the upper triangle of a row-major matrix. Products are
 * subtracted from each element in row order, however the work is partitioned. The matrix is padded
 * to full tiles in both dimensions, and its lower triangle is overwritten. */
typedef struct evc_cholesky_panel {
    double *matrix;
    size_t size, stride;
    size_t first, end; /* the panel's rows */
} evc_cholesky_panel;

/* Factorises the panel's rows. Returns false unless every pivot exceeds `min_pivot`. */
typedef bool evc_factor_panel_fn(const evc_cholesky_panel *panel, double min_pivot);
EVC_DECLARE_VARIANTS(evc_factor_panel_fn, evc_factor_panel);

/* Subtracts an evc_cholesky_panel from the trailing rows [first, end), counted from panel->end. */
typedef void evc_eliminate_panel_fn(void *panel, size_t first, size_t end);
EVC_DECLARE_VARIANTS(evc_eliminate_panel_fn, evc_eliminate_panel);

/* Rounds each value to a multiple of `quantum`, which is a power of two. */
typedef void evc_round_to_quantum_fn(double *values, size_t count, double quantum);
EVC_DECLARE_VARIANTS(evc_round_to_quantum_fn, evc_round_to_quantum);

/* The same, from the floats in `source`. */
typedef void evc_widen_to_quantum_fn(double *values, const float *source, size_t count,
                                     double quantum);
EVC_DECLARE_VARIANTS(evc_widen_to_quantum_fn, evc_widen_to_quantum);

/* The weighted sum of the outer products of `count` rows. */
typedef struct evc_outer_products {
    size_t size, stride, count;
    const double *rows, *weights;
    /* Each row times the square root of its weight's magnitude, as integer multiples of its
     * column's unit. Rows of positive weight come first, and those of zero weight are omitted. */
    double *terms, *units;
    size_t positive_count, negative_count;
} evc_outer_products;

/* Computes columns [first, end) of an evc_outer_products' terms and units. */
typedef void evc_round_weighted_columns_fn(void *products, size_t first, size_t end);
EVC_DECLARE_VARIANTS(evc_round_weighted_columns_fn, evc_round_weighted_columns);

/* result = left * right, for operands whose products and partial sums are exact. */
typedef struct evc_matrix_product {
    const double *left, *right;
    double *result;
    size_t left_row_stride, left_term_stride;
    size_t stride; /* of right and result, whose rows are padded to full tiles */
    size_t column_count, term_count;
    size_t negated_term_count; /* the last terms, which are subtracted */
    /* Tiles below the diagonal are not read, or not computed. */
    bool is_right_triangular, is_result_triangular;
} evc_matrix_product;

/* Computes rows [first, end) of the result. */
typedef void evc_multiply_matrices_fn(const evc_matrix_product *product, size_t first, size_t end);
EVC_DECLARE_VARIANTS(evc_multiply_matrices_fn, evc_multiply_matrices);

/* sums += factor * values. */
typedef void evc_add_scaled_vector_fn(double *sums, double factor, const double *values,
                                      size_t count);
EVC_DECLARE_VARIANTS(evc_add_scaled_vector_fn, evc_add_scaled_vector);

/* variances = decay * variances + row_unit * units * change, for one row of the matrix. */
typedef void evc_update_variances_fn(double *variances, double decay, double row_unit,
                                     const double *units, const double *change, size_t count);
EVC_DECLARE_VARIANTS(evc_update_variances_fn, evc_update_variances);

/* Computes one row of the correlation matrix. Each array starts at the row's diagonal element. */
typedef void evc_compute_correlations_fn(double *correlations, const double *variances,
                                         const double *inverse_deviations, size_t count);
EVC_DECLARE_VARIANTS(evc_compute_correlations_fn, evc_compute_correlations);

/* Adding 0 removes the dependence on the sign of a zero `unit_sample`. */
EVC_INLINE double evc_compute_coordinate(double mean, double sigma, double deviation,
                                         double unit_sample) {
    return mean + sigma * deviation * (unit_sample + 0.0);
}

/* genome = mean + sigma * deviations * unit_sample, clamped to the finite floats. */
typedef void evc_write_full_genome_fn(float *genome, const double *mean, double sigma,
                                      const double *deviations, const double *unit_sample,
                                      size_t count);
EVC_DECLARE_VARIANTS(evc_write_full_genome_fn, evc_write_full_genome);

/* The same for a diagonal covariance, whose unit sample is a noise vector. */
typedef void evc_write_diagonal_genome_fn(float *genome, const double *mean, double sigma,
                                          const double *deviations, const evc_noise_source *noise,
                                          uint32_t vector);
EVC_DECLARE_VARIANTS(evc_write_diagonal_genome_fn, evc_write_diagonal_genome);
