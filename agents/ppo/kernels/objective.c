/* The policy distributions, and PPO's loss with its gradient (equations 7 and 9 of the paper).
 *
 * A categorical policy is the softmax of the actor's outputs. A Gaussian policy has them as its
 * mean, and learned standard deviations that do not depend on the state. Its control is the tanh of
 * a sample, whose Jacobian cancels in the probability ratio. */
#include "agents/ppo/tile.h"

/* Loops cover a whole tile. The results past its count are unused. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a declared name */
#define EACH_SAMPLE(i) EVC_SIMD_LOOP for (int i = 0; i < EVC_PPO_TILE_SIZE; i++)

static constexpr float HALF_LOG_TWO_PI = 0.918938533f;
/* Keeps products of probabilities normal, because subnormal arithmetic is slow. */
static constexpr float MIN_LOG_PROBABILITY = -40;

EVC_INLINE float get_probability(float log_probability) {
    return evc_exp(evc_max(log_probability, MIN_LOG_PROBABILITY));
}

/* Replaces the logits by log-probabilities, and writes the probabilities. */
static void apply_softmax(int action_count, evc_ppo_column *restrict logits,
                          evc_ppo_column *restrict probabilities) {
    evc_ppo_column maxima, sums = {}, log_sums;
    memcpy(maxima, logits[0], sizeof maxima);
    for (int a = 1; a < action_count; a++) {
        EACH_SAMPLE(i) {
            maxima[i] = evc_max(maxima[i], logits[a][i]);
        }
    }
    for (int a = 0; a < action_count; a++) {
        EACH_SAMPLE(i) {
            logits[a][i] -= maxima[i];
            probabilities[a][i] = get_probability(logits[a][i]);
            sums[i] += probabilities[a][i];
        }
    }
    EACH_SAMPLE(i) {
        log_sums[i] = evc_log(sums[i]);
    }
    for (int a = 0; a < action_count; a++) {
        EACH_SAMPLE(i) {
            logits[a][i] -= log_sums[i];
            probabilities[a][i] /= sums[i];
        }
    }
}

/* The terms of a policy for the actions of a tile. */
typedef struct policy_terms {
    evc_ppo_column log_probabilities, entropies;
} policy_terms;

/* Requires the log-probabilities in `outputs`, and the probabilities in `output_gradients`. */
static void evaluate_categorical(const evc_ppo_tile *tile, policy_terms *restrict terms) {
    *terms = (policy_terms){};
    for (int a = 0; a < tile->model->network.outputs; a++) {
        EACH_SAMPLE(i) {
            const float log_probability = tile->outputs[a][i],
                        selected = terms->log_probabilities[i];
            terms->log_probabilities[i] =
                tile->actions[0][i] == (float)a ? log_probability : selected;
            terms->entropies[i] -= tile->output_gradients[a][i] * log_probability;
        }
    }
}

/* Writes each action's z-score to `output_gradients`. */
static void evaluate_gaussian(const evc_ppo_tile *tile, policy_terms *restrict terms) {
    *terms = (policy_terms){};
    for (int c = 0; c < tile->model->network.outputs; c++) {
        const float log_std = tile->parameters[tile->model->log_std_offset + (size_t)c];
        const float inverse_std = evc_exp(-log_std);
        EACH_SAMPLE(i) {
            const float z = (tile->actions[c][i] - tile->outputs[c][i]) * inverse_std;
            tile->output_gradients[c][i] = z;
            terms->log_probabilities[i] -= 0.5f * z * z + (log_std + HALF_LOG_TWO_PI);
            terms->entropies[i] += 0.5f + (log_std + HALF_LOG_TWO_PI);
        }
    }
}

/* Draws two numbers in [0, 1) for each environment. */
static void draw_uniforms(evc_ppo_action_key key, int control, evc_ppo_column first,
                          evc_ppo_column second) {
    EACH_SAMPLE(i) {
        uint32_t a = key.first_env + (uint32_t)i, b = key.step | (uint32_t)control << 16;
        uint32_t c = key.iteration, d = EVC_FOR_PPO_ACTIONS;
        evc_philox_rounds(key.seed, &a, &b, &c, &d);
        first[i] = evc_unit(a);
        second[i] = evc_unit(b);
    }
}

