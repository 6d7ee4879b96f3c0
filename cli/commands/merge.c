#include "cli/cli.h"

#include <inttypes.h>

static evc_status run_command(cli_invocation *invocation) {
    /* Validate every path before anything is copied. */
    for (const char *const *path = invocation->arguments; *path; path++) {
        evc_store *source;
        EVC_TRY(evc_store_open(*path, EVC_STORE_READ_ONLY, &source));
        evc_store_close(source);
    }
    EVC_TRY(cli_open_store(invocation, EVC_STORE_CREATE));
    evc_merged total = {};
    for (const char *const *path = invocation->arguments; *path; path++) {
        evc_merged before = total;
        EVC_TRY(evc_store_merge(invocation->store, *path, &total));
        json_object_update_new(invocation->result,
                               json_pack("{sI sI sI}", "added", (json_int_t)total.added, "updated",
                                         (json_int_t)total.updated, "skipped",
                                         (json_int_t)total.skipped));
        cli_print(invocation,
                  "%s: %" PRId64 " added, %" PRId64 " updated, %" PRId64 " already here", *path,
                  total.added - before.added, total.updated - before.updated,
                  total.skipped - before.skipped);
    }
    return EVC_OK;
}

const cli_command cli_merge = {
    .name = "merge",
    .arguments = "FILE...",
    .min_arguments = 1,
    .max_arguments = CLI_UNLIMITED_ARGUMENTS,
    .summary = "copy other databases' runs into this one",
    .details = "Each FILE is a database, which is opened read-only and copied in one transaction, "
               "with its leaderboard. A "
               "run that is already here is skipped. An unfinished one is updated.",
    .examples = EVC_PAIRS("evocade merge shard-*.db --db study.db"),
    .run = run_command,
};
