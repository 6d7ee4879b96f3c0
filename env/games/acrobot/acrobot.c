/* The acrobot (Sutton, 1996): two links with a motor at the elbow only. The dynamics, initial
 * state, termination and reward are those of Gymnasium's Acrobot-v1. Angles are anticlockwise: the
 * first from straight down, and the second from the first link. Both links are 1 m long, with their
 * centre of mass at the midpoint and a moment of inertia of 1.
 *
 * Sprites: "goal" (the target height), "link" (pose 0 for the upper one, 1 for the lower). */
#include "env/games/common/links.h"

enum { PIXELS_PER_METRE = 88 };

constexpr float MAX_SHOULDER_SPIN = 4 * EVC_PI;
constexpr float MAX_ELBOW_SPIN = 9 * EVC_PI;

typedef struct acrobot_config {
    float gravity, upper_mass, lower_mass, torque, time_step, goal_height, start_spread,
        reward_step;
} acrobot_config;

typedef struct acrobot_state {
    evc_floats angle1, angle2, spin1, spin2;
    evc_ints score;
} acrobot_state;

typedef struct joint_accelerations {
    float shoulder, elbow;
} joint_accelerations;

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const float spread = ((const acrobot_config *)raw_config)->start_spread;
    acrobot_state *state = raw_state;
    const evc_bits bits = evc_level_bits(seed, 0);
    state->angle1[lane] = evc_between(bits.a, -spread, spread);
    state->angle2[lane] = evc_between(bits.b, -spread, spread);
    state->spin1[lane] = evc_between(bits.c, -spread, spread);
    state->spin2[lane] = evc_between(bits.d, -spread, spread);
    state->score[lane] = 0;
}

/* Solves the equations of motion, M a = f, for the 2x2 mass matrix M by Cramer's rule. */
EVC_INLINE joint_accelerations compute_accelerations(const acrobot_config *config, float angle1,
                                                     float angle2, float spin1, float spin2,
                                                     float torque) {
    const float sine1 = evc_sin(angle1), cosine1 = evc_cos(angle1);
    const float sine2 = evc_sin(angle2), cosine2 = evc_cos(angle2);
    const float coupling = 0.5f * config->lower_mass;
    const float mass22 = 0.25f * config->lower_mass + 1;
    const float mass12 = mass22 + coupling * cosine2;
    const float mass11 =
        (0.25f * config->upper_mass + config->lower_mass + 1 + mass22) + 2 * coupling * cosine2;
    const float lower_gravity = coupling * config->gravity * (sine1 * cosine2 + cosine1 * sine2);
    const float upper_gravity =
        (0.5f * config->upper_mass + config->lower_mass) * config->gravity * sine1;
    const float force1 =
        coupling * sine2 * spin2 * (spin2 + 2 * spin1) - upper_gravity - lower_gravity;
    const float force2 = torque - coupling * sine2 * spin1 * spin1 - lower_gravity;
    const float inverse_determinant = 1 / (mass11 * mass22 - mass12 * mass12);
    return (joint_accelerations){
        .shoulder = (mass22 * force1 - mass12 * force2) * inverse_determinant,
        .elbow = (mass11 * force2 - mass12 * force1) * inverse_determinant};
}

/* One step of the classical Runge-Kutta method. Each stage is a loop of its own, so that the
 * processor overlaps the lanes' dependency chains. */
