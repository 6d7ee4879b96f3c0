#pragma once

#include <evocade/status.h>

#include <stddef.h>

/* Runs `script` in gnuplot, with no shell and no start-up file. `*output` is gnuplot's standard
 * output, followed by a NUL that `*output_size` excludes; the caller frees it. */
evc_status evc_run_gnuplot(const char *script, char **output, size_t *output_size);
