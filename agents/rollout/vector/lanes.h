/* An open vector and the state of its lanes. It starts episodes in the cheapest way that the
 * vector's autoreset mode and capabilities permit. */
#pragma once

#include "agents/rollout/vector/vector.h"

typedef enum evc_lane_phase {
    EVC_PHASE_INITIAL, /* the observation is an episode's first */
    EVC_PHASE_RUNNING,
    EVC_PHASE_ENDED, /* the observation is an episode's last */
} evc_lane_phase;

typedef struct evc_vector_lane {
    evc_lane_phase phase;
    bool is_used;     /* its results are read */
    bool needs_reset; /* its next episode has not started, so its next step belongs to none */
} evc_vector_lane;

typedef struct evc_vector_lanes {
    const evc_vector_type *type;
    void *vector;
    size_t count;
    evc_vector_lane *items;
    uint64_t *seeds;
    int32_t *indices; /* scratch space for an evc_lane_list */
    void *actions;
    evc_vector_results results; /* of each lane's latest step or reset */
    uint64_t step_count;        /* summed over the lanes that were stepped */
} evc_vector_lanes;

/* The caller closes `lanes`, after a failure too. Closing zeroed lanes does nothing. */
evc_status evc_open_lanes(const evc_vector_type *type, size_t count, uint64_t seed, bool renders,
                          evc_vector_lanes *lanes);
void evc_close_lanes(evc_vector_lanes *lanes);

/* Marks a lane as used, for an episode that the next reset starts. */
void evc_request_episode(evc_vector_lanes *lanes, size_t lane, uint64_t seed);
/* Resets and seeds every lane. */
evc_status evc_reset_all_lanes(evc_vector_lanes *lanes);
/* Starts the requested episodes. A lane that keeps `needs_reset` is waiting for the vector's
 * autoreset: because nothing else can reset it or, with `prefers_autoreset`, to save a call. */
evc_status evc_reset_requested_lanes(evc_vector_lanes *lanes, bool prefers_autoreset);
/* Steps at least the used lanes, with `actions`. */
evc_status evc_step_lanes(evc_vector_lanes *lanes);

static inline bool evc_has_episode_ended(const evc_vector_lanes *lanes, size_t lane) {
    return lanes->results.terminated[lane] || lanes->results.truncated[lane];
}

static inline float *evc_get_lane_observation(const evc_vector_lanes *lanes, size_t lane) {
    return lanes->results.observations + lane * (size_t)lanes->type->observation_size;
}

static inline void *evc_get_lane_action(const evc_vector_lanes *lanes, size_t lane) {
    return (char *)lanes->actions + lane * evc_get_vector_action_size(lanes->type);
}
