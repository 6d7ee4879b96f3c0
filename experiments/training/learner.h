/* The learner interface: a training algorithm. One iteration is one generation of a run:
 *
 *     iterate -> the session validates the iteration's policy -> commit
 *
 * A generation that is cancelled before `commit` is not logged, so `save` must return the state as
 * of the last commit. A learner that cannot defer its changes sets `uninterruptible`.
 *
 * An implementation embeds evc_learner as the first member of its own struct. */
#pragma once

#include "agents/network/genome.h"
#include "base/array.h"
#include "base/buffer.h"
#include "experiments/training/fitness.h"
#include "experiments/training/settings.h"

/* Everything that it points to outlives the learner. */
typedef struct evc_learner_context {
    const evc_run *run; /* `method` has the learner's options, and `start` its initial genome */
    const evc_train_config *config;
    evc_task *task;
    const evc_network *network;
    evc_evaluator *evaluator; /* for training episodes; distributed when there is a team */
    evc_fitness fitness;
    evc_pool *pool; /* may be null */
} evc_learner_context;

/* Returns a rollout request with the run's horizon and fitness variable. */
static inline evc_trial evc_make_training_request(const evc_learner_context *context,
                                                  evc_members members, const uint64_t *seeds,
                                                  size_t seed_count) {
    const int horizon = context->config->horizon;
    return (evc_trial){
        .members = members,
        .seeds = seeds,
        .seed_count = seed_count,
        .max_steps = horizon < context->task->info.max_steps ? horizon : 0,
        .variable = context->fitness.variable,
    };
}

typedef EVC_ARRAY(evc_archive_cell) evc_archive_cell_array;

constexpr int EVC_MAX_METRICS = 16;

/* The result of one iteration. Its arrays belong to the learner, and are valid until `commit`. */
typedef struct evc_iteration {
    evc_genome_view policy; /* the genome to validate and store */
    int64_t steps;          /* environment steps taken in this iteration */

    size_t population;     /* at least 1 */
    const double *fitness; /* one for each member; hashed into the run's digest */
    size_t policy_index;   /* the member whose results are logged as the best */
    evc_members members;   /* optional, for evc_population_open */

    /* The completed training episodes, as episodes[member * seed_count + seed]. */
    const uint64_t *seeds;
    size_t seed_count; /* may be 0 */
    const evc_episode *episodes;

    evc_metric metrics[EVC_MAX_METRICS]; /* learner-specific values, passed to the sink */
    int metric_count;
    double optimizer_seconds; /* the part of `iterate` that was not spent in rollouts */
} evc_iteration;

typedef struct evc_learner evc_learner;

typedef struct evc_learner_ops {
    /* Runs iteration `generation`, counted from 1. `iteration` is zeroed on entry. */
    evc_status (*iterate)(evc_learner *learner, int64_t generation, evc_iteration *iteration);
    /* Applies the iteration. Setting `*stalled` makes the session replace the learner with a newly
     * seeded one. */
    evc_status (*commit)(evc_learner *learner, bool *stalled);
    /* Serializes the state into `*bytes`, which the caller frees. */
    evc_status (*save)(const evc_learner *learner, void **bytes, size_t *size);
    void (*destroy)(evc_learner *learner);
    /* Required if `archive_side` is set. Appends copies of the elites, in row-major order. */
    evc_status (*copy_archive)(const evc_learner *learner, evc_archive_cell_array *cells);
    /* Optional. Returns the run's ending, such as "diverged", once the learner cannot continue, and
     * null until then. The saved state must preserve it. */
    const char *(*get_stop_reason)(const evc_learner *learner);
} evc_learner_ops;

struct evc_learner {
    const evc_learner_ops *ops;
    int archive_side; /* cells per axis of its quality-diversity archive, or 0 */
};

/* Describes a learner and creates its instances. */
typedef struct evc_learner_type {
    const evc_method_info *info; /* name, version and options */
    /* Creates a learner from `seed`, and loads `saved_state` into it unless that is null. The state
     * comes from a file, so it must be validated. */
    evc_status (*create)(const struct evc_learner_type *type, const evc_learner_context *context,
                         uint64_t seed, const evc_buffer *saved_state, evc_learner **learner);
    const void *data;     /* for `create` */
    bool uninterruptible; /* cancellation is checked only between generations */
    /* The training settings that have no effect on it, null-terminated; may be null. */
    const char *const *unused_settings;
    /* Training settings that override a game's [train] defaults, but not its section for this
     * learner; may be null. */
    evc_pairs default_settings;
    bool single_process;      /* it cannot share its work with a team */
    bool is_external;         /* it runs the caller's code: see evc_session_runs_external_code */
    bool anneals_over_budget; /* `budget` then affects its genomes, even in a run with a limit */
} evc_learner_type;
