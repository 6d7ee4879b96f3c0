/* Results, log lines and the status line. */
#include "base/clock.h"
#include "cli/cli.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool status_is_shown;

void cli_clear_status(void) {
    if (status_is_shown) {
        fputs("\r\033[K", stderr);
    }
    status_is_shown = false;
}

/* The width of the terminal on stderr, or 0 if there is none that can rewrite a line. */
static int get_terminal_width(void) {
    struct winsize size;
    const char *terminal_type = getenv("TERM");
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) ||
        (terminal_type && strcmp(terminal_type, "dumb") == 0)) {
        return 0;
    }
    return size.ws_col ? size.ws_col : 80;
}

__attribute__((format(printf, 2, 0))) static void print_line(FILE *file, const char *format,
                                                             va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        return;
    }
    cli_clear_status();
    if (file == stderr) {
        fflush(stdout); /* keeps the order where both streams go to one file */
    }
    evc_write_printable(file, text);
    fputc('\n', file);
    free(text);
}

void cli_print(const cli_invocation *invocation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!invocation->json) {
        print_line(stdout, format, arguments);
    }
    va_end(arguments);
}

void cli_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, format, arguments);
    va_end(arguments);
}

void cli_show_status(const char *format, ...) {
    static double deadline;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int width = get_terminal_width();
    if (width) {
        /* A line that wrapped could not be replaced. */
        if (width <= (int)sizeof text) {
            text[width - 1] = '\0';
        }
        fputc('\r', stderr);
        evc_write_printable(stderr, text);
        fputs("\033[K", stderr);
        status_is_shown = true;
    } else if (evc_get_time() >= deadline) {
        deadline = evc_get_time() + 1;
        cli_log("%s", text);
    }
}

static void write_word(const char *prefix, const char *word) {
    fputs(prefix, stdout);
    evc_write_shell_word(stdout, word);
}

void cli_suggest_command(const cli_invocation *invocation, const char *purpose, const char *command,
                         const char *selector) {
    if (invocation->json) {
        return;
    }
    cli_clear_status();
    printf("%-10s %sevocade %s", purpose, invocation->task_loader ? "python -m " : "", command);
    const bool resembles_flag = selector[0] == '-';
    if (!resembles_flag) {
        write_word(" ", selector);
    }
    if (cli_has_flag(invocation, "db")) {
        write_word(" --db ", invocation->db);
    }
    if (invocation->library && strcmp(command, "plot") != 0) {
        write_word(" --game ", invocation->library);
    }
    if (resembles_flag) {
        write_word(" -- ", selector);
    }
    putchar('\n');
}

evc_status cli_print_table(const cli_invocation *invocation, evc_table *table) {
    cli_clear_status();
    return evc_table_finish(table, EVC_TABLE_ALIGNED, invocation->json ? nullptr : stdout);
}

const char *cli_format_count(double amount, char buffer[CLI_NUMBER_SIZE]) {
    const char *unit = " kMGTP";
    while (fabs(amount) >= 999.5 && unit[1]) {
        amount /= 1000;
        unit++;
    }
    snprintf(buffer, CLI_NUMBER_SIZE, "%.3g%.*s", amount, *unit != ' ', unit);
    return buffer;
}

const char *cli_format_duration(double seconds, char buffer[CLI_NUMBER_SIZE]) {
    double rounded_seconds = round(seconds), minutes = round(seconds / 60);
    if (isnan(seconds)) {
        buffer[0] = '\0';
    } else if (seconds < 0.0995) {
        snprintf(buffer, CLI_NUMBER_SIZE, "%.0fms", 1000 * seconds);
    } else if (seconds < 9.95) {
        snprintf(buffer, CLI_NUMBER_SIZE, "%.*fs", seconds < 0.995 ? 2 : 1, seconds);
    } else if (rounded_seconds < 60) {
        snprintf(buffer, CLI_NUMBER_SIZE, "%.0fs", rounded_seconds);
    } else if (rounded_seconds < 3600) {
        snprintf(buffer, CLI_NUMBER_SIZE, "%.0fm%02.0fs", floor(rounded_seconds / 60),
                 fmod(rounded_seconds, 60));
    } else {
        snprintf(buffer, CLI_NUMBER_SIZE, "%.0fh%02.0fm", floor(minutes / 60), fmod(minutes, 60));
    }
    return buffer;
}

const char *cli_format_options(evc_pairs options, char buffer[CLI_LINE_SIZE]) {
    buffer[0] = '\0';
    for (int used = 0; *options && used < CLI_LINE_SIZE; options++) {
        if (!strchr(*options, '\n')) {
            used += snprintf(buffer + used, (size_t)(CLI_LINE_SIZE - used), "%s%s", used ? " " : "",
                             *options);
        }
    }
    return buffer;
}

constexpr int PARAGRAPH_INDENT = 12;
constexpr int PARAGRAPH_WIDTH = 100;

cli_paragraph cli_paragraph_open(const cli_invocation *invocation, const char *title) {
    return (cli_paragraph){.title = invocation->json ? nullptr : title};
}

void cli_paragraph_add(cli_paragraph *paragraph, const char *format, ...) {
    char word[CLI_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    if (!paragraph->title) {
        return;
    }
    if (!paragraph->column) {
        paragraph->column = printf("%-*s", PARAGRAPH_INDENT, paragraph->title);
    } else if (paragraph->column + 1 + evc_write_printable(nullptr, word) > PARAGRAPH_WIDTH) {
        paragraph->column = printf("\n%*s", PARAGRAPH_INDENT, "") - 1;
    }
    putchar(' ');
    paragraph->column += 1 + evc_write_printable(stdout, word);
}

void cli_paragraph_close(const cli_paragraph *paragraph) {
    if (paragraph->column) {
        putchar('\n');
    }
}
