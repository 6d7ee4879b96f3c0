#include "base/text.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct command_flags {
    bool yes;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, yes, nullptr, "skip the confirmation prompt")}, {}};

static bool confirm_deletion(const evc_run *runs, size_t count) {
    char answer[CLI_NUMBER_SIZE] = "";
    for (const evc_run *run = runs; run < runs + count; run++) {
        cli_log("run %" PRId64 "%s%s: %s, %s, %" PRId64 " generations", run->id,
                *run->name ? ", " : "", run->name, run->game, run->algo, run->generations);
    }
    fprintf(stderr, "Permanently delete %s? [y/N] ", count == 1 ? "this run" : "these runs");
    if (!fgets(answer, sizeof answer, stdin) || !isatty(STDIN_FILENO)) {
        fputc('\n', stderr);
    }
    evc_span word = evc_trim_span(evc_make_span(answer));
    return evc_is_same_name(word, "y") || evc_is_same_name(word, "yes");
}

static evc_status delete_runs(cli_invocation *invocation, const evc_run *runs, size_t count) {
    const command_flags *flags = invocation->flags;
    if (!flags->yes && !confirm_deletion(runs, count)) {
        return evc_fail(EVC_BAD_ORDER, "nothing was deleted; answer y, or give --yes");
    }
    int64_t *ids = calloc(count + 1, sizeof *ids);
    if (!ids) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = runs[i].id;
    }
    evc_status status = evc_store_delete(invocation->store, ids, count);
    free(ids);
    EVC_TRY(status);
    json_t *deleted = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(deleted, json_integer(runs[i].id));
    }
    json_object_set_new(invocation->result, "deleted", deleted);
    cli_print(invocation, "Deleted %zu run%s", count, count == 1 ? "" : "s");
    return EVC_OK;
}

static evc_status run_command(cli_invocation *invocation) {
    evc_run *runs;
    size_t count;
    EVC_TRY(cli_open_store(invocation, EVC_STORE_WRITE));
    EVC_TRY(evc_store_runs(invocation->store, invocation->arguments, &runs, &count));
    evc_status status = delete_runs(invocation, runs, count);
    evc_runs_free(runs, count);
    return status;
}

const cli_command cli_delete = {
    .name = "delete",
    .arguments = "RUN...",
    .min_arguments = 1,
    .max_arguments = CLI_UNLIMITED_ARGUMENTS,
    .summary = "delete runs, after confirmation",
    .details = "A sweep's name selects all of its runs. If one is being trained, none is deleted. "
               "Run ids are never reused.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .examples = EVC_PAIRS("evocade delete 3 4", "evocade delete flappy-sweep --yes"),
    .run = run_command,
};
