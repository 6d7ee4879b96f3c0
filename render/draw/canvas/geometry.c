/* Transforms and paths. Points are transformed when they are added, as in cairo. */
#include "render/draw/canvas/context.h"

#include <math.h>

evc_canvas_point evc_apply_matrix(const evc_matrix *matrix, double x, double y) {
    return (evc_canvas_point){matrix->a * x + matrix->c * y + matrix->e,
                              matrix->b * x + matrix->d * y + matrix->f};
}

void evc_extend_bounds(evc_canvas_bounds *bounds, evc_canvas_point point) {
    bounds->left = point.x < bounds->left ? point.x : bounds->left;
    bounds->top = point.y < bounds->top ? point.y : bounds->top;
    bounds->right = point.x > bounds->right ? point.x : bounds->right;
    bounds->bottom = point.y > bounds->bottom ? point.y : bounds->bottom;
}

void evc_translate(evc_context *context, double x, double y) {
    const evc_canvas_point origin = evc_apply_matrix(&context->state.matrix, x, y);
    context->state.matrix.e = origin.x;
    context->state.matrix.f = origin.y;
}

void evc_scale(evc_context *context, double x, double y) {
    evc_matrix *matrix = &context->state.matrix;
    matrix->a *= x;
    matrix->b *= x;
    matrix->c *= y;
    matrix->d *= y;
}

void evc_rotate(evc_context *context, double angle) {
    evc_canvas_point x_axis = {cos(angle), sin(angle)};
    evc_canvas_point y_axis = {-x_axis.y, x_axis.x};
    evc_transform_distance(context, &x_axis.x, &x_axis.y);
    evc_transform_distance(context, &y_axis.x, &y_axis.y);
    evc_matrix *matrix = &context->state.matrix;
    *matrix = (evc_matrix){x_axis.x, x_axis.y, y_axis.x, y_axis.y, matrix->e, matrix->f};
}

void evc_transform_point(evc_context *context, double *x, double *y) {
    const evc_canvas_point point = evc_apply_matrix(&context->state.matrix, *x, *y);
    *x = point.x - context->origin.x;
    *y = point.y - context->origin.y;
}

void evc_transform_distance(evc_context *context, double *x, double *y) {
    const evc_matrix *matrix = &context->state.matrix;
    const double transformed_x = matrix->a * *x + matrix->c * *y;
    *y = matrix->b * *x + matrix->d * *y;
    *x = transformed_x;
}

static void append_value(evc_context *context, double value) {
    if (context->path.count == context->path.capacity &&
        EVC_ARRAY_RESERVE(&context->path, context->path.count + 1) != EVC_OK) {
        context->out_of_memory = true;
        return;
    }
    context->path.items[context->path.count++] = (float)value;
}

static void append_point(evc_context *context, evc_canvas_point point) {
    append_value(context, point.x);
    append_value(context, point.y);
    evc_extend_bounds(&context->path_bounds, point);
    context->current_point = point;
}

void evc_clear_path(evc_context *context) {
    context->path.count = 0;
    context->path_bounds = EVC_EMPTY_BOUNDS;
    context->has_current_point = false;
}

void evc_begin_subpath(evc_context *context) {
    context->has_current_point = false;
}

void evc_close_path(evc_context *context) {
    if (context->has_current_point) {
        append_value(context, EVC_PATH_CLOSE);
        context->current_point = context->subpath_start;
    }
}

void evc_get_current_point(evc_context *context, double *x, double *y) {
    const evc_matrix *matrix = &context->state.matrix;
    const double determinant = matrix->a * matrix->d - matrix->b * matrix->c;
    const double offset_x = context->current_point.x - matrix->e;
    const double offset_y = context->current_point.y - matrix->f;
    const bool is_defined = context->has_current_point;
    *x = is_defined ? (matrix->d * offset_x - matrix->c * offset_y) / determinant : 0;
    *y = is_defined ? (matrix->a * offset_y - matrix->b * offset_x) / determinant : 0;
}

void evc_move_to(evc_context *context, double x, double y) {
    append_value(context, EVC_PATH_MOVE);
    append_point(context, evc_apply_matrix(&context->state.matrix, x, y));
    context->subpath_start = context->current_point;
    context->has_current_point = true;
}

void evc_line_to(evc_context *context, double x, double y) {
    if (!context->has_current_point) {
        evc_move_to(context, x, y);
        return;
    }
    evc_canvas_point point = evc_apply_matrix(&context->state.matrix, x, y);
    /* A canvas omits a line of zero length, whose round caps should form a dot. */
    if (point.x == context->subpath_start.x && point.y == context->subpath_start.y &&
        point.x == context->current_point.x && point.y == context->current_point.y) {
        point.x += 0.01;
    }
    append_value(context, EVC_PATH_LINE);
    append_point(context, point);
}

void evc_curve_to(evc_context *context, double x1, double y1, double x2, double y2, double x,
                  double y) {
    if (!context->has_current_point) {
        evc_move_to(context, x1, y1);
    }
    append_value(context, EVC_PATH_CURVE);
    append_point(context, evc_apply_matrix(&context->state.matrix, x1, y1));
    append_point(context, evc_apply_matrix(&context->state.matrix, x2, y2));
    append_point(context, evc_apply_matrix(&context->state.matrix, x, y));
}

/* Approximates the arc by one Bezier curve per quarter turn. `sweep` is signed. */
static void add_arc(evc_context *context, evc_canvas_point centre, double radius, double angle,
                    double sweep) {
    constexpr double MAX_SEGMENT_COUNT = 64;
    radius = fmax(radius, 0);
    evc_canvas_point from = {radius * cos(angle), radius * sin(angle)};
    evc_line_to(context, centre.x + from.x, centre.y + from.y);
    const int segment_count = (int)fmin(ceil(fabs(sweep) / M_PI_2 - 1e-9), MAX_SEGMENT_COUNT);
    const double tangent_length = 4 * tan(sweep / segment_count / 4) / 3;
    for (int i = 1; i <= segment_count; i++) {
        const double end_angle = angle + sweep * i / segment_count;
        const evc_canvas_point to = {radius * cos(end_angle), radius * sin(end_angle)};
        evc_curve_to(context, centre.x + from.x - tangent_length * from.y,
                     centre.y + from.y + tangent_length * from.x,
                     centre.x + to.x + tangent_length * to.y,
                     centre.y + to.y - tangent_length * to.x, centre.x + to.x, centre.y + to.y);
        from = to;
    }
}

/* Adds whole turns to a negative sweep. */
static double wrap_sweep(double sweep) {
    return sweep < 0 ? sweep - 2 * M_PI * floor(sweep / (2 * M_PI)) : sweep;
}

void evc_add_arc(evc_context *context, double x, double y, double radius, double start_angle,
                 double end_angle) {
    add_arc(context, (evc_canvas_point){x, y}, radius, start_angle,
            wrap_sweep(end_angle - start_angle));
}

void evc_add_reverse_arc(evc_context *context, double x, double y, double radius,
                         double start_angle, double end_angle) {
    add_arc(context, (evc_canvas_point){x, y}, radius, start_angle,
            -wrap_sweep(start_angle - end_angle));
}

void evc_add_rectangle(evc_context *context, double left, double top, double width, double height) {
    evc_move_to(context, left, top);
    evc_line_to(context, left + width, top);
    evc_line_to(context, left + width, top + height);
    evc_line_to(context, left, top + height);
    evc_close_path(context);
}
