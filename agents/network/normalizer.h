/* Running observation statistics, from which a learner derives its genomes' normalisation. */
#pragma once

#include "base/serializer.h"

#include <evocade/network.h>

/* Allocated as one block, and released by free. */
typedef struct evc_normalizer {
    size_t inputs;
    double count;
    double sums[]; /* each input's sum, then each input's sum of squares */
} evc_normalizer;

/* Starts from `normalization`, a genome's, or from the identity if it is null. Returns null when
 * out of memory. */
evc_normalizer *evc_normalizer_create(int inputs, const float *normalization);

/* Adds `count` observations, whose `sums` are laid out like the normalizer's own. */
void evc_normalizer_add_sums(evc_normalizer *normalizer, double count, const double *sums);
void evc_normalizer_add_observation(evc_normalizer *normalizer, const float *observation);

/* Writes a genome's normalisation: the means, then the inverse standard deviations. */
void evc_normalizer_write(const evc_normalizer *normalizer, float *normalization);

void evc_normalizer_serialize(evc_normalizer *normalizer, evc_serializer *serializer);
