/* Selects the visible nodes and edges of a network, and assigns their columns and rows. */
#include "render/diagram/planes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WIRING_NODES = 1 << 20,
    MAX_HIDDEN_ROWS = 20,
    MAX_CHANNEL_ROWS = 12,
    MAX_FILTER_ROWS = 8,
    OMITTED = -1
};

typedef struct node_placement {
    int depth, visible_index;
    size_t sources_end; /* end offset of the node's sources, in a list grouped by target */
} node_placement;

static evc_status check_wiring(const evc_wiring *wiring) {
    if (wiring->inputs < 1 || wiring->outputs < 1 ||
        wiring->node_count < (long)wiring->inputs + wiring->outputs ||
        wiring->node_count > MAX_WIRING_NODES) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "invalid wiring of %d nodes, %d inputs and %d outputs: inputs and outputs "
                        "must be positive, and node_count in inputs + outputs..%d",
                        wiring->node_count, wiring->inputs, wiring->outputs, MAX_WIRING_NODES);
    }
    for (size_t i = 0; i < wiring->edge_count; i++) {
        evc_edge edge = wiring->edges[i];
        if (edge.from < 0 || edge.to < 0 || edge.from >= wiring->node_count ||
            edge.to >= wiring->node_count) {
            return evc_fail(EVC_BAD_ARGUMENT,
                            "wiring.edges[%zu] joins nodes %d and %d, but node_count is %d", i,
                            edge.from, edge.to, wiring->node_count);
        }
    }
    return evc_check_planes(wiring);
}

/* Fills `sources` with the edges' source nodes, grouped by target (a counting sort). */
static void group_sources(const evc_wiring *wiring, node_placement *placements, int *sources) {
    for (size_t i = 0; i < wiring->edge_count; i++) {
        placements[wiring->edges[i].to].sources_end++;
    }
    size_t start = 0;
    for (int node = 0; node < wiring->node_count; node++) {
        size_t count = placements[node].sources_end;
        placements[node].sources_end = start;
        start += count;
    }
    for (size_t i = 0; i < wiring->edge_count; i++) {
        sources[placements[wiring->edges[i].to].sources_end++] = wiring->edges[i].from;
    }
}

/* A node's depth is 1 more than that of its deepest preceding source. Consecutive nodes with
 * identical sources share a depth, which keeps a recurrent layer in one column. Returns the depth
 * of the outputs. */
static int assign_depths(const evc_wiring *wiring, node_placement *placements, const int *sources) {
    int first_output = wiring->node_count - wiring->outputs, max_depth = 0;
    int node = wiring->inputs;
    for (; node < first_output; node++) {
        size_t start = placements[node - 1].sources_end;
        size_t count = placements[node].sources_end - start;
        bool has_same_sources =
            node > wiring->inputs && start - placements[node - 2].sources_end == count &&
            memcmp(&sources[start - count], &sources[start], count * sizeof *sources) == 0;
        int depth = has_same_sources ? placements[node - 1].depth : 1;
        for (size_t i = start; !has_same_sources && i < start + count; i++) {
            if (sources[i] < node && placements[sources[i]].depth >= depth) {
                depth = placements[sources[i]].depth + 1;
            }
        }
        placements[node].depth = depth;
        if (depth > max_depth) {
            max_depth = depth;
        }
    }
    for (; node < wiring->node_count; node++) {
        placements[node].depth = max_depth + 1;
    }
    return max_depth + 1;
}

/* If there are more depths than columns, adjacent hidden depths share a column. */
static int get_column_index(const evc_diagram *diagram, int depth, int last_depth) {
    if (depth == 0 || last_depth < EVC_DIAGRAM_MAX_COLUMNS) {
        return depth;
    }
    return 1 + (int)((long)(depth - 1) * (diagram->column_count - 2) / (last_depth - 1));
}

static const char *get_node_name(const evc_wiring *wiring, int node) {
    int output = node - (wiring->node_count - wiring->outputs);
    if (node < wiring->inputs && wiring->input_names) {
        return wiring->input_names[node];
    }
    return output >= 0 && wiring->output_names ? wiring->output_names[output] : "";
}

