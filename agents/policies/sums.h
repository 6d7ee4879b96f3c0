/* Rows of EVC_LANES accumulators in registers. Compilers spill a float array across a loop of
 * unknown length, so policies accumulate in these explicit vector types. */
#pragma once

#include "agents/network/activation.h"

#if defined(__AVX512F__)
#define EVC_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define EVC_VECTOR_BYTES 32
#else
#define EVC_VECTOR_BYTES 16
#endif

typedef float evc_vector __attribute__((vector_size(EVC_VECTOR_BYTES), may_alias));
typedef int32_t evc_vector_bits __attribute__((vector_size(EVC_VECTOR_BYTES)));

enum {
    EVC_PARTS = sizeof(evc_floats) / EVC_VECTOR_BYTES,
    /* Rows accumulated together: enough to hide addition latency without spilling registers. */
    EVC_TILE = EVC_PARTS == 4 ? 2 : 4,
};

typedef struct evc_sums {
    evc_vector part[EVC_PARTS];
} evc_sums;

/* A fully unrolled loop over a small constant count. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a declared name */
#define EVC_UNROLLED(i, count) _Pragma("GCC unroll 4") for (int i = 0; (i) < (count); (i)++)

EVC_INLINE void evc_sums_load(evc_sums *sums, const evc_floats row) {
    EVC_UNROLLED (part_index, EVC_PARTS) {
        sums->part[part_index] = ((const evc_vector *)row)[part_index];
    }
}

EVC_INLINE void evc_sums_add_products(evc_sums *sums, const evc_floats weights,
                                      const evc_sums *factor) {
    EVC_UNROLLED (part_index, EVC_PARTS) {
        sums->part[part_index] +=
            ((const evc_vector *)weights)[part_index] * factor->part[part_index];
    }
}

EVC_INLINE void evc_sums_add_scaled(evc_sums *sums, const evc_sums *weights, float factor) {
    EVC_UNROLLED (part_index, EVC_PARTS) {
        sums->part[part_index] += weights->part[part_index] * factor;
    }
}

/* `rectify` fuses evc_relu into the store, which is cheaper than a separate pass. */
EVC_INLINE void evc_sums_store(const evc_sums *sums, bool rectify, evc_floats row) {
    EVC_UNROLLED (part_index, EVC_PARTS) {
        evc_vector sum = sums->part[part_index];
        ((evc_vector *)row)[part_index] =
            rectify ? (evc_vector)((evc_vector_bits)sum & (sum > 0)) : sum;
    }
}

EVC_INLINE bool evc_is_relu_fused(evc_activation activation, bool hidden) {
    return hidden && activation == EVC_RELU;
}

/* Applies a hidden layer's activation, unless it was fused, and saves the recurrent state. `state`
 * is null for a feed-forward layer. */
EVC_INLINE void evc_activate_rows(evc_activation activation, evc_floats *rows, int count,
                                  evc_floats *state) {
    for (int i = 0; activation != EVC_RELU && i < count; i++) {
        evc_activate(activation, rows[i]);
    }
    for (int i = 0; state && i < count; i++) {
        EVC_EACH_LANE (k) {
            state[i][k] = evc_clamp(rows[i][k], -1, 1);
        }
    }
}
