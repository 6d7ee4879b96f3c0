/* The commands' tables as --help, as the man page, and as docs/commands.md. */
#pragma once

#include "cli/cli.h"

typedef enum cli_format { CLI_TEXT, CLI_MAN, CLI_MARKDOWN } cli_format;

/* The list of commands. */
void cli_write_overview(FILE *out);

/* Prints one command's help or, for NULL, the program's. Under --json it is the result's "help". */
evc_status cli_print_help(cli_invocation *invocation, const cli_command *command,
                          cli_format format);
