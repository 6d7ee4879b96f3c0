#include "viewer/app/play.h"
#include "base/clock.h"
#include "base/hash.h"
#include "viewer/platform/sdl/event_loop.h"
#include "viewer/screens/menu/screen.h"

#include <string.h>

static evc_status add_leaderboard_entry(evc_store *store, const evc_episode_playback *playback,
                                        const char *player_name, evc_entry *entry) {
    *entry = (evc_entry){
        .agent = playback->agent,
        .seed = evc_show_standing(playback->show).seed,
        .actions = playback->action_log.items,
        .steps = playback->action_count,
    };
    snprintf(entry->player, sizeof entry->player, "%s", player_name);
    evc_status status = evc_leaderboard_add(store, playback->env, entry);
    entry->actions = nullptr;
    return status;
}

static evc_status get_best_score(void *context, const evc_env *env, double *score) {
    const evc_play_request *request = context;
    evc_entry best_entry;
    size_t entry_count;
    EVC_TRY(evc_leaderboard_top(request->store, env, EVC_PEOPLE, &best_entry, 1, &entry_count));
    *score = entry_count ? best_entry.score : NAN;
    return EVC_OK;
}

static evc_status record_episode(void *context, const evc_episode_playback *playback,
                                 double *score) {
    const evc_play_request *request = context;
    const char *player_name = playback->agent ? request->against->label : request->name;
    evc_entry entry;
    EVC_TRY(add_leaderboard_entry(request->store, playback, player_name, &entry));
    *score = entry.score;
    return EVC_OK;
}

static evc_status list_scores(void *context, const evc_env *env, evc_score_list *list) {
    const evc_play_request *request = context;
    evc_entry entries[EVC_MAX_SCORE_ROWS];
    EVC_TRY(evc_leaderboard_top(request->store, env, EVC_EACH_PLAYER, entries, EVC_MAX_SCORE_ROWS,
                                &list->count));
    for (size_t i = 0; i < list->count; i++) {
        const evc_entry *entry = &entries[i];
        list->rows[i] =
            (evc_score_row){.score = entry->score,
                            .is_agent = entry->agent,
                            .is_user = !entry->agent && !strcmp(entry->player, request->name)};
        static_assert(sizeof list->rows[i].player >= sizeof entry->player);
        memcpy(list->rows[i].player, entry->player, sizeof entry->player);
    }
    return EVC_OK;
}

evc_play_config evc_make_play_config(evc_play_request *request) {
    evc_play_config config = {
        .game = request->game,
        .options = request->options,
        .fixed_seed = request->seed,
        .initial_seed = evc_seed_in(EVC_TEST, evc_mix_bits((uint64_t)(evc_get_time() * 1e9))),
        .recorder = {.get_best_score = get_best_score,
                     .record_episode = record_episode,
                     .list_scores = list_scores,
                     .context = request},
        .muted = request->muted,
    };
    const evc_player *opponent = request->against;
    if (opponent) {
        config.opponent = (evc_opponent){
            .env = opponent->env,
            .network = &opponent->network,
            .genome = {.data = opponent->genome, .size = opponent->size},
        };
    }
    return config;
}

evc_status evc_play_window(const evc_game *game, evc_window **window) {
    return game ? evc_window_open("Evocade", game->width, game->height + EVC_PLAY_FOOTER_HEIGHT,
                                  window)
                : evc_window_open("Evocade", EVC_MENU_WIDTH, EVC_MENU_HEIGHT, window);
}

/* If `menu_requested` is not null, the game was selected on the menu, and can return to it. */
static evc_status run_play_screen(evc_play_request *request, evc_window *window,
                                  evc_play_summary *summary, bool *menu_requested) {
    evc_play_config config = evc_make_play_config(request);
    config.has_menu = menu_requested;
    evc_play_screen *screen;
    evc_status status = evc_play_screen_create(&config, &screen);
    if (status == EVC_OK && menu_requested) {
        evc_fit_window_to_screen(window, &screen->base);
    }
    if (status == EVC_OK) {
        status = evc_run_event_loop(&screen->base, window, request->interrupt);
        summary->games += screen->finished_episode_count;
        summary->best = menu_requested ? NAN : screen->session_best_score;
        request->muted = screen->base.muted;
    }
    if (menu_requested) {
        *menu_requested = status == EVC_OK && screen->menu_requested;
    }
    evc_play_screen_destroy(screen);
    return status;
}

static evc_status run_menu(evc_menu_screen *menu, evc_play_request *request, evc_window *window,
                           evc_play_summary *summary) {
    for (bool menu_requested = true; menu_requested;) {
        menu->selected_game = nullptr;
        menu->base.quit_requested = false;
        menu->base.muted = request->muted;
        evc_fit_window_to_screen(window, &menu->base);
        EVC_TRY(evc_run_event_loop(&menu->base, window, request->interrupt));
        if (!menu->selected_game) {
            break;
        }
        request->game = menu->selected_game;
        request->muted = menu->base.muted;
        EVC_TRY(run_play_screen(request, window, summary, &menu_requested));
    }
    return EVC_OK;
}

evc_status evc_play(const evc_play_request *request, evc_window *window,
                    evc_play_summary *summary) {
    evc_play_request request_copy = *request;
    *summary = (evc_play_summary){};
    if (request->game || request->against) {
        return run_play_screen(&request_copy, window, summary, nullptr);
    }
    evc_menu_screen *menu;
    evc_status status = evc_menu_screen_create(&menu);
    if (status == EVC_OK) {
        status = run_menu(menu, &request_copy, window, summary);
    }
    evc_menu_screen_destroy(menu);
    return status;
}

evc_status evc_contender_open(const char *database_path, const evc_game *game,
                              const char *agent_name, evc_pairs options, evc_player *player) {
    evc_source source = {.db = database_path, .which = agent_name, .game = game};
    if (!strcmp(agent_name, "champion")) {
        source = (evc_source){.champion = game->name};
    }
    EVC_TRY(evc_player_open(&source, player));
    evc_status status = evc_player_set(player, options);
    if (status != EVC_OK) {
        evc_player_free(player);
    }
    return status;
}

evc_status evc_enter_agent(evc_store *store, const evc_player *player, uint64_t seed,
                           evc_entry *entry) {
    evc_genome_view genome = {.data = player->genome, .size = player->size};
    evc_episode_playback playback;
    evc_status status =
        evc_playback_record_agent(&playback, player->env, seed, &player->network, genome);
    if (status == EVC_OK) {
        status = add_leaderboard_entry(store, &playback, player->label, entry);
    }
    evc_playback_free(&playback);
    return status;
}
