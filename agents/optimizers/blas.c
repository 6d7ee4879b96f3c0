#include "agents/optimizers/blas.h"

#include <stdatomic.h>
#include <string.h>

/* The Fortran symbols are used because GSL's slow reference BLAS also defines the cblas_ ones. In
 * Fortran's column-major order, our rows are columns and our upper triangles are lower ones. */
void dtrmm_(const char *side, const char *triangle, const char *transpose, const char *diagonal,
            const int *rows, const int *columns, const double *alpha, const double *a,
            const int *a_stride, double *b, const int *b_stride);
void dsyrk_(const char *triangle, const char *transpose, const int *size, const int *terms,
            const double *alpha, const double *a, const int *a_stride, const double *beta,
            double *c, const int *c_stride);
void dgemm_(const char *transpose_a, const char *transpose_b, const int *rows, const int *columns,
            const int *terms, const double *alpha, const double *a, const int *a_stride,
            const double *b, const int *b_stride, const double *beta, double *c,
            const int *c_stride);

/* No thread waits for this lock, so a child process that inherits it set cannot deadlock. */
static atomic_flag blas_lock = ATOMIC_FLAG_INIT;

bool evc_try_blas_triangular_product(const evc_matrix_product *product, size_t first, size_t end) {
    if (atomic_flag_test_and_set(&blas_lock)) {
        return false;
    }
    const int size = (int)product->column_count;
    const int stride = (int)product->stride;
    const int row_count = (int)(end - first);
    double *result = product->result + first * product->stride;
    memcpy(result, product->left + first * product->stride,
           (end - first) * product->stride * sizeof *result);
    dtrmm_("L", "L", "N", "N", &size, &row_count, &(double){1}, product->right, &stride, result,
           &stride);
    atomic_flag_clear(&blas_lock);
    return true;
}

bool evc_try_blas_gram_product(const evc_matrix_product *product, size_t first, size_t end) {
    if (atomic_flag_test_and_set(&blas_lock)) {
        return false;
    }
    const int stride = (int)product->stride;
    const int row_count = (int)(end - first);
    const int columns_past_block = (int)(product->column_count - end);
    const size_t term_bounds[] = {0, product->term_count - product->negated_term_count,
                                  product->term_count};
    double *result = product->result + first * product->stride;
    for (int pass = 0; pass < 2; pass++) {
        const double alpha = pass ? -1 : 1;
        const double beta = pass;
        const double *terms = product->right + term_bounds[pass] * product->stride;
        const int term_count = (int)(term_bounds[pass + 1] - term_bounds[pass]);
        dsyrk_("L", "N", &row_count, &term_count, &alpha, terms + first, &stride, &beta,
               result + first, &stride);
        dgemm_("N", "T", &columns_past_block, &row_count, &term_count, &alpha, terms + end, &stride,
               terms + first, &stride, &beta, result + end, &stride);
    }
    atomic_flag_clear(&blas_lock);
    return true;
}
