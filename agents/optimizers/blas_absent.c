/* Replaces blas.c on targets without OpenBLAS, such as WebAssembly. */
#include "agents/optimizers/blas.h"

bool evc_try_blas_triangular_product(const evc_matrix_product *, size_t, size_t) {
    return false;
}

bool evc_try_blas_gram_product(const evc_matrix_product *, size_t, size_t) {
    return false;
}
