#include "base/array.h"
#include "experiments/formats/strings.h"

#include <evocade/table.h>

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static constexpr int MAX_COLUMNS = 64;
static constexpr int ESCAPE_WIDTH = sizeof "\\xNN" - 1;

static bool is_printable_ascii(const char *text) {
    while (*text >= ' ' && *text <= '~') {
        text++;
    }
    return !*text;
}

/* Writes one byte of a text. `is_printable` is false for control characters and invalid UTF-8. */
typedef void byte_encoder(FILE *file, char byte, bool is_printable);

/* Passes each byte to `encode`, unless `file` is null. Returns the width in terminal columns that
 * the text has with its unprintable bytes escaped. */
static int encode_text(FILE *file, const char *text, byte_encoder *encode) {
    size_t remaining_bytes = strlen(text);
    if (is_printable_ascii(text)) {
        for (; file && *text; text++) {
            encode(file, *text, true);
        }
        return (int)remaining_bytes;
    }
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    locale_t previous_locale = uselocale(utf8);
    int total_width = 0;
    while (remaining_bytes) {
        wchar_t character;
        size_t size = mbrtowc(&character, text, remaining_bytes, &(mbstate_t){});
        const int width = size <= remaining_bytes ? wcwidth(character) : -1;
        if (width < 0) {
            size = 1;
        }
        total_width += width < 0 ? ESCAPE_WIDTH : width;
        for (size_t i = 0; file && i < size; i++) {
            encode(file, text[i], width >= 0);
        }
        text += size;
        remaining_bytes -= size;
    }
    uselocale(previous_locale);
    if (utf8) {
        freelocale(utf8);
    }
    return total_width;
}

static void encode_terminal_byte(FILE *file, char byte, bool is_printable) {
    if (is_printable) {
        fputc(byte, file);
    } else {
        fprintf(file, "\\x%02x", (unsigned char)byte);
    }
}

int evc_write_printable(FILE *file, const char *text) {
    return encode_text(file, text, encode_terminal_byte);
}

static void encode_csv_byte(FILE *file, char byte, bool is_printable) {
    if (byte == '"') {
        fputc('"', file);
    }
    encode_terminal_byte(file, byte, is_printable || byte == '\t' || byte == '\n');
}

void evc_write_csv_text(FILE *file, const char *text) {
    const char *quote = strpbrk(text, "\",;\t\r\n") ? "\"" : "";
    const bool is_formula = *text && strchr("=+-@\t\r", *text);
    fprintf(file, "%s%s", quote, is_formula ? "'" : "");
    encode_text(file, text, encode_csv_byte);
    fputs(quote, file);
}

/* Inside single quotes. Not every sh has $'...', and $(...) would drop a newline. */
static void encode_shell_byte(FILE *file, char byte, bool is_printable) {
    if (byte == '\'') {
        fputs("'\\''", file);
    } else if (is_printable || byte == '\n') {
        fputc(byte, file);
    } else {
        fprintf(file, "'\"$(printf '\\%03o')\"'", (unsigned char)byte);
    }
}

void evc_write_shell_word(FILE *file, const char *text) {
    static const char safe_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
        "_-+=.,/:";
    const char *quote = !*text || text[strspn(text, safe_characters)] ? "'" : "";
    fputs(quote, file);
    encode_text(file, text, encode_shell_byte);
    fputs(quote, file);
}

static void add_cell(evc_table *table, evc_cell cell) {
    if (cell.text && evc_reserve_items((void *)&table->cells, &table->capacity, table->count + 1,
                                       sizeof cell) == EVC_OK) {
        table->cells[table->count++] = cell;
    } else {
        free(cell.text);
        table->out_of_memory = true;
    }
}

void evc_table_text(evc_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = evc_format_in_c_locale(format, arguments);
    va_end(arguments);
    add_cell(table, (evc_cell){.text = text});
}

void evc_table_number(evc_table *table, double number, int decimals) {
    if (isnan(number)) {
        evc_table_text(table, "%s", "");
    } else {
        evc_table_text(table, "%.*f", decimals, number);
    }
    if (!table->out_of_memory) {
        table->cells[table->count - 1].number = true;
    }
}

