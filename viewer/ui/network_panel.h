/* The diagram of an agent's network, with its current activations. */
#pragma once

#include "viewer/playback/episode.h"

#include <evocade/render.h>

/* Zero-initialise it. The first draw computes the layout, which is then cached. */
typedef struct evc_network_panel {
    evc_diagram *diagram;
    float *activations;
} evc_network_panel;

/* Frees the cached layout. Call it before drawing a different agent. */
void evc_network_panel_clear(evc_network_panel *panel);

/* Fills `image` with the background colour if `playback` has no agent. */
evc_status evc_network_panel_draw(evc_network_panel *panel, const evc_episode_playback *playback,
                                  evc_image image);
