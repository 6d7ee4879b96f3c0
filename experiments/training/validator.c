#include "experiments/training/validator.h"
#include "env/core/env.h"
#include "experiments/evaluation/test_levels.h"
#include "experiments/training/certification.h"
#include "experiments/training/schedule.h"

static constexpr int SELECTION_LEVELS = 256;
static constexpr int LEVELS_PER_STRATUM = 4;
static constexpr int FIRST_CERTIFICATION_ROUND = 16;
static constexpr int MAX_REQUEST_EPISODES = 512;
/* Certification's seed indices start here, past those of any measurement. */
static constexpr uint32_t FIRST_CERTIFICATION_INDEX = 1 << 20;
/* A run longer than this makes many more certification attempts, so it gets a stricter bound. */
static constexpr int LATE_GENERATION = 500;
/* A failed certification is followed by this multiple of its cost in training steps. */
static constexpr int TRAINING_COST_RATIO = 3;
/* A policy whose training success is within this of the solved rate may be certified. */
static constexpr double SUCCESS_MARGIN = 0.15;

/* A sequence of levels, and the totals of one policy on its first `episode_count`. */
typedef struct level_sample {
    bool in_pool;
    bool is_stratified;          /* over the task's option ranges, if it has any */
    uint32_t round, first_index; /* for evc_seed_pick */
    int episode_count, failure_count;
    double score_sum, fitness_sum;
    int64_t steps;
    int64_t cost_steps; /* `steps` plus idle lanes and logging */
} level_sample;

void evc_validator_free(evc_validator *validator) {
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        evc_buffer_free(&validator->genomes[slot]);
    }
}

/* Each combination of ranged options costs a game step of its own, whatever its number of lanes. So
 * a measurement takes evenly spaced combinations from a random start, and several levels of each.
 * Its mean stays unbiased. */
static uint64_t get_stratified_seed(const evc_validator *validator, const level_sample *sample,
                                    uint32_t index) {
    const evc_env *env = validator->task->env;
    const uint64_t instance_count = (uint64_t)evc_env_describe(env)->instance_count;
    const uint64_t stratum_count =
        ((uint64_t)validator->level_count + LEVELS_PER_STRATUM - 1) / LEVELS_PER_STRATUM;
    const uint64_t start =
        evc_seed_pick(EVC_VALIDATION, ~validator->seed, sample->round, 0) % instance_count;
    const uint64_t instance_index =
        (start + index / LEVELS_PER_STRATUM * instance_count / stratum_count) % instance_count;
    uint64_t seed = evc_seed_pick(EVC_VALIDATION, validator->seed, sample->round, index);
    while ((uint64_t)evc_get_instance_index(env, seed) != instance_index) {
        seed = evc_seed_in(EVC_VALIDATION, seed + 1);
    }
    return seed;
}

/* A pool sample is a run of consecutive levels from a random start. */
static uint64_t get_sample_seed(const evc_validator *validator, const level_sample *sample,
                                uint32_t index) {
    if (sample->is_stratified) {
        return get_stratified_seed(validator, sample, index);
    }
    if (!sample->in_pool) {
        return evc_seed_pick(EVC_VALIDATION, validator->seed, sample->round,
                             sample->first_index + index);
    }
    const uint64_t start =
        evc_seed_pick(EVC_TRAINING, ~validator->seed, sample->round, sample->first_index);
    return evc_get_pool_seed(validator->seed, validator->pool_size, start + index);
}

static int limit_to_pool(const evc_validator *validator, int level_count) {
    const int pool_size = validator->pool_size;
    return pool_size && pool_size < level_count ? pool_size : level_count;
}

