/* Filling curves is slow, so each sprite is rasterised once at the image's scale and cached.
 * Drawing a frame is then mostly copying. */
#pragma once

#include "render/draw/context.h"

/* Everything that a painter may depend on. It is compared bytewise, so it must have no padding. */
typedef struct evc_appearance {
    float width, height; /* in game units */
    int32_t pose, animation_frame;
    evc_colour colour;
    char text[44];
} evc_appearance;

typedef void evc_painter(evc_context *context, const evc_appearance *appearance);

typedef enum evc_raster_mode : uint8_t {
    EVC_RASTER_SPRITE, /* cropped to what the painter draws */
    EVC_RASTER_MIRRORED_SPRITE,
    EVC_RASTER_TILE, /* the appearance's width and height, from the top left corner */
    EVC_RASTER_OPAQUE_TILE,
} evc_raster_mode;

/* Subpixel positions along each axis, in an image smaller than the game. */
constexpr int EVC_SUBPIXEL_STEPS = 3;

/* Hashed and compared bytewise. */
typedef struct evc_raster_key {
    evc_painter *paint;
    evc_appearance appearance;
    float angle;
    evc_raster_mode mode;
    uint8_t subpixel_x, subpixel_y, padding;
} evc_raster_key;

typedef struct evc_raster {
    evc_raster_key key;
    evc_surface *surface; /* null for a sprite that is too large to cache */
    evc_pixel_box bounds; /* relative to the painter's origin */
} evc_raster;

typedef struct evc_sprite_cache evc_sprite_cache;

/* The scales are pixels per game unit, and `image_pixel_count` sets the memory limit. Returns null
 * if out of memory. */
evc_sprite_cache *evc_create_sprite_cache(double scale_x, double scale_y, size_t image_pixel_count);
void evc_destroy_sprite_cache(evc_sprite_cache *cache);

/* Rasterises `key` on a cache miss. The result is valid until the next call. */
const evc_raster *evc_get_raster(evc_sprite_cache *cache, const evc_raster_key *key);
/* Paints a sprite directly on `context`, with its origin at pixel (x, y). */
void evc_paint_uncached(const evc_sprite_cache *cache, evc_context *context,
                        const evc_raster_key *key, int x, int y);
