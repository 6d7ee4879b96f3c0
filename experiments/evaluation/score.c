#include "agents/rollout/vector/vector.h"
#include "base/array.h"
#include "base/hash.h"
#include "env/core/ranges.h"
#include "experiments/evaluation/test_levels.h"

#include <math.h>

static constexpr size_t BATCH_SIZE = 1 << 16;

typedef EVC_ARRAY(evc_played) result_array;

const char *evc_get_fixed_level(evc_pairs settings) {
    const char *text = evc_pairs_get(settings, "level_text");
    if (!text || !*text) {
        text = evc_pairs_get(settings, "level");
    }
    return text && *text && !evc_is_range(text) ? text : nullptr;
}

static uint64_t hash_seed_text(const char *seed) {
    return seed ? evc_hash_text(1, seed) : 0;
}

uint64_t evc_exam_level(const char *seed, uint32_t index) {
    return evc_seed_pick(EVC_TEST, hash_seed_text(seed), 0, index);
}

evc_status evc_play_test_levels(evc_evaluator *evaluator, const void *genome, size_t size,
                                const char *seed, size_t first_index, size_t count,
                                evc_played *results) {
    if (!count) {
        return EVC_OK;
    }
    uint64_t *seeds = calloc(count, sizeof *seeds);
    evc_episode *episodes = calloc(count, sizeof *episodes);
    evc_status status = seeds && episodes ? EVC_OK : evc_out_of_memory();
    for (size_t i = 0; i < count && !status; i++) {
        seeds[i] = evc_exam_level(seed, first_index + i);
    }
    if (!status) {
        status = evc_evaluate_genome(evaluator, genome, size, seeds, count, episodes);
    }
    for (size_t i = 0; i < count && !status; i++) {
        results[i] = evc_make_episode_result(seeds[i], &episodes[i]);
    }
    free(seeds);
    free(episodes);
    return status;
}

/* Accumulates sums in the mean fields. Squares are taken about `origin`, the first score, to avoid
 * cancellation. */
static void accumulate_results(const evc_played *results, size_t count, double origin,
                               evc_score *sums) {
    for (const evc_played *result = results; result < results + count; result++) {
        sums->mean_score += result->score;
        sums->deviation += (result->score - origin) * (result->score - origin);
        sums->min_score = fmin(sums->min_score, result->score);
        sums->max_score = fmax(sums->max_score, result->score);
        sums->mean_reward += result->reward;
        sums->mean_steps += result->steps;
        sums->success_rate += result->success;
    }
}

static evc_status compute_score(const evc_player *player, const evc_exam *exam,
                                evc_evaluator *evaluator, result_array *batch, evc_score *score) {
    size_t total_count = (size_t)exam->episodes;
    double origin = 0;
    double sample_size = (double)total_count;
    *score = (evc_score){.episodes = exam->episodes, .min_score = INFINITY, .max_score = -INFINITY};
    for (size_t first_index = 0; first_index < total_count; first_index += BATCH_SIZE) {
        size_t count =
            total_count - first_index < BATCH_SIZE ? total_count - first_index : BATCH_SIZE;
        EVC_TRY(EVC_ARRAY_RESIZE(batch, count));
        evc_played *results = batch->items;
        EVC_TRY(evc_play_test_levels(evaluator, player->genome, player->size, exam->seed,
                                     first_index, count, results));
        if (!first_index) {
            origin = results->score;
        }
        accumulate_results(results, count, origin, score);
    }
    score->mean_score /= sample_size;
    double shift = score->mean_score - origin;
    score->deviation =
        sqrt(fmax(score->deviation - sample_size * shift * shift, 0) / fmax(sample_size - 1, 1));
    score->mean_reward /= sample_size;
    score->mean_steps /= sample_size;
    if (player->vector_type) {
        score->success_rate = NAN;
        score->levels = exam->episodes;
        return EVC_OK;
    }
    const evc_env_info *info = evc_env_describe(player->env);
    score->success_rate = info->game->score_only ? NAN : score->success_rate / sample_size;
    score->solved = score->success_rate >= evc_solved_rate(info->game);
    score->levels = evc_get_fixed_level(info->settings) ? 1 : exam->episodes;
    return EVC_OK;
}

evc_status evc_player_score(const evc_player *player, const evc_exam *exam, evc_score *score) {
    if (exam->episodes < 1 || exam->episodes > EVC_MAX_TEST_EPISODES) {
        return evc_fail(EVC_BAD_ARGUMENT, "episodes must be in 1..%d", EVC_MAX_TEST_EPISODES);
    }
    evc_evaluator *evaluator;
    result_array batch = {};
    EVC_TRY(player->vector_type
                ? evc_vector_evaluator_create(player->vector_type, &player->network, &evaluator)
                : evc_evaluator_create(player->env, &player->network, exam->pool, &evaluator));
    evc_evaluator_watch(evaluator, exam->interrupt);
    evc_status status = compute_score(player, exam, evaluator, &batch, score);
    evc_evaluator_destroy(evaluator);
    free(batch.items);
    return status;
}
