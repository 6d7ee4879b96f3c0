/* Helpers for the optimisers' tests. */
#pragma once

#include "tests/agents/problems.h"
#include "tests/support/check.h"

/* Returns a problem for any method: `dimensions` floats, or graphs with 3 inputs and 2 outputs. */
evc_problem make_problem(uint64_t seed, size_t dimensions);
evc_optimizer *create_optimizer(const char *method, evc_problem problem, evc_pairs options);

/* Returns validated copies of the generation's members at a stride of members->capacity bytes. The
 * caller frees them. */
void *copy_members(evc_optimizer *optimizer, evc_members *members);

/* Runs generations on a noisy fitness with ties, and folds every member into `hash`. */
uint64_t run_generations(evc_optimizer *optimizer, int generations, uint64_t hash);

/* Replaces the optimiser with a new one that has loaded its checkpoint. */
evc_optimizer *save_and_reload(evc_optimizer *optimizer, const char *method, evc_problem problem);

/* Returns the evaluations that NEAT needs to solve examples/two_poles.c, or -1. */
long solve_two_poles(evc_pairs options, uint64_t seed);

/* Averages seeds [0, runs) at default options. Every run must succeed. */
long measure_mean_evaluations(long (*solve)(evc_pairs options, uint64_t seed), int runs);
