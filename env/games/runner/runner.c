/* Runner: an endless runner with increasing speed, over platforms that extend to the bottom edge.
 *
 * Sprites, back to front. The camera stays at (0, 0), and the scene's scroll is the distance run.
 *   "platform"  Extends to y = 600. Its width is a multiple of `tile`. Pose is a platform_kind.
 *               Value is the crumbled fraction, 0..1; at 1 it has no collider.
 *   "coin"      20x20 by default.
 *   "hero"      30x30 by default, facing right. Pose 0 is running, 1 airborne. Value is vy. */
#include "env/games/runner/runner.h"
#include "env/games/runner/rays.h"

enum { SCORE_DISTANCE = 30 }; /* distance per point of score */

/* Applies the jump and gravity, and scrolls the world. */
EVC_INLINE void move_heroes(const runner_config *config, runner_state *state, evc_turn *turn,
                            evc_floats old_y) {
    const float jump = -config->jump, spring = -config->spring, gravity = config->gravity;
    const float acceleration = config->acceleration, top_speed = config->top_speed;
    EVC_EACH_LANE (lane) {
        float jump_vy = state->current.kind[lane] == SPRINGY ? spring : jump, vy = state->vy[lane];
        int jumps = turn->action[lane] & state->on_ground[lane];
        old_y[lane] = state->y[lane];
        state->vy[lane] = (jumps ? jump_vy : vy) + gravity;
        state->y[lane] += state->vy[lane];
        state->speed[lane] = evc_min(state->speed[lane] + acceleration, top_speed);
        state->edge[lane] -= state->speed[lane];
        turn->events[lane] = jumps * EVC_EVENT_JUMP;
    }
}

/* Separates the hero and the current platform along the axis of minimum penetration. Returns the
 * mask of lanes whose hero has passed that platform. */
EVC_INLINE uint32_t resolve_collisions(const runner_config *config, runner_state *state,
                                       const evc_turn *turn) {
    const float size = config->hero_size;
    evc_ints passed;
    EVC_EACH_LANE (lane) {
        float x = state->x[lane];
        float y = state->y[lane];
        float vy = state->vy[lane];
        float durability = state->durability[lane];
        float max_x = state->edge[lane], min_x = max_x - (state->current.width[lane] + size);
        float rest_y = state->current.top[lane] - size;
        float overlap_x = evc_min(x - min_x, max_x - x), overlap_y = y - rest_y;
        int touches = evc_min(overlap_x, evc_min(overlap_y, durability)) > 0;
        int lands = touches & (overlap_y <= overlap_x), pushed = touches & (overlap_y > overlap_x);
        float pushed_x = x - min_x <= max_x - x ? min_x : max_x;
        state->x[lane] = pushed ? pushed_x : x;
        state->y[lane] = lands ? rest_y : y;
        state->vy[lane] = lands ? 0 : vy;
        state->on_ground[lane] = lands;
        state->durability[lane] = durability - (float)lands;
        state->ground_ticks[lane] += (float)lands;
        passed[lane] = (max_x <= state->x[lane]) & turn->live[lane];
    }
    return evc_lane_mask(passed);
}

/* Tests the next coin against the hero's swept bounding box, which prevents tunnelling. */
EVC_INLINE void collect_coins(const runner_config *config, runner_state *state,
                              const evc_floats old_y, evc_ints collected) {
    const float radius = config->coin_size / 2;
    const float reach = config->hero_size + radius;
    const float spacing = config->coin_spacing;
    EVC_EACH_LANE (lane) {
        float x = state->edge[lane] + state->next_coin_x[lane] - state->x[lane];
        float y = state->current.coin_y[lane];
        float min_y = evc_min(state->y[lane], old_y[lane]);
        float max_y = evc_max(state->y[lane], old_y[lane]);
        uint32_t coin_bit = state->next_coin_bit[lane], remaining = state->current.coins[lane];
        int taken = (x < reach) & (y + radius > min_y) & (y - reach < max_y) &
                    ((remaining & coin_bit) != 0);
        int advances = taken | (x <= -radius);
        state->current.coins[lane] = remaining ^ (coin_bit & -(uint32_t)taken);
        state->next_coin_bit[lane] = coin_bit + (coin_bit & -(uint32_t)advances);
        state->next_coin_x[lane] += advances ? spacing : 0;
        state->coins[lane] += taken;
        collected[lane] = taken;
    }
}

