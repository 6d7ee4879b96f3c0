/* Runner's visible platforms and coins, as shapes and sprites. */
#include "env/games/runner/runner.h"

typedef struct visible_platform {
    platform plan;
    float edge;
    float crumbled; /* 0..1 */
} visible_platform;

static visible_platform make_visible_platform(const runner_config *config, platform plan,
                                              float edge, float durability) {
    return (visible_platform){
        .plan = plan,
        .edge = edge,
        .crumbled = compute_crumbled_fraction(durability, (float)config->crumble_ticks)};
}

static int list_platforms(const runner_config *config, const runner_state *state, int lane,
                          visible_platform *output) {
    platform previous = load_platform(&state->previous, lane);
    platform current = load_platform(&state->current, lane);
    float edge = state->edge[lane], previous_edge = edge - current.width - previous.gap;
    int count = 0;
    if (previous.width > 0 && previous_edge > 0) {
        output[count++] = make_visible_platform(config, previous, previous_edge,
                                                state->previous_durability[lane]);
    }
    output[count++] = make_visible_platform(config, current, edge, state->durability[lane]);
    generator_state generator = load_generator(state, lane);
    for (int index = 0; count < MAX_PLATFORMS && edge + current.gap < WIDTH; index++) {
        edge += current.gap;
        current = index ? evc_runner_generate_platform(config, &generator)
                        : load_platform(&state->next, lane);
        edge += current.width;
        output[count++] = (visible_platform){.plan = current, .edge = edge, .crumbled = 0};
    }
    return count;
}

static evc_shape make_platform_box(const visible_platform *visible) {
    return (evc_shape){visible->edge - visible->plan.width, visible->plan.top, visible->edge,
                       HEIGHT, EVC_SOLID};
}

static int list_coins(const runner_config *config, const visible_platform *visible,
                      evc_shape *output) {
    int count = 0;
    for (int i = 0; i < config->coin_row; i++) {
        float x = visible->edge + visible->plan.coin_x + (float)i * config->coin_spacing;
        if (visible->plan.coins >> i & 1 && x - config->coin_size / 2 < WIDTH) {
            output[count++] =
                evc_box(x, visible->plan.coin_y, config->coin_size, config->coin_size, EVC_PRIZE);
        }
    }
    return count;
}

int evc_runner_list_shapes(const void *raw_config, const void *raw_state, int lane,
                           evc_shape *output) {
    const runner_config *config = raw_config;
    const runner_state *state = raw_state;
    float x = state->x[lane], y = state->y[lane];
    output[0] = (evc_shape){x, y, x + config->hero_size, y + config->hero_size, EVC_HERO};
    visible_platform platforms[MAX_PLATFORMS];
    int count = 1;
    const int platform_count = list_platforms(config, state, lane, platforms);
    for (int i = 0; i < platform_count; i++) {
        if (platforms[i].crumbled < 1) {
            output[count++] = make_platform_box(&platforms[i]);
        }
        count += list_coins(config, &platforms[i], output + count);
    }
    return count;
}

static evc_sprite make_sprite(const char *name, evc_shape box, int32_t pose, float value) {
    float width = box.right - box.left, height = box.bottom - box.top;
    return (evc_sprite){.name = name,
                        .x = box.left + width / 2,
                        .y = box.top + height / 2,
                        .width = width,
                        .height = height,
                        .pose = pose,
                        .value = value,
                        .hero = box.kind == EVC_HERO};
}

void evc_runner_build_scene(const void *raw_config, const void *raw_state, int lane,
                            evc_scene *scene) {
    const runner_state *state = raw_state;
    visible_platform platforms[MAX_PLATFORMS];
    int count = list_platforms(raw_config, state, lane, platforms);
    for (const visible_platform *visible = platforms; visible < platforms + count; visible++) {
        evc_scene_add(scene, make_sprite("platform", make_platform_box(visible), visible->plan.kind,
                                         visible->crumbled));
    }
    for (const evc_shape *box = scene->shapes; box < scene->shapes + scene->shape_count; box++) {
        if (box->kind == EVC_PRIZE) {
            evc_scene_add(scene, make_sprite("coin", *box, 0, 0));
        }
    }
    evc_scene_add(scene,
                  make_sprite("hero", scene->shapes[0], !state->on_ground[lane], state->vy[lane]));
    scene->scroll = state->edge_distance[lane] - state->edge[lane];
}
