#include "cli/cli.h"

#include <evocade/check.h>

#include <stdio.h>

/* `cause` is null if the check passed. */
static void report_check(cli_invocation *invocation, json_t *rows, const evc_check_info *check,
                         const char *cause) {
    json_array_append_new(rows, json_pack("{sssbso}", "name", check->name, "passed", !cause,
                                          "cause", cause ? cli_encode_text(cause) : json_null()));
    cli_print(invocation, "%-6s %-16s  %s", cause ? "FAILED" : "ok", check->name,
              cause ? cause : check->summary);
    fflush(stdout); /* the next check may crash in the game's code */
}

static evc_status run_command(cli_invocation *invocation) {
    evc_game_builds builds;
    EVC_TRY(evc_game_open_builds(invocation->arguments[0], &builds));
    json_t *rows = json_array();
    json_object_set_new(invocation->result, "checks", rows);
    int failure_count = 0;
    for (int i = 0; evc_check_at(i); i++) {
        const evc_status status =
            evc_run_check(&builds, evc_settings_pairs(&invocation->options), i);
        if (status != EVC_OK && status != EVC_BAD_DATA) {
            return status;
        }
        report_check(invocation, rows, evc_check_at(i), status == EVC_OK ? nullptr : evc_error());
        failure_count += status != EVC_OK;
        if (i == 0 && failure_count) {
            break;
        }
    }
    json_object_set_new(invocation->result, "passed", json_boolean(!failure_count));
    return failure_count ? evc_fail(EVC_BAD_DATA, "%s failed %d of %zu checks",
                                    invocation->arguments[0], failure_count, json_array_size(rows))
                         : EVC_OK;
}

const cli_command cli_check = {
    .name = "check",
    .arguments = "GAME",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "run the conformance checks on a game",
    .details = "GAME is the path of a plug-in's library, or a built-in game. It plays random "
               "actions, with the given options and with random ones, and prints the cause of each "
               "failure. One fault may fail several checks, so fix the first.",
    .shared_flags = CLI_SET,
    .examples = EVC_PAIRS("evocade check flappy", "evocade check cartpole --set sticky=0.5 --json"),
    .run = run_command,
};
