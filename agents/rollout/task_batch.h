/* A task's episodes, stepped together. An implementation embeds evc_task_batch as the first member
 * of its own struct. */
#pragma once

#include "base/serializer.h"

#include <evocade/env.h>

typedef struct evc_task_batch evc_task_batch;

/* The first three have the contracts of evc_batch_reset, evc_batch_step and evc_batch_destroy. */
typedef struct evc_task_batch_ops {
    evc_status (*reset)(evc_task_batch *batch, const uint64_t *seeds, const bool *mask,
                        float *observations);
    evc_status (*step)(evc_task_batch *batch, const void *actions, const evc_results *results);
    void (*destroy)(evc_task_batch *batch);
    /* Saves or loads the state of each episode in index order, with nothing between or around them.
     * If it is null, a resumed run starts new episodes. */
    void (*serialize)(evc_task_batch *batch, evc_serializer *serializer);
} evc_task_batch_ops;

struct evc_task_batch {
    const evc_task_batch_ops *ops;
};

/* Returns level `index`, modulo `pool_size`, of the --train-levels pool of the run with `run_seed`.
 */
static inline uint64_t evc_get_pool_seed(uint64_t run_seed, int pool_size, uint64_t index) {
    return evc_seed_pick(EVC_TRAINING, run_seed, 0, (uint32_t)(index % (uint64_t)pool_size));
}
