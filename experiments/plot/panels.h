/* Chooses the quantity of each panel. */
#pragma once

#include "experiments/plot/curves.h"

/* Parses a list such as "score,qd-score" into content->quantities. A name is a kind of panel, or a
 * metric that one of the runs logged. */
evc_status evc_parse_panels(evc_plot_content *content, evc_store *store, const evc_groups *groups,
                            const char *list);

/* Repeats the panels for each game of `groups`, since games' scores have different scales. */
evc_status evc_split_panels_by_game(evc_plot_content *content, const evc_groups *groups);
