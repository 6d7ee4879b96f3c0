/* Files: those compiled in from data/, and those read whole from the disk. */
#pragma once

#include <evocade/status.h>

#include <stddef.h>

/* A row of a table made by the CMake function evocade_embed(). A table ends with a row of zeros. */
typedef struct evc_embedded_file {
    const char *name; /* the path under its folder, with no extension */
    const char *text; /* followed by a NUL */
    size_t size;
} evc_embedded_file;

/* NULL if the table has no such file. */
const evc_embedded_file *evc_find_embedded_file(const evc_embedded_file *table, const char *name);

/* Reads a text file of at most `limit` bytes, less any UTF-8 byte-order mark. The caller frees it.
 * A message names the path. */
evc_status evc_read_text_file(const char *path, size_t limit, char **text);
