/* Planning: from a request to a run in which every setting has a value. */
#pragma once

#include "experiments/training/components.h"

/* The caller frees the run, after a failure too. */
evc_status evc_plan_run(const evc_request *request, evc_components components, evc_run *run);
/* Adds the run's settings and method options that affect its method: a request for the same run. */
evc_status evc_get_effective_settings(const evc_run *run, evc_settings *settings);
/* Replaces the run's limits, unless `limits` is empty. */
evc_status evc_run_set_limits(evc_run *run, evc_pairs limits);
/* Sets run->command to the shell command that reproduces the run. */
evc_status evc_run_set_command(evc_run *run);
