/* Runs another program, found on the PATH, without a shell. Its standard error is captured for the
 * failure message. */
#pragma once

#include <evocade/status.h>

#include <stddef.h>
#include <sys/types.h>

typedef struct evc_subprocess_config {
    const char *const *arguments; /* null-terminated; the first names the program */
    /* The child's standard input and output. The caller still owns them. */
    int input_descriptor, output_descriptor;
    /* For a program that writes only errors to standard error: any text there is a failure, even
     * with exit status 0, and its first line is reported. By default the last line is reported. */
    bool fail_on_stderr;
} evc_subprocess_config;

typedef struct evc_subprocess {
    pid_t pid; /* 0 unless the process has started and has not been waited for */
    const char *program;
    int error_descriptor;
    bool fail_on_stderr;
} evc_subprocess;

/* Fails with EVC_NOT_FOUND if the program is not on the PATH. After success, the caller must call
 * evc_wait_for_subprocess, and the string `config.arguments[0]` must remain valid until then. */
evc_status evc_start_subprocess(evc_subprocess_config config, evc_subprocess *process);
/* Waits for the process to exit, and releases it. Fails with EVC_SYSTEM if the process failed. */
evc_status evc_wait_for_subprocess(evc_subprocess *process);

/* Runs a program to completion with the string `input` as its standard input. On success `*output`
 * is its standard output, followed by a NUL that `*output_size` excludes; the caller frees it. */
evc_status evc_run_subprocess(const char *const *arguments, const char *input, char **output,
                              size_t *output_size);
