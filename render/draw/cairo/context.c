/* The cairo back end. An evc_context is a cairo_t, and an evc_surface is a cairo_surface_t. */
#include "render/draw/context.h"

#include "render/draw/cairo/image.h"

static cairo_t *get_cairo(evc_context *context) {
    return (cairo_t *)context;
}

/* Takes ownership of one reference to `target`. */
static evc_context *create_context(cairo_surface_t *target) {
    cairo_t *context = cairo_create(target);
    cairo_surface_destroy(target);
    return (evc_context *)context;
}

static double get_channel(evc_colour colour, int shift) {
    return (colour >> shift & 255) / 255.0;
}

static void set_source_colour(evc_context *context, evc_colour colour) {
    cairo_set_source_rgba(get_cairo(context), get_channel(colour, 16), get_channel(colour, 8),
                          get_channel(colour, 0), 1 - get_channel(colour, 24));
}

evc_status evc_attach_image(evc_image) {
    return EVC_OK;
}

void evc_detach_image(evc_image) {
}

evc_context *evc_begin_drawing(evc_image image) {
    return create_context(evc_wrap_image(image));
}

evc_status evc_end_drawing(evc_context *context) {
    cairo_status_t status = cairo_status(get_cairo(context));
    cairo_destroy(get_cairo(context));
    if (status == CAIRO_STATUS_SUCCESS) {
        return EVC_OK;
    }
    if (status == CAIRO_STATUS_NO_MEMORY) {
        return evc_out_of_memory();
    }
    return evc_fail(EVC_SYSTEM, "cannot draw: %s", cairo_status_to_string(status));
}

void evc_save_context(evc_context *context) {
    cairo_save(get_cairo(context));
}

void evc_restore_context(evc_context *context) {
    cairo_restore(get_cairo(context));
}

void evc_set_fast_antialiasing(evc_context *context, bool enabled) {
    cairo_set_antialias(get_cairo(context),
                        enabled ? CAIRO_ANTIALIAS_FAST : CAIRO_ANTIALIAS_DEFAULT);
}

void evc_set_dash_pattern(evc_context *context, const double *lengths, int count) {
    cairo_set_dash(get_cairo(context), lengths, count, 0);
}

void evc_translate(evc_context *context, double x, double y) {
    cairo_translate(get_cairo(context), x, y);
}

void evc_scale(evc_context *context, double x, double y) {
    cairo_scale(get_cairo(context), x, y);
}

void evc_rotate(evc_context *context, double angle) {
    cairo_rotate(get_cairo(context), angle);
}

void evc_transform_point(evc_context *context, double *x, double *y) {
    cairo_user_to_device(get_cairo(context), x, y);
}

void evc_transform_distance(evc_context *context, double *x, double *y) {
    cairo_user_to_device_distance(get_cairo(context), x, y);
}

void evc_clear_path(evc_context *context) {
    cairo_new_path(get_cairo(context));
}

void evc_begin_subpath(evc_context *context) {
    cairo_new_sub_path(get_cairo(context));
}

void evc_close_path(evc_context *context) {
    cairo_close_path(get_cairo(context));
}

void evc_get_current_point(evc_context *context, double *x, double *y) {
    cairo_get_current_point(get_cairo(context), x, y);
}

void evc_move_to(evc_context *context, double x, double y) {
    cairo_move_to(get_cairo(context), x, y);
}

void evc_line_to(evc_context *context, double x, double y) {
    cairo_line_to(get_cairo(context), x, y);
}

void evc_curve_to(evc_context *context, double x1, double y1, double x2, double y2, double x,
                  double y) {
    cairo_curve_to(get_cairo(context), x1, y1, x2, y2, x, y);
}

void evc_add_arc(evc_context *context, double x, double y, double radius, double start_angle,
                 double end_angle) {
    cairo_arc(get_cairo(context), x, y, radius, start_angle, end_angle);
}

void evc_add_reverse_arc(evc_context *context, double x, double y, double radius,
                         double start_angle, double end_angle) {
    cairo_arc_negative(get_cairo(context), x, y, radius, start_angle, end_angle);
}

void evc_add_rectangle(evc_context *context, double left, double top, double width, double height) {
    cairo_rectangle(get_cairo(context), left, top, width, height);
}

void evc_fill_preserve(evc_context *context, evc_colour colour) {
    set_source_colour(context, colour);
    cairo_fill_preserve(get_cairo(context));
}

void evc_stroke_preserve(evc_context *context, evc_colour colour, double width) {
    set_source_colour(context, colour);
    cairo_set_line_cap(get_cairo(context), CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(get_cairo(context), CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_width(get_cairo(context), width);
    cairo_stroke_preserve(get_cairo(context));
}

void evc_clip_to_path(evc_context *context) {
    cairo_clip(get_cairo(context));
}

void evc_paint_gradient(evc_context *context, const evc_gradient_stop *stops, int count) {
    double bottom = stops[count - 1].y;
    cairo_pattern_t *gradient = cairo_pattern_create_linear(0, 0, 0, bottom);
    for (const evc_gradient_stop *stop = stops; stop < stops + count; stop++) {
        cairo_pattern_add_color_stop_rgb(gradient, stop->y / bottom, get_channel(stop->colour, 16),
                                         get_channel(stop->colour, 8),
                                         get_channel(stop->colour, 0));
    }
    cairo_set_source(get_cairo(context), gradient);
    cairo_pattern_destroy(gradient);
    cairo_paint(get_cairo(context));
}

void evc_begin_group(evc_context *context) {
    cairo_push_group(get_cairo(context));
}

void evc_end_group(evc_context *context, double opacity) {
    cairo_pop_group_to_source(get_cairo(context));
    cairo_paint_with_alpha(get_cairo(context), opacity);
}

evc_surface *evc_create_surface(int width, int height, bool opaque) {
    cairo_format_t format = opaque ? CAIRO_FORMAT_RGB24 : CAIRO_FORMAT_ARGB32;
    return (evc_surface *)cairo_image_surface_create(format, width, height);
}

void evc_destroy_surface(evc_surface *surface) {
    cairo_surface_destroy((cairo_surface_t *)surface);
}

evc_context *evc_begin_surface_drawing(evc_surface *surface) {
    return create_context(cairo_surface_reference((cairo_surface_t *)surface));
}

void evc_draw_surface(evc_context *context, evc_surface *surface, double x, double y,
                      double opacity) {
    cairo_set_source_surface(get_cairo(context), (cairo_surface_t *)surface, x, y);
    cairo_paint_with_alpha(get_cairo(context), opacity);
}

void evc_fill_tiled(evc_context *context, evc_surface *tile, double x, double y) {
    cairo_set_source_surface(get_cairo(context), (cairo_surface_t *)tile, x, y);
    cairo_pattern_set_extend(cairo_get_source(get_cairo(context)), CAIRO_EXTEND_REPEAT);
    cairo_fill(get_cairo(context));
}

evc_context *evc_begin_measurement() {
    return create_context(cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, nullptr));
}

evc_pixel_box evc_end_measurement(evc_context *context) {
    double left, top, width, height;
    cairo_recording_surface_ink_extents(cairo_get_target(get_cairo(context)), &left, &top, &width,
                                        &height);
    cairo_destroy(get_cairo(context));
    return (evc_pixel_box){(int)left, (int)top, (int)width, (int)height};
}
