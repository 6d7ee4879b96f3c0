/* A pole balanced on a cart (Barto, Sutton and Anderson, 1983), with the dynamics, initial state,
 * termination and reward of Gymnasium's CartPole-v1. Units are metres, seconds and radians.
 *
 * Sprites: "track" (spans the cart's allowed range), "cart", "pole". */
#include <evocade/game.h>

enum { WIDTH = 600, HEIGHT = 400, PIXELS_PER_METRE = 110, TRACK_Y = 300 };
enum { CART_WIDTH = 70, CART_HEIGHT = 32, POLE_WIDTH = 10 };

#define X_BOUND 4.8f
#define ANGLE_BOUND (24 * EVC_DEGREE)
#define SPEED_BOUND 50.0f

typedef struct cartpole_config {
    float gravity, cart_mass, pole_mass, pole_length, force, time_step, x_limit, angle_limit;
    float start_spread, reward_step;
    /* Derived from the options. */
    float inverse_mass, pole_moment, pole_inertia, angle_limit_radians;
} cartpole_config;

typedef struct cartpole_state {
    evc_floats x, vx, angle, spin;
    evc_ints score;
} cartpole_state;

static const char *configure_game(void *raw_config, evc_grid *) {
    cartpole_config *config = raw_config;
    float half_length = config->pole_length / 2;
    config->inverse_mass = 1 / (config->cart_mass + config->pole_mass);
    config->pole_moment = config->pole_mass * half_length * config->inverse_mass;
    config->pole_inertia = half_length * (4.0f / 3);
    config->angle_limit_radians = config->angle_limit * EVC_DEGREE;
    return nullptr;
}

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const float spread = ((const cartpole_config *)raw_config)->start_spread;
    cartpole_state *state = raw_state;
    evc_bits bits = evc_level_bits(seed, 0);
    state->x[lane] = evc_between(bits.a, -spread, spread);
    state->vx[lane] = evc_between(bits.b, -spread, spread);
    state->angle[lane] = evc_between(bits.c, -spread, spread);
    state->spin[lane] = evc_between(bits.d, -spread, spread);
    state->score[lane] = 0;
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const cartpole_config config = *(const cartpole_config *)raw_config;
    const float push_acceleration = config.force * config.inverse_mass;
    cartpole_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        float sine = evc_small_sin(state->angle[lane]), cosine = evc_small_cos(state->angle[lane]);
        float spin = state->spin[lane];
        float base_acceleration = (turn->action[lane] ? push_acceleration : -push_acceleration) +
                                  config.pole_moment * spin * spin * sine;
        float angular_acceleration = (config.gravity * sine - cosine * base_acceleration) /
                                     (config.pole_inertia - config.pole_moment * cosine * cosine);
        float x = state->x[lane] + config.time_step * state->vx[lane];
        float angle = state->angle[lane] + config.time_step * spin;
        state->x[lane] = x;
        state->angle[lane] = angle;
        state->vx[lane] += config.time_step *
                           (base_acceleration - config.pole_moment * cosine * angular_acceleration);
        state->spin[lane] += config.time_step * angular_acceleration;
        state->score[lane] += turn->live[lane];

        int x_exceeded = evc_abs(x) > config.x_limit;
        int angle_exceeded = evc_abs(angle) > config.angle_limit_radians;
        int terminated = x_exceeded | angle_exceeded;
        turn->reward[lane] = config.reward_step;
        turn->outcome[lane] = terminated * EVC_LOST;
        turn->events[lane] = terminated * EVC_EVENT_HIT;
    }
}

static const evc_sense observation_table[] = {
    {.name = "x", .low = -X_BOUND, .high = X_BOUND, .help = "cart position"},
    {.name = "vx",
     .low = -SPEED_BOUND,
     .high = SPEED_BOUND,
     .help = "cart velocity",
     .speed = true},
    {.name = "angle",
     .low = -ANGLE_BOUND,
     .high = ANGLE_BOUND,
     .help = "pole angle, clockwise from vertical"},
    {.name = "spin",
     .low = -SPEED_BOUND,
     .high = SPEED_BOUND,
     .help = "pole angular velocity",
     .speed = true},
    {},
};

static void observe_block(const void *, const void *raw_state, evc_floats *observations) {
    const cartpole_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        observations[0][lane] = state->x[lane];
        observations[1][lane] = state->vx[lane];
        observations[2][lane] = state->angle[lane];
        observations[3][lane] = state->spin[lane];
    }
    evc_bound_senses(observation_table, 4, observations);
}

static evc_sprite make_cart_sprite(const cartpole_state *state, int lane) {
    return (evc_sprite){.name = "cart",
                        .x = WIDTH / 2.0f + state->x[lane] * PIXELS_PER_METRE,
                        .y = TRACK_Y,
                        .width = CART_WIDTH,
                        .height = CART_HEIGHT,
                        .hero = true};
}

