#include "experiments/plot/curves.h"
#include "experiments/statistics/groups.h"
#include "experiments/statistics/measures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr int BIN_COUNT = 60;
static constexpr int GRID_INTERVALS = 120;
static constexpr size_t BAND_RESAMPLE_COUNT = 2000;

/* A learner's metric has only the BEST layer. */
typedef enum curve_layer { BEST, MEAN, VALIDATION, LAYER_COUNT } curve_layer;

/* A run's log, and a buffer for one value per row. */
typedef struct generation_log {
    const evc_run *run;
    evc_generation *rows;
    size_t count;
    evc_plot_point *points;
} generation_log;

/* One point per equal-width bin of the x axis: the mean and range of the bin's measurements. The
 * first and last measurements have their own bins, so the curve spans exactly what was measured. */
typedef struct binned_curve {
    evc_plot_point points[BIN_COUNT + 3];
    size_t count;
} binned_curve;

/* One run's curves in one panel. */
typedef struct panel_curves {
    binned_curve layers[LAYER_COUNT];
} panel_curves;

bool evc_run_has_level_pool(const evc_run *run) {
    const char *levels = evc_pairs_get(evc_settings_pairs(&run->settings), "train_levels");
    return levels && strcmp(levels, "0") != 0;
}

bool evc_is_percentage_metric(const evc_panel_quantity *quantity) {
    return quantity->kind == EVC_PANEL_METRIC && strcmp(quantity->metric.text, "coverage") == 0;
}

static double get_x_value(const evc_run *run, const evc_generation *row, evc_plot_axis axis) {
    if (axis == EVC_BY_STEPS) {
        return evc_count_training_steps(run, row);
    }
    return axis == EVC_BY_SECONDS ? row->seconds : (double)row->generation;
}

/* Returns NaN if the log has no such value. */
static double get_y_value(const evc_generation *row, evc_panel_kind kind, curve_layer layer) {
    const double values[][LAYER_COUNT] = {
        [EVC_PANEL_FITNESS] = {row->best_fitness, row->mean_fitness, NAN},
        [EVC_PANEL_SCORE] = {row->score, row->mean_score, row->validation_score},
        [EVC_PANEL_SUCCESS] = {100 * row->success, NAN, 100 * row->validation_success},
        [EVC_PANEL_ARCHIVE] = {NAN, NAN, NAN},
        [EVC_PANEL_METRIC] = {NAN, NAN, NAN}};
    return values[kind][layer];
}

/* Removes the points that cannot be drawn, and returns the remaining count. */
static size_t remove_missing_points(evc_plot_point *points, size_t count, bool is_logarithmic) {
    size_t remaining_count = 0;
    for (size_t i = 0; i < count; i++) {
        const evc_plot_point point = points[i];
        if (isfinite(point.x) && isfinite(point.y) && (point.x > 0 || !is_logarithmic)) {
            points[remaining_count++] = point;
        }
    }
    return remaining_count;
}

static void bin_points(evc_plot_point *points, size_t count, bool is_logarithmic,
                       binned_curve *curve) {
    count = remove_missing_points(points, count, is_logarithmic);
    double current_bin = -INFINITY;
    double bin_size = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = points[i].x;
        const double y = points[i].y;
        const double end = points[count - 1].x;
        const double position = is_logarithmic
                                    ? BIN_COUNT * log(x / points[0].x) / log(end / points[0].x)
                                    : x * BIN_COUNT / end;
        double bin = fmax(fmin(ceil(position), BIN_COUNT), 0);
        if (i == 0 || i + 1 == count) {
            bin = i ? BIN_COUNT + 1 : -1;
        }
        if (bin > current_bin) {
            curve->points[curve->count++] = (evc_plot_point){x, y, y, y};
            current_bin = bin;
            bin_size = 0;
        }
        evc_plot_point *mean = &curve->points[curve->count - 1];
        bin_size++;
        *mean =
            (evc_plot_point){mean->x + (x - mean->x) / bin_size, mean->y + (y - mean->y) / bin_size,
                             fmin(mean->low, y), fmax(mean->high, y)};
    }
}

/* Sets the y of each row's point that has a value of the metric. */
static evc_status read_metric(evc_store *store, const generation_log *history,
                              const evc_panel_quantity *quantity) {
    evc_metric_point *values;
    size_t count;
    EVC_TRY(evc_store_metric(store, history->run->id, quantity->metric.text, &values, &count));
    const double scale = evc_is_percentage_metric(quantity) ? 100 : 1;
    for (size_t i = 0, row = 0; i < count; i++) {
        while (row < history->count && history->rows[row].generation < values[i].generation) {
            row++;
        }
        if (row < history->count && history->rows[row].generation == values[i].generation) {
            history->points[row].y = scale * values[i].value;
        }
    }
    free(values);
    return EVC_OK;
}