void EVC_VARIANT(evc_ppo_sample_actions)(evc_ppo_tile *tile, evc_ppo_action_key key) {
    const int output_count = tile->model->network.outputs;
    evc_ppo_column first, second;
    policy_terms terms;
    if (tile->model->network.continuous) {
        for (int c = 0; c < output_count; c++) {
            const float std = evc_exp(tile->parameters[tile->model->log_std_offset + (size_t)c]);
            draw_uniforms(key, c, first, second);
            EACH_SAMPLE(i) { /* the Box-Muller transform */
                const float radius = evc_sqrt(evc_abs(2 * evc_log(1 - first[i])));
                tile->actions[c][i] =
                    tile->outputs[c][i] + std * radius * evc_cos(2 * EVC_PI * second[i]);
            }
        }
        evaluate_gaussian(tile, &terms);
    } else {
        apply_softmax(output_count, tile->outputs, tile->output_gradients);
        draw_uniforms(key, 0, first, second);
        memset(tile->actions[0], 0, sizeof(evc_ppo_column));
        for (int a = 0; a < output_count - 1; a++) {
            EACH_SAMPLE(i) { /* inverts the cumulative distribution */
                first[i] -= tile->output_gradients[a][i];
                tile->actions[0][i] += first[i] >= 0 ? 1.0f : 0.0f;
            }
        }
        evaluate_categorical(tile, &terms);
    }
    memcpy(tile->log_probabilities, terms.log_probabilities, sizeof(evc_ppo_column));
}

/* Both functions below set the policy's `output_gradients`, given the loss's derivatives with
 * respect to each action's log-probability and to each entropy. */

static void differentiate_categorical(evc_ppo_tile *tile, const policy_terms *terms,
                                      const evc_ppo_column slopes, float entropy_slope) {
    for (int a = 0; a < tile->model->network.outputs; a++) {
        EACH_SAMPLE(i) {
            const float probability = tile->output_gradients[a][i];
            const float indicator = tile->actions[0][i] == (float)a ? 1.0f : 0.0f;
            tile->output_gradients[a][i] =
                slopes[i] * (indicator - probability) -
                entropy_slope * probability * (tile->outputs[a][i] + terms->entropies[i]);
        }
    }
}

static void differentiate_gaussian(evc_ppo_tile *tile, const evc_ppo_column slopes,
                                   float entropy_slope, float *gradient) {
    for (int c = 0; c < tile->model->network.outputs; c++) {
        const size_t index = tile->model->log_std_offset + (size_t)c;
        const float inverse_std = evc_exp(-tile->parameters[index]);
        for (int i = 0; i < tile->count; i++) {
            const float z = tile->output_gradients[c][i];
            tile->output_gradients[c][i] = slopes[i] * z * inverse_std;
            gradient[index] += slopes[i] * (z * z - 1) + entropy_slope;
        }
    }
}

/* loss = -min(r A, clip(r, 1 - epsilon, 1 + epsilon) A) + c1 (V - R)^2 - c2 S, for the probability
 * ratio r, the advantage A, the value V, the return R and the entropy S. */
void EVC_VARIANT(evc_ppo_differentiate_loss)(evc_ppo_tile *tile, evc_ppo_objective objective,
                                             float sample_weight, float *gradient,
                                             evc_ppo_column terms[EVC_PPO_TERM_COUNT]) {
    const evc_network *network = &tile->model->network;
    policy_terms policy;
    if (network->continuous) {
        evaluate_gaussian(tile, &policy);
    } else {
        apply_softmax(network->outputs, tile->outputs, tile->output_gradients);
        evaluate_categorical(tile, &policy);
    }

    const float epsilon = objective.clip_range;
    const float *values = tile->outputs[network->outputs];
    float *value_gradients = tile->output_gradients[network->outputs];
    evc_ppo_column slopes, sample_terms[EVC_PPO_TERM_COUNT];
    EACH_SAMPLE(i) {
        const float log_ratio = policy.log_probabilities[i] - tile->log_probabilities[i];
        const float ratio = get_probability(log_ratio);
        const float unclipped = ratio * tile->advantages[i];
        const float clipped = evc_clamp(ratio, 1 - epsilon, 1 + epsilon) * tile->advantages[i];
        const float value_error = values[i] - tile->returns[i];

        slopes[i] = clipped < unclipped ? 0 : -sample_weight * unclipped;
        value_gradients[i] = sample_weight * objective.value_coef * 2 * value_error;

        sample_terms[EVC_PPO_POLICY_LOSS][i] = -evc_min(clipped, unclipped);
        sample_terms[EVC_PPO_VALUE_LOSS][i] = value_error * value_error;
        sample_terms[EVC_PPO_ENTROPY][i] = policy.entropies[i];
        sample_terms[EVC_PPO_APPROX_KL][i] = (ratio - 1) - log_ratio;
        sample_terms[EVC_PPO_CLIP_FRACTION][i] = evc_abs(ratio - 1) > epsilon ? 1.0f : 0.0f;
    }
    for (int term = 0; term < EVC_PPO_TERM_COUNT; term++) {
        EVC_SIMD_LOOP for (int i = 0; i < tile->count; i++) {
            terms[term][i] += sample_terms[term][i];
        }
    }

    const float entropy_slope = -sample_weight * objective.entropy_coef;
    if (network->continuous) {
        differentiate_gaussian(tile, slopes, entropy_slope, gradient);
    } else {
        differentiate_categorical(tile, &policy, slopes, entropy_slope);
    }
}
