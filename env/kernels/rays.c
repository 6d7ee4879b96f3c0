/* Ray casting. It is vectorised across the rays of one episode, so each episode tests only its own
 * shapes, and a batch of size 1 does the work of one lane. */
#include "env/observation/rays.h"

/* Slab test of rays first..first + EVC_LANES - 1. `box` is relative to the hero's centre. */
EVC_INLINE void intersect_box(const evc_ray_sensors *rays, int first, evc_shape box,
                              evc_floats nearest) {
    const float *inverse_x = rays->inverse_x + first, *inverse_y = rays->inverse_y + first;
    EVC_EACH_LANE (ray) {
        float left = box.left * inverse_x[ray], right = box.right * inverse_x[ray];
        float top = box.top * inverse_y[ray], bottom = box.bottom * inverse_y[ray];
        float entry = evc_max(evc_max(evc_min(left, right), evc_min(top, bottom)), 0);
        float exit_distance =
            evc_min(evc_min(evc_max(left, right), evc_max(top, bottom)), nearest[ray]);
        float previous = nearest[ray];
        nearest[ray] = entry <= exit_distance ? entry : previous;
    }
}

/* Coordinates are scaled so that the ellipse is a unit circle. */
EVC_INLINE void intersect_ellipse(const evc_ray_sensors *rays, int first, evc_shape box,
                                  evc_floats nearest) {
    const float *direction_x = rays->x + first, *direction_y = rays->y + first;
    float scale_x = 2 / (box.right - box.left), scale_y = 2 / (box.bottom - box.top);
    float centre_x = (box.left + box.right) / 2 * scale_x;
    float centre_y = (box.top + box.bottom) / 2 * scale_y;
    EVC_EACH_LANE (ray) {
        float x = direction_x[ray] * scale_x, y = direction_y[ray] * scale_y,
              length_squared = x * x + y * y;
        float dot = x * centre_x + y * centre_y, cross = x * centre_y - y * centre_x;
        float discriminant = length_squared - cross * cross,
              half_chord = evc_sqrt(evc_max(discriminant, 0));
        float entry = evc_max((dot - half_chord) / length_squared, 0), previous = nearest[ray];
        nearest[ray] =
            ((discriminant >= 0) & (dot + half_chord >= 0)) ? evc_min(entry, previous) : previous;
    }
}

void EVC_VARIANT(evc_cast_rays)(const evc_ray_sensors *rays, const evc_shape *shapes,
                                int shape_count, float *distances) {
    const float range = rays->range;
    float x = (shapes->left + shapes->right) / 2, y = (shapes->top + shapes->bottom) / 2;
    for (evc_kind kind = 0; kind < EVC_HERO; kind++) {
        if (!(rays->kinds >> kind & 1)) {
            continue;
        }
        for (int first = 0; first < rays->count; first += EVC_LANES) {
            evc_floats nearest;
            EVC_EACH_LANE (ray) {
                nearest[ray] = range;
            }
            for (const evc_shape *shape = shapes + 1; shape < shapes + shape_count; shape++) {
                if (shape->kind != kind) {
                    continue;
                }
                evc_shape box = {shape->left - x, shape->top - y, shape->right - x,
                                 shape->bottom - y};
                if (shape->round) {
                    intersect_ellipse(rays, first, box, nearest);
                } else {
                    intersect_box(rays, first, box, nearest);
                }
            }
            EVC_EACH_LANE (ray) {
                distances[first + ray] = nearest[ray] / range;
            }
        }
        distances += rays->count; /* the next kind overwrites this one's padding */
    }
}
