#include "agents/optimizers/vectors.h"

/* Evaluates `body` for each chunk of `dimensions` elements, with `first` and `count` as its range.
 * In every full chunk `count` is a constant, so an inlined body has no remainder loop. */
#define FOR_EACH_CHUNK(first, count, dimensions, body) \
    do { \
        uint32_t first = 0; \
        for (; (first) + EVC_NOISE_CHUNK <= (dimensions); (first) += EVC_NOISE_CHUNK) { \
            const uint32_t count = EVC_NOISE_CHUNK; \
            (body); \
        } \
        const uint32_t count = (dimensions) - (first); \
        if (count) { \
            (body); \
        } \
    } while (0)

EVC_INLINE void perturb_chunk(const evc_noise_source *noise, evc_perturbation job,
                              bool has_deviations, uint32_t first, uint32_t count, float *genome) {
    const evc_noise_chunk chunk = evc_get_noise_chunk(noise, job.vector, first);
    const float *base = job.base + first;
    const float *deviations = has_deviations ? job.deviations + first : nullptr;
    float *weights = genome + first;
#pragma omp simd
    for (uint32_t i = 0; i < count; i++) {
        float scale = has_deviations ? job.scale * deviations[i] : job.scale;
        weights[i] = evc_perturb_weight(base[i], scale, evc_get_chunk_element(chunk, i));
    }
}

void EVC_VARIANT(evc_perturb_genome)(const evc_perturbation *perturbation, float *genome) {
    const evc_perturbation job = *perturbation;
    const evc_noise_source noise = *job.noise;
    if (job.deviations) {
        FOR_EACH_CHUNK(first, count, noise.dimensions,
                       perturb_chunk(&noise, job, true, first, count, genome));
    } else {
        FOR_EACH_CHUNK(first, count, noise.dimensions,
                       perturb_chunk(&noise, job, false, first, count, genome));
    }
}

EVC_INLINE void vary_chunk(const evc_noise_source *noise, evc_ga_variation job, uint32_t first,
                           uint32_t count, float *genome) {
    const evc_noise_chunk chunk = evc_get_noise_chunk(noise, job.mutation.vector, first);
    const uint32_t seed = evc_get_ga_chunk_seed(job.key, first);
    const float *parent_a = job.mutation.base + first;
    const float *parent_b = job.parent_b + first;
    float *weights = genome + first;
#pragma omp simd
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = evc_vary_weight(parent_a[i], parent_b[i], job.mutation.scale,
                                     evc_get_chunk_element(chunk, i), job.rate, seed, i);
    }
}

void EVC_VARIANT(evc_vary_genome)(const evc_ga_variation *variation, float *genome) {
    const evc_ga_variation job = *variation;
    const evc_noise_source noise = *job.mutation.noise;
    if (job.rate == 1 && job.parent_b == job.mutation.base) {
        /* The random words cannot affect the result. */
        EVC_VARIANT(evc_perturb_genome)(&variation->mutation, genome);
        return;
    }
    FOR_EACH_CHUNK(first, count, noise.dimensions, vary_chunk(&noise, job, first, count, genome));
}

void EVC_VARIANT(evc_add_difference)(float *out, const float *from, const float *to, float scale,
                                     size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = evc_clamp(out[i] + scale * (to[i] - from[i]), -__FLT_MAX__, __FLT_MAX__);
    }
}

EVC_INLINE void add_chunk(float *total, const float *block) {
#pragma omp simd
    for (uint32_t i = 0; i < EVC_NOISE_CHUNK; i++) {
        total[i] += block[i];
    }
}

/* Adds one block of vectors, starting at `vector`, to the sums of one chunk. */
EVC_INLINE void sum_block(const evc_noise_sums *job, uint32_t first, uint32_t vector, bool has_sums,
                          bool has_squares) {
    const evc_noise_source noise = job->noise;
    const uint32_t remaining = job->vector_count - vector;
    const uint32_t end = vector + (remaining < EVC_SUM_BLOCK ? remaining : EVC_SUM_BLOCK);
    float sums[EVC_NOISE_CHUNK] = {};
    float square_sums[EVC_NOISE_CHUNK] = {};
    for (; vector < end; vector++) {
        const evc_noise_chunk chunk = evc_get_noise_chunk(&noise, vector, first);
        const float weight = has_sums ? job->weights[vector] : 0;
        const float square_weight = has_squares ? job->square_weights[vector] : 0;
        float values[EVC_NOISE_CHUNK];
#pragma omp simd
        for (uint32_t i = 0; i < EVC_NOISE_CHUNK; i++) {
            values[i] = has_sums ? evc_get_chunk_element(chunk, i) : chunk.window[i];
        }
        /* Unrolling this loop keeps the accumulators in registers. */
#pragma GCC unroll 32
        for (uint32_t i = 0; i < EVC_NOISE_CHUNK; i++) {
            sums[i] = evc_add_weighted_noise(sums[i], weight, values[i]);
            square_sums[i] = evc_add_weighted_square(square_sums[i], square_weight, values[i]);
        }
    }
    if (has_sums) {
        add_chunk(job->sums + first, sums);
    }
    if (has_squares) {
        add_chunk(job->square_sums + first, square_sums);
    }
}

EVC_INLINE void sum_chunk(const evc_noise_sums *job, uint32_t first, bool has_sums,
                          bool has_squares) {
    if (has_sums) {
        memset(job->sums + first, 0, EVC_NOISE_CHUNK * sizeof(float));
    }
    if (has_squares) {
        memset(job->square_sums + first, 0, EVC_NOISE_CHUNK * sizeof(float));
    }
    for (uint32_t vector = 0; vector < job->vector_count; vector += EVC_SUM_BLOCK) {
        sum_block(job, first, vector, has_sums, has_squares);
    }
}

void EVC_VARIANT(evc_sum_noise)(void *sums, size_t first, size_t end) {
    const evc_noise_sums *job = sums;
    for (; first < end; first += EVC_NOISE_CHUNK) {
        if (job->sums && job->square_sums) {
            sum_chunk(job, (uint32_t)first, true, true);
        } else if (job->sums) {
            sum_chunk(job, (uint32_t)first, true, false);
        } else {
            sum_chunk(job, (uint32_t)first, false, true);
        }
    }
}

/* One accumulator per position in a chunk keeps the order independent of the vector width. */
EVC_INLINE void add_squares(float sums[EVC_NOISE_CHUNK], const float *values, uint32_t count) {
#pragma omp simd
    for (uint32_t i = 0; i < count; i++) {
        sums[i] += values[i] * values[i];
    }
}

EVC_INLINE float sum_accumulators(const float sums[EVC_NOISE_CHUNK]) {
    float total = 0;
    for (uint32_t i = 0; i < EVC_NOISE_CHUNK; i++) {
        total += sums[i];
    }
    return total;
}

float EVC_VARIANT(evc_sum_noise_squares)(const evc_noise_source *noise, uint32_t vector) {
    float sums[EVC_NOISE_CHUNK] = {};
    FOR_EACH_CHUNK(first, count, noise->dimensions,
                   add_squares(sums, evc_get_noise_chunk(noise, vector, first).window, count));
    return sum_accumulators(sums);
}

float EVC_VARIANT(evc_sum_squares)(const float *vector, size_t length) {
    float sums[EVC_NOISE_CHUNK] = {};
    FOR_EACH_CHUNK(first, count, (uint32_t)length, add_squares(sums, vector + first, count));
    return sum_accumulators(sums);
}
