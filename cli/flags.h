/* The commands, and the flags that each takes. */
#pragma once

#include "cli/cli.h"

/* NULL-terminated. */
extern const cli_command *const cli_commands[];
evc_status cli_find_command(const char *name, const cli_command **command);

/* Where a flag's value is stored. */
typedef enum cli_destination {
    CLI_TO_FLAGS,
    CLI_TO_INVOCATION,
    CLI_TO_OPTIONS,
    CLI_TO_SETTINGS
} cli_destination;

enum { CLI_MAX_FLAGS = 255, CLI_FLAG_NAME_SIZE = 48 };

typedef struct cli_flag {
    char name[CLI_FLAG_NAME_SIZE]; /* with its leading dashes */
    const evc_option *option;
    cli_destination destination;
    const char *group;             /* its heading in the help, or NULL for the command's own */
    const evc_method_info *method; /* the method that owns the option, or null */
} cli_flag;

/* A name appears once for each method that has the option. */
typedef struct cli_flags {
    cli_flag rows[CLI_MAX_FLAGS];
    int count;
} cli_flags;

void cli_list_flags(const cli_command *command, cli_flags *flags);

/* Fills `invocation` from a command line; words[0] is ignored. The caller frees the invocation,
 * after a failure too. */
evc_status cli_parse_arguments(const cli_command *command, int count, const char **words,
                               cli_invocation *invocation);
void cli_free_invocation(cli_invocation *invocation);
