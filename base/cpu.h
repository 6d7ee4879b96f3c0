/* Processor-specific code: kernel dispatch, the floating-point mode and aligned allocation. */
#pragma once

#include <evocade/maths.h>
#include <evocade/simd.h>

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */

/* EVC_DECLARE_VARIANTS declares the symbols that the builds of a kernel define as
 * EVC_VARIANT(name). EVC_GET_VARIANT is the address of the one for `level`, and EVC_BEST_VARIANT
 * that of the one for this processor. */
#ifdef __x86_64__
#define EVC_DECLARE_VARIANTS(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define EVC_GET_VARIANT(name, level) \
    ((level) == EVC_AVX512 ? &name##_avx512 : (level) == EVC_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define EVC_DECLARE_VARIANTS(type, name) extern type name##_baseline
#define EVC_GET_VARIANT(name, level) (&name##_baseline)
#endif
#define EVC_BEST_VARIANT(name) EVC_GET_VARIANT(name, evc_simd_level())

/* NOLINTEND(bugprone-macro-parentheses) */

/* Another library may have enabled denormal flushing or changed the rounding mode. Code that
 * computes a game state or a genome runs between evc_enter_default_float_mode and
 * evc_restore_float_mode. */
#ifdef __x86_64__
#include <xmmintrin.h>

typedef unsigned evc_float_mode;
enum { EVC_DEFAULT_MXCSR = 0x1F80, EVC_MXCSR_FLAGS = 0x3F };

static inline evc_float_mode evc_enter_default_float_mode(void) {
    unsigned mode = _mm_getcsr() & ~(unsigned)EVC_MXCSR_FLAGS;
    if (mode != EVC_DEFAULT_MXCSR) {
        _mm_setcsr(EVC_DEFAULT_MXCSR);
    }
    return mode;
}

static inline void evc_restore_float_mode(evc_float_mode mode) {
    if (mode != EVC_DEFAULT_MXCSR) {
        _mm_setcsr(mode);
    }
}
#else
#include <fenv.h>

typedef fenv_t evc_float_mode;

static inline evc_float_mode evc_enter_default_float_mode(void) {
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    return mode;
}

static inline void evc_restore_float_mode(evc_float_mode mode) {
    fesetenv(&mode);
}
#endif

/* Copies min(count, EVC_LANES) 32-bit values. For a full row, compilers expand memcpy to narrow
 * stores, which stall store forwarding to a later wide load. */
EVC_INLINE void evc_copy_row(void *destination, const void *source, size_t count) {
    typedef uint32_t word __attribute__((may_alias));
    if (count < EVC_LANES) {
        memcpy(destination, source, count * sizeof(word));
        return;
    }
    EVC_EACH_LANE (lane) {
        ((word *)destination)[lane] = ((const word *)source)[lane];
    }
}

static inline size_t evc_round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

/* Returns zeroed memory aligned for lane arrays, or nullptr. Release it with free. */
static inline void *evc_allocate_aligned(size_t size) {
    size = evc_round_up(size ? size : 1, sizeof(evc_floats));
    void *memory = aligned_alloc(sizeof(evc_floats), size);
    return memory ? memset(memory, 0, size) : nullptr;
}
