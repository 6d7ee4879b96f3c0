/* The entry points of env/kernels/batch.c and grouped_batch.c, which are compiled once per
 * instruction set. */
#pragma once

#include "env/core/batch.h"

/* A caller's array of observations. */
typedef struct evc_observation_array {
    void *data;     /* may be nullptr */
    bool is_native; /* its elements have the grid's type, and are otherwise floats */
} evc_observation_array;

/* These process episodes first..end - 1. `first` is a multiple of EVC_LANES. */
typedef void evc_step_range_fn(const evc_batch *batch, evc_workspace *workspace, size_t first,
                               size_t end, const void *actions, const evc_results *results);
typedef void evc_observe_range_fn(const evc_batch *batch, evc_workspace *workspace, size_t first,
                                  size_t end, evc_observation_array observations);
EVC_DECLARE_VARIANTS(evc_step_range_fn, evc_step_range);
EVC_DECLARE_VARIANTS(evc_observe_range_fn, evc_observe_range);

/* The same for one partition of a batch with groups. */
typedef void evc_step_groups_fn(const evc_batch *batch, size_t partition, const void *actions,
                                const evc_results *results);
typedef void evc_observe_groups_fn(const evc_batch *batch, size_t partition,
                                   evc_observation_array observations);
EVC_DECLARE_VARIANTS(evc_step_groups_fn, evc_step_groups);
EVC_DECLARE_VARIANTS(evc_observe_groups_fn, evc_observe_groups);

/* Returns whether the actions of all `count` episodes are valid. */
typedef bool evc_are_actions_valid_fn(const evc_env *env, const void *actions, size_t count);
EVC_DECLARE_VARIANTS(evc_are_actions_valid_fn, evc_are_actions_valid);
