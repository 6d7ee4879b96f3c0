/* A screen is an interactive state machine that never blocks and depends on no platform. In each
 * frame, the platform:
 *
 *   1. passes pending events to evc_screen_handle_input;
 *   2. calls evc_screen_update with the current time;
 *   3. plays evc_screen_take_sounds;
 *   4. if `needs_redraw` is set, calls evc_screen_fit and evc_screen_draw, and presents
 * viewport.image.
 *
 * Buttons, the help overlay, mute and quit are common to all screens. */
#pragma once

#include "viewer/ui/input.h"
#include "viewer/ui/viewport.h"

constexpr int EVC_MAX_BUTTONS = 32;
constexpr size_t EVC_TITLE_SIZE = 400;

typedef struct evc_screen evc_screen;

typedef struct evc_screen_vtable {
    /* A press on a button arrives as a press of the button's key. */
    evc_status (*handle_input)(evc_screen *screen, const evc_input *input);
    /* Returns ticks per second, or 0 while idle. */
    double (*get_tick_rate)(const evc_screen *screen);
    evc_status (*tick)(evc_screen *screen);
    evc_status (*draw)(evc_screen *screen);
    void (*format_title)(const evc_screen *screen, char title[EVC_TITLE_SIZE]);
    /* Optional. Called after viewport.portrait changes. */
    void (*update_layout)(evc_screen *screen);
    const evc_key_help *key_help;
    bool lists_game_controls; /* the help overlay begins with the game's controls */
} evc_screen_vtable;

/* The base class: the first member of each concrete screen. */
struct evc_screen {
    const evc_screen_vtable *vtable;
    evc_viewport viewport;
    bool quit_requested;
    bool help_visible;
    bool muted;
    bool needs_redraw;
    bool ticking;           /* the tick rate was positive after the previous update */
    double next_tick_time;  /* in seconds, on the clock passed to evc_screen_update */
    int32_t pending_sounds; /* EVC_EVENT bits */
    double pointer_x, pointer_y;
    int pressed_button_key; /* or 0 */
    int button_count;
    struct {
        evc_area area;
        int key;
    } buttons[EVC_MAX_BUTTONS]; /* registered by the latest draw */
};

/* Pointer positions are in viewport units. */
evc_status evc_screen_handle_input(evc_screen *screen, evc_input input);
/* Runs the ticks that are due at `now`, in seconds on any monotonic clock. */
evc_status evc_screen_update(evc_screen *screen, double now);
/* Returns and clears the pending EVC_EVENT bits. Returns 0 while muted. */
int32_t evc_screen_take_sounds(evc_screen *screen);
/* Selects the layout for a display of `width` by `height` pixels, which can change the viewport's
 * size. Returns the largest scale at which the viewport fits the display. */
double evc_screen_fit(evc_screen *screen, double width, double height);
/* Renders into viewport.image. */
evc_status evc_screen_draw(evc_screen *screen, double scale);
