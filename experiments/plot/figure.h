/* A figure's data and labels, and its two renderers: a gnuplot script and terminal text. */
#pragma once

#include <evocade/plot.h>

#include <stdio.h>

typedef struct evc_plot_point {
    double x, y;
    double low, high; /* the band, or NaN */
} evc_plot_point;

typedef enum evc_line_style {
    EVC_LINE_SOLID,
    EVC_LINE_MARKED, /* with periodic markers, to distinguish it in greyscale */
    EVC_LINE_POINTS, /* a marker at every point, for sparse measurements */
    EVC_LINE_DOTTED, /* a group's training curve, beside its validation curve */
    EVC_LINE_DASHED, /* the baseline */
} evc_line_style;

typedef struct evc_series {
    const char *label;
    evc_line_style line_style;
    int style_index; /* selects the colour and marker; negative is grey */
    evc_plot_point *points;
    size_t point_count;
} evc_series;

typedef struct evc_figure_axis {
    const char *label;
    double low, high, tick_step;
    bool is_logarithmic; /* its ticks are the powers of ten */
} evc_figure_axis;

/* Either curves, or a heat map of side x side cells: row-major from the bottom, NaN where empty. */
typedef struct evc_plot_panel {
    const char *title; /* may be null */
    evc_figure_axis x, y;
    evc_series *series;
    size_t series_count;
    double *cells;
    int side;
    evc_figure_axis colour_axis;
} evc_plot_panel;

constexpr int EVC_MAX_PANELS = 18;

/* The legend lists each label once. A figure owns its series, points and cells. */
typedef struct evc_plot_figure {
    const char *title, *subtitle;
    const char *band_caption; /* appended to the subtitle if any band is drawn; may be null */
    evc_plot_panel panels[EVC_MAX_PANELS];
    int panel_count;
} evc_plot_figure;

/* Appends a copy of `prototype` with `capacity` for points. Returns null when out of memory. */
evc_series *evc_add_series(evc_plot_panel *panel, const evc_series *prototype, size_t capacity);
/* Skips a point whose x or y is not finite. */
void evc_add_point(evc_series *series, evc_plot_point point);
void evc_figure_free(evc_plot_figure *figure);

/* Returns an axis that covers low..high, with a tick step of 1, 2 or 5 times a power of ten. */
evc_figure_axis evc_make_axis(const char *label, double low, double high);
/* Returns a logarithmic axis that covers low..high, which are positive, and at least two ticks. */
evc_figure_axis evc_make_logarithmic_axis(const char *label, double low, double high);
/* Returns an axis that covers all points and bands of `panel`. */
evc_figure_axis evc_fit_y_axis(const evc_plot_panel *panel, const char *label);

/* Returns null if `index` is past the last entry. */
const evc_series *evc_get_legend_entry(const evc_plot_figure *figure, size_t index);
/* Colours are 0xRRGGBB. `fraction` is in 0..1. */
unsigned evc_get_series_colour(const evc_series *series);
unsigned evc_get_heat_map_colour(double fraction);

/* Writes a self-contained gnuplot script that sends the image to standard output. */
void evc_write_figure_script(FILE *out, const evc_plot_figure *figure, evc_plot_format format);
/* Writes the figure as text for a terminal of the given size. */
void evc_write_figure_text(FILE *out, const evc_plot_figure *figure, int column_count,
                           int row_count, bool use_colour);
