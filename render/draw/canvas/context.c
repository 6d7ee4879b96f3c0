/* Contexts, painting and surfaces. */
#include "render/draw/canvas/context.h"

#include <math.h>

constexpr evc_canvas_bounds UNBOUNDED = {-1e6, -1e6, 1e6, 1e6};
constexpr int MAX_GROUP_DEPTH = 8;
constexpr int MAX_GRADIENT_STOPS = 16;

/* An image's `pixels` are only an address range, which identifies its canvas and locates a part. */
typedef struct attached_image {
    const uint32_t *pixels;
    evc_surface surface;
} attached_image;

static EVC_ARRAY(attached_image) images;
/* A group's layer is reused, and is transparent between uses. */
static evc_surface layers[MAX_GROUP_DEPTH];
static int group_depth;

/* The interface reports errors later, through the object, so it cannot return null. */
static void *allocate_or_abort(size_t size) {
    void *memory = malloc(size);
    if (!memory) {
        abort();
    }
    return memory;
}

static evc_surface make_surface(int width, int height, bool opaque) {
    return (evc_surface){
        .canvas = evc_host_create_canvas(width, height, opaque), .width = width, .height = height};
}

/* ---- Images ---- */

static attached_image *find_image(const uint32_t *pixels) {
    for (size_t i = 0; i < images.count; i++) {
        attached_image *image = &images.items[i];
        const uintptr_t index = ((uintptr_t)pixels - (uintptr_t)image->pixels) / sizeof *pixels;
        if (index < (size_t)image->surface.width * (size_t)image->surface.height) {
            return image;
        }
    }
    return nullptr;
}

evc_status evc_attach_image(evc_image image) {
    const attached_image attached = {.pixels = image.pixels,
                                     .surface = make_surface(image.width, image.height, true)};
    return attached.surface.canvas ? EVC_ARRAY_APPEND(&images, attached) : evc_out_of_memory();
}

void evc_detach_image(evc_image image) {
    attached_image *attached = find_image(image.pixels);
    if (attached) {
        evc_host_destroy_canvas(attached->surface.canvas);
        *attached = images.items[--images.count];
    }
}

int evc_get_image_canvas(evc_image image) {
    const attached_image *attached = find_image(image.pixels);
    return attached ? attached->surface.canvas : 0;
}

/* ---- Contexts ---- */

static evc_context *create_context(evc_surface target) {
    evc_context *context = allocate_or_abort(sizeof *context);
    *context = (evc_context){
        .target = target,
        .state = {.canvas = target.canvas, .matrix = {.a = 1, .d = 1}, .clip_bounds = UNBOUNDED},
        .path_bounds = EVC_EMPTY_BOUNDS,
        .ink = EVC_EMPTY_BOUNDS,
    };
    return context;
}

evc_context *evc_begin_surface_drawing(evc_surface *surface) {
    evc_context *context = create_context(*surface);
    context->state.clip_bounds = (evc_canvas_bounds){0, 0, surface->width, surface->height};
    context->out_of_memory = !surface->canvas;
    return context;
}

evc_context *evc_begin_drawing(evc_image image) {
    attached_image *attached = find_image(image.pixels);
    if (!attached) {
        return evc_begin_surface_drawing(&(evc_surface){});
    }
    evc_context *context = evc_begin_surface_drawing(&attached->surface);
    const div_t position = div((int)(image.pixels - attached->pixels), image.stride);
    context->origin = (evc_canvas_point){position.rem, position.quot};
    evc_translate(context, context->origin.x, context->origin.y);
    evc_add_rectangle(context, 0, 0, image.width, image.height);
    evc_clip_to_path(context);
    return context;
}

static void pop_clips(evc_canvas_state *state) {
    for (; state->clip_count; state->clip_count--) {
        evc_host_pop_clip(state->canvas);
    }
}

evc_status evc_end_drawing(evc_context *context) {
    while (context->saved_states.count) {
        evc_restore_context(context);
    }
    pop_clips(&context->state);
    const bool out_of_memory = context->out_of_memory;
    free(context->saved_states.items);
    free(context->path.items);
    free(context);
    return out_of_memory ? evc_out_of_memory() : EVC_OK;
}

