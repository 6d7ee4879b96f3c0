/* Renders a figure as a gnuplot script. Lengths are in hundredths of an inch, from the top left. */
#include "experiments/formats/escape.h"
#include "experiments/plot/figure.h"

#include <evocade/table.h>

#include <math.h>
#include <string.h>

static constexpr int MARGIN = 20;
static constexpr int HEADER_HEIGHT = 72;
static constexpr int FOOTER_HEIGHT = 58;
static constexpr int PLOT_HEIGHT = 320;
static constexpr int PANEL_TITLE_HEIGHT = 26;
static constexpr int LEGEND_ROW_HEIGHT = 21;
static constexpr int LEGEND_LINE_LENGTH = 30;
static constexpr int CHARACTER_WIDTH = 8;
static constexpr int TITLE_CHARACTER_WIDTH = 12;
static constexpr int MARKERS_PER_SERIES = 8;

typedef struct script_writer {
    FILE *out;
    const evc_plot_figure *figure;
    evc_plot_format format;
    const char *band_caption; /* the figure's, or "" if none is drawn */
    int width, height, top, legend_column_count, legend_width;
} script_writer;

static int get_plot_width(const evc_plot_figure *figure, int panel_index) {
    return figure->panels[panel_index].cells ? PLOT_HEIGHT : figure->panel_count > 1 ? 390 : 620;
}

/* Returns the width of the longest tick label plus the axis label. */
static int get_axis_width(const evc_figure_axis *axis) {
    int max_tick_length = 3;
    for (int i = 0; i < 2; i++) {
        double end = trunc((i ? axis->high : axis->low) / axis->tick_step);
        for (int inward = 0; inward < 2; inward++) {
            max_tick_length = (int)fmax(
                max_tick_length, snprintf(nullptr, 0, "%.10g", (end - inward) * axis->tick_step));
        }
    }
    return 48 + (CHARACTER_WIDTH + 1) * max_tick_length;
}

static int count_columns(const evc_plot_figure *figure) {
    return figure->panel_count == 4 ? 2 : (int)fmin(figure->panel_count, 3);
}

/* Returns the widest y axis in the panel's column, so that the column's plots align. */
static int get_column_axis_width(const evc_plot_figure *figure, int panel_index) {
    int width = 0;
    for (int i = panel_index % count_columns(figure); i < figure->panel_count;
         i += count_columns(figure)) {
        width = (int)fmax(width, get_axis_width(&figure->panels[i].y));
    }
    return width;
}

static int get_panel_width(const evc_plot_figure *figure, int panel_index) {
    const evc_plot_panel *panel = &figure->panels[panel_index];
    return get_column_axis_width(figure, panel_index) + get_plot_width(figure, panel_index) +
           (panel->cells ? get_axis_width(&panel->colour_axis) : 0);
}

/* Returns the width of the panels before this one in its row. */
static int get_panel_offset(const evc_plot_figure *figure, int panel_index) {
    int offset = 0;
    for (int i = panel_index - panel_index % count_columns(figure); i < panel_index; i++) {
        offset += get_panel_width(figure, i);
    }
    return offset;
}

static int get_row_height(const evc_plot_figure *figure) {
    const bool has_title_space =
        figure->panels[0].title || figure->panel_count > count_columns(figure);
    return (has_title_space ? PANEL_TITLE_HEIGHT : 0) + PLOT_HEIGHT + FOOTER_HEIGHT;
}

static bool has_band(const evc_series *series) {
    for (const evc_plot_point *point = series->points; point < series->points + series->point_count;
         point++) {
        if (point->low < point->high) {
            return true;
        }
    }
    return false;
}

static const char *get_band_caption(const evc_plot_figure *figure) {
    for (const evc_plot_panel *panel = figure->panels; panel < figure->panels + figure->panel_count;
         panel++) {
        for (size_t i = 0; i < panel->series_count; i++) {
            if (figure->band_caption && has_band(&panel->series[i])) {
                return figure->band_caption;
            }
        }
    }
    return "";
}

static void reserve_width(script_writer *writer, int width) {
    if (writer->width < width + 2 * MARGIN) {
        writer->width = width + 2 * MARGIN;
    }
}

