/* Flutter: a variant of flappy with different physics, a box collider and a lethal ceiling. */
#include "env/games/common/pipes.h"

enum { WIDTH = 320, HEIGHT = 568, BIRD_LEFT = 20, TILT_DEGREES = 20 };

typedef struct flutter_config {
    pipe_config pipes;
    float flap, rise_gravity, gravity, max_fall, start_y, bird_width, bird_height;
    float pipe_speed, pipe_width, gap, drift, drift_period;
    int32_t pipe_interval, top_min, top_max;
    float reward_alive, reward_aim, reward_pipe, reward_crash;
} flutter_config;

static const char *configure_game(void *raw_config, evc_grid *) {
    flutter_config *config = raw_config;
    float spacing = (float)config->pipe_interval * config->pipe_speed;
    config->pipes = (pipe_config){
        .floor = HEIGHT,
        .bird_x = BIRD_LEFT + config->bird_width / 2,
        .bird_width = config->bird_width,
        .bird_height = config->bird_height,
        .bird_y_offset = config->bird_height / 2,
        .gravity = config->gravity,
        .max_fall = config->max_fall,
        /* A pair that has not spawned is placed off screen, at pipe_speed times its remaining
           delay. */
        .first_x = WIDTH + spacing - config->pipe_speed,
        .spacing = spacing,
        .speed = config->pipe_speed,
        .width = config->pipe_width,
        .gap = config->gap,
        .min_centre = (float)config->top_min + config->gap / 2,
        .centre_span = (float)(config->top_max - config->top_min),
        .integer_centres = true,
        .drift = config->drift,
        .drift_rate = 2 * EVC_PI / (config->drift_period * config->pipe_speed),
        .visible_x = WIDTH - config->pipe_speed / 2,
        .score_x = BIRD_LEFT - config->pipe_width,
        .retarget_x = BIRD_LEFT - config->pipe_width,
        .expire_x = BIRD_LEFT - config->pipe_width,
    };
    return finalize_pipe_config(&config->pipes);
}

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const flutter_config *config = raw_config;
    bird_state *state = raw_state;
    state->y[lane] = config->start_y;
    state->vy[lane] = state->tilt[lane] = 0;
    reset_pipes(&config->pipes, state, lane, seed);
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const flutter_config config = *(const flutter_config *)raw_config;
    const float max_offset = (config.gap - config.bird_height) / 2; /* from the gap's centre */
    bird_state *state = raw_state;
    move_pipes(raw_config, state);
    EVC_EACH_LANE (lane) {
        float vy = state->vy[lane];
        vy = turn->action[lane] ? -config.flap : vy;
        vy = evc_min(vy + (vy < 0 ? config.rise_gravity : config.gravity), config.max_fall);
        float y = state->y[lane] + vy, x = state->pipe_x[lane];
        state->vy[lane] = vy;
        state->y[lane] = y;
        state->tilt[lane] = vy < 0 ? -TILT_DEGREES : TILT_DEGREES;

        int overlaps_x =
            (x <= BIRD_LEFT + config.bird_width) & (x + config.pipe_width >= BIRD_LEFT);
        int outside_gap = evc_abs(y + config.bird_height / 2 - state->gap_y[lane]) >= max_offset;
        int off_screen = (y <= 0) | (y + config.bird_height >= HEIGHT);
        turn->outcome[lane] = ((overlaps_x & outside_gap) | off_screen) * EVC_LOST;
    }
    bird_rewards rewards = {.alive = config.reward_alive,
                            .aim = config.reward_aim,
                            .pipe = config.reward_pipe,
                            .crash = config.reward_crash};
    finish_tick(raw_config, rewards, true, state, turn);
}

static int list_shapes(const void *raw_config, const void *raw_state, int lane, evc_shape *shapes) {
    shapes[0] = make_bird_box(raw_config, raw_state, lane);
    shapes[1] = (evc_shape){0, -HEIGHT, WIDTH, 0, EVC_HAZARD};
    shapes[2] = (evc_shape){0, HEIGHT, WIDTH, 2 * HEIGHT, EVC_HAZARD};
    return 3 + list_pipes(raw_config, raw_state, lane, shapes + 3);
}

