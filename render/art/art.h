/* A game's art: one file in render/art/ that defines one evc_art, and a line in renderer.c. */
#pragma once

#include "render/art/target.h"
#include "render/draw/paths.h"

#include <math.h>
#include <string.h>

/* The draw function for the sprites named `name`. */
typedef struct evc_sprite_art {
    const char *name;
    void (*draw)(evc_render_target *target, const evc_sprite *sprite);
} evc_sprite_art;

/* Fields are in drawing order. Sprites use world coordinates; the other layers use screen
 * coordinates. */
typedef struct evc_art {
    const char *game;
    void (*draw_background)(evc_render_target *target);
    const evc_sprite_art *sprites;                      /* terminated by a zeroed entry */
    void (*draw_foreground)(evc_render_target *target); /* optional */
    void (*draw_status)(evc_render_target *target);
} evc_art;

extern const evc_art evc_flappy_art, evc_flutter_art, evc_runner_art, evc_platformer_art,
    evc_cannon_art, evc_cartpole_art;
extern const evc_art evc_minatar_breakout_art, evc_minatar_asterix_art, evc_minatar_freeway_art,
    evc_minatar_seaquest_art, evc_minatar_space_invaders_art;
extern const evc_art evc_acrobot_art, evc_pendulum_art, evc_mountain_car_art,
    evc_mountain_car_continuous_art;

/* The fallback for a game without art. Its sprites are converted from the scene's shapes. */
extern const evc_art evc_fallback_art;
evc_sprite evc_convert_shape_to_sprite(evc_shape shape);

/* The hit-box and ray overlays. */
void evc_draw_boxes(evc_render_target *target);
void evc_draw_rays(evc_render_target *target);

/* The sprite's box, ignoring its rotation. */
static inline evc_shape evc_get_sprite_bounds(const evc_sprite *sprite) {
    return evc_box(sprite->x, sprite->y, sprite->width, sprite->height, EVC_SOLID);
}

/* A drawable with the sprite's position, size, angle and pose. */
static inline evc_drawable evc_make_drawable(const evc_sprite *sprite, evc_painter *paint) {
    return (evc_drawable){
        .paint = paint,
        .x = sprite->x,
        .y = sprite->y,
        .appearance = {.width = sprite->width, .height = sprite->height, .pose = sprite->pose},
        .angle = sprite->angle};
}

/* The same for a hero, in `default_colour` unless a ghost is being drawn. */
static inline evc_drawable evc_make_hero_drawable(const evc_render_target *target,
                                                  const evc_sprite *sprite, evc_painter *paint,
                                                  evc_colour default_colour) {
    evc_drawable drawable = evc_make_drawable(sprite, paint);
    drawable.appearance.colour = target->ghost_colour ? target->ghost_colour : default_colour;
    return drawable;
}

/* The current frame index of a looping animation. */
static inline int32_t evc_get_animation_frame(const evc_render_target *target,
                                              unsigned ticks_per_frame, unsigned frame_count) {
    return (int32_t)((uint32_t)target->frame / ticks_per_frame % frame_count);
}
