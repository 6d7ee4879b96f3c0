/* The quantities of one stored run that plots and reports compare. */
#pragma once

#include <evocade/comparison.h>

/* Training steps up to `row`, or to the end of `run` if `row` is null. They exclude validation, and
 * include the runs that `run` continues. */
double evc_count_training_steps(const evc_run *run, const evc_generation *row);
/* If `run` continues another, sets "from" to a value that is equal for all seeds of a study. */
evc_status evc_describe_lineage(const evc_run *run, evc_settings *settings);

/* `at_steps` is as in evc_selection. The score is NaN if the run ended before `at_steps`, or had no
 * validation by then. */
evc_status evc_measure_run(evc_store *store, const evc_run *run, int64_t at_steps,
                           evc_run_result *result);
