#include "experiments/formats/escape.h"

#include <evocade/table.h>
#include <stdint.h>

#include <stdlib.h>

/* Writes the escaped form of bytes[0]. It may read bytes[1], which is NUL at the end of the text.
 */
typedef void byte_writer(FILE *out, const char *bytes, const void *context);

static void write_escaped(FILE *out, const char *text, byte_writer *write_byte,
                          const void *context) {
    char *printable = nullptr;
    size_t size;
    FILE *stream = open_memstream(&printable, &size);
    if (stream) {
        evc_write_printable(stream, text);
    }
    const char *next = stream && fclose(stream) == 0 ? printable : "(out of memory)";
    for (; *next; next++) {
        write_byte(out, next, context);
    }
    free(printable);
}

/* The escape sequence of each byte, or null if it needs none. */
typedef const char *const replacement_table[256];

static void write_replacement(FILE *out, const char *bytes, const void *table) {
    const char *replacement = ((const char *const *)table)[(unsigned char)*bytes];
    if (replacement) {
        fputs(replacement, out);
    } else {
        fputc(*bytes, out);
    }
}

void evc_write_html(FILE *out, const char *text) {
    static replacement_table table = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;"};
    write_escaped(out, text, write_replacement, table);
}

void evc_write_latex(FILE *out, const char *text) {
    /* Braces prevent ligatures of '-' and ',', and stop the previous row's \\ from parsing '[' or
     * '*' as its argument. */
    static replacement_table table = {['\\'] = "\\textbackslash{}",
                                      ['{'] = "\\{",
                                      ['}'] = "\\}",
                                      ['$'] = "\\$",
                                      ['&'] = "\\&",
                                      ['#'] = "\\#",
                                      ['%'] = "\\%",
                                      ['_'] = "\\_",
                                      ['^'] = "\\textasciicircum{}",
                                      ['~'] = "\\textasciitilde{}",
                                      ['<'] = "\\textless{}",
                                      ['>'] = "\\textgreater{}",
                                      ['|'] = "\\textbar{}",
                                      ['`'] = "\\textasciigrave{}",
                                      ['\''] = "\\textquotesingle{}",
                                      ['"'] = "\\texttt{\\char34}",
                                      ['-'] = "-{}",
                                      [','] = ",{}",
                                      ['['] = "{[}",
                                      ['*'] = "{*}"};
    write_escaped(out, text, write_replacement, table);
}

static void write_octal(FILE *out, const char *bytes, const void *for_svg) {
    char text[sizeof "&#x26;"] = {*bytes};
    /* gnuplot does not escape "&#x", or "]]>" (invalid in XML), in SVG output. */
    if (*(const bool *)for_svg && (*bytes == '>' || (*bytes == '&' && bytes[1] == '#'))) {
        snprintf(text, sizeof text, "&#x%02X;", *bytes & 0xFF);
    }
    for (const char *next = text; *next; next++) {
        fprintf(out, "\\%03o", (unsigned char)*next);
    }
}

void evc_write_gnuplot(FILE *out, const char *text, bool for_svg) {
    fputc('"', out);
    write_escaped(out, text, write_octal, &for_svg);
    fputc('"', out);
}

void evc_write_base64(FILE *out, const void *data, size_t size) {
    const unsigned char *bytes = data;
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t offset = 0; offset < size; offset += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8 | (offset + i < size ? bytes[offset + i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            putc_unlocked(offset + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
        }
    }
}
