#include "cli/cli.h"

#include <evocade/report.h>

#include <math.h>

typedef struct command_flags {
    const char *out, *by, *title;
    int64_t at_steps;
    bool published;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, out, nullptr, "FILE: also write X.html, X.csv or X.tex")},
    {EVC_FIELD(command_flags, by, nullptr, "KEYS: group by these keys only, such as algo, or run")},
    {EVC_FIELD(command_flags, title, nullptr, "TEXT: the heading of the HTML page")},
    {EVC_NUMBER(command_flags, at_steps, nullptr, 1, 1e15,
                "N: compare each run's last validation within N training steps")},
    {EVC_FIELD(command_flags, published, "false",
               "add published results of the same games and options, with their sources")},
    {}};

enum { FORMAT_HTML, FORMAT_CSV, FORMAT_LATEX };
static const char *const extensions[] = {"html", "csv", "tex", nullptr};

static json_t *encode_estimate(evc_estimate estimate) {
    return json_pack("{so so so}", "value", cli_encode_number(estimate.value), "low",
                     cli_encode_number(estimate.low), "high", cli_encode_number(estimate.high));
}

static json_t *encode_rank(size_t rank) {
    return rank ? json_integer((json_int_t)rank) : json_null();
}

static json_t *encode_group(const evc_group *group, const evc_result *result) {
    json_t *scores = json_array(), *successes = json_array();
    for (size_t i = 0; i < group->count; i++) {
        json_array_append_new(scores, cli_encode_number(result->runs[i].score));
        json_array_append_new(successes, cli_encode_number(result->runs[i].success));
    }
    json_t *object = json_pack("{so so so so sI sI}", "label", cli_encode_text(group->label),
                               "task", cli_encode_text(group->task), "settings",
                               cli_encode_pairs(evc_settings_pairs(&group->differences)), "rank",
                               encode_rank(result->rank), "runs", (json_int_t)group->count, "seeds",
                               (json_int_t)group->sample_count);
    json_t *solved =
        isnan(result->success.value) ? json_null() : json_integer((json_int_t)result->solved);
    json_object_update_new(
        object,
        json_pack("{so so so so so so so}", "steps", cli_encode_number(result->steps), "score",
                  encode_estimate(result->score), "success", encode_estimate(result->success),
                  "solved", solved, "steps_to_solve", cli_encode_number(result->steps_to_solve),
                  "scores", scores, "successes", successes));
    json_object_update_new(object,
                           json_pack("{so so so}", "coverage", encode_estimate(result->coverage),
                                     "qd_score", encode_estimate(result->qd_score), "max_fitness",
                                     encode_estimate(result->max_fitness)));
    return object;
}

static json_t *encode_duel(const evc_group *groups, const evc_duel *duel) {
    return json_pack("{so so so}", "winner", cli_encode_text(groups[duel->winner].label), "loser",
                     cli_encode_text(groups[duel->loser].label), "probability",
                     encode_estimate(duel->probability));
}

static json_t *encode_suite(const evc_suite_result *result) {
    const evc_suite_game *games = result->suite->games;
    json_t *scales = json_object(), *methods = json_array();
    for (int i = 0; result->is_standard && i < EVC_SUITE_GAME_COUNT; i++) {
        json_object_set_new(scales, games[i].name,
                            json_pack("{sf sf}", "random", games[i].random_score, "reference",
                                      games[i].reference_score));
    }
    for (const evc_suite_row *row = result->rows; row < result->rows + result->row_count; row++) {
        json_t *scores = json_object();
        for (int i = 0; i < EVC_SUITE_GAME_COUNT; i++) {
            json_object_set_new(scores, games[i].name, cli_encode_number(row->scores[i]));
        }
        json_array_append_new(
            methods, json_pack("{so so sI so so so}", "label", cli_encode_text(row->method), "rank",
                               encode_rank(row->rank), "seeds", (json_int_t)row->min_seed_count,
                               "steps", cli_encode_number(row->steps), "scores", scores,
                               "aggregate", encode_estimate(row->aggregate)));
    }
    return json_pack("{ss so so so}", "suite", result->suite->name, "options",
                     cli_encode_pairs(evc_settings_pairs(result->options)), "games", scales,
                     "methods", methods);
}

static json_t *encode_published(const evc_published_result *published) {
    return json_pack("{ss ss so sf sf ss sb}", "method", published->method, "game", published->game,
                     "options", cli_encode_pairs(published->options), "steps", published->steps,
                     "score", published->score, "source", published->publication->source,
                     "read_from_plot", published->publication->is_read_from_plot);
}

