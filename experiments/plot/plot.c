/* Selects a plot's runs, panels, axes and labels. */
#include "base/array.h"
#include "experiments/formats/strings.h"
#include "experiments/plot/gnuplot.h"
#include "experiments/plot/panels.h"
#include "experiments/statistics/groups.h"
#include "experiments/statistics/labels.h"

#include <evocade/player.h>

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const evc_plot_axis_names[] = {"steps", "generations", "seconds", nullptr};

struct evc_plot {
    evc_groups groups;
    evc_plot_content content;
    EVC_ARRAY(char *) strings; /* owned here, referenced by the figure */
    bool out_of_memory;
};

/* Returns a string that the plot owns, or "" after recording that memory ran out. */
[[gnu::format(printf, 2, 3)]] static const char *format_string(evc_plot *plot, const char *format,
                                                               ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = evc_format_in_c_locale(format, arguments);
    va_end(arguments);
    const evc_status status = text ? EVC_ARRAY_APPEND(&plot->strings, text) : EVC_NO_MEMORY;
    if (status != EVC_OK) {
        free(text);
        plot->out_of_memory = true;
        return "";
    }
    return text;
}

/* ---- Run selection ---- */

static bool is_baseline_for(const evc_run *baseline, const evc_run *run) {
    if (!evc_run_is_baseline(baseline) || !evc_run_has_ended(baseline) ||
        baseline->protocol_version != run->protocol_version ||
        strcmp(baseline->game, run->game) != 0 || baseline->options.count != run->options.count) {
        return false;
    }
    for (size_t i = 0; i < run->options.count; i++) {
        if (strcmp(baseline->options.items[i], run->options.items[i]) != 0) {
            return false;
        }
    }
    return evc_is_same_setting(&baseline->settings, &run->settings, "steps") &&
           evc_is_same_setting(&baseline->settings, &run->settings, "generations");
}

/* Adds the stored random searches with the same task and budget, unless the selection has one. */
static evc_status add_baselines(evc_store *store, evc_groups *groups) {
    const size_t selected_count = groups->run_count;
    for (size_t i = 0; i < selected_count; i++) {
        if (evc_run_is_baseline(&groups->runs[i])) {
            return EVC_OK;
        }
    }
    evc_run *stored_runs;
    size_t count;
    EVC_TRY(evc_store_runs(store, nullptr, &stored_runs, &count));
    evc_run *resized = reallocarray(groups->runs, selected_count + count, sizeof *resized);
    if (resized) {
        groups->runs = resized;
    }
    for (evc_run *run = stored_runs; resized && run < stored_runs + count; run++) {
        size_t i = 0;
        while (i < selected_count && !is_baseline_for(run, &resized[i])) {
            i++;
        }
        if (i < selected_count) {
            resized[groups->run_count++] = *run;
            *run = (evc_run){};
        }
    }
    evc_runs_free(stored_runs, count);
    return resized ? EVC_OK : evc_out_of_memory();
}

/* ---- Panels and axes ---- */

/* The label includes the cell index range that --cell accepts. */
static evc_figure_axis make_archive_axis(evc_plot *plot, evc_behaviour behaviour,
                                         const char *dimension_name, int side) {
    return evc_make_axis(
        format_string(plot, "%s (%s 0 to %d)", behaviour.name, dimension_name, side - 1),
        behaviour.low, behaviour.high);
}

static evc_status add_archive(evc_plot *plot, evc_store *store, const evc_game *game,
                              evc_plot_panel *panel) {
    evc_archive archive;
    EVC_TRY(evc_store_archive(store, plot->groups.items->runs[0]->id, game, &archive));
    double low = INFINITY;
    double high = -INFINITY;
    for (double *cell = archive.fitness; cell < archive.fitness + archive.side * archive.side;
         cell++) {
        if (!isfinite(*cell)) {
            *cell = NAN;
        }
        low = fmin(low, *cell);
        high = fmax(high, *cell);
    }
    panel->cells = archive.fitness;
    panel->side = archive.side;
    panel->x = make_archive_axis(plot, archive.behaviours[0], "columns", archive.side);
    panel->y = make_archive_axis(plot, archive.behaviours[1], "rows", archive.side);
    panel->colour_axis = evc_make_axis("fitness of the cell's elite", low, high);
    return EVC_OK;
}

