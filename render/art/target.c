#include "render/art/target.h"

#include "render/draw/paths.h"

#include <math.h>
#include <stdarg.h>

/* The camera offset is rounded separately, so that static sprites do not jitter as it moves. */
static double convert_x_to_pixels(const evc_render_target *target, double x) {
    return x * target->scale_x - round(target->left * target->scale_x);
}

static double convert_y_to_pixels(const evc_render_target *target, double y) {
    return y * target->scale_y - round(target->top * target->scale_y);
}

/* Returns the pixel at `position`. Sets `subpixel`, which is always 0 unless `scale` is below 1. */
static int quantise_position(double position, double scale, uint8_t *subpixel) {
    double step_count = scale < 1 ? EVC_SUBPIXEL_STEPS : 1;
    double subpixel_position = floor(position * step_count + 0.5);
    double pixel = floor(subpixel_position / step_count);
    *subpixel = (uint8_t)(subpixel_position - pixel * step_count);
    return (int)pixel;
}

/* A size computed from two moving edges varies in its low bits, which would miss the cache. */
static float quantise_size(float size) {
    return fmaxf(roundf(8 * size) / 8, 0);
}

/* Limits the number of cached rotations. One step moves the drawable's tip by about a pixel. */
static float quantise_angle(const evc_render_target *target, float angle, double size) {
    double step_count = 4 * ceil(size * fmin(fmax(target->scale_x, 0.5), 2)) + 32;
    double turns = angle / (2 * M_PI);
    if (!isfinite(turns)) {
        return 0;
    }
    return (float)(fmod(round((turns - floor(turns)) * step_count), step_count) / step_count * 2 *
                   M_PI);
}

void evc_draw_cached(evc_render_target *target, evc_drawable drawable) {
    double x = convert_x_to_pixels(target, drawable.x);
    double y = convert_y_to_pixels(target, drawable.y);
    drawable.appearance.width = quantise_size(drawable.appearance.width);
    drawable.appearance.height = quantise_size(drawable.appearance.height);
    double size = fmaxf(drawable.appearance.width, drawable.appearance.height);
    double margin = fmax(2 * size, 40);
    bool visible = fabs(x - target->width / 2.0) < target->width / 2.0 + margin * target->scale_x &&
                   fabs(y - target->height / 2.0) < target->height / 2.0 + margin * target->scale_y;
    if (!visible || size == 0 || size > EVC_MAX_SURFACE_SIDE) {
        return;
    }

    evc_raster_key key = {.paint = drawable.paint,
                          .appearance = drawable.appearance,
                          .mode =
                              drawable.mirrored ? EVC_RASTER_MIRRORED_SPRITE : EVC_RASTER_SPRITE};
    if (drawable.angle != 0) {
        key.angle = quantise_angle(target, drawable.angle, size);
    }
    int pixel_x = quantise_position(x, target->scale_x, &key.subpixel_x);
    int pixel_y = quantise_position(y, target->scale_y, &key.subpixel_y);
    const evc_raster *raster = evc_get_raster(target->cache, &key);
    if (!raster->surface) {
        evc_paint_uncached(target->cache, target->context, &key, pixel_x, pixel_y);
        return;
    }
    evc_draw_surface(target->context, raster->surface, pixel_x + raster->bounds.left,
                     pixel_y + raster->bounds.top, target->opacity);
}

static double round_and_clamp(double position, int size) {
    return fmin(fmax(floor(position + 0.5), 0), size);
}

/* Appends the box's pixels to the path. Returns false if none is inside the image. */
static bool add_aligned_box(evc_render_target *target, double left, double top, double right,
                            double bottom) {
    left = round_and_clamp(convert_x_to_pixels(target, left), target->width);
    right = round_and_clamp(convert_x_to_pixels(target, right), target->width);
    top = round_and_clamp(convert_y_to_pixels(target, top), target->height);
    bottom = round_and_clamp(convert_y_to_pixels(target, bottom), target->height);
    if (left >= right || top >= bottom) {
        return false;
    }
    evc_add_rectangle(target->context, left, top, right - left, bottom - top);
    return true;
}

void evc_fill_aligned_box(evc_render_target *target, double left, double top, double right,
                          double bottom, evc_colour colour) {
    if (add_aligned_box(target, left, top, right, bottom)) {
        evc_fill_path(target->context, evc_fade_colour(colour, target->opacity));
    }
}

static void fill_with_tiles(evc_render_target *target, const evc_raster_key *key, double x,
                            double y) {
    const evc_raster *raster = evc_get_raster(target->cache, key);
    evc_fill_tiled(target->context, raster->surface,
                   fmod(floor(convert_x_to_pixels(target, x) + 0.5), raster->bounds.width),
                   fmod(floor(convert_y_to_pixels(target, y) + 0.5), raster->bounds.height));
}

void evc_draw_tiled(evc_render_target *target, evc_drawable drawable, double left, double top,
                    double right, double bottom) {
    if (!(drawable.appearance.height > 0 &&
          drawable.appearance.height <= 2.0 * target->scene->game->height)) {
        return;
    }
    /* Ends a single row at the tile's rounded height, so that no line of a second row is drawn. */
    double row_height =
        fmax(1, round(drawable.appearance.height * target->scale_y)) / target->scale_y;
    if (fabs(bottom - top - drawable.appearance.height) < 0.01) {
        bottom = top + row_height;
    }
    if (isfinite(drawable.x + drawable.y) && add_aligned_box(target, left, top, right, bottom)) {
        fill_with_tiles(target,
                        &(evc_raster_key){.paint = drawable.paint,
                                          .appearance = drawable.appearance,
                                          .mode = EVC_RASTER_TILE},
                        drawable.x, drawable.y);
    }
}

void evc_draw_strip(evc_render_target *target, evc_painter *paint, float period, float top,
                    float height, double scroll) {
    evc_draw_tiled(target,
                   (evc_drawable){.paint = paint,
                                  .x = (float)-scroll,
                                  .y = top,
                                  .appearance = {.width = period, .height = height}},
                   -INFINITY, top, INFINITY, (double)top + height);
}

void evc_draw_backdrop(evc_render_target *target, evc_painter *paint) {
    const evc_game *game = target->scene->game;
    evc_add_rectangle(target->context, 0, 0, target->width, target->height);
    fill_with_tiles(target,
                    &(evc_raster_key){.paint = paint,
                                      .appearance = {.width = game->width, .height = game->height},
                                      .mode = EVC_RASTER_OPAQUE_TILE},
                    0, 0);
}

static void paint_label(evc_context *context, const evc_appearance *appearance) {
    evc_text_style style = {.size = appearance->height,
                            .colour = appearance->colour,
                            .align = appearance->pose,
                            .bold = true,
                            .outlined = true,
                            .max_width = appearance->width};
    evc_draw_text(context, 0, 0, style, appearance->text);
}

void evc_draw_label(evc_render_target *target, float x, float y, evc_text_style style,
                    const char *format, ...) {
    evc_appearance appearance = {.width = style.max_width,
                                 .height = style.size,
                                 .pose = style.align,
                                 .colour = style.colour};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(appearance.text, sizeof appearance.text, format, arguments);
    va_end(arguments);
    evc_draw_cached(target,
                    (evc_drawable){.paint = paint_label, .x = x, .y = y, .appearance = appearance});
}

evc_context *evc_begin_uncached(evc_render_target *target) {
    evc_save_context(target->context);
    evc_translate(target->context, convert_x_to_pixels(target, 0), convert_y_to_pixels(target, 0));
    evc_scale(target->context, target->scale_x, target->scale_y);
    return target->context;
}
