/* Shared by `train` and `resume`: MPI, the watch window, progress and the final summary. */
#pragma once

#include "cli/cli.h"
#include "experiments/training/train.h"

static inline evc_components cli_get_components(const cli_invocation *invocation) {
    return (evc_components){.game = invocation->game, .task = invocation->task};
}

/* The first member of both commands' flags. */
typedef struct cli_training_flags {
    bool mpi, watch;
} cli_training_flags;

#define CLI_WATCH_FLAG \
    EVC_FIELD(cli_training_flags, watch, nullptr, "show the generations in a window")
#define CLI_MPI_FLAG \
    EVC_FIELD(cli_training_flags, mpi, nullptr, "share the rollouts among the ranks of mpirun")

/* Opens the store and trains. */
typedef evc_status cli_trainer(cli_invocation *invocation, const evc_hooks *hooks,
                               evc_summary *summary);

/* On rank 0, calls `trainer` and reports its run. Other MPI ranks evaluate rollouts for it. */
evc_status cli_run_trainer(cli_invocation *invocation, cli_trainer *trainer);
