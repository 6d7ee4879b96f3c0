/* Draws a network. Edges and names are cached in a background surface; each frame adds the
 * activations. */
#include "render/diagram/diagram.h"

#include "render/draw/font.h"
#include "render/draw/image.h"
#include "render/draw/paths.h"

#include <math.h>

enum { POSITIVE = EVC_AZURE, NEGATIVE = 0xFF7A66, NODE_FILL = 0x2A3052, NODE_OUTLINE = 0x59628F };

/* Lengths are in units that make the image at least 360 wide and, by its row count, 240 to 360
 * high. */
typedef struct page_layout {
    double scale, width, height;
    double left, right, top, bottom; /* bounding box of the node centres */
    evc_text_style name_style;
    double value_width; /* of the number between a node and its name */
} page_layout;

/* A plane is drawn in the circle's bounding square. */
typedef struct node_circle {
    double x, y, radius;
} node_circle;

static constexpr double MAX_PLANE_RADIUS = 32;
/* Extra space before the column of feature maps, in column spacings. */
static constexpr double FILTER_GAP = 1;

static double get_plane_radius(const evc_diagram *diagram, const page_layout *page, int column) {
    double max_radius = fmin(MAX_PLANE_RADIUS, (diagram->has_filters ? 0.19 : 0.25) * page->width /
                                                   diagram->column_count);
    return fmin(max_radius,
                0.44 * (page->bottom - page->top) / diagram->columns[column].visible_count);
}

static page_layout compute_page_layout(const evc_diagram *diagram, evc_image image) {
    const int row_count = (int)fmax(diagram->columns[0].visible_count,
                                    diagram->columns[diagram->column_count - 1].visible_count);
    const double min_height = fmin(fmax(130 + 14 * row_count, 240), 360);
    page_layout page = {.scale = fmin(image.width / 360.0, image.height / min_height)};
    page.width = image.width / page.scale;
    page.height = image.height / page.scale;
    page.top = 30;
    page.bottom = page.height - 36;
    page.name_style =
        (evc_text_style){.size = fmin(8.5, 0.6 * (page.bottom - page.top) / row_count),
                         .colour = 0xC9D2F5,
                         .max_width = 0.2 * page.width};
    page.value_width = 4.1 * page.name_style.size;
    double max_name_width[2] = {0, 0};
    for (const evc_diagram_node *node = diagram->nodes; node < diagram->nodes + diagram->node_count;
         node++) {
        double *side = &max_name_width[node->column > 0];
        *side = fmax(*side, evc_measure_text_width(page.name_style, node->name));
    }
    page.left =
        max_name_width[0] + 15 +
        (diagram->nodes->plane.rows ? get_plane_radius(diagram, &page, 0) : 10 + page.value_width);
    page.right = page.width - max_name_width[1] - page.value_width - 27;
    return page;
}

static node_circle locate_node(const evc_diagram *diagram, const page_layout *page,
                               const evc_diagram_node *node) {
    int row_count = diagram->columns[node->column].visible_count;
    double gap = diagram->has_filters ? FILTER_GAP : 0;
    double column_spacing = (page->right - page->left) / (diagram->column_count - 1 + gap);
    bool hidden = node->column > 0 && node->column < diagram->column_count - 1;
    double row_spacing =
        fmin((page->bottom - page->top) / row_count, hidden || node->plane.rows ? 96 : 56);
    /* Short hidden columns are offset alternately up and down, so that fewer edges pass behind a
     * node. */
    double offset_y = hidden && row_count < 4 ? (node->column % 2 ? -0.15 : 0.15) * row_spacing : 0;
    double radius = node->plane.rows ? get_plane_radius(diagram, page, node->column)
                                     : fmin(10, fmin(0.36 * row_spacing, 0.3 * column_spacing));
    return (node_circle){.x = page->left + (node->column ? node->column + gap : 0) * column_spacing,
                         .y = (page->top + page->bottom) / 2 +
                              (node->row - (row_count - 1) / 2.0) * row_spacing + offset_y,
                         .radius = radius};
}

