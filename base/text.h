/* Locale-independent parsing and formatting of names, key=value pairs and numbers. */
#pragma once

#include <evocade/status.h>

#include <locale.h>
#include <stddef.h>

/* A view of a substring, not NUL-terminated. */
typedef struct evc_span {
    const char *start;
    size_t length;
} evc_span;

evc_span evc_make_span(const char *text);
evc_span evc_trim_span(evc_span span);
/* Replaces U+00A0, which text copied from a web page often contains, in place. */
void evc_replace_no_break_spaces(char *text);

/* Case-insensitive comparison in which '-' equals '_'. */
bool evc_is_same_name(evc_span text, const char *name);

/* Splits "key = value" at the first '='. Returns false if there is no '=' or the key is empty. */
bool evc_split_pair(const char *pair, evc_span *key, const char **value);

/* The key of "key=value" without surrounding spaces; the whole text if it has no '='. */
evc_span evc_get_pair_key(const char *pair);
/* The text after the first '=', or "" if there is none. */
const char *evc_get_pair_value(const char *pair);

/* Between these two calls, printf and strtod use '.' as the decimal separator on this thread. */
static inline locale_t evc_enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
}
static inline void evc_restore_locale(locale_t previous) {
    freelocale(uselocale(previous));
}

/* Parses all of `text` as a decimal number. '_' is allowed between digits, and k, M, G, T or P
 * after them. */
bool evc_parse_number(evc_span text, double *number);

/* Writes the shortest text that parses back to the same double or, if `is_float`, the same float.
 */
void evc_format_number(double number, bool is_float, char *buffer, size_t size);

/* Writes a null-terminated list as "a, b, c", truncated to `size` bytes. */
void evc_join_names(const char *const *names, char *buffer, size_t size);

/* Frees `*field` and replaces it with a copy of `text`, or of "" if `text` is null. */
evc_status evc_set_text(char **field, const char *text);
