#include "agents/optimizers/gaussian.h"

#include "agents/optimizers/vectors.h"

#include <float.h>

/* A step this large is still below the precision of FLT_MAX, so every member is finite. */
static constexpr float MAX_DEVIATION = 1e18f;

evc_status evc_gaussian_initialize(evc_gaussian_search *search, bool adapts_deviations) {
    evc_optimizer *optimizer = &search->base;
    size_t dimensions = optimizer->problem.dimensions;
    size_t count = optimizer->member_count / 2 * 2;
    size_t vector_count = search->mirrored ? count / 2 : count;
    search->sample_count = count;
    search->noise_scale = adapts_deviations ? 1 : search->sigma;
    EVC_ALLOC(optimizer, search->mean, dimensions);
    EVC_ALLOC(optimizer, search->ranks, 2 * count);
    EVC_ALLOC(optimizer, search->rank_utilities, count);
    EVC_ALLOC(optimizer, search->weights, vector_count);
    EVC_ALLOC(optimizer, search->square_weights, vector_count);
    EVC_ALLOC(optimizer, search->gradient, dimensions + EVC_NOISE_CHUNK);
    if (adapts_deviations) {
        EVC_ALLOC(optimizer, search->deviations, dimensions);
        EVC_ALLOC(optimizer, search->deviation_gradient, dimensions + EVC_NOISE_CHUNK);
    }
    evc_noise_alloc(&search->noise, optimizer, vector_count);
    EVC_TRY(optimizer->memory_status);
    optimizer->mean = search->mean;
    evc_get_initial_point(optimizer, search->spread, search->mean);
    for (size_t i = 0; adapts_deviations && i < dimensions; i++) {
        search->deviations[i] = search->sigma;
    }
    for (size_t rank = 0; rank < count; rank++) {
        search->rank_utilities[rank] = (0.5 - (double)rank / (double)(count - 1)) / (double)count;
    }
    return EVC_OK;
}

void evc_gaussian_ask(void *self) {
    evc_noise_sample(&((evc_gaussian_search *)self)->noise);
}

const void *evc_gaussian_get_member(const void *self, size_t index, void *buffer) {
    const evc_gaussian_search *search = self;
    size_t first_sample = search->base.member_count - search->sample_count;
    if (index < first_sample) {
        return search->mean;
    }
    evc_sample sample = evc_get_sample((uint32_t)(index - first_sample), search->mirrored);
    evc_perturbation perturbation = {.noise = &search->noise.source,
                                     .vector = sample.vector,
                                     .scale = sample.sign * search->noise_scale,
                                     .base = search->mean,
                                     .deviations = search->deviations};
    EVC_BEST_VARIANT(evc_perturb_genome)(&perturbation, buffer);
    return buffer;
}

static void compute_vector_weights(evc_gaussian_search *search, const evc_rank *order) {
    size_t count = search->sample_count;
    memset(search->weights, 0, search->noise.vector_count * sizeof(float));
    memset(search->square_weights, 0, search->noise.vector_count * sizeof(float));
    for (size_t first = 0, end; first < count; first = end) {
        end = evc_find_tie_end(order, count, first);
        if (end - first == count) {
            return; /* The mean utility is exactly zero. */
        }
        double sum = 0;
        for (size_t rank = first; rank < end; rank++) {
            sum += search->rank_utilities[rank];
        }
        float utility = (float)(sum / (double)(end - first));
        for (size_t rank = first; rank < end; rank++) {
            evc_sample sample = evc_get_sample(order[rank].member, search->mirrored);
            search->weights[sample.vector] += sample.sign * utility;
            search->square_weights[sample.vector] += utility;
        }
    }
}

void evc_estimate_gradients(evc_gaussian_search *search, const double *fitness) {
    compute_vector_weights(search, evc_rank_members(evc_get_sample_fitness(search, fitness),
                                                    search->sample_count, search->ranks));
    evc_noise_sum(&search->noise, search->weights, search->gradient, search->square_weights,
                  search->deviation_gradient);
}

void evc_check_deviations(evc_gaussian_search *search) {
    const float min_deviation = 1e-12f * search->sigma;
    int changes_mean = 0;
    int diverged = 0;
    for (size_t i = 0; i < search->base.problem.dimensions; i++) {
        float deviation = evc_min(search->deviations[i], MAX_DEVIATION);
        changes_mean |= deviation > evc_abs(search->mean[i]) * (FLT_EPSILON / 8) + min_deviation;
        diverged |= deviation == MAX_DEVIATION;
        search->deviations[i] = deviation;
    }
    search->base.stop = diverged       ? EVC_STOP_DIVERGED
                        : changes_mean ? EVC_NOT_STOPPED
                                       : EVC_STOP_CONVERGED;
}

void evc_gaussian_serialize(void *self, evc_serializer *serializer) {
    evc_gaussian_search *search = self;
    size_t dimensions = search->base.problem.dimensions;
    evc_serialize_finite_floats(serializer, search->mean, dimensions);
    if (search->deviations) {
        evc_serialize_floats(serializer, search->deviations, dimensions, 0, MAX_DEVIATION);
    }
}
