/* Counter-based random numbers: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The output is
 * a pure function of a seed and a counter, so it does not depend on threads or evaluation order. */
#ifndef EVOCADE_RANDOM_H
#define EVOCADE_RANDOM_H

#include <evocade/lanes.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 128 random bits. */
typedef struct evc_bits {
    uint32_t a, b, c, d;
} evc_bits;

/* Replaces the counter (a, b, c, d) by its random bits. Use this form in lane loops. */
EVC_INLINE void evc_philox_rounds(uint64_t seed, uint32_t *a, uint32_t *b, uint32_t *c,
                                  uint32_t *d) {
    uint32_t key_low = (uint32_t)seed, key_high = (uint32_t)(seed >> 32);
#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
        uint64_t product_a = (uint64_t)0xD2511F53 * *a, product_c = (uint64_t)0xCD9E8D57 * *c;
        *a = (uint32_t)(product_c >> 32) ^ *b ^ key_low;
        *b = (uint32_t)product_c;
        *c = (uint32_t)(product_a >> 32) ^ *d ^ key_high;
        *d = (uint32_t)product_a;
        key_low += 0x9E3779B9;
        key_high += 0xBB67AE85;
    }
}

EVC_INLINE evc_bits evc_philox(uint64_t seed, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    evc_philox_rounds(seed, &a, &b, &c, &d);
    evc_bits bits = {a, b, c, d};
    return bits;
}

/* Domain separation: the counter's last word identifies the consumer, so that no two uses of a seed
 * overlap. */
typedef enum evc_purpose {
    EVC_FOR_LEVEL,     /* level generation */
    EVC_FOR_STICKY,    /* sticky actions */
    EVC_FOR_EPISODES,  /* selection of episode seeds */
    EVC_FOR_SOLVER,    /* the level solver */
    EVC_FOR_BOOTSTRAP, /* resampling in statistics */
    EVC_FOR_OPTIMIZER, /* the first of a range of values that optimisers use */
} evc_purpose;

/* Returns the random bits for element `index` of a level, such as a pipe or a platform. */
EVC_INLINE evc_bits evc_level_bits(uint64_t seed, uint32_t index) {
    return evc_philox(seed, index, 0, 0, EVC_FOR_LEVEL);
}

/* Uniform in [0, 1). */
EVC_INLINE float evc_unit(uint32_t bits) {
    return (float)(int32_t)(bits >> 8) * (1.0f / 16777216);
}

EVC_INLINE float evc_between(uint32_t bits, float low, float high) {
    return low + (high - low) * evc_unit(bits);
}

/* Uniform in 0..count - 1. */
EVC_INLINE uint32_t evc_below(uint32_t bits, uint32_t count) {
    return (uint32_t)(((uint64_t)bits * count) >> 32);
}

/* A sequential generator, for code that needs a variable number of random words. */
typedef struct evc_stream {
    uint64_t seed;
    uint32_t purpose, major, minor; /* such as a generation and a member */
    uint32_t drawn;                 /* words consumed */
    evc_bits held;                  /* unconsumed words of the last Philox output */
} evc_stream;

static inline evc_stream evc_stream_open(uint64_t seed, uint32_t purpose, uint32_t major,
                                         uint32_t minor) {
    evc_stream stream = {seed, purpose, major, minor, 0, {0, 0, 0, 0}};
    return stream;
}

static inline uint32_t evc_stream_next(evc_stream *stream) {
    evc_bits bits = stream->held;
    if (stream->drawn % 4 == 0) {
        bits = evc_philox(stream->seed, stream->drawn / 4, stream->minor, stream->major,
                          stream->purpose);
    }
    evc_bits remaining = {bits.b, bits.c, bits.d, 0};
    stream->held = remaining;
    stream->drawn++;
    return bits.a;
}

/* Vectorised generation of uniform words and of standard normal variates. Both advance the stream
 * by a multiple of 64 words. Unlike the rest of this header, they require linking the library. */
void evc_stream_words(evc_stream *stream, uint32_t *words, size_t count);
void evc_stream_normals(evc_stream *stream, float *normals, size_t count);

#ifdef __cplusplus
}
#endif
#endif