static void add_edge_path(evc_context *context, node_circle from, node_circle to) {
    double span = to.x - from.x, curve_offset = from.radius + 8 + 0.14 * fabs(to.y - from.y);
    evc_move_to(context, from.x, from.y);
    if (span > 0) {
        evc_curve_to(context, from.x + 0.4 * span, from.y, to.x - 0.4 * span, to.y, to.x, to.y);
    } else if (span < 0) {
        evc_curve_to(context, from.x, from.y - 40, to.x, to.y - 40, to.x, to.y);
    } else if (from.y != to.y) {
        curve_offset *= from.y < to.y ? 1 : -1;
        evc_curve_to(context, from.x + curve_offset, from.y, to.x + curve_offset, to.y, to.x, to.y);
    } else {
        evc_clear_path(context);
        evc_add_circle(context, from.x + 0.8 * from.radius, from.y - 0.8 * from.radius,
                       0.7 * from.radius);
    }
}

/* A filter is drawn on the left of its feature map. */
static node_circle locate_filter(node_circle feature_map) {
    return (node_circle){.x = feature_map.x - 1.45 * feature_map.radius - 3,
                         .y = feature_map.y,
                         .radius = 0.45 * feature_map.radius};
}

static void paint_edges(evc_context *context, const evc_diagram *diagram, const page_layout *page) {
    /* The edges of a dense graph are thinner and fainter. */
    double sparsity = fmin(1, 70.0 / (diagram->edge_count + 1));
    for (const evc_edge *edge = diagram->edges; edge < diagram->edges + diagram->edge_count;
         edge++) {
        node_circle from = locate_node(diagram, page, &diagram->nodes[edge->from]);
        node_circle to = locate_node(diagram, page, &diagram->nodes[edge->to]);
        if (diagram->nodes[edge->from].plane.rows) {
            from.x += from.radius;
        }
        if (diagram->nodes[edge->to].plane.rows) {
            to = locate_filter(to);
            to.x -= to.radius;
        }
        double magnitude = fabsf(edge->weight);
        evc_set_dash_pattern(context, (double[]){2, 4}, to.x > from.x ? 0 : 2);
        add_edge_path(context, from, to);
        evc_stroke_path(
            context,
            evc_fade_colour(edge->weight > 0 ? POSITIVE : NEGATIVE,
                            0.12 + 0.12 * sparsity + magnitude * (0.3 + 0.4 * sparsity)),
            0.5 + (0.3 + 2.2 * magnitude) * sqrt(sparsity));
    }
    evc_set_dash_pattern(context, nullptr, 0);
}

/* Draws text on the outer side of an input or output node. */
static void paint_label(evc_context *context, const evc_diagram_node *node, node_circle circle,
                        double distance, evc_text_style style, const char *text) {
    style.align = node->column == 0 ? EVC_RIGHT : EVC_LEFT;
    distance += circle.radius;
    evc_draw_text(context, circle.x + (node->column == 0 ? -distance - 5 : distance + 8), circle.y,
                  style, text);
}

static void paint_name(evc_context *context, const page_layout *page, const evc_diagram_node *node,
                       node_circle circle, evc_colour colour) {
    evc_text_style style = page->name_style;
    style.colour = colour;
    paint_label(context, node, circle, node->plane.rows ? 2 : page->value_width, style, node->name);
}

static void paint_number(evc_context *context, const page_layout *page,
                         const evc_diagram_node *node, node_circle circle, float value) {
    const double magnitude = fabsf(value);
    char text[16];
    snprintf(text, sizeof text,
             magnitude < 9.995   ? "%s%.2f"
             : magnitude < 99.95 ? "%s%.1f"
                                 : "%s%.4g",
             value <= -0.005f ? "−" : "", magnitude);
    const evc_text_style style = {.size = 0.88 * page->name_style.size,
                                  .colour = EVC_WHITE,
                                  .max_width = page->value_width - 4};
    paint_label(context, node, circle, 0, style, text);
}

