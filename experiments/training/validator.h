/* The evaluation protocol, which is the same for every task and learner. It has three parts:
 *
 * - Measurement gives the learning curve: a fixed number of fresh validation levels, on the
 *   schedule of schedule.h and at the last generation.
 * - Certification decides that the task is solved. It runs when a policy looks solved, on other
 *   levels, and never enters the curve.
 * - Selection picks the champion when the run ends, from the best measured policies, the certified
 *   one and the last, which all play the same new levels.
 *
 * With a fixed level pool, only measurement plays levels outside the pool. */
#pragma once

#include "agents/network/genome.h"
#include "base/buffer.h"
#include "experiments/store/run.h"
#include "experiments/training/fitness.h"

/* A policy's means over some episodes. Policies rank by success, and then by fitness. */
typedef struct evc_candidate {
    int64_t generation; /* 0 for none */
    double success, fitness;
    double validation_score; /* NaN if it played no validation level */
} evc_candidate;

/* Slot 0 holds the certified policy, and the others the best measured ones. */
constexpr int EVC_CANDIDATE_SLOTS = 5;

/* The part of the validator that a checkpoint stores, with `genomes`. */
typedef struct evc_validator_state {
    evc_candidate candidates[EVC_CANDIDATE_SLOTS];
    int64_t certified_steps, certified_training_steps; /* the run's counts at certification */
    int64_t next_certification_steps; /* the training steps before which none is attempted */
} evc_validator_state;

/* The caller sets the fields before `state`, and zeroes the rest. */
typedef struct evc_validator {
    const evc_task_info *task;
    evc_evaluator *evaluator;
    evc_fitness fitness;
    uint64_t seed;
    int level_count; /* of a measurement */
    int pool_size;   /* --train-levels, or 0 */
    evc_validator_state state;
    evc_buffer genomes[EVC_CANDIDATE_SLOTS];
} evc_validator;

/* One generation's validation. It has no effect until evc_accept_validation. */
typedef struct evc_validation {
    evc_played_array episodes; /* the measurement's come first */
    int64_t steps;
    double score, success; /* the measurement, or NaN */
    evc_candidate result;  /* for ranking, if it was measured or certified */
    bool certified;
    bool is_candidate; /* the policy enters a slot, so it may become the champion */
    int64_t certification_cost;
} evc_validation;

void evc_validator_free(evc_validator *validator);

/* Measures `policy`, and attempts to certify it, as far as either is due in generation `row`. */
evc_status evc_validate_policy(const evc_validator *validator, const evc_generation *row,
                               int64_t previous_training_steps, evc_genome_view policy,
                               evc_validation *validation);
/* Records the validation in the validator and in `row`. */
evc_status evc_accept_validation(evc_validator *validator, const evc_validation *validation,
                                 evc_genome_view policy, evc_generation *row);

/* Sets the validation means of `row` off schedule, without counting the steps. */
evc_status evc_measure_policy(const evc_validator *validator, evc_genome_view policy,
                              evc_generation *row);

/* Returns the generation of the certified policy, or 0. */
static inline int64_t evc_get_certified_generation(const evc_validator *validator) {
    return validator->state.candidates[0].generation;
}

/* Returns the slot of the best candidate so far, which is the champion of an unfinished run. */
int evc_find_best_slot(const evc_validator *validator);
/* Selects the champion of a run that ends with `last_policy`. `*genome` is borrowed. */
evc_status evc_select_champion(const evc_validator *validator, int64_t last_generation,
                               evc_genome_view last_policy, evc_candidate *champion,
                               evc_genome_view *genome);

static inline evc_genome_view evc_view_genome_buffer(const evc_buffer *buffer) {
    return (evc_genome_view){.data = buffer->items, .size = buffer->size};
}
