/* Labels that name the differences between runs. */
#pragma once

#include <evocade/store.h>

/* Runs with equal labels form a group. Runs with equal tasks have the same environment, apart from
 * the options that evc_selection.by names. The other fields are as in evc_group. */
typedef struct evc_labelled_run {
    const evc_run *run;
    char *label, *task, *method;
    evc_settings differences;
} evc_labelled_run;

/* Sets each run's other fields, which the caller frees, even on failure. `group_by` is
 * evc_selection.by. `*common_setting` receives the game and options that all runs share. */
evc_status evc_label_runs(evc_labelled_run *runs, size_t count, const char *group_by,
                          char **common_setting);

/* True if `key` has the same value in both, or is in neither. */
bool evc_is_same_setting(const evc_settings *first, const evc_settings *second, const char *key);
