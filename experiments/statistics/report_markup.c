#include "experiments/statistics/report_markup.h"
#include "experiments/formats/escape.h"

#include <string.h>

typedef struct report_markup {
    void (*write_text)(FILE *, const char *);
    const char *paragraph_start, *paragraph_end;
    const char *start, *after_headings, *end;
    const char *row_start, *row_end;
    const char *cell_start[2][2], *cell_separator; /* cell_start[is_heading][is_number] */
} report_markup;

static void write_terminal_text(FILE *file, const char *text) {
    evc_write_printable(file, text);
}

static const report_markup markups[] = {
    [EVC_REPORT_TEXT] = {.write_text = write_terminal_text,
                         .paragraph_start = "",
                         .paragraph_end = "\n"},
    [EVC_REPORT_LATEX] = {.write_text = evc_write_latex,
                          .paragraph_start = "{\\footnotesize\\noindent\\raggedright ",
                          .paragraph_end = "\\par}\n",
                          .start = "\n\\hline\n",
                          .after_headings = "\\hline\n",
                          .end = "\\hline\n\\end{tabular}\\par}\\medskip\n",
                          .row_start = "",
                          .row_end = " \\\\\n",
                          .cell_start = {{"", ""}, {"", ""}},
                          .cell_separator = " & "},
    [EVC_REPORT_HTML] = {
        .write_text = evc_write_html,
        .paragraph_start = "<p>",
        .paragraph_end = "</p>\n",
        .start = "<table>\n<thead>\n",
        .after_headings = "<tbody>\n",
        .end = "</table>\n",
        .row_start = "<tr>",
        .row_end = "\n",
        .cell_start = {{"<td>", "<td class=number>"}, {"<th>", "<th class=number>"}},
        .cell_separator = ""}};

void evc_write_report_paragraph(const char *text, evc_report_style style, FILE *file) {
    fputs(markups[style].paragraph_start, file);
    markups[style].write_text(file, text);
    fputs(markups[style].paragraph_end, file);
}

static bool is_empty_column(const evc_table *table, size_t column, size_t column_count) {
    for (size_t i = column; i < table->count; i += column_count) {
        if (*table->cells[i].text) {
            return false;
        }
    }
    return true;
}

static void write_latex_preamble(const evc_table *table, const char *alignments, FILE *file) {
    fputs("\\smallskip{\\footnotesize\\tabcolsep=3pt\\noindent\n\\begin{tabular}{", file);
    for (size_t column = 0; alignments[column]; column++) {
        if (!is_empty_column(table, column, strlen(alignments))) {
            fputc(alignments[column], file);
            fputs(alignments[column] == 'p' ? "{0.65\\linewidth}" : "", file);
        }
    }
    fputc('}', file);
}

/* Null `cells` selects the headings. */
static void write_row(const evc_table *table, const evc_cell *cells, const char *alignments,
                      const report_markup *markup, FILE *file) {
    const char *separator = markup->row_start;
    for (size_t column = 0; alignments[column]; column++) {
        if (!is_empty_column(table, column, strlen(alignments))) {
            fputs(separator, file);
            fputs(markup->cell_start[!cells][alignments[column] == 'r'], file);
            markup->write_text(file, cells ? cells[column].text : table->headings[column]);
            separator = markup->cell_separator;
        }
    }
    fputs(markup->row_end, file);
}

evc_status evc_finish_report_table(evc_table *table, const char *alignments, evc_report_style style,
                                   FILE *file) {
    const size_t column_count = strlen(alignments);
    if (!table->count || table->out_of_memory) {
        return evc_table_finish(table, EVC_TABLE_ALIGNED, nullptr);
    }
    if (style == EVC_REPORT_TEXT) {
        for (size_t i = 0; i < table->count; i++) {
            table->cells[i].number = alignments[i % column_count] == 'r';
        }
        fputc('\n', file);
        return evc_table_finish(table, EVC_TABLE_ALIGNED, file);
    }
    const report_markup *markup = &markups[style];
    if (style == EVC_REPORT_LATEX) {
        write_latex_preamble(table, alignments, file);
    }
    fputs(markup->start, file);
    write_row(table, nullptr, alignments, markup, file);
    fputs(markup->after_headings, file);
    for (size_t i = 0; i < table->count; i += column_count) {
        write_row(table, table->cells + i, alignments, markup, file);
    }
    fputs(markup->end, file);
    return evc_table_finish(table, EVC_TABLE_ALIGNED, nullptr);
}
