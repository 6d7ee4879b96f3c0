/* Both return `b` if either argument is NaN, so evc_clamp maps NaN to `low`. */
EVC_INLINE float evc_min(float a, float b) {
    return a < b ? a : b;
}
EVC_INLINE float evc_max(float a, float b) {
    return a > b ? a : b;
}
EVC_INLINE float evc_clamp(float x, float low, float high) {
    return evc_min(evc_max(x, low), high);
}

/* Lambert's continued fraction, truncated at x^7. Absolute error < 1e-4; the range is -1..1. */
EVC_INLINE float evc_tanh(float x) {
    x = evc_clamp(x, -4.97f, 4.97f);
    float x2 = x * x, x4 = x2 * x2;
    return x * ((135135 + 17325 * x2) + x4 * (378 + x2)) /
           ((135135 + 62370 * x2) + x4 * (3150 + 28 * x2));
}

EVC_INLINE float evc_relu(float x) {
    return evc_max(x, 0);
}
EVC_INLINE float evc_sigmoid(float x) {
    return 0.5f + 0.5f * evc_tanh(2.45f * x);
}
