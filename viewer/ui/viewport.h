/* Renders a playback group, with an optional network panel and a footer. The panel is to the right
 * of the game or, in the portrait layout, below it unless the game is tall. Lengths are in viewport
 * units, which are the game's pixels at scale 1. */
#pragma once

#include "render/draw/font.h"
#include "render/draw/paths.h"
#include "render/draw/widgets.h"

#include "viewer/playback/group.h"
#include "viewer/ui/network_panel.h"
#include <math.h>

constexpr unsigned EVC_DEBUG_LAYERS = EVC_LAYER_BOXES | EVC_LAYER_RAYS;

typedef struct evc_area {
    double left, top, width, height;
} evc_area;

static inline bool evc_area_contains(evc_area area, double x, double y) {
    return x >= area.left && x < area.left + area.width && y >= area.top &&
           y < area.top + area.height;
}

/* About 200 kB, so allocate it on the heap. */
typedef struct evc_viewport {
    /* Set by the owner. */
    const evc_game *game;
    unsigned layers; /* EVC_LAYER bits */
    bool show_network;
    bool show_curve; /* reserves an area below the network panel for a learning curve */
    bool show_hint;  /* reserves the panel's top for one line of text */
    bool portrait;   /* see evc_screen_fit */
    /* In the portrait layout, a wide game gets an empty panel that is large enough for dialogs. */
    bool has_dialog_panel;
    /* In footer units. A footer narrower than footer_wrap_width is taller by footer_wrap_height. */
    double footer_height, footer_wrap_width, footer_wrap_height;

    /* Zero-initialised, and maintained by the functions below. */
    double scale;
    evc_image image;
    evc_renderer *renderer;
    evc_network_panel network_panel;
    evc_scene scene; /* the leader's */
    evc_ghost ghosts[EVC_MAX_GROUP_SIZE];
    int ghost_count;
} evc_viewport;

void evc_viewport_free(evc_viewport *viewport);
double evc_viewport_get_width(const evc_viewport *viewport);
double evc_viewport_get_height(const evc_viewport *viewport);
/* Returns the area beside or below the game, whose height is 0 if there is none. */
evc_area evc_viewport_get_panel_area(const evc_viewport *viewport);
/* These two divide the panel. */
evc_area evc_viewport_get_hint_area(const evc_viewport *viewport);
evc_area evc_viewport_get_network_area(const evc_viewport *viewport);
/* Below the panel, and as wide as the viewport in the portrait layout. */
evc_area evc_viewport_get_curve_area(const evc_viewport *viewport);
/* These return the scale of the area's text. */
double evc_viewport_get_curve_zoom(const evc_viewport *viewport);
double evc_viewport_get_panel_zoom(const evc_viewport *viewport);

double evc_viewport_get_footer_top(const evc_viewport *viewport);
/* Returns the length of a footer unit. It exceeds 1 in the portrait layout, so that the buttons of
 * a wide game are large enough to touch. */
double evc_viewport_get_footer_zoom(const evc_viewport *viewport);
/* In footer units. */
double evc_viewport_get_footer_width(const evc_viewport *viewport);
bool evc_viewport_is_footer_wrapped(const evc_viewport *viewport);

/* Reallocates `image` if the scale or the size has changed. */
evc_status evc_viewport_resize(evc_viewport *viewport, double scale);
/* Returns a view of the pixels in `area`. */
evc_image evc_viewport_get_image_part(const evc_viewport *viewport, evc_area area);
/* Copies `scene` and `ghosts` from the group. The caller may modify them before drawing. */
void evc_viewport_capture(evc_viewport *viewport, const evc_playback_group *group);
/* Draws the captured scene and the leader's network. `caption` may be null. */
evc_status evc_viewport_draw(evc_viewport *viewport, const evc_playback_group *group,
                             const char *caption);
/* Returns a context that draws over `image` in viewport units. Release it with evc_end_drawing. */
evc_context *evc_viewport_begin_overlay(const evc_viewport *viewport);
/* Clears the footer, and transforms `context` to footer units, from its top left corner. */
void evc_viewport_begin_footer(const evc_viewport *viewport, evc_context *context);
