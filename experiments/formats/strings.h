/* Splitting lists and formatting strings. */
#pragma once

#include "base/text.h"

#include <evocade/options.h>

#include <stdarg.h>

/* Reads the item at `*cursor`, up to any of `separators`, and advances past it. `*cursor` becomes
 * null after the last item. An empty list has one empty item. */
evc_span evc_read_list_item(const char **cursor, const char *separators);

/* Copies `span` into `buffer`, truncating it to fit, and returns `buffer`. */
const char *evc_span_to_string(evc_span span, char buffer[EVC_VALUE_SIZE]);

/* asprintf in the C locale. Frees `*text`, which may be one of the arguments. */
[[gnu::format(printf, 2, 3)]] evc_status evc_format_text(char **text, const char *format, ...);

/* vasprintf in the C locale. Returns null when out of memory. */
[[gnu::format(printf, 1, 0)]] char *evc_format_in_c_locale(const char *format, va_list arguments);
