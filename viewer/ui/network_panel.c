#include "viewer/ui/network_panel.h"
#include "render/draw/font.h"
#include "render/draw/paths.h"
#include "render/draw/widgets.h"

#include <math.h>

#include <stdlib.h>

void evc_network_panel_clear(evc_network_panel *panel) {
    evc_diagram_destroy(panel->diagram);
    free(panel->activations);
    *panel = (evc_network_panel){};
}

/* The three arrays are scratch space. */
static evc_status lay_out_network(evc_network_panel *panel, const evc_episode_playback *playback,
                                  const char **input_names, evc_connection *connections,
                                  evc_edge *edges) {
    const evc_env_info *info = evc_env_describe(playback->env);
    evc_wiring wiring = {
        .node_count = evc_agent_neuron_count(playback->agent),
        .inputs = info->observation_size,
        .outputs = info->action_count + info->control_count,
        .input_names = input_names,
        .output_names = info->control_count ? info->game->controls : info->actions,
        .edges = edges,
        .edge_count = evc_agent_connection_count(playback->agent),
        .choice = !info->control_count,
        .grid_rows = info->grid.rows,
        .grid_columns = info->grid.columns,
        .grid_channels = info->grid.channels,
        .filter_count = evc_agent_get_network(playback->agent)->conv,
    };
    const evc_sense *senses = info->grid.rows ? info->game->senses : info->senses;
    for (int i = 0; i < (info->grid.rows ? info->grid.channels : wiring.inputs); i++) {
        input_names[i] = senses[i].name;
    }
    evc_agent_connections(playback->agent, connections);
    for (size_t i = 0; i < wiring.edge_count; i++) {
        edges[i] = (evc_edge){
            .from = connections[i].from, .to = connections[i].to, .weight = connections[i].weight};
    }
    panel->activations = calloc((size_t)wiring.node_count, sizeof *panel->activations);
    return panel->activations ? evc_diagram_create(&wiring, &panel->diagram) : evc_out_of_memory();
}

static evc_status create_diagram(evc_network_panel *panel, const evc_episode_playback *playback) {
    size_t input_count = (size_t)evc_env_describe(playback->env)->observation_size;
    size_t edge_capacity = evc_agent_connection_count(playback->agent) + 1;
    const char **input_names = calloc(input_count, sizeof *input_names);
    evc_connection *connections = calloc(edge_capacity, sizeof *connections);
    evc_edge *edges = calloc(edge_capacity, sizeof *edges);
    evc_status status = input_names && connections && edges
                            ? lay_out_network(panel, playback, input_names, connections, edges)
                            : evc_out_of_memory();
    free(input_names);
    free(connections);
    free(edges);
    return status;
}

evc_status evc_network_panel_draw(evc_network_panel *panel, const evc_episode_playback *playback,
                                  evc_image image) {
    if (!playback->agent) {
        evc_context *context = evc_begin_drawing(image);
        evc_fill_rectangle(context, 0, 0, image.width, image.height, EVC_NIGHT);
        return evc_end_drawing(context);
    }
    if (!panel->diagram) {
        EVC_TRY(create_diagram(panel, playback));
    }
    evc_agent_values(playback->agent, panel->activations);
    return evc_diagram_draw(panel->diagram, playback->frame ? panel->activations : nullptr, image);
}
