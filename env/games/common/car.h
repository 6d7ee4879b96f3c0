/* The mountain car (Moore, 1990), shared by its discrete and continuous forms. The road's height is
 * sin(3 x).
 *
 * Sprites: "road" (its box spans the road's positions and heights), "flag", "car". */
#pragma once

#include <evocade/game.h>

enum {
    WIDTH = 600,
    HEIGHT = 400,
    ROAD_Y = 235,
    ROAD_AMPLITUDE = 105,
    CAR_WIDTH = 46,
    CAR_HEIGHT = 28,
    FLAG_HEIGHT = 50
};

constexpr float MIN_X = -1.2f;
constexpr float MAX_X = 0.6f;
constexpr float MAX_SPEED = 0.07f;
constexpr float MARGIN = 30; /* pixels beside each end of the road */
constexpr float PIXELS_PER_UNIT = (WIDTH - 2 * MARGIN) / (MAX_X - MIN_X);

typedef struct car_config {
    float gravity, force, goal_x, goal_velocity;
    float reward_step, reward_goal, reward_effort; /* each form has its own terms */
} car_config;

typedef struct car_state {
    evc_floats x, vx, min_x, score;
} car_state;

static void reset_episode(const void *, void *raw_state, int lane, uint64_t seed) {
    car_state *state = raw_state;
    state->x[lane] = evc_between(evc_level_bits(seed, 0).a, -0.6f, -0.4f);
    state->vx[lane] = 0;
    state->min_x[lane] = state->x[lane];
    state->score[lane] = 0;
}

/* Moves one lane under `throttle`, in -1..1, and sets its outcome. Returns 1 at the goal, else 0.
 */
EVC_INLINE int move_car(const car_config *config, car_state *state, int lane, float throttle,
                        evc_turn *turn) {
    const float acceleration =
        throttle * config->force - config->gravity * evc_cos(3 * state->x[lane]);
    const float free_vx = evc_clamp(state->vx[lane] + acceleration, -MAX_SPEED, MAX_SPEED);
    const float x = evc_clamp(state->x[lane] + free_vx, MIN_X, MAX_X);
    const float vx = evc_max(free_vx, x > MIN_X ? -MAX_SPEED : 0);
    const int reached_goal = (x >= config->goal_x) & (vx >= config->goal_velocity);
    state->x[lane] = x;
    state->vx[lane] = vx;
    state->min_x[lane] = evc_min(state->min_x[lane], x);
    turn->outcome[lane] = reached_goal * EVC_LOST;
    turn->events[lane] = reached_goal * EVC_EVENT_WIN;
    return reached_goal;
}

static const evc_sense observation_table[] = {
    {.name = "x", .low = MIN_X, .high = MAX_X, .help = "position along the road"},
    {.name = "vx",
     .low = -MAX_SPEED,
     .high = MAX_SPEED,
     .help = "velocity per step",
     .speed = true},
    {},
};

static void observe_block(const void *, const void *raw_state, evc_floats *observations) {
    const car_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        observations[0][lane] = state->x[lane];
        observations[1][lane] = state->vx[lane];
    }
    evc_bound_senses(observation_table, 2, observations);
}

/* A sprite that stands upright on the road at `x`. */
static evc_sprite make_road_sprite(const char *name, float x, float width, float height) {
    return (evc_sprite){.name = name,
                        .x = MARGIN + (x - MIN_X) * PIXELS_PER_UNIT,
                        .y = ROAD_Y - ROAD_AMPLITUDE * evc_sin(3 * x) - height / 2,
                        .width = width,
                        .height = height};
}

static evc_sprite make_car_sprite(const car_state *state, int lane) {
    evc_sprite car = make_road_sprite("car", state->x[lane], CAR_WIDTH, CAR_HEIGHT);
    const float slope = 3 * ROAD_AMPLITUDE / PIXELS_PER_UNIT * evc_cos(3 * state->x[lane]);
    /* A Padé approximation of atan, within 0.01 for these slopes. */
    car.angle = -slope / (1 + 0.28f * slope * slope);
    car.x += evc_sin(car.angle) * CAR_HEIGHT / 2;
    car.y += (1 - evc_cos(car.angle)) * CAR_HEIGHT / 2;
    car.hero = true;
    return car;
}

static int list_shapes(const void *raw_config, const void *raw_state, int lane, evc_shape *shapes) {
    const evc_sprite car = make_car_sprite(raw_state, lane);
    const evc_sprite flag =
        make_road_sprite("flag", ((const car_config *)raw_config)->goal_x, 4, FLAG_HEIGHT);
    shapes[0] = evc_box(car.x, car.y, car.width, car.height, EVC_HERO);
    shapes[0].angle = car.angle;
    shapes[1] = evc_box(flag.x, flag.y, flag.width, flag.height, EVC_PRIZE);
    return 2;
}

static void build_scene(const void *raw_config, const void *raw_state, int lane, evc_scene *scene) {
    const car_config *config = raw_config;
    evc_scene_add(scene, (evc_sprite){.name = "road",
                                      .x = WIDTH / 2.0f,
                                      .y = ROAD_Y,
                                      .width = WIDTH - 2 * MARGIN,
                                      .height = 2 * ROAD_AMPLITUDE});
    evc_scene_add(scene, make_road_sprite("flag", config->goal_x, 30, FLAG_HEIGHT));
    evc_scene_add(scene, make_car_sprite(raw_state, lane));
}

static void measure_behaviours(const void *, const void *raw_state, int lane, int,
                               float measures[2]) {
    const car_state *state = raw_state;
    measures[0] = state->min_x[lane];
    measures[1] = state->vx[lane];
}

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(car_state, x, "position along the road")},
    {EVC_VARIABLE(car_state, vx, "velocity per step")},
    {EVC_VARIABLE(car_state, min_x, "leftmost position so far")},
    {EVC_VARIABLE(car_state, score, "the return under the default rewards")},
    {},
};

#define CAR_OPTIONS(default_force, default_goal_x) \
    {EVC_NUMBER(car_config, gravity, "0.0025", 0, 0.01, \
                "acceleration on the steepest slope, per step")}, \
        {EVC_NUMBER(car_config, force, default_force, 0, 0.01, \
                    "acceleration at full throttle, per step")}, \
        {EVC_NUMBER(car_config, goal_x, default_goal_x, -0.3, 0.6, "position of the flag")}, { \
        EVC_NUMBER(car_config, goal_velocity, "0", 0, 0.07, "minimum velocity at the flag") \
    }

/* The descriptor fields that both forms have. */
#define CAR_DESCRIPTOR \
    .abi = EVC_GAME_ABI, .version = 1, .width = WIDTH, .height = HEIGHT, .ticks_per_second = 30, \
    .senses = observation_table, .variables = variable_table, \
    .behaviours = \
        {{.name = "min_x", .low = MIN_X, .high = -0.4f, .help = "leftmost position"}, \
         {.name = "final_vx", .low = -MAX_SPEED, .high = MAX_SPEED, .help = "final velocity"}}, \
    .config_size = sizeof(car_config), .state_size = sizeof(car_state), .reset = reset_episode, \
    .observe = observe_block, .shapes = list_shapes, .scene = build_scene, \
    .behave = measure_behaviours, .score_only = true
