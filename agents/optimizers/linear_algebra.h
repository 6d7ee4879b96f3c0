/* The matrix operations of CMA-ES, with the same bits on every processor and thread count.
 *
 * OpenBLAS sums in an order that depends on the processor, but the order is irrelevant if no sum is
 * rounded. So the operands of each product are first rounded to fixed point, with few enough bits
 * that every partial sum is exact in a double. The factorisation has a fixed order instead.
 *
 * Matrices are row-major, with rows of evc_get_matrix_stride(size) doubles that are padded with
 * zeros. Square matrices use only the upper triangle. */
#pragma once

#include "agents/optimizers/matrices.h"
#include "agents/optimizers/method.h"

/* The largest size at which the products are exact. */
enum { EVC_MAX_MATRIX_SIZE = 4096 };

/* Returns the row stride in doubles, which is also a square matrix's padded row count. It is never
 * a large power of two, which would map a whole column to one cache set. */
static inline size_t evc_get_matrix_stride(size_t size) {
    return evc_round_up(size, EVC_MATRIX_TILE) | EVC_MATRIX_TILE;
}

/* Replaces a correlation matrix with its upper Cholesky factor, rounded to multiples of 2^-32.
 * Returns false if it is nearly singular. `optimizer` provides the size and thread pool. */
bool evc_factorise_correlations(const evc_optimizer *optimizer, double *matrix);

/* Rounds standard normal `noise` to multiples of 2^-12, as evc_correlate_samples requires. */
void evc_round_normals(double *normals, const float *noise, size_t size);

/* samples = normals * factor, for `count` rows. A zero's sign is unspecified. */
void evc_correlate_samples(size_t size, const double *factor, const double *normals, size_t count,
                           double *samples);

/* Fills in products->terms, units and the term counts. `optimizer` provides the thread pool. */
void evc_round_outer_products(const evc_optimizer *optimizer, evc_outer_products *products);

/* Computes rows [first, end) of `sum`, whose element (i, j) is in units of units[i] * units[j]. A
 * zero's sign is unspecified. Disjoint ranges may be computed concurrently. */
void evc_sum_outer_products(const evc_outer_products *products, size_t first, size_t end,
                            double *sum);
