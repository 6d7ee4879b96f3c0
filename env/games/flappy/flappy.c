/* Flappy: a tilting bird flies through an infinite sequence of pipes. There is no ceiling. */
#include "env/games/common/pipes.h"

enum { WIDTH = 288, HEIGHT = 512, GROUND = 400, BIRD_X = 60 };

typedef struct flappy_config {
    pipe_config pipes;
    float flap, gravity, max_fall, start_y, bird_width, bird_height;
    float pipe_speed, pipe_width, pipe_spacing, gap, gap_min, gap_max, drift, drift_period;
    float reward_alive, reward_aim, reward_pipe, reward_crash;
    float beats_per_pixel; /* a beat is one flap cycle: the rise, and the fall to the same y */
} flappy_config;

static const char *configure_game(void *raw_config, evc_grid *) {
    flappy_config *config = raw_config;
    config->pipes = (pipe_config){
        .floor = GROUND,
        .bird_x = BIRD_X,
        .bird_width = config->bird_width,
        .bird_height = config->bird_height,
        .gravity = config->gravity,
        .max_fall = config->max_fall,
        .first_x = WIDTH,
        .spacing = config->pipe_spacing,
        .speed = config->pipe_speed,
        .width = config->pipe_width,
        .gap = config->gap,
        .min_centre = config->gap_min,
        .centre_span = config->gap_max - config->gap_min,
        .drift = config->drift,
        .drift_rate = 2 * EVC_PI / (config->drift_period * config->pipe_speed),
        .visible_x = WIDTH,
        .score_x = BIRD_X - config->pipe_width / 2,
        .retarget_x = BIRD_X - config->bird_width / 5 - config->pipe_width,
        .expire_x =
            BIRD_X - evc_max(config->bird_width, config->bird_height) / 2 - config->pipe_width,
    };
    config->beats_per_pixel = config->gravity / (2 * evc_max(config->flap, 1) * config->pipe_speed);
    return finalize_pipe_config(&config->pipes);
}

EVC_INLINE float compute_tilt(float vy, float vy_scale) {
    return -22.5f + 112.5f * evc_max(vy, 0) * vy_scale;
}

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const flappy_config *config = raw_config;
    bird_state *state = raw_state;
    state->y[lane] = config->start_y;
    state->vy[lane] = -config->flap;
    state->tilt[lane] = compute_tilt(0, 0);
    reset_pipes(&config->pipes, state, lane, seed);
}

EVC_INLINE void move_birds(const flappy_config *config, bird_state *state, const evc_turn *turn) {
    const float flap = -config->flap, gravity = config->gravity, max_fall = config->max_fall;
    const float vy_scale = config->pipes.vy_scale;
    EVC_EACH_LANE (lane) {
        float vy = state->vy[lane];
        vy = evc_min(((turn->action[lane] & (state->y[lane] > 0)) ? flap : vy) + gravity, max_fall);
        state->vy[lane] = vy;
        state->y[lane] += vy;
        state->tilt[lane] = compute_tilt(vy, vy_scale);
    }
}

/* Broad phase: whether any bird's bounding circle overlaps a pipe or the ground. False on most
 * ticks. */
EVC_INLINE bool is_any_bird_near_obstacle(const flappy_config *config, const bird_state *state,
                                          const evc_turn *turn) {
    const float radius = evc_max(config->bird_width, config->bird_height) / 2 + 0.01f;
    const float half_width = config->pipe_width / 2, half_gap = config->gap / 2;
    evc_ints near;
    EVC_EACH_LANE (lane) {
        int overlaps_x = evc_abs(BIRD_X - half_width - state->pipe_x[lane]) < half_width + radius;
        int outside_gap = evc_abs(state->y[lane] - state->gap_y[lane]) > half_gap - radius;
        near[lane] =
            ((overlaps_x & outside_gap) | (state->y[lane] > GROUND - radius)) & turn->live[lane];
    }
    return evc_lane_mask(near);
}

/* Penetration depth of the point (x, y), relative to the gap's centre. Positive inside a pipe. */
EVC_INLINE float compute_penetration(float x, float y, float half_width, float half_gap) {
    return evc_min(half_width - evc_abs(x), evc_abs(y) - half_gap);
}

/* Narrow phase. The outline has nine points at multiples of 40 degrees: one at the beak, and four
 * pairs mirrored about the bird's long axis. */
