/* Renders a figure as text. In colour, curves are Braille dots, 2 x 4 per character. Without
 * colour, each curve has its own marker character. */
#include "base/array.h"
#include "experiments/plot/figure.h"

#include <evocade/table.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr int GUTTER_WIDTH = 9;
static constexpr int TICK_TEXT_SIZE = GUTTER_WIDTH + 8;
static constexpr int DOT_COLUMNS = 2;
static constexpr int DOT_ROWS = 4;
static constexpr int MAX_COLUMNS = 120;
static constexpr int MAX_ROWS = 16;
static constexpr int SHADE_COUNT = 4;

typedef struct text_cell {
    const evc_series *series;
    unsigned char dots;
} text_cell;

typedef struct text_renderer {
    FILE *out;
    const evc_plot_figure *figure;
    int column_count, row_count; /* inside the axes */
    bool use_colour;
    text_cell cells[MAX_ROWS][MAX_COLUMNS];
} text_renderer;

static double get_axis_fraction(const evc_figure_axis *axis, double value) {
    const double fraction = axis->is_logarithmic
                                ? log(value / axis->low) / log(axis->high / axis->low)
                                : (value - axis->low) / (axis->high - axis->low);
    return fmin(fmax(fraction, 0), 1);
}

static double get_tick(const evc_figure_axis *axis, int tick_index) {
    return axis->is_logarithmic
               ? axis->low * pow(10, tick_index)
               : (ceil(axis->low / axis->tick_step - 1e-9) + tick_index) * axis->tick_step;
}

/* A logarithmic axis has no unit in its label, so its ticks have SI prefixes. */
static bool format_tick_value(const evc_figure_axis *axis, double tick, char text[TICK_TEXT_SIZE]) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t power = 0;
    for (; axis->is_logarithmic && tick >= 1000 && power + 1 < EVC_COUNT_OF(prefixes); power++) {
        tick /= 1000;
    }
    return snprintf(text, TICK_TEXT_SIZE, "%g%s", tick, prefixes[power]) > 0;
}

/* Formats the tick in slot `index` of `slot_count` along the axis. Returns false if there is none.
 */
static bool format_tick(const evc_figure_axis *axis, int index, int slot_count,
                        char text[TICK_TEXT_SIZE]) {
    for (int i = 0; get_tick(axis, i) <= axis->high + 1e-9 * axis->tick_step; i++) {
        double tick = get_tick(axis, i);
        if (fmin(get_axis_fraction(axis, tick) * slot_count + 1e-9, slot_count - 1) >= index + 1) {
            break;
        }
        if (get_axis_fraction(axis, tick) * slot_count + 1e-9 >= index) {
            return format_tick_value(axis, tick, text);
        }
    }
    return false;
}

/* Uses the 6 x 6 x 6 cube of the 256-colour palette, which nearly every terminal supports. */
static void write_glyph(const text_renderer *renderer, unsigned colour, const char *glyph) {
    int index = 0;
    for (int shift = 16; shift >= 0; shift -= 8) {
        index = index * 6 + (int)fmax(0, ((colour >> shift & 0xFF) - 35.0) / 40);
    }
    if (renderer->use_colour) {
        fprintf(renderer->out, "\033[38;5;%dm%s\033[0m", 16 + index, glyph);
    } else {
        fputs(glyph, renderer->out);
    }
}

static const char *get_marker(const evc_series *series) {
    static const char *const markers[] = {"•", "x", "o", "+", "#", "*", "=", "%", "~", "^", "&"};
    if (series->line_style == EVC_LINE_DASHED) {
        return "-";
    }
    if (series->line_style == EVC_LINE_DOTTED) {
        return "·";
    }
    return markers[(size_t)series->style_index % EVC_COUNT_OF(markers)];
}

/* The priority of overlapping curves rotates by column, so that none hides another. Lower wins. */
static size_t get_draw_priority(const evc_plot_panel *panel, const evc_series *series, int column) {
    return (size_t)(series - panel->series + column) % panel->series_count;
}

