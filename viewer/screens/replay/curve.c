#include "viewer/screens/replay/curve.h"

#include <inttypes.h>

constexpr int MAX_POINT_COUNT = 80;

typedef enum series { SERIES_MEAN, SERIES_BEST, SERIES_COUNT } series;

typedef struct curve_point {
    double generation;
    double scores[SERIES_COUNT];
} curve_point;

int64_t evc_curve_get_generation(const evc_replay_model *model, double fraction) {
    return llround(pow((double)evc_replay_get_last_generation(model), fmin(fmax(fraction, 0), 1)));
}

/* Averages the history over equal intervals of the axis. Returns the number of points. */
static int downsample_history(const evc_replay_model *model, curve_point points[MAX_POINT_COUNT]) {
    const evc_generation_scores *row = model->history.items;
    const evc_generation_scores *end = row + model->history.count;
    int point_count = 0;
    for (int bin = 1; bin <= MAX_POINT_COUNT; bin++) {
        int64_t max_generation = evc_curve_get_generation(model, (double)bin / MAX_POINT_COUNT);
        curve_point point = {};
        int row_count = 0;
        for (; row < end && row->generation <= max_generation; row++) {
            /* An iteration of ppo in which no episode ended has no scores. */
            if (!isfinite(row->mean_score) || !isfinite(row->best_score)) {
                continue;
            }
            point.generation += (double)row->generation;
            point.scores[SERIES_MEAN] += row->mean_score;
            point.scores[SERIES_BEST] += row->best_score;
            row_count++;
        }
        if (row_count) {
            point.generation /= row_count;
            point.scores[SERIES_MEAN] /= row_count;
            point.scores[SERIES_BEST] /= row_count;
            points[point_count++] = point;
        }
    }
    return point_count;
}

evc_area evc_curve_get_plot_area(const evc_viewport *viewport) {
    const double zoom = evc_viewport_get_curve_zoom(viewport);
    const evc_area area = evc_viewport_get_curve_area(viewport);
    return (evc_area){area.left + 48 * zoom, area.top + 24 * zoom, area.width - 64 * zoom,
                      60 * zoom};
}

static double map_generation(evc_area area, double generation, int64_t last_generation) {
    double fraction = log(fmax(generation, 1)) / log(fmax((double)last_generation, 2));
    return area.left + area.width * fraction;
}

/* The grid lines are at 1 to 9 times each power of 10, whose spacing shows the scale. */
static void draw_generation_axis(const evc_viewport *viewport, evc_context *context,
                                 int64_t last_generation) {
    const evc_area area = evc_curve_get_plot_area(viewport);
    const double zoom = evc_viewport_get_curve_zoom(viewport);
    const double bottom = area.top + area.height;
    evc_text_style style = {.size = 8 * zoom, .colour = EVC_MIST, .align = EVC_RIGHT};
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, last_generation);
    const double last_label_right = area.left + area.width + 3 * zoom;
    const double last_label_left = last_label_right - evc_measure_text_width(style, text);
    evc_draw_text(context, last_label_right, bottom + 11 * zoom, style, text);
    style.align = EVC_CENTRE;
    evc_draw_text(context, area.left + area.width / 2, bottom + 26 * zoom, style,
                  "generation (logarithmic scale)");
    for (int64_t decade = 1; decade < last_generation; decade *= 10) {
        for (int64_t digit = 1; digit < 10 && digit * decade < last_generation; digit++) {
            const double x = map_generation(area, (double)(digit * decade), last_generation);
            evc_fill_rectangle(context, x - 0.5, area.top, 1,
                               area.height + (digit == 1 ? 4 : 2) * zoom,
                               evc_blend_colours(EVC_NIGHT, EVC_MIST, digit == 1 ? 0.4 : 0.18));
            snprintf(text, sizeof text, "%" PRId64, digit * decade);
            const bool has_label =
                digit == 1 || (last_generation < 300 && (digit == 2 || digit == 5));
            if (has_label &&
                x + evc_measure_text_width(style, text) / 2 + 6 * zoom < last_label_left) {
                evc_draw_text(context, x, bottom + 11 * zoom, style, text);
            }
        }
    }
}

static void draw_score_axis(const evc_viewport *viewport, evc_context *context, double min_score,
                            double max_score) {
    evc_area area = evc_curve_get_plot_area(viewport);
    double zoom = evc_viewport_get_curve_zoom(viewport);
    double right = area.left + area.width;
    double bottom = area.top + area.height;
    evc_text_style style = {
        .size = 8 * zoom, .colour = EVC_MIST, .align = EVC_RIGHT, .max_width = 38 * zoom};
    char text[32];
    for (int is_top = 0; is_top < 2; is_top++) {
        double y = is_top ? area.top : bottom;
        snprintf(text, sizeof text, "%.0f", is_top ? max_score : min_score);
        evc_draw_text(context, area.left - 7 * zoom, y, style, text);
        evc_fill_rectangle(context, area.left, y - 0.5, area.width, 1,
                           evc_blend_colours(EVC_NIGHT, EVC_MIST, 0.25));
    }
    style.max_width = 0;
    style.colour = EVC_AZURE;
    evc_draw_text(context, right, area.top - 12 * zoom, style, "average");
    style.colour = EVC_GOLD;
    evc_draw_text(context, right - 62 * zoom, area.top - 12 * zoom, style, "best");
    style = (evc_text_style){.size = 8 * zoom, .colour = EVC_MIST};
    evc_draw_text(context, area.left, area.top - 12 * zoom, style, "training score");
}

void evc_curve_draw(const evc_viewport *viewport, evc_context *context,
                    const evc_replay_model *model, int64_t marked_generation) {
    int64_t last_generation = evc_replay_get_last_generation(model);
    if (!last_generation) {
        return;
    }
    curve_point points[MAX_POINT_COUNT];
    int point_count = downsample_history(model, points);
    double min_score = 0;
    double max_score = point_count ? -INFINITY : 0;
    for (int i = 0; i < point_count; i++) {
        const double *scores = points[i].scores;
        min_score = fmin(min_score, floor(fmin(scores[SERIES_BEST], scores[SERIES_MEAN])));
        max_score = fmax(max_score, ceil(fmax(scores[SERIES_BEST], scores[SERIES_MEAN])));
    }
    max_score = fmax(max_score, min_score + 1) + 0.0; /* adding 0 converts -0 to 0 */
    draw_generation_axis(viewport, context, last_generation);
    draw_score_axis(viewport, context, min_score, max_score);
    evc_area area = evc_curve_get_plot_area(viewport);
    double line_width = 1.6 * evc_viewport_get_curve_zoom(viewport);
    evc_set_fast_antialiasing(context, true);
    for (series line = 0; line < SERIES_COUNT; line++) {
        for (int i = 0; i < point_count; i++) {
            double score = points[i].scores[line];
            evc_line_to(context, map_generation(area, points[i].generation, last_generation),
                        area.top + area.height * (max_score - score) / (max_score - min_score));
        }
        evc_stroke_path(context, line == SERIES_BEST ? EVC_GOLD : EVC_AZURE, line_width);
    }
    evc_set_fast_antialiasing(context, false);
    double x = map_generation(area, (double)marked_generation, last_generation);
    EVC_POLYLINE(context, x, area.top - 3, x, area.top + area.height + 3);
    evc_stroke_path(context, EVC_WHITE, line_width);
}