static bool cast_rays(const void *raw_config, const void *raw_state, evc_ray_caster *caster) {
    cast_at_pipes(raw_config, raw_state, caster);
    cast_at_boundary(WIDTH, -HEIGHT, 0, caster);
    cast_at_boundary(WIDTH, HEIGHT, 2 * HEIGHT, caster);
    return true;
}

static void build_scene(const void *raw_config, const void *raw_state, int lane, evc_scene *scene) {
    add_pipes(raw_config, raw_state, lane, scene);
    add_bird(raw_config, raw_state, lane, scene);
}

static bool animate_tick(const void *raw_config, void *raw_state, int lane, int32_t *) {
    ((bird_state *)raw_state)->tilt[lane] = TILT_DEGREES;
    return animate_fall(raw_config, raw_state, lane);
}

static const evc_option option_table[] = {
    {EVC_NUMBER(flutter_config, gap, "120", 20, 400, "height of the gap"), .easy = "150",
     .hard = "84"},
    {EVC_NUMBER(flutter_config, top_min, "100", 0, HEIGHT, "minimum height of an upper pipe")},
    {EVC_NUMBER(flutter_config, top_max, "300", 0, HEIGHT, "maximum height of an upper pipe")},
    {EVC_NUMBER(flutter_config, drift, "0", 0, 200, "amplitude of a gap's vertical oscillation"),
     .hard = "24"},
    {EVC_NUMBER(flutter_config, drift_period, "100", 20, 10000,
                "period of that oscillation, in ticks")},
    {EVC_NUMBER(flutter_config, pipe_speed, "5", 0.5, 20, "pipe movement per tick")},
    {EVC_NUMBER(flutter_config, pipe_width, "62", 24, 200, "width of a pipe")},
    {EVC_NUMBER(flutter_config, pipe_interval, "100", 5, 1000, "ticks between consecutive pairs"),
     .hard = "60"},
    {EVC_NUMBER(flutter_config, flap, "8", 0, 30, "upward velocity set by a flap")},
    {EVC_NUMBER(flutter_config, rise_gravity, "0.7", 0.05, 10,
                "downward acceleration per tick while rising")},
    {EVC_NUMBER(flutter_config, gravity, "0.4", 0.05, 10, "downward acceleration per tick")},
    {EVC_NUMBER(flutter_config, max_fall, "8", 1, 50, "maximum downward velocity")},
    {EVC_NUMBER(flutter_config, start_y, "100", 1, 400, "initial y of the bird's top edge")},
    {EVC_NUMBER(flutter_config, bird_width, "40", 2, 100, "width of the bird's box")},
    {EVC_NUMBER(flutter_config, bird_height, "26", 2, 100, "height of the bird's box")},
    BIRD_REWARD_OPTIONS(flutter_config),
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(bird_state, y, "y of the bird's top edge")},
    {EVC_VARIABLE(bird_state, vy, "downward velocity")},
    {EVC_VARIABLE(bird_state, pipe_x, "left edge of the next pair; 320 or more before it enters")},
    {EVC_VARIABLE(bird_state, gap_y, "y of the centre of that pair's gap")},
    {EVC_VARIABLE(bird_state, score, "number of pairs passed")},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "flutter",
    .version = 1,
    .reward_threshold = 985,
    .summary = "Flutter through pipes, under a deadly ceiling",
    .success = "alive at the step limit",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 1000.0f / 30,
    .max_steps = 10000,
    .survival = true,
    .has_difficulty = true,
    .actions = bird_action_names,
    .senses = bird_observation_table,
    .variables = variable_table,
    .options = option_table,
    .behaviours = BIRD_BEHAVIOURS,
    .ray_from = -90,
    .ray_to = 90,
    .ray_kinds = 1 << EVC_HAZARD,
    .config_size = sizeof(flutter_config),
    .state_size = sizeof(bird_state),
    .configure = configure_game,
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_bird,
    .raw_senses = (const evc_sense[]){{}}, /* no sense is derived, so raw equals state */
    .shapes = list_shapes,
    .cast_rays = cast_rays,
    .scene = build_scene,
    .behave = measure_bird_behaviours,
    .coast = animate_tick,
    .bindings = bird_bindings,
};
