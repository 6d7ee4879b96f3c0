/* Cannon's observation: the leftmost coin in polar coordinates from the pivot, the next coins
 * relative to it, and the blockers near the line of sight. */
#pragma once

#include "env/games/cannon/cannon.h"

#include <stdlib.h>

enum { COVER_DISTANCE = 40 }; /* distance from the line of sight at which a blocker's cover is 0 */

static const evc_sense observation_table[] = {
    {.name = "shots", .low = 0, .high = 1, .help = "fraction of the shots remaining", .body = true},
    {.name = "needed",
     .low = 0,
     .high = 1,
     .help = "fraction of the target remaining",
     .body = true},
    {.name = "missed",
     .low = 0,
     .high = 1,
     .help = "0.5 after one shot without a coin, 1 after two or more consecutive ones",
     .derived = true,
     .body = true},
    {.name = "blocked",
     .low = 0,
     .high = 1,
     .help = "1 if the last shot hit a blocker",
     .derived = true,
     .body = true},
    {.name = "glances",
     .low = -1,
     .high = 1,
     .help = "sum over consecutive misses: +0.5 for a blocker hit above centre, -0.5 below",
     .derived = true,
     .body = true},
    {.name = "bearing",
     .low = -1,
     .high = 1,
     .help = "sine of the leftmost coin's bearing: -1 is the grid's highest, 1 its lowest"},
    {.name = "distance",
     .low = -1,
     .high = 1,
     .help = "distance to that coin: -1 is the grid's nearest, 1 its farthest"},
    {.name = "coin2_bearing",
     .low = -1,
     .high = 1,
     .help = "(second coin's bearing - first coin's) / 2; 0 if there is none"},
    {.name = "coin2_distance",
     .low = -1,
     .high = 1,
     .help = "(second coin's distance - first coin's) / 2; 0 if there is none"},
    {.name = "coin3_bearing",
     .low = -1,
     .high = 1,
     .help = "as coin2_bearing, for the third coin from the left"},
    {.name = "coin3_distance",
     .low = -1,
     .high = 1,
     .help = "as coin2_distance, for the third coin from the left"},
    {.name = "blocker1_cover",
     .low = 0,
     .high = 1,
     .help = "1 for a blocker on the line to the leftmost coin, falling to 0 at a distance of 40",
     .derived = true},
    {.name = "blocker1_side",
     .low = -1,
     .high = 1,
     .help = "blocker1_cover, negated if the blocker is above the line",
     .derived = true},
    {.name = "blocker2_cover",
     .low = 0,
     .high = 1,
     .help = "as blocker1_cover, for the second nearest blocker to that line",
     .derived = true},
    {.name = "blocker2_side",
     .low = -1,
     .high = 1,
     .help = "as blocker1_side, for the second nearest blocker to that line",
     .derived = true},
    {},
};

enum { FIRST_COIN_INDEX = 5, FIRST_BLOCKER_INDEX = FIRST_COIN_INDEX + 2 * OBSERVED_COINS };

/* A position relative to the pivot. The option ranges ensure distance > 0. */
typedef struct pivot_offset {
    float x, y, distance;
} pivot_offset;

EVC_INLINE pivot_offset compute_pivot_offset(float pivot_x, float pivot_y, int32_t position) {
    float x = (float)get_x(position) - pivot_x, y = (float)get_y(position) - pivot_y;
    return (pivot_offset){.x = x, .y = y, .distance = evc_sqrt(x * x + y * y)};
}

static void compute_normalizations(cannon_config *config) {
    float min_bearing = 1, max_bearing = -1, min_distance = 2 * WIDTH, max_distance = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        pivot_offset offset = compute_pivot_offset(config->pivot_x, config->pivot_y,
                                                   make_position(cell % COLUMNS, cell / COLUMNS));
        min_bearing = evc_min(min_bearing, offset.y / offset.distance);
        max_bearing = evc_max(max_bearing, offset.y / offset.distance);
        min_distance = evc_min(min_distance, offset.distance);
        max_distance = evc_max(max_distance, offset.distance);
    }
    config->bearing = (normalization){.middle = (min_bearing + max_bearing) / 2,
                                      .scale = 2 / (max_bearing - min_bearing)};
    config->distance = (normalization){.middle = (min_distance + max_distance) / 2,
                                       .scale = 2 / (max_distance - min_distance)};
}

EVC_INLINE float normalize_value(normalization range, float value) {
    return evc_clamp((value - range.middle) * range.scale, -1, 1);
}

EVC_INLINE void select_coins(const cannon_config *config, cannon_state *state, int lane) {
    const position_view positions = get_positions(config, state, lane);
    uint32_t remaining = ~state->removed[0][lane];
    for (int i = 0, word = 0; i < OBSERVED_COINS; i++, remaining &= remaining - 1) {
        while (!remaining) {
            remaining = ~state->removed[++word][lane];
        }
        int item = 32 * word + __builtin_ctz(remaining);
        state->observed_coins[i][lane] =
            get_position(positions, min_int(item, config->coins - 1)) & -(item < config->coins);
    }
}

