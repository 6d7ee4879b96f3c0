/* The task interface: what a learner trains on. A task describes its spaces, evaluates genomes on
 * seeds through a rollout backend, and opens batches for stepping.
 *
 * An implementation embeds evc_task as the first member of its own struct. */
#pragma once

#include "agents/rollout/task_batch.h"

#include <evocade/rollout.h>

#include <math.h>

typedef struct evc_task_info {
    const char *name;  /* stored as the run's game */
    int64_t version;   /* raised whenever a seed would give another episode */
    evc_pairs options; /* stored with the run, and part of its identity; may be null */
    int observation_size;
    int action_count;  /* discrete actions, or 0 */
    int control_count; /* continuous controls in [-1, 1], or 0 */
    int max_steps;
    double solved_rate; /* success rate that solves the task; 0 if it has no notion of success */
    const char *const
        *variable_names;             /* null-terminated values of evc_trial.variable; may be null */
    const evc_behaviour *behaviours; /* the two behaviour descriptors, or null */
    const evc_env *env;              /* passed to progress callbacks; null unless it is a game */

    /* The remaining fields describe an external task, and are zero for a game. */
    const struct evc_vector_type *vector_type; /* its environment */
    const char *spaces;                        /* describes its observation and action spaces */
    int grid_shape[3];    /* rows, columns and channels, if the observation is an image or a grid */
    bool is_unrepeatable; /* it failed to repeat an episode */
    bool lacks_levels;    /* an episode is not a function of its seed and its actions */
    bool is_registered;   /* `python -m evocade` can create it from its name */
} evc_task_info;

typedef struct evc_task evc_task;

/* The task and `pool`, which may be null, must outlive the evaluators and batches. */
typedef struct evc_task_ops {
    evc_status (*create_evaluator)(evc_task *task, const evc_network *network, evc_pool *pool,
                                   evc_evaluator **evaluator);
    /* Opens `size` episodes that are stepped together. */
    evc_status (*open_batch)(evc_task *task, size_t size, evc_autoreset autoreset, evc_pool *pool,
                             evc_task_batch **batch);
} evc_task_ops;

struct evc_task {
    const evc_task_ops *ops;
    evc_task_info info;
};

static inline bool evc_task_has_success(const evc_task_info *task) {
    return task->solved_rate > 0;
}

/* Returns `rate`, or NaN for a task with no notion of success. */
static inline double evc_filter_success_rate(const evc_task_info *task, double rate) {
    return evc_task_has_success(task) ? rate : NAN;
}