static void paint_notes(evc_context *context, const evc_diagram *diagram, const page_layout *page) {
    evc_text_style note_style = {.size = 8,
                                 .colour = EVC_MIST,
                                 .align = EVC_CENTRE,
                                 .max_width = page->width / diagram->column_count - 8};
    for (int column = 0; column < diagram->column_count; column++) {
        char text[32];
        if (diagram->columns[column].visible_count == diagram->columns[column].total_count) {
            continue;
        }
        snprintf(text, sizeof text, "%d of %d", diagram->columns[column].visible_count,
                 diagram->columns[column].total_count);
        double x = locate_node(diagram, page, &(evc_diagram_node){.column = column}).x;
        /* The count of filters is centred over them and their feature maps. */
        if (diagram->has_filters && column == 1) {
            x -= 0.6 * get_plane_radius(diagram, page, column);
        }
        evc_draw_text(context, x, 18, note_style, text);
    }
    note_style = (evc_text_style){.size = 8, .colour = EVC_MIST, .max_width = page->width - 110};
    evc_draw_text(context, 14, page->height - 16, note_style, diagram->summary);
    for (int is_negative = 0; is_negative < 2; is_negative++) {
        double x = page->width - 80 + 38 * is_negative;
        EVC_POLYLINE(context, x, page->height - 16, x + 14, page->height - 16);
        evc_stroke_path(context, is_negative ? NEGATIVE : POSITIVE, 2.5);
        evc_draw_text(context, x + 20, page->height - 16.7, note_style, is_negative ? "−" : "+");
    }
}

/* The activation is quantised to 8 levels, which limits the colours in a GIF. */
static double quantize_value(float value) {
    return round(8 * tanh(1.5 * fabsf(value))) / 8;
}

/* Paints the nonzero cells of a plane whose first value is at `values`. */
static void paint_cells(evc_context *context, node_circle circle, evc_plane plane,
                        const float *values) {
    double size = 2 * circle.radius / fmax(plane.rows, plane.columns);
    for (int row = 0; row < plane.rows; row++) {
        for (int column = 0; column < plane.columns; column++) {
            float value = values[(ptrdiff_t)(row * plane.columns + column) * plane.stride];
            double level = quantize_value(value);
            if (level > 0) {
                evc_fill_rectangle(
                    context, circle.x + (column - plane.columns / 2.0 + 0.05) * size,
                    circle.y + (row - plane.rows / 2.0 + 0.05) * size, 0.9 * size, 0.9 * size,
                    evc_blend_colours(NODE_FILL, value > 0 ? POSITIVE : NEGATIVE, level));
            }
        }
    }
}

static void paint_frame(evc_context *context, node_circle circle, evc_plane plane) {
    double size = 2 * circle.radius / fmax(plane.rows, plane.columns);
    double width = plane.columns * size, height = plane.rows * size;
    evc_add_rectangle(context, circle.x - width / 2, circle.y - height / 2, width, height);
    evc_fill_outlined(context, NODE_FILL, NODE_OUTLINE, 1);
}

static void paint_node(evc_context *context, const evc_diagram_node *node, node_circle circle) {
    if (!node->plane.rows) {
        evc_add_circle(context, circle.x, circle.y, circle.radius);
        evc_fill_outlined(context, NODE_FILL, NODE_OUTLINE, 1.3);
        return;
    }
    paint_frame(context, circle, node->plane);
    if (node->column > 0) {
        const evc_plane kernel = {.rows = EVC_KERNEL_SIZE, .columns = EVC_KERNEL_SIZE, .stride = 1};
        circle = locate_filter(circle);
        paint_frame(context, circle, kernel);
        paint_cells(context, circle, kernel, node->kernel);
    }
}