EVC_INLINE void detect_collisions(const flappy_config *config, const bird_state *state,
                                  evc_turn *turn) {
    static const float cosines[] = {0.76604444f, 0.17364818f, -0.5f, -0.93969262f};
    static const float sines[] = {0.64278761f, 0.98480775f, 0.86602540f, 0.34202014f};
    const float long_radius = config->bird_width / 2, short_radius = config->bird_height / 2;
    const float half_width = config->pipe_width / 2, half_gap = config->gap / 2;
    EVC_EACH_LANE (lane) {
        /* Double-angle formulas keep the argument within the range of evc_small_sin. */
        float half_tilt = state->tilt[lane] * (EVC_DEGREE / 2);
        float half_sine = evc_small_sin(half_tilt);
        float sine = 2 * half_sine * evc_small_cos(half_tilt);
        float cosine = 1 - 2 * half_sine * half_sine;
        float major_x = long_radius * cosine, major_y = long_radius * sine;
        float minor_x = -short_radius * sine, minor_y = short_radius * cosine;
        float x = BIRD_X - half_width - state->pipe_x[lane];
        float y = state->y[lane] - state->gap_y[lane];
        float max_depth = compute_penetration(x + major_x, y + major_y, half_width, half_gap);
        float max_dy = major_y;
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            float axis_dy = cosines[k] * major_y;
            float axis_x = x + cosines[k] * major_x;
            float axis_y = y + axis_dy;
            float normal_x = sines[k] * minor_x, normal_y = sines[k] * minor_y;
            max_depth = evc_max(max_depth, compute_penetration(axis_x + normal_x, axis_y + normal_y,
                                                               half_width, half_gap));
            max_depth = evc_max(max_depth, compute_penetration(axis_x - normal_x, axis_y - normal_y,
                                                               half_width, half_gap));
            max_dy = evc_max(max_dy, axis_dy + normal_y);
        }
        turn->outcome[lane] = ((max_depth > 0) | (state->y[lane] + max_dy > GROUND)) * EVC_LOST;
    }
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const flappy_config *config = raw_config;
    move_birds(config, raw_state, turn);
    move_pipes(&config->pipes, raw_state);
    if (is_any_bird_near_obstacle(config, raw_state, turn)) {
        detect_collisions(config, raw_state, turn);
    } else {
        EVC_EACH_LANE (lane) {
            turn->outcome[lane] = EVC_PLAYING;
        }
    }
    bird_rewards rewards = {.alive = config->reward_alive,
                            .aim = config->reward_aim,
                            .pipe = config->reward_pipe,
                            .crash = config->reward_crash};
    finish_tick(&config->pipes, rewards, false, raw_state, turn);
}

static const evc_sense observation_table[] = {
    BIRD_OBSERVATIONS,
    {.name = "beat",
     .low = -1,
     .high = 1,
     .help = "-cos of the distance to the target gap, with a period of one flap cycle",
     .derived = true},
    {.name = "offbeat", .low = -1, .high = 1, .help = "sin of the same phase", .derived = true},
    {},
};

/* Approximates -cos(2 pi x) with an absolute error of about 0.02. */
EVC_INLINE float approximate_negative_cosine(float x) {
    float distance = evc_abs(x - evc_round(x));
    return distance * distance * (24 - 32 * distance) - 1;
}

/* A narrow gap must be entered at the right phase of the flap cycle. Small networks do not learn
 * that from the distance alone, so the observation also encodes it as a phase. */
static void observe_block(const void *raw_config, const void *raw_state, evc_floats *observations) {
    const pipe_config config = ((const flappy_config *)raw_config)->pipes;
    const float rate = ((const flappy_config *)raw_config)->beats_per_pixel;
    const bird_state *state = raw_state;
    observe_bird(raw_config, raw_state, observations);
    EVC_EACH_LANE (lane) {
        float x = state->pipe_x[lane], target_x = x < config.retarget_x ? x + config.spacing : x;
        float beats = (evc_min(target_x, config.visible_x) - config.score_x) * rate;
        observations[BIRD_OBSERVATION_COUNT][lane] = approximate_negative_cosine(beats);
        observations[BIRD_OBSERVATION_COUNT + 1][lane] = approximate_negative_cosine(beats + 0.25f);
    }
    evc_bound_senses(observation_table + BIRD_OBSERVATION_COUNT, 2,
                     observations + BIRD_OBSERVATION_COUNT);
}

static int list_shapes(const void *raw_config, const void *raw_state, int lane, evc_shape *shapes) {
    const bird_state *state = raw_state;
    shapes[0] = make_bird_box(raw_config, state, lane);
    shapes[0].round = true;
    shapes[0].angle = state->tilt[lane] * EVC_DEGREE;
    shapes[1] = (evc_shape){0, GROUND, WIDTH, HEIGHT, EVC_HAZARD};
    return 2 + list_pipes(raw_config, state, lane, shapes + 2);
}

