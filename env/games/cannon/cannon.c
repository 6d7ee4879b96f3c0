/* Cannon: a ship's cannon collects floating coins with few shots. One step is one whole shot.
 *
 * Sprites, back to front. The renderer adds the sky, clouds, gulls and water.
 *   coin     uncollected coins only; value: its index, which offsets its spin phase
 *   blocker  pose: 1 once it has been hit in this shot, else 0
 *   ball     only in flight; angle: its spin; pose: 1 once it has been blocked, else 0
 *   barrel   x, y: the pivot; width: the pivot-to-muzzle length; angle: the last shot's
 *   ship     x, y: the pivot, which is on its deck
 * The status bar shows the variables `level` (0 outside the campaign), `coins_to_win`, `shots` and
 * `coins`. The controls run from the options angle_min and power_min at -1 to angle_max and
 * power_max at 1. */
#include "env/games/cannon/generator.h"
#include "env/games/cannon/observation.h"
#include "env/games/cannon/physics.h"

static void load_items(cannon_config *config, const evc_grid *grid) {
    config->item_count = 0;
    for (int column = 0; column < grid->width; column++) {
        for (int row = 0; row < grid->height; row++) {
            if (grid->cells[row * grid->width + column] == 'o') {
                config->file_positions[config->item_count++] = make_position(column, row);
            }
        }
    }
    config->coins = config->item_count;
    for (int cell = 0; cell < grid->width * grid->height; cell++) {
        if (grid->cells[cell] == '#') {
            config->file_positions[config->item_count++] =
                make_position(cell % grid->width, cell / grid->width);
        }
    }
    config->blockers = config->item_count - config->coins;
}

static const char *parse_grid(cannon_config *config, evc_grid *grid) {
    if (grid->height > ROWS) {
        grid->faulty_row = ROWS;
        return "the grid has more than 16 rows";
    }
    for (int cell = 0; cell < grid->width * grid->height; cell++) {
        if (cell % grid->width < COLUMNS || grid->cells[cell] == '.') {
            continue;
        }
        grid->faulty_row = cell / grid->width;
        return "the row has more than 20 cells";
    }
    load_items(config, grid);
    return config->coins ? nullptr : "the grid has no coin (o)";
}

static const char *configure_game(void *raw_config, evc_grid *grid) {
    cannon_config *config = raw_config;
    if (config->angle_min > config->angle_max) {
        return "angle_min must not exceed angle_max";
    }
    if (config->power_min > config->power_max) {
        return "power_min must not exceed power_max";
    }
    config->from_file = grid != nullptr;
    const char *error = grid ? parse_grid(config, grid) : nullptr;
    if (error) {
        return error;
    }
    if (config->target > config->coins) {
        return "target is more coins than the level has";
    }
    if (!config->target) {
        config->target = config->coins;
    }
    config->hidden_shots = min_int(config->hidden_shots, min_int(config->shots, config->coins));
    config->item_count = config->coins + config->blockers;
    config->contact_distance = config->ball_radius + config->item_radius;
    config->margin = (int32_t)config->contact_distance + 1;
    config->min_sine = evc_sin(config->angle_min);
    config->max_sine = evc_sin(config->angle_max);
    compute_normalizations(config);
    return nullptr;
}

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const cannon_config *config = raw_config;
    cannon_state *state = raw_state;
    for (size_t row = 0; row < sizeof *state / sizeof(evc_words); row++) {
        memset((char *)state + row * sizeof(evc_words) + lane * sizeof(uint32_t), 0,
               sizeof(uint32_t));
    }
    state->level[lane] = config->number;
    state->shots[lane] = config->shots;
    state->coins_to_win[lane] = config->target;
    if (!config->from_file) {
        generate_level(config, state, lane, seed);
    }
    select_observed_items(config, state, lane);
}

EVC_INLINE float map_control(float control, float low, float high) {
    return low + (high - low) * (0.5f + 0.5f * control);
}

/* Distance from `position` to the unrounded trajectory's tangent at the position's x. */
EVC_INLINE float compute_miss_distance(float x, float y, float step_x, float vy, float gravity,
                                       int32_t position) {
    float ticks = ((float)get_x(position) - x) / step_x, step_y = (vy + gravity * ticks) / 2;
    float dy = y + compute_unrounded_dy(ticks, vy, gravity) - (float)get_y(position);
    return evc_abs(dy) * step_x / evc_sqrt(step_x * step_x + step_y * step_y);
}

