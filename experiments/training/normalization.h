/* Observation normalisation for the ask/tell learner. The optimiser searches only the weights. All
 * members of a generation share the statistics of the earlier generations, as in ARS V2. */
#pragma once

#include "agents/network/normalizer.h"
#include "base/array.h"

#include <evocade/rollout.h>

/* If the network has no `normalize`, each function leaves its arguments as they are. */
typedef struct evc_normalization {
    const evc_network *network;
    evc_normalizer *normalizer;
    float *statistics; /* as they end a genome */
    EVC_ARRAY(double) episode_sums;
    evc_members weights; /* the members that evc_append_normalization wraps */
} evc_normalization;

/* Starts from the statistics of the genome `start`, unless it is null. */
evc_status evc_normalization_init(evc_normalization *normalization, const evc_network *network,
                                  const void *start);
void evc_normalization_free(evc_normalization *normalization);

/* Makes `request` return observation sums. */
evc_status evc_request_observation_sums(evc_normalization *normalization, evc_trial *request);
/* Updates the statistics with the latest request's sums, in the order of its `episodes`. */
void evc_update_normalization(evc_normalization *normalization, const evc_episode *episodes);

/* Returns `weights` as whole genomes, valid until the next call or update. */
evc_members evc_append_normalization(evc_normalization *normalization, evc_members weights);

/* Appends the running statistics to the allocated array `*bytes`. On failure, frees it. */
evc_status evc_save_normalization(const evc_normalization *normalization, void **bytes,
                                  size_t *size);
/* Loads the running statistics from the end of `bytes`, and subtracts their size from `*size`. */
evc_status evc_load_normalization(evc_normalization *normalization, const void *bytes,
                                  size_t *size);