static void integrate_block(const acrobot_config *restrict config, acrobot_state *restrict state,
                            const evc_ints actions) {
    static const float stage_offsets[] = {0, 0.5f, 0.5f, 1};
    static const float stage_weights[] = {1, 2, 2, 1};
    evc_floats slopes[4] = {}, sums[4] = {};
    for (int stage = 0; stage < 4; stage++) {
        const float offset = stage_offsets[stage] * config->time_step,
                    weight = stage_weights[stage];
        EVC_EACH_LANE (lane) {
            const float spin1 = state->spin1[lane] + offset * slopes[2][lane];
            const float spin2 = state->spin2[lane] + offset * slopes[3][lane];
            const joint_accelerations acceleration =
                compute_accelerations(config, state->angle1[lane] + offset * slopes[0][lane],
                                      state->angle2[lane] + offset * slopes[1][lane], spin1, spin2,
                                      (float)(actions[lane] - 1) * config->torque);
            slopes[0][lane] = spin1;
            slopes[1][lane] = spin2;
            slopes[2][lane] = acceleration.shoulder;
            slopes[3][lane] = acceleration.elbow;
            sums[0][lane] += weight * spin1;
            sums[1][lane] += weight * spin2;
            sums[2][lane] += weight * acceleration.shoulder;
            sums[3][lane] += weight * acceleration.elbow;
        }
    }
    const float scale = config->time_step / 6;
    EVC_EACH_LANE (lane) {
        state->angle1[lane] = wrap_angle(state->angle1[lane] + scale * sums[0][lane]);
        state->angle2[lane] = wrap_angle(state->angle2[lane] + scale * sums[1][lane]);
        state->spin1[lane] = evc_clamp(state->spin1[lane] + scale * sums[2][lane],
                                       -MAX_SHOULDER_SPIN, MAX_SHOULDER_SPIN);
        state->spin2[lane] =
            evc_clamp(state->spin2[lane] + scale * sums[3][lane], -MAX_ELBOW_SPIN, MAX_ELBOW_SPIN);
    }
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const acrobot_config config = *(const acrobot_config *)raw_config;
    acrobot_state *state = raw_state;
    integrate_block(&config, state, turn->action);
    EVC_EACH_LANE (lane) {
        const float tip_height =
            -evc_cos(state->angle1[lane]) - evc_cos(state->angle1[lane] + state->angle2[lane]);
        const int reached_goal = tip_height > config.goal_height;
        state->score[lane] -= turn->live[lane] & !reached_goal;
        turn->reward[lane] = reached_goal ? 0 : config.reward_step;
        turn->outcome[lane] = reached_goal * EVC_LOST;
        turn->events[lane] = reached_goal * EVC_EVENT_WIN;
    }
}

static const evc_sense observation_table[] = {
    {.name = "cos1",
     .low = -1,
     .high = 1,
     .help = "cosine of the upper link's angle from straight down"},
    {.name = "sin1", .low = -1, .high = 1, .help = "sine of that angle"},
    {.name = "cos2",
     .low = -1,
     .high = 1,
     .help = "cosine of the lower link's angle from the upper link"},
    {.name = "sin2", .low = -1, .high = 1, .help = "sine of that angle"},
    {.name = "spin1",
     .low = -MAX_SHOULDER_SPIN,
     .high = MAX_SHOULDER_SPIN,
     .help = "angular velocity of the shoulder",
     .speed = true},
    {.name = "spin2",
     .low = -MAX_ELBOW_SPIN,
     .high = MAX_ELBOW_SPIN,
     .help = "angular velocity of the elbow",
     .speed = true},
    {},
};

static void observe_block(const void *, const void *raw_state, evc_floats *observations) {
    const acrobot_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const float angle1 = state->angle1[lane], angle2 = state->angle2[lane];
        observations[0][lane] = evc_cos(angle1);
        observations[1][lane] = evc_sin(angle1);
        observations[2][lane] = evc_cos(angle2);
        observations[3][lane] = evc_sin(angle2);
        observations[4][lane] = state->spin1[lane];
        observations[5][lane] = state->spin2[lane];
    }
    evc_bound_senses(observation_table, 6, observations);
}

static void make_link_sprites(const acrobot_state *state, int lane, evc_sprite links[2]) {
    const float centre = SCENE_SIZE / 2.0f, angle = EVC_PI - state->angle1[lane];
    links[0] = make_link_sprite(centre, centre, PIXELS_PER_METRE, angle);
    links[1] = make_link_sprite(2 * links[0].x - centre, 2 * links[0].y - centre, PIXELS_PER_METRE,
                                angle - state->angle2[lane]);
    links[1].pose = 1;
}

