#include "experiments/plot/figure.h"
#include "base/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

evc_series *evc_add_series(evc_plot_panel *panel, const evc_series *prototype, size_t capacity) {
    evc_series *resized = realloc(panel->series, (panel->series_count + 1) * sizeof *resized);
    if (!resized) {
        return nullptr;
    }
    panel->series = resized;
    evc_series *added = &resized[panel->series_count++];
    *added = *prototype;
    added->points = calloc(capacity + 1, sizeof *added->points);
    return added->points ? added : nullptr;
}

void evc_add_point(evc_series *series, evc_plot_point point) {
    if (isfinite(point.x) && isfinite(point.y)) {
        series->points[series->point_count++] = point;
    }
}

void evc_figure_free(evc_plot_figure *figure) {
    for (evc_plot_panel *panel = figure->panels; panel < figure->panels + EVC_MAX_PANELS; panel++) {
        for (size_t i = 0; i < panel->series_count; i++) {
            free(panel->series[i].points);
        }
        free(panel->series);
        free(panel->cells);
    }
}

evc_figure_axis evc_make_axis(const char *label, double low, double high) {
    /* The limit exceeds any real score, and keeps the arithmetic below finite. */
    low = fmax(low, -1e100);
    high = fmin(high, 1e100);
    if (low > high) {
        low = high = 0;
    }
    if (high - low <= 1e-9 * fmax(1, fabs(low))) {
        high = low + fmax(1, fabs(low) / 10);
    }
    double approximate_step = (high - low) / 6;
    double decade = pow(10, floor(log10(approximate_step)));
    double mantissa = approximate_step / decade;
    double tick_step = decade * (mantissa <= 1 ? 1 : mantissa <= 2 ? 2 : mantissa <= 5 ? 5 : 10);
    return (evc_figure_axis){.label = label, .low = low, .high = high, .tick_step = tick_step};
}

evc_figure_axis evc_make_logarithmic_axis(const char *label, double low, double high) {
    low = low <= high ? pow(10, floor(log10(fmin(fmax(low, 1e-100), 1e99)))) : 1;
    return (evc_figure_axis){.label = label,
                             .low = low,
                             .high = fmin(fmax(high, 10 * low), 1e100),
                             .tick_step = 10,
                             .is_logarithmic = true};
}

evc_figure_axis evc_fit_y_axis(const evc_plot_panel *panel, const char *label) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < panel->series_count; i++) {
        const evc_series *series = &panel->series[i];
        for (const evc_plot_point *point = series->points;
             point < series->points + series->point_count; point++) {
            low = fmin(low, fmin(point->y, point->low));
            high = fmax(high, fmax(point->y, point->high));
        }
    }
    return evc_make_axis(label, low > 0 && low <= high / 2 ? 0 : low, high);
}

static bool has_label(const evc_plot_panel *panels, int panel_count, const char *label) {
    for (const evc_plot_panel *panel = panels; panel < panels + panel_count; panel++) {
        for (size_t i = 0; i < panel->series_count; i++) {
            if (panel->series[i].point_count && strcmp(panel->series[i].label, label) == 0) {
                return true;
            }
        }
    }
    return false;
}

const evc_series *evc_get_legend_entry(const evc_plot_figure *figure, size_t index) {
    for (int panel_index = 0; panel_index < figure->panel_count; panel_index++) {
        for (size_t i = 0; i < figure->panels[panel_index].series_count; i++) {
            const evc_series *series = &figure->panels[panel_index].series[i];
            if (!series->point_count || has_label(figure->panels, panel_index, series->label)) {
                continue;
            }
            if (index-- == 0) {
                return series;
            }
        }
    }
    return nullptr;
}

unsigned evc_get_series_colour(const evc_series *series) {
    /* Okabe and Ito's colour-blind-safe palette, without its low-contrast yellow. */
    static const unsigned colours[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};
    if (series->style_index < 0) {
        return 0x777777;
    }
    return colours[(size_t)series->style_index % EVC_COUNT_OF(colours)];
}

unsigned evc_get_heat_map_colour(double fraction) {
    /* Five equally spaced samples of viridis, whose lightness increases monotonically. */
    static const unsigned stops[] = {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725};
    double position = fmin(fmax(fraction, 0), 1) * 4;
    int lower_index = position < 4 ? (int)position : 3;
    unsigned colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = stops[lower_index] >> shift & 0xFF;
        double to = stops[lower_index + 1] >> shift & 0xFF;
        colour |= (unsigned)lround(from + (to - from) * (position - lower_index)) << shift;
    }
    return colour;
}