static int get_max_rows(const evc_diagram *diagram, const evc_wiring *wiring, int column) {
    if (column == 0 && wiring->grid_rows) {
        return MAX_CHANNEL_ROWS;
    }
    if (column == 1 && wiring->filter_count) {
        return MAX_FILTER_ROWS;
    }
    return column == 0 || column == diagram->column_count - 1 ? EVC_DIAGRAM_MAX_ROWS
                                                              : MAX_HIDDEN_ROWS;
}

/* A column with too many nodes shows an evenly spaced sample. */
static void select_nodes(evc_diagram *diagram, const evc_wiring *wiring, node_placement *placements,
                         int last_depth) {
    diagram->column_count =
        last_depth < EVC_DIAGRAM_MAX_COLUMNS ? last_depth + 1 : EVC_DIAGRAM_MAX_COLUMNS;
    for (int node = 0; node < wiring->node_count; node++) {
        diagram->columns[get_column_index(diagram, placements[node].depth, last_depth)]
            .total_count++;
    }
    long visited_counts[EVC_DIAGRAM_MAX_COLUMNS] = {};
    for (int node = 0; node < wiring->node_count; node++) {
        int column_index = get_column_index(diagram, placements[node].depth, last_depth);
        evc_diagram_column *column = &diagram->columns[column_index];
        int max_rows = get_max_rows(diagram, wiring, column_index);
        bool is_visible = visited_counts[column_index]++ * max_rows >=
                          (long)column->visible_count * column->total_count;
        placements[node].visible_index = is_visible ? diagram->node_count : OMITTED;
        if (!is_visible) {
            continue;
        }
        evc_diagram_node *added = &diagram->nodes[diagram->node_count++];
        *added = (evc_diagram_node){
            .index = node, .column = column_index, .row = column->visible_count++};
        snprintf(added->name, sizeof added->name, "%s", get_node_name(wiring, node));
    }
}

/* The barycentre heuristic: sorts each hidden column by the weighted mean height of its sources on
 * the left, to reduce edge crossings. */
static void order_rows(evc_diagram *diagram) {
    for (int column = 1; column < diagram->column_count - 1; column++) {
        double barycentre[EVC_DIAGRAM_MAX_NODES] = {}, weight_sum[EVC_DIAGRAM_MAX_NODES] = {};
        for (const evc_edge *edge = diagram->edges; edge < diagram->edges + diagram->edge_count;
             edge++) {
            const evc_diagram_node *from = &diagram->nodes[edge->from];
            if (from->column >= column) {
                continue;
            }
            double height = (from->row + 0.5) / diagram->columns[from->column].visible_count - 0.5;
            barycentre[edge->to] += fabsf(edge->weight) * height;
            weight_sum[edge->to] += fabsf(edge->weight);
        }
        for (int i = 0; i < diagram->node_count; i++) {
            barycentre[i] = weight_sum[i] > 0 ? barycentre[i] / weight_sum[i] : 0;
        }
        for (int i = 0; i < diagram->node_count; i++) {
            if (diagram->nodes[i].column != column) {
                continue;
            }
            diagram->nodes[i].row = 0;
            for (int j = 0; j < diagram->node_count; j++) {
                diagram->nodes[i].row +=
                    diagram->nodes[j].column == column &&
                    (barycentre[j] < barycentre[i] || (barycentre[j] == barycentre[i] && j < i));
            }
        }
    }
}

static int compare_magnitudes(const void *first, const void *second) {
    float a = fabsf(((const evc_edge *)first)->weight);
    float b = fabsf(((const evc_edge *)second)->weight);
    return a != b ? (a > b) - (a < b) : evc_compare_endpoints(first, second);
}

