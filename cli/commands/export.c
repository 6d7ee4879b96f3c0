#include "cli/cli.h"

#include <evocade/export.h>

#include <inttypes.h>
#include <stdlib.h>

typedef struct command_flags {
    const char *out, *cell, *champion, *prefix;
    int64_t generation;
    int32_t table;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, out, nullptr, "FILE: X.json, X.c or X.csv")},
    {EVC_NUMBER(command_flags, generation, nullptr, 1, 1e15,
                "G: use the best of generation G instead of the champion")},
    {EVC_FIELD(command_flags, cell, nullptr, "COLUMN,ROW: an elite of a MAP-Elites run")},
    {EVC_FIELD(command_flags, champion, nullptr, "GAME: the game's built-in champion")},
    {EVC_FIELD(command_flags, prefix, "agent", "NAME: prefix of the identifiers in the C file")},
    {EVC_ONE_OF(command_flags, table, "generations", evc_csv_log_names,
                "the table to write as CSV")},
    {}};

enum { FORMAT_JSON, FORMAT_C, FORMAT_CSV };
static const char *const extensions[] = {"json", "c", "csv", nullptr};

static evc_status write_genome(cli_invocation *invocation, int format, FILE *file) {
    const command_flags *flags = invocation->flags;
    if (invocation->task) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "X.json and X.c need a game; export the agent of %s with to_onnx in Python",
                        invocation->library);
    }
    evc_source source = {.db = invocation->db,
                         .which = invocation->arguments[0],
                         .champion = flags->champion,
                         .generation = flags->generation,
                         .cell = flags->cell,
                         .game = invocation->game};
    const evc_hooks hooks = cli_make_hooks(invocation);
    source.hooks = &hooks;
    evc_player player;
    EVC_TRY(evc_player_open(&source, &player));
    char *json = nullptr;
    evc_status status = format == FORMAT_C ? evc_export_c(&player, flags->prefix, file)
                                           : evc_player_json(&player, &json);
    if (json) {
        fputs(json, file);
    }
    free(json);
    evc_player_free(&player);
    return status;
}

static evc_status write_log(cli_invocation *invocation, FILE *file) {
    const command_flags *flags = invocation->flags;
    if (flags->generation || flags->cell || flags->champion) {
        return evc_fail(
            EVC_BAD_ARGUMENT,
            "--generation, --cell and --champion select a genome, which needs --out X.json or X.c");
    }
    EVC_TRY(cli_open_store(invocation, EVC_STORE_READ));
    char latest[CLI_NUMBER_SIZE];
    const char *runs[] = {invocation->arguments[0], nullptr};
    if (!runs[0]) {
        int64_t id;
        EVC_TRY(evc_store_find(invocation->store, nullptr, &id));
        snprintf(latest, sizeof latest, "%" PRId64, id);
        runs[0] = latest;
    }
    return evc_export_csv(invocation->store, runs, (evc_csv_log)flags->table, file);
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    int format;
    evc_output output;
    if (!flags->out) {
        return evc_fail(EVC_BAD_ARGUMENT, "export needs --out X.json, X.c or X.csv");
    }
    EVC_TRY(evc_output_format(flags->out, extensions, &format));
    if (format != FORMAT_CSV && cli_has_flag(invocation, "table")) {
        return evc_fail(EVC_BAD_ARGUMENT, "--table has no effect without --out X.csv");
    }
    if (format != FORMAT_C && cli_has_flag(invocation, "prefix")) {
        return evc_fail(EVC_BAD_ARGUMENT, "--prefix has no effect without --out X.c");
    }
    EVC_TRY(cli_open_output(invocation, flags->out, &output));
    EVC_TRY(evc_output_close(&output, format == FORMAT_CSV
                                          ? write_log(invocation, output.file)
                                          : write_genome(invocation, format, output.file)));
    json_object_set_new(invocation->result, "out", cli_encode_text(flags->out));
    cli_print(invocation, "Wrote %s", flags->out);
    return EVC_OK;
}

const cli_command cli_export = {
    .name = "export",
    .arguments = "[RUN | FILE]",
    .max_arguments = 1,
    .summary = "export a genome as JSON or C, or the logs as CSV",
    .details = "X.json is a genome file, which eval, replay, train --from and Python load. X.c "
               "needs no library, and gives the same actions. For X.csv, RUN may name a sweep.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_GAME,
    .examples =
        (const char *const[]){"evocade export --out agent.json", "evocade export 3 --out agent.c",
                              "evocade export 3 --table tests --out tests.csv", nullptr},
    .run = run_command,
};
