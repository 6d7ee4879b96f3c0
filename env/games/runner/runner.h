/* Types shared by runner.c (rules), level.c (level generator) and scene.c (shapes and sprites). */
#pragma once

#include <evocade/game.h>

enum { WIDTH = 800, HEIGHT = 600, START_X = 100, START_WIDTH = 600 };

/* Validation keeps platforms at least 60 wide and gaps at least 10, which bounds the visible count.
 */
enum { MAX_PLATFORMS = 16 };

typedef enum platform_kind : int32_t { PLAIN, CRUMBLING, SPRINGY } platform_kind;

typedef struct runner_config {
    float jump, spring, gravity, start_speed, top_speed, acceleration, hero_size;
    int32_t tile, tiles_min, tiles_max, top_min, top_max, step_max;
    float gap_min, gap_max, tight, crumbling, springy;
    int32_t leeway, crumble_ticks, coin_row;
    float coin_size;
    float reward_alive, reward_coin, reward_fall;
    /* Derived from the options. */
    float coin_spacing, climb_max, speed_scale, vy_scale, durability_scale;
    float one; /* GCC clamps to a variable in two instructions, and to a constant in eight */
} runner_config;

/* A platform, the gap after it, and the row of coins above it. */
typedef struct platform {
    float width, top, gap;
    platform_kind kind;
    float coin_x, coin_y; /* first coin's centre; x is relative to the right edge */
    uint32_t coins;       /* bit mask of the uncollected coins */
} platform;

typedef struct platform_lanes {
    evc_floats width, top, gap;
    evc_ints kind;
    evc_floats coin_x, coin_y;
    evc_words coins;
} platform_lanes;

/* Generator state: the inputs for the next platform to be generated. */
typedef struct generator_state {
    uint64_t seed;
    uint32_t index;
    float top;
    float ready_x;       /* x on it, `leeway` ticks after the latest planned landing */
    float speed_squared; /* at its left edge, ignoring top_speed */
} generator_state;

/* `current` is the nearest platform that is not behind the hero, and the only one that it can
 * collide with. Other positions are relative to its right edge, so only `edge` changes per tick. */
typedef struct runner_state {
    evc_floats x, y, vy, speed, edge;
    evc_ints on_ground, coins, score;
    evc_floats ground_ticks;
    evc_floats edge_distance; /* distance travelled when `edge` reaches 0 */
    evc_floats durability;    /* ticks of contact until `current` collapses */
    evc_floats next_coin_x;   /* x of the next uncollected coin of `current` */
    evc_words next_coin_bit;  /* bit of that coin */
    platform_lanes current, next, previous;
    evc_floats previous_durability;
    evc_words seed_low, seed_high, index; /* generator state for the platform after `next` */
    evc_floats top, ready_x, speed_squared;
} runner_state;

EVC_INLINE platform load_platform(const platform_lanes *platforms, int lane) {
    return (platform){.width = platforms->width[lane],
                      .top = platforms->top[lane],
                      .gap = platforms->gap[lane],
                      .kind = (platform_kind)platforms->kind[lane],
                      .coin_x = platforms->coin_x[lane],
                      .coin_y = platforms->coin_y[lane],
                      .coins = platforms->coins[lane]};
}

EVC_INLINE void store_platform(platform_lanes *destination, int lane, platform plan) {
    destination->width[lane] = plan.width;
    destination->top[lane] = plan.top;
    destination->gap[lane] = plan.gap;
    destination->kind[lane] = plan.kind;
    destination->coin_x[lane] = plan.coin_x;
    destination->coin_y[lane] = plan.coin_y;
    destination->coins[lane] = plan.coins;
}

/* In 0..1, where 1 has collapsed. */
EVC_INLINE float compute_crumbled_fraction(float durability, float crumble_ticks) {
    return evc_max(1 - durability / crumble_ticks, 0);
}

EVC_INLINE generator_state load_generator(const runner_state *state, int lane) {
    return (generator_state){.seed = (uint64_t)state->seed_high[lane] << 32 | state->seed_low[lane],
                             .index = state->index[lane],
                             .top = state->top[lane],
                             .ready_x = state->ready_x[lane],
                             .speed_squared = state->speed_squared[lane]};
}

/* Returns the platform that `generator` describes, and advances `generator`. */
platform evc_runner_generate_platform(const runner_config *config, generator_state *generator);
/* Makes `next` the current platform, and generates its successor. */
void evc_runner_advance_platform(const runner_config *config, runner_state *state, int lane);

const char *evc_runner_configure(void *raw_config, evc_grid *grid);
void evc_runner_reset(const void *raw_config, void *raw_state, int lane, uint64_t seed);
int evc_runner_list_shapes(const void *raw_config, const void *raw_state, int lane,
                           evc_shape *output);
void evc_runner_build_scene(const void *raw_config, const void *raw_state, int lane,
                            evc_scene *scene);