static evc_status select_edges(evc_diagram *diagram, const evc_wiring *wiring,
                               const node_placement *placements) {
    size_t capacity = (size_t)diagram->node_count * diagram->node_count, count = 0;
    evc_edge *edges = malloc((capacity + 1) * sizeof *edges);
    if (!edges) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < wiring->edge_count && count < capacity; i++) {
        evc_edge edge = wiring->edges[i];
        edge.from = placements[edge.from].visible_index;
        edge.to = placements[edge.to].visible_index;
        if (edge.from != OMITTED && edge.to != OMITTED && isnormal(edge.weight)) {
            edges[count++] = edge;
        }
    }
    qsort(edges, count, sizeof *edges, compare_magnitudes);
    for (size_t i = count > EVC_DIAGRAM_MAX_EDGES ? count - EVC_DIAGRAM_MAX_EDGES : 0; i < count;
         i++) {
        diagram->edges[diagram->edge_count] = edges[i];
        diagram->edges[diagram->edge_count++].weight /= fabsf(edges[count - 1].weight);
    }
    free(edges);
    return EVC_OK;
}

static evc_status lay_out_diagram(evc_diagram *diagram, const evc_wiring *wiring,
                                  node_placement *placements, int *sources) {
    group_sources(wiring, placements, sources);
    select_nodes(diagram, wiring, placements, assign_depths(wiring, placements, sources));
    EVC_TRY(select_edges(diagram, wiring, placements));
    order_rows(diagram);
    return EVC_OK;
}

static void write_summary(evc_diagram *diagram, const evc_wiring *wiring, size_t edge_count) {
    int hidden_count = wiring->node_count - wiring->outputs - wiring->inputs - wiring->filter_count;
    char *text = diagram->summary;
    const size_t size = sizeof diagram->summary;
    if (wiring->filter_count) {
        snprintf(text, size, "%d filter%s · %d hidden", wiring->filter_count,
                 wiring->filter_count == 1 ? "" : "s", hidden_count);
        return;
    }
    int length = snprintf(text, size, "%d hidden · %zu weight%s", hidden_count, edge_count,
                          edge_count == 1 ? "" : "s");
    if (!wiring->grid_rows && (size_t)diagram->edge_count < edge_count) {
        snprintf(text + length, size - length, ", %d shown", diagram->edge_count);
    }
}

/* The three arrays are scratch space. */
static evc_status build_diagram(evc_diagram *diagram, const evc_wiring *wiring,
                                node_placement *placements, int *sources, evc_edge *edges) {
    if (!diagram || !placements || !sources || !edges) {
        return evc_out_of_memory();
    }
    diagram->first_output = wiring->node_count - wiring->outputs;
    diagram->output_count = wiring->outputs;
    diagram->choice = wiring->choice;
    diagram->has_filters = wiring->filter_count > 0;
    const evc_wiring reduced = wiring->grid_rows ? evc_reduce_planes(wiring, edges) : *wiring;
    EVC_TRY(lay_out_diagram(diagram, &reduced, placements, sources));
    if (wiring->grid_rows) {
        evc_restore_planes(wiring, diagram);
    }
    write_summary(diagram, &reduced, wiring->edge_count);
    return EVC_OK;
}

evc_status evc_diagram_create(const evc_wiring *wiring, evc_diagram **diagram) {
    *diagram = nullptr;
    EVC_TRY(check_wiring(wiring));
    evc_diagram *created = calloc(1, sizeof *created);
    node_placement *placements = calloc(wiring->node_count, sizeof *placements);
    int *sources = calloc(wiring->edge_count + 1, sizeof *sources);
    evc_edge *edges = calloc(wiring->grid_rows ? wiring->edge_count + 1 : 1, sizeof *edges);
    evc_status status = build_diagram(created, wiring, placements, sources, edges);
    free(edges);
    free(placements);
    free(sources);
    if (status == EVC_OK) {
        *diagram = created;
    } else {
        free(created);
    }
    return status;
}

void evc_diagram_destroy(evc_diagram *diagram) {
    if (diagram) {
        evc_destroy_surface(diagram->background);
    }
    free(diagram);
}
