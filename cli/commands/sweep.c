#include "experiments/sweep/sweep.h"
#include "base/clock.h"
#include "cli/cli.h"

#include <stdlib.h>

typedef struct command_flags {
    const char *seeds, *config, *name, *shard;
    bool dry_run;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, seeds, nullptr,
               "N: seeds 1 to N (10 by default), or a list such as 3,7,11-20")},
    {EVC_FIELD(command_flags, config, nullptr,
               "FILE: an INI file, with lists in its [sweep] section")},
    {EVC_FIELD(command_flags, name, nullptr,
               "TEXT: the sweep's name in plot and report (GAME-sweep by default)")},
    {EVC_FIELD(command_flags, shard, nullptr, "I/N: train only the Ith of N shards")},
    {EVC_FIELD(command_flags, dry_run, "false", "list the runs, and train nothing")},
    {}};

typedef struct progress_state {
    size_t run_count;
    double start_time;
} progress_state;

static void show_progress(void *context, const evc_sweep_tally *totals) {
    const progress_state *state = context;
    char speed[CLI_NUMBER_SIZE], remaining[CLI_NUMBER_SIZE] = "?";
    size_t ended = totals->trained + totals->present + totals->elsewhere;
    double seconds = evc_get_time() - state->start_time, done = (double)ended + totals->underway;
    double trained_here = (double)totals->trained + totals->underway;
    if (totals->blocked) {
        cli_show_status("waiting for another program to unlock the database");
        return;
    }
    if (!totals->steps) {
        return;
    }
    if (trained_here > 0) {
        cli_format_duration(seconds * ((double)state->run_count - done) / trained_here, remaining);
    }
    cli_show_status("%zu of %zu runs  %3.0f%%  %s steps/s  %s left", ended, state->run_count,
                    100 * done / (double)state->run_count,
                    cli_format_count((double)totals->steps / seconds, speed), remaining);
}

static evc_status list_runs(cli_invocation *invocation, const evc_sweep *sweep) {
    json_t *commands = json_array();
    json_object_set_new(invocation->result, "commands", commands);
    for (size_t i = 0; i < evc_sweep_size(sweep); i++) {
        evc_run run;
        EVC_TRY(evc_sweep_preview(sweep, i, &run));
        json_array_append_new(commands, cli_encode_text(run.command));
        cli_print(invocation, "%s", run.command);
        evc_run_free(&run);
    }
    return EVC_OK;
}

static evc_status train_runs(cli_invocation *invocation, const evc_sweep *sweep) {
    progress_state state = {.run_count = evc_sweep_size(sweep), .start_time = evc_get_time()};
    evc_sweep_hooks hooks = {.pool = invocation->pool,
                             .progress = show_progress,
                             .context = &state,
                             .interrupt = cli_enable_cancellation()};
    evc_sweep_tally totals;
    evc_status status = evc_sweep_run(sweep, invocation->db, &hooks, &totals);
    double seconds = evc_get_time() - state.start_time;
    json_object_update_new(invocation->result,
                           json_pack("{sI sI sI sI sf}", "trained", (json_int_t)totals.trained,
                                     "present", (json_int_t)totals.present, "elsewhere",
                                     (json_int_t)totals.elsewhere, "steps",
                                     (json_int_t)totals.steps, "seconds", seconds));
    if (status == EVC_INTERRUPTED) {
        return evc_fail(status, "interrupted; repeat the command to resume");
    }
    EVC_TRY(status);
    char steps[CLI_NUMBER_SIZE], time[CLI_NUMBER_SIZE];
    cli_print(invocation, "%s: trained %zu of %zu runs, %s steps in %s", evc_sweep_name(sweep),
              totals.trained, state.run_count, cli_format_count((double)totals.steps, steps),
              cli_format_duration(seconds, time));
    if (totals.present) {
        cli_print(invocation, "%zu had finished before", totals.present);
    }
    if (totals.elsewhere) {
        cli_print(invocation, "%zu are being trained by another process", totals.elsewhere);
    }
    if (((const command_flags *)invocation->flags)->shard) {
        return EVC_OK; /* the shards are merged first */
    }
    cli_suggest_command(invocation, "Plot it:", "plot", evc_sweep_name(sweep));
    cli_suggest_command(invocation, "Compare:", "report", evc_sweep_name(sweep));
    return EVC_OK;
}

static evc_status create_sweep(cli_invocation *invocation, evc_sweep **sweep) {
    const command_flags *flags = invocation->flags;
    evc_sweep_request request = {.options = invocation->ordered_options,
                                 .settings = invocation->ordered_settings,
                                 .seeds = flags->seeds,
                                 .config = flags->config,
                                 .name = flags->name,
                                 .shard = flags->shard,
                                 .suite = evc_suite_find(invocation->arguments[0])};
    if (!request.suite) {
        EVC_TRY(cli_open_game(invocation, invocation->arguments[0]));
        request.game = invocation->game;
    }
    return evc_sweep_create_with(&request, (evc_sweep_components){.task = invocation->task}, sweep);
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    evc_sweep *sweep;
    EVC_TRY(create_sweep(invocation, &sweep));
    json_object_set_new(invocation->result, "sweep", cli_encode_text(evc_sweep_name(sweep)));
    json_object_set_new(invocation->result, "runs",
                        json_integer((json_int_t)evc_sweep_size(sweep)));
    evc_status status =
        flags->dry_run ? list_runs(invocation, sweep) : train_runs(invocation, sweep);
    evc_sweep_destroy(sweep);
    return status;
}

const cli_command cli_sweep = {
    .name = "sweep",
    .arguments = "GAME | SUITE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "train methods x seeds x settings, at equal budgets",
    .details = "Any setting or --set option takes a list, such as --algo ga,es, and every "
               "combination is trained with every seed. For several networks, repeat --hidden. "
               "Run again, a sweep finishes what is missing and repeats nothing. A SUITE is five "
               "games: minatar, classic or arcade-hard.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_THREADS | CLI_SET | CLI_LIMITS | CLI_TRAINING,
    .examples =
        (const char *const[]){"evocade sweep flappy --algo ga,es,cmaes --seeds 10 --steps 1e8",
                              "evocade sweep flappy --hidden 8 --hidden 16,16 --set gap=90,110",
                              "evocade sweep flappy --config study.ini --shard 2/8",
                              "evocade sweep minatar --algo es,cmaes --seeds 5 --steps 1e8",
                              nullptr},
    .run = run_command,
};