static bool cast_rays(const void *raw_config, const void *raw_state, evc_ray_caster *caster) {
    cast_at_pipes(raw_config, raw_state, caster);
    cast_at_boundary(WIDTH, GROUND, HEIGHT, caster);
    return true;
}

static void build_scene(const void *raw_config, const void *raw_state, int lane, evc_scene *scene) {
    add_pipes(raw_config, raw_state, lane, scene);
    evc_scene_add(scene, (evc_sprite){.name = "ground",
                                      .x = WIDTH / 2.0f,
                                      .y = (GROUND + HEIGHT) / 2.0f,
                                      .width = WIDTH,
                                      .height = HEIGHT - GROUND});
    add_bird(raw_config, raw_state, lane, scene);
}

static bool animate_tick(const void *raw_config, void *raw_state, int lane, int32_t *) {
    const flappy_config *config = raw_config;
    bird_state *state = raw_state;
    bool falling = animate_fall(&config->pipes, state, lane);
    state->tilt[lane] =
        evc_max(state->tilt[lane], compute_tilt(state->vy[lane], config->pipes.vy_scale));
    return falling;
}

static const evc_option option_table[] = {
    {EVC_NUMBER(flappy_config, gap, "110", 20, 400, "height of the gap"), .easy = "140",
     .hard = "96"},
    {EVC_NUMBER(flappy_config, gap_min, "110", 0, GROUND, "minimum y of a gap's centre")},
    {EVC_NUMBER(flappy_config, gap_max, "290", 0, GROUND, "maximum y of a gap's centre")},
    {EVC_NUMBER(flappy_config, drift, "0", 0, 200, "amplitude of a gap's vertical oscillation"),
     .hard = "20"},
    {EVC_NUMBER(flappy_config, drift_period, "120", 20, 10000,
                "period of that oscillation, in ticks")},
    {EVC_NUMBER(flappy_config, pipe_speed, "3", 0.5, 20, "pipe movement per tick")},
    {EVC_NUMBER(flappy_config, pipe_width, "52", 24, 200, "width of a pipe")},
    {EVC_NUMBER(flappy_config, pipe_spacing, "180", 40, 1000,
                "distance between the left edges of consecutive pairs")},
    {EVC_NUMBER(flappy_config, flap, "8.15", 0, 30, "upward velocity set by a flap")},
    {EVC_NUMBER(flappy_config, gravity, "0.55", 0.05, 10, "downward acceleration per tick")},
    {EVC_NUMBER(flappy_config, max_fall, "15", 1, 50, "maximum downward velocity")},
    {EVC_NUMBER(flappy_config, start_y, "200", 0, GROUND, "initial y of the bird's centre")},
    {EVC_NUMBER(flappy_config, bird_width, "34", 2, 100, "length of the bird's outline")},
    {EVC_NUMBER(flappy_config, bird_height, "24", 2, 100, "height of the bird's outline")},
    BIRD_REWARD_OPTIONS(flappy_config),
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(bird_state, y, "y of the bird's centre")},
    {EVC_VARIABLE(bird_state, vy, "downward velocity")},
    {EVC_VARIABLE(bird_state, tilt, "tilt, in degrees clockwise")},
    {EVC_VARIABLE(bird_state, pipe_x, "left edge of the nearest pair that is not behind the bird")},
    {EVC_VARIABLE(bird_state, gap_y, "y of the centre of that pair's gap")},
    {EVC_VARIABLE(bird_state, score, "number of pairs passed")},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "flappy",
    .version = 1,
    .reward_threshold = 1045,
    .summary = "Flap through an endless row of pipes",
    .success = "alive at the step limit",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 60,
    .max_steps = 10000,
    .survival = true,
    .has_difficulty = true,
    .actions = bird_action_names,
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .behaviours = BIRD_BEHAVIOURS,
    .ray_from = -90,
    .ray_to = 90,
    .ray_kinds = 1 << EVC_HAZARD,
    .config_size = sizeof(flappy_config),
    .state_size = sizeof(bird_state),
    .configure = configure_game,
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_block,
    .shapes = list_shapes,
    .cast_rays = cast_rays,
    .scene = build_scene,
    .behave = measure_bird_behaviours,
    .coast = animate_tick,
    .bindings = bird_bindings,
};
