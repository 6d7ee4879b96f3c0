/* pycma's `tolstagnation` criterion, on a history of bounded size. A run has stagnated if its best
 * fitness is older than a window of generations, and neither the generations' best nor their median
 * fitness has a higher median in the last window than in the one before it. */
#pragma once

#include "base/serializer.h"

enum { EVC_STAGNATION_WINDOW_SAMPLES = 32 };

/* All zeros at the start of a run. */
typedef struct evc_stagnation {
    uint32_t generation_count;
    uint32_t best_generation;
    double best_fitness;
    /* Of the best, then the median fitness. Each has two windows of samples, newest first. */
    double histories[2][2 * EVC_STAGNATION_WINDOW_SAMPLES];
} evc_stagnation;

/* Records a generation's best and median fitness, and returns whether the run has stagnated. */
bool evc_detect_stagnation(evc_stagnation *stagnation, size_t dimensions, size_t population,
                           double best, double median);

void evc_serialize_stagnation(evc_stagnation *stagnation, evc_serializer *serializer);
