/* The per-element arithmetic of es, snes, pgpe, ars and ga. These are pure functions without C
 * library calls, so the CPU kernels and a GPU compile the same source and get the same bits.
 *
 * Summation order. Element j of a sum over noise vectors is accumulated in float, without fused
 * multiply-add. Each block of EVC_SUM_BLOCK consecutive vectors is summed from 0 in index order,
 * and the block sums are then summed from 0 in index order. */
#pragma once

#include "base/splitmix.h"

#include <evocade/maths.h>
#include <evocade/random.h>

enum { EVC_NOISE_CHUNK = 32, EVC_NOISE_TABLE_LENGTH = 1 << 14, EVC_SUM_BLOCK = 256 };

/* Returns the stream's next 64 bits, as a seed for SplitMix64. */
EVC_INLINE uint64_t evc_draw_key(evc_stream *stream) {
    uint64_t high = evc_stream_next(stream);
    return high << 32 | evc_stream_next(stream);
}

/* ---- Noise ---- */

/* One generation's standard normal vectors. Each chunk of EVC_NOISE_CHUNK elements of each vector
 * is a window of `table` with an independent random sign per element, so any two elements are
 * uncorrelated. If the table is shared, each window is also at an independent random offset. */
typedef struct evc_noise_source {
    const float *table;
    uint64_t key;
    uint32_t dimensions;
    bool is_shared; /* otherwise the table has an entry for each element of each vector */
} evc_noise_source;

typedef struct evc_noise_chunk {
    const float *window;
    uint32_t signs;
} evc_noise_chunk;

/* Returns 64 random bits for the chunk of `vector` that starts at element `first`. */
EVC_INLINE uint64_t evc_hash_chunk(uint64_t key, uint32_t dimensions, uint32_t vector,
                                   uint32_t first) {
    uint64_t chunk_count = (dimensions + EVC_NOISE_CHUNK - 1) / EVC_NOISE_CHUNK;
    return evc_get_splitmix_output(key, vector * chunk_count + first / EVC_NOISE_CHUNK);
}

/* `first` is a multiple of EVC_NOISE_CHUNK. The whole window is readable in a partial chunk too. */
EVC_INLINE evc_noise_chunk evc_get_noise_chunk(const evc_noise_source *noise, uint32_t vector,
                                               uint32_t first) {
    uint64_t bits = evc_hash_chunk(noise->key, noise->dimensions, vector, first);
    uint32_t offset = noise->is_shared ? (uint32_t)(bits >> 32) % EVC_NOISE_TABLE_LENGTH
                                       : vector * noise->dimensions + first;
    return (evc_noise_chunk){.window = noise->table + offset, .signs = (uint32_t)bits};
}

EVC_INLINE float evc_get_chunk_element(evc_noise_chunk chunk, uint32_t index) {
    return evc_bits_float(evc_float_bits(chunk.window[index]) ^
                          (chunk.signs << index & 0x80000000));
}

EVC_INLINE float evc_get_noise_element(const evc_noise_source *noise, uint32_t vector,
                                       uint32_t element) {
    uint32_t index = element % EVC_NOISE_CHUNK;
    return evc_get_chunk_element(evc_get_noise_chunk(noise, vector, element - index), index);
}

/* The terms of the two sums over noise vectors. */
EVC_INLINE float evc_add_weighted_noise(float sum, float weight, float noise) {
    return sum + weight * noise;
}

EVC_INLINE float evc_add_weighted_square(float sum, float weight, float noise) {
    return sum + weight * (noise * noise);
}

/* ---- Members ---- */

/* With per-weight deviations, `scale` is the member's scale times the weight's deviation. */
EVC_INLINE float evc_perturb_weight(float base, float scale, float noise) {
    return base + scale * noise;
}

/* Identifies the noise of a member of a Gaussian search. */
typedef struct evc_sample {
    uint32_t vector;
    float sign;
} evc_sample;