static void compute_layout(script_writer *writer) {
    const evc_plot_figure *figure = writer->figure;
    for (int i = 0; i < figure->panel_count; i++) {
        writer->width = (int)fmax(writer->width, MARGIN + get_panel_offset(figure, i) +
                                                     get_panel_width(figure, i));
    }
    reserve_width(writer, TITLE_CHARACTER_WIDTH * evc_write_printable(nullptr, figure->title));
    reserve_width(writer, CHARACTER_WIDTH * (evc_write_printable(nullptr, figure->subtitle) +
                                             (int)strlen(writer->band_caption)));
    int entry_count = 0;
    int max_label_width = 0;
    for (; evc_get_legend_entry(figure, (size_t)entry_count); entry_count++) {
        const char *label = evc_get_legend_entry(figure, (size_t)entry_count)->label;
        max_label_width = (int)fmax(max_label_width, evc_write_printable(nullptr, label));
    }
    writer->legend_width = LEGEND_LINE_LENGTH + 30 + CHARACTER_WIDTH * max_label_width;
    reserve_width(writer, writer->legend_width);
    writer->legend_column_count =
        (int)fmax(1, (writer->width - 2.0 * MARGIN) / writer->legend_width);
    int row_count = (entry_count + writer->legend_column_count - 1) / writer->legend_column_count;
    writer->top = HEADER_HEIGHT + LEGEND_ROW_HEIGHT * row_count + (row_count ? 10 : 0);
    writer->height = writer->top + get_row_height(figure) *
                                       ((figure->panel_count - 1) / count_columns(figure) + 1);
}

static void write_text(const script_writer *writer, const char *text) {
    evc_write_gnuplot(writer->out, text, writer->format == EVC_PLOT_SVG);
}

static void write_position(const script_writer *writer, const char *keyword, double x, double y) {
    fprintf(writer->out, " %s screen %.4f, %.4f", keyword, x / writer->width,
            1 - y / writer->height);
}

static void write_label(const script_writer *writer, const char *text, const char *suffix, double x,
                        double y, const char *attributes) {
    fputs("set label ", writer->out);
    write_text(writer, text);
    if (*suffix) {
        fputs(" . ", writer->out);
        write_text(writer, suffix);
    }
    write_position(writer, "at", x, y);
    fprintf(writer->out, " noenhanced %s\n", attributes);
}

/* The scale factors give fonts and lines the same size in all three formats. */
static void write_terminal(const script_writer *writer) {
    if (writer->format == EVC_PLOT_SVG) {
        fprintf(writer->out, "set terminal svg size %d, %d dynamic fontscale 1.36", writer->width,
                writer->height);
    } else if (writer->format == EVC_PLOT_PDF) {
        fprintf(
            writer->out,
            "set terminal pdfcairo size %.2fin, %.2fin fontscale 0.72 linewidth 1.44 dashlength 2",
            writer->width / 100.0, writer->height / 100.0);
    } else {
        fprintf(
            writer->out,
            "set terminal pngcairo size %d, %d fontscale 2 linewidth 2 dashlength 2 pointscale 2",
            2 * writer->width, 2 * writer->height);
    }
    fputs(" rounded noenhanced background 'white' font 'sans-serif,10'\n"
          "set encoding utf8\n"
          "set border 3 back linecolor '#555555'\n"
          "set tics nomirror out scale 0.4 textcolor '#444444'\n"
          "unset key\n",
          writer->out);
}

static void write_axis(const script_writer *writer, const char *name, const evc_figure_axis *axis,
                       double padding) {
    if (axis->is_logarithmic) {
        const double factor = pow(axis->high / axis->low, padding);
        fprintf(writer->out, "set %srange [%.9g:%.9g]\nset logscale %s\n", name, axis->low / factor,
                axis->high * factor, name);
        fprintf(writer->out, "set %stics %.9g, 10 format '%s'\n", name, axis->low,
                axis->low < 1 ? "%g" : "%.0s%c");
    } else {
        padding *= axis->high - axis->low;
        fprintf(writer->out,
                "unset logscale %s\nset %srange [%.9g:%.9g]\nset %stics %.9g format '%%.10g'\n",
                name, name, axis->low - padding, axis->high + padding, name, axis->tick_step);
    }
    fprintf(writer->out, "set %slabel ", name);
    write_text(writer, axis->label);
    fputs(" noenhanced textcolor '#222222'\n", writer->out);
}

