#include "cli/manual.h"
#include "cli/flags.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, HELP_COLUMN = 28, MAX_HELP_SIZE = 512 };

static const char purpose[] = "evolves neural networks that play arcade games";

static const char *const conventions[] = {
    "RUN is an id or a name, and defaults to the latest. GAME is a name, or the path of a shared "
    "library that holds a game. FILE is a genome file, unless stated otherwise.",
    "Results go to stdout, and progress to stderr. The exit status is 0 when done, 1 after a "
    "failure, 2 for a usage error, and 130 when interrupted. A flag that takes no value also takes "
    "=false.",
    "The environment variable EVOCADE_SIMD (baseline, avx2 or avx512) caps the instruction set, "
    "which changes no result.",
    nullptr};

/* ---- A flag's help ---- */

typedef struct flag_help {
    char usage[EVC_VALUE_SIZE], help[MAX_HELP_SIZE];
} flag_help;

/* The length of the metavariable in a help text such as "FILE: output path", or 0. */
static int measure_metavariable(const char *help) {
    size_t length = strspn(help, "ABCDEFGHIJKLMNOPQRSTUVWXYZ,=/");
    return help[length] == ':' ? (int)length : 0;
}

static flag_help describe_flag(const evc_option *option, const char *flag) {
    static const char *const values[] = {
        [EVC_INT] = "N",    [EVC_COUNT] = "N", [EVC_SEED] = "N",      [EVC_FLOAT] = "X",
        [EVC_DOUBLE] = "X", [EVC_BOOL] = "",   [EVC_CHOICE] = "NAME", [EVC_TEXT] = "TEXT"};
    flag_help entry;
    int metavariable_length = measure_metavariable(option->help);
    const char *value = metavariable_length ? option->help : values[option->type];
    snprintf(entry.usage, sizeof entry.usage, "%s%s%.*s", flag, *value ? " " : "",
             metavariable_length ? metavariable_length : INT8_MAX, value);
    char buffer[EVC_VALUE_SIZE];
    bool choice = option->type == EVC_CHOICE, preset = option->preset && *option->preset;
    if (preset && option->type == EVC_BOOL) {
        preset = strcmp(option->preset, "false") != 0;
    }
    snprintf(entry.help, sizeof entry.help, "%s%s%s%s%s%s",
             option->help + (metavariable_length ? metavariable_length + 2 : 0), choice ? ": " : "",
             choice ? evc_option_range(option, buffer) : "", preset ? " [" : "",
             preset ? option->preset : "", preset ? "]" : "");
    return entry;
}

/* ---- The three formats ---- */

static void write_wrapped(FILE *out, const char *text, int indent) {
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            column = fprintf(out, "\n%*s", indent, "") - 1;
        }
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
        text += length + strspn(text + length, " ");
    }
}

