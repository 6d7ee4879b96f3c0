/* Platformer: walk and jump across a side-scrolling level to a flag.
 *
 * The viewport is 800x480. The camera follows the hero; its y is 0 unless the level is tall, and
 * `scroll` is its x. Sprites, back to front:
 *
 *   "platform"  pose 0 is an island, 40 high; 1 a plank, 16 high; 2 a lift (moving plank), whose
 *               value is its velocity. Any width, with the walking surface at the top.
 *   "spikes"    a row of spikes, each 20 wide and 16 high
 *   "flag"      the pole, 20x80, with space for cloth to its right; pose 1 once it is reached
 *   "coin"      20x20; pose is its index
 *   "hero"      24x36 by default; pose 0 standing, 1 running, 2 rising, 3 falling, 4 hurt,
 *               5 cheering; value is 1 facing right and -1 facing left
 *   "dead_zone" from y = 450 down, across the viewport; drawn over the hero. */
#include "env/games/platformer/platformer.h"
#include "env/games/platformer/rays.h"

enum { NOTHING, LEFT, RIGHT, JUMP, JUMP_LEFT, JUMP_RIGHT };

static const char *configure_game(void *raw_config, evc_grid *grid) {
    platformer_config *config = raw_config;
    /* A stop_speed above the acceleration would keep the hero from ever starting. */
    float stop_speed =
        evc_min(config->stop_speed, evc_min(config->acceleration, config->max_speed));
    config->movement = config->momentum
                           ? (movement_config){.damping = config->friction,
                                               .ground_acceleration = config->acceleration,
                                               .air_acceleration = config->acceleration,
                                               .max_speed = config->max_speed,
                                               .min_speed = stop_speed}
                           : (movement_config){.damping = 0,
                                               .ground_acceleration = config->walk_speed,
                                               .air_acceleration = config->air_speed,
                                               .max_speed = MAX_COORDINATE,
                                               .min_speed = 0};
    config->half_width = config->hero_width / 2;
    config->reward_per_pixel = config->reward_progress / 100;
    config->one = 1;
    config->from_file = grid;
    return get_level_source(config)->prepare(config, grid);
}

static void reset_episode(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const platformer_config *config = raw_config;
    platformer_state *state = raw_state;
    state->vx[lane] = state->vy[lane] = state->fall_limit[lane] = state->displacement[lane] = 0;
    state->facing[lane] = state->phase[lane] = 1;
    state->on_ground[lane] = 1;
    state->ground_ticks[lane] = state->score[lane] = state->coins[lane] = 0;
    state->final_pose[lane] = HERO_STANDING;
    for (int row = 0; row < MAX_COINS / 32; row++) {
        state->collected[row][lane] = 0;
    }
    state->seed_low[lane] = (uint32_t)seed;
    state->seed_high[lane] = (uint32_t)(seed >> 32);
    state->segment_index[lane] = 0;
    state->segment_left[lane] = state->segment_climb[lane] = 0;
    get_level_source(config)->start(config, state, lane, seed);
    get_level_source(config)->update_cache(config, state, lane);
}

/* Decrease in the distance to `goal` from `from` to `to`. No precision is lost for a distant goal.
 */
EVC_INLINE float compute_progress(float from, float to, float goal) {
    return (evc_min(to, goal) - evc_min(from, goal)) - (evc_max(to, goal) - evc_max(from, goal));
}

/* Branch-free selection with all-ones or all-zeros masks. With ?: on dependent conditions, GCC
 * duplicates the rest of the loop body per path, which doubles the loop's run time. */
EVC_INLINE uint32_t make_mask(bool condition) {
    return -(uint32_t)condition;
}
EVC_INLINE float select_or_zero(uint32_t mask, float x) {
    return evc_bits_float(evc_float_bits(x) & mask);
}
EVC_INLINE float select_float(uint32_t mask, float x, float fallback) {
    return evc_bits_float((evc_float_bits(x) & mask) | (evc_float_bits(fallback) & ~mask));
}

