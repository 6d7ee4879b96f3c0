/* The program as a function, which the executable and `python -m evocade` call. */
#pragma once

#include <evocade/status.h>

struct evc_task;

/* Creates the external tasks that a command line names. They must outlive the program's call. */
typedef struct cli_task_loader {
    evc_status (*load)(void *context, const char *name, struct evc_task **task);
    void *context;
} cli_task_loader;

/* Runs a null-terminated command line, which it may reorder, and returns the exit status. It
 * installs signal handlers. `task_loader` may be null. */
int cli_run_program(int count, const char **words, const cli_task_loader *task_loader);
