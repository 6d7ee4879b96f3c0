/* The layout of a network diagram: its visible nodes and edges, and their positions. */
#pragma once

#include "render/draw/context.h"

enum {
    EVC_DIAGRAM_MAX_COLUMNS = 7,
    EVC_DIAGRAM_MAX_ROWS = 24,
    EVC_DIAGRAM_MAX_NODES = EVC_DIAGRAM_MAX_COLUMNS * EVC_DIAGRAM_MAX_ROWS,
    EVC_DIAGRAM_MAX_EDGES = 320,
    EVC_KERNEL_SIZE = 3,
};

/* An image whose cells are the values of every `stride` nodes. */
typedef struct evc_plane {
    int rows, columns, stride;
} evc_plane;

typedef struct evc_diagram_node {
    int index; /* in the wiring */
    int column, row;
    char name[48];
    evc_plane plane; /* starts at `index`; `rows` is 0 for a single neuron */
    float kernel[EVC_KERNEL_SIZE * EVC_KERNEL_SIZE]; /* of a feature map, scaled to -1..1 */
} evc_diagram_node;

typedef struct evc_diagram_column {
    int visible_count, total_count;
} evc_diagram_column;

struct evc_diagram {
    int node_count, edge_count, column_count;
    int first_output, output_count;
    bool choice;
    bool has_filters; /* column 1 has feature maps */
    evc_diagram_node nodes[EVC_DIAGRAM_MAX_NODES];
    evc_edge edges[EVC_DIAGRAM_MAX_EDGES]; /* index `nodes`; sorted by magnitude, with weights
                                              normalised to -1..1 */
    evc_diagram_column columns[EVC_DIAGRAM_MAX_COLUMNS];
    char summary[96];
    evc_surface *background; /* everything except the activations, at the most recent image size */
    int background_width, background_height;
};

/* An input node as drawn, in pixels. */
typedef struct evc_diagram_input {
    int index; /* of the observation element or, in a grid, of the channel */
    double right, y, radius;
} evc_diagram_input;

/* `row` is less than columns[0].visible_count. */
evc_diagram_input evc_diagram_locate_input(const evc_diagram *diagram, evc_image image, int row);
