/* Paragraphs and tables as text, LaTeX or HTML. */
#pragma once

#include <evocade/comparison.h>
#include <evocade/table.h>

void evc_write_report_paragraph(const char *text, evc_report_style style, FILE *file);

/* Writes the table without its empty columns, or nothing if it has no rows, and frees its cells.
 * `alignments` has one letter per column: 'l', 'r', or 'p' for long text that may wrap. */
evc_status evc_finish_report_table(evc_table *table, const char *alignments, evc_report_style style,
                                   FILE *file);
