/* The `evocade` program: dispatches to a command, and maps its status to an exit code. */
#include "cli/flags.h"
#include "cli/manual.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void ignore_signal(int) {
}

static void prepare_process(void) {
    /* Otherwise a file that we open could get a standard stream's descriptor, and its output. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
    /* A closed pipe or a file-size limit must fail the write without terminating a run. Unlike
     * SIG_IGN, a handler is not inherited by subprocesses. */
    const struct sigaction action = {.sa_handler = ignore_signal};
    sigaction(SIGPIPE, &action, nullptr);
    sigaction(SIGXFSZ, &action, nullptr);
}

static bool has_word(int count, const char **words, const char *word) {
    for (int i = 1; i < count; i++) {
        if (strcmp(words[i], word) == 0) {
            return true;
        }
    }
    return false;
}

/* Removes the command's name from `words`. Flags may precede it. */
static const char *extract_command_name(int *count, const char **words) {
    int index = 1;
    while (index < *count && words[index][0] == '-') {
        index +=
            strcmp(words[index], "--db") == 0 || strcmp(words[index], "--threads") == 0 ? 2 : 1;
    }
    if (index >= *count) {
        return nullptr;
    }
    const char *name = words[index];
    memmove(words + index, words + index + 1, (size_t)(*count - index) * sizeof *words);
    (*count)--;
    return name;
}

static evc_status run_without_command(int count, const char **words, cli_invocation *invocation) {
    if (has_word(count, words, "--version")) {
        json_object_set_new(invocation->result, "version", json_string(evc_version()));
        cli_print(invocation, "evocade %s", evc_version());
        return EVC_OK;
    }
    if (has_word(count, words, "--help") || has_word(count, words, "-h")) {
        return cli_print_help(invocation, nullptr, CLI_TEXT);
    }
    cli_write_overview(stderr);
    return evc_fail(EVC_BAD_ARGUMENT, "no command was given");
}

static evc_status dispatch_command(int count, const char **words, cli_invocation *invocation) {
    const char *name = extract_command_name(&count, words);
    const cli_command *command;
    invocation->json = has_word(count, words, "--json"); /* even if parsing stops before it */
    if (!name) {
        return run_without_command(count, words, invocation);
    }
    EVC_TRY(cli_find_command(name, &command));
    EVC_TRY(cli_parse_arguments(command, count, words, invocation));
    if (invocation->help) {
        return cli_print_help(invocation, command, CLI_TEXT);
    }
    if (command->shared_flags & CLI_THREADS) {
        EVC_TRY(evc_pool_create(invocation->threads, &invocation->pool));
    }
    if (invocation->library) {
        EVC_TRY(cli_open_game(invocation, invocation->library));
    }
    return command->run(invocation);
}

/* A closed pipe, as with `head`, is not reported. */
static evc_status flush_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return EVC_OK;
    }
    if (errno != EPIPE) {
        cli_log("evocade: cannot write the output: %s", strerror(errno));
    }
    return EVC_SYSTEM;
}

static void report_database_wait(const char *path) {
    cli_log("waiting for another program to unlock %s", path);
}

int cli_run_program(int count, const char **words, const cli_task_loader *task_loader) {
    prepare_process();
    evc_store_set_wait_callback(report_database_wait);
    cli_invocation invocation = {.result = json_object(), .task_loader = task_loader};
    evc_status status = dispatch_command(count, words, &invocation);
    cli_clear_status();
    if (status != EVC_OK) {
        cli_log("evocade: %s", evc_error());
        json_object_set_new(invocation.result, "error", cli_encode_text(evc_error()));
    }
    if (invocation.json) {
        json_dumpf(invocation.result, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    evc_status flush_status = flush_output();
    cli_free_invocation(&invocation);
    switch (status == EVC_OK ? flush_status : status) {
    case EVC_OK:
        return 0;
    case EVC_BAD_ARGUMENT:
        return 2;
    case EVC_INTERRUPTED:
        return 130;
    default:
        return 1;
    }
}
