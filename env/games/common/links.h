/* Rigid links on a pivot, shared by acrobot and pendulum. */
#pragma once

#include <evocade/game.h>

enum { SCENE_SIZE = 400, LINK_WIDTH = 18 };

/* The equivalent angle in -pi..pi. The clamp keeps a diverged or forged state finite. */
EVC_INLINE float wrap_angle(float angle) {
    return evc_clamp(angle - evc_round(angle * (0.5f / EVC_PI)) * (2 * EVC_PI), -EVC_PI, EVC_PI);
}

/* A link that starts at (x, y), at `angle` clockwise from straight up. */
static inline evc_sprite make_link_sprite(float x, float y, float length, float angle) {
    return (evc_sprite){.name = "link",
                        .x = x + evc_sin(angle) * length / 2,
                        .y = y - evc_cos(angle) * length / 2,
                        .width = LINK_WIDTH,
                        .height = length,
                        .angle = angle,
                        .hero = true};
}

static inline evc_shape make_link_shape(evc_sprite link) {
    evc_shape shape = evc_box(link.x, link.y, link.width, link.height, EVC_HERO);
    shape.angle = link.angle;
    return shape;
}
