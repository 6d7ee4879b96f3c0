#include "render/art/sprite_cache.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_RASTERS = 4096;
constexpr size_t SLOT_COUNT = 2 * MAX_RASTERS;
/* The cache is cleared when it exceeds 8 images' pixels plus this many. */
constexpr size_t EXTRA_PIXELS = 4 << 20;

struct evc_sprite_cache {
    double scale_x, scale_y;
    size_t image_pixel_count;
    size_t raster_count, cached_pixel_count;
    uint16_t slots[SLOT_COUNT]; /* open addressing: an index into `rasters` plus 1, or 0 if empty */
    evc_raster rasters[MAX_RASTERS];
};

static void clear_cache(evc_sprite_cache *cache) {
    for (size_t i = 0; i < cache->raster_count; i++) {
        evc_destroy_surface(cache->rasters[i].surface);
    }
    cache->raster_count = 0;
    cache->cached_pixel_count = 0;
    memset(cache->slots, 0, sizeof cache->slots);
}

evc_sprite_cache *evc_create_sprite_cache(double scale_x, double scale_y,
                                          size_t image_pixel_count) {
    /* `rasters` is left uninitialised, so that creating a renderer is cheap. */
    evc_sprite_cache *cache = malloc(sizeof *cache);
    if (cache) {
        cache->scale_x = scale_x;
        cache->scale_y = scale_y;
        cache->image_pixel_count = image_pixel_count;
        cache->raster_count = 0;
        clear_cache(cache);
    }
    return cache;
}

void evc_destroy_sprite_cache(evc_sprite_cache *cache) {
    if (cache) {
        clear_cache(cache);
    }
    free(cache);
}

void evc_paint_uncached(const evc_sprite_cache *cache, evc_context *context,
                        const evc_raster_key *key, int x, int y) {
    evc_save_context(context);
    evc_translate(context, x + (double)key->subpixel_x / EVC_SUBPIXEL_STEPS,
                  y + (double)key->subpixel_y / EVC_SUBPIXEL_STEPS);
    evc_scale(context, cache->scale_x, cache->scale_y);
    evc_rotate(context, key->angle);
    if (key->mode == EVC_RASTER_MIRRORED_SPRITE) {
        evc_scale(context, -1, 1);
    }
    key->paint(context, &key->appearance);
    evc_restore_context(context);
}

static evc_context *allocate_surface(evc_sprite_cache *cache, evc_raster *raster) {
    evc_pixel_box bounds = raster->bounds;
    bool opaque = raster->key.mode == EVC_RASTER_OPAQUE_TILE;
    raster->surface = evc_create_surface(bounds.width, bounds.height, opaque);
    cache->cached_pixel_count += (size_t)bounds.width * bounds.height;
    return evc_begin_surface_drawing(raster->surface);
}

static void rasterise_sprite(evc_sprite_cache *cache, evc_raster *raster) {
    evc_context *context = evc_begin_measurement();
    evc_paint_uncached(cache, context, &raster->key, 0, 0);
    evc_pixel_box extents = evc_end_measurement(context);
    evc_pixel_box bounds = {extents.left - 1, extents.top - 1, extents.width + 2,
                            extents.height + 2};
    if ((size_t)bounds.width * bounds.height > cache->image_pixel_count + EXTRA_PIXELS / 4 ||
        bounds.width > EVC_MAX_SURFACE_SIDE || bounds.height > EVC_MAX_SURFACE_SIDE) {
        return;
    }
    raster->bounds = bounds;
    context = allocate_surface(cache, raster);
    evc_paint_uncached(cache, context, &raster->key, -bounds.left, -bounds.top);
    (void)evc_end_drawing(context); /* a degenerate sprite must not fail the frame */
}

/* A tile is stretched to whole pixels, so that it repeats without a seam. */
static void rasterise_tile(evc_sprite_cache *cache, evc_raster *raster) {
    const evc_appearance *appearance = &raster->key.appearance;
    raster->bounds.width = (int)fmax(1, round(appearance->width * cache->scale_x));
    raster->bounds.height = (int)fmax(1, round(appearance->height * cache->scale_y));
    evc_context *context = allocate_surface(cache, raster);
    evc_scale(context, raster->bounds.width / appearance->width,
              raster->bounds.height / appearance->height);
    raster->key.paint(context, appearance);
    (void)evc_end_drawing(context); /* a degenerate tile must not fail the frame */
}

const evc_raster *evc_get_raster(evc_sprite_cache *cache, const evc_raster_key *key) {
    if (cache->raster_count == MAX_RASTERS ||
        cache->cached_pixel_count > 8 * cache->image_pixel_count + EXTRA_PIXELS) {
        clear_cache(cache);
    }
    const void *key_bytes = key;
    size_t slot = evc_hash_bytes(0, key_bytes, sizeof *key) % SLOT_COUNT;
    for (; cache->slots[slot]; slot = (slot + 1) % SLOT_COUNT) {
        const evc_raster *cached = &cache->rasters[cache->slots[slot] - 1];
        if (memcmp(cached, key_bytes, sizeof *key) == 0) {
            return cached;
        }
    }
    evc_raster *raster = &cache->rasters[cache->raster_count++];
    cache->slots[slot] = (uint16_t)cache->raster_count;
    *raster = (evc_raster){.key = *key};
    if (key->mode == EVC_RASTER_TILE || key->mode == EVC_RASTER_OPAQUE_TILE) {
        rasterise_tile(cache, raster);
    } else {
        rasterise_sprite(cache, raster);
    }
    return raster;
}