/* Gives `count` panels one x axis that covers their points, and converts these to its unit. */
static void set_x_axis(evc_plot *plot, evc_plot_panel *panels, int count) {
    static const char *const units[] = {"", " (thousands)", " (millions)", " (billions)"};
    const evc_plot_content *content = &plot->content;
    double start = INFINITY;
    double end = 0;
    for (const evc_plot_panel *panel = panels; panel < panels + count; panel++) {
        for (const evc_series *series = panel->series; series < panel->series + panel->series_count;
             series++) {
            for (size_t i = 0; i < series->point_count; i++) {
                start = fmin(start, series->points[i].x);
                end = fmax(end, series->points[i].x);
            }
        }
    }
    const int power = content->is_logarithmic ? 0 : (end >= 1e4) + (end >= 1e6) + (end >= 2e9);
    const double unit = pow(1000, power);
    const char *label =
        format_string(plot, "%s%s%s", content->axis == EVC_BY_STEPS ? "training " : "",
                      evc_plot_axis_names[content->axis],
                      content->is_logarithmic ? " (logarithmic)" : units[power]);
    evc_figure_axis axis = content->is_logarithmic ? evc_make_logarithmic_axis(label, start, end)
                                                   : evc_make_axis(label, 0, end / unit);
    if (content->axis == EVC_BY_GENERATIONS && !power) {
        axis.tick_step = fmax(axis.tick_step, 1);
    }
    for (evc_plot_panel *panel = panels; panel < panels + count; panel++) {
        for (const evc_series *series = panel->series; series < panel->series + panel->series_count;
             series++) {
            for (size_t i = 0; i < series->point_count; i++) {
                series->points[i].x /= unit;
            }
        }
        if (!panel->cells) {
            panel->x = axis;
        }
    }
}

static const char *get_metric_label(const evc_panel_quantity *quantity) {
    if (strcmp(quantity->metric.text, "qd_score") == 0) {
        return "QD score";
    }
    return evc_is_percentage_metric(quantity) ? "coverage (%)" : quantity->metric.text;
}

/* `labels` has those of fitness, score and success. */
static void set_axes(evc_plot *plot, const char *const labels[]) {
    evc_plot_figure *figure = &plot->content.figure;
    const bool has_panel_per_game = plot->content.quantities[0].game;
    if (!has_panel_per_game) {
        set_x_axis(plot, figure->panels, figure->panel_count);
    }
    for (int i = 0; i < figure->panel_count; i++) {
        evc_plot_panel *panel = &figure->panels[i];
        const evc_panel_quantity *quantity = &plot->content.quantities[i];
        if (has_panel_per_game) {
            set_x_axis(plot, panel, 1);
        }
        if (quantity->kind == EVC_PANEL_ARCHIVE) {
            continue;
        }
        const char *label = quantity->kind == EVC_PANEL_METRIC ? get_metric_label(quantity)
                                                               : labels[quantity->kind];
        panel->y = quantity->kind == EVC_PANEL_SUCCESS || evc_is_percentage_metric(quantity)
                       ? (evc_figure_axis){.label = label, .low = 0, .high = 100, .tick_step = 25}
                       : evc_fit_y_axis(panel, label);
    }
}

/* ---- One run ---- */

/* A success panel is uninformative below a 5% success rate. */
static bool has_success(const evc_run *run) {
    return run->test_success >= 0.05;
}

static bool has_archive(const evc_run *run, const evc_game *game) {
    return evc_run_has_archive(run) && (game || evc_game_find(run->game, &game) == EVC_OK) &&
           game->version == run->game_version;
}

static const char *get_default_run_panels(const evc_run *run, const evc_game *game) {
    if (has_archive(run, game)) {
        return "score,archive";
    }
    if (run->state == EVC_RUN_OUTSIDE) {
        return "score";
    }
    const bool shows_success =
        !run->score_only && (has_success(run) || evc_run_has_level_pool(run));
    return shows_success ? "score,success" : "fitness,score";
}

static const char *summarize_test(evc_plot *plot, const evc_run *run) {
    if (isnan(run->test_score)) {
        return "not yet tested";
    }
    const char *summary = format_string(plot, "test score %.4g", run->test_score);
    if (!isnan(run->test_success)) {
        summary = format_string(plot, "%s, success %.1f%%", summary, 100 * run->test_success);
    }
    if (!isnan(run->coverage)) {
        summary = format_string(plot, "%s, coverage %.1f%%, QD score %.5g", summary,
                                100 * run->coverage, run->qd_score);
    }
    return summary;
}

