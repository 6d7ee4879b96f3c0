/* The rollout backend interface. An evc_evaluator is an instance of a backend, so every caller of
 * evc_evaluate works with every backend: CPU lanes, a process team over another backend, or one
 * that a task supplies.
 *
 * A backend embeds evc_evaluator as the first member of its own struct, and casts back to that
 * struct in its functions. */
#pragma once

#include <evocade/rollout.h>

typedef struct evc_rollout_backend {
    /* Writes episodes[member * seed_count + seed]. An episode must depend only on its genome, its
     * seed and the request's step limit. Fails with EVC_INTERRUPTED once cancel_flag is set. */
    evc_status (*evaluate)(evc_evaluator *evaluator, const evc_trial *request,
                           evc_episode *episodes);
    /* Optional. Returns the totals since the evaluator was created. */
    evc_lane_use (*get_lane_use)(const evc_evaluator *evaluator);
    /* Frees the enclosing struct. */
    void (*destroy)(evc_evaluator *evaluator);
} evc_rollout_backend;

struct evc_evaluator {
    const evc_rollout_backend *backend;
    evc_network network;
    const volatile int *cancel_flag; /* set by evc_evaluator_watch; may be null */
};
