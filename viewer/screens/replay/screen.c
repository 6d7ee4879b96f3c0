/* The replay screen's state machine. */
#include "viewer/screens/replay/screen.h"
#include "viewer/playback/bindings.h"
#include "viewer/screens/replay/curve.h"

#include <stdlib.h>

constexpr int MIN_SPEED_EXPONENT = -3;
constexpr int MAX_SPEED_EXPONENT = 4;
constexpr int SEEK_SECONDS = 2;
/* Ghost ticks per update, which take well under one frame's time. */
constexpr int GHOST_TICK_BUDGET = 20000;

static evc_playback_group *get_group(const evc_replay_screen *screen) {
    return &screen->model->group;
}

static evc_episode_playback *get_leader(const evc_replay_screen *screen) {
    return evc_group_get_leader(get_group(screen));
}

static const evc_game *get_game(const evc_replay_screen *screen) {
    return screen->base.viewport.game;
}

bool evc_replay_screen_is_at_end(const evc_replay_screen *screen) {
    if (screen->manual_control) {
        return evc_show_phase(get_leader(screen)->show) == EVC_SHOW_OVER;
    }
    return evc_playback_is_finished(get_leader(screen));
}

static void end_manual_control(evc_replay_screen *screen) {
    screen->manual_control = false;
    screen->awaiting_first_input = false;
}

void evc_replay_screen_invalidate_agent(evc_replay_screen *screen) {
    end_manual_control(screen);
    screen->ticks_since_end = 0;
    evc_network_panel_clear(&screen->base.viewport.network_panel);
}

void evc_replay_screen_set_notice(evc_replay_screen *screen, const char *text) {
    snprintf(screen->notice, sizeof screen->notice, "%s", text);
}

static evc_status seek_frame(evc_replay_screen *screen, double frame) {
    evc_playback_group *group = get_group(screen);
    end_manual_control(screen);
    EVC_TRY(evc_group_seek(group, (int)fmin(fmax(round(frame), 0), group->frame_count)));
    return evc_group_sync_ghosts(group, GHOST_TICK_BUDGET);
}

static evc_status advance_frame(evc_replay_screen *screen) {
    int32_t events = 0;
    EVC_TRY(screen->manual_control
                ? evc_controls_tick_playback(&screen->controls, get_leader(screen), &events)
                : evc_playback_tick(get_leader(screen), &events));
    if (screen->speed_exponent <= 1) {
        screen->base.pending_sounds |= events;
    }
    return evc_group_sync_ghosts(get_group(screen), GHOST_TICK_BUDGET);
}

/* ---- Ticks ---- */

static bool is_playing(const evc_replay_screen *screen) {
    return !screen->paused && !screen->awaiting_first_input && !screen->scrubbing &&
           !screen->pending_generation && !evc_replay_screen_is_at_end(screen);
}

static double get_tick_rate(const evc_screen *base) {
    const evc_replay_screen *screen = (const evc_replay_screen *)base;
    double tick_rate = get_game(screen)->ticks_per_second;
    if (is_playing(screen)) {
        return ldexp(tick_rate, screen->speed_exponent);
    }
    bool awaits_agent = (screen->feed.update || screen->auto_advance) && !screen->paused;
    bool has_work =
        screen->pending_generation || awaits_agent || !evc_group_is_synced(get_group(screen));
    return has_work ? tick_rate : 0;
}

static evc_status tick_screen(evc_screen *base) {
    evc_replay_screen *screen = (evc_replay_screen *)base;
    if (screen->feed.update) {
        EVC_TRY(screen->feed.update(screen->feed.context, screen));
    }
    if (screen->pending_generation) {
        return evc_replay_poll_loader(screen);
    }
    if (screen->auto_advance && !screen->paused && !screen->manual_control && !screen->scrubbing) {
        EVC_TRY(evc_replay_tick_auto_advance(screen));
    }
    return is_playing(screen) ? advance_frame(screen)
                              : evc_group_sync_ghosts(get_group(screen), GHOST_TICK_BUDGET);
}

/* ---- Input ---- */

