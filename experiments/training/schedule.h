/* When measurements are due. The schedule is a fixed grid of training steps, so no result can move
 * a measurement, and all runs of a task are measured at the same steps. */
#pragma once

#include "experiments/training/task.h"

/* Returns an upper bound on the cost of `episode_count` episodes, in steps. */
double evc_get_max_cost(const evc_task_info *task, double episode_count);

/* Returns the number of the grid interval that contains `training_steps`. There are four intervals
 * for each doubling up to 16 * max_cost. After that an interval spans sqrt(steps * max_cost), so
 * the measurements' total cost is a vanishing fraction of training. */
int64_t evc_get_schedule_interval(int64_t training_steps, double max_cost);

/* The cost of starting and logging one episode, in steps. */
constexpr int EVC_EPISODE_COST_STEPS = 64;
