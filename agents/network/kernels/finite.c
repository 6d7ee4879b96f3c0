#include "agents/network/finite.h"

#include <evocade/maths.h>

bool EVC_VARIANT(evc_are_finite)(const float *values, size_t count) {
    /* An all-ones exponent carries into the sign bit. This form vectorises on any instruction set.
     */
    uint32_t carries = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        carries |= (evc_float_bits(values[i]) & 0x7f800000) + 0x800000;
    }
    return !(carries >> 31);
}
