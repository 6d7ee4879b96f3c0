#include "agents/optimizers/covariance.h"

#include "agents/optimizers/linear_algebra.h"
#include "agents/optimizers/vectors.h"

#include <math.h>

/* Variances stay between the inverse of this and this, so their products are finite. */
static constexpr double VARIANCE_LIMIT = 1e60;

/* In multiplications, for evc_run_parallel_ranges. */
static constexpr size_t COST_PER_NORMAL = 32;

static size_t get_dimensions(const evc_covariance *covariance) {
    return covariance->optimizer->problem.dimensions;
}

static size_t count_variances(const evc_covariance *covariance) {
    return covariance->diagonal ? get_dimensions(covariance)
                                : get_dimensions(covariance) * (get_dimensions(covariance) + 1) / 2;
}

/* Returns row i of `variances`, which starts at its diagonal element. */
static double *get_packed_row(const evc_covariance *covariance, size_t i) {
    return covariance->variances +
           (covariance->diagonal ? i : i * (2 * get_dimensions(covariance) + 1 - i) / 2);
}

static double *get_matrix_row(const evc_covariance *covariance, double *matrix, size_t i) {
    return matrix + i * evc_get_matrix_stride(get_dimensions(covariance));
}

/* Returns the index in `rows` and `normals` of a member of the current generation. */
static size_t get_member_row(const evc_covariance *covariance, size_t member) {
    return covariance->age * covariance->optimizer->member_count + member;
}

static size_t get_first_path_row(const evc_covariance *covariance) {
    return covariance->epoch_length * covariance->optimizer->member_count;
}

/* Derives the deviations and the factor from the variances. */
static bool factorise_covariance(evc_covariance *covariance) {
    size_t size = get_dimensions(covariance);
    covariance->sampled = false;
    for (size_t i = 0; i < size; i++) {
        double variance = *get_packed_row(covariance, i);
        if (!(variance > 1 / VARIANCE_LIMIT && variance < VARIANCE_LIMIT)) {
            return false;
        }
        covariance->deviations[i] = sqrt(variance);
    }
    if (covariance->diagonal) {
        return true;
    }
    double *inverses = covariance->units; /* which is unused between updates */
    for (size_t i = 0; i < size; i++) {
        inverses[i] = 1 / covariance->deviations[i];
    }
    evc_compute_correlations_fn *compute_correlations = EVC_BEST_VARIANT(evc_compute_correlations);
    for (size_t i = 0; i < size; i++) {
        compute_correlations(get_matrix_row(covariance, covariance->factor, i) + i,
                             get_packed_row(covariance, i), inverses + i, size - i);
    }
    return evc_factorise_correlations(covariance->optimizer, covariance->factor);
}

static bool begin_epoch(evc_covariance *covariance) {
    covariance->age = 0;
    covariance->decay = 1;
    return factorise_covariance(covariance);
}

evc_status evc_covariance_allocate(evc_covariance *covariance, double learning_rate) {
    evc_optimizer *optimizer = covariance->optimizer;
    size_t size = get_dimensions(covariance);
    if (!covariance->diagonal && size > EVC_MAX_MATRIX_SIZE) {
        return evc_fail(
            EVC_BAD_ARGUMENT,
            "covariance=full supports at most %d weights, not %zu; use covariance=diagonal",
            EVC_MAX_MATRIX_SIZE, size);
    }
    /* The lazy-update gap of Hansen's purecma: no direction loses over half its variance in it. */
    double gap = covariance->diagonal ? 1 : 0.5 / ((double)size * learning_rate);
    covariance->epoch_length = gap > 1 ? (size_t)gap : 1;
    size_t sample_count = get_first_path_row(covariance);
    EVC_ALLOC(optimizer, covariance->variances, count_variances(covariance));
    EVC_ALLOC(optimizer, covariance->deviations, size);
    EVC_ALLOC(optimizer, covariance->squared_norms, sample_count);
    if (covariance->diagonal) {
        EVC_ALLOC(optimizer, covariance->sums, size + EVC_NOISE_CHUNK);
        evc_noise_alloc(&covariance->noise, optimizer, sample_count);
    } else {
        size_t stride = evc_get_matrix_stride(size);
        size_t row_count = sample_count + covariance->epoch_length;
        EVC_ALLOC(optimizer, covariance->factor, stride * stride);
        EVC_ALLOC(optimizer, covariance->normals, sample_count * stride);
        EVC_ALLOC(optimizer, covariance->rows, row_count * stride);
        EVC_ALLOC(optimizer, covariance->terms, row_count * stride);
        EVC_ALLOC(optimizer, covariance->units, size);
        EVC_ALLOC(optimizer, covariance->weights, row_count);
    }
    return optimizer->memory_status;
}

void evc_covariance_reset(evc_covariance *covariance) {
    memset(covariance->variances, 0, count_variances(covariance) * sizeof(double));
    for (size_t i = 0; i < get_dimensions(covariance); i++) {
        *get_packed_row(covariance, i) = 1;
    }
    begin_epoch(covariance);
}

