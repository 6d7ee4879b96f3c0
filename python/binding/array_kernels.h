/* Vectorised array conversions of a vector step. As scalar code they take a fifth of its time. */
#pragma once

#include "base/cpu.h"

/* Number of entries that `mask` and `indices` need beyond `count`. The mask's padding stays false.
 */
constexpr size_t MASK_PADDING = 64;

typedef struct array_kernels {
    /* Converts to int32. Returns the bitwise OR of all source values, for the range check. */
    uint64_t (*narrow_actions)(int32_t *destination, const int64_t *source, size_t count);
    void (*widen_rewards)(double *destination, const float *source, size_t count);
    /* Sets mask[i] = terminated[i] | truncated[i], and lists the set indices. Returns their count.
     */
    size_t (*list_ended)(const bool *terminated, const bool *truncated, size_t count, bool *mask,
                         uint32_t *indices);
    /* Returns a mask in which bit i is set if items[i] != value. `count` is at most 64. */
    uint64_t (*find_unequal)(void *const *items, size_t count, const void *value);
} array_kernels;

EVC_DECLARE_VARIANTS(const array_kernels, python_array_kernels);
