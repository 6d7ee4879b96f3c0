/* Proximal policy optimisation. Its actor is an ordinary layered genome. The same seed and options
 * give the same genomes with any threads, instruction set and compiler. */
#pragma once

#include "agents/network/genome.h"
#include "agents/ppo/collector.h"

#include <evocade/optimizer.h>

extern const evc_method_info evc_ppo_info;

/* The fields of evc_ppo_info's options. */
typedef struct evc_ppo_options {
    int32_t num_envs, rollout_steps, epochs, minibatches, shard_size;
    float learning_rate, gamma, gae_lambda, clip_range, entropy_coef, value_coef, max_grad_norm;
    float log_std;
    bool anneal_lr, normalize_rewards, shared_critic;
} evc_ppo_options;

/* Everything that it points to must outlive the learner, except `options` and `start`. */
typedef struct evc_ppo_definition {
    const evc_network *network; /* of the actor */
    evc_ppo_task task;
    evc_pairs options;
    uint64_t seed;
    int64_t anneal_steps; /* the steps over which the learning rate falls to zero */
    const float *start;   /* the initial actor, a valid genome of `network`; or null */
    evc_pool *pool;       /* may be null */
} evc_ppo_definition;

/* The metrics of an iteration. They begin with the loss's terms, EVC_PPO_POLICY_LOSS and so on. */
enum {
    EVC_PPO_GRADIENT_NORM = EVC_PPO_TERM_COUNT,
    EVC_PPO_EXPLAINED_VARIANCE,
    EVC_PPO_LEARNING_RATE,
    EVC_PPO_METRIC_COUNT,
};
extern const char *const evc_ppo_metric_names[EVC_PPO_METRIC_COUNT];

/* The result of an iteration. Its arrays are valid until the next. */
typedef struct evc_ppo_report {
    evc_genome_view actor; /* after divergence, the last one that was finite */
    int64_t steps;
    size_t episode_count; /* those that ended, in order of time */
    const evc_episode *episodes;
    const uint64_t *seeds;
    double metrics[EVC_PPO_METRIC_COUNT];
    double update_seconds;
} evc_ppo_report;

typedef struct evc_ppo evc_ppo;

evc_status evc_ppo_create(const evc_ppo_definition *definition, evc_ppo **result);
void evc_ppo_destroy(evc_ppo *ppo);

/* Collects one rollout and optimises on it. Call it in the default floating-point mode. */
evc_status evc_ppo_iterate(evc_ppo *ppo, evc_ppo_report *report);
/* Returns whether a loss or gradient was not finite, after which no iteration is possible. */
bool evc_ppo_has_diverged(const evc_ppo *ppo);

/* Serializes the state into `*bytes`, which the caller frees. */
evc_status evc_ppo_save(const evc_ppo *ppo, void **bytes, size_t *size);
/* Loads saved state into a learner with the same definition. After a failure it can only be
 * destroyed. */
evc_status evc_ppo_load(evc_ppo *ppo, const void *bytes, size_t size);

/* Generalised advantage estimation: sets each sample's advantage and value target, for rewards
 * multiplied by `reward_scale`. */
void evc_ppo_estimate_advantages(const evc_ppo_rollout *rollout, float gamma, float lambda,
                                 float reward_scale);
