/* The platformer's camera, shapes, sprites and end-of-episode animation. */
#include "base/array.h"
#include "env/games/platformer/platformer.h"

enum {
    MAX_VISIBLE = EVC_MAX_SHAPES - 2,
    OVERHANG = 60
}; /* art may extend that far outside a box */

static box compute_viewport(const platformer_config *config, const platformer_state *state,
                            int lane) {
    const camera_config camera = get_camera_config(config);
    const float left = compute_camera_x(&camera, state->x[lane], state->flag_x[lane]);
    const float top = compute_camera_y(&camera, state->y[lane]);
    return (box){left, top, left + WIDTH, top + HEIGHT};
}

static evc_shape make_hero_shape(const platformer_config *config, const platformer_state *state,
                                 int lane) {
    return evc_box(state->x[lane], state->y[lane] - config->hero_height / 2, config->hero_width,
                   config->hero_height, EVC_HERO);
}

static evc_shape make_dead_zone_shape(box viewport) {
    return (evc_shape){viewport.left, DEAD_ZONE, viewport.right, HEIGHT, EVC_HAZARD};
}

/* Assigns each field: with a compound literal, GCC builds the shape on the stack and reloading it
 * causes a store-forwarding stall. */
static void write_entity_shape(const platformer_state *state, int lane, const entity *object,
                               evc_shape *shape) {
    box bounds = get_current_box(state, lane, object);
    shape->left = bounds.left;
    shape->top = bounds.top;
    shape->right = bounds.right;
    shape->bottom = bounds.bottom;
    shape->kind = get_shape_kind(object);
    shape->round = false;
    shape->angle = 0;
}

int evc_platformer_list_shapes(const void *raw_config, const void *raw_state, int lane,
                               evc_shape *shapes) {
    entity entities[MAX_VISIBLE];
    box viewport = compute_viewport(raw_config, raw_state, lane);
    int count = list_entities(raw_config, raw_state, lane, viewport, entities, MAX_VISIBLE);
    shapes[0] = make_hero_shape(raw_config, raw_state, lane);
    shapes[1] = make_dead_zone_shape(viewport);
    for (int i = 0; i < count; i++) {
        write_entity_shape(raw_state, lane, &entities[i], &shapes[2 + i]);
    }
    return 2 + count;
}

static evc_sprite make_sprite(const char *name, evc_shape shape, int32_t pose, float value) {
    return (evc_sprite){.name = name,
                        .x = (shape.left + shape.right) / 2,
                        .y = (shape.top + shape.bottom) / 2,
                        .width = shape.right - shape.left,
                        .height = shape.bottom - shape.top,
                        .pose = pose,
                        .value = value,
                        .hero = shape.kind == EVC_HERO};
}

static evc_sprite make_entity_sprite(const platformer_config *config, const platformer_state *state,
                                     int lane, const entity *object) {
    evc_shape shape;
    write_entity_shape(state, lane, object, &shape);
    float speed =
        object->amplitude * (state->phase[lane] < 0 ? -config->phase_rate : config->phase_rate);
    switch (object->kind) {
    case SPIKES:
        return make_sprite("spikes", shape, 0, 0);
    case COIN:
        return make_sprite("coin", shape, (int32_t)object->coin, 0);
    case FLAG:
        return make_sprite("flag", shape, state->final_pose[lane] == HERO_CHEERING, 0);
    default:
        return make_sprite("platform", shape, (int32_t)object->kind, speed);
    }
}

static int32_t get_hero_pose(const platformer_state *state, int lane) {
    if (state->final_pose[lane] != HERO_STANDING) {
        return state->final_pose[lane];
    }
    if (state->on_ground[lane]) {
        return state->vx[lane] == 0 ? HERO_STANDING : HERO_RUNNING;
    }
    return state->vy[lane] < 0 ? HERO_RISING : HERO_FALLING;
}

void evc_platformer_build_scene(const void *raw_config, const void *raw_state, int lane,
                                evc_scene *scene) {
    static const entity_kind back_to_front[] = {ISLAND, PLANK, LIFT, SPIKES, FLAG, COIN};
    const platformer_state *state = raw_state;
    entity entities[MAX_VISIBLE];
    box viewport = compute_viewport(raw_config, state, lane);
    box area = {viewport.left - OVERHANG, viewport.top - OVERHANG, viewport.right + OVERHANG,
                viewport.bottom};
    int count = list_entities(raw_config, state, lane, area, entities, MAX_VISIBLE);
    scene->camera_x = scene->scroll = viewport.left;
    scene->camera_y = viewport.top;
    for (size_t layer = 0; layer < EVC_COUNT_OF(back_to_front); layer++) {
        for (const entity *object = entities; object < entities + count; object++) {
            if (object->kind == back_to_front[layer]) {
                evc_scene_add(scene, make_entity_sprite(raw_config, state, lane, object));
            }
        }
    }
    evc_scene_add(scene, make_sprite("hero", make_hero_shape(raw_config, state, lane),
                                     get_hero_pose(state, lane), state->facing[lane]));
    evc_scene_add(scene, make_sprite("dead_zone", make_dead_zone_shape(viewport), 0, 0));
}

/* After a win the hero slides down the flagpole. After a loss it hops and falls out of the
 * viewport. The speeds are fixed, so that the duration does not depend on the physics options. */
bool evc_platformer_animate_ending(const void *raw_config, void *raw_state, int lane, int32_t *) {
    const platformer_config *config = raw_config;
    platformer_state *state = raw_state;
    state->vx[lane] = 0;
    if (state->final_pose[lane] == HERO_CHEERING) {
        float flag_dy = state->flag_y[lane] - state->y[lane];
        state->y[lane] += evc_clamp(flag_dy, -4, 4);
        return evc_abs(flag_dy) > 4;
    }
    if (state->final_pose[lane] != HERO_HURT) {
        state->vy[lane] = -8;
    }
    state->final_pose[lane] = HERO_HURT;
    state->y[lane] += state->vy[lane];
    state->vy[lane] += 0.6f;
    return state->y[lane] < HEIGHT + config->hero_height;
}
