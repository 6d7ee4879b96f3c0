/* Fuzzes a text format from an empty corpus, by splicing the input into a valid sample. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Input bytes 0 and 1 are the offset in `sample`, byte 2 is the number of bytes to delete there,
 * and the remaining bytes are inserted. */
static inline void parse_mutated_sample(const char *sample, const uint8_t *data, size_t size,
                                        void (*parse_text)(const char *text)) {
    if (size < 3) {
        return;
    }
    size_t length = strlen(sample), offset = (size_t)(data[0] << 8 | data[1]) % (length + 1);
    size_t suffix_offset = offset + data[2] < length ? offset + data[2] : length;
    char *text, *inserted = strndup((const char *)data + 3, size - 3);
    if (asprintf(&text, "%.*s%s%s", (int)offset, sample, inserted, sample + suffix_offset) < 0) {
        abort();
    }
    parse_text(text);
    free(inserted);
    free(text);
}
