/* Converts logged generations into the series of a figure. */
#pragma once

#include "experiments/plot/figure.h"

typedef enum evc_panel_kind {
    EVC_PANEL_FITNESS,
    EVC_PANEL_SCORE,
    EVC_PANEL_SUCCESS,
    EVC_PANEL_ARCHIVE,
    EVC_PANEL_METRIC
} evc_panel_kind;

/* What one panel shows. */
typedef struct evc_panel_quantity {
    evc_panel_kind kind;
    evc_metric_name metric; /* for EVC_PANEL_METRIC */
    const char *game;       /* if not null, the panel has only this game's groups */
} evc_panel_quantity;

/* A figure, with the quantities on its axes. */
typedef struct evc_plot_content {
    evc_plot_figure figure;
    evc_panel_quantity quantities[EVC_MAX_PANELS];
    evc_plot_axis axis;
    bool is_logarithmic;
    /* The kinds of band that groups' curves have. */
    bool has_confidence_band, has_range_band;
} evc_plot_content;

/* How a group is drawn. */
typedef struct evc_group_style {
    const char *label, *training_label;
    int style_index; /* negative for the baseline */
} evc_group_style;

/* True if the run trains on a fixed pool of levels, which it may overfit. */
bool evc_run_has_level_pool(const evc_run *run);
/* True for a metric that is a fraction, and is drawn as a percentage. */
bool evc_is_percentage_metric(const evc_panel_quantity *quantity);

/* Adds the run's best and mean on training levels, and its best on validation levels. */
evc_status evc_add_run_curves(evc_plot_content *content, evc_store *store, const evc_run *run);

/* Adds the group's interquartile mean and its band, over the span of x in which every run has
 * measurements. */
evc_status evc_add_group_curves(evc_plot_content *content, evc_store *store, const evc_group *group,
                                const evc_group_style *style);
