/* A fused multiply-add for WebAssembly, which has no such instruction with a defined result. */
#pragma once

#ifdef __wasm_simd128__
#include <float.h>
#include <wasm_simd128.h>

[[gnu::noinline]] static v128_t multiply_add_by_lane(float factor, v128_t vector, v128_t addend) {
    __f32x4 sum = (__f32x4)addend;
    for (int i = 0; i < 4; i++) {
        sum[i] = __builtin_fmaf(factor, ((__f32x4)vector)[i], sum[i]);
    }
    return (v128_t)sum;
}

static inline v128_t multiply_add_low_lanes(v128_t factors, v128_t vector, v128_t addend) {
    return wasm_f64x2_add(wasm_f64x2_mul(factors, wasm_f64x2_promote_low_f32x4(vector)),
                          wasm_f64x2_promote_low_f32x4(addend));
}

/* The product is exact in double precision. Rounding the sum to a double and then to a float
 * differs from rounding it once only if that double is halfway between two floats. The halfway
 * test below is for normal floats, so a nonzero sum that is not above FLT_MIN is recomputed too. */
static inline v128_t evc_emulate_multiply_add(float factor, v128_t vector, v128_t addend) {
    const v128_t factors = wasm_f64x2_splat(factor);
    const v128_t low = multiply_add_low_lanes(factors, vector, addend);
    const v128_t high = multiply_add_low_lanes(factors, wasm_i64x2_shuffle(vector, vector, 1, 1),
                                               wasm_i64x2_shuffle(addend, addend, 1, 1));
    const v128_t result = wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(low),
                                             wasm_f32x4_demote_f64x2_zero(high), 0, 2);
    /* A float discards the low 29 bits of a double. */
    const v128_t discarded_bits = wasm_i32x4_shl(wasm_i32x4_shuffle(low, high, 0, 2, 4, 6), 3);
    const v128_t is_halfway = wasm_i32x4_eq(discarded_bits, wasm_i32x4_splat(INT32_MIN));
    const v128_t is_zero_sum = wasm_i32x4_eq(
        wasm_i32x4_shl(wasm_i32x4_shuffle(low, high, 1, 3, 5, 7), 1), wasm_i32x4_splat(0));
    const v128_t is_tiny = wasm_f32x4_le(wasm_f32x4_abs(result), wasm_f32x4_splat(FLT_MIN));
    if (wasm_v128_any_true(wasm_v128_or(is_halfway, wasm_v128_andnot(is_tiny, is_zero_sum)))) {
        return multiply_add_by_lane(factor, vector, addend);
    }
    return result;
}
#endif