void evc_save_context(evc_context *context) {
    const evc_status status = EVC_ARRAY_APPEND(&context->saved_states, context->state);
    if (status != EVC_OK) {
        context->out_of_memory = true;
        return;
    }
    context->state.clip_count = 0;
}

void evc_restore_context(evc_context *context) {
    if (context->saved_states.count) {
        pop_clips(&context->state);
        context->state = context->saved_states.items[--context->saved_states.count];
    }
}

void evc_set_fast_antialiasing(evc_context *, bool) {
}

void evc_set_dash_pattern(evc_context *context, const double *lengths, int count) {
    context->state.dash_count = count < EVC_MAX_DASH_COUNT ? count : EVC_MAX_DASH_COUNT;
    for (int i = 0; i < context->state.dash_count; i++) {
        context->state.dashes[i] = lengths[i];
    }
}

/* ---- Painting ---- */

static evc_canvas_bounds intersect_bounds(evc_canvas_bounds a, evc_canvas_bounds b) {
    return (evc_canvas_bounds){fmax(a.left, b.left), fmax(a.top, b.top), fmin(a.right, b.right),
                               fmin(a.bottom, b.bottom)};
}

/* Records that `bounds` is painted. Returns whether the host has anything to draw. */
static bool add_ink(evc_context *context, evc_canvas_bounds bounds) {
    bounds = intersect_bounds(bounds, context->state.clip_bounds);
    if (bounds.left > bounds.right || bounds.top > bounds.bottom) {
        return false;
    }
    evc_extend_bounds(&context->ink, (evc_canvas_point){bounds.left, bounds.top});
    evc_extend_bounds(&context->ink, (evc_canvas_point){bounds.right, bounds.bottom});
    return context->state.canvas;
}

static void send_path(const evc_context *context) {
    evc_host_set_path(context->state.canvas, context->path.items, (int)context->path.count);
}

/* Sends the path to the host, unless nothing within `margin` pixels of it is visible. */
static bool prepare_path(evc_context *context, double margin) {
    const evc_canvas_bounds path = context->path_bounds;
    const bool is_visible =
        add_ink(context, (evc_canvas_bounds){path.left - margin, path.top - margin,
                                             path.right + margin, path.bottom + margin});
    if (is_visible) {
        send_path(context);
    }
    return is_visible;
}

void evc_fill_preserve(evc_context *context, evc_colour colour) {
    if (prepare_path(context, 0)) {
        evc_host_fill(context->state.canvas, colour);
    }
}

void evc_stroke_preserve(evc_context *context, evc_colour colour, double width) {
    const evc_canvas_state *state = &context->state;
    const evc_matrix *matrix = &state->matrix;
    const double scale = fmax(hypot(matrix->a, matrix->c), hypot(matrix->b, matrix->d));
    if (width > 0 && prepare_path(context, scale * width / 2)) {
        evc_host_stroke(state->canvas, matrix, colour, width, state->dashes, state->dash_count);
    }
}

void evc_clip_to_path(evc_context *context) {
    evc_canvas_state *state = &context->state;
    state->clip_bounds = intersect_bounds(state->clip_bounds, context->path_bounds);
    if (state->canvas) {
        send_path(context);
        evc_host_push_clip(state->canvas);
        state->clip_count++;
    }
    evc_clear_path(context);
}

void evc_paint_gradient(evc_context *context, const evc_gradient_stop *stops, int count) {
    const evc_canvas_state *state = &context->state;
    if (!add_ink(context, state->clip_bounds)) {
        return;
    }
    double values[MAX_GRADIENT_STOPS][2];
    count = count < MAX_GRADIENT_STOPS ? count : MAX_GRADIENT_STOPS;
    for (int i = 0; i < count; i++) {
        values[i][0] = stops[i].y;
        values[i][1] = stops[i].colour & 0xFFFFFF;
    }
    const float width = (float)context->target.width, height = (float)context->target.height;
    const float corners[][3] = {{EVC_PATH_MOVE, 0, 0},
                                {EVC_PATH_LINE, width, 0},
                                {EVC_PATH_LINE, width, height},
                                {EVC_PATH_LINE, 0, height}};
    evc_host_set_path(state->canvas, *corners, sizeof corners / sizeof(float));
    evc_host_fill_gradient(state->canvas, &state->matrix, *values, count);
}

