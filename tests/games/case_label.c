#include "tests/games/case_label.h"

#include <stdarg.h>
#include <stdio.h>

static char label[256];

void label_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label, sizeof label, format, arguments);
    va_end(arguments);
}

void clear_case_label(void) {
    label[0] = '\0';
}

int report_case_label(void **) {
    if (label[0]) {
        fprintf(stderr, "failing case: %s\n", label);
    }
    clear_case_label();
    return 0;
}
