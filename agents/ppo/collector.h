/* Collects rollouts: each environment takes a fixed number of steps under the stochastic policy.
 * Environments are split into groups, each a batch that one thread steps. Results are written by
 * index, so they do not depend on the groups. */
#pragma once

#include "agents/ppo/gradient.h"
#include "agents/rollout/task_batch.h"

/* The source of PPO's episodes. */
typedef struct evc_ppo_task {
    /* Opens `size` episodes with EVC_AUTORESET_SAME_STEP. */
    evc_status (*open_batch)(void *context, size_t size, evc_task_batch **batch);
    void *context;
    bool is_concurrent; /* several batches may be open, and be stepped on any thread */
    bool is_binary;     /* batches write `native_observations` of type bool */
    /* If `level_count` is not 0, each episode plays a random level of the run's fixed pool. */
    int level_count;
    uint64_t run_seed;
} evc_ppo_task;

/* Element step * env_count + env of each array belongs to that step of that environment. */
typedef struct evc_ppo_rollout {
    size_t env_count, step_count;
    evc_ppo_dataset dataset; /* without advantages and value targets */
    float *values;           /* has one more row, for the states after the last step */
    float *rewards;
    bool *terminated, *truncated;
    float *final_values;   /* after a truncation, the value of the episode's last state */
    evc_standing *endings; /* after a termination or truncation */
} evc_ppo_rollout;

typedef struct evc_ppo_collector {
    /* Set by the caller, as are the rollout's counts and normalisation. */
    const evc_ppo_model *model;
    const float *parameters;
    evc_ppo_task task;
    uint64_t seed;
    evc_pool *pool;
    evc_ppo_rollout rollout;

    uint32_t iteration;
    size_t group_count;
    struct evc_ppo_group *groups;
} evc_ppo_collector;

/* Returns an upper bound on the bytes that a rollout needs for each sample. */
size_t evc_ppo_get_sample_size(const evc_ppo_model *model);

/* Allocates the rollout and starts the episodes. The collector must be freed even after a failure.
 */
evc_status evc_ppo_start_collector(evc_ppo_collector *collector);
void evc_ppo_free_collector(evc_ppo_collector *collector);

/* Fills the rollout. `iteration` keys the random actions. */
evc_status evc_ppo_collect_rollout(evc_ppo_collector *collector, uint32_t iteration);

/* Saves or loads the episodes in progress. Returns false if the task's batches cannot. */
bool evc_ppo_serialize_episodes(evc_ppo_collector *collector, evc_serializer *serializer);
