#include "experiments/training/schedule.h"

double evc_get_max_cost(const evc_task_info *task, double episode_count) {
    return episode_count * ((double)task->max_steps + EVC_EPISODE_COST_STEPS);
}

/* Division, frexp and sqrt are exact or correctly rounded, so every platform gets the same grid. */
int64_t evc_get_schedule_interval(int64_t training_steps, double max_cost) {
    if (training_steps < 1) {
        return INT64_MIN;
    }
    const double ratio = (double)training_steps / max_cost;
    if (ratio >= 16) {
        return (int64_t)(2 * sqrt(ratio));
    }
    int exponent;
    const double mantissa = frexp(ratio, &exponent);
    return 4 * (int64_t)exponent + (int64_t)(8 * mantissa) - 16; /* 8 at a ratio of 16 */
}
