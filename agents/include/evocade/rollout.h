/* Rollouts: complete episodes, with inference and simulation in lanes on every thread. Results are
 * independent of the thread count and of which episodes share a block. */
#ifndef EVOCADE_ROLLOUT_H
#define EVOCADE_ROLLOUT_H

#include <evocade/network.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Genomes generated on demand, so that a population need not be in memory at once. */
typedef struct evc_members {
    size_t count;
    size_t capacity; /* bytes of the largest genome */
    /* Returns member `index`, either written to `buffer`, which has `capacity` bytes, or in its own
     * storage. Called concurrently. The genome must be one that evc_genome_check accepts. */
    const void *(*get)(const void *source, size_t index, void *buffer);
    const void *source;
} evc_members;

/* Wraps one borrowed genome as a population of one. */
evc_members evc_sole_member(const void *genome, size_t size);

/* A rollout request: every member plays every seed. */
typedef struct evc_trial {
    evc_members members;
    const uint64_t *seeds;
    size_t seed_count;
    int max_steps;        /* a step limit below the environment's own, or 0 */
    const char *variable; /* reported for each episode, or NULL */
    /* For a network with `normalize`: the normalisation of all members, whose genomes then omit it,
     * as an optimiser's do. If NULL, each genome ends with its own. */
    const float *normalization;
    /* Each episode of the first `summed_members` members writes 2 * inputs doubles to
     * `observation_sums`, at its episode index: each input's sum over the episode's `steps`
     * observations, before normalisation and in step order, then each input's sum of squares. */
    size_t summed_members;
    double *observation_sums;
} evc_trial;

typedef struct evc_episode {
    double reward; /* the return: the sum of its steps' rewards, in order */
    double score;
    double variable;
    float behaviours[2];
    int32_t steps; /* policy steps */
    bool success;
} evc_episode;

/* Totals since the evaluator was created. live_steps / lane_steps is the lane utilisation. */
typedef struct evc_lane_use {
    uint64_t live_steps, lane_steps;
} evc_lane_use;

typedef struct evc_evaluator evc_evaluator;

/* The environment and the pool, which may be NULL, must outlive the evaluator. */
evc_status evc_evaluator_create(const evc_env *env, const evc_network *network, evc_pool *pool,
                                evc_evaluator **evaluator);
void evc_evaluator_destroy(evc_evaluator *evaluator);

/* Writes episodes[member * seed_count + seed]. */
evc_status evc_evaluate(evc_evaluator *evaluator, const evc_trial *request, evc_episode *episodes);

/* Validates one genome and plays it on each seed. */
evc_status evc_evaluate_genome(evc_evaluator *evaluator, const void *genome, size_t size,
                               const uint64_t *seeds, size_t seed_count, evc_episode *episodes);

/* Sets the cancellation flag. While `*flag` is nonzero, evaluations stop promptly and fail with
 * EVC_INTERRUPTED. A signal handler or another thread may set it. NULL disables cancellation. */
void evc_evaluator_watch(evc_evaluator *evaluator, const volatile int *flag);

evc_lane_use evc_evaluator_lane_use(const evc_evaluator *evaluator);

#ifdef __cplusplus
}
#endif
#endif
