/* The Canvas 2D calls that data/web/canvas.js implements. A canvas is a positive handle. */
#pragma once

#include "base/wasm.h"
#include "render/draw/colour.h"

/* A path is an array of floats: each verb is followed by its points, in the canvas's pixels. */
typedef enum evc_path_verb {
    EVC_PATH_MOVE,
    EVC_PATH_LINE,
    EVC_PATH_CURVE,
    EVC_PATH_CLOSE,
} evc_path_verb;

/* Maps (x, y) to (a x + c y + e, b x + d y + f). */
typedef struct evc_matrix {
    double a, b, c, d, e, f;
} evc_matrix;

/* Returns 0 if the browser cannot allocate the canvas. */
EVC_IMPORT(create_canvas) int evc_host_create_canvas(int width, int height, bool opaque);
EVC_IMPORT(destroy_canvas) void evc_host_destroy_canvas(int canvas);

/* Replaces the canvas's current path, which the next five functions use. */
EVC_IMPORT(set_path) void evc_host_set_path(int canvas, const float *path, int length);
EVC_IMPORT(fill) void evc_host_fill(int canvas, evc_colour colour);
EVC_IMPORT(stroke)
void evc_host_stroke(int canvas, const evc_matrix *matrix, evc_colour colour, double width,
                     const double *dashes, int dash_count);
EVC_IMPORT(fill_tiled) void evc_host_fill_tiled(int canvas, const evc_matrix *matrix, int tile);
/* `stops` is `count` pairs of y and colour. */
EVC_IMPORT(fill_gradient)
void evc_host_fill_gradient(int canvas, const evc_matrix *matrix, const double *stops, int count);
EVC_IMPORT(push_clip) void evc_host_push_clip(int canvas);
EVC_IMPORT(pop_clip) void evc_host_pop_clip(int canvas);

EVC_IMPORT(draw_canvas)
void evc_host_draw_canvas(int canvas, const evc_matrix *matrix, int source, double opacity);
/* Composites a rectangle of `layer` at the same position in `canvas`, and clears it in `layer`. */
EVC_IMPORT(flush_layer)
void evc_host_flush_layer(int canvas, int layer, double left, double top, double width,
                          double height, double opacity);
