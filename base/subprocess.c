/* Streams are anonymous memory files. Unlike pipes, they cannot deadlock or raise SIGPIPE. */
#include "base/subprocess.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static evc_status fail_to_run(const char *program, int error_number) {
    return evc_fail(error_number == ENOENT ? EVC_NOT_FOUND : EVC_SYSTEM, "cannot run %s: %s",
                    program, strerror(error_number));
}

/* The file's offset is left at 0. */
static evc_status create_memory_file(const char *program, const char *contents, int *descriptor) {
    *descriptor = memfd_create("subprocess", MFD_CLOEXEC);
    if (*descriptor < 0) {
        return fail_to_run(program, errno);
    }
    for (size_t offset = 0, size = strlen(contents); offset < size;) {
        ssize_t written = pwrite(*descriptor, contents + offset, size - offset, (off_t)offset);
        if (written < 0) {
            evc_status status = fail_to_run(program, errno);
            close(*descriptor);
            return status;
        }
        offset += (size_t)written;
    }
    return EVC_OK;
}

static evc_status read_memory_file(int descriptor, char **bytes, size_t *size) {
    struct stat file_status;
    if (fstat(descriptor, &file_status) != 0) {
        return evc_fail(EVC_SYSTEM, "cannot read subprocess output: %s", strerror(errno));
    }
    *size = (size_t)file_status.st_size;
    *bytes = calloc(1, *size + 1);
    if (*bytes && pread(descriptor, *bytes, *size, 0) == (ssize_t)*size) {
        return EVC_OK;
    }
    free(*bytes);
    *bytes = nullptr;
    return evc_out_of_memory();
}

/* Returns 0 or an errno value. `descriptors` become standard input, output and error. */
static int spawn_process(const char *const *arguments, const int descriptors[3], pid_t *pid) {
    posix_spawn_file_actions_t actions;
    int error_number = posix_spawn_file_actions_init(&actions);
    if (error_number) {
        return error_number;
    }
    for (int i = 0; i < 3 && !error_number; i++) {
        error_number = posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
    }
    if (!error_number) {
        error_number =
            posix_spawnp(pid, arguments[0], &actions, nullptr, (char *const *)arguments, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error_number;
}

evc_status evc_start_subprocess(evc_subprocess_config config, evc_subprocess *process) {
    *process =
        (evc_subprocess){.program = config.arguments[0], .fail_on_stderr = config.fail_on_stderr};
    EVC_TRY(create_memory_file(process->program, "", &process->error_descriptor));
    const int descriptors[] = {config.input_descriptor, config.output_descriptor,
                               process->error_descriptor};
    pid_t pid = 0;
    int error_number = spawn_process(config.arguments, descriptors, &pid);
    if (error_number) {
        close(process->error_descriptor);
        return fail_to_run(process->program, error_number);
    }
    process->pid = pid;
    return EVC_OK;
}

/* Returns the first or last non-empty line of `text`, which it modifies; null if there is none. */
static const char *find_error_line(char *text, bool first) {
    char *remainder;
    const char *found = nullptr;
    for (char *line = strtok_r(text, "\r\n", &remainder); line;
         line = strtok_r(nullptr, "\r\n", &remainder)) {
        found = line;
        if (first) {
            break;
        }
    }
    return found;
}

static evc_status check_exit(const evc_subprocess *process, int wait_status, char *error_text) {
    const char *line = find_error_line(error_text, process->fail_on_stderr);
    if (line && (wait_status != 0 || process->fail_on_stderr)) {
        return evc_fail(EVC_SYSTEM, "%s failed: %s", process->program, line);
    }
    if (WIFSIGNALED(wait_status)) {
        return evc_fail(EVC_SYSTEM, "%s failed: terminated by signal %d", process->program,
                        WTERMSIG(wait_status));
    }
    if (wait_status != 0) {
        return evc_fail(EVC_SYSTEM, "%s failed: exit status %d", process->program,
                        WEXITSTATUS(wait_status));
    }
    return EVC_OK;
}

evc_status evc_wait_for_subprocess(evc_subprocess *process) {
    int wait_status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(process->pid, &wait_status, 0));
    process->pid = 0;
    char *error_text = nullptr;
    size_t error_size;
    evc_status status = read_memory_file(process->error_descriptor, &error_text, &error_size);
    close(process->error_descriptor);
    if (error_text) {
        status = check_exit(process, wait_status, error_text);
    }
    free(error_text);
    return status;
}

static evc_status run_and_read_output(evc_subprocess_config config, char **output,
                                      size_t *output_size) {
    evc_subprocess process;
    EVC_TRY(evc_start_subprocess(config, &process));
    EVC_TRY(evc_wait_for_subprocess(&process));
    return read_memory_file(config.output_descriptor, output, output_size);
}

evc_status evc_run_subprocess(const char *const *arguments, const char *input, char **output,
                              size_t *output_size) {
    *output = nullptr;
    *output_size = 0;
    evc_subprocess_config config = {.arguments = arguments};
    EVC_TRY(create_memory_file(arguments[0], input, &config.input_descriptor));
    evc_status status = create_memory_file(arguments[0], "", &config.output_descriptor);
    if (status == EVC_OK) {
        status = run_and_read_output(config, output, output_size);
        close(config.output_descriptor);
    }
    close(config.input_descriptor);
    return status;
}
