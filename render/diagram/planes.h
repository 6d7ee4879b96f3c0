/* A plane is a grid's channel or a filter's feature map. It is laid out as one node. */
#pragma once

#include "base/array.h"
#include "render/diagram/diagram.h"

/* Validates the wiring's grid shape and filter count. */
evc_status evc_check_planes(const evc_wiring *wiring);

/* Returns `wiring` with one node per plane, and parallel edges merged into `edges`, whose capacity
 * is wiring->edge_count. */
evc_wiring evc_reduce_planes(const evc_wiring *wiring, evc_edge *edges);

/* Makes the nodes of a diagram of the reduced wiring refer to `wiring`. */
void evc_restore_planes(const evc_wiring *wiring, evc_diagram *diagram);

/* Orders evc_edge values by target, then source. */
int evc_compare_endpoints(const void *first, const void *second);
