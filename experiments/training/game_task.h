/* A built-in or plug-in game as a task. */
#pragma once

#include "experiments/training/option_schedule.h"
#include "experiments/training/task.h"

typedef struct evc_game_task {
    evc_task base;
    const char *variable_names[EVC_MAX_VARIABLES + 1];
    /* If set, each new episode is played in its current_env instead of base.info.env. */
    evc_option_schedule *schedule;
} evc_game_task;

/* `env` must outlive the task, which owns nothing and must not be moved. */
void evc_game_task_init(evc_game_task *task, const evc_env *env);
