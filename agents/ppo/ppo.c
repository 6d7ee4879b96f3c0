/* Proximal policy optimisation with the clipped objective (Schulman, Wolski, Dhariwal, Radford and
 * Klimov, 2017) and generalised advantage estimation (Schulman, Moritz, Levine, Jordan and Abbeel,
 * 2016). evc_ppo_iterate, at the end, is the paper's algorithm 1; kernels/objective.c has its loss.
 */
#include "agents/ppo/state.h"
#include "base/clock.h"

#include <math.h>

const char *const evc_ppo_metric_names[EVC_PPO_METRIC_COUNT] = {
    [EVC_PPO_POLICY_LOSS] = "policy_loss",
    [EVC_PPO_VALUE_LOSS] = "value_loss",
    [EVC_PPO_ENTROPY] = "entropy",
    [EVC_PPO_APPROX_KL] = "approx_kl",
    [EVC_PPO_CLIP_FRACTION] = "clip_fraction",
    [EVC_PPO_GRADIENT_NORM] = "gradient_norm",
    [EVC_PPO_EXPLAINED_VARIANCE] = "explained_variance",
    [EVC_PPO_LEARNING_RATE] = "learning_rate",
};

typedef struct moment_sums {
    double sum, square_sum;
} moment_sums;

static void add_value(moment_sums *sums, double value) {
    sums->sum += value;
    sums->square_sum += value * value;
}

/* Returns the sum of squared deviations from the mean. */
static double sum_squared_deviations(moment_sums sums, size_t count) {
    return fmax(sums.square_sum - sums.sum * sums.sum / (double)count, 0);
}

/* Lists the episodes that ended, and updates the statistics of discounted returns. */
static evc_status record_episodes(evc_ppo *ppo) {
    const evc_ppo_rollout *rollout = &ppo->collector.rollout;
    const double gamma = ppo->options.gamma;
    moment_sums returns = {};
    ppo->ended_episodes.count = 0;
    ppo->ended_seeds.count = 0;
    for (size_t first = 0; first < ppo->batch_size; first += rollout->env_count) {
        for (size_t env = 0; env < rollout->env_count; env++) {
            const size_t i = first + env;
            evc_ppo_episode *episode = &ppo->episodes[env];
            episode->steps++;
            episode->total_reward += rollout->rewards[i];
            episode->discounted_reward = gamma * episode->discounted_reward + rollout->rewards[i];
            add_value(&returns, episode->discounted_reward);
            if (!rollout->terminated[i] && !rollout->truncated[i]) {
                continue;
            }
            const evc_episode ended = {.reward = episode->total_reward,
                                       .score = rollout->endings[i].score,
                                       .steps = (int32_t)episode->steps,
                                       .success = rollout->endings[i].success};
            EVC_TRY(EVC_ARRAY_APPEND(&ppo->ended_episodes, ended));
            EVC_TRY(EVC_ARRAY_APPEND(&ppo->ended_seeds, rollout->endings[i].seed));
            *episode = (evc_ppo_episode){};
        }
    }
    evc_normalizer_add_sums(ppo->return_statistics, (double)ppo->batch_size,
                            (double[]){returns.sum, returns.square_sum});
    return EVC_OK;
}

static float get_reward_scale(const evc_ppo *ppo) {
    float mean_and_inverse_deviation[2];
    evc_normalizer_write(ppo->return_statistics, mean_and_inverse_deviation);
    return ppo->options.normalize_rewards ? mean_and_inverse_deviation[1] : 1;
}

/* delta_t = r_t + gamma V(s_t+1) - V(s_t), and A_t = delta_t + gamma lambda A_t+1. Neither crosses
 * the end of an episode. V(s_t+1) is 0 after a termination, but not after a truncation. */
void evc_ppo_estimate_advantages(const evc_ppo_rollout *rollout, float gamma, float lambda,
                                 float reward_scale) {
    evc_ppo_sample *samples = rollout->dataset.samples;
    const size_t batch_size = rollout->step_count * rollout->env_count;
    for (size_t i = batch_size; i-- > 0;) {
        const size_t next = i + rollout->env_count;
        float next_value = rollout->values[next];
        float next_advantage = next < batch_size ? samples[next].advantage : 0;
        if (rollout->terminated[i] || rollout->truncated[i]) {
            next_value = rollout->terminated[i] ? 0 : rollout->final_values[i];
            next_advantage = 0;
        }
        const float delta =
            reward_scale * rollout->rewards[i] + gamma * next_value - rollout->values[i];
        samples[i].advantage = delta + gamma * lambda * next_advantage;
        samples[i].value_target = samples[i].advantage + rollout->values[i];
    }
}

/* Returns the fraction of the value targets' variance that the critic predicted. */
static double compute_explained_variance(const evc_ppo *ppo) {
    const evc_ppo_sample *samples = ppo->collector.rollout.dataset.samples;
    moment_sums errors = {}, targets = {};
    for (size_t i = 0; i < ppo->batch_size; i++) {
        add_value(&errors, samples[i].advantage);
        add_value(&targets, samples[i].value_target);
    }
    return 1 - sum_squared_deviations(errors, ppo->batch_size) /
                   sum_squared_deviations(targets, ppo->batch_size);
}

/* The rate falls linearly to zero over `anneal_steps`. If the run continues, it restarts with twice
 * the period (Loshchilov and Hutter, 2017). */
static double get_learning_rate(const evc_ppo *ppo) {
    if (!ppo->options.anneal_lr) {
        return ppo->options.learning_rate;
    }
    int64_t steps = (int64_t)ppo->iteration * (int64_t)ppo->batch_size;
    int64_t period = ppo->anneal_steps;
    for (; steps >= period; period *= 2) {
        steps -= period;
    }
    return ppo->options.learning_rate * (1 - (double)steps / (double)period);
}

