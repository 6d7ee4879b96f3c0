/* PPO's state, shared by the algorithm (ppo.c) and its setup and checkpoints (state.c). */
#pragma once

#include "agents/network/normalizer.h"
#include "agents/ppo/ppo.h"
#include "base/array.h"

/* An episode in progress. */
typedef struct evc_ppo_episode {
    double total_reward, discounted_reward;
    uint32_t steps;
} evc_ppo_episode;

struct evc_ppo {
    evc_ppo_options options;
    evc_ppo_model model;
    uint64_t seed;
    int64_t anneal_steps;
    size_t batch_size; /* the samples of one rollout */

    uint32_t iteration; /* completed */
    uint32_t diverged;
    float *parameters;
    evc_ppo_adam adam;
    evc_normalizer *observation_statistics; /* null unless the network normalises */
    evc_normalizer *return_statistics;      /* of discounted returns, for `normalize_rewards` */
    evc_ppo_episode *episodes;              /* one for each environment */
    evc_ppo_collector collector;

    evc_ppo_gradient gradient;
    uint32_t *order; /* a permutation of the samples */
    uint32_t *random_words;
    float *genome;        /* the actor's weights, then `normalization` */
    float *normalization; /* constant during an iteration; null unless the network normalises */
    size_t genome_size;
    EVC_ARRAY(evc_episode) ended_episodes;
    EVC_ARRAY(uint64_t) ended_seeds;
};
