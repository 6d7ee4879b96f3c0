/* A caller's vector environment as a task. It has a score, its return, and no notion of success. */
#pragma once

#include "agents/rollout/vector/vector.h"
#include "experiments/training/task.h"

/* Tests the environment's repeatability, and completes a task whose `spaces`, `grid_shape` and
 * `is_registered` the caller has set. `type` must outlive the task. */
evc_status evc_vector_task_init(evc_task *task, const evc_vector_type *type);
