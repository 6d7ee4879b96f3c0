/* Scenery, limbs and status bar elements shared by several games. */
#pragma once

#include "render/art/art.h"

/* A pseudo-random x position along a strip. `size` and `variation` are deterministic values in
 * 0..1. */
typedef struct evc_spot {
    int index;
    double x, size, variation;
} evc_spot;

evc_spot evc_get_spot(double period, int count, int seed, int index);

/* Iterates `spot` over `count` jittered positions in one period, and two more on each side whose
 * shapes may overlap it. */
#define EVC_EACH_SPOT(period, count, seed) \
    for (evc_spot spot = evc_get_spot(period, count, seed, -2); spot.index < (count) + 2; \
         spot = evc_get_spot(period, count, seed, spot.index + 1))

/* A terrain profile whose period is the strip's width. */
typedef struct evc_hills {
    double mean_y, amplitude;
    int seed;
} evc_hills;

double evc_get_hills_y(const evc_appearance *strip, evc_hills hills, double x);
/* Fills down to the strip's bottom. */
void evc_paint_hills(evc_context *context, const evc_appearance *strip, evc_hills hills,
                     evc_colour colour);

/* (x, y) is the bottom centre of each of these. */
void evc_paint_cloud(evc_context *context, double x, double y, double width,
                     evc_colour light_colour, evc_colour shadow_colour);
void evc_paint_pine(evc_context *context, double x, double y, double height, evc_colour colour);
void evc_paint_tree(evc_context *context, double x, double y, double height, evc_colour leaves,
                    evc_colour trunk);
void evc_paint_mountain(evc_context *context, double x, double y, double height,
                        evc_colour light_colour, evc_colour shadow_colour, evc_colour snow);

/* A disc with a halo of concentric rings. */
void evc_paint_sun(evc_context *context, double x, double y, double radius, evc_colour colour);
void evc_paint_stars(evc_context *context, double width, double height, int count);

/* An eye that faces right, or a cross unless `alive`. */
void evc_paint_eye(evc_context *context, double x, double y, double radius, bool alive);

/* A limb of two equal segments. `swing` is the upper segment's angle forward of vertical, and the
 * lower segment's angle is `swing - bend`. */
typedef struct evc_limb {
    double swing, bend;
} evc_limb;

enum { EVC_RUN_FRAME_COUNT = 8 };

/* One leg of the run cycle. The other leg is half a cycle ahead. */
evc_limb evc_get_running_limb(int animation_frame);
void evc_paint_limb(evc_context *context, double x, double y, double length, evc_limb limb,
                    evc_colour colour, evc_colour tip_colour);

/* A spinning coin. The sprite's pose and value set the animation's phase. */
void evc_draw_coin(evc_render_target *target, const evc_sprite *sprite);

/* The horizontal scroll distance, whether the camera or the world moves. */
static inline float evc_get_scroll_distance(const evc_scene *scene) {
    return scene->scroll != 0 ? scene->scroll : scene->camera_x;
}

/* Draws an integer one digit at a time, so that a changing value always hits the sprite cache. */
void evc_draw_number(evc_render_target *target, float x, float y, evc_text_style style,
                     double number);
void evc_draw_large_score(evc_render_target *target);
/* Draws a status bar item labelled with `name`, or with a coin if `name` is "". Returns its right
 * edge. */
float evc_draw_status_item(evc_render_target *target, float left, float width, const char *name,
                           double number);
