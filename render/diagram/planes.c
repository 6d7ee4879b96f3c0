/* Reduces a grid's channels and a convolution's feature maps to one node each. */
#include "render/diagram/planes.h"

#include <math.h>
#include <stdlib.h>

static int count_features(const evc_wiring *wiring) {
    return (wiring->grid_rows - EVC_KERNEL_SIZE + 1) *
           (wiring->grid_columns - EVC_KERNEL_SIZE + 1) * wiring->filter_count;
}

evc_status evc_check_planes(const evc_wiring *wiring) {
    int min_size = wiring->filter_count ? EVC_KERNEL_SIZE : 1;
    if (!wiring->grid_rows && !wiring->filter_count) {
        return EVC_OK;
    }
    double cell_count = (double)wiring->grid_rows * wiring->grid_columns;
    if (wiring->grid_rows < min_size || wiring->grid_columns < min_size ||
        cell_count * wiring->grid_channels != wiring->inputs || wiring->filter_count < 0 ||
        cell_count * wiring->filter_count > INT32_MAX ||
        count_features(wiring) > wiring->node_count - wiring->inputs - wiring->outputs) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a %dx%dx%d grid with %d filters does not fit a wiring of %d nodes and %d "
                        "inputs",
                        wiring->grid_rows, wiring->grid_columns, wiring->grid_channels,
                        wiring->filter_count, wiring->node_count, wiring->inputs);
    }
    return EVC_OK;
}

static int reduce_node(const evc_wiring *wiring, int node) {
    int feature = node - wiring->inputs;
    if (feature < 0) {
        return node % wiring->grid_channels;
    }
    if (feature < count_features(wiring)) {
        return wiring->grid_channels + feature % wiring->filter_count;
    }
    return wiring->grid_channels + wiring->filter_count + feature - count_features(wiring);
}

int evc_compare_endpoints(const void *first, const void *second) {
    const evc_edge *a = first, *b = second;
    return a->to != b->to ? a->to - b->to : a->from - b->from;
}

evc_wiring evc_reduce_planes(const evc_wiring *wiring, evc_edge *edges) {
    for (size_t i = 0; i < wiring->edge_count; i++) {
        edges[i] = (evc_edge){.from = reduce_node(wiring, wiring->edges[i].from),
                              .to = reduce_node(wiring, wiring->edges[i].to),
                              .weight = wiring->edges[i].weight};
    }
    qsort(edges, wiring->edge_count, sizeof *edges, evc_compare_endpoints);
    evc_wiring reduced = *wiring;
    reduced.node_count = reduce_node(wiring, wiring->node_count - 1) + 1;
    reduced.inputs = wiring->grid_channels;
    reduced.edges = edges;
    reduced.edge_count = 0;
    for (size_t first = 0, end = 0; first < wiring->edge_count; first = end) {
        double sum = 0;
        for (; end < wiring->edge_count && !evc_compare_endpoints(&edges[first], &edges[end]);
             end++) {
            sum += edges[end].weight;
        }
        /* The square root keeps a sum of random weights on the scale of one weight. */
        evc_edge merged = edges[first];
        merged.weight = (float)(sum / sqrt((double)(end - first)));
        edges[reduced.edge_count++] = merged;
    }
    return reduced;
}

/* Reads the filter from the edges into its first feature, summed over channels. */
static void read_kernel(const evc_wiring *wiring, evc_diagram_node *node) {
    float *kernel = node->kernel;
    float max_magnitude = 0;
    for (const evc_edge *edge = wiring->edges; edge < wiring->edges + wiring->edge_count; edge++) {
        int cell = edge->from / wiring->grid_channels;
        int row = cell / wiring->grid_columns, column = cell % wiring->grid_columns;
        if (edge->to == node->index && row < EVC_KERNEL_SIZE && column < EVC_KERNEL_SIZE) {
            kernel[row * EVC_KERNEL_SIZE + column] += edge->weight;
        }
    }
    for (size_t i = 0; i < EVC_COUNT_OF(node->kernel); i++) {
        max_magnitude = fmaxf(max_magnitude, fabsf(kernel[i]));
    }
    for (size_t i = 0; max_magnitude > 0 && i < EVC_COUNT_OF(node->kernel); i++) {
        kernel[i] /= max_magnitude;
    }
}

void evc_restore_planes(const evc_wiring *wiring, evc_diagram *diagram) {
    for (evc_diagram_node *node = diagram->nodes; node < diagram->nodes + diagram->node_count;
         node++) {
        int filter = node->index - wiring->grid_channels;
        if (filter < 0) {
            node->plane = (evc_plane){.rows = wiring->grid_rows,
                                      .columns = wiring->grid_columns,
                                      .stride = wiring->grid_channels};
        } else if (filter < wiring->filter_count) {
            node->index = wiring->inputs + filter;
            node->plane = (evc_plane){.rows = wiring->grid_rows - EVC_KERNEL_SIZE + 1,
                                      .columns = wiring->grid_columns - EVC_KERNEL_SIZE + 1,
                                      .stride = wiring->filter_count};
            read_kernel(wiring, node);
        } else {
            node->index = wiring->inputs + count_features(wiring) + filter - wiring->filter_count;
        }
    }
}
