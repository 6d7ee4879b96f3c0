/* A scene: the plain data needed to render one frame. Units are pixels in world coordinates, and y
 * increases downward. */
#ifndef EVOCADE_SCENE_H
#define EVOCADE_SCENE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_MAX_SHAPES = 512, EVC_MAX_SPRITES = 512, EVC_MAX_VARIABLES = 32, EVC_MAX_RAYS = 360 };

/* The effect of contact with a shape. */
typedef enum evc_kind {
    EVC_HAZARD, /* ends the episode */
    EVC_SOLID,  /* supports or blocks the hero */
    EVC_PRIZE,  /* is collected, or wins */
    EVC_HERO,   /* is the player */
} evc_kind;

/* A box or, if `round` is set, its inscribed ellipse. Ray sensors and the hit-box view use shapes.
 */
typedef struct evc_shape {
    float left, top, right, bottom;
    evc_kind kind;
    bool round;
    float angle; /* radians, clockwise about the centre; ray sensors ignore it */
} evc_shape;

/* Returns the box with centre (x, y) and the given size. */
static inline evc_shape evc_box(float x, float y, float width, float height, evc_kind kind) {
    evc_shape box = {x - width / 2, y - height / 2, x + width / 2, y + height / 2, kind, false, 0};
    return box;
}

/* An object for the game's art to draw. Each game's source lists its names, poses and values. */
typedef struct evc_sprite {
    const char *name;
    float x, y; /* the centre */
    float width, height;
    float angle;  /* radians, clockwise */
    int32_t pose; /* animation state or variant */
    float value;  /* sprite-specific parameter, such as the progress of an animation */
    bool hero;    /* part of the player, so it is drawn for each ghost */
} evc_sprite;

/* The segment from the hero to a ray's nearest intersection, or to its maximum range. */
typedef struct evc_ray {
    float from_x, from_y, to_x, to_y;
    bool hit;
} evc_ray;

struct evc_game;

/* About 45 kB. */
typedef struct evc_scene {
    const struct evc_game *game;
    uint64_t seed;
    int32_t frame;            /* ticks elapsed, for decorative animation */
    bool ended, success;      /* of the episode */
    float camera_x, camera_y; /* world position of the image's top-left corner */
    float scroll;             /* leftward displacement of the ground, for scrolling and parallax */
    double score;
    double variables[EVC_MAX_VARIABLES]; /* in the descriptor's order */
    int shape_count, sprite_count, ray_count;
    evc_shape shapes[EVC_MAX_SHAPES];
    evc_sprite sprites[EVC_MAX_SPRITES]; /* back to front */
    evc_ray rays[EVC_MAX_RAYS];          /* only with observation=rays */
} evc_scene;

static inline void evc_scene_add(evc_scene *scene, evc_sprite sprite) {
    if (scene->sprite_count < EVC_MAX_SPRITES) {
        scene->sprites[scene->sprite_count++] = sprite;
    }
}

/* Returns the value of the variable `name`, or 0 if the game has no such variable. */
double evc_scene_variable(const evc_scene *scene, const char *name);

#ifdef __cplusplus
}
#endif
#endif