static int list_shapes(const void *, const void *raw_state, int lane, evc_shape *shapes) {
    evc_sprite links[2];
    make_link_sprites(raw_state, lane, links);
    shapes[0] = make_link_shape(links[1]);
    shapes[1] = make_link_shape(links[0]);
    return 2;
}

static void build_scene(const void *raw_config, const void *raw_state, int lane, evc_scene *scene) {
    const acrobot_config *config = raw_config;
    evc_sprite links[2];
    make_link_sprites(raw_state, lane, links);
    evc_scene_add(scene,
                  (evc_sprite){.name = "goal",
                               .x = SCENE_SIZE / 2.0f,
                               .y = SCENE_SIZE / 2.0f - config->goal_height * PIXELS_PER_METRE,
                               .width = SCENE_SIZE,
                               .height = 12});
    evc_scene_add(scene, links[0]);
    evc_scene_add(scene, links[1]);
}

static void measure_behaviours(const void *, const void *raw_state, int lane, int,
                               float measures[2]) {
    const acrobot_state *state = raw_state;
    measures[0] = state->angle1[lane];
    measures[1] = state->angle2[lane];
}

static const evc_option option_table[] = {
    {EVC_NUMBER(acrobot_config, gravity, "9.8", 0, 30, "gravitational acceleration, in m/s²")},
    {EVC_NUMBER(acrobot_config, upper_mass, "1", 0.1, 5, "mass of the upper link, in kg")},
    {EVC_NUMBER(acrobot_config, lower_mass, "1", 0.1, 5, "mass of the lower link, in kg")},
    {EVC_NUMBER(acrobot_config, torque, "1", 0, 10, "torque applied by an action, in N·m")},
    {EVC_NUMBER(acrobot_config, time_step, "0.2", 0.01, 0.2, "integration time step, in s")},
    {EVC_NUMBER(acrobot_config, goal_height, "1", 0, 2,
                "height above the pivot that the tip must exceed, in m")},
    {EVC_NUMBER(acrobot_config, start_spread, "0.1", 0, 1,
                "maximum magnitude of each initial state variable")},
    {EVC_NUMBER(acrobot_config, reward_step, "-1", -100, 100,
                "reward per step, except the terminal step")},
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(acrobot_state, angle1,
                  "upper link's angle, in radians anticlockwise from straight down")},
    {EVC_VARIABLE(acrobot_state, angle2,
                  "lower link's angle, in radians anticlockwise from the upper link")},
    {EVC_VARIABLE(acrobot_state, spin1, "angular velocity of the shoulder, in rad/s")},
    {EVC_VARIABLE(acrobot_state, spin2, "angular velocity of the elbow, in rad/s")},
    {EVC_VARIABLE(acrobot_state, score, "minus the number of steps that ended below the goal")},
    {},
};

static const evc_binding binding_table[] = {
    {.name = "nothing"},
    {.name = "clockwise", .buttons = EVC_BUTTON_LEFT, .label = "swing"},
    {.name = "anticlockwise", .buttons = EVC_BUTTON_RIGHT, .label = "swing"},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "acrobot",
    .version = 1,
    .summary = "Swing two links above a line: Gymnasium's Acrobot-v1",
    .width = SCENE_SIZE,
    .height = SCENE_SIZE,
    .ticks_per_second = 15,
    .max_steps = 500,
    .actions = (const char *const[]){"clockwise", "nothing", "anticlockwise", nullptr},
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .behaviours = {{.name = "final_angle1",
                    .low = -EVC_PI,
                    .high = EVC_PI,
                    .help = "final angle of the upper link"},
                   {.name = "final_angle2",
                    .low = -EVC_PI,
                    .high = EVC_PI,
                    .help = "final angle of the lower link"}},
    .config_size = sizeof(acrobot_config),
    .state_size = sizeof(acrobot_state),
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_block,
    .shapes = list_shapes,
    .scene = build_scene,
    .behave = measure_behaviours,
    .bindings = binding_table,
    .score_only = true,
    .gymnasium_id = "Acrobot-v1",
    .reward_threshold = -100,
};