static void toggle_manual_control(evc_replay_screen *screen) {
    evc_episode_playback *leader = get_leader(screen);
    if (screen->manual_control && !leader->agent) {
        evc_replay_screen_set_notice(screen, "No agent to return control to");
        return;
    }
    if (!screen->manual_control && evc_show_phase(leader->show) >= EVC_SHOW_ENDING) {
        return;
    }
    screen->manual_control = !screen->manual_control;
    screen->awaiting_first_input = screen->manual_control && !evc_game_is_aimed(get_game(screen));
    screen->paused = false;
    if (screen->speed_exponent > 0) {
        screen->speed_exponent = 0;
    }
    screen->controls =
        (evc_controls){.env = evc_env_get_instance(leader->env, get_group(screen)->seed),
                       .aim = evc_get_aim_control(leader->env, leader->action.controls)};
    leader->aim_ticks = 0;
    get_group(screen)->diverged = true;
}

static void toggle_network(evc_replay_screen *screen) {
    if (get_leader(screen)->agent || screen->feed.update) {
        screen->base.viewport.show_network = !screen->base.viewport.show_network;
    } else {
        evc_replay_screen_set_notice(screen, "This replay has no network");
    }
}

static evc_status toggle_pause(evc_replay_screen *screen) {
    bool at_end = evc_replay_screen_is_at_end(screen);
    screen->paused = !screen->paused && !at_end;
    return at_end ? seek_frame(screen, 0) : EVC_OK;
}

/* Handles the keys that auto-repeat. */
static evc_status handle_navigation_key(evc_replay_screen *screen, int key) {
    double frame = get_leader(screen)->frame;
    double seek_ticks = SEEK_SECONDS * get_game(screen)->ticks_per_second;
    switch (key) {
    case '.':
        screen->paused = true;
        return evc_replay_screen_is_at_end(screen) ? EVC_OK : advance_frame(screen);
    case ',':
        screen->paused = true;
        return seek_frame(screen, frame - 1);
    case EVC_KEY_LEFT:
        return seek_frame(screen, frame - seek_ticks);
    case EVC_KEY_RIGHT:
        return seek_frame(screen, frame + seek_ticks);
    case '[':
    case ']':
    case EVC_KEY_PAGE_UP:
    case EVC_KEY_PAGE_DOWN:
        return evc_replay_handle_generation_key(screen, key);
    default:
        return EVC_OK;
    }
}

static evc_status handle_key_press(evc_replay_screen *screen, int key) {
    switch (key) {
    case ' ':
    case 'p':
        return toggle_pause(screen);
    case 'r':
    case EVC_KEY_HOME:
        return seek_frame(screen, 0);
    case EVC_KEY_END:
        return seek_frame(screen, get_group(screen)->frame_count);
    case '+':
    case '=':
    case EVC_KEY_UP:
        screen->speed_exponent += screen->speed_exponent < MAX_SPEED_EXPONENT;
        break;
    case '-':
    case EVC_KEY_DOWN:
        screen->speed_exponent -= screen->speed_exponent > MIN_SPEED_EXPONENT;
        break;
    case 'x':
        screen->speed_exponent = screen->speed_exponent < MAX_SPEED_EXPONENT
                                     ? screen->speed_exponent + 1
                                     : MIN_SPEED_EXPONENT;
        break;
    case 'b':
        screen->base.viewport.layers ^= EVC_DEBUG_LAYERS;
        break;
    case 'n':
        toggle_network(screen);
        break;
    case 't':
        toggle_manual_control(screen);
        break;
    case EVC_KEY_ESCAPE:
        screen->base.quit_requested = true;
        break;
    case 'i':
        evc_replay_describe_next_input(screen);
        break;
    case 'e':
    case 'g':
    case 'j':
    case '1' ... '9':
        return evc_replay_handle_generation_key(screen, key);
    default:
        return handle_navigation_key(screen, key);
    }
    return EVC_OK;
}

