/* Bit-reproducible maths. The results of the C library's sin, exp and log depend on the processor,
 * so code that affects a game state or a genome uses these functions. They use only +, -, *, / and
 * sqrt, are branch-free, and vectorise in a lane loop. Compile with -ffp-contract=off. */
#ifndef EVOCADE_MATHS_H
#define EVOCADE_MATHS_H

#include <evocade/lanes.h>

#define EVC_PI 3.14159265358979323846f
#define EVC_DEGREE (EVC_PI / 180) /* in radians */

EVC_INLINE uint32_t evc_float_bits(float x) {
    uint32_t bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

EVC_INLINE float evc_bits_float(uint32_t bits) {
    float x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

/* Defines evc_min, evc_max, evc_clamp, evc_tanh, evc_relu and evc_sigmoid. They are a separate
 * fragment because evc_export_c also copies its text into each exported network. */
#include <evocade/activations.inc>

EVC_INLINE float evc_abs(float x) {
    return __builtin_fabsf(x);
}
EVC_INLINE float evc_sqrt(float x) {
    return __builtin_sqrtf(x);
}

/* 1.5 * 2^23. Adding it rounds to an integer, which is left in the low mantissa bits of the sum. */
#define EVC_ROUNDER 12582912.0f

/* Requires |x| < 2^22. Ties round to even. */
EVC_INLINE float evc_round(float x) {
    return (x + EVC_ROUNDER) - EVC_ROUNDER;
}
EVC_INLINE float evc_floor(float x) {
    return evc_round(x) - (evc_round(x) > x ? 1.0f : 0.0f);
}
EVC_INLINE float evc_ceil(float x) {
    return evc_round(x) + (evc_round(x) < x ? 1.0f : 0.0f);
}

/* Taylor series. Absolute error under 4e-7 for |x| <= pi/4. */
EVC_INLINE float evc_small_sin(float x) {
    float x2 = x * x;
    return x + x * x2 * (-1.0f / 6 + x2 * (1.0f / 120 + x2 * (-1.0f / 5040)));
}

EVC_INLINE float evc_small_cos(float x) {
    float x2 = x * x;
    return (1 - 0.5f * x2) + x2 * x2 * (1.0f / 24 + x2 * (-1.0f / 720 + x2 * (1.0f / 40320)));
}

/* Returns sin(x + shift * pi/2). */
EVC_INLINE float evc_shifted_sin(float x, uint32_t shift) {
    float rounded = x * (2 / EVC_PI) + EVC_ROUNDER, quarters = rounded - EVC_ROUNDER;
    /* Cody-Waite range reduction: pi/2 is split in two, and the first product is exact. */
    float reduced = (x - quarters * 1.5703125f) - quarters * 4.838267949e-4f;
    uint32_t quadrant = evc_float_bits(rounded) + shift;
    float sine = evc_small_sin(reduced), cosine = evc_small_cos(reduced);
    return evc_bits_float(evc_float_bits(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 30);
}

/* Absolute error under 5e-7 for |x| < 1,000. */
EVC_INLINE float evc_sin(float x) {
    return evc_shifted_sin(x, 0);
}
EVC_INLINE float evc_cos(float x) {
    return evc_shifted_sin(x, 1);
}

/* Relative error under 4e-7. x is clamped to -87..87, so the result is finite and normal. */
EVC_INLINE float evc_exp(float x) {
    x = evc_clamp(x, -87, 87);
    float rounded = x * 1.442695041f + EVC_ROUNDER, exponent = rounded - EVC_ROUNDER;
    float r = (x - exponent * 0.693359375f) + exponent * 2.121944401e-4f, r2 = r * r;
    float high = (1.0f / 24 + r * (1.0f / 120)) + r2 * (1.0f / 720);
    float series = 1 + (r + r2 * ((0.5f + r * (1.0f / 6)) + r2 * high));
    return series * evc_bits_float((evc_float_bits(rounded) + 127) << 23);
}

/* Requires a normal x > 0. Relative error under 4e-7. */
EVC_INLINE float evc_log(float x) {
    const uint32_t sqrt_half_bits = 0x3f3504f3;
    uint32_t offset = evc_float_bits(x) - sqrt_half_bits;
    float exponent = (float)((int32_t)offset >> 23);
    float mantissa = evc_bits_float((offset & 0x7fffff) + sqrt_half_bits);
    float s = (mantissa - 1) / (mantissa + 1), s2 = s * s;
    float series = s * (2 + s2 * (2.0f / 3 + s2 * (2.0f / 5 + s2 * (2.0f / 7))));
    return exponent * 0.693147181f + series;
}

#endif
