#pragma once

#include <evocade/render.h>

#include <cairo.h>

/* Creates a cairo surface that shares the pixels of `image`. */
static inline cairo_surface_t *evc_wrap_image(evc_image image) {
    return cairo_image_surface_create_for_data((unsigned char *)image.pixels, CAIRO_FORMAT_RGB24,
                                               image.width, image.height, image.stride * 4);
}
