#include "cli/flags.h"
#include "cli/manual.h"

typedef struct command_flags {
    int32_t format;
} command_flags;

static const char *const formats[] = {
    [CLI_TEXT] = "text", [CLI_MAN] = "man", [CLI_MARKDOWN] = "markdown", nullptr};

static const evc_option flag_table[] = {
    {EVC_ONE_OF(command_flags, format, "text", formats, "output format")}, {}};

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    const cli_command *command = nullptr;
    if (invocation->argument_count) {
        EVC_TRY(cli_find_command(invocation->arguments[0], &command));
    }
    return cli_print_help(invocation, command, (cli_format)flags->format);
}

const cli_command cli_help = {
    .name = "help",
    .arguments = "[COMMAND]",
    .max_arguments = 1,
    .summary = "describe the program, or one command",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .run = run_command,
};
