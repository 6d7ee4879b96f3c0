/* Ray casting vectorised across the lanes of a block. It gives the same bits as kernels/rays.c.
 *
 * Rays are grouped by quadrant, and each box is mirrored into the first one. A slab's near and far
 * edges are then known, and a box that is outside a quadrant in every lane is skipped. */
#include "env/kernels/lane_masks.h"
#include "env/observation/rays.h"

#include <evocade/maths.h>

typedef struct block_caster {
    evc_ray_caster base;
    const evc_ray_sensors *rays;
    uint32_t lanes;
    evc_floats *distances[EVC_RAY_KIND_COUNT];
} block_caster;

/* Returns a mask in which bit i is set if values[i] < 0. */
EVC_INLINE uint32_t get_sign_mask(const evc_ints values) {
#if defined(__AVX512DQ__)
    return _mm512_movepi32_mask(_mm512_load_si512(values));
#elif defined(__AVX2__)
    const __m256 *halves = (const __m256 *)values;
    return (uint32_t)(_mm256_movemask_ps(halves[0]) | _mm256_movemask_ps(halves[1]) << 8);
#else
    evc_ints flags;
    EVC_EACH_LANE (lane) {
        flags[lane] = values[lane] < 0;
    }
    return evc_lane_mask(flags);
#endif
}

/* The extent of boxes along one axis, relative to the origin. Index 1 is mirrored. */
typedef struct slab_lanes {
    evc_floats near[2], far[2]; /* near >= +0, and far is never -0 */
    uint32_t reachable[2];      /* lane masks */
} slab_lanes;

/* Non-negative floats are ordered like their bits, and negative ones precede them as signed
 * integers. Integer comparisons do not compete with the multiplications for execution ports. */
EVC_INLINE int32_t get_ordinal(float x) {
    return (int32_t)evc_float_bits(x);
}

EVC_INLINE int32_t get_max_ordinal(float a, float b) {
    return get_ordinal(a) > get_ordinal(b) ? get_ordinal(a) : get_ordinal(b);
}

/* The far edges become negative in the lanes where `absent` has its sign bit set. */
EVC_INLINE void measure_slab(const evc_floats first_edge, const evc_floats second_edge,
                             const evc_floats origin, const evc_words absent, float reach,
                             slab_lanes *slab) {
    evc_ints forward, backward;
    EVC_EACH_LANE (lane) {
        const float first = first_edge[lane] - origin[lane];
        const float second = second_edge[lane] - origin[lane];
        const float high = evc_max(first, second) + 0, mirrored_high = 0 - evc_min(first, second);
        const int32_t near = get_max_ordinal(-mirrored_high, 0),
                      mirrored_near = get_max_ordinal(-high, 0);
        slab->near[0][lane] = evc_bits_float((uint32_t)near);
        slab->near[1][lane] = evc_bits_float((uint32_t)mirrored_near);
        slab->far[0][lane] = evc_bits_float(evc_float_bits(high) | absent[lane]);
        slab->far[1][lane] = evc_bits_float(evc_float_bits(mirrored_high) | absent[lane]);
        forward[lane] = ~get_ordinal(high) & (near - get_ordinal(reach));
        backward[lane] = ~get_ordinal(mirrored_high) & (mirrored_near - get_ordinal(reach));
    }
    slab->reachable[0] = get_sign_mask(forward);
    slab->reachable[1] = get_sign_mask(backward);
}

EVC_INLINE void intersect_quadrant(const evc_ray_sensors *rays, evc_ray_run run, uint32_t lanes,
                                   const slab_lanes *restrict x, const slab_lanes *restrict y,
                                   evc_floats *restrict distances) {
    const float *near_x = x->near[run.is_leftward], *far_x = x->far[run.is_leftward];
    const float *near_y = y->near[run.is_upward], *far_y = y->far[run.is_upward];
    const float *scales_x = rays->scale_x, *scales_y = rays->scale_y;
    for (ptrdiff_t ray = run.first; ray != run.end && lanes; ray += run.step) {
        const float scale_x = scales_x[ray], scale_y = scales_y[ray];
        evc_ints is_too_steep;
        EVC_EACH_LANE (lane) {
            const int32_t entry_x = get_ordinal(near_x[lane] * scale_x);
            const int32_t entry_y = get_ordinal(near_y[lane] * scale_y);
            const int32_t exit_x = get_ordinal(far_x[lane] * scale_x);
            const int32_t exit_y = get_ordinal(far_y[lane] * scale_y);
            const int32_t entry = entry_x > entry_y ? entry_x : entry_y;
            const int32_t exit_ordinal = exit_x < exit_y ? exit_x : exit_y;
            const uint32_t hit = (uint32_t)(entry | -(entry > exit_ordinal));
            const uint32_t previous = evc_float_bits(distances[ray][lane]);
            distances[ray][lane] = evc_bits_float(hit < previous ? hit : previous);
            is_too_steep[lane] = -(entry_x > exit_y);
        }
        lanes &= ~get_sign_mask(is_too_steep); /* every later ray is steeper */
    }
}

static void add_boxes(evc_ray_caster *base, evc_kind kind, const evc_boxes *boxes) {
    static const evc_words none_absent;
    const block_caster *caster = (block_caster *)base;
    evc_words absent;
    EVC_EACH_LANE (lane) {
        absent[lane] = (uint32_t)(boxes->present[lane] ^ 1) << 31;
    }
    const uint32_t lanes = caster->lanes & ~get_sign_mask((const int32_t *)absent);
    slab_lanes x, y;
    measure_slab(boxes->left, boxes->right, base->x, none_absent, base->reach, &x);
    if (!(lanes & (x.reachable[0] | x.reachable[1]))) {
        return;
    }
    measure_slab(boxes->top, boxes->bottom, base->y, absent, base->reach, &y);
    for (int i = 0; i < caster->rays->run_count; i++) {
        const evc_ray_run run = caster->rays->runs[i];
        const uint32_t reachable =
            lanes & x.reachable[run.is_leftward] & y.reachable[run.is_upward];
        if (reachable) {
            intersect_quadrant(caster->rays, run, reachable, &x, &y, caster->distances[kind]);
        }
    }
}

bool EVC_VARIANT(evc_cast_block_rays)(const evc_ray_sensors *rays, const evc_ray_source *source,
                                      uint32_t lanes, evc_floats *distances) {
    const float range = rays->range;
    block_caster
        caster; /* an initialiser would also clear the rows, in a slow string instruction */
    caster.base.reach = range * 1.001f; /* with a margin for the rounding error of a direction */
    caster.base.cache = source->cache;
    caster.base.add_boxes = add_boxes;
    caster.rays = rays;
    caster.lanes = lanes;
    expand_lane_mask(lanes, caster.base.live);
    EVC_EACH_LANE (lane) {
        caster.base.live[lane] &= 1;
    }
    int row_count = 0;
    for (int kind = 0; kind < EVC_RAY_KIND_COUNT; kind++) {
        caster.distances[kind] = distances + row_count;
        row_count += rays->kinds >> kind & 1 ? rays->count : 0;
    }
    for (int row = 0; row < row_count; row++) {
        EVC_EACH_LANE (lane) {
            distances[row][lane] = range;
        }
    }
    if (!source->game->cast_rays(source->config, source->state, &caster.base)) {
        return false;
    }
    for (int row = 0; row < row_count; row++) {
        EVC_EACH_LANE (lane) {
            distances[row][lane] /= range;
        }
    }
    return true;
}