EVC_INLINE void move_lifts(const platformer_config *config, platformer_state *state) {
    const float rate = config->phase_rate;
    EVC_EACH_LANE (lane) {
        float phase = state->phase[lane] + rate;
        phase -= select_or_zero(make_mask(phase >= 2), 4);
        float displacement = evc_abs(phase) - 1;
        float lift_dx = state->floor.amplitude[lane] * (displacement - state->displacement[lane]);
        state->phase[lane] = phase;
        state->displacement[lane] = displacement;
        state->x[lane] += select_or_zero(-(uint32_t)state->on_ground[lane], lift_dx);
    }
}

/* Horizontal phase of a tick: updates vx and x. Returns the mask of lanes whose cache is invalid.
 */
EVC_INLINE uint32_t move_horizontally(const platformer_config *config, platformer_state *state,
                                      evc_turn *turn, const evc_floats from_x) {
    const movement_config movement = config->movement;
    const float min_x = config->half_width, flag_margin = config->flag_margin;
    const float reward_per_pixel = config->reward_per_pixel, reward_tick = config->reward_tick;
    evc_ints left_zone;
    EVC_EACH_LANE (lane) {
        int action = turn->action[lane];
        int direction_action = action - (int)(make_mask(action >= JUMP) & JUMP);
        float direction = (float)(int32_t)(make_mask(direction_action == LEFT) -
                                           make_mask(direction_action == RIGHT));
        float vx =
            compute_next_vx(&movement, state->vx[lane], direction, state->on_ground[lane] > 0);
        float unclamped_x = state->x[lane] + vx, flag_x = state->flag_x[lane];
        float x = evc_clamp(unclamped_x, min_x, flag_x + flag_margin);
        state->x[lane] = x;
        state->vx[lane] = select_or_zero(make_mask(x == unclamped_x), vx);
        state->facing[lane] =
            select_float(make_mask(direction_action == NOTHING), state->facing[lane], direction);
        turn->reward[lane] =
            reward_tick + reward_per_pixel * compute_progress(from_x[lane], x, flag_x);
        left_zone[lane] = turn->live[lane] & (make_mask(x < state->zone_left[lane]) |
                                              make_mask(x >= state->zone_right[lane]) |
                                              make_mask(state->y[lane] <= state->zone_top[lane]));
    }
    return evc_lane_mask(left_zone);
}

EVC_INLINE uint32_t make_overlap_mask(const box_lanes *lanes, int lane, float x, float top,
                                      float bottom) {
    return make_mask(x >= lanes->left[lane]) & make_mask(x <= lanes->right[lane]) &
           make_mask(bottom > lanes->top[lane]) & make_mask(top < lanes->bottom[lane]);
}

/* Vertical phase: jumping, y, landing and gravity. Writes the y range swept by the hero to `tops`
 * and `bottoms`, and returns the mask of lanes with a possible contact. */
EVC_INLINE uint32_t move_vertically(const platformer_config *config, platformer_state *state,
                                    evc_turn *turn, evc_floats tops, evc_floats bottoms) {
    const float jump = -config->jump, gravity = config->gravity, max_fall = config->max_fall;
    const float edge_fall = config->edge_fall, height = config->hero_height;
    evc_ints may_collide;
    EVC_EACH_LANE (lane) {
        float x = state->x[lane], from_y = state->y[lane], top = state->floor.top[lane];
        float platform_x = x - state->floor.amplitude[lane] * state->displacement[lane];
        uint32_t was_grounded = -(uint32_t)state->on_ground[lane];
        uint32_t jump_pressed = make_mask(turn->action[lane] >= JUMP);
        /* A grounded hero starts to fall on every tick, and lands again if supported. */
        float vy = select_float(was_grounded, select_float(jump_pressed, jump, edge_fall),
                                state->vy[lane]);
        float limit = select_float(was_grounded, select_float(jump_pressed, max_fall, edge_fall),
                                   state->fall_limit[lane]);
        uint32_t lands = make_mask(platform_x > state->floor.left[lane]) &
                         make_mask(platform_x < state->floor.right[lane]) &
                         make_mask(from_y <= top) & make_mask(from_y + vy >= top);
        float y = select_float(lands, top, evc_min(from_y + vy, DEAD_ZONE));
        state->y[lane] = y;
        state->vy[lane] = select_or_zero(~lands, evc_min(vy + gravity, limit));
        state->fall_limit[lane] = limit;
        state->on_ground[lane] = (int32_t)(lands & 1);
        state->ground_ticks[lane] += lands & turn->live[lane];
        turn->outcome[lane] = EVC_PLAYING;
        turn->events[lane] = (int32_t)(was_grounded & jump_pressed & EVC_EVENT_JUMP);
        float head = evc_min(from_y, y) - height, feet = evc_max(from_y, y);
        tops[lane] = head;
        bottoms[lane] = feet;
        may_collide[lane] =
            turn->live[lane] &
            (make_overlap_mask(&state->spikes, lane, x, head, feet) |
             make_overlap_mask(&state->pickups, lane, x, head, feet) | make_mask(y >= DEAD_ZONE));
    }
    return evc_lane_mask(may_collide);
}

