#include "base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const evc_embedded_file *evc_find_embedded_file(const evc_embedded_file *table, const char *name) {
    for (; table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return nullptr;
}

evc_status evc_decode_text(char *text, size_t size, const char *path, size_t max_size) {
    if (size > max_size) {
        return evc_fail(EVC_BAD_DATA, "%s is larger than the limit of %zu bytes", path, max_size);
    }
    if (memchr(text, '\0', size)) {
        return evc_fail(EVC_BAD_DATA, "%s is UTF-16 or binary; save it as UTF-8 text", path);
    }
    text[size] = '\0';
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) {
        memmove(text, text + 3, size - 2);
    }
    return EVC_OK;
}

static evc_status read_contents(FILE *file, const char *path, size_t max_size, char *text) {
    size_t size = fread(text, 1, max_size + 1, file);
    if (ferror(file)) {
        return evc_fail(EVC_BAD_DATA, "cannot read %s: %s", path, strerror(errno));
    }
    return evc_decode_text(text, size, path, max_size);
}

evc_status evc_read_text_file(const char *path, size_t max_size, char **text) {
    *text = nullptr;
    FILE *file = fopen(path, "rbe");
    if (!file && errno == EINTR) {
        return evc_fail(EVC_INTERRUPTED, "interrupted while opening %s", path);
    }
    if (!file) {
        return evc_fail(errno == ENOENT ? EVC_NOT_FOUND : EVC_SYSTEM, "cannot open %s: %s", path,
                        strerror(errno));
    }
    /* Pages that the file does not fill are never touched, so the limit costs nothing. */
    char *buffer = malloc(max_size + 1);
    evc_status status = buffer ? read_contents(file, path, max_size, buffer) : evc_out_of_memory();
    fclose(file);
    if (status == EVC_OK) {
        *text = buffer;
    } else {
        free(buffer);
    }
    return status;
}
