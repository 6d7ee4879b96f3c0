/* Partitions runs into groups, in an order that is independent of their ids. */
#pragma once

#include <evocade/comparison.h>

/* Fills `groups` from its `runs` and `run_count`. With `include_unfinished`, a group with no
 * finished run consists of its runs that have a generation. The caller frees `groups`, even on
 * failure. */
evc_status evc_group_runs(evc_groups *groups, const char *group_by, bool include_unfinished);
void evc_groups_free(evc_groups *groups);

/* Averages `values`, one per run, into one per sample, in place. */
void evc_average_samples(const evc_group *group, double *values);
/* True if the group's runs have several tasks, which only evc_selection.by allows. */
bool evc_group_pools_tasks(const evc_group *group);

bool evc_run_has_ended(const evc_run *run);
/* True for random search. */
bool evc_run_is_baseline(const evc_run *run);
