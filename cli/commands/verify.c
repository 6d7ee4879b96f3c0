#include "cli/training.h"

#include <inttypes.h>

static evc_status run_command(cli_invocation *invocation) {
    int64_t id, generation;
    EVC_TRY(cli_open_run(invocation, EVC_STORE_READ, &id));
    evc_run stored;
    EVC_TRY(evc_store_run(invocation->store, id, &stored));
    evc_hooks hooks = cli_make_hooks(invocation);
    evc_status status =
        evc_verify_with(invocation->store, id, cli_get_components(invocation), &hooks, &generation);
    json_object_update_new(invocation->result, cli_encode_run(&stored));
    const bool was_compared = status == EVC_OK || status == EVC_BAD_DATA;
    json_object_set_new(invocation->result, "verified",
                        was_compared ? json_boolean(status == EVC_OK) : json_null());
    json_object_set_new(invocation->result, "first_difference",
                        generation ? json_integer(generation) : json_null());
    if (status == EVC_OK) {
        cli_print(invocation,
                  "Run %" PRId64 " is verified: %" PRId64 " generations, digest %016" PRIx64, id,
                  stored.generations, stored.digest);
    }
    evc_run_free(&stored);
    return status;
}

const cli_command cli_verify = {
    .name = "verify",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "recompute a run and compare it bit for bit",
    .details = "It compares every stored generation, episode, genome and test, and fails with the "
               "first generation that differs. It takes as long as the run did.",
    .shared_flags = CLI_THREADS | CLI_GAME,
    .examples = EVC_PAIRS("evocade verify", "evocade verify 3 --db theirs.db"),
    .run = run_command,
};
