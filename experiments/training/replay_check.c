#include "experiments/training/replay_check.h"

#include <inttypes.h>
#include <math.h>

static constexpr size_t MAX_REPLAYED_EPISODES = 32;

static bool is_same_number(double first, double second) {
    return first == second || (isnan(first) && isnan(second));
}

evc_status evc_check_logged_episodes(const evc_run *run, evc_evaluator *evaluator,
                                     evc_genome_view genome, const evc_played *logged,
                                     size_t count) {
    const evc_played *expected[MAX_REPLAYED_EPISODES];
    uint64_t seeds[MAX_REPLAYED_EPISODES];
    size_t seed_count = 0;
    /* A training episode may have been cut at the horizon, or played by a stochastic policy. */
    for (size_t i = 0; i < count && seed_count < MAX_REPLAYED_EPISODES; i++) {
        if (evc_seed_set(logged[i].seed) != EVC_TRAINING) {
            expected[seed_count] = &logged[i];
            seeds[seed_count++] = logged[i].seed;
        }
    }
    if (!seed_count) {
        return EVC_OK;
    }
    evc_episode episodes[MAX_REPLAYED_EPISODES];
    EVC_TRY(evc_evaluate_genome(evaluator, genome.data, genome.size, seeds, seed_count, episodes));
    for (size_t i = 0; i < seed_count; i++) {
        const evc_episode *actual = &episodes[i];
        if (actual->steps != expected[i]->steps || actual->success != expected[i]->success ||
            !is_same_number(actual->score, expected[i]->score) ||
            !is_same_number(actual->reward, expected[i]->reward)) {
            return evc_fail(EVC_BAD_DATA,
                            "%s has changed since run %" PRId64 ", but its version has not: level "
                            "%" PRIu64 " gave a return of %g in %d steps, and now gives %g in %d",
                            run->game, run->id, seeds[i], expected[i]->reward, expected[i]->steps,
                            actual->reward, actual->steps);
        }
    }
    return EVC_OK;
}

evc_status evc_check_plugin_player(const evc_run *run, const evc_player *player) {
    const evc_game *builtin_game;
    if (evc_game_find(run->game, &builtin_game) == EVC_OK &&
        builtin_game == evc_env_describe(player->env)->game) {
        return EVC_OK;
    }
    evc_evaluator *evaluator;
    EVC_TRY(evc_evaluator_create(player->env, &player->network, nullptr, &evaluator));
    const evc_genome_view genome = {.data = player->genome, .size = player->size};
    evc_status status =
        evc_check_logged_episodes(run, evaluator, genome, player->logged, player->logged_count);
    evc_evaluator_destroy(evaluator);
    return status;
}
