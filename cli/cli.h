/* The interface of a command. Each is one file, commands/NAME.c, that defines `cli_command
 * cli_NAME`. Parsing, --help, the man page and docs/commands.md are derived from its flag table. */
#pragma once

#include "cli/main.h"

#include <evocade/experiments.h>

#include <jansson.h>

/* Flags that several commands take. All take --db, --json and --help. */
enum {
    CLI_THREADS = 1,  /* --threads */
    CLI_SET = 2,      /* --set KEY=VALUE, repeatable */
    CLI_GAME = 4,     /* --game, for a stored run of a plug-in game or an external task */
    CLI_LIMITS = 8,   /* --generations, --steps, --seconds */
    CLI_TRAINING = 16 /* every training setting and every method's options */
};

enum { CLI_UNLIMITED_ARGUMENTS = 1 << 20 };

/* The parsed command line and its resources, all freed when the command returns. */
typedef struct cli_invocation {
    const char *const *arguments; /* NULL-terminated */
    int argument_count;
    void *flags; /* the command's own struct, filled from its table */
    const char *db;
    bool json, help;
    int32_t threads; /* 0 means all */
    const char *library;
    const evc_game *game;               /* loaded from --game, or NULL */
    struct evc_task *task;              /* instead of `game`, if --game is gym:ID */
    const cli_task_loader *task_loader; /* may be NULL */
    evc_pool *pool;                     /* sized by --threads */
    evc_settings options;               /* from --set */
    evc_settings settings;              /* from CLI_LIMITS and CLI_TRAINING; not yet validated */
    evc_settings explicit_flags;        /* every flag on the command line */
    /* Each --set and setting in command-line order, with repeats, for sweeps. */
    const char **ordered_options, **ordered_settings;
    evc_store *store; /* see cli_open_store */
    /* Printed under --json, with "error" added to it if the command fails. */
    json_t *result;
    json_t *string_pool; /* owns the strings above */
} cli_invocation;

typedef struct cli_command {
    const char *name;
    const char *arguments; /* such as "[RUN | FILE]" */
    int min_arguments, max_arguments;
    const char *summary; /* a few words */
    const char *details; /* optional: a paragraph */
    /* Optional. A field named a_b is the flag --a-b; a bool takes no value, or =false. It shadows a
     * shared flag of the same name. A help text may begin with a metavariable: "FILE: ...". */
    const evc_option *flags;
    size_t flags_size;
    unsigned shared_flags;
    const char *const *examples; /* NULL-terminated command lines */
    /* A failure's message is printed. EVC_BAD_ARGUMENT exits 2, EVC_INTERRUPTED 130, others 1. */
    evc_status (*run)(cli_invocation *invocation);
} cli_command;

/* Whether the flag is on the command line. */
bool cli_has_flag(const cli_invocation *invocation, const char *flag);

/* Sets invocation->game or, for gym:ID, invocation->task. */
evc_status cli_open_game(cli_invocation *invocation, const char *name);

/* Opens --db as invocation->store. */
evc_status cli_open_store(cli_invocation *invocation, evc_store_mode mode);
/* The same, and finds the run that the first argument names, or the latest. */
evc_status cli_open_run(cli_invocation *invocation, evc_store_mode mode, int64_t *run);

/* evc_output_open that refuses to overwrite the database, --game, an argument, or the file of
 * --config or --set level. */
evc_status cli_open_output(const cli_invocation *invocation, const char *path, evc_output *output);

/* Returns the cancellation flag. From then on SIGINT, SIGTERM and SIGHUP set it instead of
 * terminating the program. A second Ctrl-C, two seconds or more later, terminates it. */
const volatile int *cli_enable_cancellation(void);

/* ---- Printing. Results go to stdout, and progress to stderr. ---- */

/* Each prints one line with control characters escaped. cli_print writes to stdout, except under
 * --json. cli_log writes to stderr. */
void cli_print(const cli_invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void cli_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Progress: on a terminal, one line that each call replaces and the next other output clears.
 * Elsewhere, a plain line at most once a second. */
void cli_show_status(const char *format, ...) __attribute__((format(printf, 1, 2)));
void cli_clear_status(void);

/* Prints a follow-up command, such as "Plot it:   evocade plot 3", with this --db and --game. */
void cli_suggest_command(const cli_invocation *invocation, const char *purpose, const char *command,
                         const char *selector);

/* Prints the table to stdout, unless under --json, and frees its cells. */
evc_status cli_print_table(const cli_invocation *invocation, evc_table *table);

/* A title and wrapped words, on stdout. Nothing is printed without words, or under --json. */
typedef struct cli_paragraph {
    const char *title;
    int column;
} cli_paragraph;

cli_paragraph cli_paragraph_open(const cli_invocation *invocation, const char *title);
void cli_paragraph_add(cli_paragraph *paragraph, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void cli_paragraph_close(const cli_paragraph *paragraph);

/* Such as "12.3M" and "2m05s". Each returns `buffer`. */
enum { CLI_NUMBER_SIZE = 24 };
const char *cli_format_count(double amount, char buffer[CLI_NUMBER_SIZE]);
const char *cli_format_duration(double seconds, char buffer[CLI_NUMBER_SIZE]);

/* A game's options on one line, truncated to fit, without level text. Returns `buffer`. */
enum { CLI_LINE_SIZE = 256 };
const char *cli_format_options(evc_pairs options, char buffer[CLI_LINE_SIZE]);

/* JSON encoders that accept any bytes and any double. NaN and infinities become null. */
json_t *cli_encode_text(const char *text);
json_t *cli_encode_number(double number);
json_t *cli_encode_pairs(evc_pairs pairs);
json_t *cli_encode_run(const evc_run *run);

/* Training hooks with the status line, the thread pool and the cancellation flag. */
evc_hooks cli_make_hooks(cli_invocation *invocation);
