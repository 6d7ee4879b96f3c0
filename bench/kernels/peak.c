#include "agents/policies/sums.h"
#include "bench/measure.h"

double EVC_VARIANT(run_peak_kernel)(void *rows) {
    enum { ROUNDS = 1000 };
    evc_floats *weights = rows;
    evc_sums sums[EVC_TILE], input;
    evc_sums_load(&input, weights[0]);
    EVC_UNROLLED (n, EVC_TILE) {
        evc_sums_load(&sums[n], weights[n]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int row = 0; row < PEAK_ROWS; row += EVC_TILE) {
            EVC_UNROLLED (n, EVC_TILE) {
                evc_sums_add_products(&sums[n], weights[row + n], &input);
            }
        }
    }
    EVC_UNROLLED (n, EVC_TILE) {
        evc_sums_store(&sums[n], false, weights[n]);
    }
    return (double)ROUNDS * PEAK_ROWS * EVC_LANES;
}