static void set_dot(text_renderer *renderer, const evc_plot_panel *panel, const evc_series *series,
                    double x_fraction, double y_fraction) {
    static const unsigned char bits[DOT_ROWS][DOT_COLUMNS] = {{64, 128}, {4, 32}, {2, 16}, {1, 8}};
    int x = (int)fmin(x_fraction * renderer->column_count * DOT_COLUMNS,
                      renderer->column_count * DOT_COLUMNS - 1);
    int y =
        (int)fmin(y_fraction * renderer->row_count * DOT_ROWS, renderer->row_count * DOT_ROWS - 1);
    text_cell *cell = &renderer->cells[y / DOT_ROWS][x / DOT_COLUMNS];
    if (cell->series && get_draw_priority(panel, cell->series, x / DOT_COLUMNS) <
                            get_draw_priority(panel, series, x / DOT_COLUMNS)) {
        return;
    }
    if (cell->series != series) {
        *cell = (text_cell){.series = series};
    }
    cell->dots |= bits[y % DOT_ROWS][x % DOT_COLUMNS];
}

static void rasterise_series(text_renderer *renderer, const evc_plot_panel *panel,
                             const evc_series *series) {
    for (size_t i = 0; i < series->point_count; i++) {
        const evc_plot_point *from = &series->points[i ? i - 1 : 0];
        const evc_plot_point *to = &series->points[i];
        double x = get_axis_fraction(&panel->x, from->x);
        double y = get_axis_fraction(&panel->y, from->y);
        double dx = get_axis_fraction(&panel->x, to->x) - x;
        double dy = get_axis_fraction(&panel->y, to->y) - y;
        int step_count = 1 + (int)fmax(fabs(dx) * renderer->column_count * DOT_COLUMNS,
                                       fabs(dy) * renderer->row_count * DOT_ROWS);
        for (int step = 0; step <= step_count; step++) {
            set_dot(renderer, panel, series, x + dx * step / step_count,
                    y + dy * step / step_count);
        }
    }
}

static void write_curve_row(const text_renderer *renderer, int row) {
    int end = renderer->column_count;
    while (end && !renderer->cells[row][end - 1].series) {
        end--;
    }
    for (const text_cell *cell = renderer->cells[row]; cell < renderer->cells[row] + end; cell++) {
        char braille[] = {'\xE2', (char)(0xA0 | cell->dots >> 6), (char)(0x80 | (cell->dots & 63)),
                          0};
        if (cell->series) {
            write_glyph(renderer, evc_get_series_colour(cell->series),
                        renderer->use_colour ? braille : get_marker(cell->series));
        } else {
            fputc(' ', renderer->out);
        }
    }
}

static void write_heat_cell(const text_renderer *renderer, double fraction) {
    static const char *const shades[SHADE_COUNT] = {"░░", "▒▒", "▓▓", "██"};
    write_glyph(renderer, evc_get_heat_map_colour(fraction),
                shades[(int)fmin(renderer->use_colour ? SHADE_COUNT : fraction * SHADE_COUNT, 3)]);
}

/* If the map is larger than the terminal, each output cell shows the maximum of its input cells. */
static void write_heat_map_row(const text_renderer *renderer, const evc_plot_panel *panel,
                               int row) {
    const int side = panel->side;
    const int output_side = renderer->row_count;
    for (int column = 0; column < output_side; column++) {
        double max_value = NAN;
        for (int y = row * side / output_side; y < (row + 1) * side / output_side; y++) {
            for (int x = column * side / output_side; x < (column + 1) * side / output_side; x++) {
                max_value = fmax(max_value, panel->cells[y * side + x]);
            }
        }
        if (isnan(max_value)) {
            fputs(" ·", renderer->out);
        } else {
            write_heat_cell(renderer, get_axis_fraction(&panel->colour_axis, max_value));
        }
    }
}

static void write_panel(text_renderer *renderer, const evc_plot_panel *panel) {
    char tick[TICK_TEXT_SIZE];
    memset(renderer->cells, 0, sizeof renderer->cells);
    for (size_t i = 0; i < panel->series_count; i++) {
        rasterise_series(renderer, panel, &panel->series[i]);
    }
    fprintf(renderer->out, "\n%*s", GUTTER_WIDTH + 1, "");
    if (panel->title) {
        evc_write_printable(renderer->out, panel->title);
        fputs(": ", renderer->out);
    }
    evc_write_printable(renderer->out, panel->y.label);
    fputc('\n', renderer->out);
    for (int row = renderer->row_count; row--;) {
        bool has_tick = format_tick(&panel->y, row, renderer->row_count, tick);
        fprintf(renderer->out, "%*s %s", GUTTER_WIDTH - 1, has_tick ? tick : "",
                has_tick ? "┤" : "│");
        if (panel->cells) {
            write_heat_map_row(renderer, panel, row);
        } else {
            write_curve_row(renderer, row);
        }
        fputc('\n', renderer->out);
    }
}

