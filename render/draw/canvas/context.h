/* The Canvas 2D back end. The transform, the path and the bounds are computed here, because a
 * canvas can neither report them nor measure a drawing. The host only rasterises. */
#pragma once

#include "base/array.h"
#include "render/draw/canvas/host.h"
#include "render/draw/context.h"

constexpr int EVC_MAX_DASH_COUNT = 8;

/* In the canvas's pixels. It is empty if left > right. */
typedef struct evc_canvas_bounds {
    double left, top, right, bottom;
} evc_canvas_bounds;

constexpr evc_canvas_bounds EVC_EMPTY_BOUNDS = {1e9, 1e9, -1e9, -1e9};

typedef struct evc_canvas_point {
    double x, y;
} evc_canvas_point;

struct evc_surface {
    int canvas; /* 0 if the allocation failed */
    int width, height;
};

/* What evc_save_context pushes. */
typedef struct evc_canvas_state {
    int canvas; /* the target or a group's layer; 0 in a measurement */
    evc_matrix matrix;
    evc_canvas_bounds clip_bounds;
    int clip_count; /* clips pushed on `canvas` since this state was saved */
    double dashes[EVC_MAX_DASH_COUNT];
    int dash_count;
    evc_canvas_bounds ink_before_group;
} evc_canvas_state;

struct evc_context {
    evc_surface target;
    evc_canvas_point origin; /* of the image in its canvas */
    evc_canvas_state state;
    EVC_ARRAY(evc_canvas_state) saved_states;
    bool out_of_memory;

    EVC_ARRAY(float) path;
    evc_canvas_bounds path_bounds;
    bool has_current_point;
    evc_canvas_point current_point, subpath_start;

    evc_canvas_bounds ink; /* of everything drawn on state.canvas */
};

evc_canvas_point evc_apply_matrix(const evc_matrix *matrix, double x, double y);
void evc_extend_bounds(evc_canvas_bounds *bounds, evc_canvas_point point);

/* Returns the canvas that holds the pixels of an image from evc_image_create, or 0. */
int evc_get_image_canvas(evc_image image);