EVC_INLINE void score_tick(const runner_config *config, runner_state *state,
                           const evc_ints collected, evc_turn *turn) {
    const float reward_alive = config->reward_alive;
    const float reward_coin = config->reward_coin;
    const float reward_fall = config->reward_fall;
    const float min_x = -config->hero_size;
    EVC_EACH_LANE (lane) {
        int lost = (state->y[lane] >= HEIGHT) | (state->x[lane] <= min_x);
        float distance = state->edge_distance[lane] - state->edge[lane];
        state->score[lane] = (int32_t)(distance * (1.0f / SCORE_DISTANCE)) + state->coins[lane];
        turn->outcome[lane] = lost * EVC_LOST;
        turn->reward[lane] =
            (lost ? reward_fall : reward_alive) + reward_coin * (float)collected[lane];
        turn->events[lane] |= collected[lane] * EVC_EVENT_COIN | lost * EVC_EVENT_HIT;
    }
}

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    evc_floats old_y;
    evc_ints collected;
    move_heroes(raw_config, raw_state, turn, old_y);
    uint32_t passed = resolve_collisions(raw_config, raw_state, turn);
    collect_coins(raw_config, raw_state, old_y, collected);
    score_tick(raw_config, raw_state, collected, turn);
    EVC_EACH_LANE_IN (lane, passed) {
        evc_runner_advance_platform(raw_config, raw_state, (int)lane);
    }
}

enum { X_SCALE = 350, Y_SCALE = 100 }; /* observation scales, in pixels */

static const evc_sense observation_table[] = {
    {.name = "speed",
     .low = -1,
     .high = 1,
     .help = "scroll speed: -1 at rest, 1 at top_speed",
     .speed = true,
     .body = true},
    {.name = "vy",
     .low = -2,
     .high = 2,
     .help = "downward velocity / jump",
     .speed = true,
     .body = true},
    {.name = "footing",
     .low = -1,
     .high = 1,
     .help = "current platform: 0 plain, 1 springy, -0.5 to -1 as it crumbles",
     .derived = true,
     .body = true},
    {.name = "end_dx",
     .low = -1,
     .high = 1,
     .help = "distance to its right edge: -1 at the hero, 1 at 700 ahead or off screen"},
    {.name = "next_dx",
     .low = -1,
     .high = 1,
     .help = "distance to the next platform's left edge, on the same scale"},
    {.name = "next_end_dx",
     .low = -1,
     .high = 1,
     .help = "distance to the next platform's right edge, on the same scale"},
    {.name = "next_dy",
     .low = -2,
     .high = 2,
     .help = "(next platform's top - y of the feet) / 100, once it is visible"},
    {.name = "coin",
     .low = -1,
     .high = 1,
     .help = "proximity of the current platform's next coin, 0..1; negated at running height",
     .derived = true},
    {},
};

static const evc_sense raw_observation_table[] = {
    {.name = "coin_dx",
     .low = -1,
     .high = 1,
     .help = "x offset of the current platform's next coin / 700; 1 if none is visible"},
    {.name = "coin_dy",
     .low = -2,
     .high = 2,
     .help = "(that coin's y - hero y) / 100; 0 if none is visible"},
    {},
};

