/* Queries on a game's input bindings, and the display of an aimed control. */
#pragma once

#include <evocade/env.h>

/* Returns the game's first binding with this mode, or null. */
const evc_binding *evc_find_binding(const evc_game *game, evc_binding_mode mode);
/* Returns the index of the binding's name among the environment's actions or controls, or -1. */
int evc_find_binding_target(const evc_env *env, const evc_binding *binding);

/* Returns whether the game waits while the user aims and charges each shot. */
static inline bool evc_game_is_aimed(const evc_game *game) {
    return evc_find_binding(game, EVC_BIND_CHARGE);
}

/* The option values that an EVC_BIND_AIM binding names. */
typedef struct evc_aim_geometry {
    double pivot_x, pivot_y;
    double min_angle, max_angle;
} evc_aim_geometry;

/* Returns zeros if the game has no EVC_BIND_AIM binding. */
evc_aim_geometry evc_get_aim_geometry(const evc_env *env);

/* Returns the aim's element of `controls`, or 0 if the game has no EVC_BIND_AIM binding. */
float evc_get_aim_control(const evc_env *env, const float *controls);

/* Rotates the scene's aiming sprite, if there is one, to `control`, which is in -1..1. */
void evc_set_aim_angle(const evc_env *env, evc_scene *scene, float control);