/* Initialises the ball at the muzzle in every lane. */
static void fire_balls(const cannon_config *restrict config, cannon_state *restrict state,
                       const evc_turn *restrict turn) {
    ball_lanes *ball = &state->ball;
    EVC_EACH_LANE (lane) {
        float angle = map_control(turn->control[0][lane], config->angle_min, config->angle_max);
        float power = map_control(turn->control[1][lane], config->power_min, config->power_max);
        float sine = evc_sin(angle), cosine = evc_cos(angle);
        float x = config->pivot_x + config->barrel * cosine;
        float y = config->pivot_y + config->barrel * sine;
        float step_x = compute_step(power * cosine);
        state->miss_distance[lane] = compute_miss_distance(
            x, y, step_x, power * sine, config->gravity, state->observed_coins[0][lane]);
        state->angle[lane] = angle;
        state->power[lane] = power;
        state->muzzle_x[lane] = x;
        state->muzzle_y[lane] = y;
        state->shots[lane] = max_int(state->shots[lane] - 1, 0);
        ball->x[lane] = (float)(int32_t)x; /* truncation is floor: x, y >= 0 */
        ball->y[lane] = (float)(int32_t)y;
        ball->fraction_x[lane] = x - ball->x[lane];
        ball->fraction_y[lane] = y - ball->y[lane];
        ball->max_x[lane] = ball->fraction_x[lane] > 0 ? WIDTH - 1 : WIDTH;
        ball->max_y[lane] = ball->fraction_y[lane] > 0 ? HEIGHT - 1 : HEIGHT;
        ball->step_x[lane] = step_x;
        ball->vy[lane] = power * sine;
        ball->sine[lane] = sine;
        ball->ticks[lane] = 0;
        state->blocked[lane] = state->glance[lane] = 0;
    }
}

EVC_INLINE void store_ball_position(cannon_state *state, int lane) {
    state->ball_x[lane] = state->ball.x[lane] + state->ball.fraction_x[lane];
    state->ball_y[lane] = state->ball.y[lane] + state->ball.fraction_y[lane];
}

EVC_INLINE void restore_blockers(const cannon_config *config, cannon_state *state, int lane) {
    int word = config->coins / 32;
    state->removed[word][lane] &= (1u << config->coins % 32) - 1;
    while (++word * 32 < config->item_count) {
        state->removed[word][lane] = 0;
    }
}

EVC_INLINE void score_shot(const cannon_config *config, cannon_state *state,
                           const evc_ints coins_gained, evc_turn *turn) {
    enum { MAX_MISS_DISTANCE = 100 };
    const float reward_coin = config->reward_coin;
    const float reward_miss = config->reward_miss;
    const float reward_wide = config->reward_wide;
    const float reward_win = config->reward_win, reward_spare = config->reward_spare;
    EVC_EACH_LANE (lane) {
        int32_t miss_streak = !coins_gained[lane], shots_left = state->shots[lane];
        int32_t won = state->coins[lane] >= state->coins_to_win[lane];
        store_ball_position(state, lane);
        state->miss_streak[lane] = min_int(state->miss_streak[lane] + 1, 2) * miss_streak;
        state->glance_sum[lane] =
            max_int(min_int(state->glance_sum[lane] + state->glance[lane], 2), -2) * miss_streak;
        state->angle_sum[lane] += turn->control[0][lane];
        state->power_sum[lane] += turn->control[1][lane];
        turn->outcome[lane] = max_int(won * EVC_WON, (shots_left == 0) * EVC_LOST);
        turn->reward[lane] =
            reward_coin * (float)coins_gained[lane] +
            (reward_miss + reward_wide * evc_min(state->miss_distance[lane], MAX_MISS_DISTANCE)) *
                (float)miss_streak +
            (reward_win + reward_spare * (float)shots_left) * (float)won;
        turn->events[lane] = EVC_EVENT_SHOT | !miss_streak * EVC_EVENT_COIN |
                             (state->blocked[lane] > 0) * EVC_EVENT_HIT;
    }
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const cannon_config *config = raw_config;
    cannon_state *state = raw_state;
    evc_ints coins_gained, flying;
    EVC_EACH_LANE (lane) {
        coins_gained[lane] = -state->coins[lane];
        flying[lane] = turn->live[lane];
    }
    fire_balls(config, state, turn);
    while (evc_lane_mask(flying)) {
        simulate_arcs(config, state, flying, MAX_ARC_TICKS);
    }
    EVC_EACH_LANE (lane) {
        coins_gained[lane] += state->coins[lane];
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(state->blocked)) {
        restore_blockers(config, state, lane);
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(coins_gained)) {
        select_observed_items(config, state, lane);
    }
    score_shot(config, state, coins_gained, turn);
}

static void launch_shot(const void *raw_config, void *raw_state, int lane, evc_turn *turn) {
    cannon_state *state = raw_state;
    fire_balls(raw_config, state, turn);
    store_ball_position(state, lane);
    state->flying[lane] = true;
    turn->events[lane] = EVC_EVENT_SHOT;
}

