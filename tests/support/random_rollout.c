#include "tests/support/random_rollout.h"
#include "base/hash.h"

#include <stdlib.h>

void sample_actions(const evc_env_info *info, evc_stream *stream, size_t count, void *actions) {
    for (size_t i = 0; i < count * (size_t)info->control_count; i++) {
        ((float *)actions)[i] = evc_between(evc_stream_next(stream), -1, 1);
    }
    for (size_t i = 0; info->action_count && i < count; i++) {
        ((uint32_t *)actions)[i] = evc_below(evc_stream_next(stream), (uint32_t)info->action_count);
    }
}

typedef struct rollout_buffers {
    uint64_t *seeds;
    float *actions;
    evc_results results;
} rollout_buffers;

static evc_status run_rollout(const evc_env_info *info, evc_batch *batch,
                              const rollout_buffers *buffers, size_t batch_size,
                              size_t hashed_count, int step_count, uint64_t *hash) {
    size_t action_size = info->control_count ? (size_t)info->control_count : 1;
    size_t first = batch_size - hashed_count;
    size_t observation_size = (size_t)info->observation_size;
    const evc_results *results = &buffers->results;
    for (size_t i = 0; i < batch_size; i++) {
        buffers->seeds[i] = batch_size - 1 - i;
    }
    EVC_TRY(evc_batch_reset(batch, buffers->seeds, nullptr, nullptr));
    *hash = 0;
    for (int step = 0; step < step_count; step++) {
        for (size_t i = 0; i < batch_size; i++) {
            /* Some episodes repeat each action for up to 7 steps, which reaches more states in most
             * games. */
            uint32_t action_index = (uint32_t)step / (1 + buffers->seeds[i] % 7);
            evc_stream stream = evc_stream_open(buffers->seeds[i], EVC_FOR_SOLVER, action_index, 0);
            sample_actions(info, &stream, 1, buffers->actions + i * action_size);
        }
        EVC_TRY(evc_batch_step(batch, buffers->actions, results));
        *hash = evc_hash_bytes(*hash, results->observations + first * observation_size,
                               hashed_count * observation_size * sizeof(float));
        *hash = evc_hash_bytes(*hash, results->rewards + first, hashed_count * sizeof(float));
        *hash = evc_hash_bytes(*hash, results->terminated + first, hashed_count);
        *hash = evc_hash_bytes(*hash, results->truncated + first, hashed_count);
    }
    return EVC_OK;
}

evc_status hash_random_rollout(const evc_env *env, size_t batch_size, size_t hashed_count,
                               int step_count, int thread_count, uint64_t *hash) {
    const evc_env_info *info = evc_env_describe(env);
    evc_pool *pool;
    evc_batch *batch;
    EVC_TRY(evc_pool_create(thread_count, &pool));
    EVC_TRY(evc_batch_create(env, batch_size, EVC_AUTORESET_SAME_STEP, pool, &batch));
    size_t action_size = info->control_count ? (size_t)info->control_count : 1;
    rollout_buffers buffers = {
        .seeds = calloc(batch_size, sizeof(uint64_t)),
        .actions = calloc(batch_size * action_size, sizeof(float)),
        .results.observations = calloc(batch_size * (size_t)info->observation_size, sizeof(float)),
        .results.rewards = calloc(batch_size, sizeof(float)),
        .results.terminated = calloc(batch_size, sizeof(bool)),
        .results.truncated = calloc(batch_size, sizeof(bool)),
    };
    evc_status status =
        run_rollout(info, batch, &buffers, batch_size, hashed_count, step_count, hash);
    free(buffers.seeds);
    free(buffers.actions);
    free(buffers.results.observations);
    free(buffers.results.rewards);
    free(buffers.results.terminated);
    free(buffers.results.truncated);
    evc_batch_destroy(batch);
    evc_pool_destroy(pool);
    return status;
}