static evc_pixel_box get_ink_box(const evc_context *context) {
    const evc_canvas_bounds ink = context->ink;
    if (ink.left > ink.right) {
        return (evc_pixel_box){};
    }
    const int left = (int)floor(ink.left), top = (int)floor(ink.top);
    return (evc_pixel_box){left, top, (int)ceil(ink.right) - left, (int)ceil(ink.bottom) - top};
}

static int acquire_layer(evc_surface target) {
    if (!target.canvas || group_depth >= MAX_GROUP_DEPTH) {
        return 0;
    }
    evc_surface *layer = &layers[group_depth];
    if (!layer->canvas || layer->width < target.width || layer->height < target.height) {
        evc_host_destroy_canvas(layer->canvas);
        *layer = make_surface(target.width, target.height, false);
    }
    return layer->canvas;
}

void evc_begin_group(evc_context *context) {
    evc_save_context(context);
    context->state.canvas = acquire_layer(context->target);
    context->out_of_memory |= context->target.canvas && !context->state.canvas;
    context->state.ink_before_group = context->ink;
    context->ink = EVC_EMPTY_BOUNDS;
    group_depth++;
}

void evc_end_group(evc_context *context, double opacity) {
    const int layer = context->state.canvas;
    const evc_pixel_box box = get_ink_box(context);
    const evc_canvas_bounds group_ink = context->ink;
    context->ink = context->state.ink_before_group;
    group_depth--;
    evc_restore_context(context);
    /* The margin includes antialiased edges. */
    if (add_ink(context, group_ink) && layer) {
        evc_host_flush_layer(context->state.canvas, layer, box.left - 1, box.top - 1, box.width + 2,
                             box.height + 2, opacity);
    }
}

/* ---- Offscreen images ---- */

evc_surface *evc_create_surface(int width, int height, bool opaque) {
    evc_surface *surface = allocate_or_abort(sizeof *surface);
    *surface = make_surface(width, height, opaque);
    return surface;
}

void evc_destroy_surface(evc_surface *surface) {
    if (surface) {
        evc_host_destroy_canvas(surface->canvas);
    }
    free(surface);
}

static evc_matrix get_translated_matrix(const evc_context *context, double x, double y) {
    evc_matrix matrix = context->state.matrix;
    const evc_canvas_point origin = evc_apply_matrix(&matrix, x, y);
    matrix.e = origin.x;
    matrix.f = origin.y;
    return matrix;
}

void evc_draw_surface(evc_context *context, evc_surface *surface, double x, double y,
                      double opacity) {
    const evc_matrix matrix = get_translated_matrix(context, x, y);
    evc_canvas_bounds bounds = EVC_EMPTY_BOUNDS;
    for (int corner = 0; corner < 4; corner++) {
        evc_extend_bounds(&bounds, evc_apply_matrix(&matrix, corner & 1 ? surface->width : 0,
                                                    corner & 2 ? surface->height : 0));
    }
    context->out_of_memory |= !surface->canvas;
    if (surface->canvas && add_ink(context, bounds)) {
        evc_host_draw_canvas(context->state.canvas, &matrix, surface->canvas, opacity);
    }
}

void evc_fill_tiled(evc_context *context, evc_surface *tile, double x, double y) {
    const evc_matrix matrix = get_translated_matrix(context, x, y);
    context->out_of_memory |= !tile->canvas;
    if (tile->canvas && prepare_path(context, 0)) {
        evc_host_fill_tiled(context->state.canvas, &matrix, tile->canvas);
    }
    evc_clear_path(context);
}

/* ---- Measurement ---- */

evc_context *evc_begin_measurement() {
    return create_context((evc_surface){});
}

evc_pixel_box evc_end_measurement(evc_context *context) {
    const evc_pixel_box box = get_ink_box(context);
    (void)evc_end_drawing(context); /* the drawing that follows reports a lack of memory */
    return box;
}