/* Coins are collected even on a terminal tick. Death takes precedence over the flag. */
static void resolve_contacts(const platformer_config *config, platformer_state *state,
                             evc_turn *turn, int lane, box body) {
    enum { MAX_CONTACTS = 128 };
    entity entities[MAX_CONTACTS];
    uint32_t kind_mask = 0;
    for (int i = list_entities(config, state, lane, body, entities, MAX_CONTACTS) - 1; i >= 0;
         i--) {
        kind_mask |= 1u << entities[i].kind;
        if (entities[i].kind != COIN) {
            continue;
        }
        state->collected[entities[i].coin / 32][lane] |= 1u << entities[i].coin % 32;
        state->coins[lane]++;
        state->score[lane]++;
        turn->reward[lane] += config->reward_coin;
        turn->events[lane] |= EVC_EVENT_COIN;
    }
    if (kind_mask & 1 << COIN) {
        get_level_source(config)->update_cache(config, state, lane);
    }
    if (kind_mask & 1 << SPIKES || body.bottom >= DEAD_ZONE) {
        turn->outcome[lane] = EVC_LOST;
        turn->reward[lane] += config->reward_death;
        turn->events[lane] |= EVC_EVENT_HIT;
    } else if (kind_mask & 1 << FLAG) {
        turn->outcome[lane] = EVC_WON;
        turn->reward[lane] += config->reward_flag;
        state->score[lane] += FLAG_SCORE;
        state->final_pose[lane] = HERO_CHEERING;
    }
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const platformer_config *config = raw_config;
    platformer_state *state = raw_state;
    evc_floats from_x, from_y, tops, bottoms;
    EVC_EACH_LANE (lane) {
        from_x[lane] = state->x[lane];
        from_y[lane] = state->y[lane];
    }
    if (config->phase_rate > 0) {
        move_lifts(config, state);
    }
    EVC_EACH_LANE_IN (lane, move_horizontally(config, state, turn, from_x)) {
        get_level_source(config)->update_cache(config, state, (int)lane);
    }
    EVC_EACH_LANE_IN (lane, move_vertically(config, state, turn, tops, bottoms)) {
        float x = state->x[lane];
        box body = {x - config->half_width, tops[lane], x + config->half_width, bottoms[lane]};
        resolve_contacts(config, state, turn, (int)lane, body);
    }
    if (!config->from_file) {
        return;
    }
    /* In a level file the flag may be above the hero, so vertical progress is rewarded too. */
    const float reward_per_pixel = config->reward_per_pixel;
    EVC_EACH_LANE (lane) {
        turn->reward[lane] +=
            reward_per_pixel * compute_progress(from_y[lane], state->y[lane], state->flag_y[lane]);
    }
}