static void compute_noise_norms(void *context, size_t first, size_t end) {
    const evc_covariance *covariance = context;
    evc_sum_noise_squares_fn *sum_squares = EVC_BEST_VARIANT(evc_sum_noise_squares);
    for (size_t member = first; member < end; member++) {
        covariance->squared_norms[member] =
            sum_squares(&covariance->noise.source, (uint32_t)member);
    }
}

/* Each row has its own stream, of the generation in which the epoch began. */
static void sample_rows(void *context, size_t first, size_t end) {
    const evc_covariance *covariance = context;
    const size_t size = get_dimensions(covariance);
    for (size_t row = first; row < end; row++) {
        float noise[EVC_MAX_MATRIX_SIZE];
        evc_stream stream = evc_open_optimizer_stream(covariance->optimizer, EVC_STREAM_NOISE, row);
        stream.major -= covariance->age;
        evc_stream_normals(&stream, noise, size);
        covariance->squared_norms[row] = EVC_BEST_VARIANT(evc_sum_squares)(noise, size);
        evc_round_normals(get_matrix_row(covariance, covariance->normals, row), noise, size);
    }
    evc_correlate_samples(size, covariance->factor,
                          get_matrix_row(covariance, covariance->normals, first), end - first,
                          get_matrix_row(covariance, covariance->rows, first));
}

void evc_covariance_sample(evc_covariance *covariance) {
    if (covariance->sampled) {
        return;
    }
    size_t size = get_dimensions(covariance);
    size_t sample_count = get_first_path_row(covariance);
    if (covariance->diagonal) {
        evc_noise_sample(&covariance->noise);
        evc_run_parallel_ranges(covariance->optimizer, sample_count, 1, size, compute_noise_norms,
                                covariance);
    } else {
        evc_run_parallel_ranges(covariance->optimizer, sample_count, EVC_MATRIX_TILE,
                                size * (size / 2 + COST_PER_NORMAL), sample_rows, covariance);
    }
    covariance->sampled = true;
}

double evc_covariance_get_squared_norm(const evc_covariance *covariance, size_t member) {
    return covariance->squared_norms[get_member_row(covariance, member)];
}

static const double *get_member_vector(const evc_covariance *covariance, double *matrix,
                                       size_t member) {
    return get_matrix_row(covariance, matrix, get_member_row(covariance, member));
}

double evc_covariance_get_unit_sample(const evc_covariance *covariance, size_t member,
                                      size_t index) {
    return covariance->diagonal
               ? evc_get_noise_element(&covariance->noise.source, (uint32_t)member, (uint32_t)index)
               : get_member_vector(covariance, covariance->rows, member)[index];
}

void evc_covariance_write_genome(const evc_covariance *covariance, size_t member,
                                 const double *mean, double sigma, float *genome) {
    evc_write_diagonal_genome_fn *write_diagonal_genome =
        EVC_BEST_VARIANT(evc_write_diagonal_genome);
    evc_write_full_genome_fn *write_full_genome = EVC_BEST_VARIANT(evc_write_full_genome);
    if (covariance->diagonal) {
        write_diagonal_genome(genome, mean, sigma, covariance->deviations,
                              &covariance->noise.source, (uint32_t)member);
    } else {
        write_full_genome(genome, mean, sigma, covariance->deviations,
                          get_member_vector(covariance, covariance->rows, member),
                          get_dimensions(covariance));
    }
}

typedef struct recombination {
    const evc_covariance *covariance;
    const float *weights;
    double *sample_sum, *noise_sum;
} recombination;

static void recombine_columns(void *context, size_t first, size_t end) {
    const recombination job = *(const recombination *)context;
    const evc_covariance *covariance = job.covariance;
    evc_add_scaled_vector_fn *add_scaled = EVC_BEST_VARIANT(evc_add_scaled_vector);
    memset(job.sample_sum + first, 0, (end - first) * sizeof(double));
    memset(job.noise_sum + first, 0, (end - first) * sizeof(double));
    for (size_t member = 0; member < covariance->optimizer->member_count; member++) {
        const double weight = job.weights[member];
        if (weight == 0) {
            continue;
        }
        const double *unit_sample = get_member_vector(covariance, covariance->rows, member);
        const double *noise = get_member_vector(covariance, covariance->normals, member);
        add_scaled(job.sample_sum + first, weight, unit_sample + first, end - first);
        add_scaled(job.noise_sum + first, weight, noise + first, end - first);
    }
}

