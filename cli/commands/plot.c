#include "cli/cli.h"

#include <evocade/plot.h>

#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct command_flags {
    const char *out, *script, *show, *by, *title;
    int32_t x;
    bool all, log_x;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, out, nullptr,
               "FILE: X.png, X.svg or X.pdf, in place of the terminal")},
    {EVC_FIELD(command_flags, script, nullptr, "FILE: save the gnuplot script, with its data")},
    {EVC_ONE_OF(command_flags, x, "steps", evc_plot_axis_names, "the horizontal axis")},
    {EVC_FIELD(command_flags, log_x, "false", "make the horizontal axis logarithmic")},
    {EVC_FIELD(
        command_flags, show, nullptr,
        "PANELS: fitness, score, success, archive, or logged metrics such as qd-score,coverage")},
    {EVC_FIELD(command_flags, by, nullptr, "KEYS: group by these keys only, such as algo, or run")},
    {EVC_FIELD(command_flags, title, nullptr, "TEXT: the heading")},
    {EVC_FIELD(command_flags, all, "false", "every run in the database")},
    {}};

static const char *const extensions[] = {"png", "svg", "pdf", nullptr};

static evc_status save_plot(cli_invocation *invocation, const evc_plot *plot,
                            evc_plot_format format, bool script) {
    const command_flags *flags = invocation->flags;
    const char *path = script ? flags->script : flags->out;
    evc_output output;
    EVC_TRY(cli_open_output(invocation, path, &output));
    if (script) {
        evc_plot_script(plot, format, output.file);
    }
    EVC_TRY(evc_output_close(&output, script ? EVC_OK : evc_plot_draw(plot, format, output.file)));
    json_object_set_new(invocation->result, script ? "script" : "out", cli_encode_text(path));
    cli_print(invocation, "Wrote %s", path);
    return EVC_OK;
}

static void print_plot(const evc_plot *plot) {
    struct winsize size = {};
    bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    const char *no_colour = getenv("NO_COLOR");
    evc_plot_text(plot, size.ws_col ? size.ws_col : 80, size.ws_row ? size.ws_row : 36,
                  terminal && !(no_colour && *no_colour), stdout);
}

static void report_groups(cli_invocation *invocation, const evc_groups *groups) {
    json_t *list = json_array();
    for (const evc_group *group = groups->items; group < groups->items + groups->count; group++) {
        json_t *ids = json_array();
        for (size_t i = 0; i < group->count; i++) {
            json_array_append_new(ids, json_integer(group->runs[i]->id));
        }
        json_array_append_new(
            list, json_pack("{so so}", "label", cli_encode_text(group->label), "runs", ids));
    }
    json_object_set_new(invocation->result, "groups", list);
    if (groups->unfinished) {
        cli_log("Left out %zu that have not finished.", groups->unfinished);
    }
}

static evc_status draw_plot(cli_invocation *invocation, const char *const *runs,
                            evc_plot_format format) {
    const command_flags *flags = invocation->flags;
    evc_plot_request request = {.selection = {.runs = runs, .by = flags->by},
                                .axis = (evc_plot_axis)flags->x,
                                .panels = flags->show,
                                .title = flags->title,
                                .game = invocation->game,
                                .log_x = flags->log_x};
    evc_plot *plot;
    EVC_TRY(evc_plot_create(invocation->store, &request, &plot));
    report_groups(invocation, evc_plot_groups(plot));
    evc_status status = flags->script ? save_plot(invocation, plot, format, true) : EVC_OK;
    if (status == EVC_OK && flags->out) {
        status = save_plot(invocation, plot, format, false);
    }
    if (!flags->out && !flags->script && !invocation->json) {
        print_plot(plot);
    }
    evc_plot_destroy(plot);
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    int format = EVC_PLOT_PNG;
    if (flags->out) {
        EVC_TRY(evc_output_format(flags->out, extensions, &format));
    }
    if (flags->all && invocation->argument_count) {
        return evc_fail(EVC_BAD_ARGUMENT, "name some runs or give --all, but not both");
    }
    EVC_TRY(cli_open_store(invocation, EVC_STORE_READ));
    if (flags->all || invocation->argument_count) {
        return draw_plot(invocation, invocation->arguments, (evc_plot_format)format);
    }

    int64_t id;
    evc_run latest;
    char number[CLI_NUMBER_SIZE];
    EVC_TRY(evc_store_find(invocation->store, nullptr, &id));
    EVC_TRY(evc_store_run(invocation->store, id, &latest));
    snprintf(number, sizeof number, "%" PRId64, id);
    const char *runs[] = {*latest.sweep ? latest.sweep : number, nullptr};
    evc_status status = draw_plot(invocation, runs, (evc_plot_format)format);
    evc_run_free(&latest);
    return status;
}

const cli_command cli_plot = {
    .name = "plot",
    .arguments = "[RUN...]",
    .max_arguments = CLI_UNLIMITED_ARGUMENTS,
    .summary = "plot learning curves, in the terminal or a file",
    .details = "RUN is a run or a sweep. With none, it plots the latest run, or the sweep that "
               "made it. Several runs are grouped by what differs between them, and each group is "
               "drawn as its interquartile mean with a 95% band or, under 10 runs, their range. "
               "Files are drawn by gnuplot.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_GAME,
    .examples = (const char *const[]){"evocade plot", "evocade plot 1 2 3 --out curves.png",
                                      "evocade plot --all --by algo --x seconds --out curves.pdf",
                                      "evocade plot --show qd-score,coverage --log-x", nullptr},
    .run = run_command,
};
