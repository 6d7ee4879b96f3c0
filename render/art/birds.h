/* Pipes and wings shared by flappy and flutter. */
#pragma once

#include "render/art/scenery.h"

enum { BIRD_ALIVE = 0, WING_FRAME_COUNT = 6 };

/* The painter's origin is the centre of the pipe's opening, and the pipe extends down from it. */
static inline void draw_cached_pipe(evc_render_target *target, const evc_sprite *pipe,
                                    evc_painter *paint) {
    bool is_upper = pipe->pose == 0;
    float opening_y = pipe->y + (is_upper ? pipe->height : -pipe->height) / 2;
    float height = target->scene->game->height;
    /* All pipes share one cached sprite, long enough to extend beyond the image. */
    float length = opening_y < 0 || opening_y > height ? 2 * height : height;
    evc_draw_cached(target, (evc_drawable){.paint = paint,
                                           .x = pipe->x,
                                           .y = opening_y,
                                           .appearance = {.width = pipe->width, .height = length},
                                           .angle = is_upper ? EVC_PI : 0,
                                           .mirrored = is_upper});
}

/* Shades a cylinder with vertical bands. `tones` are ordered from light to dark. */
static inline void paint_cylinder(evc_context *context, double half_width, double top,
                                  double height, double radius, const evc_colour tones[4]) {
    double width = 2 * half_width;
    evc_add_rounded_rectangle(context, -half_width, top, width, height, radius);
    evc_fill_and_clip(context, tones[1], EVC_INK, 2);
    evc_fill_rectangle(context, -0.36 * width, top, 0.14 * width, height, tones[0]);
    evc_fill_rectangle(context, -0.17 * width, top, 0.04 * width, height, tones[0]);
    evc_fill_rectangle(context, 0.16 * width, top, width, height, tones[2]);
    evc_fill_rectangle(context, 0.37 * width, top, width, height, tones[3]);
    evc_restore_context(context);
}

static inline void draw_animated_bird(evc_render_target *target, const evc_sprite *bird,
                                      evc_painter *paint, evc_colour colour,
                                      unsigned ticks_per_frame) {
    evc_drawable drawable = evc_make_hero_drawable(target, bird, paint, colour);
    if (bird->pose == BIRD_ALIVE) {
        drawable.appearance.animation_frame =
            evc_get_animation_frame(target, ticks_per_frame, WING_FRAME_COUNT);
    }
    evc_draw_cached(target, drawable);
}

/* A wing that extends back from (x, y), rotated according to the animation frame. */
static inline void paint_wing(evc_context *context, const evc_appearance *appearance, double x,
                              double y, double size, evc_colour colour) {
    evc_save_context(context);
    evc_translate(context, x, y);
    evc_rotate(context,
               0.1 + 0.95 * sin(2 * M_PI * appearance->animation_frame / WING_FRAME_COUNT));
    evc_scale(context, size, size);
    EVC_ROUNDED_POLYGON(context, 3, -4, -7, -6, -18, -5, -14, -0.5, -12, -0.5, -15, 2.5, -10, 3, -9,
                        6.5, 3, 5);
    evc_fill_outlined(context, colour, EVC_INK, 1.3 / size);
    evc_restore_context(context);
}
