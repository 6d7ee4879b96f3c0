/* Ranking and normalisation of fitness. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct evc_rank {
    uint64_t key; /* equal for tied members */
    uint32_t member;
} evc_rank;

/* Sorts members by descending fitness, with NaN last and ties in index order. `ranks` has capacity
 * 2 * count. Returns the half that contains the result. */
const evc_rank *evc_rank_members(const double *fitness, size_t count, evc_rank *ranks);

/* Returns the end index of the run of ties that starts at `first`. */
static inline size_t evc_find_tie_end(const evc_rank *ranks, size_t count, size_t first) {
    size_t end = first + 1;
    while (end < count && ranks[end].key == ranks[first].key) {
        end++;
    }
    return end;
}

/* The range of the finite fitness, halved so that its width is finite too. */
typedef struct evc_fitness_range {
    double low, width;
} evc_fitness_range;

evc_fitness_range evc_find_finite_range(const double *fitness, size_t count);

/* Maps the range to [0, 1]. Infinities map to its ends, and NaN to 0. */
static inline double evc_normalise_fitness(double fitness, evc_fitness_range range) {
    double normalised = (fitness / 2 - range.low) / range.width;
    return normalised > 1 ? 1 : normalised > 0 ? normalised : 0;
}
