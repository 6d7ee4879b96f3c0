/* Common shapes, fills and strokes, built on the drawing interface. */
#pragma once

#include "base/array.h"
#include "render/draw/context.h"

/* ---- These append to the current path ---- */

void evc_add_rounded_rectangle(evc_context *context, double left, double top, double width,
                               double height, double radius);
void evc_add_ellipse(evc_context *context, double x, double y, double radius_x, double radius_y);
void evc_add_circle(evc_context *context, double x, double y, double radius);
void evc_add_star(evc_context *context, double x, double y, double radius, double inner_radius,
                  int point_count);
/* From the current point to (x, y), approximating the quarter ellipse inscribed in the corner. */
void evc_bend_to(evc_context *context, double corner_x, double corner_y, double x, double y);

/* `points` holds `point_count` x, y pairs. */
void evc_add_polyline(evc_context *context, const double *points, int point_count);
void evc_add_polygon(evc_context *context, const double *points, int point_count);
/* Rounds every corner, except at a point that is listed twice. */
void evc_add_rounded_polygon(evc_context *context, const double *points, int point_count);

/* The same, with the coordinates as arguments. */
#define EVC_POINTS(...) \
    (const double[]){__VA_ARGS__}, (int)(EVC_COUNT_OF(((double[]){__VA_ARGS__})) / 2)
#define EVC_POLYLINE(context, ...) evc_add_polyline(context, EVC_POINTS(__VA_ARGS__))
#define EVC_POLYGON(context, ...) evc_add_polygon(context, EVC_POINTS(__VA_ARGS__))
#define EVC_ROUNDED_POLYGON(context, ...) evc_add_rounded_polygon(context, EVC_POINTS(__VA_ARGS__))

/* ---- These paint the current path, and clear it ---- */

void evc_fill_path(evc_context *context, evc_colour colour);
void evc_stroke_path(evc_context *context, evc_colour colour, double width);
/* The outline lies outside the union of the subpaths. */
void evc_fill_outlined(evc_context *context, evc_colour colour, evc_colour outline_colour,
                       double outline_width);
/* The same, then saves the context and clips to the path. The caller calls evc_restore_context. */
void evc_fill_and_clip(evc_context *context, evc_colour colour, evc_colour outline_colour,
                       double outline_width);
/* Appends a rectangle first. */
void evc_fill_rectangle(evc_context *context, double left, double top, double width, double height,
                        evc_colour colour);

/* evc_paint_gradient, with {y, colour} stops as arguments. */
#define EVC_GRADIENT(context, ...) \
    evc_paint_gradient(context, (const evc_gradient_stop[]){__VA_ARGS__}, \
                       (int)EVC_COUNT_OF(((evc_gradient_stop[]){__VA_ARGS__})))