static bool animate_tick(const void *raw_config, void *raw_state, int lane, int32_t *events) {
    cannon_state *state = raw_state;
    if (!state->flying[lane]) {
        return false;
    }
    const int32_t coins = state->coins[lane], blocked = state->blocked[lane];
    simulate_arcs(raw_config, state, state->flying, 1);
    store_ball_position(state, lane);
    if (state->coins[lane] > coins) {
        *events |= EVC_EVENT_COIN;
    }
    if (state->blocked[lane] > blocked) {
        *events |= EVC_EVENT_HIT;
    }
    return state->flying[lane];
}

static evc_shape make_circle(float x, float y, float radius, evc_kind kind) {
    evc_shape shape = evc_box(x, y, 2 * radius, 2 * radius, kind);
    shape.round = true;
    return shape;
}

/* Between shots the hero shape is at the pivot, which is therefore the origin of the rays. */
static int list_shapes(const void *raw_config, const void *raw_state, int lane, evc_shape *shapes) {
    const cannon_config *config = raw_config;
    const cannon_state *state = raw_state;
    int count = 1;
    shapes[0] =
        state->flying[lane]
            ? make_circle(state->ball_x[lane], state->ball_y[lane], config->ball_radius, EVC_HERO)
            : make_circle(config->pivot_x, config->pivot_y, config->ball_radius, EVC_HERO);
    for (int item = 0; item < config->item_count; item++) {
        int32_t position = get_position(get_positions(config, state, lane), item);
        if (!is_removed(state, lane, item)) {
            shapes[count++] = make_circle(get_x(position), get_y(position), config->item_radius,
                                          item < config->coins ? EVC_PRIZE : EVC_SOLID);
        }
    }
    return count;
}

static void build_scene(const void *raw_config, const void *raw_state, int lane, evc_scene *scene) {
    const cannon_config *config = raw_config;
    const cannon_state *state = raw_state;
    const float size = 2 * config->item_radius, ball_size = 2 * config->ball_radius;
    for (int item = 0; item < config->item_count; item++) {
        int32_t position = get_position(get_positions(config, state, lane), item);
        bool coin = item < config->coins, removed = is_removed(state, lane, item);
        if (coin && removed) {
            continue;
        }
        evc_scene_add(scene, (evc_sprite){.name = coin ? "coin" : "blocker",
                                          .x = get_x(position),
                                          .y = get_y(position),
                                          .width = size,
                                          .height = size,
                                          .pose = removed,
                                          .value = item});
    }
    if (state->flying[lane]) {
        evc_scene_add(scene, (evc_sprite){.name = "ball",
                                          .x = state->ball_x[lane],
                                          .y = state->ball_y[lane],
                                          .width = ball_size,
                                          .height = ball_size,
                                          .angle = 0.4f * state->ball.ticks[lane],
                                          .pose = state->blocked[lane] > 0,
                                          .hero = true});
    }
    evc_scene_add(scene, (evc_sprite){.name = "barrel",
                                      .x = config->pivot_x,
                                      .y = config->pivot_y,
                                      .width = config->barrel,
                                      .height = ball_size,
                                      .angle = state->angle[lane],
                                      .hero = true});
    evc_scene_add(scene, (evc_sprite){.name = "ship",
                                      .x = config->pivot_x,
                                      .y = config->pivot_y,
                                      .width = 140,
                                      .height = 70});
}

static void measure_behaviours(const void *raw_config, const void *raw_state, int lane, int,
                               float measures[2]) {
    const cannon_state *state = raw_state;
    const float shots_fired =
        (float)max_int(((const cannon_config *)raw_config)->shots - state->shots[lane], 1);
    measures[0] = state->angle_sum[lane] / shots_fired;
    measures[1] = state->power_sum[lane] / shots_fired;
}

