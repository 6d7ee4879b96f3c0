#include "viewer/playback/bindings.h"
#include "base/text.h"

#include <string.h>

const evc_binding *evc_find_binding(const evc_game *game, evc_binding_mode mode) {
    for (const evc_binding *binding = game->bindings; binding && binding->name; binding++) {
        if (binding->mode == mode) {
            return binding;
        }
    }
    return nullptr;
}

int evc_find_binding_target(const evc_env *env, const evc_binding *binding) {
    const evc_env_info *info = evc_env_describe(env);
    const char *const *names = info->control_count ? info->game->controls : info->actions;
    for (int i = 0; names[i]; i++) {
        if (!strcmp(names[i], binding->name)) {
            return i;
        }
    }
    return -1;
}

/* Returns 0 if `name` is null or is not a numeric option. */
static double get_number_option(const evc_env *env, const char *name) {
    const char *text = name ? evc_pairs_get(evc_env_describe(env)->settings, name) : nullptr;
    double number = 0;
    return text && evc_parse_number(evc_make_span(text), &number) ? number : 0;
}

evc_aim_geometry evc_get_aim_geometry(const evc_env *env) {
    const evc_binding *binding = evc_find_binding(evc_env_describe(env)->game, EVC_BIND_AIM);
    if (!binding) {
        return (evc_aim_geometry){};
    }
    return (evc_aim_geometry){
        .pivot_x = get_number_option(env, binding->aim.pivot_x),
        .pivot_y = get_number_option(env, binding->aim.pivot_y),
        .min_angle = get_number_option(env, binding->aim.angle_min),
        .max_angle = get_number_option(env, binding->aim.angle_max),
    };
}

float evc_get_aim_control(const evc_env *env, const float *controls) {
    const evc_game *game = evc_env_describe(env)->game;
    const evc_binding *binding = evc_find_binding(game, EVC_BIND_AIM);
    int index = binding && !game->actions ? evc_find_binding_target(env, binding) : -1;
    return index < 0 ? 0 : controls[index];
}

void evc_set_aim_angle(const evc_env *env, evc_scene *scene, float control) {
    const evc_binding *binding = evc_find_binding(scene->game, EVC_BIND_AIM);
    if (!binding || !binding->aim.sprite) {
        return;
    }
    evc_aim_geometry aim = evc_get_aim_geometry(evc_env_get_instance(env, scene->seed));
    double angle = aim.min_angle + (aim.max_angle - aim.min_angle) * (control + 1) / 2;
    for (int i = 0; i < scene->sprite_count; i++) {
        if (!strcmp(scene->sprites[i].name, binding->aim.sprite)) {
            scene->sprites[i].angle = (float)angle;
        }
    }
}
