/* The episode result that training maximises. */
#pragma once

#include "experiments/training/task.h"

typedef enum evc_fitness_kind {
    EVC_FITNESS_RETURN,
    EVC_FITNESS_SCORE,
    EVC_FITNESS_VARIABLE,
} evc_fitness_kind;

typedef struct evc_fitness {
    evc_fitness_kind kind;
    const char *variable; /* for evc_trial.variable; null unless kind is EVC_FITNESS_VARIABLE */
} evc_fitness;

/* `text` is "return", "score" or one of the task's variable names. */
evc_status evc_parse_fitness(const char *text, const evc_task_info *task, evc_fitness *fitness);

static inline double evc_get_episode_fitness(evc_fitness fitness, const evc_episode *episode) {
    switch (fitness.kind) {
    case EVC_FITNESS_RETURN:
        return episode->reward;
    case EVC_FITNESS_SCORE:
        return episode->score;
    default:
        return episode->variable;
    }
}

typedef struct evc_member_means {
    double fitness;
    float behaviours[2];
} evc_member_means;

evc_member_means evc_average_episodes(evc_fitness fitness, const evc_episode *episodes,
                                      size_t count);