static void write_escaped(FILE *out, const char *text, const char *special) {
    for (; *text; text++) {
        fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void write_roff(FILE *out, const char *text) {
    fputs("\\&", out);
    write_escaped(out, text, "-");
}

static void write_prose(FILE *out, cli_format format, const char *text, int indent) {
    if (format == CLI_TEXT) {
        write_wrapped(out, text, indent);
    }
    if (format == CLI_MAN) {
        write_roff(out, text);
    }
    if (format == CLI_MARKDOWN) {
        write_escaped(out, text, "|<*");
    }
}

static void write_paragraph(FILE *out, cli_format format, const char *text) {
    fputs(format == CLI_MAN ? ".PP\n" : "\n", out);
    write_prose(out, format, text, 0);
    fputc('\n', out);
}

static void write_row(FILE *out, cli_format format, const char *usage, const char *help) {
    if (format == CLI_TEXT && fprintf(out, "  %-*s  ", HELP_COLUMN - 4, usage) > HELP_COLUMN) {
        fprintf(out, "\n%*s", HELP_COLUMN, "");
    }
    if (format == CLI_MAN) {
        fputs(".TP\n.B ", out);
        write_roff(out, usage);
        fputc('\n', out);
    }
    if (format == CLI_MARKDOWN) {
        fprintf(out, "| `%s` | ", usage);
    }
    write_prose(out, format, help, HELP_COLUMN);
    fputs(format == CLI_MARKDOWN ? " |\n" : "\n", out);
}

static void write_heading(FILE *out, cli_format format, const cli_flag *first) {
    char title[MAX_HELP_SIZE];
    const evc_method_info *method = first->method;
    snprintf(title, sizeof title, "%s%s", method ? "With --algo " : "",
             first->group ? first->group : "Flags");
    if (format == CLI_MARKDOWN) {
        fprintf(out, "\n| %s | Meaning [default] |\n|---|---|\n", title);
    } else if (format == CLI_TEXT) {
        fprintf(out, "\n%s:\n", title);
    } else {
        write_paragraph(out, format, title);
    }
}

static void write_examples(FILE *out, cli_format format, const char *const *examples) {
    static const char *const starts[] = {"\nExamples:\n", ".PP\n.EX\n", "\n```sh\n"};
    static const char *const ends[] = {"", ".EE\n", "```\n"};
    fputs(starts[format], out);
    for (; *examples; examples++) {
        if (format == CLI_MAN) {
            write_roff(out, *examples);
        } else {
            fprintf(out, "%s%s", format == CLI_TEXT ? "  " : "", *examples);
        }
        fputc('\n', out);
    }
    fputs(ends[format], out);
}

/* ---- Pages ---- */

/* A group of flags is written once a page; `written_groups` records which have been. */
static void write_flags(FILE *out, cli_format format, const cli_command *command,
                        json_t *written_groups) {
    cli_flags flags;
    cli_list_flags(command, &flags);
    bool skipping = false, settings_skipped = false;
    for (int i = 0; i < flags.count; i++) {
        const cli_flag *flag = &flags.rows[i];
        if (!i || flag->group != flag[-1].group) {
            skipping = flag->group && json_object_get(written_groups, flag->group);
            settings_skipped |= skipping && flag->destination == CLI_TO_SETTINGS;
            if (flag->group) {
                json_object_set_new(written_groups, flag->group, json_true());
            }
            if (!skipping) {
                write_heading(out, format, flag);
            }
        }
        flag_help entry = describe_flag(flag->option, flag->name);
        if (!skipping) {
            write_row(out, format, entry.usage, entry.help);
        }
    }
    if (settings_skipped) {
        write_paragraph(out, format,
                        command->shared_flags & CLI_TRAINING
                            ? "It also takes the limits and the settings of train."
                            : "It also takes the limits of train.");
    }
}

static void write_command(FILE *out, cli_format format, const cli_command *command,
                          json_t *written_groups) {
    static const char *const starts[] = {"Usage: ", ".SS ", "\n## "};
    char text[MAX_HELP_SIZE];
    fputs(starts[format], out);
    snprintf(text, sizeof text, "evocade %s %s", command->name, command->arguments);
    write_prose(out, format, text, 0);
    fputs(format == CLI_TEXT ? " [FLAGS]\n" : "\n", out);
    snprintf(text, sizeof text, "%s.", command->summary);
    if (*text >= 'a' && *text <= 'z') {
        *text = (char)(*text - 'a' + 'A');
    }
    write_paragraph(out, format, text);
    if (command->details) {
        write_paragraph(out, format, command->details);
    }
    if (command->examples) {
        write_examples(out, format, command->examples);
    }
    write_flags(out, format, command, written_groups);
}

void cli_write_overview(FILE *out) {
    fprintf(out, "Evocade %s.\n\nUsage: evocade COMMAND [FLAGS]\n\n", purpose);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        char usage[EVC_VALUE_SIZE];
        snprintf(usage, sizeof usage, "%s %s", (*command)->name, (*command)->arguments);
        write_row(out, CLI_TEXT, usage, (*command)->summary);
    }
    write_paragraph(out, CLI_TEXT, conventions[0]);
    write_paragraph(out, CLI_TEXT,
                    "Start with 'evocade train flappy'. 'evocade COMMAND --help' lists a "
                    "command's flags, and 'evocade --version' gives the version.");
}

static void write_manual(FILE *out, cli_format format, json_t *written_groups) {
    if (format == CLI_MAN) {
        fprintf(out,
                ".TH EVOCADE 1 \"\" \"Evocade %s\"\n.nh\n.ad l\n.SH NAME\nevocade \\- %s\n"
                ".SH SYNOPSIS\n.B evocade\nCOMMAND [ARGUMENTS] [FLAGS]\n.SH DESCRIPTION\n",
                evc_version(), purpose);
    }
    for (const char *const *text = conventions; *text; text++) {
        write_paragraph(out, format, *text);
    }
    write_flags(out, format, &(cli_command){}, written_groups);
    if (format == CLI_MAN) {
        fputs(".SH COMMANDS\n", out);
    }
    for (const cli_command *const *command = cli_commands; *command; command++) {
        write_command(out, format, *command, written_groups);
    }
}

evc_status cli_print_help(cli_invocation *invocation, const cli_command *command,
                          cli_format format) {
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return evc_out_of_memory();
    }
    json_t *written_groups = json_object();
    if (command) {
        write_command(out, format, command, written_groups);
    } else if (format == CLI_TEXT) {
        cli_write_overview(out);
    } else {
        write_manual(out, format, written_groups);
    }
    json_decref(written_groups);
    bool is_complete = fclose(out) == 0;
    if (is_complete) {
        json_object_set_new(invocation->result, "help", cli_encode_text(text));
    }
    if (is_complete && !invocation->json) {
        fputs(text, stdout);
    }
    free(text);
    return is_complete ? EVC_OK : evc_out_of_memory();
}
