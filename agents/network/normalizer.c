#include "agents/network/normalizer.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Added to each variance, as in Stable-Baselines3's VecNormalize. */
static constexpr double VARIANCE_EPSILON = 1e-8;
/* The observation count attributed to inherited statistics. It is large, because the inherited
 * weights were trained for them. */
static constexpr double INHERITED_COUNT = 1e8;

evc_normalizer *evc_normalizer_create(int inputs, const float *normalization) {
    size_t size = (size_t)inputs;
    evc_normalizer *normalizer = calloc(1, sizeof *normalizer + 2 * size * sizeof(double));
    if (!normalizer) {
        return nullptr;
    }
    normalizer->inputs = size;
    normalizer->count = normalization ? INHERITED_COUNT : 0;
    for (size_t i = 0; normalization && i < size; i++) {
        double mean = normalization[i];
        double scale = normalization[size + i];
        double variance = 1 / fmax(scale * scale, 1e-60) - VARIANCE_EPSILON;
        normalizer->sums[i] = INHERITED_COUNT * mean;
        normalizer->sums[size + i] = INHERITED_COUNT * (fmax(variance, 0) + mean * mean);
    }
    return normalizer;
}

/* Keeps the sums finite after an observation that is not, so that they can be serialized. */
static void accumulate(double *sum, double value) {
    *sum += isfinite(*sum + value) ? value : 0;
}

void evc_normalizer_add_sums(evc_normalizer *normalizer, double count, const double *sums) {
    normalizer->count += count;
    for (size_t i = 0; i < 2 * normalizer->inputs; i++) {
        accumulate(&normalizer->sums[i], sums[i]);
    }
}

void evc_normalizer_add_observation(evc_normalizer *normalizer, const float *observation) {
    normalizer->count++;
    for (size_t i = 0; i < normalizer->inputs; i++) {
        double value = observation[i];
        accumulate(&normalizer->sums[i], value);
        accumulate(&normalizer->sums[normalizer->inputs + i], value * value);
    }
}

void evc_normalizer_write(const evc_normalizer *normalizer, float *normalization) {
    size_t inputs = normalizer->inputs;
    for (size_t i = 0; i < inputs; i++) {
        double mean = normalizer->sums[i] / normalizer->count;
        double variance = normalizer->sums[inputs + i] / normalizer->count - mean * mean;
        bool is_known = normalizer->count > 0;
        normalization[i] = is_known ? (float)mean : 0;
        normalization[inputs + i] =
            is_known ? (float)(1 / sqrt(fmax(variance, 0) + VARIANCE_EPSILON)) : 1;
    }
}

void evc_normalizer_serialize(evc_normalizer *normalizer, evc_serializer *serializer) {
    evc_serialize_doubles(serializer, &normalizer->count, 1, 0, INFINITY);
    evc_serialize_doubles(serializer, normalizer->sums, 2 * normalizer->inputs, -DBL_MAX, DBL_MAX);
}