/* The observation treats spikes and gaps alike: as a hazard followed by safe floor. */
static const evc_sense observation_table[] = {
    {.name = "vx",
     .low = -2,
     .high = 2,
     .help = "rightward velocity / 7",
     .speed = true,
     .body = true},
    {.name = "vy",
     .low = -2,
     .high = 2,
     .help = "downward velocity / 12",
     .speed = true,
     .body = true},
    {.name = "on_ground",
     .low = 0,
     .high = 1,
     .help = "1 while the hero is grounded",
     .derived = true,
     .body = true},
    {.name = "over_floor",
     .low = -1,
     .high = 1,
     .help = "1 above safe floor, -1 above a hazard (spikes or a gap)",
     .derived = true},
    {.name = "floor_dy",
     .low = -1,
     .high = 1,
     .help = "y offset of the platform below or just behind the hero / 150"},
    {.name = "danger_dx",
     .low = -1,
     .high = 1,
     .help = "x offset of the next hazard / 80; negative above one"},
    {.name = "safe_dx",
     .low = -1,
     .high = 1,
     .help = "x offset of the safe floor after that hazard / 200"},
    {.name = "safe_dy",
     .low = -1,
     .high = 1,
     .help = "y offset of that floor / 150; 0 until it is visible"},
    {.name = "safe_end_dx",
     .low = -1,
     .high = 1,
     .help = "x offset of the end of that floor / 400"},
    {.name = "lift_vx",
     .low = -2,
     .high = 2,
     .help = "velocity of that floor relative to the current one / 2",
     .speed = true},
    {.name = "prize_dx",
     .low = -1,
     .high = 1,
     .help = "x offset of the nearest coins, or else of the flag / 400"},
    {.name = "prize_dy",
     .low = -1,
     .high = 1,
     .help = "y offset of their bottom edge / 400; 0 until they are visible"},
    {},
};

EVC_INLINE float scale_and_clamp(float value, float unit, float bound) {
    return evc_clamp(value * (1 / unit), -bound, bound);
}

static void observe_block(const void *raw_config, const void *raw_state, evc_floats *observations) {
    const platformer_config *config = raw_config;
    const platformer_state *state = raw_state;
    const float one = config->one, two = 2 * one, rate = config->phase_rate;
    EVC_EACH_LANE (lane) {
        float x = state->x[lane], y = state->y[lane], floor_y = state->floor.top[lane];
        float floor_x = x - state->floor.amplitude[lane] * state->displacement[lane];
        float next_x = x - state->next.amplitude[lane] * state->displacement[lane];
        float edge_dx = state->floor.right[lane] - floor_x;
        float spikes_end_dx = state->spikes.right[lane] - x;
        uint32_t has_spikes = make_mask(spikes_end_dx > 0);
        uint32_t has_coins = make_mask(state->pickups.right[lane] > 0);
        float hazard_dx = select_float(has_spikes, state->spikes.left[lane] - x, edge_dx);
        float safe_dx = select_float(has_spikes, spikes_end_dx, state->next.left[lane] - next_x);
        float safe_y = select_float(has_spikes, floor_y, state->next.top[lane]);
        float pickup_dx =
            select_float(has_coins, state->pickups.left[lane], state->flag_x[lane]) - x;
        float pickup_y = select_float(has_coins, state->pickups.bottom[lane], state->flag_y[lane]);
        uint32_t safe_visible = make_mask(safe_dx < VIEW_DISTANCE);
        uint32_t pickup_visible = make_mask(evc_abs(pickup_dx) < VIEW_DISTANCE);
        float amplitude = select_or_zero(
            safe_visible & ~has_spikes, state->next.amplitude[lane] - state->floor.amplitude[lane]);
        observations[0][lane] = scale_and_clamp(state->vx[lane], 7, two);
        observations[1][lane] = scale_and_clamp(state->vy[lane], 12, two);
        observations[2][lane] = (float)state->on_ground[lane];
        observations[3][lane] = __builtin_copysignf(one, hazard_dx);
        observations[4][lane] = scale_and_clamp(floor_y - y, 150, one);
        observations[5][lane] = scale_and_clamp(hazard_dx, 80, one);
        observations[6][lane] = scale_and_clamp(safe_dx, 200, one);
        observations[7][lane] = select_or_zero(safe_visible, scale_and_clamp(safe_y - y, 150, one));
        observations[8][lane] =
            scale_and_clamp(select_float(has_spikes, edge_dx, state->next.right[lane] - next_x),
                            VIEW_DISTANCE, one);
        observations[9][lane] =
            scale_and_clamp(amplitude * __builtin_copysignf(rate, state->phase[lane]), 2, two);
        observations[10][lane] = scale_and_clamp(pickup_dx, VIEW_DISTANCE, one);
        observations[11][lane] =
            select_or_zero(pickup_visible, scale_and_clamp(pickup_y - y, VIEW_DISTANCE, one));
    }
}

