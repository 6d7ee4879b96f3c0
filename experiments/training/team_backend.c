#include "experiments/training/team_backend.h"
#include "agents/rollout/backend.h"

#include <stdlib.h>

typedef struct team_evaluator {
    evc_evaluator base;
    const evc_team *team;
    evc_evaluator *local;
} team_evaluator;

static evc_status evaluate_request(evc_evaluator *base, const evc_trial *request,
                                   evc_episode *episodes) {
    const team_evaluator *evaluator = (team_evaluator *)base;
    return evaluator->team->evaluate(evaluator->team->context, evaluator->local, request, episodes);
}

static void destroy_evaluator(evc_evaluator *base) {
    free(base);
}

evc_status evc_team_evaluator_create(const evc_team *team, evc_evaluator *local,
                                     evc_evaluator **result) {
    static const evc_rollout_backend backend = {.evaluate = evaluate_request,
                                                .destroy = destroy_evaluator};
    team_evaluator *evaluator = malloc(sizeof *evaluator);
    if (!evaluator) {
        return evc_out_of_memory();
    }
    *evaluator = (team_evaluator){
        .base = {.backend = &backend, .network = local->network}, .team = team, .local = local};
    *result = &evaluator->base;
    return EVC_OK;
}
