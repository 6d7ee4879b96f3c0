/* The boxes of scene.c for a whole block, for ray casting. Every ray points rightwards. */
#pragma once

#include "env/games/runner/runner.h"

enum { MAX_LATER_PLATFORMS = MAX_PLATFORMS - 2 };

/* The first `count` platforms after `next`, which the seed and the generator's index determine. */
typedef struct ray_cache {
    evc_words seed_low, seed_high, index;
    evc_ints count;
    platform_lanes platforms[MAX_LATER_PLATFORMS];
} ray_cache;

/* Ensures that platforms[index] is cached in the lanes where `required` is 1. */
EVC_INLINE void update_ray_cache(const runner_config *config, const runner_state *state,
                                 const evc_ints required, int index, ray_cache *cache) {
    evc_ints stale;
    EVC_EACH_LANE (lane) {
        stale[lane] = required[lane] &
                      ((cache->seed_low[lane] != state->seed_low[lane]) |
                       (cache->seed_high[lane] != state->seed_high[lane]) |
                       (cache->index[lane] != state->index[lane]) | (cache->count[lane] <= index));
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(stale)) {
        generator_state generator = load_generator(state, (int)lane);
        for (int i = 0; i <= index; i++) {
            store_platform(&cache->platforms[i], (int)lane,
                           evc_runner_generate_platform(config, &generator));
        }
        cache->seed_low[lane] = state->seed_low[lane];
        cache->seed_high[lane] = state->seed_high[lane];
        cache->index[lane] = state->index[lane];
        cache->count[lane] = index + 1;
    }
}

/* The coins that the rays may reach, with one row per platform. */
typedef struct coin_rows {
    int count;
    struct {
        evc_floats x, y; /* of coin 0 */
        evc_words coins;
    } rows[MAX_PLATFORMS + 1];
} coin_rows;

/* Returns the mask of the coins whose index is at least `index`, rounded down. */
EVC_INLINE uint32_t get_coins_from(float index) {
    /* 2^n as a float, since a variable shift has no vector instruction before AVX2. */
    const uint32_t exponent = (uint32_t)(int32_t)evc_clamp(index, 0, 30) + 127;
    return -(uint32_t)(int32_t)evc_bits_float(exponent << 23);
}

EVC_INLINE void append_coin_row(const runner_config *config, const platform_lanes *plan,
                                const evc_floats edge, const evc_ints present,
                                const evc_ray_caster *caster, coin_rows *restrict list) {
    const float scale = 1 / config->coin_spacing;
    const float margin = config->coin_size / 2 + 1;
    const float reach = caster->reach;
    const uint32_t valid_coins = (1u << config->coin_row) - 1;
    auto row = &list->rows[list->count];
    EVC_EACH_LANE (lane) {
        const float x = edge[lane] + plan->coin_x[lane];
        const float distance = caster->x[lane] - x;
        row->x[lane] = x;
        row->y[lane] = plan->coin_y[lane];
        row->coins[lane] = plan->coins[lane] & valid_coins & (uint32_t)-present[lane] &
                           get_coins_from((distance - margin) * scale + 1) &
                           ~get_coins_from((distance + reach + margin) * scale + 1);
    }
    list->count += evc_lane_mask((const int32_t *)row->coins) != 0;
}

/* Each box holds every lane's next coin, whichever platform it is on. So there are only as many
 * boxes as one lane has coins. */
