/* Operations on bit sets. */
#pragma once

#include <evocade/lanes.h>

#include <stddef.h>

/* evc_list_set_bits may write this many entries past the count that it returns. */
constexpr size_t EVC_SET_BIT_PADDING = 8;

/* Writes `first_index` plus the position of each set bit, in increasing order, and returns their
 * count. It writes whole groups, so that the loop's exit is seldom mispredicted. */
EVC_INLINE size_t evc_list_set_bits(uint64_t bits, uint32_t first_index, uint32_t *indices) {
    const size_t count = (size_t)__builtin_popcountll(bits);
    do {
#pragma GCC unroll 8
        for (size_t i = 0; i < EVC_SET_BIT_PADDING; i++) {
            indices[i] = first_index + (uint32_t)__builtin_ctzg(bits, 64);
            bits &= bits - 1;
        }
        indices += EVC_SET_BIT_PADDING;
    } while (bits);
    return count;
}