static void update_background(evc_diagram *diagram, const page_layout *page, evc_image image) {
    if (diagram->background && diagram->background_width == image.width &&
        diagram->background_height == image.height) {
        return;
    }
    evc_destroy_surface(diagram->background);
    diagram->background = evc_create_surface(image.width, image.height, true);
    diagram->background_width = image.width;
    diagram->background_height = image.height;
    evc_context *context = evc_begin_surface_drawing(diagram->background);
    evc_fill_rectangle(context, 0, 0, image.width, image.height, EVC_NIGHT);
    evc_scale(context, page->scale, page->scale);
    paint_edges(context, diagram, page);
    for (const evc_diagram_node *node = diagram->nodes; node < diagram->nodes + diagram->node_count;
         node++) {
        node_circle circle = locate_node(diagram, page, node);
        paint_node(context, node, circle);
        paint_name(context, page, node, circle, page->name_style.colour);
    }
    paint_notes(context, diagram, page);
    (void)evc_end_drawing(context); /* a failed allocation is reported when the surface is drawn */
}

static void paint_value(evc_context *context, node_circle circle, float value) {
    double level = quantize_value(value);
    if (!(level > 0)) {
        return;
    }
    evc_colour colour = value > 0 ? POSITIVE : NEGATIVE;
    evc_add_circle(context, circle.x, circle.y, circle.radius * (0.3 + 0.7 * level));
    evc_fill_path(context, evc_blend_colours(colour, EVC_WHITE, level > 0.9 ? 0.4 : 0));
}

static int find_selected_output(const evc_diagram *diagram, const float *values) {
    int selected = diagram->first_output;
    for (int i = selected + 1; i < diagram->first_output + diagram->output_count; i++) {
        if (values[i] > values[selected]) {
            selected = i;
        }
    }
    return diagram->choice ? selected : -1;
}

static void paint_values(evc_context *context, const evc_diagram *diagram, const page_layout *page,
                         const float *values) {
    int selected = find_selected_output(diagram, values);
    for (const evc_diagram_node *node = diagram->nodes; node < diagram->nodes + diagram->node_count;
         node++) {
        node_circle circle = locate_node(diagram, page, node);
        if (node->plane.rows) {
            paint_cells(context, circle, node->plane, &values[node->index]);
        } else {
            paint_value(context, circle, values[node->index]);
        }
        if (!node->plane.rows && (node->column == 0 || node->column == diagram->column_count - 1)) {
            paint_number(context, page, node, circle, values[node->index]);
        }
        if (node->index != selected) {
            continue;
        }
        paint_name(context, page, node, circle, EVC_GOLD);
        evc_add_circle(context, circle.x, circle.y, circle.radius + 3.5);
        evc_stroke_path(context, EVC_GOLD, 2.5);
    }
}

evc_diagram_input evc_diagram_locate_input(const evc_diagram *diagram, evc_image image, int row) {
    const page_layout page = compute_page_layout(diagram, image);
    const evc_diagram_node *node = &diagram->nodes[row];
    const node_circle circle = locate_node(diagram, &page, node);
    return (evc_diagram_input){.index = node->index,
                               .right = (circle.x + circle.radius) * page.scale,
                               .y = circle.y * page.scale,
                               .radius = circle.radius * page.scale};
}

evc_status evc_diagram_draw(evc_diagram *diagram, const float *values, evc_image image) {
    EVC_TRY(evc_check_image(image, image.width, image.height));
    page_layout page = compute_page_layout(diagram, image);
    update_background(diagram, &page, image);
    evc_context *context = evc_begin_drawing(image);
    evc_draw_surface(context, diagram->background, 0, 0, 1);
    evc_scale(context, page.scale, page.scale);
    if (values) {
        paint_values(context, diagram, &page, values);
    }
    return evc_end_drawing(context);
}