static void observe_raw_block(const void *, const void *raw_state, evc_floats *observations) {
    const runner_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const float coin_x = state->edge[lane] + state->next_coin_x[lane];
        const int is_visible =
            ((state->current.coins[lane] & state->next_coin_bit[lane]) != 0) & (coin_x < WIDTH);
        const float dx = (coin_x - state->x[lane]) * (0.5f / X_SCALE);
        const float dy = (state->current.coin_y[lane] - state->y[lane]) * (1.0f / Y_SCALE);
        observations[0][lane] = is_visible ? dx : 1;
        observations[1][lane] = is_visible ? dy : 0;
    }
    evc_bound_senses(raw_observation_table, 2, observations);
}

/* Maps a distance ahead of the hero to -1..`horizon`. */
EVC_INLINE float encode_distance(float distance, float horizon, float one) {
    return evc_clamp(distance * (1.0f / X_SCALE) - 1, -one, horizon);
}

static void observe_block(const void *raw_config, const void *raw_state, evc_floats *observations) {
    const runner_config *config = raw_config;
    const runner_state *state = raw_state;
    const float size = config->hero_size, one = config->one, two = 2 * one;
    const float speed_scale = config->speed_scale;
    const float vy_scale = config->vy_scale;
    const float durability_scale = config->durability_scale;
    EVC_EACH_LANE (lane) {
        float x = state->x[lane], top = state->current.top[lane], next_top = state->next.top[lane];
        float end_dx = state->edge[lane] - x;
        float next_dx = end_dx + state->current.gap[lane];
        float visible_distance = WIDTH - x;
        float horizon = encode_distance(visible_distance, one, one);
        float target_y = (next_dx < visible_distance ? next_top : top) - size;
        float proximity =
            horizon - encode_distance(end_dx + state->next_coin_x[lane], horizon, one);
        float coin = proximity * (state->current.coin_y[lane] < top - size ? 0.5f : -0.5f);
        float wear = evc_min(state->durability[lane] * durability_scale, one) - 1;
        observations[0][lane] = evc_min(state->speed[lane] * speed_scale - 1, one);
        observations[1][lane] = evc_clamp(state->vy[lane] * vy_scale, -two, two);
        observations[2][lane] = wear + (float)(state->current.kind[lane] == SPRINGY);
        observations[3][lane] = encode_distance(end_dx, horizon, one);
        observations[4][lane] = encode_distance(next_dx, horizon, one);
        observations[5][lane] = encode_distance(next_dx + state->next.width[lane], horizon, one);
        observations[6][lane] =
            evc_clamp((target_y - state->y[lane]) * (1.0f / Y_SCALE), -two, two);
        observations[7][lane] = state->current.coins[lane] & state->next_coin_bit[lane] ? coin : 0;
    }
}

static void measure_behaviours(const void *, const void *raw_state, int lane, int steps,
                               float measures[2]) {
    const runner_state *state = raw_state;
    measures[0] = 1 - state->ground_ticks[lane] / (float)steps;
    measures[1] = 100 * (float)state->coins[lane] / (float)steps;
}

#define OPTION(...) EVC_NUMBER(runner_config, __VA_ARGS__)

