#include "cli/flags.h"

#include <string.h>

#define COMMAND(name) extern const cli_command cli_##name;
#include "commands.inc"
#undef COMMAND

const cli_command *const cli_commands[] = {
#define COMMAND(name) &cli_##name,
#include "commands.inc"
    nullptr};

evc_status cli_find_command(const char *name, const cli_command **command) {
    const char *names[sizeof cli_commands / sizeof(void *)] = {};
    for (int i = 0; cli_commands[i]; i++) {
        *command = cli_commands[i];
        names[i] = (*command)->name;
        if (strcmp(names[i], name) == 0) {
            return EVC_OK;
        }
    }
    (void)evc_fail_unknown("command", name, names);
    return EVC_BAD_ARGUMENT;
}

static const evc_option threads_flag[] = {
    {EVC_NUMBER(cli_invocation, threads, nullptr, 1, EVC_MAX_THREADS,
                "threads to use; by default, the cores allowed to the process")},
    {}};
static const evc_option set_flag[] = {
    {.name = "set", .type = EVC_TEXT, .help = "KEY=VALUE: a game option; may be repeated"}, {}};
static const evc_option game_flag[] = {
    {.name = "game",
     .type = EVC_TEXT,
     .offset = offsetof(cli_invocation, library),
     .help = "GAME: the shared library of a plug-in game or, with python -m evocade, gym:ID"},
    {}};
static const evc_option common_flags[] = {
    {EVC_FIELD(cli_invocation, db, "evocade.db", "PATH: the database")},
    {EVC_FIELD(cli_invocation, json, nullptr, "print the result as JSON")},
    {EVC_FIELD(cli_invocation, help, nullptr, "describe the command")},
    {}};

static void add_flags(cli_flags *flags, const cli_command *command, const evc_option *table,
                      cli_flag prototype) {
    for (; table && table->name && flags->count < CLI_MAX_FLAGS; table++) {
        if (prototype.destination != CLI_TO_FLAGS && evc_option_find(command->flags, table->name)) {
            continue;
        }
        cli_flag *flag = &flags->rows[flags->count++];
        *flag = prototype;
        flag->option = table;
        snprintf(flag->name, sizeof flag->name, "--%s", table->name);
        for (char *letter = flag->name; *letter; letter++) {
            if (*letter == '_') {
                *letter = '-';
            }
        }
    }
}

void cli_list_flags(const cli_command *command, cli_flags *flags) {
    const cli_flag to_invocation = {.destination = CLI_TO_INVOCATION};
    unsigned shared_flags = command->shared_flags;
    flags->count = 0;
    add_flags(flags, command, command->flags, (cli_flag){.destination = CLI_TO_FLAGS});
    if (shared_flags & CLI_SET) {
        add_flags(flags, command, set_flag, (cli_flag){.destination = CLI_TO_OPTIONS});
    }
    if (shared_flags & CLI_GAME) {
        add_flags(flags, command, game_flag, to_invocation);
    }
    if (shared_flags & CLI_THREADS) {
        add_flags(flags, command, threads_flag, to_invocation);
    }
    cli_flag setting = {.destination = CLI_TO_SETTINGS, .group = "Limits"};
    if (shared_flags & CLI_LIMITS) {
        add_flags(flags, command, evc_limit_options, setting);
    }
    if (shared_flags & CLI_TRAINING) {
        setting.group = "Training";
        add_flags(flags, command, evc_train_options, setting);
        for (int i = 0; evc_learner_at(i); i++) {
            setting.method = evc_learner_at(i);
            setting.group = setting.method->name;
            add_flags(flags, command, setting.method->options, setting);
        }
    }
    add_flags(flags, command, common_flags,
              (cli_flag){.destination = CLI_TO_INVOCATION, .group = "Every command"});
}
