#include "base/cpu.h"

#include <stdatomic.h>
#include <strings.h>

const char *evc_simd_name(evc_simd level) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[level];
}

static evc_simd detect_simd_level(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma")) {
        return EVC_BASELINE;
    }
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
        return EVC_AVX512;
    }
    return EVC_AVX2;
#else
    return EVC_BASELINE;
#endif
}

static evc_simd select_simd_level(void) {
    const char *max_level_name = getenv("EVOCADE_SIMD");
    evc_simd supported = detect_simd_level();
    for (evc_simd level = EVC_BASELINE; max_level_name && level < supported; level++) {
        if (strcasecmp(max_level_name, evc_simd_name(level)) == 0) {
            return level;
        }
    }
    return supported;
}

evc_simd evc_simd_level(void) {
    static atomic_int cached_level = -1;
    int level = atomic_load_explicit(&cached_level, memory_order_relaxed);
    if (level < 0) {
        level = (int)select_simd_level();
        atomic_store_explicit(&cached_level, level, memory_order_relaxed);
    }
    return (evc_simd)level;
}
