#include "base/text.h"
#include "cli/cli.h"

#include <evocade/play.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct command_flags {
    int32_t top;
    bool all, check;
    const char *enter;
    uint64_t seed;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_NUMBER(command_flags, top, "10", 1, 100000, "number of entries listed for each board")},
    {EVC_FIELD(command_flags, all, nullptr, "list all of a player's entries, not only the best")},
    {EVC_FIELD(command_flags, check, nullptr,
               "replay each listed entry's actions, and verify its score")},
    {EVC_FIELD(
        command_flags, enter, nullptr,
        "RUN: first add an entry played by this run's agent; or a genome file, or 'champion'")},
    {EVC_FIELD(command_flags, seed, "0", "the level that --enter plays")},
    {},
};

typedef struct listing {
    cli_invocation *invocation;
    evc_entry *entries; /* with capacity for --top */
    json_t *boards;
    int invalid_count;
} listing;

static bool verify_entry(listing *list, const evc_env *board, const evc_entry *listed) {
    evc_entry entry;
    evc_env *env;
    if (evc_leaderboard_open(list->invocation->store, listed->id, evc_env_describe(board)->game,
                             &entry, &env) != EVC_OK) {
        cli_log("%s", evc_error());
        list->invalid_count++;
        return false;
    }
    free(entry.actions);
    evc_env_destroy(env);
    return true;
}

static json_t *add_entry(listing *list, const evc_env *board, size_t rank, evc_table *table) {
    const command_flags *flags = list->invocation->flags;
    const evc_entry *entry = &list->entries[rank];
    bool is_valid = !flags->check || verify_entry(list, board, entry);
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, entry->seed);
    evc_table_number(table, (double)rank + 1, 0);
    evc_table_text(table, "%s", entry->player);
    evc_table_text(table, entry->agent ? "agent" : "person");
    evc_table_number(table, entry->score, entry->score == floor(entry->score) ? 0 : 1);
    evc_table_text(table, "%s", entry->success ? "yes" : "");
    evc_table_number(table, (double)entry->id, 0);
    evc_table_text(table, "%s", seed);
    evc_table_text(table, "%.16s", entry->created);
    evc_table_text(table, "%s", !flags->check ? "" : is_valid ? "right" : "WRONG");
    return json_pack("{sI so sb so sb sI ss so so*}", "entry", (json_int_t)entry->id, "player",
                     cli_encode_text(entry->player), "agent", entry->agent, "score",
                     cli_encode_number(entry->score), "success", entry->success, "steps",
                     (json_int_t)entry->steps, "seed", seed, "created",
                     cli_encode_text(entry->created), "right",
                     flags->check ? json_boolean(is_valid) : nullptr);
}

static evc_status list_entries(listing *list, const evc_env *board, evc_pairs changes) {
    const command_flags *flags = list->invocation->flags;
    const char *game = evc_env_describe(board)->game->name;
    size_t count;
    EVC_TRY(evc_leaderboard_top(list->invocation->store, board,
                                flags->all ? EVC_EVERY_ENTRY : EVC_EACH_PLAYER, list->entries,
                                (size_t)flags->top, &count));
    if (!count) {
        return EVC_OK;
    }
    char options[400];
    evc_join_names(changes, options, sizeof options);
    if (json_array_size(list->boards)) {
        cli_print(list->invocation, "%s", "");
    }
    cli_print(list->invocation, "%s%s%s", game, *options ? ": " : "", options);
    evc_table table = {.headings = EVC_PAIRS("rank", "player", "kind", "score", "success", "entry",
                                             "level", "played (UTC)", "check")};
    json_t *entries = json_array();
    for (size_t rank = 0; rank < count; rank++) {
        json_array_append_new(entries, add_entry(list, board, rank, &table));
    }
    json_array_append_new(list->boards, json_pack("{ss so so}", "game", game, "options",
                                                  cli_encode_pairs(changes), "entries", entries));
    return evc_table_finish(&table, EVC_TABLE_ALIGNED, list->invocation->json ? nullptr : stdout);
}

static evc_status list_board(void *list, const evc_env *board) {
    if (!board) {
        cli_log("a board is skipped: %s", evc_error());
        return EVC_OK;
    }
    evc_settings changes = {};
    evc_status status = evc_env_changes(board, &changes);
    if (status == EVC_OK) {
        status = list_entries(list, board, evc_settings_pairs(&changes));
    }
    evc_settings_free(&changes);
    return status;
}

static evc_status enter_and_list(listing *list, const evc_game *game) {
    cli_invocation *invocation = list->invocation;
    const command_flags *flags = invocation->flags;
    evc_player agent;
    evc_entry entry;
    EVC_TRY(evc_contender_open(invocation->db, game, flags->enter,
                               evc_settings_pairs(&invocation->options), &agent));
    evc_status status = cli_open_store(invocation, EVC_STORE_CREATE);
    if (status == EVC_OK) {
        status = evc_enter_agent(invocation->store, &agent, flags->seed, &entry);
    }
    if (status == EVC_OK) {
        cli_log("entry %" PRId64 ": %s scores %.10g", entry.id, entry.player, entry.score);
        status = list_board(list, agent.env);
    }
    evc_player_free(&agent);
    return status;
}

static evc_status list_boards(listing *list) {
    cli_invocation *invocation = list->invocation;
    const command_flags *flags = invocation->flags;
    const evc_game *game = nullptr;
    if (invocation->argument_count) {
        EVC_TRY(evc_game_open(invocation->arguments[0], &game));
    } else if (flags->enter || invocation->options.count) {
        return evc_fail(EVC_BAD_ARGUMENT, "--enter and --set need a game");
    }
    if (flags->enter) {
        return enter_and_list(list, game);
    }
    EVC_TRY(cli_open_store(invocation, EVC_STORE_READ));
    if (!invocation->options.count) {
        return evc_leaderboard_boards(invocation->store, game, list_board, list);
    }
    evc_env *board;
    EVC_TRY(evc_env_create(game, evc_settings_pairs(&invocation->options), &board));
    evc_status status = list_board(list, board);
    evc_env_destroy(board);
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    listing list = {.invocation = invocation,
                    .entries = calloc((size_t)flags->top, sizeof *list.entries),
                    .boards = json_array()};
    json_object_set_new(invocation->result, "boards", list.boards);
    evc_status status = list.entries ? list_boards(&list) : evc_out_of_memory();
    free(list.entries);
    EVC_TRY(status);
    if (!json_array_size(list.boards)) {
        cli_log("no entries yet: try `evocade play flappy`");
    }
    return list.invalid_count
               ? evc_fail(EVC_BAD_DATA, "entries that fail the check: %d", list.invalid_count)
               : EVC_OK;
}

const cli_command cli_leaderboard = {
    .name = "leaderboard",
    .arguments = "[GAME]",
    .max_arguments = 1,
    .summary = "list the best scores of people and agents",
    .details = "Each game has a board for each set of options. `evocade replay --entry N` shows an "
               "entry.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_SET,
    .examples = EVC_PAIRS("evocade leaderboard", "evocade leaderboard flappy --enter champion",
                          "evocade leaderboard cannon --set level=3 --check"),
    .run = run_command,
};
