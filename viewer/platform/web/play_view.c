#include "viewer/platform/web/play_view.h"
#include "base/hash.h"
#include "viewer/platform/web/host.h"

#include <inttypes.h>
#include <unistd.h>

constexpr size_t SCORE_KEY_SIZE = 2 * EVC_REPLAY_LABEL_SIZE;

/* Scores are comparable only under the same rules and options. `agent_name` is "" for the user. */
static evc_status format_score_key(const evc_env *env, const char *agent_name,
                                   char key[SCORE_KEY_SIZE]) {
    const evc_game *game = evc_env_describe(env)->game;
    evc_settings changes = {};
    const evc_status status = evc_env_changes(env, &changes);
    uint64_t hash = 0;
    for (evc_pairs pair = evc_settings_pairs(&changes); *pair; pair++) {
        hash += evc_hash_text(0, *pair);
    }
    evc_settings_free(&changes);
    snprintf(key, SCORE_KEY_SIZE, "evocade/best/%s/%d/%" PRIx64 "/%s", game->name, game->version,
             hash, agent_name);
    return status;
}

static evc_status read_score(const evc_env *env, const char *agent_name, double *score) {
    char key[SCORE_KEY_SIZE];
    EVC_TRY(format_score_key(env, agent_name, key));
    *score = evc_host_read_score(key);
    return EVC_OK;
}

static evc_status get_best_score(void *, const evc_env *env, double *score) {
    return read_score(env, "", score);
}

static evc_status record_episode(void *context, const evc_episode_playback *playback,
                                 double *score) {
    const evc_play_view *view = context;
    *score = evc_show_standing(playback->show).score;
    char key[SCORE_KEY_SIZE];
    EVC_TRY(format_score_key(playback->env, playback->agent ? view->opponent.label : "", key));
    evc_host_write_score(key, fmax(*score, evc_host_read_score(key)));
    return EVC_OK;
}

/* The leaderboard has the user and, in a race, the opponent. */
static evc_status list_scores(void *context, const evc_env *env, evc_score_list *list) {
    const evc_play_view *view = context;
    evc_score_row user = {.player = "you", .is_user = true};
    evc_score_row opponent = {.is_agent = true};
    snprintf(opponent.player, sizeof opponent.player, "%s", view->opponent.label);
    EVC_TRY(read_score(env, "", &user.score));
    EVC_TRY(read_score(env, opponent.player, &opponent.score));
    if (!view->opponent_env || isnan(opponent.score)) {
        *list = (evc_score_list){.rows = {user}, .count = 1};
        return EVC_OK;
    }
    const bool user_leads = user.score >= opponent.score;
    *list = (evc_score_list){.rows = {user_leads ? user : opponent, user_leads ? opponent : user},
                             .count = 2};
    return EVC_OK;
}

evc_status evc_play_view_init(evc_play_view *view, const evc_game *game) {
    uint64_t random_bits;
    if (getentropy(&random_bits, sizeof random_bits) != 0) {
        return evc_fail(EVC_SYSTEM, "getentropy failed");
    }
    evc_play_config config = {
        .game = game,
        .options = evc_settings_pairs(&view->options),
        .initial_seed = evc_seed_in(EVC_TEST, random_bits),
        .recorder = {.get_best_score = get_best_score,
                     .record_episode = record_episode,
                     .list_scores = list_scores,
                     .context = view},
        .has_menu = true,
    };
    const evc_bundle *opponent = &view->opponent;
    if (opponent->members.count) {
        EVC_TRY(evc_bundle_create_env(opponent, &view->opponent_env));
        EVC_TRY(evc_network_check(&opponent->network, view->opponent_env));
        const evc_buffer *genome = &opponent->members.items->bytes;
        config.opponent = (evc_opponent){
            .env = view->opponent_env,
            .network = &opponent->network,
            .genome = {.data = genome->items, .size = genome->size},
        };
    }
    return evc_play_screen_create(&config, &view->screen);
}

void evc_play_view_free(evc_play_view *view) {
    evc_play_screen_destroy(view->screen);
    evc_env_destroy(view->opponent_env);
    evc_bundle_free(&view->opponent);
    evc_settings_free(&view->options);
    *view = (evc_play_view){};
}
