#include "cli/training.h"

static const evc_option flag_table[] = {{CLI_WATCH_FLAG}, {CLI_MPI_FLAG}, {}};

static evc_status resume_run(cli_invocation *invocation, const evc_hooks *hooks,
                             evc_summary *summary) {
    int64_t id;
    EVC_TRY(cli_open_run(invocation, EVC_STORE_WRITE, &id));
    return evc_resume_with(invocation->store, id, cli_get_components(invocation),
                           evc_settings_pairs(&invocation->settings), hooks, summary);
}

static evc_status run_command(cli_invocation *invocation) {
    return cli_run_trainer(invocation, resume_run);
}

const cli_command cli_resume = {
    .name = "resume",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "resume a run, to its stored limit or a new one",
    .details = "The run gets the same genomes as if it had never stopped. Limits count from its "
               "start, and any that are given replace all stored ones.",
    .flags = flag_table,
    .flags_size = sizeof(cli_training_flags),
    .shared_flags = CLI_THREADS | CLI_GAME | CLI_LIMITS,
    .examples = EVC_PAIRS("evocade resume", "evocade resume 3 --generations 500"),
    .run = run_command,
};
