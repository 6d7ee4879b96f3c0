#include <evocade/status.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 };

static thread_local char message[MESSAGE_SIZE];

const char *evc_error(void) {
    return message;
}

#undef evc_fail
evc_status evc_fail(evc_status status, const char *format, ...) {
    char formatted[MESSAGE_SIZE]; /* an argument may be the current message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    memcpy(message, formatted, strlen(formatted) + 1);
    return status;
}

const char *evc_version(void) {
    return EVC_VERSION;
}