static void write_x_axis(const text_renderer *renderer, const evc_figure_axis *axis) {
    char tick[TICK_TEXT_SIZE];
    fprintf(renderer->out, "%*s└", GUTTER_WIDTH, "");
    for (int column = 0; column < renderer->column_count; column++) {
        fputs(format_tick(axis, column, renderer->column_count, tick) ? "┬" : "─", renderer->out);
    }
    fputc('\n', renderer->out);
    for (int column = 0, line_width = 0; column < renderer->column_count; column++) {
        if (!format_tick(axis, column, renderer->column_count, tick)) {
            continue;
        }
        int gap = GUTTER_WIDTH + 1 + column - (int)strlen(tick) / 2 - line_width;
        if (gap > 0) {
            line_width += fprintf(renderer->out, "%*s%s", gap, "", tick);
        }
    }
    fprintf(renderer->out, "\n%*s",
            GUTTER_WIDTH + (renderer->column_count - evc_write_printable(nullptr, axis->label)) / 2,
            "");
    evc_write_printable(renderer->out, axis->label);
    fputc('\n', renderer->out);
}

static void write_legend(const text_renderer *renderer) {
    int line_width = 0;
    for (size_t i = 0; evc_get_legend_entry(renderer->figure, i); i++) {
        const evc_series *entry = evc_get_legend_entry(renderer->figure, i);
        int width = evc_write_printable(nullptr, entry->label) + 6;
        if (line_width && line_width + width > renderer->column_count) {
            line_width = 0;
            fputc('\n', renderer->out);
        }
        fputs(line_width ? "   " : "", renderer->out);
        for (int repeat = 0; repeat < 2; repeat++) {
            write_glyph(renderer, evc_get_series_colour(entry),
                        renderer->use_colour && entry->line_style != EVC_LINE_DOTTED
                            ? "━"
                            : get_marker(entry));
        }
        fputc(' ', renderer->out);
        evc_write_printable(renderer->out, entry->label);
        line_width += width;
    }
    if (line_width) {
        fputc('\n', renderer->out);
    }
}

static void write_colour_bar(const text_renderer *renderer, const evc_figure_axis *colour_axis) {
    fprintf(renderer->out, "%*s%s: %.4g ", GUTTER_WIDTH + 1, "", colour_axis->label,
            colour_axis->low);
    for (int i = 0; i < 8; i++) {
        write_heat_cell(renderer, i / 7.0);
    }
    fprintf(renderer->out, " %.4g\n", colour_axis->high);
}

void evc_write_figure_text(FILE *out, const evc_plot_figure *figure, int column_count,
                           int row_count, bool use_colour) {
    text_renderer renderer = {.out = out, .figure = figure, .use_colour = use_colour};
    const int width = (int)fmin(fmax(column_count - GUTTER_WIDTH - 4, 16), MAX_COLUMNS);
    const int height = (int)fmin(fmax((row_count - 8.0) / figure->panel_count - 2, 6), MAX_ROWS);
    fputs(use_colour ? "\033[1m" : "", out);
    evc_write_printable(out, figure->title);
    fputs(use_colour ? "\033[0m\n" : "\n", out);
    evc_write_printable(out, figure->subtitle);
    fputc('\n', out);
    renderer.column_count = width;
    write_legend(&renderer);
    for (int i = 0; i < figure->panel_count; i++) {
        const evc_plot_panel *panel = &figure->panels[i];
        renderer.row_count = panel->cells ? (int)fmin(panel->side, width / 2.0) : height;
        renderer.column_count = panel->cells ? 2 * renderer.row_count : width;
        write_panel(&renderer, panel);
        if (i + 1 == figure->panel_count || panel->title || panel->cells ||
            figure->panels[i + 1].cells) {
            write_x_axis(&renderer, &panel->x);
        }
        if (panel->cells) {
            write_colour_bar(&renderer, &panel->colour_axis);
        }
    }
}
