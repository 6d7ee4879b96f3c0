/* The backend-independent part of <evocade/rollout.h>. */
#include "agents/rollout/backend.h"

void evc_evaluator_destroy(evc_evaluator *evaluator) {
    if (evaluator) {
        evaluator->backend->destroy(evaluator);
    }
}

evc_status evc_evaluate(evc_evaluator *evaluator, const evc_trial *request, evc_episode *episodes) {
    return evaluator->backend->evaluate(evaluator, request, episodes);
}

static const void *get_sole_genome(const void *source, size_t, void *) {
    return source;
}

evc_members evc_sole_member(const void *genome, size_t size) {
    return (evc_members){.count = 1, .capacity = size, .get = get_sole_genome, .source = genome};
}

evc_status evc_evaluate_genome(evc_evaluator *evaluator, const void *genome, size_t size,
                               const uint64_t *seeds, size_t seed_count, evc_episode *episodes) {
    EVC_TRY(evc_genome_check(&evaluator->network, genome, size));
    const evc_trial request = {
        .members = evc_sole_member(genome, size), .seeds = seeds, .seed_count = seed_count};
    return evc_evaluate(evaluator, &request, episodes);
}

void evc_evaluator_watch(evc_evaluator *evaluator, const volatile int *flag) {
    evaluator->cancel_flag = flag;
}

evc_lane_use evc_evaluator_lane_use(const evc_evaluator *evaluator) {
    const evc_rollout_backend *backend = evaluator->backend;
    return backend->get_lane_use ? backend->get_lane_use(evaluator) : (evc_lane_use){};
}
