#include "cli/training.h"

typedef struct command_flags {
    cli_training_flags training;
    const char *name, *config, *from;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, name, nullptr, "a name for the run")},
    {EVC_FIELD(command_flags, config, nullptr,
               "FILE: an INI file of settings, which flags override")},
    {EVC_FIELD(command_flags, from, nullptr,
               "FILE: a genome file, or a run, to initialise the search from")},
    {CLI_WATCH_FLAG},
    {CLI_MPI_FLAG},
    {},
};

static evc_status train_from(cli_invocation *invocation, const evc_player *from,
                             const evc_hooks *hooks, evc_summary *summary) {
    const command_flags *flags = invocation->flags;
    evc_request request = {.game = invocation->game,
                           .options = evc_settings_pairs(&invocation->options),
                           .settings = evc_settings_pairs(&invocation->settings),
                           .config = flags->config,
                           .from = from,
                           .name = flags->name};
    evc_run run;
    /* This comes first, so that a usage error creates no database. */
    EVC_TRY(evc_check_request_with(&request, cli_get_components(invocation), &run));
    evc_status status = cli_open_store(invocation, EVC_STORE_CREATE);
    if (status == EVC_OK) {
        status = evc_train_checked_with(invocation->store, &run, cli_get_components(invocation),
                                        hooks, summary);
    }
    evc_run_free(&run);
    return status;
}

static evc_status train_run(cli_invocation *invocation, const evc_hooks *hooks,
                            evc_summary *summary) {
    const command_flags *flags = invocation->flags;
    if (!flags->from) {
        return train_from(invocation, nullptr, hooks, summary);
    }
    evc_player from;
    EVC_TRY(evc_player_open(&(evc_source){.db = invocation->db,
                                          .which = flags->from,
                                          .game = invocation->game,
                                          .task = invocation->task},
                            &from));
    evc_status status = train_from(invocation, &from, hooks, summary);
    evc_player_free(&from);
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    EVC_TRY(cli_open_game(invocation, invocation->arguments[0]));
    return cli_run_trainer(invocation, train_run);
}

const cli_command cli_train = {
    .name = "train",
    .arguments = "GAME",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "evolve a network that plays the game",
    .details =
        "With no limit, it stops when the game is solved or the budget is spent; a game that "
        "has only a score trains to the budget. With "
        "limits, it runs to the first that it reaches. Ctrl-C stops it, and resume continues it. "
        "Each game has tuned defaults that replace those shown here; 'evocade games GAME' "
        "lists them.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_THREADS | CLI_SET | CLI_LIMITS | CLI_TRAINING,
    .examples = EVC_PAIRS("evocade train flappy",
                          "evocade train flappy --algo neat --seed 1 --set difficulty=hard",
                          "evocade train cartpole --algo es --hidden 16,16 --steps 1e8"),
    .run = run_command,
};
