/* The play screen's state machine. */
#include "viewer/screens/play/screen.h"
#include "viewer/playback/bindings.h"

#include <stdlib.h>

constexpr double FLASH_SECONDS = 0.25;
/* A late press that was meant for the lost episode must not start the next one. */
constexpr double RESTART_DELAY_SECONDS = 0.6;

static void enter_state(evc_play_screen *screen, evc_play_state state) {
    screen->state = state;
    screen->state_start_tick = screen->tick_count;
    evc_controls_release_all(&screen->controls);
}

/* An aimed game waits for each shot, so it needs no start dialog. */
static evc_status start_level(evc_play_screen *screen, int level) {
    enter_state(screen, evc_game_is_aimed(screen->config.game) ? EVC_PLAY_RUNNING : EVC_PLAY_READY);
    return evc_play_load_level(screen, level);
}

static evc_status open_menu(evc_play_screen *screen) {
    screen->campaign_score = 0;
    enter_state(screen, EVC_PLAY_MENU);
    return evc_play_load_level(screen, 0);
}

static evc_status start_next_episode(evc_play_screen *screen) {
    if (evc_play_is_campaign_won(screen)) {
        return open_menu(screen);
    }
    evc_standing standing = evc_play_get_standing(screen);
    if (!screen->level || !standing.success) {
        return start_level(screen, screen->level);
    }
    screen->campaign_score += (int)standing.score;
    return start_level(screen, screen->level + 1);
}

static bool has_episode_ended(const evc_play_screen *screen) {
    return evc_group_get_leader(&screen->group)->end_frame;
}

static evc_status advance_game(evc_play_screen *screen) {
    const evc_game *game = screen->config.game;
    evc_episode_playback *user = evc_group_get_leader(&screen->group);
    bool had_ended = has_episode_ended(screen);
    int32_t events = 0;
    EVC_TRY(evc_controls_tick_playback(&screen->controls, user, &events));
    screen->base.pending_sounds |= events;
    bool aimed = evc_game_is_aimed(game);
    /* A hit that does not end the episode can recur every second, too often for a flash. */
    if (events & EVC_EVENT_HIT && !aimed && !had_ended && has_episode_ended(screen)) {
        screen->flash_ticks = (int)(FLASH_SECONDS * game->ticks_per_second);
    }
    /* The opponent fires only after the user does, so that it does not reveal the solution. */
    if (aimed && evc_play_has_opponent(screen)) {
        screen->group.episodes[1].action_limit = user->action_count;
    }
    EVC_TRY(evc_group_sync_ghosts(&screen->group, INT64_MAX));
    if (has_episode_ended(screen) && !had_ended) {
        EVC_TRY(evc_play_record_scores(screen));
    }
    if (screen->state != EVC_PLAY_OVER && evc_show_phase(user->show) == EVC_SHOW_OVER) {
        enter_state(screen, EVC_PLAY_OVER);
    }
    return EVC_OK;
}

static evc_status tick_screen(evc_screen *base) {
    evc_play_screen *screen = (evc_play_screen *)base;
    screen->tick_count++;
    if (screen->flash_ticks > 0) {
        screen->flash_ticks--;
    }
    bool advances = screen->state == EVC_PLAY_RUNNING || screen->state == EVC_PLAY_OVER;
    return advances ? advance_game(screen) : EVC_OK;
}

static double get_tick_rate(const evc_screen *base) {
    const evc_play_screen *screen = (const evc_play_screen *)base;
    return screen->state == EVC_PLAY_PAUSED ? 0 : screen->config.game->ticks_per_second;
}

static void pause_game(evc_play_screen *screen) {
    if (screen->state == EVC_PLAY_RUNNING && !has_episode_ended(screen)) {
        enter_state(screen, EVC_PLAY_PAUSED);
    }
}

static evc_status handle_menu_key(evc_play_screen *screen, int key) {
    if (key == ' ' || key == '\r') {
        return start_level(screen, 1);
    }
    if (key == 'r') {
        return start_level(screen, 0);
    }
    int level = key >= '1' && key <= '9' ? key - '0' : key - EVC_KEY_LEVEL;
    return level >= 0 && level <= screen->level_count ? start_level(screen, level) : EVC_OK;
}