static const evc_option option_table[] = {
    {EVC_NUMBER(cannon_config, shots, "7", 1, MAX_SHOTS, "number of shots per level"), .hard = "5"},
    {EVC_NUMBER(cannon_config, target, "0", 0, CELL_COUNT,
                "number of coins needed to win; 0 means all")},
    {EVC_NUMBER(cannon_config, coins, "7", 1, MAX_COINS, "number of coins in a generated level"),
     .easy = "3"},
    {EVC_NUMBER(cannon_config, blockers, "2", 0, MAX_BLOCKERS,
                "number of blockers in a generated level"),
     .easy = "0", .hard = "4"},
    {EVC_NUMBER(cannon_config, hidden_shots, "7", 1, MAX_COINS,
                "number of trajectories that generated coins lie on; capped at shots and coins"),
     .hard = "4"},
    {EVC_NUMBER(cannon_config, number, "0", 0, 999, "level number shown in the status bar")},
    {EVC_NUMBER(cannon_config, angle_min, "-1.5", -1.55, 1.55,
                "minimum (highest) firing angle, in radians clockwise")},
    {EVC_NUMBER(cannon_config, angle_max, "0.25", -1.55, 1.55, "maximum (lowest) firing angle")},
    {EVC_NUMBER(cannon_config, power_min, "1", 1, 200, "minimum muzzle speed")},
    {EVC_NUMBER(cannon_config, power_max, "100", 1, 200, "maximum muzzle speed")},
    {EVC_NUMBER(cannon_config, gravity, "3", 1, 50, "downward acceleration per tick")},
    {EVC_NUMBER(cannon_config, pivot_x, "60", 0, 120, "x of the cannon's pivot")},
    {EVC_NUMBER(cannon_config, pivot_y, "300", 50, 350, "y of the cannon's pivot")},
    {EVC_NUMBER(cannon_config, barrel, "30", 0, 50, "barrel length, from the pivot to the muzzle")},
    {EVC_NUMBER(cannon_config, ball_radius, "9", 1, 30, "radius of the ball")},
    {EVC_NUMBER(cannon_config, item_radius, "9", 1, 30, "radius of a coin or a blocker")},
    {EVC_NUMBER(cannon_config, reward_coin, "1", -1000, 1000, "reward per coin")},
    {EVC_NUMBER(cannon_config, reward_miss, "0", -1000, 1000,
                "reward for a shot that collects no coin")},
    {EVC_NUMBER(cannon_config, reward_wide, "-0.01", -1000, 1000,
                "reward per pixel, up to 100, by which such a shot missed the leftmost coin")},
    {EVC_NUMBER(cannon_config, reward_win, "1", -1000, 1000, "reward for winning the level")},
    {EVC_NUMBER(cannon_config, reward_spare, "0.2", -1000, 1000,
                "reward per unused shot on a win")},
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(cannon_state, level, "level number in the campaign, or 0")},
    {EVC_VARIABLE(cannon_state, shots, "number of shots remaining")},
    {EVC_VARIABLE(cannon_state, coins, "number of coins collected")},
    {EVC_VARIABLE(cannon_state, coins_to_win, "number of coins needed to win")},
    {EVC_VARIABLE(cannon_state, angle, "angle of the last shot, in radians clockwise")},
    {EVC_VARIABLE(cannon_state, power, "power of the last shot")},
    {EVC_VARIABLE(cannon_state, muzzle_x, "initial x of the last shot")},
    {EVC_VARIABLE(cannon_state, muzzle_y, "initial y of the last shot")},
    {EVC_VARIABLE(cannon_state, ball_x, "final x of the last shot")},
    {EVC_VARIABLE(cannon_state, ball_y, "final y of the last shot")},
    {EVC_VARIABLE(cannon_state, blocked, "number of blockers that the last shot hit")},
    {.name = "score",
     .type = EVC_INT,
     .offset = offsetof(cannon_state, coins),
     .help = "number of coins collected"},
    {},
};

static const char *const control_names[] = {"angle", "power", nullptr};
static const evc_binding binding_table[] = {
    {.name = "angle",
     .mode = EVC_BIND_AIM,
     .buttons = EVC_BUTTON_DOWN | EVC_BUTTON_RIGHT,
     .negative_buttons = EVC_BUTTON_UP | EVC_BUTTON_LEFT,
     .label = "aim",
     .aim = {.pivot_x = "pivot_x",
             .pivot_y = "pivot_y",
             .angle_min = "angle_min",
             .angle_max = "angle_max",
             .sprite = "barrel"}},
    {.name = "power", .mode = EVC_BIND_CHARGE, .buttons = EVC_BUTTON_PRIMARY, .label = "fire"},
    {},
};
static const evc_tile tile_table[] = {
    {.symbol = 'o', .help = "a coin"}, {.symbol = '#', .help = "a blocker"}, {}};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "cannon",
    .version = 1,
    .reward_threshold = 7.4,
    .summary = "Collect floating coins with few shots of a ship's cannon",
    .success = "the level is won",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 30,
    .max_steps = MAX_SHOTS,
    .has_difficulty = true,
    .solved_rate = 0.9,
    .controls = control_names,
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .tiles = tile_table,
    .behaviours =
        {{.name = "angle", .low = -1, .high = 1, .help = "mean angle control of the shots"},
         {.name = "power", .low = -1, .high = 1, .help = "mean power control of the shots"}},
    .ray_from = -60,
    .ray_to = 32,
    .ray_kinds = 1 << EVC_SOLID | 1 << EVC_PRIZE,
    .rays = 48,
    .ray_range = WIDTH,
    .config_size = sizeof(cannon_config),
    .state_size = sizeof(cannon_state),
    .configure = configure_game,
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_block,
    .raw_senses = raw_observation_table,
    .observe_raw = observe_raw_block,
    .shapes = list_shapes,
    .scene = build_scene,
    .behave = measure_behaviours,
    .launch = launch_shot,
    .coast = animate_tick,
    .bindings = binding_table,
};
