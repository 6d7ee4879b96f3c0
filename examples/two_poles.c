/* A plug-in game: two poles of different lengths on one cart (Wieland, 1991), as in the NEAT
 * paper. Units are metres, kilograms, seconds and radians.
 *
 *     evocade train ./libtwo_poles.so --algo neat
 */
#include <evocade/game.h>

enum { WIDTH = 600, HEIGHT = 300, PIXELS_PER_METRE = 110, TRACK_Y = 220 };
enum { X, VX, LONG_ANGLE, LONG_VELOCITY, SHORT_ANGLE, SHORT_VELOCITY, STATE_SIZE };

#define GRAVITY 9.8f
#define CART_MASS 1.0f
#define MASS_PER_METRE 0.1f
#define HINGE_FRICTION 2e-6f
#define TRACK_FRICTION 5e-4f
#define TIME_STEP 0.01f /* two integration steps per game step */
#define X_LIMIT 2.4f
#define ANGLE_LIMIT (36 * EVC_DEGREE)

typedef struct game_config {
    float long_pole, short_pole, force, start_angle, start_spread;
} game_config;

typedef struct game_state {
    evc_floats values[STATE_SIZE];
    evc_ints score;
} game_state;

static void reset(const void *options, void *block, int lane, uint64_t seed) {
    const game_config *config = options;
    game_state *state = block;
    float angle_offset =
        evc_between(evc_level_bits(seed, 0).a, -config->start_spread, config->start_spread);
    for (int i = 0; i < STATE_SIZE; i++) {
        state->values[i][lane] = 0;
    }
    state->values[LONG_ANGLE][lane] = (config->start_angle + angle_offset) * EVC_DEGREE;
    state->score[lane] = 0;
}

/* A pole's effective force and mass on the cart, and the terms of its angular acceleration. */
typedef struct pole_terms {
    float force, mass, tangential_acceleration, cosine;
} pole_terms;

EVC_INLINE pole_terms compute_pole_terms(float length, float angle, float angular_velocity) {
    float mass = MASS_PER_METRE * length, moment = mass * length / 2;
    float sine = evc_small_sin(angle), cosine = evc_small_cos(angle);
    float tangential_acceleration = GRAVITY * sine - HINGE_FRICTION / moment * angular_velocity;
    return (pole_terms){.force = moment * angular_velocity * angular_velocity * sine -
                                 0.75f * mass * cosine * tangential_acceleration,
                        .mass = mass * (1 - 0.75f * cosine * cosine),
                        .tangential_acceleration = tangential_acceleration,
                        .cosine = cosine};
}

/* Computes the time derivatives of the state vector `values`. */
static void compute_derivatives(game_config config, const evc_floats push, evc_floats *values,
                                evc_floats *derivatives) {
    EVC_EACH_LANE (lane) {
        pole_terms a = compute_pole_terms(config.long_pole, values[LONG_ANGLE][lane],
                                          values[LONG_VELOCITY][lane]);
        pole_terms b = compute_pole_terms(config.short_pole, values[SHORT_ANGLE][lane],
                                          values[SHORT_VELOCITY][lane]);
        float vx = values[VX][lane], friction = TRACK_FRICTION * (float)((vx > 0) - (vx < 0));
        float acceleration = (config.force * push[lane] - friction + a.force + b.force) /
                             (CART_MASS + a.mass + b.mass);
        derivatives[X][lane] = vx;
        derivatives[VX][lane] = acceleration;
        derivatives[LONG_ANGLE][lane] = values[LONG_VELOCITY][lane];
        derivatives[LONG_VELOCITY][lane] =
            1.5f / config.long_pole * (a.tangential_acceleration - acceleration * a.cosine);
        derivatives[SHORT_ANGLE][lane] = values[SHORT_VELOCITY][lane];
        derivatives[SHORT_VELOCITY][lane] =
            1.5f / config.short_pole * (b.tangential_acceleration - acceleration * b.cosine);
    }
}

/* One step of the classical fourth-order Runge-Kutta method. */
static void integrate(const game_config *config, const evc_floats push, evc_floats *values) {
    static const float stage_offsets[] = {0.5f, 0.5f, 1, 0}, weights[] = {1, 2, 2, 1};
    evc_floats stage_values[STATE_SIZE], derivatives[STATE_SIZE], sum[STATE_SIZE] = {0};
    for (int stage = 0; stage < 4; stage++) {
        compute_derivatives(*config, push, stage ? stage_values : values, derivatives);
        for (int i = 0; i < STATE_SIZE; i++) {
            EVC_EACH_LANE (lane) {
                sum[i][lane] += weights[stage] * derivatives[i][lane];
                stage_values[i][lane] =
                    values[i][lane] + stage_offsets[stage] * TIME_STEP * derivatives[i][lane];
            }
        }
    }
    /* Lanes that have ended are still stepped; the clamp keeps them finite. */
    for (int i = 0; i < STATE_SIZE; i++) {
        EVC_EACH_LANE (lane) {
            values[i][lane] = evc_clamp(values[i][lane] + TIME_STEP / 6 * sum[i][lane], -100, 100);
        }
    }
}

