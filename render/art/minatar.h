/* The layout and drawing helpers of the MinAtar games' art. Painters face right, with the origin at
 * the centre of their cell. */
#pragma once

#include "render/art/scenery.h"

/* The grid has a margin of one cell above and below. */
enum { CELL = 48, GRID_SIZE = 10, GRID_TOP = CELL, GRID_BOTTOM = GRID_TOP + GRID_SIZE * CELL };

static inline double get_row_top(int row) {
    return GRID_TOP + row * CELL;
}

/* Draws `sprite` facing its direction, with a two-frame animation. A hero takes a ghost's colour.
 */
static inline void draw_cell_sprite(evc_render_target *target, const evc_sprite *sprite,
                                    evc_painter *paint, evc_colour colour) {
    evc_drawable drawable = evc_make_hero_drawable(target, sprite, paint, colour);
    drawable.mirrored = sprite->value < 0;
    drawable.appearance.animation_frame = target->bare ? 0 : evc_get_animation_frame(target, 3, 2);
    evc_draw_cached(target, drawable);
}

static inline evc_colour lighten_colour(evc_colour colour) {
    return evc_blend_colours(colour, EVC_WHITE, 0.45);
}

static inline evc_colour darken_colour(evc_colour colour) {
    return evc_blend_colours(colour, EVC_INK, 0.3);
}

/* Fills the current path with `colour`, a highlight above `top` and a shadow below `bottom`. */
static inline void fill_shaded(evc_context *context, evc_colour colour, double top, double bottom) {
    evc_fill_and_clip(context, colour, EVC_INK, 1.6);
    evc_fill_rectangle(context, -2 * CELL, top - CELL, 4 * CELL, CELL, lighten_colour(colour));
    evc_fill_rectangle(context, -2 * CELL, bottom, 4 * CELL, CELL, darken_colour(colour));
    evc_restore_context(context);
}

/* Draws the score, and returns the left edge of the next status item. */
static inline float draw_score_item(evc_render_target *target) {
    return evc_draw_status_item(target, 10, 140, "SCORE", target->scene->score) + 8;
}

/* Draws the score and then `variable`, labelled `label`. */
static inline void draw_score_and_variable(evc_render_target *target, const char *label,
                                           const char *variable) {
    evc_draw_status_item(target, draw_score_item(target), 128, label,
                         evc_scene_variable(target->scene, variable));
}