static void measure_behaviours(const void *, const void *raw_state, int lane, int steps,
                               float measures[2]) {
    const platformer_state *state = raw_state;
    measures[0] = 1 - (float)state->ground_ticks[lane] / (float)steps;
    measures[1] = (float)state->coins[lane];
}

/* Option table row for a field of generator_config. */
#define GENERATOR_OPTION(field, preset_text, low, high, help_text) \
    .name = #field, .type = EVC_TYPE_OF(((generator_config *)0)->field), \
    .offset = offsetof(platformer_config, generator.field), .preset = (preset_text), .min = (low), \
    .max = (high), .help = (help_text)

/* The ranges prevent tunnelling: the x movement per tick, including a lift's, is less than the
 * minimum hero_width plus COIN_SIZE. */
static const evc_option option_table[] = {
    {EVC_FIELD(platformer_config, momentum, "true",
               "if false, vx is walk_speed on the ground and air_speed in the air")},
    {EVC_NUMBER(platformer_config, friction, "0.85", 0, 1, "factor applied to vx per tick")},
    {EVC_NUMBER(platformer_config, acceleration, "1", 0.01, 30,
                "horizontal acceleration per tick while a direction is held")},
    {EVC_NUMBER(platformer_config, max_speed, "15", 0.1, 30, "maximum horizontal speed")},
    {EVC_NUMBER(platformer_config, stop_speed, "1", 0, 30,
                "speeds below both this and acceleration become 0")},
    {EVC_NUMBER(platformer_config, walk_speed, "4", 0.1, 30,
                "speed on the ground without momentum")},
    {EVC_NUMBER(platformer_config, air_speed, "2", 0, 30, "speed in the air without momentum")},
    {EVC_NUMBER(platformer_config, jump, "12", 1, 200, "initial upward velocity of a jump")},
    {EVC_NUMBER(platformer_config, gravity, "0.5", 0.01, 200,
                "downward acceleration per tick during a jump")},
    {EVC_NUMBER(platformer_config, max_fall, "12", 0.5, 200,
                "maximum downward velocity during a jump")},
    {EVC_NUMBER(platformer_config, edge_fall, "6", 0.5, 200,
                "constant velocity of a fall from an edge")},
    {EVC_NUMBER(platformer_config, hero_width, "24", 16, 60, "width of the hero")},
    {EVC_NUMBER(platformer_config, hero_height, "36", 8, 100, "height of the hero")},
    {EVC_NUMBER(platformer_config, lift_swing, "40", 10, 200,
                "amplitude of a moving platform's oscillation")},
    {EVC_NUMBER(platformer_config, lift_speed, "1.5", 0, 5, "speed of a moving platform")},
    {GENERATOR_OPTION(screens, "4", 0, 100, "minimum level length, in screens"), .easy = "2",
     .hard = "5"},
    {GENERATOR_OPTION(jumps, "8", 1, 84, "minimum number of gaps"), .easy = "5", .hard = "12"},
    {GENERATOR_OPTION(width_min, "80", 20, 2000, "minimum platform width"), .easy = "160",
     .hard = "60"},
    {GENERATOR_OPTION(width_max, "260", 20, 2000, "maximum platform width"), .easy = "320",
     .hard = "220"},
    {GENERATOR_OPTION(gap_min, "60", 0, 2000, "minimum gap between platforms"), .hard = "80"},
    {GENERATOR_OPTION(gap_max, "190", 0, 2000, "maximum gap between platforms"), .easy = "130",
     .hard = "210"},
    {GENERATOR_OPTION(rise, "80", 0, 200,
                      "maximum height difference between consecutive platforms"),
     .easy = "50", .hard = "90"},
    {GENERATOR_OPTION(spike_chance, "0.75", 0, 1,
                      "probability of spikes on a platform that is wide enough"),
     .easy = "0.2", .hard = "0.85"},
    {GENERATOR_OPTION(spike_row, "3", 1, 10, "maximum number of spikes in a row"), .easy = "1"},
    {GENERATOR_OPTION(spike_margin, "60", 10, 1000, "minimum floor width on each side of spikes"),
     .easy = "100", .hard = "45"},
    {GENERATOR_OPTION(coin_chance, "0.7", 0, 1, "probability of three coins at a platform")},
    {GENERATOR_OPTION(lift_chance, "0", 0, 1, "probability that an odd-numbered platform moves"),
     .hard = "0.7"},
    {EVC_NUMBER(platformer_config, reward_progress, "1", -100, 100,
                "reward per 100 pixels of progress toward the flag")},
    {EVC_NUMBER(platformer_config, reward_coin, "0.1", -100, 100, "reward per coin")},
    {EVC_NUMBER(platformer_config, reward_flag, "10", -100, 100, "reward for reaching the flag")},
    {EVC_NUMBER(platformer_config, reward_death, "-1", -100, 100,
                "reward for hitting spikes or the dead zone")},
    {EVC_NUMBER(platformer_config, reward_tick, "0", -100, 100, "reward per tick")},
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(platformer_state, x, "x of the hero's centre")},
    {EVC_VARIABLE(platformer_state, y, "y of the hero's feet")},
    {EVC_VARIABLE(platformer_state, vx, "rightward velocity, excluding a moving platform's")},
    {EVC_VARIABLE(platformer_state, vy, "downward velocity")},
    {EVC_VARIABLE(platformer_state, on_ground, "1 while the hero is on a platform")},
    {EVC_VARIABLE(platformer_state, facing, "1 to the right, -1 to the left")},
    {EVC_VARIABLE(platformer_state, coins, "number of coins collected")},
    {EVC_VARIABLE(platformer_state, score, "1 for each coin, and 10 for the flag")},
    {},
};

