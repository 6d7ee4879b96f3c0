#include "render/draw/paths.h"

#include <math.h>

void evc_bend_to(evc_context *context, double corner_x, double corner_y, double x, double y) {
    constexpr double control_fraction = 0.57;
    double from_x, from_y;
    evc_get_current_point(context, &from_x, &from_y);
    evc_curve_to(context, from_x + (corner_x - from_x) * control_fraction,
                 from_y + (corner_y - from_y) * control_fraction,
                 x + (corner_x - x) * control_fraction, y + (corner_y - y) * control_fraction, x,
                 y);
}

void evc_add_rounded_rectangle(evc_context *context, double left, double top, double width,
                               double height, double radius) {
    double corner_radius = fmax(0, fmin(radius, fmin(width, height) / 2));
    evc_begin_subpath(context);
    evc_add_arc(context, left + width - corner_radius, top + corner_radius, corner_radius, -M_PI_2,
                0);
    evc_add_arc(context, left + width - corner_radius, top + height - corner_radius, corner_radius,
                0, M_PI_2);
    evc_add_arc(context, left + corner_radius, top + height - corner_radius, corner_radius, M_PI_2,
                M_PI);
    evc_add_arc(context, left + corner_radius, top + corner_radius, corner_radius, M_PI,
                3 * M_PI_2);
    evc_close_path(context);
}

void evc_add_ellipse(evc_context *context, double x, double y, double radius_x, double radius_y) {
    double left = x - radius_x, right = x + radius_x, top = y - radius_y, bottom = y + radius_y;
    EVC_ROUNDED_POLYGON(context, left, top, right, top, right, bottom, left, bottom);
}

void evc_add_circle(evc_context *context, double x, double y, double radius) {
    evc_begin_subpath(context);
    evc_add_arc(context, x, y, radius, 0, 2 * M_PI);
    evc_close_path(context);
}

void evc_add_star(evc_context *context, double x, double y, double radius, double inner_radius,
                  int point_count) {
    evc_begin_subpath(context);
    for (int i = 0; i < 2 * point_count; i++) {
        double distance = i % 2 ? inner_radius : radius, angle = M_PI * i / point_count;
        evc_line_to(context, x + distance * sin(angle), y - distance * cos(angle));
    }
    evc_close_path(context);
}

void evc_add_polyline(evc_context *context, const double *points, int point_count) {
    evc_begin_subpath(context);
    for (int i = 0; i < point_count; i++, points += 2) {
        evc_line_to(context, points[0], points[1]);
    }
}

void evc_add_polygon(evc_context *context, const double *points, int point_count) {
    evc_add_polyline(context, points, point_count);
    evc_close_path(context);
}

void evc_add_rounded_polygon(evc_context *context, const double *points, int point_count) {
    const double *last = &points[2 * point_count - 2];
    evc_move_to(context, (last[0] + points[0]) / 2, (last[1] + points[1]) / 2);
    for (const double *point = points; point <= last; point += 2) {
        const double *next = point == last ? points : point + 2;
        evc_bend_to(context, point[0], point[1], (point[0] + next[0]) / 2,
                    (point[1] + next[1]) / 2);
    }
    evc_close_path(context);
}

void evc_fill_path(evc_context *context, evc_colour colour) {
    evc_fill_preserve(context, colour);
    evc_clear_path(context);
}

void evc_stroke_path(evc_context *context, evc_colour colour, double width) {
    evc_stroke_preserve(context, colour, width);
    evc_clear_path(context);
}

void evc_fill_outlined(evc_context *context, evc_colour colour, evc_colour outline_colour,
                       double outline_width) {
    evc_stroke_preserve(context, outline_colour, 2 * outline_width);
    evc_fill_path(context, colour);
}

void evc_fill_and_clip(evc_context *context, evc_colour colour, evc_colour outline_colour,
                       double outline_width) {
    evc_stroke_preserve(context, outline_colour, 2 * outline_width);
    evc_fill_preserve(context, colour);
    evc_save_context(context);
    evc_clip_to_path(context);
}

void evc_fill_rectangle(evc_context *context, double left, double top, double width, double height,
                        evc_colour colour) {
    evc_add_rectangle(context, left, top, width, height);
    evc_fill_path(context, colour);
}
