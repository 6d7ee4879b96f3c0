/* Atomic file output: writes go to a temporary file, which is renamed on success.
 *
 *     evc_output output;
 *     EVC_TRY(evc_output_open(path, inputs, &output));
 *     return evc_output_close(&output, write_to(output.file)); */
#ifndef EVOCADE_OUTPUT_H
#define EVOCADE_OUTPUT_H

#include <evocade/status.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_output {
    FILE *file;
    /* The temporary path of `file`, for a writer that opens it itself. It has `path`'s extension.
     */
    char *draft;
    char *path; /* the destination */
} evc_output;

/* Refuses to replace an SQLite database or any of `inputs`, a NULL-terminated list of paths or
 * NULL. A pipe or device is written directly. */
evc_status evc_output_open(const char *path, const char *const *inputs, evc_output *output);

/* Renames the temporary file to `path` if `status` is EVC_OK and all writes succeeded; otherwise
 * deletes it. Returns the first failure. */
evc_status evc_output_close(evc_output *output, evc_status status);

/* Finds the extension of `path` in a NULL-terminated list such as {"png", "svg", NULL}. */
evc_status evc_output_format(const char *path, const char *const *extensions, int *index);

#ifdef __cplusplus
}
#endif
#endif