void evc_covariance_recombine(evc_covariance *covariance, const float *weights, double *step,
                              double *noise_sum) {
    size_t size = get_dimensions(covariance);
    if (covariance->diagonal) {
        evc_noise_sum(&covariance->noise, weights, covariance->sums, nullptr, nullptr);
        for (size_t i = 0; i < size; i++) {
            noise_sum[i] = covariance->sums[i];
            step[i] = covariance->sums[i];
        }
    } else {
        recombination job = {.covariance = covariance,
                             .weights = weights,
                             .sample_sum = step,
                             .noise_sum = noise_sum};
        evc_run_parallel_ranges(covariance->optimizer, size, 4 * (size_t)EVC_MATRIX_TILE,
                                4 * covariance->optimizer->member_count, recombine_columns, &job);
    }
    for (size_t i = 0; i < size; i++) {
        step[i] *= covariance->deviations[i];
    }
}

static void update_diagonal(evc_covariance *covariance, const evc_covariance_update *update) {
    evc_noise_sum(&covariance->noise, nullptr, nullptr, update->rates, covariance->sums);
    for (size_t i = 0; i < get_dimensions(covariance); i++) {
        covariance->variances[i] =
            covariance->variances[i] * (update->decay + covariance->sums[i]) +
            update->path_rate * update->path[i] * update->path[i];
    }
}

static void accumulate_update(evc_covariance *covariance, const evc_covariance_update *update) {
    double *path_weights = covariance->weights + get_first_path_row(covariance);
    covariance->decay *= update->decay;
    for (size_t row = 0; row < get_member_row(covariance, 0); row++) {
        covariance->weights[row] *= update->decay;
    }
    for (size_t age = 0; age < covariance->age; age++) {
        path_weights[age] *= update->decay;
    }
    for (size_t member = 0; member < covariance->optimizer->member_count; member++) {
        covariance->weights[get_member_row(covariance, member)] = update->rates[member];
    }
    path_weights[covariance->age] = update->path_rate;
    double *path = get_matrix_row(covariance, covariance->rows,
                                  get_first_path_row(covariance) + covariance->age);
    for (size_t i = 0; i < get_dimensions(covariance); i++) {
        path[i] = update->path[i] / covariance->deviations[i];
    }
}

typedef struct pending_update {
    const evc_covariance *covariance;
    evc_outer_products products;
} pending_update;

static void update_matrix_rows(void *context, size_t first, size_t end) {
    const pending_update *update = context;
    const evc_covariance *covariance = update->covariance;
    const size_t size = get_dimensions(covariance);
    evc_update_variances_fn *update_variances = EVC_BEST_VARIANT(evc_update_variances);
    const double *units = covariance->units;
    evc_sum_outer_products(&update->products, first, end, covariance->factor);
    for (size_t i = first; i < end; i++) {
        update_variances(get_packed_row(covariance, i), covariance->decay, units[i], units + i,
                         get_matrix_row(covariance, covariance->factor, i) + i, size - i);
    }
}

static void apply_pending_update(evc_covariance *covariance) {
    const size_t size = get_dimensions(covariance);
    const size_t row_count = get_first_path_row(covariance) + covariance->epoch_length;
    pending_update update = {.covariance = covariance,
                             .products = {.size = size,
                                          .stride = evc_get_matrix_stride(size),
                                          .count = row_count,
                                          .rows = covariance->rows,
                                          .weights = covariance->weights,
                                          .terms = covariance->terms,
                                          .units = covariance->units}};
    evc_round_outer_products(covariance->optimizer, &update.products);
    for (size_t i = 0; i < size; i++) {
        covariance->units[i] *= covariance->deviations[i];
    }
    evc_run_parallel_ranges(covariance->optimizer, size, EVC_MATRIX_TILE, size * row_count / 2,
                            update_matrix_rows, &update);
}

bool evc_covariance_apply_update(evc_covariance *covariance, const evc_covariance_update *update) {
    if (covariance->diagonal) {
        update_diagonal(covariance, update);
    } else {
        accumulate_update(covariance, update);
        covariance->age++;
        if (covariance->age < covariance->epoch_length) {
            return true;
        }
        apply_pending_update(covariance);
    }
    return begin_epoch(covariance);
}

void evc_covariance_serialize(evc_covariance *covariance, evc_serializer *serializer) {
    const double max_weight = 1e6;
    evc_serialize_doubles(serializer, covariance->variances, count_variances(covariance),
                          -VARIANCE_LIMIT, VARIANCE_LIMIT);
    if (!covariance->diagonal) {
        evc_serialize_count(serializer, &covariance->age, covariance->epoch_length - 1);
        evc_serialize_doubles(serializer, &covariance->decay, 1, 0, max_weight);
        evc_serialize_doubles(serializer, covariance->weights, get_member_row(covariance, 0),
                              -max_weight, max_weight);
        evc_serialize_doubles(serializer, covariance->weights + get_first_path_row(covariance),
                              covariance->age, 0, max_weight);
        for (size_t age = 0; age < covariance->age; age++) {
            evc_serialize_doubles(
                serializer,
                get_matrix_row(covariance, covariance->rows, get_first_path_row(covariance) + age),
                get_dimensions(covariance), -1e100, 1e100);
        }
    }
    if (serializer->loading && !serializer->failed) {
        evc_serializer_require(serializer, factorise_covariance(covariance));
    }
}