/* `log` may be null. */
static evc_status play_levels(const evc_validator *validator, evc_genome_view policy, int count,
                              level_sample *sample, evc_played_array *log) {
    uint64_t seeds[MAX_REQUEST_EPISODES];
    evc_episode episodes[MAX_REQUEST_EPISODES];
    for (int i = 0; i < count; i++) {
        seeds[i] = get_sample_seed(validator, sample, (uint32_t)(sample->episode_count + i));
    }
    const evc_trial request = {
        .members = evc_sole_member(policy.data, policy.size),
        .seeds = seeds,
        .seed_count = (size_t)count,
        .variable = validator->fitness.variable,
    };
    EVC_TRY(evc_evaluate(validator->evaluator, &request, episodes));
    const size_t first_logged = log ? log->count : 0;
    if (log) {
        EVC_TRY(EVC_ARRAY_RESIZE(log, first_logged + (size_t)count));
    }
    int64_t steps = 0;
    int64_t max_episode_steps = 0;
    for (int i = 0; i < count; i++) {
        const evc_episode *episode = &episodes[i];
        steps += episode->steps;
        if (episode->steps > max_episode_steps) {
            max_episode_steps = episode->steps;
        }
        sample->failure_count += !episode->success;
        sample->score_sum += episode->score;
        sample->fitness_sum += evc_get_episode_fitness(validator->fitness, episode);
        if (log) {
            log->items[first_logged + (size_t)i] = evc_make_episode_result(seeds[i], episode);
        }
    }
    /* Lanes that wait for the longest episode take as much time as live ones. */
    const int64_t lane_steps = FIRST_CERTIFICATION_ROUND * max_episode_steps;
    sample->episode_count += count;
    sample->steps += steps;
    sample->cost_steps += steps > lane_steps ? steps : lane_steps;
    sample->cost_steps += (int64_t)EVC_EPISODE_COST_STEPS * count;
    return EVC_OK;
}

static evc_status extend_sample(const evc_validator *validator, evc_genome_view policy,
                                int total_count, level_sample *sample, evc_played_array *log) {
    while (sample->episode_count < total_count) {
        const int remaining = total_count - sample->episode_count;
        const int count = remaining < MAX_REQUEST_EPISODES ? remaining : MAX_REQUEST_EPISODES;
        EVC_TRY(play_levels(validator, policy, count, sample, log));
    }
    return EVC_OK;
}

static evc_candidate summarize_sample(const evc_validator *validator, const level_sample *sample,
                                      int64_t generation) {
    const double count = sample->episode_count;
    return (evc_candidate){
        .generation = generation,
        .success =
            evc_filter_success_rate(validator->task, (count - sample->failure_count) / count),
        .fitness = sample->fitness_sum / count,
        .validation_score = sample->in_pool ? NAN : sample->score_sum / count,
    };
}

/* An empty slot ranks last, then a NaN fitness. The later generation wins a tie. */
static bool is_better(const evc_candidate *first, const evc_candidate *second) {
    if (!first->generation || !second->generation) {
        return first->generation > second->generation;
    }
    if (islessgreater(first->success, second->success)) {
        return first->success > second->success;
    }
    if (islessgreater(first->fitness, second->fitness)) {
        return first->fitness > second->fitness;
    }
    if (!isnan(first->fitness) != !isnan(second->fitness)) {
        return !isnan(first->fitness);
    }
    return first->generation > second->generation;
}

int evc_find_best_slot(const evc_validator *validator) {
    const evc_candidate *candidates = validator->state.candidates;
    int best_slot = 0;
    for (int slot = 1; slot < EVC_CANDIDATE_SLOTS; slot++) {
        if (is_better(&candidates[slot], &candidates[best_slot])) {
            best_slot = slot;
        }
    }
    return best_slot;
}

static int find_worst_measured_slot(const evc_validator *validator) {
    const evc_candidate *candidates = validator->state.candidates;
    int worst_slot = 1;
    for (int slot = 2; slot < EVC_CANDIDATE_SLOTS; slot++) {
        if (is_better(&candidates[worst_slot], &candidates[slot])) {
            worst_slot = slot;
        }
    }
    return worst_slot;
}

/* ---- Measurement ---- */