static bool shows_run(const evc_panel_quantity *quantity, const evc_run *run) {
    return !quantity->game || strcmp(quantity->game, run->game) == 0;
}

static evc_status bin_log(const evc_plot_content *content, evc_store *store,
                          const generation_log *history, const evc_panel_quantity *quantity,
                          panel_curves *curves) {
    for (curve_layer layer = BEST; layer < LAYER_COUNT; layer++) {
        for (size_t i = 0; i < history->count; i++) {
            history->points[i] =
                (evc_plot_point){.x = get_x_value(history->run, &history->rows[i], content->axis),
                                 .y = get_y_value(&history->rows[i], quantity->kind, layer)};
        }
        if (quantity->kind == EVC_PANEL_METRIC && layer == BEST) {
            EVC_TRY(read_metric(store, history, quantity));
        }
        bin_points(history->points, history->count, content->is_logarithmic,
                   &curves->layers[layer]);
    }
    return EVC_OK;
}

/* Fills `curves`, which is zero-initialised and has one item per panel. */
static evc_status load_curves(const evc_plot_content *content, evc_store *store, const evc_run *run,
                              panel_curves *curves) {
    generation_log history = {.run = run};
    EVC_TRY(evc_store_generations(store, run->id, &history.rows, &history.count));
    history.points = calloc(history.count + 1, sizeof *history.points);
    evc_status status = history.points ? EVC_OK : evc_out_of_memory();
    for (int i = 0; i < content->figure.panel_count && status == EVC_OK; i++) {
        if (shows_run(&content->quantities[i], run)) {
            status = bin_log(content, store, &history, &content->quantities[i], &curves[i]);
        }
    }
    free(history.rows);
    free(history.points);
    return status;
}

/* ---- One run ---- */

static evc_status add_run_series(evc_plot_content *content, int panel_index, curve_layer layer,
                                 const binned_curve *curve) {
    static const evc_series prototypes[LAYER_COUNT] = {
        [BEST] = {.label = "best, in training", .line_style = EVC_LINE_SOLID, .style_index = 0},
        [MEAN] = {.label = "population mean", .line_style = EVC_LINE_SOLID, .style_index = 5},
        [VALIDATION] = {
            .label = "best, in validation", .line_style = EVC_LINE_POINTS, .style_index = 1}};
    static const evc_series metric_prototype = {
        .label = "logged metric", .line_style = EVC_LINE_SOLID, .style_index = 2};
    const bool is_metric = content->quantities[panel_index].kind == EVC_PANEL_METRIC;
    evc_series *series =
        evc_add_series(&content->figure.panels[panel_index],
                       is_metric ? &metric_prototype : &prototypes[layer], curve->count);
    if (!series) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < curve->count; i++) {
        evc_add_point(series, curve->points[i]);
    }
    return EVC_OK;
}

evc_status evc_add_run_curves(evc_plot_content *content, evc_store *store, const evc_run *run) {
    panel_curves *curves = calloc((size_t)content->figure.panel_count, sizeof *curves);
    evc_status status = curves ? load_curves(content, store, run, curves) : evc_out_of_memory();
    for (int i = 0; i < content->figure.panel_count; i++) {
        for (curve_layer layer = BEST; layer < LAYER_COUNT && status == EVC_OK; layer++) {
            status = add_run_series(content, i, layer, &curves[i].layers[layer]);
        }
    }
    free(curves);
    return status;
}

/* ---- A group ---- */

typedef struct group_curves {
    evc_plot_content *content;
    const evc_group *group;
    evc_bootstrap *bootstrap;
    panel_curves *curves; /* [run index][panel index] */
    double *values;       /* scratch, one per run */
} group_curves;

static panel_curves *get_run_curves(const group_curves *curves, size_t run_index) {
    return curves->curves + run_index * (size_t)curves->content->figure.panel_count;
}

/* Interpolates linearly. `x` is within the curve's span. */
static double interpolate_curve(const binned_curve *curve, double x) {
    const evc_plot_point *from = curve->points;
    const evc_plot_point *last = from + curve->count - 1;
    while (from < last && from[1].x <= x) {
        from++;
    }
    return from == last ? from->y
                        : from->y + (from[1].y - from->y) * ((x - from->x) / (from[1].x - from->x));
}

/* Finds the span that every run has measured. Returns false if there is none. */
static bool find_common_span(const group_curves *curves, int panel_index, curve_layer layer,
                             double *start, double *end) {
    *start = -INFINITY;
    *end = INFINITY;
    for (size_t i = 0; i < curves->group->count; i++) {
        const binned_curve *curve = &get_run_curves(curves, i)[panel_index].layers[layer];
        if (!curve->count) {
            return false;
        }
        *start = fmax(*start, curve->points[0].x);
        *end = fmin(*end, curve->points[curve->count - 1].x);
    }
    return *start <= *end;
}

