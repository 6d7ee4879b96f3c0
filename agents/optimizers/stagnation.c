#include "agents/optimizers/stagnation.h"

#include "agents/optimizers/ranking.h"

#include <math.h>
#include <string.h>

static constexpr size_t SAMPLE_COUNT = EVC_STAGNATION_WINDOW_SAMPLES;
static constexpr uint32_t MIN_GENERATIONS = 500;

static double find_window_median(const double *window) {
    evc_rank ranks[2 * SAMPLE_COUNT];
    return window[evc_rank_members(window, SAMPLE_COUNT, ranks)[SAMPLE_COUNT / 2].member];
}

static bool has_improved(const double *history) {
    return find_window_median(history) > find_window_median(history + SAMPLE_COUNT);
}

static void push_sample(double *history, double fitness) {
    memmove(history + 1, history, (2 * SAMPLE_COUNT - 1) * sizeof *history);
    history[0] = fmax(fitness, -INFINITY); /* which maps NaN to the worst fitness */
}

bool evc_detect_stagnation(evc_stagnation *stagnation, size_t dimensions, size_t population,
                           double best, double median) {
    if (!stagnation->generation_count || best > stagnation->best_fitness) {
        stagnation->best_fitness = fmax(best, -INFINITY);
        stagnation->best_generation = stagnation->generation_count;
    }
    stagnation->generation_count++;
    const double n = (double)dimensions;
    const double min_window = 50 + 50 * n * sqrt(n) / (double)population;
    const uint64_t interval = (uint64_t)ceil(min_window / SAMPLE_COUNT);
    if (stagnation->generation_count % interval) {
        return false;
    }
    push_sample(stagnation->histories[0], best);
    push_sample(stagnation->histories[1], median);
    const uint64_t window = interval * SAMPLE_COUNT;
    return stagnation->generation_count > MIN_GENERATIONS &&
           stagnation->generation_count >= 2 * window &&
           stagnation->generation_count - stagnation->best_generation > window &&
           !has_improved(stagnation->histories[0]) && !has_improved(stagnation->histories[1]);
}

void evc_serialize_stagnation(evc_stagnation *stagnation, evc_serializer *serializer) {
    evc_serialize_count(serializer, &stagnation->generation_count, UINT32_MAX);
    evc_serialize_count(serializer, &stagnation->best_generation, stagnation->generation_count);
    evc_serialize_doubles(serializer, &stagnation->best_fitness, 1, -INFINITY, INFINITY);
    for (int i = 0; i < 2; i++) {
        evc_serialize_doubles(serializer, stagnation->histories[i], 2 * SAMPLE_COUNT, -INFINITY,
                              INFINITY);
    }
}
