/* The target of a game's art: maps game units to pixels, and draws through the sprite cache. */
#pragma once

#include "render/art/sprite_cache.h"
#include "render/draw/font.h"

typedef struct evc_drawable {
    evc_painter *paint;
    float x, y; /* position of the painter's origin */
    evc_appearance appearance;
    float angle;
    bool mirrored;
} evc_drawable;

typedef struct evc_render_target {
    evc_context *context; /* in units of pixels */
    evc_sprite_cache *cache;
    const evc_scene *scene;
    int width, height;       /* in pixels */
    double scale_x, scale_y; /* pixels per game unit */
    double left, top;        /* the image's top left corner, in game units */
    bool bare;               /* EVC_LAYER_BARE: omit scenery and decorative animation */
    /* These three differ for each ghost. */
    int32_t frame;
    double opacity;
    evc_colour ghost_colour; /* 0 unless a ghost is being drawn */
} evc_render_target;

/* The painter must stay within twice the drawable's size, or 40 units, of its origin. */
void evc_draw_cached(evc_render_target *target, evc_drawable drawable);

/* Fills a box with repeats of `drawable`, whose origin is its top left corner. A tile more than
 * twice as tall as the game is not drawn. */
void evc_draw_tiled(evc_render_target *target, evc_drawable drawable, double left, double top,
                    double right, double bottom);
/* One row of tiles across the image, shifted left by `scroll`: a parallax layer. */
void evc_draw_strip(evc_render_target *target, evc_painter *paint, float period, float top,
                    float height, double scroll);
/* An opaque background that covers the image. */
void evc_draw_backdrop(evc_render_target *target, evc_painter *paint);
/* A solid box, with its edges rounded to whole pixels. */
void evc_fill_aligned_box(evc_render_target *target, double left, double top, double right,
                          double bottom, evc_colour colour);
/* Bold, outlined text. */
[[gnu::format(printf, 5, 6)]]
void evc_draw_label(evc_render_target *target, float x, float y, evc_text_style style,
                    const char *format, ...);

/* Saves the context and transforms it to game units, for shapes that change on every frame. The
 * caller calls evc_restore_context. */
evc_context *evc_begin_uncached(evc_render_target *target);