static evc_sprite make_pole_sprite(const cartpole_config *config, const cartpole_state *state,
                                   int lane) {
    float length = config->pole_length * PIXELS_PER_METRE, angle = state->angle[lane];
    float x = make_cart_sprite(state, lane).x + evc_sin(angle) * length / 2;
    float y = TRACK_Y - CART_HEIGHT / 2.0f - evc_cos(angle) * length / 2;
    return (evc_sprite){.name = "pole",
                        .x = x,
                        .y = y,
                        .width = POLE_WIDTH,
                        .height = length,
                        .angle = angle,
                        .hero = true};
}

static int list_shapes(const void *raw_config, const void *raw_state, int lane, evc_shape *shapes) {
    const evc_sprite parts[] = {make_cart_sprite(raw_state, lane),
                                make_pole_sprite(raw_config, raw_state, lane)};
    for (int i = 0; i < 2; i++) {
        evc_sprite part = parts[i];
        shapes[i] = evc_box(part.x, part.y, part.width, part.height, EVC_HERO);
        shapes[i].angle = part.angle;
    }
    return 2;
}

static void build_scene(const void *raw_config, const void *raw_state, int lane, evc_scene *scene) {
    const cartpole_config *config = raw_config;
    float track_width = 2 * config->x_limit * PIXELS_PER_METRE;
    evc_scene_add(scene, (evc_sprite){.name = "track",
                                      .x = WIDTH / 2.0f,
                                      .y = TRACK_Y,
                                      .width = track_width,
                                      .height = CART_HEIGHT});
    evc_scene_add(scene, make_cart_sprite(raw_state, lane));
    evc_scene_add(scene, make_pole_sprite(config, raw_state, lane));
}

static void measure_behaviours(const void *, const void *raw_state, int lane, int,
                               float measures[2]) {
    const cartpole_state *state = raw_state;
    measures[0] = state->x[lane];
    measures[1] = state->vx[lane];
}

static const evc_option option_table[] = {
    {EVC_NUMBER(cartpole_config, gravity, "9.8", 0, 50, "gravitational acceleration, in m/s²")},
    {EVC_NUMBER(cartpole_config, cart_mass, "1", 0.1, 100, "cart mass, in kg")},
    {EVC_NUMBER(cartpole_config, pole_mass, "0.1", 0.001, 10, "pole mass, in kg")},
    {EVC_NUMBER(cartpole_config, pole_length, "1", 0.1, 2.5, "full length of the pole, in m")},
    {EVC_NUMBER(cartpole_config, force, "10", 0, 100, "force applied by an action, in N")},
    {EVC_NUMBER(cartpole_config, time_step, "0.02", 0.001, 0.1, "integration time step, in s")},
    {EVC_NUMBER(cartpole_config, x_limit, "2.4", 0.1, 4.8,
                "maximum distance of the cart from the centre, in m")},
    {EVC_NUMBER(cartpole_config, angle_limit, "12", 1, 24, "maximum pole angle, in degrees")},
    {EVC_NUMBER(cartpole_config, start_spread, "0.05", 0, 0.2,
                "maximum magnitude of each initial state variable")},
    {EVC_NUMBER(cartpole_config, reward_step, "1", -100, 100,
                "reward per step, including the terminal step")},
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(cartpole_state, x, "cart position, in m")},
    {EVC_VARIABLE(cartpole_state, vx, "cart velocity, in m/s")},
    {EVC_VARIABLE(cartpole_state, angle, "pole angle, in radians clockwise from vertical")},
    {EVC_VARIABLE(cartpole_state, spin, "pole angular velocity, in rad/s")},
    {EVC_VARIABLE(cartpole_state, score, "number of steps taken")},
    {},
};

static const evc_binding binding_table[] = {
    {.name = "left", .buttons = EVC_BUTTON_LEFT, .label = "push"},
    {.name = "right", .buttons = EVC_BUTTON_RIGHT, .label = "push"},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "cartpole",
    .version = 1,
    .gymnasium_id = "CartPole-v1",
    .reward_threshold = 475,
    .summary = "Balance a pole on a cart: Gymnasium's CartPole-v1",
    .success = "upright at the step limit",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 50,
    .max_steps = 500,
    .survival = true,
    .actions = (const char *const[]){"left", "right", nullptr},
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .behaviours = {{.name = "final_x", .low = -2.4f, .high = 2.4f, .help = "final cart position"},
                   {.name = "final_vx", .low = -3, .high = 3, .help = "final cart velocity"}},
    .config_size = sizeof(cartpole_config),
    .state_size = sizeof(cartpole_state),
    .configure = configure_game,
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_block,
    .shapes = list_shapes,
    .scene = build_scene,
    .behave = measure_behaviours,
    .bindings = binding_table,
};
