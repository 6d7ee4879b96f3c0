/* The commands that the page calls. Each opens a view, and leaves the current one unchanged if it
 * fails. Settings and options are passed as JSON objects. */
#include "agents/network/settings_json.h"
#include "agents/network/stored_env.h"
#include "base/files.h"
#include "viewer/platform/web/event_loop.h"
#include "viewer/platform/web/jobs.h"
#include "viewer/platform/web/play_view.h"
#include "viewer/platform/web/replay_view.h"
#include "viewer/screens/menu/screen.h"

#include <stdio.h>

/* Training continues while another view is displayed. Of the others, at most one exists. */
static evc_replay_view *training_view, *replay_view;
static evc_play_view *play_view;
static evc_menu_screen *menu;

EVC_EXPORT(allocate) void *evc_web_allocate(size_t size) {
    return malloc(size);
}

EVC_EXPORT(release) void evc_web_release(void *memory) {
    free(memory);
}

EVC_EXPORT(get_error) const char *evc_web_get_error() {
    return evc_error();
}

static evc_status parse_settings(const char *json, evc_settings *settings) {
    json_error_t error;
    json_t *object = json_loads(json, 0, &error);
    const evc_status status = evc_settings_from_json(object, settings);
    json_decref(object);
    return status;
}

/* Takes ownership of `json`. */
static evc_status publish_json(const char *name, json_t *json) {
    char *text = json_dumps(json, 0);
    json_decref(json);
    if (!text) {
        return evc_out_of_memory();
    }
    evc_host_publish(name, text);
    free(text);
    return EVC_OK;
}

static void destroy_play_view(evc_play_view *view) {
    if (view) {
        evc_play_view_free(view);
    }
    free(view);
}

static void close_views() {
    destroy_play_view(play_view);
    evc_replay_view_destroy(replay_view);
    evc_menu_screen_destroy(menu);
    play_view = nullptr;
    replay_view = nullptr;
    menu = nullptr;
}

static void publish_quit() {
    evc_host_publish("quit", "");
}

static void switch_screen(evc_screen *screen) {
    close_views();
    evc_set_active_screen(screen, publish_quit);
    evc_host_publish("game", screen->viewport.game->name);
}

static void publish_selection() {
    if (menu->selected_game) {
        evc_host_publish("selection", menu->selected_game->name);
    }
}

EVC_EXPORT(show_menu) evc_status evc_web_show_menu() {
    evc_menu_screen *screen;
    const evc_status status = evc_menu_screen_create(&screen);
    if (status != EVC_OK) {
        evc_menu_screen_destroy(screen);
        return status;
    }
    close_views();
    menu = screen;
    evc_set_active_screen(&menu->base, publish_selection);
    return EVC_OK;
}

/* ---- Descriptions, for the page's form ---- */

EVC_EXPORT(publish_catalog) evc_status evc_web_publish_catalog() {
    json_t *games = json_array(), *methods = json_array();
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        json_array_append_new(
            games, json_pack("{ss sb}", "name", game->name, "hasDifficulty", game->has_difficulty));
    }
    for (int i = 0; evc_learner_at(i); i++) {
        const evc_method_info *method = evc_learner_at(i);
        json_array_append_new(
            methods, json_pack("{ss ss}", "name", method->name, "summary", method->summary));
    }
    return publish_json("catalog", json_pack("{so so si}", "games", games, "methods", methods,
                                             "maxGenomeSize", EVC_MAX_GENOME_FILE));
}

static evc_status read_training_request(const char *game_name, const char *options,
                                        const char *settings, evc_bundle *bundle) {
    snprintf(bundle->game, sizeof bundle->game, "%s", game_name);
    EVC_TRY(parse_settings(options, &bundle->training_options));
    return parse_settings(settings, &bundle->training_settings);
}

/* Omits the settings that have no effect on the run's method. */
static evc_status publish_planned_settings(const evc_bundle *bundle, evc_run *run) {
    EVC_TRY(evc_plan_bundled_run(bundle, run));
    evc_settings settings = {};
    json_t *json = nullptr;
    evc_status status = evc_get_effective_settings(run, &settings);
    if (status == EVC_OK) {
        status = evc_pairs_to_json(evc_settings_pairs(&settings), &json);
    }
    evc_settings_free(&settings);
    EVC_TRY(status);
    return publish_json("defaults", json);
}

EVC_EXPORT(publish_defaults)
evc_status evc_web_publish_defaults(const char *game_name, const char *settings) {
    evc_bundle bundle = {};
    evc_run run = {};
    evc_status status = read_training_request(game_name, "{}", settings, &bundle);
    if (status == EVC_OK) {
        status = publish_planned_settings(&bundle, &run);
    }
    evc_run_free(&run);
    evc_bundle_free(&bundle);
    return status;
}

/* ---- Agents ---- */

static evc_status read_genome_file(const char *name, char *text, size_t size, evc_bundle *bundle) {
    evc_player player;
    EVC_TRY(evc_decode_text(text, size, name, EVC_MAX_GENOME_FILE));
    EVC_TRY(evc_player_parse(text, name, nullptr, &player));
    const evc_status status = evc_bundle_player(&player, bundle);
    evc_player_free(&player);
    return status;
}

