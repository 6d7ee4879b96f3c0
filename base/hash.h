/* A 64-bit non-cryptographic hash, for digests and checksums. */
#pragma once

#include "base/splitmix.h"

#include <stdint.h>
#include <string.h>

/* Returns `hash` updated with `size` bytes. The initial value is 0. */
static inline uint64_t evc_hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const char *next = bytes;
    hash = evc_mix_bits(hash ^ size);
    for (uint64_t word; size >= sizeof word; next += sizeof word, size -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = evc_mix_bits(hash ^ word);
    }
    uint64_t tail = 0;
    if (size) {
        memcpy(&tail, next, size);
    }
    return evc_mix_bits(hash ^ tail);
}

static inline uint64_t evc_hash_text(uint64_t hash, const char *text) {
    return evc_hash_bytes(hash, text, strlen(text));
}