static bool is_measurement_due(const evc_validator *validator, const evc_generation *row,
                               int64_t previous_training_steps) {
    const double max_cost = evc_get_max_cost(validator->task, validator->level_count);
    return row->generation == 1 || evc_get_schedule_interval(row->training_steps, max_cost) !=
                                       evc_get_schedule_interval(previous_training_steps, max_cost);
}

static evc_status run_measurement(const evc_validator *validator, evc_genome_view policy,
                                  int64_t generation, evc_validation *validation) {
    const evc_env *env = validator->task->env;
    level_sample sample = {.is_stratified = env && evc_env_describe(env)->instance_count,
                           .round = (uint32_t)generation};
    EVC_TRY(
        extend_sample(validator, policy, validator->level_count, &sample, &validation->episodes));
    validation->steps += sample.steps;
    validation->result = summarize_sample(validator, &sample, generation);
    validation->score = validation->result.validation_score;
    validation->success = validation->result.success;
    return EVC_OK;
}

evc_status evc_measure_policy(const evc_validator *validator, evc_genome_view policy,
                              evc_generation *row) {
    evc_validation validation = {};
    evc_status status = run_measurement(validator, policy, row->generation, &validation);
    free(validation.episodes.items);
    EVC_TRY(status);
    row->validation_score = validation.score;
    row->validation_success = validation.success;
    return EVC_OK;
}

static void set_result(const evc_validator *validator, const level_sample *sample,
                       evc_validation *validation) {
    validation->result = summarize_sample(validator, sample, sample->round);
    if (sample->in_pool) {
        validation->result.validation_score = validation->score;
    }
}

/* Replaces the measurement's result, so that no level outside the pool ranks the policy. */
static evc_status rank_on_pool(const evc_validator *validator, evc_genome_view policy,
                               int64_t generation, evc_validation *validation) {
    level_sample sample = {.in_pool = true, .round = (uint32_t)generation};
    EVC_TRY(extend_sample(validator, policy, limit_to_pool(validator, validator->level_count),
                          &sample, &validation->episodes));
    validation->steps += sample.steps;
    set_result(validator, &sample, validation);
    return EVC_OK;
}

/* ---- Certification ---- */

static bool is_certification_due(const evc_validator *validator, const evc_generation *row,
                                 const evc_validation *validation) {
    const evc_task_info *task = validator->task;
    if (!evc_task_has_success(task) || evc_get_certified_generation(validator) ||
        row->training_steps < validator->state.next_certification_steps) {
        return false;
    }
    if (validation->result.generation) {
        return validation->result.success >= task->solved_rate;
    }
    return row->success >= task->solved_rate - SUCCESS_MARGIN;
}

/* Plays in doubling rounds, and stops once the policy fails too often. */
static evc_status attempt_certification(const evc_validator *validator, evc_genome_view policy,
                                        int64_t generation, evc_validation *validation) {
    const double solved_rate = validator->task->solved_rate;
    const int attempt_count = generation > LATE_GENERATION ? 1000 : 10;
    const int level_count =
        limit_to_pool(validator, evc_count_certification_levels(solved_rate, attempt_count));
    /* Playing a whole pool gives its exact success rate, which needs no confidence bound. */
    const int max_failures =
        level_count == validator->pool_size
            ? (int)((1 - solved_rate) * level_count + 1e-9)
            : evc_compute_max_failures(solved_rate, level_count, attempt_count);
    level_sample sample = {.in_pool = validator->pool_size > 0,
                           .round = (uint32_t)generation,
                           .first_index = FIRST_CERTIFICATION_INDEX};
    bool is_passing = true;
    for (int size = FIRST_CERTIFICATION_ROUND; is_passing && sample.episode_count < level_count;
         size *= 2) {
        const int count = size < level_count ? size : level_count;
        EVC_TRY(extend_sample(validator, policy, count, &sample, &validation->episodes));
        is_passing = sample.failure_count <= (max_failures * count + level_count / 2) / level_count;
    }
    validation->steps += sample.steps;
    validation->certification_cost = sample.cost_steps;
    validation->certified = is_passing;
    if (is_passing) {
        set_result(validator, &sample, validation);
    }
    return EVC_OK;
}