static void write_line_style(const script_writer *writer, const evc_series *series) {
    fprintf(writer->out, " linecolor '#%06X' linewidth %s", evc_get_series_colour(series),
            series->line_style == EVC_LINE_DASHED   ? "1.6 dashtype (5, 5)"
            : series->line_style == EVC_LINE_DOTTED ? "1.2 dashtype (1, 3)"
                                                    : "2");
}

static bool has_markers(const evc_series *series) {
    return series->line_style == EVC_LINE_MARKED || series->line_style == EVC_LINE_POINTS ||
           series->point_count == 1;
}

static void write_marker_style(const script_writer *writer, const evc_series *series) {
    /* Disc, square, two triangles, diamond. With six colours, this gives 30 distinct styles. */
    static const int markers[] = {7, 5, 9, 13, 11};
    int marker =
        series->line_style == EVC_LINE_MARKED ? markers[series->style_index % 5] : markers[0];
    double size = series->line_style == EVC_LINE_POINTS ? 0.55 : 0.85;
    if (marker > 7 && writer->format != EVC_PLOT_SVG) {
        size *= 1.35; /* cairo draws these smaller */
    }
    if (writer->format == EVC_PLOT_PDF) {
        size *= 0.72;
    }
    fprintf(writer->out, " pointtype %d pointsize %.2f", marker, size);
}

static void write_header(const script_writer *writer) {
    write_label(writer, writer->figure->title, "", MARGIN, 24, "font 'sans-serif Bold,12.5'");
    write_label(writer, writer->figure->subtitle, writer->band_caption, MARGIN, 48,
                "textcolor '#555555'");
    for (int i = 0; evc_get_legend_entry(writer->figure, (size_t)i); i++) {
        const evc_series *entry = evc_get_legend_entry(writer->figure, (size_t)i);
        int x = MARGIN + i % writer->legend_column_count * writer->legend_width;
        int y = HEADER_HEIGHT + 6 + i / writer->legend_column_count * LEGEND_ROW_HEIGHT;
        write_label(writer, entry->label, "", x + LEGEND_LINE_LENGTH + 8, y, "textcolor '#222222'");
        fputs("set arrow", writer->out);
        write_position(writer, "from", x, y);
        write_position(writer, "to", x + LEGEND_LINE_LENGTH, y);
        fputs(" nohead", writer->out);
        write_line_style(writer, entry);
        if (has_markers(entry)) {
            fputs("\nset label ''", writer->out);
            write_position(writer, "at", x + LEGEND_LINE_LENGTH / 2.0, y);
            fprintf(writer->out, " point linecolor '#%06X'", evc_get_series_colour(entry));
            write_marker_style(writer, entry);
        }
        fputc('\n', writer->out);
    }
}

static void write_data(FILE *out, int panel_index, const evc_plot_panel *panel) {
    for (size_t i = 0; i < panel->series_count; i++) {
        const evc_series *series = &panel->series[i];
        fprintf(out, "# x, y, and the band's low and high\n$curve_%d_%zu << END\n", panel_index, i);
        for (const evc_plot_point *point = series->points;
             point < series->points + series->point_count; point++) {
            bool is_band = isfinite(point->low);
            fprintf(out, "%.9g %.9g %.9g %.9g\n", point->x, point->y,
                    is_band ? point->low : point->y, is_band ? point->high : point->y);
        }
        fputs("END\n", out);
    }
}

static void write_curves(const script_writer *writer, int panel_index,
                         const evc_plot_panel *panel) {
    FILE *out = writer->out;
    fputs("set grid ytics back linetype 1 linecolor '#E6E6E6'\nplot NaN", out);
    for (size_t i = 0; i < panel->series_count; i++) {
        if (has_band(&panel->series[i])) {
            fprintf(out,
                    ", \\\n  $curve_%d_%zu using 1:3:4 with filledcurves linecolor '#%06X' "
                    "fillstyle transparent solid 0.16 noborder",
                    panel_index, i, evc_get_series_colour(&panel->series[i]));
        }
    }
    for (size_t i = 0; i < panel->series_count; i++) {
        const evc_series *series = &panel->series[i];
        if (!series->point_count) {
            continue;
        }
        fprintf(out, ", \\\n  $curve_%d_%zu using 1:2 with lines", panel_index, i);
        write_line_style(writer, series);
        if (!has_markers(series)) {
            continue;
        }
        /* Each series has a different marker offset, so that coincident curves stay visible. */
        size_t marker_interval = series->line_style == EVC_LINE_MARKED
                                     ? series->point_count / MARKERS_PER_SERIES + 1
                                     : 1;
        fprintf(out, ", \\\n  $curve_%d_%zu using 1:2 every %zu::%zu with points linecolor '#%06X'",
                panel_index, i, marker_interval,
                marker_interval * (2 * i + 1) / (2 * panel->series_count),
                evc_get_series_colour(series));
        write_marker_style(writer, series);
    }
    fputc('\n', out);
}

