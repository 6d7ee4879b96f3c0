/* A rollout worker: one thread's episodes and policies, fed from a shared work queue. */
#pragma once

#include "agents/policies/policy.h"
#include "agents/rollout/cpu/input_stage.h"
#include "agents/rollout/cpu/instance_blocks.h"

#include <evocade/rollout.h>

#include <stdatomic.h>

typedef struct evc_seed_entry {
    size_t seed_index;
    int instance_index;
} evc_seed_entry;

/* Work queue of one rollout request. A work item is one genome and at most `seeds_per_item`
 * consecutive seeds. */
typedef struct evc_work_queue {
    const evc_env *env;
    const evc_trial *trial;
    const evc_variable *variable; /* or null */
    const volatile int *interrupt;
    evc_episode *episodes;
    int32_t max_steps;
    bool has_input_stage; /* observations are summed or normalised */
    bool is_sparse;       /* the policy reads the packed boolean grid */
    /* With option ranges: the seeds in the order of their instances, which work items index. */
    const evc_seed_entry *sorted_seeds;
    bool is_seed_major; /* consecutive items have the same seed, instead of the same member */
    size_t seeds_per_item, items_per_member, item_count;
    size_t reset_state_stride; /* bytes per block of evc_rollout_worker.reset_states */
    size_t worker_count;
    int block_count; /* per worker */
    alignas(64) atomic_size_t next_item;
    atomic_bool cancelled;
} evc_work_queue;

/* A block of episodes and their policy. A step is one long dependency chain, so a worker runs each
 * phase on two blocks in succession, and the processor overlaps them. */
typedef struct evc_rollout_block {
    evc_policy *policy;
    evc_block *block;
    evc_workspace *work;
    evc_input_stage *input_stage;   /* null until a request needs it */
    evc_instance_blocks *instances; /* replaces `block` with option ranges, and is otherwise null */
} evc_rollout_block;

constexpr int EVC_MAX_WORKER_BLOCKS = 2;
constexpr size_t EVC_CACHED_RESETS = 16 * EVC_LANES;

typedef struct evc_rollout_worker {
    evc_rollout_block blocks[EVC_MAX_WORKER_BLOCKS];
    evc_block *reset_states; /* cached reset states of the first seeds, for all members */
    void *genome;            /* buffer for generating a member */
    size_t capacity;         /* bytes of `genome`, and of the policies' genomes */
    evc_lane_use lane_use;
} evc_rollout_worker;

/* Runs work items until the queue is empty or the request is cancelled. */
typedef void evc_run_worker_fn(evc_rollout_worker *worker, evc_work_queue *queue);
EVC_DECLARE_VARIANTS(evc_run_worker_fn, evc_run_worker);
