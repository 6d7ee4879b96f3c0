/* Resolves the names in a run to a task and a learner type. This is the only place where training
 * looks up games and methods. */
#pragma once

#include "experiments/training/game_task.h"
#include "experiments/training/learner.h"

/* What the caller supplies in place of the built-in games and methods. Every field may be null. A
 * stored name never loads code, so each call on a run needs the components that created it. */
typedef struct evc_components {
    const evc_game *game; /* as for evc_run_env; unused when `task` is set */
    evc_task *task;
    const evc_learner_type *learner_type;
} evc_components;

/* Must not be moved. The caller frees it, after a failure too. */
typedef struct evc_resolved_components {
    evc_task *task;
    evc_task *training_task; /* `task`, or its copy that follows the run's schedule */
    evc_learner_type learner_type;
    evc_env *env; /* null when the caller supplied the task */
    evc_game_task game_task, scheduled_task;
    evc_option_schedule schedule;
} evc_resolved_components;

/* The name of a caller's own method has a colon, as in "python:MyStrategy". */
static inline bool evc_is_external_method(const char *name) {
    return strchr(name, ':');
}

/* Refuses a task whose name or spaces differ from the run's. */
evc_status evc_check_run_task(const evc_run *run, const evc_task *task);
/* Refuses a task or a learner whose name or version differs from the run's. */
evc_status evc_resolve_components(const evc_run *run, evc_components components,
                                  evc_resolved_components *resolved);
void evc_free_components(evc_resolved_components *resolved);

/* Selects the training task's options for the generation after `latest`. */
evc_status evc_advance_training_task(evc_resolved_components *resolved,
                                     const evc_train_config *config, const evc_generation *latest);
