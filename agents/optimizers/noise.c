#include "agents/optimizers/noise.h"

#include "agents/optimizers/vectors.h"

void evc_noise_alloc(evc_noise *noise, evc_optimizer *optimizer, size_t vector_count) {
    size_t dimensions = optimizer->problem.dimensions;
    size_t element_count = vector_count * dimensions;
    EVC_ALLOC(optimizer, noise->table,
              evc_min_size(element_count, EVC_NOISE_TABLE_LENGTH) + EVC_NOISE_CHUNK);
    noise->optimizer = optimizer;
    noise->vector_count = vector_count;
    noise->source = (evc_noise_source){.table = noise->table,
                                       .dimensions = (uint32_t)dimensions,
                                       .is_shared = element_count > EVC_NOISE_TABLE_LENGTH};
}

/* The table's sampling error would otherwise scale every member of a generation alike. Windows wrap
 * around, so each entry is equally likely and each element has a variance of exactly 1. */
static void normalise_table(float *table) {
    float sum_of_squares = EVC_BEST_VARIANT(evc_sum_squares)(table, EVC_NOISE_TABLE_LENGTH);
    float scale = evc_sqrt(EVC_NOISE_TABLE_LENGTH / sum_of_squares);
    for (size_t i = 0; i < EVC_NOISE_TABLE_LENGTH; i++) {
        table[i] *= scale;
    }
    memcpy(table + EVC_NOISE_TABLE_LENGTH, table, EVC_NOISE_CHUNK * sizeof *table);
}

void evc_noise_sample(evc_noise *noise) {
    evc_stream stream = evc_open_optimizer_stream(noise->optimizer, EVC_STREAM_NOISE, 0);
    noise->source.key = evc_draw_key(&stream);
    evc_stream_normals(
        &stream, noise->table,
        evc_min_size(noise->vector_count * noise->source.dimensions, EVC_NOISE_TABLE_LENGTH));
    if (noise->source.is_shared) {
        normalise_table(noise->table);
    }
}

float *evc_noise_add(const evc_noise *noise, size_t vector, float sigma, const float *base,
                     float *genome) {
    evc_perturbation perturbation = {
        .noise = &noise->source, .vector = (uint32_t)vector, .scale = sigma, .base = base};
    EVC_BEST_VARIANT(evc_perturb_genome)(&perturbation, genome);
    return genome;
}

void evc_noise_sum(const evc_noise *noise, const float *weights, float *sums,
                   const float *square_weights, float *square_sums) {
    evc_noise_sums job = {.noise = noise->source,
                          .vector_count = (uint32_t)noise->vector_count,
                          .weights = weights,
                          .sums = sums,
                          .square_weights = square_weights,
                          .square_sums = square_sums};
    evc_run_parallel_ranges(noise->optimizer, noise->source.dimensions, EVC_NOISE_CHUNK,
                            2 * noise->vector_count, EVC_BEST_VARIANT(evc_sum_noise), &job);
}

float *evc_sample_initial_member(const evc_noise *noise, const float *origin, float sigma,
                                 float spread, size_t index, float *genome) {
    if (noise->optimizer->problem.start) {
        spread = index == 0 ? 0 : sigma;
    }
    return evc_noise_add(noise, index, spread, origin, genome);
}
