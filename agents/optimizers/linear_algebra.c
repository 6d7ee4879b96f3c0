#include "agents/optimizers/linear_algebra.h"

#include "agents/optimizers/blas.h"

/* A conditional variance below this fraction of the marginal one is mostly rounding error. */
static constexpr double MIN_PIVOT = 1e-14;

/* No partial sum of a dot product exceeds the product of its vectors' norms. A column of the factor
 * has norm 1, and a row of normals has a norm below 6.8 * sqrt(EVC_MAX_MATRIX_SIZE) < 2^9. So sums
 * stay below 2^53 times the product of these quanta. */
static constexpr double FACTOR_QUANTUM = 0x1p-32;
static constexpr double NORMAL_QUANTUM = 0x1p-12;

/* Below this size, a BLAS call's overhead exceeds what it saves. */
static constexpr size_t MIN_BLAS_SIZE = 24;

bool evc_factorise_correlations(const evc_optimizer *optimizer, double *matrix) {
    size_t size = optimizer->problem.dimensions;
    evc_cholesky_panel panel = {
        .matrix = matrix, .size = size, .stride = evc_get_matrix_stride(size)};
    for (; panel.first < size; panel.first = panel.end) {
        panel.end = evc_min_size(panel.first + EVC_PANEL_ROWS, size);
        if (!EVC_BEST_VARIANT(evc_factor_panel)(&panel, MIN_PIVOT)) {
            return false;
        }
        size_t trailing_rows = size - panel.end;
        evc_run_parallel_ranges(optimizer, trailing_rows, EVC_MATRIX_TILE,
                                trailing_rows * EVC_PANEL_ROWS / 2,
                                EVC_BEST_VARIANT(evc_eliminate_panel), &panel);
    }
    for (size_t i = 0; i < size; i++) {
        double *diagonal = matrix + i * panel.stride + i;
        EVC_BEST_VARIANT(evc_round_to_quantum)(diagonal, size - i, FACTOR_QUANTUM);
        /* Products read whole tiles, including those that the diagonal crosses. */
        memset(diagonal - i % EVC_MATRIX_TILE, 0, i % EVC_MATRIX_TILE * sizeof *matrix);
    }
    return true;
}

void evc_round_normals(double *normals, const float *noise, size_t size) {
    EVC_BEST_VARIANT(evc_widen_to_quantum)(normals, noise, size, NORMAL_QUANTUM);
}

void evc_correlate_samples(size_t size, const double *factor, const double *normals, size_t count,
                           double *samples) {
    size_t stride = evc_get_matrix_stride(size);
    evc_matrix_product product = {.left = normals,
                                  .left_row_stride = stride,
                                  .left_term_stride = 1,
                                  .right = factor,
                                  .result = samples,
                                  .stride = stride,
                                  .column_count = size,
                                  .term_count = size,
                                  .is_right_triangular = true};
    if (size < MIN_BLAS_SIZE || !evc_try_blas_triangular_product(&product, 0, count)) {
        EVC_BEST_VARIANT(evc_multiply_matrices)(&product, 0, count);
    }
}

void evc_round_outer_products(const evc_optimizer *optimizer, evc_outer_products *products) {
    products->positive_count = 0;
    products->negative_count = 0;
    for (size_t k = 0; k < products->count; k++) {
        products->positive_count += products->weights[k] > 0;
        products->negative_count += products->weights[k] < 0;
    }
    evc_run_parallel_ranges(optimizer, products->size, 4 * (size_t)EVC_MATRIX_TILE,
                            8 * products->count, EVC_BEST_VARIANT(evc_round_weighted_columns),
                            products);
}

void evc_sum_outer_products(const evc_outer_products *products, size_t first, size_t end,
                            double *sum) {
    evc_matrix_product product = {.left = products->terms,
                                  .left_row_stride = 1,
                                  .left_term_stride = products->stride,
                                  .right = products->terms,
                                  .result = sum,
                                  .stride = products->stride,
                                  .column_count = products->size,
                                  .term_count = products->positive_count + products->negative_count,
                                  .negated_term_count = products->negative_count,
                                  .is_result_triangular = true};
    if (products->size < MIN_BLAS_SIZE || !evc_try_blas_gram_product(&product, first, end)) {
        EVC_BEST_VARIANT(evc_multiply_matrices)(&product, first, end);
    }
}
