/* The hardware's peak rates, as references for the other figures. */
#include "bench/measure.h"

#include <cblas.h>

enum { SIDE = 256, COLUMNS = 16, MEMORY_BYTES = 256 << 20 };

static double multiply_matrices(void *context) {
    float *weights = context, *inputs = weights + SIDE * SIDE, *outputs = inputs + SIDE * COLUMNS;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIDE, COLUMNS, SIDE, 1, weights, SIDE,
                inputs, COLUMNS, 0, outputs, COLUMNS);
    return SIDE * SIDE * COLUMNS;
}

void measure_sgemm(const benchmark_config *config) {
    print_rate(config, multiply_matrices,
               allocate_or_exit((SIDE + 2 * COLUMNS) * sizeof(float[SIDE])));
}

void measure_arithmetic(const benchmark_config *config) {
    print_rate(config, EVC_BEST_VARIANT(run_peak_kernel),
               allocate_or_exit(PEAK_ROWS * sizeof(evc_floats)));
}

/* Bytes read and written. */
static double copy_memory(void *bytes) {
    memcpy(bytes, (char *)bytes + MEMORY_BYTES / 2, MEMORY_BYTES / 2);
    return MEMORY_BYTES;
}

void measure_memory(const benchmark_config *config) {
    print_rate(config, copy_memory, allocate_or_exit(MEMORY_BYTES));
}
