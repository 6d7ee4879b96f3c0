/* Loads the play screen's levels and records their results. */
#include "viewer/screens/play/screen.h"

static evc_status create_env(evc_play_screen *screen, int level) {
    const evc_game *game = screen->config.game;
    evc_settings options = {};
    evc_env *env = nullptr;
    evc_status status = evc_settings_add(&options, screen->config.options);
    if (status == EVC_OK && level) {
        status = evc_settings_set(&options, "level", evc_game_level(game, level - 1));
    }
    if (status == EVC_OK) {
        status = evc_env_create(game, evc_settings_pairs(&options), &env);
    }
    evc_settings_free(&options);
    EVC_TRY(status);
    evc_env_destroy(screen->owned_env);
    screen->owned_env = env;
    screen->group.env = env;
    return EVC_OK;
}

evc_status evc_play_load_level(evc_play_screen *screen, int level) {
    const evc_play_config *config = &screen->config;
    evc_playback_group *group = &screen->group;
    evc_group_clear(group);
    if (!group->env || level != screen->level) {
        EVC_TRY(create_env(screen, level));
    }
    group->seed = config->fixed_seed ? *config->fixed_seed : evc_seed_next(group->seed);
    screen->level = level;
    screen->controls = (evc_controls){.env = evc_env_get_instance(group->env, group->seed)};
    screen->flash_ticks = 0;
    screen->is_new_best = false;
    EVC_TRY(evc_group_add_action_log(group, nullptr, 0));
    evc_group_get_leader(group)->recording = true;
    if (evc_play_has_opponent(screen)) {
        EVC_TRY(evc_group_add_agent(group, config->opponent.network, config->opponent.genome));
    }
    const evc_score_recorder *recorder = &config->recorder;
    return recorder->get_best_score(recorder->context, group->env, &screen->best_score);
}

/* The ghost may be mid-episode, so the opponent plays the whole level separately. */
static evc_status record_opponent_score(evc_play_screen *screen) {
    const evc_opponent *opponent = &screen->config.opponent;
    const evc_score_recorder *recorder = &screen->config.recorder;
    evc_episode_playback playback;
    evc_status status = evc_playback_record_agent(&playback, opponent->env, screen->group.seed,
                                                  opponent->network, opponent->genome);
    if (status == EVC_OK) {
        status = recorder->record_episode(recorder->context, &playback, &screen->opponent_score);
    }
    evc_playback_free(&playback);
    return status;
}

evc_status evc_play_record_scores(evc_play_screen *screen) {
    const evc_score_recorder *recorder = &screen->config.recorder;
    double score;
    EVC_TRY(
        recorder->record_episode(recorder->context, evc_group_get_leader(&screen->group), &score));
    const bool reached_goal =
        evc_playback_get_result(evc_group_get_leader(&screen->group)) == EVC_RESULT_GOAL;
    screen->is_new_best =
        isnan(screen->best_score) ? score > 0 || reached_goal : score > screen->best_score;
    screen->best_score = fmax(screen->best_score, score);
    screen->session_best_score =
        screen->finished_episode_count ? fmax(screen->session_best_score, score) : score;
    screen->finished_episode_count++;
    if (evc_play_has_opponent(screen)) {
        EVC_TRY(record_opponent_score(screen));
    }
    return recorder->list_scores
               ? recorder->list_scores(recorder->context, screen->group.env, &screen->leaderboard)
               : EVC_OK;
}
