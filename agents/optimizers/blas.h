/* Matrix products in OpenBLAS, for operands whose sums are exact (see linear_algebra.h).
 *
 * The serial OpenBLAS is not thread-safe, so each function returns false, with nothing computed,
 * while another thread is in it. The caller then runs evc_multiply_matrices, which gives the same
 * values. A target without OpenBLAS links blas_absent.c instead of blas.c. */
#pragma once

#include "agents/optimizers/matrices.h"

/* Computes rows [first, end) of a product that has is_right_triangular. */
[[nodiscard]] bool evc_try_blas_triangular_product(const evc_matrix_product *product, size_t first,
                                                   size_t end);

/* Computes rows [first, end) of a product that has is_result_triangular, and whose left operand is
 * the transpose of its right one. */
[[nodiscard]] bool evc_try_blas_gram_product(const evc_matrix_product *product, size_t first,
                                             size_t end);
