/* The resources of an invocation: its store, its output files and its cancellation flag. */
#include "cli/cli.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile int is_cancellable; /* the command polls `interrupted` */
static volatile int interrupted;
static char temporary_path[PATH_MAX]; /* removed if a signal terminates the program */

static void handle_signal(int number) {
    static time_t first_signal_time;
    if (!interrupted) {
        first_signal_time = time(nullptr);
    }
    __atomic_store_n(&interrupted, 1, __ATOMIC_RELAXED);
    /* A signal often comes twice at once: from the terminal, and from a launcher. */
    if (is_cancellable && (number != SIGINT || time(nullptr) - first_signal_time < 2)) {
        return;
    }
    unlink(temporary_path);
    _exit(130);
}

static void install_signal_handlers(void) {
    /* Without SA_RESTART, so that a signal also ends a blocked open, as of a FIFO. */
    const struct sigaction action = {.sa_handler = handle_signal};
    struct sigaction hangup;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, nullptr); /* unless under nohup */
    }
}

const volatile int *cli_enable_cancellation(void) {
    is_cancellable = 1;
    install_signal_handlers();
    return &interrupted;
}

bool cli_has_flag(const cli_invocation *invocation, const char *flag) {
    return evc_pairs_get(evc_settings_pairs(&invocation->explicit_flags), flag);
}

evc_status cli_open_game(cli_invocation *invocation, const char *name) {
    const evc_game *builtin_game;
    if (evc_game_find(name, &builtin_game) != EVC_OK) {
        invocation->library = name;
    }
    if (strncmp(name, "gym:", strlen("gym:")) != 0) {
        return evc_game_open(name, &invocation->game);
    }
    const cli_task_loader *loader = invocation->task_loader;
    if (!loader) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "%.200s is a Gymnasium environment, which needs 'python -m evocade'", name);
    }
    return loader->load(loader->context, name, &invocation->task);
}

evc_status cli_open_store(cli_invocation *invocation, evc_store_mode mode) {
    evc_store_close(invocation->store);
    return evc_store_open(invocation->db, mode, &invocation->store);
}

evc_status cli_open_run(cli_invocation *invocation, evc_store_mode mode, int64_t *run) {
    EVC_TRY(cli_open_store(invocation, mode));
    return evc_store_find(invocation->store, invocation->arguments[0], run);
}

evc_status cli_open_output(const cli_invocation *invocation, const char *path, evc_output *output) {
    const char *flag_paths[] = {
        invocation->db, invocation->library,
        evc_pairs_get(evc_settings_pairs(&invocation->explicit_flags), "config"),
        evc_pairs_get(evc_settings_pairs(&invocation->options), "level")};
    const size_t flag_path_count = sizeof flag_paths / sizeof *flag_paths;
    size_t count = (size_t)invocation->argument_count;
    const char **inputs = calloc(count + flag_path_count + 1, sizeof *inputs);
    if (!inputs) {
        return evc_out_of_memory();
    }
    memcpy(inputs, invocation->arguments, count * sizeof *inputs);
    for (size_t i = 0; i < flag_path_count; i++) {
        if (flag_paths[i]) {
            inputs[count++] = flag_paths[i];
        }
    }
    evc_status status = evc_output_open(path, inputs, output);
    free(inputs);
    EVC_TRY(status);
    if (strcmp(output->draft, output->path) != 0) {
        snprintf(temporary_path, sizeof temporary_path, "%s", output->draft);
    }
    install_signal_handlers();
    return EVC_OK;
}
