#include "cli/cli.h"

#include <inttypes.h>

static evc_status run_command(cli_invocation *invocation) {
    const char *name = invocation->arguments[1];
    int64_t id;
    EVC_TRY(cli_open_run(invocation, EVC_STORE_WRITE, &id));
    EVC_TRY(evc_store_rename(invocation->store, id, name));
    json_object_update_new(invocation->result, json_pack("{sI so}", "run", (json_int_t)id, "name",
                                                         cli_encode_text(name)));
    cli_print(invocation, "Run %" PRId64 " %s%s", id, *name ? "is now named " : "now has no name",
              name);
    return EVC_OK;
}

const cli_command cli_rename = {
    .name = "rename",
    .arguments = "RUN NAME",
    .min_arguments = 2,
    .max_arguments = 2,
    .summary = "give a run a name",
    .details = "A name must differ from those of other runs and of sweeps, and must not be a "
               "number. An empty name removes it.",
    .examples = EVC_PAIRS("evocade rename 3 'wide gap'"),
    .run = run_command,
};