static evc_status override_options(evc_bundle *bundle, const char *options) {
    evc_settings overrides = {};
    evc_env *env = nullptr, *variant = nullptr;
    evc_status status = parse_settings(options, &overrides);
    if (status == EVC_OK && overrides.count) {
        status = evc_bundle_create_env(bundle, &env);
    }
    if (env) {
        status = evc_create_env_variant(env, evc_settings_pairs(&overrides), &variant);
    }
    if (variant) {
        status = evc_bundle_set_env(bundle, variant);
    }
    evc_env_destroy(variant);
    evc_env_destroy(env);
    evc_settings_free(&overrides);
    return status;
}

/* `bytes`, which has a terminator, is the genome file `file_name` or, if that is null, a bundle. */
static evc_status load_replay(const char *options, const char *file_name, char *bytes, size_t size,
                              evc_bundle *bundle) {
    *bundle = (evc_bundle){};
    EVC_TRY(file_name ? read_genome_file(file_name, bytes, size, bundle)
                      : evc_bundle_load(bundle, bytes, size));
    return override_options(bundle, options);
}

/* Takes ownership of `view`, and shows it if `status` is EVC_OK. */
static evc_status show_play_view(evc_play_view *view, const evc_game *game, evc_status status) {
    if (status == EVC_OK) {
        status = evc_play_view_init(view, game);
    }
    if (status != EVC_OK) {
        destroy_play_view(view);
        return status;
    }
    switch_screen(&view->screen->base);
    play_view = view;
    return EVC_OK;
}

EVC_EXPORT(play_game) evc_status evc_web_play_game(const char *options, const char *game_name) {
    const evc_game *game;
    EVC_TRY(evc_game_find(game_name, &game));
    evc_play_view *view = calloc(1, sizeof *view);
    return view ? show_play_view(view, game, parse_settings(options, &view->options))
                : evc_out_of_memory();
}

EVC_EXPORT(race_agent)
evc_status evc_web_race_agent(const char *options, const char *file_name, char *bytes,
                              size_t size) {
    evc_play_view *view = calloc(1, sizeof *view);
    if (!view) {
        return evc_out_of_memory();
    }
    return show_play_view(view, nullptr,
                          load_replay(options, file_name, bytes, size, &view->opponent));
}

EVC_EXPORT(watch_replay)
evc_status evc_web_watch_replay(const char *options, const char *file_name, char *bytes,
                                size_t size) {
    evc_bundle bundle;
    evc_status status = load_replay(options, file_name, bytes, size, &bundle);
    evc_replay_view *view = nullptr;
    if (status == EVC_OK) {
        status = evc_replay_view_create(&bundle, &view);
    }
    evc_bundle_free(&bundle);
    if (status != EVC_OK) {
        evc_replay_view_destroy(view);
        return status;
    }
    switch_screen(&view->screen->base);
    replay_view = view;
    return EVC_OK;
}

/* ---- Training ---- */

EVC_EXPORT(show_training) evc_status evc_web_show_training() {
    if (!training_view) {
        return evc_fail(EVC_BAD_ORDER, "no run has been started");
    }
    switch_screen(&training_view->screen->base);
    return EVC_OK;
}

/* `settings` must include the seed. */
EVC_EXPORT(start_training)
evc_status evc_web_start_training(const char *game_name, const char *options, const char *settings,
                                  const char *label) {
    evc_bundle bundle = {};
    evc_replay_view *view = nullptr;
    snprintf(bundle.label, sizeof bundle.label, "%s", label);
    evc_status status = read_training_request(game_name, options, settings, &bundle);
    if (status == EVC_OK) {
        status = evc_training_view_create(&bundle, &view);
    }
    evc_bundle_free(&bundle);
    if (status != EVC_OK) {
        evc_replay_view_destroy(view);
        return status;
    }
    evc_host_cancel_job(EVC_JOB_POPULATION);
    evc_replay_view_destroy(training_view);
    training_view = view;
    return evc_web_show_training();
}

EVC_EXPORT(stop_training) evc_status evc_web_stop_training() {
    const bool is_training = training_view && training_view->is_training;
    return is_training ? evc_training_view_stop(training_view) : EVC_OK;
}

/* A page either trains or shows one bundled run, so only one view starts jobs. */
static evc_replay_view *get_job_owner() {
    return training_view ? training_view : replay_view;
}

EVC_EXPORT(accept_result)
evc_status evc_web_accept_result(evc_job_kind kind, const void *bytes, size_t size) {
    evc_bundle result;
    evc_status status = evc_bundle_load(&result, bytes, size);
    if (status == EVC_OK) {
        status = evc_replay_view_accept_result(get_job_owner(), kind, &result);
    }
    evc_bundle_free(&result);
    return status;
}

/* `error` is null if the job succeeded. */
EVC_EXPORT(finish_job) evc_status evc_web_finish_job(evc_job_kind kind, const char *error) {
    evc_replay_view_finish_job(get_job_owner(), kind, error);
    if (kind == EVC_JOB_TRAINING) {
        evc_host_publish("finished", error ? error : "");
    }
    return EVC_OK;
}
