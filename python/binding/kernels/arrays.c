#include "base/bits.h"
#include "python/binding/array_kernels.h"

static_assert(MASK_PADDING >= EVC_SET_BIT_PADDING);

static uint64_t narrow_actions(int32_t *restrict destination, const int64_t *restrict source,
                               size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= (uint64_t)source[i];
        destination[i] = (int32_t)source[i];
    }
    return bits;
}

static void widen_rewards(double *restrict destination, const float *restrict source,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        destination[i] = source[i];
    }
}

/* Packs 64 bools into 64 bits. The multiplication gathers bit 0 of each byte into the top byte. */
static uint64_t pack_flags(const bool *flags) {
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++) {
        uint64_t word;
        memcpy(&word, flags + 8 * i, sizeof word);
        bits |= (word * 0x0102040810204080) >> 56 << 8 * i;
    }
    return bits;
}

static size_t list_ended(const bool *terminated, const bool *truncated, size_t count, bool *mask,
                         uint32_t *indices) {
    const uint8_t *terminated_bytes = (const uint8_t *)terminated;
    const uint8_t *truncated_bytes = (const uint8_t *)truncated;
    uint8_t *restrict mask_bytes = (uint8_t *)mask; /* bytes vectorise where bools do not */
    for (size_t i = 0; i < count; i++) {
        mask_bytes[i] = terminated_bytes[i] | truncated_bytes[i];
    }
    size_t ended_count = 0;
    for (size_t offset = 0; offset < count; offset += 64) {
        ended_count +=
            evc_list_set_bits(pack_flags(mask + offset), (uint32_t)offset, indices + ended_count);
    }
    return ended_count;
}

static uint64_t find_unequal(void *const *items, size_t count, const void *value) {
    uint64_t bits = 0;
    for (uint64_t i = 0; i < count; i++) {
        bits |= (uint64_t)(items[i] != value) << i;
    }
    return bits;
}

const array_kernels EVC_VARIANT(python_array_kernels) = {
    .narrow_actions = narrow_actions,
    .widen_rewards = widen_rewards,
    .list_ended = list_ended,
    .find_unequal = find_unequal,
};