static evc_status build_run_figure(evc_plot *plot, evc_store *store,
                                   const evc_plot_request *request) {
    const evc_run *run = plot->groups.items->runs[0];
    evc_plot_figure *figure = &plot->content.figure;
    const char *panels =
        request->panels ? request->panels : get_default_run_panels(run, request->game);
    EVC_TRY(evc_parse_panels(&plot->content, store, &plot->groups, panels));
    EVC_TRY(evc_add_run_curves(&plot->content, store, run));
    for (int panel_index = 0; panel_index < figure->panel_count; panel_index++) {
        if (plot->content.quantities[panel_index].kind == EVC_PANEL_ARCHIVE) {
            EVC_TRY(add_archive(plot, store, request->game, &figure->panels[panel_index]));
        }
    }
    set_axes(plot, (const char *[]){"fitness", "score", "success (%)"});

    const char *task = format_string(plot, "%s on %s", run->algo, plot->groups.setting);
    const char *test_summary = summarize_test(plot, run);
    figure->band_caption = ". Bands span nearby generations";
    figure->title = *run->name ? run->name : task;
    figure->subtitle =
        format_string(plot, "Run %" PRId64 ", %s%sseed %" PRIu64 ": %s", run->id,
                      *run->name ? task : "", *run->name ? ", " : "", run->seed, test_summary);
    return EVC_OK;
}

/* ---- Groups ---- */

static const char *describe_bands(evc_plot *plot) {
    if (!plot->content.has_range_band) {
        return ", with a pointwise 95% band";
    }
    return format_string(plot,
                         plot->content.has_confidence_band
                             ? ", with a pointwise 95%% band or, under %d runs, their range"
                             : ", with their range; a 95%% band needs %d",
                         EVC_MIN_INTERVAL_RUNS);
}

static const char *describe_groups(evc_plot *plot) {
    size_t min_run_count = SIZE_MAX;
    size_t max_run_count = 0;
    for (const evc_group *group = plot->groups.items;
         group < plot->groups.items + plot->groups.count; group++) {
        min_run_count = evc_min_size(min_run_count, group->count);
        if (group->count > max_run_count) {
            max_run_count = group->count;
        }
    }
    if (max_run_count == 1) {
        return "One run each";
    }
    return format_string(
        plot, "Interquartile mean of %s%zu runs",
        min_run_count < max_run_count ? format_string(plot, "%zu to ", min_run_count) : "",
        max_run_count);
}

static bool has_several_games(const evc_groups *groups) {
    for (size_t i = 1; i < groups->count; i++) {
        if (strcmp(groups->items[i].runs[0]->game, groups->items[0].runs[0]->game) != 0) {
            return true;
        }
    }
    return false;
}

/* A group's runs are ordered by task. */
static bool pools_games(const evc_groups *groups) {
    for (const evc_group *group = groups->items; group < groups->items + groups->count; group++) {
        if (strcmp(group->runs[0]->game, group->runs[group->count - 1]->game) != 0) {
            return true;
        }
    }
    return false;
}

static const char *get_default_group_panels(const evc_groups *groups) {
    bool any_success = false;
    bool any_score_only = false;
    for (const evc_run *run = groups->runs; run < groups->runs + groups->run_count; run++) {
        any_success |= has_success(run);
        any_score_only |= run->score_only;
    }
    /* Games have different score scales, so only success can be pooled across them. */
    if (pools_games(groups)) {
        return any_score_only ? "score" : "success";
    }
    return any_success && !has_several_games(groups) ? "score,success" : "score";
}

/* Omits a game that the panel's title has, and adds the options that a run's name would hide. */
static const char *get_legend_label(evc_plot *plot, const evc_group *group) {
    const evc_run *run = group->runs[0];
    if (group->count == 1 && strcmp(group->label, run->name) == 0) {
        return strcmp(group->task, plot->groups.setting) == 0
                   ? group->label
                   : format_string(plot, "%s (%s)", group->label, group->task);
    }
    const size_t length = strlen(run->game);
    const bool has_game_prefix = strncmp(group->label, run->game, length) == 0 &&
                                 strncmp(group->label + length, ", ", 2) == 0;
    return has_game_prefix && plot->content.quantities[0].game ? group->label + length + 2
                                                               : group->label;
}

static bool is_baseline_group(const evc_group *group) {
    for (size_t i = 0; i < group->count; i++) {
        if (!evc_run_is_baseline(group->runs[i])) {
            return false;
        }
    }
    return true;
}

/* Groups with equal legend labels, in the panels of different games, have equal styles. */
typedef struct style_list {
    evc_group_style items[EVC_MAX_PLOT_GROUPS];
    int count;
    bool has_baseline;
} style_list;

/* Returns null if there are too many styles. */
static const evc_group_style *choose_style(evc_plot *plot, style_list *styles,
                                           const evc_group *group) {
    const char *label = get_legend_label(plot, group);
    for (int i = 0; i < styles->count; i++) {
        if (plot->content.quantities[0].game && strcmp(styles->items[i].label, label) == 0) {
            return &styles->items[i];
        }
    }
    if (styles->count == EVC_MAX_PLOT_GROUPS) {
        return nullptr;
    }
    const bool is_baseline =
        !styles->has_baseline && plot->groups.count > 1 && is_baseline_group(group);
    styles->items[styles->count] =
        (evc_group_style){.label = label,
                          .training_label = format_string(plot, "%s, in training", label),
                          .style_index = is_baseline ? -1 : styles->count - styles->has_baseline};
    styles->has_baseline |= is_baseline;
    return &styles->items[styles->count++];
}