static void step(const void *options, void *block, evc_turn *turn) {
    game_state *state = block;
    integrate(options, turn->control[0], state->values);
    integrate(options, turn->control[0], state->values);
    EVC_EACH_LANE (lane) {
        float max_angle = evc_max(evc_abs(state->values[LONG_ANGLE][lane]),
                                  evc_abs(state->values[SHORT_ANGLE][lane]));
        int failed = (evc_abs(state->values[X][lane]) > X_LIMIT) | (max_angle > ANGLE_LIMIT);
        state->score[lane] += turn->live[lane];
        turn->reward[lane] = 1;
        turn->outcome[lane] = failed * EVC_LOST;
        turn->events[lane] = failed * EVC_EVENT_HIT;
    }
}

static void observe(const void *, const void *block, evc_floats *senses) {
    static const float scales[STATE_SIZE] = {4.8f, 2, 0.52f, 2, 0.52f, 2};
    const game_state *state = block;
    for (int i = 0; i < STATE_SIZE; i++) {
        EVC_EACH_LANE (lane) {
            senses[i][lane] = evc_clamp(state->values[i][lane] * (1 / scales[i]), -10, 10);
        }
    }
}

static evc_shape make_pole_shape(float x, float metres, float angle) {
    float length = metres * PIXELS_PER_METRE;
    evc_shape shape = evc_box(x + evc_sin(angle) * length / 2,
                              TRACK_Y - 24 - evc_cos(angle) * length / 2, 5, length, EVC_HERO);
    shape.angle = angle;
    return shape;
}

static int list_shapes(const void *options, const void *block, int lane, evc_shape *shapes) {
    const game_config *config = options;
    const game_state *state = block;
    float x = WIDTH / 2.0f + state->values[X][lane] * PIXELS_PER_METRE;
    shapes[0] = evc_box(x, TRACK_Y - 12, 70, 24, EVC_HERO);
    shapes[1] = make_pole_shape(x - 15, config->long_pole, state->values[LONG_ANGLE][lane]);
    shapes[2] = make_pole_shape(x + 15, config->short_pole, state->values[SHORT_ANGLE][lane]);
    shapes[3] = evc_box(WIDTH / 2.0f, TRACK_Y + 4, 2 * X_LIMIT * PIXELS_PER_METRE, 8, EVC_SOLID);
    return 4;
}

static const evc_option option_table[] = {
    {EVC_NUMBER(game_config, long_pole, "1", 0.05, 1.5, "pole length, in metres")},
    {EVC_NUMBER(game_config, short_pole, "0.1", 0.05, 1.5, "pole length, in metres")},
    {EVC_NUMBER(game_config, force, "10", 0, 50, "force of a control of 1, in newtons")},
    {EVC_NUMBER(game_config, start_angle, "1", -15, 15,
                "initial angle of the long pole, in degrees")},
    {EVC_NUMBER(game_config, start_spread, "0", 0, 15, "maximum random offset of start_angle")},
    {0},
};

static const evc_sense sense_table[] = {
    {.name = "x", .low = -10, .high = 10, .help = "cart position"},
    {.name = "vx", .low = -10, .high = 10, .help = "cart velocity", .speed = true},
    {.name = "long_angle", .low = -10, .high = 10, .help = "long pole angle, clockwise"},
    {.name = "long_spin", .low = -10, .high = 10, .help = "its angular velocity", .speed = true},
    {.name = "short_angle", .low = -10, .high = 10, .help = "short pole angle, clockwise"},
    {.name = "short_spin", .low = -10, .high = 10, .help = "its angular velocity", .speed = true},
    {0},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "two_poles",
    .version = 1,
    .summary = "Balance two poles on one cart",
    .success = "both upright at the step limit",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 50,
    .max_steps = 100000,
    .survival = true,
    .controls = (const char *const[]){"push", NULL},
    .senses = sense_table,
    .variables = (const evc_variable[]){{EVC_VARIABLE(game_state, score, "steps taken")}, {0}},
    .options = option_table,
    .config_size = sizeof(game_config),
    .state_size = sizeof(game_state),
    .reset = reset,
    .step = step,
    .observe = observe,
    .shapes = list_shapes,
};
