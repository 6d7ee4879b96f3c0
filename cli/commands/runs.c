#include "cli/results.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_row(evc_table *table, const evc_run *run) {
    char steps[CLI_NUMBER_SIZE];
    char time[CLI_NUMBER_SIZE];
    char changes[CLI_LINE_SIZE];
    evc_table_number(table, (double)run->id, 0);
    evc_table_text(table, "%s", run->name);
    evc_table_text(table, "%s", run->sweep);
    evc_table_text(table, "%s", run->game);
    evc_table_text(table, "%s", run->algo);
    evc_table_text(table, "%" PRIu64, run->seed);
    evc_table_text(table, "%s", run->solved ? "solved" : evc_run_state_names[run->state]);
    evc_table_number(table, (double)run->generations, 0);
    evc_table_text(table, "%s", cli_format_count((double)run->steps, steps));
    evc_table_text(table, "%s", cli_format_duration(run->seconds, time));
    evc_table_number(table, run->test_score, 1);
    evc_table_number(table, run->test_success, 3);
    evc_table_text(table, "%s", cli_format_options(evc_settings_pairs(&run->changes), changes));
}

static evc_status list_runs(cli_invocation *invocation, const evc_run *runs, size_t count) {
    json_t *rows = json_array();
    json_object_set_new(invocation->result, "runs", rows);
    if (!count) {
        cli_log("There are no runs yet: try 'evocade train flappy'.");
        return EVC_OK;
    }
    evc_table table = {.headings = EVC_PAIRS("run", "name", "sweep", "game", "algo", "seed",
                                             "state", "generations", "steps", "time", "score",
                                             "success", "options")};
    for (size_t i = 0; i < count; i++) {
        if (invocation->json) {
            json_array_append_new(rows, cli_encode_run(&runs[i]));
        } else {
            add_row(&table, &runs[i]);
        }
    }
    return cli_print_table(invocation, &table);
}

static void print_settings(const cli_invocation *invocation, const char *title,
                           const evc_settings *settings) {
    cli_paragraph paragraph = cli_paragraph_open(invocation, title);
    for (evc_pairs pair = evc_settings_pairs(settings); *pair; pair++) {
        if (!strchr(*pair, '\n')) {
            cli_paragraph_add(&paragraph, "%s", *pair);
        }
    }
    cli_paragraph_close(&paragraph);
}

static void describe_run(cli_invocation *invocation, const evc_run *run) {
    char steps[CLI_NUMBER_SIZE];
    char time[CLI_NUMBER_SIZE];
    json_object_update_new(invocation->result, cli_encode_run(run));
    cli_print(invocation, "run          %" PRId64 "%s%s", run->id, *run->name ? ", " : "",
              run->name);
    if (*run->sweep) {
        cli_print(invocation, "sweep        %s", run->sweep);
    }
    cli_print(invocation, "game         %s, version %" PRId64, run->game, run->game_version);
    if (run->task_kind == EVC_TASK_EXTERNAL) {
        cli_print(invocation, "spaces       %s", run->spaces);
        cli_print(invocation, "repeatable   %s", run->repeatable ? "yes" : "no");
    }
    cli_print(invocation, "algo         %s, version %" PRId64, run->algo, run->algo_version);
    cli_print(invocation, "created      %s UTC, by Evocade %s", run->created, run->version);
    cli_print(invocation, "state        %s%s%s", evc_run_state_names[run->state],
              *run->ending ? ": " : "", run->ending);
    cli_print(invocation, "trained      %" PRId64 " generations, %s steps, %s", run->generations,
              cli_format_count((double)run->steps, steps), cli_format_duration(run->seconds, time));
    cli_print(invocation, "of those     %s training steps",
              cli_format_count((double)run->training_steps, steps));
    if (run->inherited_steps) {
        cli_print(invocation, "inherited    %s training steps, through --from",
                  cli_format_count((double)run->inherited_steps, steps));
    }
    if (run->solved_generation) {
        cli_print(invocation,
                  "validated    as solved in generation %" PRId64 ", after %s steps, %s",
                  run->solved_generation, cli_format_count((double)run->solved_steps, steps),
                  cli_format_duration(run->solved_seconds, time));
    }
    if (run->champion) {
        cli_print(invocation, "champion     the best of generation %" PRId64, run->champion);
    }
    char text[CLI_LINE_SIZE];
    if (run->test_episodes) {
        cli_print(invocation, "tested       %s", cli_format_test_result(run, text));
    }
    if (!isnan(run->max_fitness)) {
        cli_print(invocation, "archive      %s", cli_format_archive_metrics(run, text));
    }
    cli_print(invocation, "digest       %016" PRIx64, run->digest);
    if (*run->command) {
        cli_print(invocation, "command      %s", run->command);
    }
    print_settings(invocation, "settings", &run->settings);
    print_settings(invocation, "method", &run->method);
    print_settings(invocation, "options", &run->options);
}

static evc_status report_changed_level(cli_invocation *invocation, const evc_run *run) {
    char *repeat_command;
    EVC_TRY(evc_run_check_level_file(run, &repeat_command));
    if (!repeat_command) {
        return EVC_OK;
    }
    json_object_set_new(invocation->result, "repeat_command", cli_encode_text(repeat_command));
    cli_print(invocation, "level file   %s is missing, or differs from the level of this run",
              evc_pairs_get(evc_settings_pairs(&run->options), "level"));
    cli_print(invocation, "repeat with  %s", repeat_command);
    free(repeat_command);
    return EVC_OK;
}

static evc_status run_command(cli_invocation *invocation) {
    const char *selector = invocation->arguments[0];
    evc_status status = cli_open_store(invocation, EVC_STORE_READ);
    if (status == EVC_NOT_FOUND && !selector && !cli_has_flag(invocation, "db")) {
        return list_runs(invocation, nullptr, 0);
    }
    EVC_TRY(status);
    evc_run *runs;
    size_t count;
    EVC_TRY(evc_store_runs(invocation->store, invocation->arguments, &runs, &count));
    bool is_single_run = selector && count == 1 && strcmp(runs->sweep, selector) != 0;
    if (is_single_run) {
        describe_run(invocation, runs);
        status = report_changed_level(invocation, runs);
    } else {
        status = list_runs(invocation, runs, count);
    }
    evc_runs_free(runs, count);
    return status;
}

const cli_command cli_runs = {
    .name = "runs",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "list all runs, or describe one",
    .details =
        "A sweep's name lists its runs. Score and success are the champion's on test levels.",
    .examples = EVC_PAIRS("evocade runs", "evocade runs 3 --json"),
    .run = run_command,
};