/* The inside-out Fisher-Yates shuffle. */
static void shuffle_samples(evc_ppo *ppo, int epoch) {
    evc_stream stream =
        evc_stream_open(ppo->seed, EVC_FOR_PPO_SHUFFLE, ppo->iteration, (uint32_t)epoch);
    evc_stream_words(&stream, ppo->random_words, ppo->batch_size);
    for (uint32_t i = 0; i < ppo->batch_size; i++) {
        const uint32_t other = evc_below(ppo->random_words[i], i + 1);
        ppo->order[i] = ppo->order[other];
        ppo->order[other] = i;
    }
}

/* Returns minibatch `index` of the epoch, with its advantages normalised. */
static evc_ppo_minibatch select_minibatch(const evc_ppo *ppo, size_t index) {
    const evc_ppo_options *options = &ppo->options;
    const evc_ppo_dataset *dataset = &ppo->collector.rollout.dataset;
    const size_t first = ppo->batch_size * index / (size_t)options->minibatches;
    const size_t size = ppo->batch_size * (index + 1) / (size_t)options->minibatches - first;
    moment_sums advantages = {};
    for (size_t i = first; i < first + size; i++) {
        add_value(&advantages, dataset->samples[ppo->order[i]].advantage);
    }
    const double deviation = sqrt(sum_squared_deviations(advantages, size) / (double)(size - 1));
    return (evc_ppo_minibatch){
        .dataset = dataset,
        .indices = ppo->order + first,
        .size = size,
        .advantage_mean = (float)(advantages.sum / (double)size),
        .advantage_scale = (float)(1 / (deviation + 1e-8)),
        .objective = {.clip_range = options->clip_range,
                      .value_coef = options->value_coef,
                      .entropy_coef = options->entropy_coef},
    };
}

/* Takes one step of Adam on the clipped gradient, and adds `weight` times its metrics to `metrics`.
 * Returns false, before the step, if the loss or the gradient is not finite. */
static bool descend_gradient(evc_ppo *ppo, const evc_ppo_minibatch *minibatch, double weight,
                             double *metrics) {
    evc_ppo_gradient *gradient = &ppo->gradient;
    evc_ppo_compute_gradient(gradient, minibatch);
    bool is_finite = isfinite(gradient->norm);
    metrics[EVC_PPO_GRADIENT_NORM] += weight * gradient->norm;
    for (int term = 0; term < EVC_PPO_TERM_COUNT; term++) {
        is_finite &= isfinite(gradient->terms[term]) != 0;
        metrics[term] += weight * gradient->terms[term];
    }
    if (is_finite) {
        const double max_norm = ppo->options.max_grad_norm;
        const double scale = max_norm ? fmin(max_norm / (gradient->norm + 1e-6), 1) : 1;
        evc_ppo_apply_adam(&ppo->adam, gradient, (float)scale, metrics[EVC_PPO_LEARNING_RATE],
                           ppo->parameters);
    }
    return is_finite;
}

/* Optimises the surrogate loss for `epochs` passes. Returns false if it diverges. */
static bool optimize_surrogate(evc_ppo *ppo, double *metrics) {
    const evc_ppo_options *options = &ppo->options;
    const double weight = 1.0 / options->epochs / options->minibatches;
    for (int epoch = 0; epoch < options->epochs; epoch++) {
        shuffle_samples(ppo, epoch);
        for (size_t index = 0; index < (size_t)options->minibatches; index++) {
            const evc_ppo_minibatch minibatch = select_minibatch(ppo, index);
            if (!descend_gradient(ppo, &minibatch, weight, metrics)) {
                return false;
            }
        }
    }
    return true;
}

static void record_observations(evc_ppo *ppo) {
    const float *observations = ppo->collector.rollout.dataset.observations;
    for (size_t i = 0; i < ppo->batch_size; i++) {
        evc_normalizer_add_observation(ppo->observation_statistics,
                                       observations + i * (size_t)ppo->model.network.inputs);
    }
}

evc_status evc_ppo_iterate(evc_ppo *ppo, evc_ppo_report *report) {
    if (ppo->diverged) {
        return evc_fail(EVC_BAD_ORDER, "ppo diverged in iteration %u, and cannot continue",
                        ppo->iteration);
    }
    *report = (evc_ppo_report){.steps = (int64_t)ppo->batch_size};
    if (ppo->normalization) {
        evc_normalizer_write(ppo->observation_statistics, ppo->normalization);
    }
    EVC_TRY(evc_ppo_collect_rollout(&ppo->collector, ppo->iteration));
    EVC_TRY(record_episodes(ppo));

    const double start_time = evc_get_time();
    evc_ppo_estimate_advantages(&ppo->collector.rollout, ppo->options.gamma,
                                ppo->options.gae_lambda, get_reward_scale(ppo));
    report->metrics[EVC_PPO_EXPLAINED_VARIANCE] = compute_explained_variance(ppo);
    report->metrics[EVC_PPO_LEARNING_RATE] = get_learning_rate(ppo);
    ppo->diverged = !optimize_surrogate(ppo, report->metrics);
    if (!ppo->diverged) {
        evc_ppo_export_actor(&ppo->model, ppo->parameters, ppo->genome);
    }
    if (ppo->normalization) {
        record_observations(ppo);
    }
    ppo->iteration++;

    report->actor = (evc_genome_view){.data = ppo->genome, .size = ppo->genome_size};
    report->episode_count = ppo->ended_episodes.count;
    report->episodes = ppo->ended_episodes.items;
    report->seeds = ppo->ended_seeds.items;
    report->update_seconds = evc_get_time() - start_time;
    return EVC_OK;
}