/* `index` does not count the mean, which is member 0 of an odd population. */
EVC_INLINE evc_sample evc_get_sample(uint32_t index, bool mirrored) {
    return (evc_sample){.vector = mirrored ? index / 2 : index,
                        .sign = mirrored && index % 2 ? -1.0f : 1.0f};
}

/* The random choices that define one child of ga. */
typedef struct evc_ga_child {
    uint32_t parent_a, parent_b; /* ranks; equal without crossover */
    float sigma;
    uint64_t key; /* of its per-weight random words */
} evc_ga_child;

/* `stream` is the child's EVC_STREAM_VARIATION stream. */
EVC_INLINE evc_ga_child evc_sample_ga_child(evc_stream stream, uint32_t parent_count,
                                            float crossover, float sigma, float sigma_range) {
    evc_ga_child child;
    child.parent_a = evc_below(evc_stream_next(&stream), parent_count);
    child.parent_b = evc_below(evc_stream_next(&stream), parent_count);
    if (evc_unit(evc_stream_next(&stream)) >= crossover) {
        child.parent_b = child.parent_a;
    }
    child.sigma = sigma * evc_exp(-evc_unit(evc_stream_next(&stream)) * evc_log(sigma_range));
    child.key = evc_draw_key(&stream);
    return child;
}

/* Returns the seed of the random words of the child's chunk that starts at element `first`. */
EVC_INLINE uint32_t evc_get_ga_chunk_seed(uint64_t key, uint32_t first) {
    return (uint32_t)evc_get_splitmix_output(key, first / EVC_NOISE_CHUNK);
}

/* Uniform crossover, then mutation with probability `rate`, of element `index` of a chunk. The
 * random word is MurmurHash3's 32-bit finaliser of a Weyl sequence. */
EVC_INLINE float evc_vary_weight(float parent_a, float parent_b, float sigma, float noise,
                                 float rate, uint32_t chunk_seed, uint32_t index) {
    uint32_t word = chunk_seed + index * 0x9E3779B9;
    word = (word ^ word >> 16) * 0x85EBCA6B;
    word = (word ^ word >> 13) * 0xC2B2AE35;
    word ^= word >> 16;
    float inherited = word & 1 ? parent_a : parent_b;
    return evc_unit(word) < rate ? evc_perturb_weight(inherited, sigma, noise) : inherited;
}

/* ---- Updates ---- */

/* Every method moves its mean by this rule. `decay` is 1 without weight decay. */
EVC_INLINE float evc_step_mean(float mean, float decay, float rate, float direction) {
    return decay * mean + rate * direction;
}

/* es: updates Adam's moments, and returns the direction before bias correction. */
EVC_INLINE float evc_step_adam(float *first_moment, float *second_moment, float beta1, float beta2,
                               float gradient) {
    const float epsilon = 1e-8f;
    *first_moment = beta1 * *first_moment + (1 - beta1) * gradient;
    *second_moment = beta2 * *second_moment + (1 - beta2) * gradient * gradient;
    return *first_moment / (evc_sqrt(*second_moment) + epsilon);
}

/* snes: `gradient` is the utility-weighted sum of z^2 - 1. */
EVC_INLINE float evc_step_snes_deviation(float deviation, float rate, float gradient) {
    return deviation * evc_exp(0.5f * rate * gradient);
}

/* pgpe: `gradient` is the weighted sum of z^2 - 1, and `max_change` is relative. */
EVC_INLINE float evc_step_pgpe_deviation(float deviation, float rate, float gradient,
                                         float max_change) {
    return deviation * (1 + evc_clamp(rate * gradient, -max_change, max_change));
}

/* pgpe: ClipUp's velocity before clipping. `rate` is the step size over the gradient's norm. */
EVC_INLINE float evc_step_velocity(float velocity, float momentum, float rate, float gradient) {
    return momentum * velocity + rate * gradient;
}
