/* The boxes of scene.c for a whole block, for ray casting. Each lane caches the entities in a range
 * of x around its viewport, so that the level source is queried only when the viewport leaves that
 * range or a coin is collected. */
#pragma once

#include "env/games/platformer/platformer.h"

enum { RAY_KIND_COUNT = EVC_HERO, MAX_CACHED_PER_KIND = 24 };
enum { CACHE_MARGIN_LEFT = 48, CACHE_MARGIN_RIGHT = 128 }; /* the hero mostly moves right */

typedef struct cached_entities {
    box_lanes box;
    evc_floats amplitude;
} cached_entities;

typedef struct ray_cache {
    evc_words seed_low, seed_high, collected[MAX_COINS / 32];
    evc_floats left, right;
    evc_ints counts[RAY_KIND_COUNT]; /* may exceed MAX_CACHED_PER_KIND */
    cached_entities entities[RAY_KIND_COUNT][MAX_CACHED_PER_KIND];
} ray_cache;

[[gnu::noinline]] static void fill_ray_cache(const platformer_config *config,
                                             const platformer_state *state, int lane, float left,
                                             float right, ray_cache *cache) {
    enum { CAPACITY = RAY_KIND_COUNT * MAX_CACHED_PER_KIND + 1 }; /* a full list overflows a kind */
    entity entities[CAPACITY];
    const float travel = 2 * config->lift_swing + 1;
    const box area = {left - travel, -MAX_COORDINATE, right + travel, MAX_COORDINATE};
    const int count = list_entities(config, state, lane, area, entities, CAPACITY);
    for (int kind = 0; kind < RAY_KIND_COUNT; kind++) {
        cache->counts[kind][lane] = count == CAPACITY ? CAPACITY : 0;
    }
    for (const entity *object = entities; object < entities + count; object++) {
        const float margin = evc_abs(object->amplitude) + 1;
        if (object->box.right + margin < left || object->box.left - margin > right) {
            continue;
        }
        const evc_kind kind = get_shape_kind(object);
        const int index = cache->counts[kind][lane];
        cache->counts[kind][lane]++;
        if (index < MAX_CACHED_PER_KIND) {
            cached_entities *slot = &cache->entities[kind][index];
            slot->box.left[lane] = object->box.left;
            slot->box.top[lane] = object->box.top;
            slot->box.right[lane] = object->box.right;
            slot->box.bottom[lane] = object->box.bottom;
            slot->amplitude[lane] = object->amplitude;
        }
    }
    cache->seed_low[lane] = state->seed_low[lane];
    cache->seed_high[lane] = state->seed_high[lane];
    for (int i = 0; i < MAX_COINS / 32; i++) {
        cache->collected[i][lane] = state->collected[i][lane];
    }
    cache->left[lane] = left;
    cache->right[lane] = right;
}

EVC_INLINE void update_ray_cache(const platformer_config *config, const platformer_state *state,
                                 const box_lanes *viewport, const evc_ints live, ray_cache *cache) {
    evc_ints stale;
    EVC_EACH_LANE (lane) {
        uint32_t changes = (cache->seed_low[lane] ^ state->seed_low[lane]) |
                           (cache->seed_high[lane] ^ state->seed_high[lane]);
#pragma GCC unroll 8
        for (int i = 0; i < MAX_COINS / 32; i++) {
            changes |= cache->collected[i][lane] ^ state->collected[i][lane];
        }
        stale[lane] = live[lane] & ((changes != 0) | (viewport->left[lane] < cache->left[lane]) |
                                    (viewport->right[lane] > cache->right[lane]));
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(stale)) {
        fill_ray_cache(config, state, (int)lane, viewport->left[lane] - CACHE_MARGIN_LEFT,
                       viewport->right[lane] + CACHE_MARGIN_RIGHT, cache);
    }
}

static bool cast_rays(const void *raw_config, const void *raw_state, evc_ray_caster *caster) {
    const platformer_config *config = raw_config;
    const platformer_state *state = raw_state;
    const camera_config camera = get_camera_config(config);
    const float hero_width = config->hero_width, hero_height = config->hero_height;
    ray_cache *cache = caster->cache;
    box_lanes viewport;
    evc_boxes boxes;
    EVC_EACH_LANE (lane) {
        const float x = state->x[lane], y = state->y[lane] - hero_height / 2;
        const float left = compute_camera_x(&camera, x, state->flag_x[lane]);
        const float top = compute_camera_y(&camera, state->y[lane]);
        caster->x[lane] = ((x - hero_width / 2) + (x + hero_width / 2)) / 2;
        caster->y[lane] = ((y - hero_height / 2) + (y + hero_height / 2)) / 2;
        viewport.left[lane] = left;
        viewport.top[lane] = top;
        viewport.right[lane] = left + WIDTH;
        viewport.bottom[lane] = top + HEIGHT;
        boxes.left[lane] = left;
        boxes.top[lane] = DEAD_ZONE;
        boxes.right[lane] = left + WIDTH;
        boxes.bottom[lane] = HEIGHT;
        boxes.present[lane] = 1;
    }
    caster->add_boxes(caster, EVC_HAZARD, &boxes);
    update_ray_cache(config, state, &viewport, caster->live, cache);
    for (int kind = 0; kind < RAY_KIND_COUNT; kind++) {
        int32_t max_count = 0;
        for (int lane = 0; lane < EVC_LANES; lane++) {
            const int32_t count = cache->counts[kind][lane] & -caster->live[lane];
            max_count = count > max_count ? count : max_count;
        }
        if (max_count > MAX_CACHED_PER_KIND) {
            return false;
        }
        for (int index = 0; index < max_count; index++) {
            const cached_entities *slot = &cache->entities[kind][index];
            EVC_EACH_LANE (lane) {
                const float shift = slot->amplitude[lane] * state->displacement[lane];
                const float left = slot->box.left[lane] + shift,
                            right = slot->box.right[lane] + shift;
                const float top = slot->box.top[lane], bottom = slot->box.bottom[lane];
                boxes.left[lane] = left;
                boxes.top[lane] = top;
                boxes.right[lane] = right;
                boxes.bottom[lane] = bottom;
                boxes.present[lane] = (index < cache->counts[kind][lane]) &
                                      (left < viewport.right[lane]) &
                                      (viewport.left[lane] < right) &
                                      (top < viewport.bottom[lane]) & (viewport.top[lane] < bottom);
            }
            caster->add_boxes(caster, (evc_kind)kind, &boxes);
        }
    }
    return true;
}
