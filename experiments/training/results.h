/* What is computed from a session without changing its state: the archive's metrics during a run,
 * and the results at its end. None of these steps is counted, so a finished run resumes as if it
 * had never finished. */
#pragma once

#include "experiments/training/archive.h"
#include "experiments/training/session.h"

/* Zero-initialise it. */
typedef struct evc_run_results {
    evc_generation last_row; /* the last generation, with its measurement */
    evc_played_array tests;
    evc_corrected_archive archive; /* `side` is 0 if the learner has none */
} evc_run_results;

constexpr int EVC_ARCHIVE_METRIC_COUNT = 4;

/* These follow evc_session_commit. The caller frees the output, after a failure too. */

/* Measures the last generation, selects and tests the champion, and corrects the archive. Unless it
 * fails, it records the results in `run`. */
evc_status evc_compute_run_results(const evc_session *session, evc_run *run,
                                   evc_run_results *results);
/* Reverts `run` to the results of an unfinished run. */
void evc_clear_run_results(const evc_session *session, evc_run *run);
void evc_run_results_free(evc_run_results *results);

/* Sets `row` to the latest generation, and measures its policy if the schedule did not. */
evc_status evc_measure_last_policy(const evc_session *session, evc_generation *row);

evc_status evc_correct_session_archive(const evc_session *session, evc_corrected_archive *archive);
void evc_get_archive_metrics(const evc_corrected_archive *archive,
                             evc_metric metrics[EVC_ARCHIVE_METRIC_COUNT]);
/* Appends the corrected archive's metrics to the latest iteration's, if they are due. */
evc_status evc_add_archive_metrics(evc_session *session);
