/* A run's training settings, as C values. */
#pragma once

#include "experiments/training/task.h"

#include <evocade/train.h>

enum { EVC_LOG_BEST, EVC_LOG_ALL, EVC_LOG_AUTO };

/* The fields of evc_train_options and evc_limit_options. Strings point into the run's settings. */
typedef struct evc_train_config {
    const char *algo, *hidden, *fitness, *schedule;
    uint64_t seed;
    int32_t activation, episodes, conv, horizon, train_levels, validation_episodes, test_episodes,
        log;
    bool recurrent, normalize_observations;
    int64_t budget, restart, schedule_steps, schedule_generations;
    int64_t generations, steps; /* limits; 0 is unset */
    double seconds;             /* a limit; 0 is unset */
} evc_train_config;

evc_status evc_read_train_config(const evc_run *run, evc_train_config *config);
/* Builds the network that the run's settings describe, with the task's inputs and outputs. */
evc_status evc_build_network(const evc_run *run, const evc_method_info *method,
                             const evc_task_info *task, evc_network *network);

/* Returns the training setting, limit or option of `method` named `key`, or null. */
const evc_option *evc_setting_find(const evc_method_info *method, const char *key);
/* Checks one setting's key and value. */
evc_status evc_setting_check(const evc_method_info *method, const char *key, const char *value);
