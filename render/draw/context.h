/* The drawing interface: the operations that cairo and Canvas 2D have in common. A back end is one
 * subdirectory that defines these functions, and is selected at link time.
 *
 * Coordinates pass through the context's transform, with y pointing down. Angles are in radians,
 * clockwise on the screen. Errors are sticky, and evc_end_drawing reports the first. */
#pragma once

#include "render/draw/colour.h"

#include <evocade/render.h>

/* A drawing target with its transform, clip region and current path. */
typedef struct evc_context evc_context;
/* An offscreen image. */
typedef struct evc_surface evc_surface;

/* ---- Contexts ---- */

/* Called by evc_image_create and evc_image_destroy, for a back end whose pixels are not in
 * image.pixels. Such a back end draws only on attached images and their parts. */
evc_status evc_attach_image(evc_image image);
void evc_detach_image(evc_image image);

/* Creates a context whose target is `image`, in units of pixels. */
evc_context *evc_begin_drawing(evc_image image);
/* Completes the drawing, and destroys the context. */
evc_status evc_end_drawing(evc_context *context);

/* Push and pop the transform, clip region, dash pattern and antialiasing mode. */
void evc_save_context(evc_context *context);
void evc_restore_context(evc_context *context);

/* A hint to trade edge quality for speed. */
void evc_set_fast_antialiasing(evc_context *context, bool enabled);
/* Alternating dash and gap lengths for strokes. A `count` of 0 selects solid lines. */
void evc_set_dash_pattern(evc_context *context, const double *lengths, int count);

/* ---- Transforms ---- */

void evc_translate(evc_context *context, double x, double y);
void evc_scale(evc_context *context, double x, double y);
void evc_rotate(evc_context *context, double angle);
/* Convert to pixels, in place. A distance ignores the translation. */
void evc_transform_point(evc_context *context, double *x, double *y);
void evc_transform_distance(evc_context *context, double *x, double *y);

/* ---- The current path ---- */

void evc_clear_path(evc_context *context);
/* Unsets the current point, so the next line or arc is not joined to the previous one. */
void evc_begin_subpath(evc_context *context);
void evc_close_path(evc_context *context);
void evc_get_current_point(evc_context *context, double *x, double *y);
void evc_move_to(evc_context *context, double x, double y);
/* Equivalent to evc_move_to if there is no current point. */
void evc_line_to(evc_context *context, double x, double y);
/* A cubic Bezier curve with control points (x1, y1) and (x2, y2). */
void evc_curve_to(evc_context *context, double x1, double y1, double x2, double y2, double x,
                  double y);
/* Circular arcs around (x, y): clockwise, and anticlockwise. */
void evc_add_arc(evc_context *context, double x, double y, double radius, double start_angle,
                 double end_angle);
void evc_add_reverse_arc(evc_context *context, double x, double y, double radius,
                         double start_angle, double end_angle);
void evc_add_rectangle(evc_context *context, double left, double top, double width, double height);

/* ---- Painting. Fills use the non-zero winding rule; strokes have round caps and joins. ---- */

/* These preserve the current path. */
void evc_fill_preserve(evc_context *context, evc_colour colour);
void evc_stroke_preserve(evc_context *context, evc_colour colour, double width);
/* Intersects the clip region with the current path, and clears the path. */
void evc_clip_to_path(evc_context *context);

typedef struct evc_gradient_stop {
    double y;
    evc_colour colour; /* its transparency is ignored */
} evc_gradient_stop;

/* Fills the clip region with a vertical gradient. `stops` are in increasing order of y, from 0. */
void evc_paint_gradient(evc_context *context, const evc_gradient_stop *stops, int count);

/* Drawing between these two calls goes to a transparent layer, which is then composited once. */
void evc_begin_group(evc_context *context);
void evc_end_group(evc_context *context, double opacity);

/* ---- Offscreen images ---- */

constexpr int EVC_MAX_SURFACE_SIDE = 32000;

/* Initially black if `opaque`, otherwise transparent. Never returns null: an allocation failure
 * becomes the error of each context that uses the surface. */
evc_surface *evc_create_surface(int width, int height, bool opaque);
/* Accepts null. */
void evc_destroy_surface(evc_surface *surface);
/* Creates a context whose target is `surface`. Release it with evc_end_drawing. */
evc_context *evc_begin_surface_drawing(evc_surface *surface);
/* Composites `surface` with its top left corner at (x, y). */
void evc_draw_surface(evc_context *context, evc_surface *surface, double x, double y,
                      double opacity);
/* Fills the current path with `tile`, repeated from (x, y) in both axes, and clears the path. */
void evc_fill_tiled(evc_context *context, evc_surface *tile, double x, double y);

/* ---- Measurement ---- */

typedef struct evc_pixel_box {
    int left, top, width, height;
} evc_pixel_box;

/* Creates an unbounded context that produces no pixels. */
evc_context *evc_begin_measurement();
/* Destroys that context, and returns a bounding box of everything drawn on it. */
evc_pixel_box evc_end_measurement(evc_context *context);