static evc_status build_group_figure(evc_plot *plot, evc_store *store,
                                     const evc_plot_request *request) {
    evc_plot_content *content = &plot->content;
    const evc_groups *groups = &plot->groups;
    EVC_TRY(evc_parse_panels(content, store, groups,
                             request->panels ? request->panels : get_default_group_panels(groups)));
    for (int panel_index = 0; panel_index < content->figure.panel_count; panel_index++) {
        if (content->quantities[panel_index].kind == EVC_PANEL_ARCHIVE) {
            return evc_fail(EVC_BAD_ARGUMENT, "the archive panel requires exactly one run");
        }
    }
    if (has_several_games(groups) && !pools_games(groups)) {
        EVC_TRY(evc_split_panels_by_game(content, groups));
    }
    style_list styles = {};
    for (const evc_group *group = groups->items; group < groups->items + groups->count; group++) {
        const evc_group_style *style = choose_style(plot, &styles, group);
        if (!style) {
            return evc_fail(
                EVC_BAD_ARGUMENT,
                "the runs form %zu groups, and a plot has at most %d; select fewer runs, "
                "or merge groups, for example with --by algo",
                groups->count, EVC_MAX_PLOT_GROUPS);
        }
        EVC_TRY(evc_add_group_curves(content, store, group, style));
    }
    set_axes(plot, (const char *[]){"best fitness", "validation score", "validation success (%)"});
    content->figure.title = groups->setting;
    content->figure.subtitle = describe_groups(plot);
    content->figure.band_caption = describe_bands(plot);
    return EVC_OK;
}

static evc_status build_plot(evc_plot *plot, evc_store *store, const evc_plot_request *request) {
    evc_groups *groups = &plot->groups;
    plot->content.axis = request->axis;
    plot->content.is_logarithmic = request->log_x;
    EVC_TRY(evc_store_runs(store, request->selection.runs, &groups->runs, &groups->run_count));
    if (groups->run_count > 1) {
        EVC_TRY(add_baselines(store, groups));
    }
    EVC_TRY(evc_group_runs(groups, request->selection.by, true));
    bool is_single_run = groups->count == 1 && groups->items->count == 1;
    EVC_TRY(is_single_run ? build_run_figure(plot, store, request)
                          : build_group_figure(plot, store, request));
    if (request->title) {
        plot->content.figure.title = format_string(plot, "%s", request->title);
    }
    return plot->out_of_memory ? evc_out_of_memory() : EVC_OK;
}

evc_status evc_plot_create(evc_store *store, const evc_plot_request *request, evc_plot **plot) {
    *plot = calloc(1, sizeof **plot);
    if (!*plot) {
        return evc_out_of_memory();
    }
    evc_status status = build_plot(*plot, store, request);
    if (status != EVC_OK) {
        evc_plot_destroy(*plot);
        *plot = nullptr;
    }
    return status;
}

void evc_plot_destroy(evc_plot *plot) {
    if (!plot) {
        return;
    }
    evc_groups_free(&plot->groups);
    evc_figure_free(&plot->content.figure);
    for (size_t i = 0; i < plot->strings.count; i++) {
        free(plot->strings.items[i]);
    }
    free((void *)plot->strings.items);
    free(plot);
}

const evc_groups *evc_plot_groups(const evc_plot *plot) {
    return &plot->groups;
}

void evc_plot_script(const evc_plot *plot, evc_plot_format format, FILE *file) {
    locale_t previous_locale = evc_enter_c_locale();
    evc_write_figure_script(file, &plot->content.figure, format);
    evc_restore_locale(previous_locale);
}

void evc_plot_text(const evc_plot *plot, int column_count, int row_count, bool use_colour,
                   FILE *file) {
    locale_t previous_locale = evc_enter_c_locale();
    evc_write_figure_text(file, &plot->content.figure, column_count, row_count, use_colour);
    evc_restore_locale(previous_locale);
}

evc_status evc_plot_draw(const evc_plot *plot, evc_plot_format format, FILE *file) {
    char *script = nullptr;
    char *image = nullptr;
    size_t size;
    FILE *out = open_memstream(&script, &size);
    if (!out) {
        return evc_out_of_memory();
    }
    evc_plot_script(plot, format, out);
    evc_status status = fclose(out) ? evc_out_of_memory() : evc_run_gnuplot(script, &image, &size);
    if (status == EVC_OK) {
        fwrite(image, 1, size, file);
    }
    free(script);
    free(image);
    return status;
}
