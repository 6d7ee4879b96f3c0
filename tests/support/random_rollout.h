/* Hashes of rollouts with random actions. It depends only on evocade::env, so it can be
 * cross-compiled. */
#pragma once

#include <evocade/env.h>

/* Samples uniform actions for `count` episodes, in the format of evc_batch_step. */
void sample_actions(const evc_env_info *info, evc_stream *stream, size_t count, void *actions);

/* Runs seeds 0..batch_size - 1 with autoreset, and hashes the outputs of the last `hashed_count`
 * episodes. Seeds are assigned in reverse order, so those episodes do not depend on `batch_size`.
 */
evc_status hash_random_rollout(const evc_env *env, size_t batch_size, size_t hashed_count,
                               int step_count, int thread_count, uint64_t *hash);