static const evc_option option_table[] = {
    {OPTION(jump, "10", 1, 30, "upward velocity set by a jump")},
    {OPTION(spring, "12", 1, 30, "upward velocity set by a jump from a springy platform")},
    {OPTION(gravity, "0.5", 0.05, 5, "downward acceleration per tick")},
    {OPTION(start_speed, "4", 1, 30, "initial scroll speed")},
    {OPTION(acceleration, "0.01", 0, 1, "scroll acceleration per tick")},
    {OPTION(top_speed, "12", 1, 30, "maximum scroll speed"), .easy = "9"},
    {OPTION(hero_size, "30", 10, 60, "side of the hero's box")},
    {OPTION(tile, "30", 10, 100, "width of a tile")},
    {OPTION(tiles_min, "8", 1, 100, "minimum platform width, in tiles"), .easy = "12", .hard = "2"},
    {OPTION(tiles_max, "20", 1, 100, "maximum platform width, in tiles")},
    {OPTION(tight, "0", 0, 1, "fraction of platforms with the minimum feasible width"),
     .hard = "0.5"},
    {OPTION(gap_min, "100", 20, 600, "minimum gap width")},
    {OPTION(gap_max, "200", 20, 600, "maximum gap width"), .easy = "150", .hard = "260"},
    {OPTION(step_max, "50", 0, 400, "maximum height difference between consecutive platforms"),
     .easy = "30"},
    {OPTION(top_min, "150", 60, 590, "minimum y of a platform's top")},
    {OPTION(top_max, "550", 60, 590, "maximum y of a platform's top")},
    {OPTION(leeway, "5", 1, 15, "minimum number of take-off ticks that reach the next platform"),
     .easy = "8"},
    {OPTION(springy, "0.15", 0, 1, "fraction of platforms that are springy"), .easy = "0.1",
     .hard = "0.3"},
    {OPTION(crumbling, "0.3", 0, 1, "fraction that crumble, if they can be crossed in time"),
     .easy = "0.15", .hard = "0.5"},
    {OPTION(crumble_ticks, "30", 1, 1000, "ticks of contact until a crumbling platform collapses"),
     .easy = "45", .hard = "20"},
    {OPTION(coin_row, "4", 0, 16, "maximum number of coins per platform")},
    {OPTION(coin_size, "20", 4, 60, "side of a coin's box")},
    {OPTION(reward_alive, "0.1", -100, 100, "reward per non-terminal tick")},
    {OPTION(reward_coin, "0.1", -100, 100, "reward per coin")},
    {OPTION(reward_fall, "-1", -100, 100, "reward for the terminal tick")},
    {},
};

static const evc_variable variable_table[] = {
    {EVC_VARIABLE(runner_state, x, "x of the hero's left edge")},
    {EVC_VARIABLE(runner_state, y, "y of the hero's top edge")},
    {EVC_VARIABLE(runner_state, vy, "downward velocity")},
    {EVC_VARIABLE(runner_state, speed, "scroll speed")},
    {EVC_VARIABLE(runner_state, on_ground, "1 while the hero stands on a platform")},
    {EVC_VARIABLE(runner_state, edge, "right edge of the nearest platform not behind the hero")},
    {EVC_VARIABLE(runner_state, coins, "number of coins collected")},
    {EVC_VARIABLE(runner_state, score, "floor(distance / 30) + coins")},
    {},
};

static const evc_binding binding_table[] = {
    {.name = "nothing"},
    {.name = "jump", .buttons = EVC_BUTTON_PRIMARY, .label = "jump"},
    {},
};

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "runner",
    .version = 1,
    .reward_threshold = 485,
    .summary = "Jump from platform to platform, ever faster",
    .success = "alive at the step limit",
    .width = WIDTH,
    .height = HEIGHT,
    .ticks_per_second = 40,
    .max_steps = 5000,
    .survival = true,
    .has_difficulty = true,
    .actions = (const char *const[]){"nothing", "jump", nullptr},
    .senses = observation_table,
    .variables = variable_table,
    .options = option_table,
    .behaviours =
        {{.name = "aloft", .low = 0.3f, .high = 1, .help = "fraction of ticks spent airborne"},
         {.name = "coin_rate", .low = 0, .high = 4, .help = "coins per 100 ticks"}},
    .ray_from = -30,
    .ray_to = 90,
    .ray_kinds = 1 << EVC_SOLID | 1 << EVC_PRIZE,
    .config_size = sizeof(runner_config),
    .state_size = sizeof(runner_state),
    .configure = evc_runner_configure,
    .reset = evc_runner_reset,
    .step = step_block,
    .observe = observe_block,
    .raw_senses = raw_observation_table,
    .observe_raw = observe_raw_block,
    .shapes = evc_runner_list_shapes,
    .cast_rays = cast_rays,
    .ray_cache_size = sizeof(ray_cache),
    .scene = evc_runner_build_scene,
    .behave = measure_behaviours,
    .bindings = binding_table,
};
