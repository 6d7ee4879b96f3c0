/* Tables for terminals, CSV and Markdown, and escaping of user text. */
#ifndef EVOCADE_TABLE_H
#define EVOCADE_TABLE_H

#include <evocade/status.h>

#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes `text` with control characters and invalid UTF-8 bytes as \xNN. Returns its width in
 * terminal columns. If `file` is NULL, it only measures. */
int evc_write_printable(FILE *file, const char *text);

/* Writes one CSV field. Text that a spreadsheet would run as a formula gets a leading '. */
void evc_write_csv_text(FILE *file, const char *text);

/* Writes `text` so that a POSIX shell reads it as one word. */
void evc_write_shell_word(FILE *file, const char *text);

typedef struct evc_cell {
    char *text;
    bool number;
} evc_cell;

/* Initialise with {.headings = ...}, and add cells in row-major order. */
typedef struct evc_table {
    const char *const *headings; /* NULL-terminated */
    evc_cell *cells;
    size_t count, capacity;
    bool out_of_memory;
} evc_table;

void evc_table_text(evc_table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* NaN leaves the cell empty. */
void evc_table_number(evc_table *table, double number, int decimals);

typedef enum evc_table_style {
    EVC_TABLE_ALIGNED,
    EVC_TABLE_CSV,
    EVC_TABLE_MARKDOWN
} evc_table_style;

/* Writes the table, unless `file` is NULL, and frees its cells. The aligned style omits empty
 * columns. */
evc_status evc_table_finish(evc_table *table, evc_table_style style, FILE *file);

#ifdef __cplusplus
}
#endif
#endif