static evc_status handle_pointer(evc_replay_screen *screen, const evc_input *input) {
    const evc_viewport *viewport = &screen->base.viewport;
    if (input->kind != EVC_POINTER_RELEASED) {
        evc_replay_describe_input_at(screen, input->x, input->y);
    }
    if (input->kind == EVC_POINTER_PRESSED && input->y < evc_viewport_get_footer_top(viewport)) {
        if (evc_area_contains(evc_viewport_get_panel_area(viewport), input->x, input->y)) {
            return EVC_OK;
        }
        if (!evc_area_contains(evc_viewport_get_curve_area(viewport), input->x, input->y)) {
            return toggle_pause(screen);
        }
        evc_area plot = evc_curve_get_plot_area(viewport);
        double fraction = (input->x - plot.left) / plot.width;
        return evc_replay_select_generation(screen,
                                            evc_curve_get_generation(screen->model, fraction));
    }
    evc_area bar = evc_get_scrub_bar_area(viewport);
    if (input->kind == EVC_POINTER_PRESSED) {
        screen->scrubbing = input->y >= bar.top && input->y < bar.top + bar.height;
    }
    if (!screen->scrubbing) {
        return EVC_OK;
    }
    screen->scrubbing = input->kind != EVC_POINTER_RELEASED;
    return seek_frame(screen, (input->x - bar.left) / bar.width * get_group(screen)->frame_count);
}

static evc_status handle_input(evc_screen *base, const evc_input *input) {
    evc_replay_screen *screen = (evc_replay_screen *)base;
    if (evc_input_is_press(input)) {
        evc_replay_screen_set_notice(screen, "");
    }
    if (screen->manual_control && input->kind == EVC_FOCUS_LOST) {
        evc_controls_release_all(&screen->controls);
        screen->awaiting_first_input = !evc_game_is_aimed(get_game(screen));
    }
    bool on_footer = input->kind == EVC_POINTER_PRESSED && input->y >= get_game(screen)->height;
    if (screen->manual_control && !on_footer &&
        evc_controls_handle_input(&screen->controls, input)) {
        screen->awaiting_first_input = false;
        screen->paused = false;
        return EVC_OK;
    }
    if (evc_input_is_pointer(input)) {
        return handle_pointer(screen, input);
    }
    if (input->kind == EVC_KEY_PRESSED) {
        return handle_key_press(screen, input->key);
    }
    if (input->kind == EVC_KEY_REPEATED && !screen->manual_control) {
        return handle_navigation_key(screen, input->key);
    }
    return EVC_OK;
}

static const evc_key_help key_help[] = {
    {.keys = "Space P", .description = "pause"},
    {.keys = ", .", .description = "previous, next tick"},
    {.keys = "← →", .description = "seek 2 seconds"},
    {.keys = "↓ ↑", .description = "slower, faster"},
    {.keys = "R", .description = "restart"},
    {.keys = "[ ]", .description = "previous, next generation"},
    {.keys = "J", .description = "jump: twice the generation"},
    {.keys = "1–9", .description = "first to last generation"},
    {.keys = "E", .description = "evolve: play generations"},
    {.keys = "G", .description = "best, flock, all bests"},
    {.keys = "B", .description = "hit boxes and rays"},
    {.keys = "N", .description = "network"},
    {.keys = "I", .description = "explain the next input"},
    {.keys = "T", .description = "take over, give back"},
    {},
};

static const evc_screen_vtable vtable = {
    .handle_input = handle_input,
    .get_tick_rate = get_tick_rate,
    .tick = tick_screen,
    .draw = evc_replay_screen_draw,
    .format_title = evc_replay_screen_format_title,
    .key_help = key_help,
};

void evc_replay_configure_viewport(evc_viewport *viewport, const evc_replay_config *config) {
    viewport->game = evc_env_describe(config->model->env)->game;
    viewport->layers = config->layers;
    viewport->show_network = config->show_network;
    viewport->show_hint = true;
    viewport->show_curve = config->model->history.count || config->feed.update;
    evc_replay_configure_footer(viewport, viewport->show_curve);
}

static evc_status init_screen(evc_replay_screen *screen, const evc_replay_config *config) {
    screen->base.vtable = &vtable;
    screen->base.muted = true;
    screen->model = config->model;
    screen->loader = config->loader;
    screen->feed = config->feed;
    screen->auto_advance = config->auto_advance;
    evc_replay_configure_viewport(&screen->base.viewport, config);
    return seek_frame(screen, config->start_frame);
}

evc_status evc_replay_screen_create(const evc_replay_config *config, evc_replay_screen **screen) {
    *screen = calloc(1, sizeof **screen);
    return *screen ? init_screen(*screen, config) : evc_out_of_memory();
}

void evc_replay_screen_destroy(evc_replay_screen *screen) {
    if (screen) {
        evc_viewport_free(&screen->base.viewport);
    }
    free(screen);
}
