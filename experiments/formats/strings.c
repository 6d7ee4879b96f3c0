#include "experiments/formats/strings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

evc_span evc_read_list_item(const char **cursor, const char *separators) {
    const evc_span item = {.start = *cursor, .length = strcspn(*cursor, separators)};
    *cursor = item.start[item.length] ? item.start + item.length + 1 : nullptr;
    return item;
}

const char *evc_span_to_string(evc_span span, char buffer[EVC_VALUE_SIZE]) {
    snprintf(buffer, EVC_VALUE_SIZE, "%.*s", (int)span.length, span.start);
    return buffer;
}

char *evc_format_in_c_locale(const char *format, va_list arguments) {
    char *text;
    locale_t previous_locale = evc_enter_c_locale();
    const int length = vasprintf(&text, format, arguments);
    evc_restore_locale(previous_locale);
    return length < 0 ? nullptr : text;
}

evc_status evc_format_text(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted = evc_format_in_c_locale(format, arguments);
    va_end(arguments);
    free(*text);
    *text = formatted;
    return formatted ? EVC_OK : evc_out_of_memory();
}
