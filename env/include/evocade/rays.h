/* Ray casting for a whole block, which a game may offer as a faster equivalent of `shapes`. */
#ifndef EVOCADE_RAYS_H
#define EVOCADE_RAYS_H

#include <evocade/lanes.h>
#include <evocade/scene.h>

/* One box per lane. */
typedef struct evc_boxes {
    evc_floats left, top, right, bottom;
    evc_ints present; /* 1 in the lanes that have the box, otherwise 0 */
} evc_boxes;

typedef struct evc_ray_caster {
    evc_floats x, y; /* the centre of the hero's shape, which the game sets first */
    evc_ints live;   /* 1 in the lanes that are observed, otherwise 0 */
    float reach;     /* no ray hits a box that is further than this along either axis */
    /* `ray_cache_size` bytes that belong to the block. They start as zeros, and are not copied or
     * reset with a lane's episode, so the game must check what they describe. */
    void *cache;
    /* Intersects the rays with `boxes`. `kind` must be one of the game's `ray_kinds`. */
    void (*add_boxes)(struct evc_ray_caster *caster, evc_kind kind, const evc_boxes *boxes);
} evc_ray_caster;

#endif
