/* The training loop: a session, the run's limits, the caller's hooks, and a sink for the results.
 * It uses no SQLite, and names no game or optimiser. */
#pragma once

#include "experiments/training/results.h"

/* Receives a run's results. The loop has updated the run before each call. */
typedef struct evc_training_sink {
    /* Takes the generation that was just committed: the session's `latest`, `policy`,
     * `episode_rows` and `iteration.metrics`. It may call evc_session_save. */
    evc_status (*record_generation)(void *context, const evc_session *session);
    /* Called once when the run finishes, or is interrupted, in which case `results` is null. */
    evc_status (*finish_run)(void *context, const evc_session *session,
                             const evc_run_results *results);
    void *context;
} evc_training_sink;

/* Returns the value of the run's `ending`, or null if the run should continue. */
const char *evc_get_stop_reason(const evc_session *session);
/* Returns progress with `share` and `limited` set. */
evc_progress evc_get_progress(const evc_session *session);

/* Trains until a stop reason or cancellation, and tests the champion. `run` is the session's. */
evc_status evc_run_training_loop(evc_session *session, evc_run *run, evc_training_sink sink);
