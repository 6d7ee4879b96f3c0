/* The reduction of the shards' gradients, and Adam's element-wise update. */
#include "agents/ppo/gradient.h"

/* The moments of a weight whose input is seldom active decay to subnormals, which are slow. Values
 * below `threshold` are therefore flushed to zero; they are far below Adam's epsilon. */
EVC_INLINE float flush_to_zero(float value, float threshold) {
    return evc_abs(value) < threshold ? 0 : value;
}

double EVC_VARIANT(evc_ppo_sum_shards)(const evc_ppo_shard *shards, size_t shard_count,
                                       size_t first, size_t end) {
    float *totals = shards[0].gradient;
    for (size_t shard = 1; shard < shard_count; shard++) {
        const float *addends = shards[shard].gradient;
        EVC_SIMD_LOOP for (size_t i = first; i < end; i++) {
            totals[i] += addends[i];
        }
    }
    evc_floats squares = {};
    for (size_t i = first; i < end; i += EVC_LANES) {
        EVC_EACH_LANE (lane) {
            const float total = flush_to_zero(totals[i + lane], 1e-18f);
            squares[lane] += total * total;
        }
    }
    double sum = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        sum += squares[lane];
    }
    return sum;
}

void EVC_VARIANT(evc_ppo_update_parameters)(const evc_ppo_adam_step *step, size_t first,
                                            size_t end) {
    const evc_ppo_adam_step adam = *step;
    EVC_SIMD_LOOP for (size_t i = first; i < end; i++) {
        const float gradient = flush_to_zero(adam.gradient_scale * adam.gradient[i], 1e-15f);
        const float mean = adam.beta1 * adam.first_moments[i] + (1 - adam.beta1) * gradient;
        const float square =
            adam.beta2 * adam.second_moments[i] + (1 - adam.beta2) * gradient * gradient;
        adam.first_moments[i] = flush_to_zero(mean, 1e-20f);
        adam.second_moments[i] = flush_to_zero(square, 1e-30f);
        adam.parameters[i] -= adam.step_size * mean / (evc_sqrt(square) + adam.epsilon);
    }
}
