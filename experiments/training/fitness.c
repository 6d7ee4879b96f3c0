#include "experiments/training/fitness.h"
#include "base/text.h"

evc_status evc_parse_fitness(const char *text, const evc_task_info *task, evc_fitness *fitness) {
    const evc_span name = evc_trim_span(evc_make_span(text));
    if (evc_is_same_name(name, "return")) {
        *fitness = (evc_fitness){.kind = EVC_FITNESS_RETURN};
        return EVC_OK;
    }
    if (evc_is_same_name(name, "score")) {
        *fitness = (evc_fitness){.kind = EVC_FITNESS_SCORE};
        return EVC_OK;
    }
    const char *suggestions[EVC_MAX_VARIABLES + 2] = {"return"};
    for (int i = 0; task->variable_names && task->variable_names[i]; i++) {
        const char *variable = task->variable_names[i];
        if (evc_is_same_name(name, variable)) {
            *fitness = (evc_fitness){.kind = EVC_FITNESS_VARIABLE, .variable = variable};
            return EVC_OK;
        }
        if (i < EVC_MAX_VARIABLES) {
            suggestions[i + 1] = variable;
        }
    }
    return evc_fail_unknown("fitness", text, suggestions);
}

evc_member_means evc_average_episodes(evc_fitness fitness, const evc_episode *episodes,
                                      size_t count) {
    double fitness_sum = 0;
    double behaviour_sums[2] = {};
    for (size_t i = 0; i < count; i++) {
        fitness_sum += evc_get_episode_fitness(fitness, &episodes[i]);
        behaviour_sums[0] += episodes[i].behaviours[0];
        behaviour_sums[1] += episodes[i].behaviours[1];
    }
    /* NaN is made canonical because its bits enter the digest. */
    return (evc_member_means){
        .fitness = isnan(fitness_sum) ? NAN : fitness_sum / (double)count,
        .behaviours = {(float)(behaviour_sums[0] / (double)count),
                       (float)(behaviour_sums[1] / (double)count)},
    };
}
