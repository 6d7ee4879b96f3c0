/* Cannon's config and state. */
#pragma once

#include <evocade/game.h>

enum { WIDTH = 550, HEIGHT = 400 };
enum {
    COLUMNS = 20,
    ROWS = 16,
    CELL_COUNT = COLUMNS * ROWS,
    CELL_SIZE = 18,
    GRID_X = 182,
    GRID_Y = 90
};
enum { MAX_COINS = 16, MAX_BLOCKERS = 8, MAX_ITEMS = MAX_COINS + MAX_BLOCKERS };
enum { MAX_SHOTS = 100, OBSERVED_COINS = 3, OBSERVED_BLOCKERS = 2 };

EVC_INLINE int32_t min_int(int32_t a, int32_t b) {
    return a < b ? a : b;
}
EVC_INLINE int32_t max_int(int32_t a, int32_t b) {
    return a > b ? a : b;
}

/* A position packs an item's centre as x << 16 | y, so positions sort by x, then y. 0 means no
 * item. */
EVC_INLINE int32_t make_position(int column, int row) {
    return (GRID_X + CELL_SIZE * column + CELL_SIZE / 2) << 16 |
           (GRID_Y + CELL_SIZE * row + CELL_SIZE / 2);
}
EVC_INLINE int32_t get_x(int32_t position) {
    return position >> 16;
}
EVC_INLINE int32_t get_y(int32_t position) {
    return position & 0xffff;
}

/* Affine map of a quantity's range over the grid to -1..1. */
typedef struct normalization {
    float middle, scale;
} normalization;

typedef struct cannon_config {
    int32_t shots, target, coins, blockers, hidden_shots, number;
    float angle_min, angle_max, power_min, power_max, gravity;
    float pivot_x, pivot_y, barrel, ball_radius, item_radius;
    float reward_coin, reward_miss, reward_wide, reward_win, reward_spare;
    /* Derived from the options. A level's items are its coins, sorted by position, followed by its
     * blockers in row-major order. */
    float contact_distance;   /* centre distance at which the ball touches an item */
    int32_t margin;           /* integer bound on contact_distance plus the ball's fraction */
    float min_sine, max_sine; /* of the firing angle */
    normalization bearing, distance;
    int32_t item_count;
    bool from_file;
    int32_t file_positions[CELL_COUNT];
} cannon_config;

/* A ball moves in integer steps, so the fractional part of the muzzle's position is constant. */
typedef struct ball_lanes {
    evc_floats x, y;
    evc_floats fraction_x, fraction_y;
    evc_floats max_x, max_y; /* maximum integer x and y inside the viewport */
    evc_floats step_x;       /* x movement per tick, in pixels */
    evc_floats ticks;        /* since vy was set */
    evc_floats vy;
    evc_floats sine; /* of the firing angle */
} ball_lanes;

typedef struct cannon_state {
    evc_ints level, shots, coins, coins_to_win, blocked, miss_streak;
    evc_floats angle, power, muzzle_x, muzzle_y, ball_x, ball_y;
    evc_floats miss_distance; /* distance from the last trajectory to the leftmost coin */
    evc_ints glance; /* 1 if that shot hit its first blocker above centre, -1 if below, else 0 */
    evc_ints glance_sum; /* sum of `glance` over consecutive misses */
    evc_floats angle_sum, power_sum;
    evc_ints observed_coins[OBSERVED_COINS], observed_blockers[OBSERVED_BLOCKERS];
    evc_ints flying; /* nonzero only during playback */
    ball_lanes ball;
    /* One bit per item: a collected coin, or a blocker hit in this shot. The last word is a zero
     * sentinel. */
    evc_words removed[CELL_COUNT / 32 + 1];
    evc_ints positions[MAX_ITEMS]; /* of a generated level */
} cannon_state;

/* Strided view of the item positions of a level file or a generated level. */
typedef struct position_view {
    const char *data;
    size_t byte_stride;
} position_view;

EVC_INLINE position_view get_positions(const cannon_config *config, const cannon_state *state,
                                       int lane) {
    if (config->from_file) {
        return (position_view){.data = (const char *)config->file_positions,
                               .byte_stride = sizeof(int32_t)};
    }
    return (position_view){.data = (const char *)state->positions + lane * sizeof(int32_t),
                           .byte_stride = sizeof(evc_ints)};
}

EVC_INLINE int32_t get_position(position_view positions, int item) {
    return *(const int32_t *)(positions.data + item * positions.byte_stride);
}

EVC_INLINE bool is_removed(const cannon_state *state, int lane, unsigned item) {
    return state->removed[item / 32][lane] >> item % 32 & 1;
}

EVC_INLINE float round_up(float value) {
#ifdef __SSE4_1__
    return __builtin_ceilf(value); /* same result in one instruction */
#else
    return evc_ceil(value);
#endif
}

/* Signed movement per tick, in pixels, at velocity `speed`. */
EVC_INLINE float compute_step(float speed) {
    return __builtin_copysignf(round_up(evc_abs(speed) * 0.5f), speed);
}