/* Handles a press that is not a shortcut. */
static evc_status handle_game_press(evc_play_screen *screen, const evc_input *input) {
    bool confirms = input->key == ' ' || input->key == '\r' || input->kind == EVC_POINTER_PRESSED;
    bool is_control = evc_controls_handle_input(&screen->controls, input);
    if (confirms || is_control) {
        screen->state = EVC_PLAY_RUNNING;
    }
    return EVC_OK;
}

static evc_status handle_press(evc_play_screen *screen, const evc_input *input) {
    if (input->key == EVC_KEY_ESCAPE) {
        if (screen->level_count && screen->state != EVC_PLAY_MENU) {
            return open_menu(screen);
        }
        screen->menu_requested = screen->config.has_menu;
        screen->base.quit_requested = true;
        return EVC_OK;
    }
    if (screen->state == EVC_PLAY_OVER && input->key != 'r') {
        const bool may_restart = evc_play_get_state_seconds(screen) >= RESTART_DELAY_SECONDS;
        return may_restart ? start_next_episode(screen) : EVC_OK;
    }
    if (screen->state == EVC_PLAY_MENU) {
        return handle_menu_key(screen, input->key);
    }
    switch (input->key) {
    case 'r':
        if (screen->state == EVC_PLAY_RUNNING && has_episode_ended(screen)) {
            return EVC_OK;
        }
        return start_level(screen, screen->level);
    case 'b':
        screen->base.viewport.layers ^= EVC_DEBUG_LAYERS;
        return EVC_OK;
    case 'p':
        if (screen->state == EVC_PLAY_PAUSED) {
            enter_state(screen, EVC_PLAY_RUNNING);
        } else {
            pause_game(screen);
        }
        return EVC_OK;
    default:
        return handle_game_press(screen, input);
    }
}

static evc_status handle_input(evc_screen *base, const evc_input *input) {
    evc_play_screen *screen = (evc_play_screen *)base;
    if (evc_input_is_press(input)) {
        return handle_press(screen, input);
    }
    if (input->kind == EVC_FOCUS_LOST) {
        pause_game(screen);
    }
    evc_controls_handle_input(&screen->controls, input);
    return EVC_OK;
}

static int count_campaign_levels(const evc_play_config *config) {
    if (!evc_game_is_aimed(config->game) || config->fixed_seed || config->opponent.env ||
        evc_pairs_get(config->options, "level")) {
        return 0;
    }
    int level_count = 0;
    while (evc_game_level(config->game, level_count)) {
        level_count++;
    }
    return level_count;
}

static const evc_key_help key_help[] = {
    {.keys = "P", .description = "pause"},
    {.keys = "R", .description = "restart"},
    {.keys = "B", .description = "hit boxes"},
    {.keys = "Esc", .description = "menu, or quit"},
    {},
};

static const evc_screen_vtable vtable = {
    .handle_input = handle_input,
    .get_tick_rate = get_tick_rate,
    .tick = tick_screen,
    .draw = evc_play_screen_draw,
    .format_title = evc_play_screen_format_title,
    .key_help = key_help,
    .lists_game_controls = true,
};

static evc_status init_screen(evc_play_screen *screen, const evc_play_config *config) {
    screen->config = *config;
    if (config->opponent.env) {
        screen->group.env = config->opponent.env;
        screen->config.game = evc_env_describe(config->opponent.env)->game;
    }
    screen->base.vtable = &vtable;
    screen->base.muted = config->muted;
    screen->base.viewport.game = screen->config.game;
    screen->base.viewport.layers = EVC_LAYER_SCORE;
    screen->base.viewport.footer_height = EVC_PLAY_FOOTER_HEIGHT;
    screen->base.viewport.has_dialog_panel = true;
    screen->group.seed = config->initial_seed;
    screen->level_count = count_campaign_levels(&screen->config);
    enter_state(screen, screen->level_count ? EVC_PLAY_MENU : EVC_PLAY_READY);
    return evc_play_load_level(screen, 0);
}

evc_status evc_play_screen_create(const evc_play_config *config, evc_play_screen **screen) {
    *screen = calloc(1, sizeof **screen);
    return *screen ? init_screen(*screen, config) : evc_out_of_memory();
}

void evc_play_screen_destroy(evc_play_screen *screen) {
    if (!screen) {
        return;
    }
    evc_group_clear(&screen->group);
    evc_env_destroy(screen->owned_env);
    evc_viewport_free(&screen->base.viewport);
    free(screen);
}
