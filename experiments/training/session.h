/* A session computes a run's generations in order, from a task, a learner and a validator. No
 * result depends on the clock or the store, so training, team followers and verification all
 * compute the same generations. */
#pragma once

#include "experiments/store/run.h"
#include "experiments/training/components.h"
#include "experiments/training/validator.h"

typedef struct evc_session {
    const evc_run *run;
    evc_train_config config;
    evc_hooks hooks;
    const char *database_path; /* for progress reports; may be null */
    evc_resolved_components components;
    evc_network network;

    /* Training and validation have separate evaluators, so that lane use counts training alone. */
    evc_evaluator *training_evaluator, *validation_evaluator;
    evc_evaluator *team_training_evaluator, *team_validation_evaluator; /* null without a team */
    evc_learner_context learner_context;

    /* The state that a checkpoint stores. */
    evc_learner *learner;
    evc_validator validator;
    evc_generation latest;
    int64_t restart_count;
    int64_t last_restart_steps; /* in training steps */
    evc_buffer policy;          /* the latest generation's genome */

    /* The latest generation. */
    evc_iteration iteration;
    evc_validation validation;
    evc_episode_row_array episode_rows; /* to log: training, then validation */

    evc_summary summary;
} evc_session;

/* `run` must outlive the session. `checkpoint` may be null or empty, and `hooks` may be null. */
evc_status evc_session_open(const evc_run *run, evc_components components,
                            const evc_buffer *checkpoint, const evc_hooks *hooks,
                            evc_session **result);
void evc_session_close(evc_session *session);
/* Makes later validations and tests local and cancellable. No generation may follow. */
void evc_session_leave_team(evc_session *session);

/* Returns whether the task or the learner runs the caller's code. That code reports a failure as
 * EVC_INTERRUPTED, at any point of a generation, and may leave the learner's state inconsistent. */
static inline bool evc_session_runs_external_code(const evc_session *session) {
    return session->components.task->info.vector_type ||
           session->components.learner_type.is_external;
}

/* Runs and validates the next generation. If it is cancelled, the state is unchanged. */
evc_status evc_session_iterate(evc_session *session);
/* Commits that generation to the learner, which invalidates the arrays of `iteration`. */
evc_status evc_session_commit(evc_session *session);

/* Calls the progress hook, if any. The caller sets `share` and the fields after it. */
void evc_session_report_progress(const evc_session *session, evc_progress progress);
/* Copies the session's counters, digest and champion into `run`. */
void evc_session_update_run(const evc_session *session, evc_run *run);

/* The checkpoint format is in checkpoint.c. */
evc_status evc_session_save(const evc_session *session, evc_buffer *checkpoint);
/* Loads all but the learner, whose state `learner_state` then borrows from `checkpoint`. */
evc_status evc_session_load(evc_session *session, const evc_buffer *checkpoint,
                            evc_buffer *learner_state);