EVC_INLINE void select_blockers(const cannon_config *config, cannon_state *state, int lane) {
    enum { ITEM_MASK = 512 - 1, EXCLUDED_KEY = 1 << 30 };
    const position_view positions = get_positions(config, state, lane);
    const int32_t pivot_x = (int32_t)config->pivot_x, pivot_y = (int32_t)config->pivot_y;
    const int32_t coin = state->observed_coins[0][lane];
    int32_t keys[OBSERVED_BLOCKERS] = {EXCLUDED_KEY, EXCLUDED_KEY};
    for (int item = config->coins; item < config->item_count; item++) {
        int32_t position = get_position(positions, item);
        int32_t cross_product = (get_x(position) - pivot_x) * (get_y(coin) - pivot_y) -
                                (get_y(position) - pivot_y) * (get_x(coin) - pivot_x);
        int32_t key = abs(cross_product) * (ITEM_MASK + 1) + item +
                      EXCLUDED_KEY * (get_x(position) > get_x(coin));
        keys[1] = min_int(keys[1], max_int(keys[0], key));
        keys[0] = min_int(keys[0], key);
    }
    for (int i = 0; i < OBSERVED_BLOCKERS; i++) {
        state->observed_blockers[i][lane] =
            get_position(positions, keys[i] & ITEM_MASK) & -(keys[i] < EXCLUDED_KEY);
    }
}

/* Selects the observed items: the leftmost coins, and the blockers nearest to the line from the
 * pivot to the first of them. */
static void select_observed_items(const cannon_config *config, cannon_state *state, int lane) {
    select_coins(config, state, lane);
    select_blockers(config, state, lane);
}

EVC_INLINE void observe_coins(const cannon_config *restrict config,
                              const cannon_state *restrict state, evc_floats *restrict rows) {
    for (int i = 0; i < OBSERVED_COINS; i++) {
        EVC_EACH_LANE (lane) {
            pivot_offset coin = compute_pivot_offset(config->pivot_x, config->pivot_y,
                                                     state->observed_coins[i][lane]);
            float bearing = normalize_value(config->bearing, coin.y / coin.distance);
            float distance = normalize_value(config->distance, coin.distance);
            float weight = state->observed_coins[i][lane] ? (i ? 0.5f : 1) : 0;
            rows[2 * i][lane] = weight * (bearing - (i ? rows[0][lane] : 0));
            rows[2 * i + 1][lane] = weight * (distance - (i ? rows[1][lane] : 0));
        }
    }
}

EVC_INLINE void observe_blockers(const cannon_config *restrict config,
                                 const cannon_state *restrict state, evc_floats *restrict rows) {
    for (int i = 0; i < OBSERVED_BLOCKERS; i++) {
        EVC_EACH_LANE (lane) {
            pivot_offset coin = compute_pivot_offset(config->pivot_x, config->pivot_y,
                                                     state->observed_coins[0][lane]);
            pivot_offset blocker = compute_pivot_offset(config->pivot_x, config->pivot_y,
                                                        state->observed_blockers[i][lane]);
            float below =
                (blocker.y * coin.x - blocker.x * coin.y) / (coin.distance * COVER_DISTANCE);
            float cover = state->observed_blockers[i][lane] ? evc_max(1 - evc_abs(below), 0) : 0;
            rows[2 * i][lane] = cover;
            rows[2 * i + 1][lane] = below < 0 ? -cover : cover;
        }
    }
}

static void observe_block(const void *raw_config, const void *raw_state, evc_floats *observations) {
    const cannon_config *config = raw_config;
    const cannon_state *state = raw_state;
    const float shot_scale = 1 / (float)config->shots, coin_scale = 1 / (float)config->target;
    EVC_EACH_LANE (lane) {
        observations[0][lane] = evc_min((float)state->shots[lane] * shot_scale, 1);
        observations[1][lane] = evc_clamp(1 - (float)state->coins[lane] * coin_scale, 0, 1);
        observations[2][lane] = (float)state->miss_streak[lane] * 0.5f;
        observations[3][lane] = state->blocked[lane] ? 1 : 0;
        observations[4][lane] = (float)state->glance_sum[lane] * 0.5f;
    }
    observe_coins(config, state, observations + FIRST_COIN_INDEX);
    observe_blockers(config, state, observations + FIRST_BLOCKER_INDEX);
}

static const evc_sense raw_observation_table[] = {
    {.name = "blocker1_dx",
     .low = -2,
     .high = 2,
     .help = "x offset from the leftmost coin of the blocker nearest to the line to it / 400; 0 if "
             "there is none"},
    {.name = "blocker1_dy", .low = -2, .high = 2, .help = "y offset of that blocker / 400"},
    {.name = "blocker2_dx",
     .low = -2,
     .high = 2,
     .help = "as blocker1_dx, for the second nearest blocker"},
    {.name = "blocker2_dy",
     .low = -2,
     .high = 2,
     .help = "as blocker1_dy, for the second nearest blocker"},
    {},
};

static void observe_raw_block(const void *, const void *raw_state, evc_floats *observations) {
    const cannon_state *state = raw_state;
    for (int i = 0; i < OBSERVED_BLOCKERS; i++) {
        EVC_EACH_LANE (lane) {
            const pivot_offset coin = compute_pivot_offset(0, 0, state->observed_coins[0][lane]);
            const pivot_offset blocker =
                compute_pivot_offset(0, 0, state->observed_blockers[i][lane]);
            const float scale = state->observed_blockers[i][lane] ? 1.0f / 400 : 0;
            observations[2 * i][lane] = (blocker.x - coin.x) * scale;
            observations[2 * i + 1][lane] = (blocker.y - coin.y) * scale;
        }
    }
    evc_bound_senses(raw_observation_table, 2 * OBSERVED_BLOCKERS, observations);
}