/* With too few runs for an interval, the band is their range. */
static evc_plot_point estimate_point(const group_curves *curves, int panel_index, curve_layer layer,
                                     double x, bool has_band) {
    const evc_group *group = curves->group;
    evc_plot_point point = {.x = x, .low = NAN, .high = NAN};
    for (size_t i = 0; i < group->count; i++) {
        curves->values[i] =
            interpolate_curve(&get_run_curves(curves, i)[panel_index].layers[layer], x);
    }
    evc_average_samples(group, curves->values);
    const evc_estimate estimate = evc_interquartile_mean(curves->bootstrap, curves->values);
    point.y = estimate.value;
    if (has_band && !isnan(estimate.low)) {
        point.low = estimate.low;
        point.high = estimate.high;
        curves->content->has_confidence_band = true;
    } else if (has_band && group->sample_count > 1) {
        for (size_t i = 0; i < group->sample_count; i++) {
            point.low = fmin(point.low, curves->values[i]);
            point.high = fmax(point.high, curves->values[i]);
        }
        curves->content->has_range_band = true;
    }
    return point;
}

static evc_status add_group_series(const group_curves *curves, int panel_index, curve_layer layer,
                                   const evc_series *prototype, bool has_band) {
    evc_series *series =
        evc_add_series(&curves->content->figure.panels[panel_index], prototype, GRID_INTERVALS + 1);
    if (!series) {
        return evc_out_of_memory();
    }
    double start, end;
    if (!find_common_span(curves, panel_index, layer, &start, &end)) {
        return EVC_OK;
    }
    for (int i = 0; i < GRID_INTERVALS && start < end; i++) {
        const double fraction = (double)i / GRID_INTERVALS;
        const double x = curves->content->is_logarithmic ? start * pow(end / start, fraction)
                                                         : start + (end - start) * fraction;
        evc_add_point(series, estimate_point(curves, panel_index, layer, x, has_band));
    }
    evc_add_point(series, estimate_point(curves, panel_index, layer, end, has_band));
    return EVC_OK;
}

static evc_status add_panel_series(const group_curves *curves, int panel_index,
                                   const evc_group_style *style) {
    const evc_series main_series = {.label = style->label,
                                    .line_style =
                                        style->style_index < 0 ? EVC_LINE_DASHED : EVC_LINE_MARKED,
                                    .style_index = style->style_index};
    const evc_series training_series = {.label = style->training_label,
                                        .line_style = EVC_LINE_DOTTED,
                                        .style_index = style->style_index};
    const evc_panel_kind kind = curves->content->quantities[panel_index].kind;
    if (kind == EVC_PANEL_FITNESS || kind == EVC_PANEL_METRIC) {
        return add_group_series(curves, panel_index, BEST, &main_series, true);
    }
    bool has_validation = true;
    bool has_level_pool = true;
    for (size_t i = 0; i < curves->group->count; i++) {
        has_validation &= get_run_curves(curves, i)[panel_index].layers[VALIDATION].count > 0;
        has_level_pool &= evc_run_has_level_pool(curves->group->runs[i]);
    }
    if (has_validation) {
        EVC_TRY(add_group_series(curves, panel_index, VALIDATION, &main_series, true));
    }
    /* Another program's method may have logged only training scores. */
    return has_level_pool || !has_validation
               ? add_group_series(curves, panel_index, BEST, &training_series, !has_validation)
               : EVC_OK;
}

static evc_status add_all_series(const group_curves *curves, evc_store *store,
                                 const evc_group_style *style) {
    const evc_plot_content *content = curves->content;
    for (size_t i = 0; i < curves->group->count; i++) {
        EVC_TRY(load_curves(content, store, curves->group->runs[i], get_run_curves(curves, i)));
    }
    for (int i = 0; i < content->figure.panel_count; i++) {
        if (shows_run(&content->quantities[i], curves->group->runs[0])) {
            EVC_TRY(add_panel_series(curves, i, style));
        }
    }
    return EVC_OK;
}

evc_status evc_add_group_curves(evc_plot_content *content, evc_store *store, const evc_group *group,
                                const evc_group_style *style) {
    group_curves curves = {.content = content, .group = group};
    EVC_TRY(evc_bootstrap_create(group->sample_tasks, group->sample_count, BAND_RESAMPLE_COUNT, 0,
                                 &curves.bootstrap));
    curves.curves =
        calloc(group->count * (size_t)content->figure.panel_count, sizeof *curves.curves);
    curves.values = calloc(group->count, sizeof *curves.values);
    const evc_status status = curves.curves && curves.values ? add_all_series(&curves, store, style)
                                                             : evc_out_of_memory();
    free(curves.curves);
    free(curves.values);
    evc_bootstrap_destroy(curves.bootstrap);
    return status;
}
