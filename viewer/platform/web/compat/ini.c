#include "base/text.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

constexpr int LINE_CAPACITY = 200;

int ini_parse_stream(char *(*read_line)(char *buffer, int capacity, void *stream), void *stream,
                     int (*handle_entry)(void *user, const char *section, const char *key,
                                         const char *value),
                     void *user) {
    char line[LINE_CAPACITY];
    char section[LINE_CAPACITY] = "";
    for (int line_number = 1; read_line(line, LINE_CAPACITY, stream); line_number++) {
        const size_t length = strlen(line);
        if (!length) {
            continue;
        }
        if (!strchr(*line == '[' ? "]" : "=:", line[length - 1])) {
            return line_number;
        }
        line[evc_trim_span((evc_span){.start = line, .length = length - 1}).length] = '\0';
        if (*line == '[') {
            snprintf(section, sizeof section, "%s", line + 1);
        } else if (!handle_entry(user, section, line, "")) {
            return line_number;
        }
    }
    return 0;
}
