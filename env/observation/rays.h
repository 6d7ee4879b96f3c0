/* Ray sensors, and the entry points of their kernels. */
#pragma once

#include "base/cpu.h"

#include <evocade/game.h>

/* Rays can detect every evc_kind before EVC_HERO. */
enum { EVC_RAY_KIND_COUNT = EVC_HERO };

/* Consecutive rays that point into one quadrant: first, first + step, and so on up to but excluding
 * `end`. They are ordered from horizontal to vertical. */
typedef struct evc_ray_run {
    int16_t first, end, step;
    bool is_leftward, is_upward;
} evc_ray_run;

typedef struct evc_ray_sensors {
    int count;
    float range;
    uint32_t kinds; /* bit 1 << kind for each detected evc_kind */
    /* Unit directions, their reciprocals, and the magnitudes of those, each padded to a multiple of
     * EVC_LANES. They share one allocation, which starts at `x`. */
    float *x, *y, *inverse_x, *inverse_y, *scale_x, *scale_y;
    int run_count;
    evc_ray_run runs[EVC_MAX_RAYS];
} evc_ray_sensors;

/* Casts the rays from the centre of shapes[0]. For each detected kind, writes rays->count distances
 * as fractions of rays->range. May write up to EVC_LANES - 1 floats of padding after them. */
typedef void evc_cast_rays_fn(const evc_ray_sensors *rays, const evc_shape *shapes, int shape_count,
                              float *distances);
EVC_DECLARE_VARIANTS(evc_cast_rays_fn, evc_cast_rays);

/* The arguments of a game's `cast_rays`. */
typedef struct evc_ray_source {
    const evc_game *game;
    const void *config, *state;
    void *cache;
} evc_ray_source;

/* Like evc_cast_rays for the lanes in the mask `lanes`, with one row per distance. Returns false if
 * the game declined. */
typedef bool evc_cast_block_rays_fn(const evc_ray_sensors *rays, const evc_ray_source *source,
                                    uint32_t lanes, evc_floats *distances);
EVC_DECLARE_VARIANTS(evc_cast_block_rays_fn, evc_cast_block_rays);
