/* The interface between a sweep's plan and its scheduler, and sweeps of a caller's own task or
 * learners. */
#pragma once

#include "experiments/training/components.h"

#include <evocade/sweep.h>

/* All of it must outlive the sweep, which runs it on the calling thread, one run at a time. */
typedef struct evc_sweep_components {
    evc_task *task;                               /* replaces the request's game; may be null */
    const evc_learner_type *const *learner_types; /* further values of `algo`; null-terminated */
} evc_sweep_components;

evc_status evc_sweep_create_with(const evc_sweep_request *request, evc_sweep_components components,
                                 evc_sweep **sweep);
/* Unless `run_ids` is null, it receives the id of each of the shard's runs that has one. */
evc_status evc_sweep_run_with_ids(const evc_sweep *sweep, const char *database_path,
                                  const evc_sweep_hooks *hooks, evc_sweep_tally *counts,
                                  int64_t *run_ids);
bool evc_sweep_has_components(const evc_sweep *sweep);

/* Builds the request of the shard's run `index`, which points into `sweep` and `settings`.
 * `settings` must be zero-initialised; the caller frees it, even on failure. */
evc_status evc_get_sweep_request(const evc_sweep *sweep, size_t index, evc_settings *settings,
                                 evc_request *request, evc_components *components);