typedef struct table_layout {
    int column_count;
    int widths[MAX_COLUMNS]; /* 0 for an omitted column */
    bool is_right_aligned[MAX_COLUMNS];
} table_layout;

static table_layout compute_layout(const evc_table *table) {
    table_layout layout = {};
    while (layout.column_count < MAX_COLUMNS && table->headings[layout.column_count]) {
        layout.column_count++;
    }
    for (int column = 0; column < layout.column_count; column++) {
        int max_width = 0;
        int heading_width = evc_write_printable(nullptr, table->headings[column]);
        for (size_t i = (size_t)column; i < table->count; i += (size_t)layout.column_count) {
            int width = evc_write_printable(nullptr, table->cells[i].text);
            if (width > max_width) {
                max_width = width;
            }
            layout.is_right_aligned[column] |= table->cells[i].number;
        }
        layout.widths[column] = max_width && heading_width > max_width ? heading_width : max_width;
    }
    return layout;
}

/* Spaces are deferred until more text follows, so that lines have no trailing whitespace. */
static void write_aligned_row(const table_layout *layout, const evc_cell *row, FILE *file) {
    for (int column = 0, pending_spaces = 0; column < layout->column_count; column++) {
        if (!layout->widths[column]) {
            continue;
        }
        const char *text = row[column].text;
        int padding = layout->widths[column] - evc_write_printable(nullptr, text);
        if (layout->is_right_aligned[column]) {
            pending_spaces += padding;
        }
        if (*text) {
            fprintf(file, "%*s", pending_spaces, "");
            pending_spaces = 0;
        }
        evc_write_printable(file, text);
        pending_spaces += 2 + (layout->is_right_aligned[column] ? 0 : padding);
    }
}

static void write_csv_row(const table_layout *layout, const evc_cell *row, FILE *file) {
    for (int column = 0; column < layout->column_count; column++) {
        if (column) {
            fputc(',', file);
        }
        if (row[column].number) {
            fputs(row[column].text, file);
        } else {
            evc_write_csv_text(file, row[column].text);
        }
    }
}

static void write_markdown_row(const table_layout *layout, const evc_cell *row, FILE *file) {
    fputc('|', file);
    for (int column = 0; column < layout->column_count; column++) {
        fputc(' ', file);
        for (const char *next = row[column].text; *next; next++) {
            if (*next == '|') {
                fputc('\\', file);
            }
            fputc(*next, file);
        }
        fputs(" |", file);
    }
}

typedef void row_writer(const table_layout *layout, const evc_cell *row, FILE *file);

static void write_rows(const evc_table *table, evc_table_style style, FILE *file) {
    static row_writer *const writers[] = {[EVC_TABLE_ALIGNED] = write_aligned_row,
                                          [EVC_TABLE_CSV] = write_csv_row,
                                          [EVC_TABLE_MARKDOWN] = write_markdown_row};
    table_layout layout = compute_layout(table);
    evc_cell headings[MAX_COLUMNS];
    for (int i = 0; i < layout.column_count; i++) {
        headings[i] = (evc_cell){.text = (char *)table->headings[i]};
    }
    writers[style](&layout, headings, file);
    for (int i = 0; style == EVC_TABLE_MARKDOWN && i < layout.column_count; i++) {
        fprintf(file, "%s---%s|", i ? "" : "\n|", layout.is_right_aligned[i] ? ":" : "");
    }
    fputc('\n', file);
    for (size_t i = 0; layout.column_count && i + layout.column_count <= table->count;
         i += layout.column_count) {
        writers[style](&layout, table->cells + i, file);
        fputc('\n', file);
    }
}

evc_status evc_table_finish(evc_table *table, evc_table_style style, FILE *file) {
    bool is_complete = !table->out_of_memory;
    if (is_complete && file) {
        write_rows(table, style, file);
    }
    for (size_t i = 0; i < table->count; i++) {
        free(table->cells[i].text);
    }
    free(table->cells);
    *table = (evc_table){.headings = table->headings};
    return is_complete ? EVC_OK : evc_out_of_memory();
}
