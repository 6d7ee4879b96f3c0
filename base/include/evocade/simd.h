/* Instruction-set selection. Results are bit-identical at every level. */
#ifndef EVOCADE_SIMD_H
#define EVOCADE_SIMD_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum evc_simd { EVC_BASELINE, EVC_AVX2, EVC_AVX512 } evc_simd;

/* Returns the highest level that this processor supports, capped by the environment variable
 * EVOCADE_SIMD. */
evc_simd evc_simd_level(void);
const char *evc_simd_name(evc_simd level);

#ifdef __cplusplus
}
#endif
#endif