evc_status evc_validate_policy(const evc_validator *validator, const evc_generation *row,
                               int64_t previous_training_steps, evc_genome_view policy,
                               evc_validation *validation) {
    *validation = (evc_validation){.episodes = validation->episodes, .score = NAN, .success = NAN};
    validation->episodes.count = 0;
    if (is_measurement_due(validator, row, previous_training_steps)) {
        EVC_TRY(run_measurement(validator, policy, row->generation, validation));
        if (validator->pool_size) {
            EVC_TRY(rank_on_pool(validator, policy, row->generation, validation));
        }
    }
    if (is_certification_due(validator, row, validation)) {
        EVC_TRY(attempt_certification(validator, policy, row->generation, validation));
    }
    const evc_candidate *worst = &validator->state.candidates[find_worst_measured_slot(validator)];
    validation->is_candidate = validation->certified || is_better(&validation->result, worst);
    return EVC_OK;
}

evc_status evc_accept_validation(evc_validator *validator, const evc_validation *validation,
                                 evc_genome_view policy, evc_generation *row) {
    evc_validator_state *state = &validator->state;
    row->steps += validation->steps;
    row->validation_score = validation->score;
    row->validation_success = validation->success;
    if (validation->certification_cost) {
        state->next_certification_steps =
            row->training_steps + TRAINING_COST_RATIO * validation->certification_cost;
    }
    if (!validation->is_candidate) {
        return EVC_OK;
    }
    const int slot = validation->certified ? 0 : find_worst_measured_slot(validator);
    EVC_TRY(evc_buffer_assign(&validator->genomes[slot], policy.data, policy.size));
    if (validation->certified) {
        /* This discards the earlier candidates, whose small samples could outrank it by chance. */
        *state = (evc_validator_state){.certified_steps = row->steps,
                                       .certified_training_steps = row->training_steps};
    }
    state->candidates[slot] = validation->result;
    return EVC_OK;
}

/* ---- Selection ---- */

/* Selection's levels are sampling round 0, which no generation uses. */
static evc_status score_finalist(const evc_validator *validator, bool in_pool, int64_t generation,
                                 evc_genome_view genome, evc_candidate *result) {
    level_sample sample = {.in_pool = in_pool};
    const int count = in_pool ? limit_to_pool(validator, SELECTION_LEVELS) : SELECTION_LEVELS;
    EVC_TRY(extend_sample(validator, genome, count, &sample, nullptr));
    *result = summarize_sample(validator, &sample, generation);
    return EVC_OK;
}

static evc_status compare_finalists(const evc_validator *validator, int64_t last_generation,
                                    evc_candidate *champion, evc_genome_view *genome) {
    const bool in_pool = validator->pool_size > 0;
    EVC_TRY(score_finalist(validator, in_pool, last_generation, *genome, champion));
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        const int64_t generation = validator->state.candidates[slot].generation;
        if (!generation || generation == last_generation) {
            continue;
        }
        const evc_genome_view finalist = evc_view_genome_buffer(&validator->genomes[slot]);
        evc_candidate result;
        EVC_TRY(score_finalist(validator, in_pool, generation, finalist, &result));
        if (is_better(&result, champion)) {
            *champion = result;
            *genome = finalist;
        }
    }
    return EVC_OK;
}

evc_status evc_select_champion(const evc_validator *validator, int64_t last_generation,
                               evc_genome_view last_policy, evc_candidate *champion,
                               evc_genome_view *genome) {
    *genome = last_policy;
    if (evc_get_certified_generation(validator) == last_generation) {
        *champion = validator->state.candidates[0];
    } else {
        EVC_TRY(compare_finalists(validator, last_generation, champion, genome));
    }
    return validator->pool_size
               ? score_finalist(validator, false, champion->generation, *genome, champion)
               : EVC_OK;
}