static void add_coin_boxes(const runner_config *config, coin_rows *restrict list,
                           evc_ray_caster *restrict caster) {
    const float radius = config->coin_size / 2;
    const float spacing = config->coin_spacing;
    for (bool has_coins = list->count > 0; has_coins;) {
        evc_words selected = {}, x_bits = {}, y_bits = {};
        evc_ints remaining = {};
        for (auto row = list->rows; row < list->rows + list->count; row++) {
            EVC_EACH_LANE (lane) {
                const uint32_t coins = row->coins[lane];
                const uint32_t mask = -(uint32_t)((selected[lane] == 0) & (coins != 0));
                const uint32_t coin = coins & -coins & mask;
                selected[lane] |= coin;
                x_bits[lane] |= evc_float_bits(row->x[lane]) & mask;
                y_bits[lane] |= evc_float_bits(row->y[lane]) & mask;
                row->coins[lane] = coins ^ coin;
                remaining[lane] |= (int32_t)(coins ^ coin);
            }
        }
        has_coins = evc_lane_mask(remaining) != 0;
        evc_boxes boxes;
        EVC_EACH_LANE (lane) {
            const int32_t index =
                (int32_t)(evc_float_bits((float)(int32_t)selected[lane]) >> 23) - 127;
            const float x = evc_bits_float(x_bits[lane]) + (float)index * spacing;
            const float y = evc_bits_float(y_bits[lane]);
            boxes.left[lane] = x - radius;
            boxes.top[lane] = y - radius;
            boxes.right[lane] = x + radius;
            boxes.bottom[lane] = y + radius;
            boxes.present[lane] = (selected[lane] != 0) & (x - radius < WIDTH);
        }
        caster->add_boxes(caster, EVC_PRIZE, &boxes);
    }
}

/* Adds the platforms whose right edges are at `edge`, and appends their coins to `coins`.
 * `durability` is nullptr for platforms that the hero has not touched. */
static void add_platform_boxes(const runner_config *config, const platform_lanes *plan,
                               const evc_floats edge, const evc_ints present,
                               const float *durability, evc_ray_caster *caster, coin_rows *coins) {
    const float crumble_ticks = (float)config->crumble_ticks;
    evc_boxes boxes;
    EVC_EACH_LANE (lane) {
        boxes.left[lane] = edge[lane] - plan->width[lane];
        boxes.top[lane] = plan->top[lane];
        boxes.right[lane] = edge[lane];
        boxes.bottom[lane] = HEIGHT;
        boxes.present[lane] = present[lane];
    }
    if (durability) {
        EVC_EACH_LANE (lane) {
            boxes.present[lane] &= compute_crumbled_fraction(durability[lane], crumble_ticks) < 1;
        }
    }
    caster->add_boxes(caster, EVC_SOLID, &boxes);
    append_coin_row(config, plan, edge, present, caster, coins);
}

static bool cast_rays(const void *raw_config, const void *raw_state, evc_ray_caster *caster) {
    const runner_config *config = raw_config;
    const runner_state *state = raw_state;
    const float hero_size = config->hero_size;
    const float overhang = config->coin_size + 1; /* of a coin, beyond its platform */
    const float reach = caster->reach + overhang;
    evc_floats edge;
    evc_ints present;
    coin_rows coins; /* an initialiser would also clear the rows */
    coins.count = 0;
    EVC_EACH_LANE (lane) {
        caster->x[lane] = (state->x[lane] + (state->x[lane] + hero_size)) / 2;
        caster->y[lane] = (state->y[lane] + (state->y[lane] + hero_size)) / 2;
        edge[lane] = state->edge[lane] - state->current.width[lane] - state->previous.gap[lane];
        present[lane] = caster->live[lane] & (state->previous.width[lane] > 0) & (edge[lane] > 0) &
                        (edge[lane] + overhang >= caster->x[lane]);
    }
    if (evc_lane_mask(present)) {
        add_platform_boxes(config, &state->previous, edge, present, state->previous_durability,
                           caster, &coins);
    }
    add_platform_boxes(config, &state->current, state->edge, caster->live, state->durability,
                       caster, &coins);
    EVC_EACH_LANE (lane) {
        edge[lane] = state->edge[lane];
        present[lane] = caster->live[lane];
    }
    ray_cache *cache = caster->cache;
    const platform_lanes *plan = &state->current;
    for (int index = -1; index < MAX_LATER_PLATFORMS; index++) {
        EVC_EACH_LANE (lane) {
            edge[lane] += plan->gap[lane];
            present[lane] &= (edge[lane] < WIDTH) & (edge[lane] - caster->x[lane] <= reach);
        }
        if (!evc_lane_mask(present)) {
            break;
        }
        if (index >= 0) {
            update_ray_cache(config, state, present, index, cache);
        }
        plan = index < 0 ? &state->next : &cache->platforms[index];
        EVC_EACH_LANE (lane) {
            edge[lane] += plan->width[lane];
        }
        add_platform_boxes(config, plan, edge, present, nullptr, caster, &coins);
    }
    add_coin_boxes(config, &coins, caster);
    return true;
}
