/* Converts keyboard, mouse and touch input to actions, by the game's bindings. A game without
 * bindings gets generic controls. */
#pragma once

#include "render/draw/font.h"
#include "render/draw/paths.h"
#include "render/draw/widgets.h"

#include "viewer/playback/episode.h"
#include "viewer/ui/input.h"
#include "viewer/ui/viewport.h"
#include <math.h>

constexpr int EVC_MAX_HELD_INPUTS = 12;
constexpr int EVC_MAX_CONTROL_HELP_ROWS = 8;

/* A key or pointer that is down. A slot with no buttons is free. */
typedef struct evc_held_input {
    int key;
    long long pointer_id;
    uint32_t buttons; /* EVC_BUTTON flags */
} evc_held_input;

/* Initialise `env`, and zero the other fields. */
typedef struct evc_controls {
    const evc_env *env;
    evc_held_input held_inputs[EVC_MAX_HELD_INPUTS];
    uint32_t pressed_buttons; /* since the last action, so that a press between ticks is not lost */
    int action_count;
    float aim; /* the EVC_BIND_AIM control, in -1..1 */
    bool aim_follows_pointer;
    double pointer_x, pointer_y;
    bool charging;
    int charge_ticks;
} evc_controls;

/* Returns the union of the EVC_BUTTON flags in the game's bindings. */
uint32_t evc_get_bound_buttons(const evc_game *game);

/* Returns whether `input` is a press of a game control. */
bool evc_controls_handle_input(evc_controls *controls, const evc_input *input);
/* Releases every button, and cancels a charge without firing. */
void evc_controls_release_all(evc_controls *controls);
/* Advances `playback` by one tick, with the action that the buttons select. */
evc_status evc_controls_tick_playback(evc_controls *controls, evc_episode_playback *playback,
                                      int32_t *events);
/* Draws nothing unless a shot is being charged. */
void evc_controls_draw_power_meter(const evc_controls *controls, evc_context *context);

/* Labels the touch zones of `area`, a strip below the game with the game's width. */
void evc_draw_touch_pads(const evc_game *game, evc_context *context, evc_area area);

/* ---- controls_help.c ---- */

/* The key legend of a game. `rows` points into `text`, so it must not be copied. */
typedef struct evc_controls_help {
    evc_key_help rows[EVC_MAX_CONTROL_HELP_ROWS + 1];
    char text[EVC_MAX_CONTROL_HELP_ROWS][2][48];
    int row_count;
} evc_controls_help;

void evc_describe_controls(const evc_game *game, evc_controls_help *help);
