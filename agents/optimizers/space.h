/* The search space of a problem with bounds, scales or float64 genomes. The method searches
 * unbounded offsets from an origin, starting at zero, and a genome's coordinate is
 * bound(origin + scale * offset). So no method needs to know about these features. */
#pragma once

#include "agents/optimizers/method.h"

static inline bool evc_needs_search_space(const evc_problem *problem) {
    return problem->low || problem->high || problem->scales || problem->float64;
}

static inline size_t evc_get_coordinate_size(const evc_problem *problem) {
    return problem->float64 ? sizeof(double) : sizeof(float);
}

/* Validates the problem, sets optimizer->space, and replaces problem.start with zero offsets. It
 * runs before the method's initialize, and keeps no pointer to the caller's arrays. */
evc_status evc_space_create(evc_optimizer *optimizer);
/* Runs after the method's initialize. */
evc_status evc_space_allocate_outputs(evc_optimizer *optimizer);

/* Maps the method's mean, if it has one, for evc_space_get_mean and evc_space_get_precise_mean. */
void evc_space_update_mean(const evc_optimizer *optimizer);
const float *evc_space_get_mean(const evc_search_space *space);
const double *evc_space_get_precise_mean(const evc_search_space *space);

/* Writes member `index` to `genome`, in the problem's type. */
void evc_space_write_member(const evc_optimizer *optimizer, size_t index, void *genome);
/* Returns the method's elite of `cell`, mapped into storage that belongs to that cell. */
evc_elite evc_space_map_elite(const evc_optimizer *optimizer, size_t cell, evc_elite elite);

/* Returns the change of `offset` that is of the order of the last bit of coordinate `index`. The
 * optimiser need not have a space. */
double evc_get_resolution(const evc_optimizer *optimizer, size_t index, double offset);

/* Returns `hash` updated with everything that defines the mapping. */
uint64_t evc_space_hash(const evc_optimizer *optimizer, uint64_t hash);