static const evc_tile tile_table[] = {
    {.symbol = '#', .help = "an island"},
    {.symbol = '-', .help = "a plank"},
    {.symbol = '~', .help = "a plank that moves from side to side"},
    {.symbol = '^', .help = "spikes"},
    {.symbol = 'o', .help = "a coin"},
    {.symbol = 'S', .help = "the start: the hero stands on the first platform below"},
    {.symbol = 'F', .help = "the flag"},
    {},
};

static const char *const action_names[] = {"nothing",   "left",       "right", "jump",
                                           "jump_left", "jump_right", nullptr};

static const evc_binding binding_table[] = {
    {.name = "nothing"},
    {.name = "left", .buttons = EVC_BUTTON_LEFT, .label = "walk"},
    {.name = "right", .buttons = EVC_BUTTON_RIGHT, .label = "walk"},
    {.name = "jump", .buttons = EVC_BUTTON_PRIMARY, .label = "jump"},
    {.name = "jump_left", .buttons = EVC_BUTTON_LEFT | EVC_BUTTON_PRIMARY},
    {.name = "jump_right", .buttons = EVC_BUTTON_RIGHT | EVC_BUTTON_PRIMARY},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "platformer",
    .version = 1,
    .reward_threshold = 44,
    .summary = "Walk and jump across a side-scrolling level to a flag",
    .success = "the flag is reached",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 60,
    .max_steps = 4000,
    .has_difficulty = true,
    .actions = action_names,
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .tiles = tile_table,
    .behaviours =
        {{.name = "airborne", .low = 0, .high = 1, .help = "fraction of ticks spent airborne"},
         {.name = "coins", .low = 0, .high = 20, .help = "number of coins collected"}},
    .ray_from = -180,
    .ray_to = 180,
    .ray_kinds = 1 << EVC_HAZARD | 1 << EVC_SOLID | 1 << EVC_PRIZE,
    .config_size = sizeof(platformer_config),
    .state_size = sizeof(platformer_state),
    .configure = configure_game,
    .reset = reset_episode,
    .step = step_block,
    .observe = observe_block,
    .shapes = evc_platformer_list_shapes,
    .cast_rays = cast_rays,
    .ray_cache_size = sizeof(ray_cache),
    .scene = evc_platformer_build_scene,
    .behave = measure_behaviours,
    .coast = evc_platformer_animate_ending,
    .bindings = binding_table,
};
