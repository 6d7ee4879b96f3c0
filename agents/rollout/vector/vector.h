/* A caller's own vector environment, such as one of Gymnasium's, as callbacks. The library steps it
 * on the calling thread only. */
#pragma once

#include "agents/rollout/task_batch.h"

#include <evocade/rollout.h>

/* The lanes that a call applies to, in increasing order. Every array in this interface has a row
 * for each lane of the vector, and a call reads and writes only the rows of these lanes. */
typedef struct evc_lane_list {
    const int32_t *indices;
    size_t count;
} evc_lane_list;

typedef struct evc_vector_results {
    float *observations;
    double *rewards;
    bool *terminated, *truncated;
    float *final_observations; /* required after a truncation with EVC_AUTORESET_SAME_STEP */
} evc_vector_results;

/* Packed rows of RGB bytes, valid until the next call on the vector. */
typedef struct evc_vector_frame {
    const uint8_t *pixels;
    int width, height;
    double frames_per_second;
} evc_vector_frame;

typedef struct evc_vector_type evc_vector_type;

typedef struct evc_vector_ops {
    /* `seed` is for a vector that can be seeded only when it is created. */
    evc_status (*open)(const evc_vector_type *type, size_t lane_count, uint64_t seed, bool renders,
                       void **vector);
    void (*close)(void *vector);
    /* `lanes` is every lane unless `can_reset_lanes`. Null `seeds` continue the random stream. */
    evc_status (*reset)(void *vector, evc_lane_list lanes, const uint64_t *seeds,
                        float *observations);
    /* `lanes` is every lane unless `can_skip_lanes`. `actions` is as for evc_batch_step. */
    evc_status (*step)(void *vector, evc_lane_list lanes, const void *actions,
                       const evc_vector_results *results);
    /* Draws lane 0 of a vector that was opened with `renders`. */
    evc_status (*render)(void *vector, evc_vector_frame *frame);
} evc_vector_ops;

/* Describes an environment and opens its vectors. An implementation embeds it as the first member
 * of its own struct. */
struct evc_vector_type {
    const evc_vector_ops *ops;
    const char *name;
    int observation_size;
    int action_count, control_count; /* one of them is 0 */
    int max_steps;                   /* a longer episode is truncated */
    evc_autoreset autoreset;
    bool can_reset_lanes; /* resets some lanes while the others continue */
    bool can_seed_lanes;  /* and gives each of those its own seed */
    bool can_skip_lanes;  /* steps only the lanes that are in use */
    size_t lane_count;    /* of an evaluator's vector; 0 selects one for each request */
};

static inline size_t evc_get_vector_action_size(const evc_vector_type *type) {
    return type->control_count ? (size_t)type->control_count * sizeof(float) : sizeof(int32_t);
}

/* Validates the network, and that its inputs and outputs are the environment's. */
evc_status evc_check_vector_network(const evc_vector_type *type, const evc_network *network);

/* `type` must outlive the evaluator. An episode's score is its return. It depends only on its
 * genome and its seed if the type has `can_seed_lanes` and is repeatable. */
evc_status evc_vector_evaluator_create(const evc_vector_type *type, const evc_network *network,
                                       evc_evaluator **result);

/* Opens a batch with EVC_AUTORESET_SAME_STEP. With `is_replayable`, it saves each episode as its
 * seed and actions, and loads it by replaying them. */
evc_status evc_vector_batch_open(const evc_vector_type *type, size_t size, bool is_replayable,
                                 evc_task_batch **result);

/* Plays two seeds twice with the same random actions. `*episode_hash` identifies the episodes if
 * `*is_repeatable`, and is otherwise 0. */
evc_status evc_test_repeatability(const evc_vector_type *type, bool *is_repeatable,
                                  uint64_t *episode_hash);
