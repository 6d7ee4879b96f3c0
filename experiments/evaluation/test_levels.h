/* Evaluation on test levels, for evc_player_score and for a run's final test. */
#pragma once

#include <evocade/score.h>

static inline evc_played evc_make_episode_result(uint64_t seed, const evc_episode *episode) {
    return (evc_played){.seed = seed,
                        .score = episode->score,
                        .reward = episode->reward,
                        .steps = episode->steps,
                        .success = episode->success};
}

/* Plays the test levels first_index .. first_index + count - 1. */
evc_status evc_play_test_levels(evc_evaluator *evaluator, const void *genome, size_t size,
                                const char *seed, size_t first_index, size_t count,
                                evc_played *results);
