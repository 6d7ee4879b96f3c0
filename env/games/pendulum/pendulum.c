/* An underpowered pendulum to swing up and balance, with the dynamics, initial state and reward of
 * Gymnasium's Pendulum-v1. The angle is anticlockwise from straight up.
 *
 * Sprites: "torque" (its value is the latest control), "link". */
#include "env/games/common/links.h"

enum { LINK_LENGTH = 140 };

constexpr float MAX_SPIN = 8;
constexpr float MAX_TORQUE = 2;

typedef struct pendulum_config {
    float gravity, mass, length, time_step, start_angle, start_spin, reward_scale;
} pendulum_config;

typedef struct pendulum_state {
    evc_floats angle, spin, torque, score;
} pendulum_state;

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const pendulum_config *config = raw_config;
    pendulum_state *state = raw_state;
    const evc_bits bits = evc_level_bits(seed, 0);
    state->angle[lane] =
        evc_between(bits.a, -config->start_angle, config->start_angle) * EVC_DEGREE;
    state->spin[lane] = evc_between(bits.b, -config->start_spin, config->start_spin);
    state->torque[lane] = 0;
    state->score[lane] = 0;
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const pendulum_config config = *(const pendulum_config *)raw_config;
    const float gravity_gain = 1.5f * config.gravity / config.length;
    const float torque_gain = 3 / (config.mass * config.length * config.length);
    pendulum_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const float angle = state->angle[lane], spin = state->spin[lane];
        const float torque = MAX_TORQUE * turn->control[0][lane];
        const float cost = angle * angle + 0.1f * spin * spin + 0.001f * torque * torque;
        const float acceleration = gravity_gain * evc_sin(angle) + torque_gain * torque;
        const float next_spin =
            evc_clamp(spin + acceleration * config.time_step, -MAX_SPIN, MAX_SPIN);
        state->angle[lane] = wrap_angle(angle + next_spin * config.time_step);
        state->spin[lane] = next_spin;
        state->torque[lane] = torque;
        state->score[lane] -= cost * (float)turn->live[lane];
        turn->reward[lane] = -cost * config.reward_scale;
        turn->outcome[lane] = EVC_PLAYING;
        turn->events[lane] = 0;
    }
}

static const evc_sense observation_table[] = {
    {.name = "cos", .low = -1, .high = 1, .help = "cosine of the angle from straight up"},
    {.name = "sin", .low = -1, .high = 1, .help = "sine of that angle"},
    {.name = "spin", .low = -MAX_SPIN, .high = MAX_SPIN, .help = "angular velocity", .speed = true},
    {},
};

static void observe_block(const void *, const void *raw_state, evc_floats *observations) {
    const pendulum_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const float angle = state->angle[lane];
        observations[0][lane] = evc_cos(angle);
        observations[1][lane] = evc_sin(angle);
        observations[2][lane] = state->spin[lane];
    }
    evc_bound_senses(observation_table, 3, observations);
}

static evc_sprite make_rod_sprite(const pendulum_state *state, int lane) {
    evc_sprite rod =
        make_link_sprite(SCENE_SIZE / 2.0f, SCENE_SIZE / 2.0f, LINK_LENGTH, -state->angle[lane]);
    rod.pose = 1;
    return rod;
}

static int list_shapes(const void *, const void *raw_state, int lane, evc_shape *shapes) {
    shapes[0] = make_link_shape(make_rod_sprite(raw_state, lane));
    return 1;
}

static void build_scene(const void *, const void *raw_state, int lane, evc_scene *scene) {
    const pendulum_state *state = raw_state;
    evc_scene_add(scene, (evc_sprite){.name = "torque",
                                      .x = SCENE_SIZE / 2.0f,
                                      .y = SCENE_SIZE / 2.0f,
                                      .width = 72,
                                      .height = 72,
                                      .value = state->torque[lane] / MAX_TORQUE});
    evc_scene_add(scene, make_rod_sprite(state, lane));
}

static void measure_behaviours(const void *, const void *raw_state, int lane, int,
                               float measures[2]) {
    const pendulum_state *state = raw_state;
    measures[0] = state->angle[lane];
    measures[1] = state->spin[lane];
}

static const evc_option option_table[] = {
    {EVC_NUMBER(pendulum_config, gravity, "10", 0, 50, "gravitational acceleration, in m/s²")},
    {EVC_NUMBER(pendulum_config, mass, "1", 0.1, 10, "mass of the rod, in kg")},
    {EVC_NUMBER(pendulum_config, length, "1", 0.1, 10, "length of the rod, in m")},
    {EVC_NUMBER(pendulum_config, time_step, "0.05", 0.001, 0.1, "integration time step, in s")},
    {EVC_NUMBER(pendulum_config, start_angle, "180", 0, 180,
                "maximum initial angle from straight up, in degrees")},
    {EVC_NUMBER(pendulum_config, start_spin, "1", 0, 8,
                "maximum initial angular velocity, in rad/s")},
    {EVC_NUMBER(pendulum_config, reward_scale, "1", -100, 100,
                "multiplies the negated cost of each step")},
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(pendulum_state, angle, "angle, in radians anticlockwise from straight up")},
    {EVC_VARIABLE(pendulum_state, spin, "angular velocity, in rad/s")},
    {EVC_VARIABLE(pendulum_state, torque, "latest torque, in N·m")},
    {EVC_VARIABLE(pendulum_state, score, "minus the total cost")},
    {},
};

static const evc_binding binding_table[] = {
    {.name = "torque",
     .mode = EVC_BIND_AXIS,
     .buttons = EVC_BUTTON_LEFT,
     .negative_buttons = EVC_BUTTON_RIGHT,
     .label = "turn"},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "pendulum",
    .version = 1,
    .summary = "Swing a rod up and hold it: Gymnasium's Pendulum-v1",
    .width = SCENE_SIZE,
    .height = SCENE_SIZE,
    .ticks_per_second = 20,
    .max_steps = 200,
    .controls = (const char *const[]){"torque", nullptr},
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .behaviours = {{.name = "final_angle", .low = -EVC_PI, .high = EVC_PI, .help = "final angle"},
                   {.name = "final_spin",
                    .low = -MAX_SPIN,
                    .high = MAX_SPIN,
                    .help = "final angular velocity"}},
    .config_size = sizeof(pendulum_config),
    .state_size = sizeof(pendulum_state),
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_block,
    .shapes = list_shapes,
    .scene = build_scene,
    .behave = measure_behaviours,
    .bindings = binding_table,
    .score_only = true,
    .gymnasium_id = "Pendulum-v1",
    .control_bounds = (const evc_bounds[]){{.low = -MAX_TORQUE, .high = MAX_TORQUE}},
};