static void write_heat_map(const script_writer *writer, const evc_plot_panel *panel) {
    FILE *out = writer->out;
    const evc_figure_axis *x = &panel->x;
    const evc_figure_axis *y = &panel->y;
    double width = (x->high - x->low) / panel->side;
    double height = (y->high - y->low) / panel->side;
    fputs("# each cell's centre, and its value\n$cells << END\n", out);
    for (int row = 0; row < panel->side; row++) {
        for (int column = 0; column < panel->side; column++) {
            if (isfinite(panel->cells[row * panel->side + column])) {
                fprintf(out, "%.9g %.9g %.9g\n", x->low + (column + 0.5) * width,
                        y->low + (row + 0.5) * height, panel->cells[row * panel->side + column]);
            }
        }
    }
    fputs("END\nset palette defined (", out);
    for (int i = 0; i <= 4; i++) {
        fprintf(out, "%d '#%06X'%s", i, evc_get_heat_map_colour(i / 4.0), i < 4 ? ", " : ")\n");
    }
    write_axis(writer, "cb", &panel->colour_axis, 0);
    fprintf(out,
            "set colorbox noborder\n"
            "set object rectangle from graph 0, 0 to graph 1, 1 behind fillcolor '#F3F3F3' "
            "fillstyle solid noborder\n"
            "plot $cells using 1:2:(%.9g):(%.9g):3 with boxxyerror linecolor palette "
            "fillstyle solid noborder\n",
            width * 0.48, height * 0.48);
}

static void write_panel(const script_writer *writer, int panel_index) {
    const evc_plot_panel *panel = &writer->figure->panels[panel_index];
    const evc_plot_figure *figure = writer->figure;
    const int row_index = panel_index / count_columns(figure);
    const double left =
        get_panel_offset(figure, panel_index) + get_column_axis_width(figure, panel_index);
    const double right = left + get_plot_width(figure, panel_index);
    const double bottom = writer->top + (row_index + 1) * get_row_height(figure) - FOOTER_HEIGHT;
    const double top = bottom - PLOT_HEIGHT;
    fputc('\n', writer->out);
    write_data(writer->out, panel_index, panel);
    fprintf(writer->out,
            "set margins at screen %.4f, at screen %.4f, at screen %.4f, at screen %.4f\n",
            left / writer->width, right / writer->width, 1 - bottom / writer->height,
            1 - top / writer->height);
    if (panel->title) {
        write_label(writer, panel->title, "", left, top - PANEL_TITLE_HEIGHT / 2.0,
                    "font 'sans-serif Bold,10'");
    }
    write_axis(writer, "x", &panel->x, panel->cells ? 0 : 0.015);
    write_axis(writer, "y", &panel->y, panel->cells ? 0 : 0.025);
    if (panel->cells) {
        write_heat_map(writer, panel);
    } else {
        write_curves(writer, panel_index, panel);
    }
    fputs("unset label\nunset arrow\n", writer->out);
}

void evc_write_figure_script(FILE *out, const evc_plot_figure *figure, evc_plot_format format) {
    script_writer writer = {
        .out = out, .figure = figure, .format = format, .band_caption = get_band_caption(figure)};
    compute_layout(&writer);
    fputs("# Draw this with: gnuplot SCRIPT > PICTURE\n"
          "# Labels are written in octal, so that no name can be run as a command.\n",
          out);
    write_terminal(&writer);
    write_header(&writer);
    fputs("set multiplot\n", out);
    for (int panel_index = 0; panel_index < figure->panel_count; panel_index++) {
        write_panel(&writer, panel_index);
    }
    fputs("unset multiplot\n", out);
}
