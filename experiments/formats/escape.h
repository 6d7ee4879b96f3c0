/* Escaping of user text for other languages. Non-printable bytes are first replaced as in
 * evc_write_printable. */
#pragma once

#include <stdio.h>

/* Safe in element content and in single- or double-quoted attributes. */
void evc_write_html(FILE *out, const char *text);
/* The output needs no LaTeX package. */
void evc_write_latex(FILE *out, const char *text);
/* Writes a quoted string with every byte in octal, the only form in which gnuplot substitutes no
 * commands or macros. */
void evc_write_gnuplot(FILE *out, const char *text, bool for_svg);
/* Encodes any bytes exactly. */
void evc_write_base64(FILE *out, const void *data, size_t size);