static void encode_comparison(cli_invocation *invocation, const evc_comparison *comparison) {
    const evc_group *items = comparison->groups.items;
    json_t *groups = json_array(), *duels = json_array(), *suites = json_array();
    json_t *published = json_array(), *notes = json_array();
    for (size_t i = 0; i < comparison->groups.count; i++) {
        json_array_append_new(groups, encode_group(&items[i], &comparison->results[i]));
    }
    for (size_t i = 0; i < comparison->duel_count; i++) {
        json_array_append_new(duels, encode_duel(items, &comparison->duels[i]));
    }
    for (size_t i = 0; i < comparison->suite_count; i++) {
        json_array_append_new(suites, encode_suite(&comparison->suites[i]));
    }
    for (size_t i = 0; i < comparison->published_count; i++) {
        json_array_append_new(published, encode_published(comparison->published[i]));
    }
    for (size_t i = 0; i < comparison->note_count; i++) {
        json_array_append_new(notes, cli_encode_text(comparison->notes[i]));
    }
    json_object_update_new(invocation->result,
                           json_pack("{so ss so so so so so sI sI}", "setting",
                                     cli_encode_text(comparison->groups.setting), "levels",
                                     comparison->at_steps ? "validation" : "test", "groups", groups,
                                     "improvement", duels, "suites", suites, "published", published,
                                     "notes", notes, "unfinished",
                                     (json_int_t)comparison->groups.unfinished, "repeated",
                                     (json_int_t)comparison->groups.repeated));
}

static evc_selection get_selection(const cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    return (evc_selection){.runs = invocation->arguments,
                           .by = flags->by,
                           .at_steps = flags->at_steps,
                           .published = flags->published};
}

static evc_status save_report(cli_invocation *invocation, const evc_comparison *comparison,
                              int format) {
    const command_flags *flags = invocation->flags;
    evc_report_request page = {.selection = get_selection(invocation),
                               .title = flags->title,
                               .game = invocation->game,
                               .pool = invocation->pool,
                               .task = invocation->task};
    evc_report_style style = format == FORMAT_CSV ? EVC_REPORT_CSV : EVC_REPORT_LATEX;
    evc_output output;
    EVC_TRY(cli_open_output(invocation, flags->out, &output));
    EVC_TRY(evc_output_close(
        &output, format == FORMAT_HTML
                     ? evc_report_page(invocation->store, comparison, &page, output.file)
                     : evc_comparison_write(comparison, style, output.file)));
    json_object_set_new(invocation->result, "out", cli_encode_text(flags->out));
    cli_print(invocation, "%s", "");
    cli_print(invocation, "Wrote %s", flags->out);
    return EVC_OK;
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    int format = FORMAT_HTML;
    if (flags->out) {
        EVC_TRY(evc_output_format(flags->out, extensions, &format));
    }
    if (flags->title && (!flags->out || format != FORMAT_HTML)) {
        return evc_fail(EVC_BAD_ARGUMENT, "--title has no effect without --out X.html");
    }
    EVC_TRY(cli_open_store(invocation, EVC_STORE_READ));
    evc_comparison comparison;
    const evc_selection selection = get_selection(invocation);
    EVC_TRY(evc_compare(invocation->store, &selection, &comparison));
    encode_comparison(invocation, &comparison);
    evc_status status =
        invocation->json ? EVC_OK : evc_comparison_write(&comparison, EVC_REPORT_TEXT, stdout);
    if (status == EVC_OK && flags->out) {
        status = save_report(invocation, &comparison, format);
    }
    evc_comparison_free(&comparison);
    return status;
}

const cli_command cli_report = {
    .name = "report",
    .arguments = "[RUN...]",
    .max_arguments = CLI_UNLIMITED_ARGUMENTS,
    .summary = "compare runs: a table, or HTML, CSV or LaTeX",
    .details =
        "RUN is a run or a sweep. With none, it compares all that have finished. It ranks the "
        "groups of "
        "each task by their interquartile mean on test levels, with their training steps and every "
        "setting "
        "that differs. From 10 seeds a group, it adds 95% intervals and the probability that each "
        "group beats "
        "each other. A suite also gets a table of methods by games, with a normalised aggregate.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_THREADS | CLI_GAME,
    .examples = (const char *const[]){"evocade report", "evocade report --out report.html",
                                      "evocade report flappy-sweep --by algo --out table.tex",
                                      "evocade report --at-steps 2e7",
                                      "evocade report minatar-sweep --published", nullptr},
    .run = run_command,
};
