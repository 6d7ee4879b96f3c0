#include "experiments/store/leaderboard.h"
#include "base/hash.h"
#include "experiments/store/tables.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct entry_row {
    int64_t id, game_version, steps;
    char *game, *player, *created;
    bool agent, success;
    double score;
    uint64_t seed;
    evc_settings options;
    uint64_t board; /* a hash of the game, its version and its options */
    evc_sql_blob actions;
} entry_row;

#define ROW(field, type) EVC_COLUMN(entry_row, field, type)
/* clang-format off */
static const evc_sql_column columns[] = {
    ROW(id, INT64), ROW(game, TEXT), ROW(game_version, INT64), ROW(player, TEXT), ROW(agent, BOOL),
    ROW(score, REAL), ROW(success, BOOL), ROW(seed, INT64), ROW(steps, INT64), ROW(created, TEXT),
    ROW(options, JSON), ROW(board, INT64), ROW(actions, BLOB), {}};
/* clang-format on */
static const evc_record record = {
    .table = "leaderboard", .size = sizeof(entry_row), .columns = columns};

static uint64_t hash_board(const evc_env *env) {
    const evc_env_info *info = evc_env_describe(env);
    uint64_t hash = evc_hash_text((uint64_t)info->game->version, info->game->name);
    for (evc_pairs pair = info->settings; *pair; pair++) {
        hash = evc_hash_text(hash, *pair);
    }
    return hash;
}

static size_t get_action_size(const evc_env *env) {
    int controls = evc_env_describe(env)->control_count;
    return controls ? (size_t)controls * sizeof(float) : sizeof(int32_t);
}

static evc_status replay_entry(const evc_env *env, const evc_entry *entry, evc_standing *result) {
    evc_batch *batch;
    EVC_TRY(evc_batch_create(env, 1, EVC_AUTORESET_DISABLED, nullptr, &batch));
    evc_status status = evc_batch_reset(batch, &entry->seed, nullptr, nullptr);
    for (size_t i = 0; i < entry->steps && status == EVC_OK; i++) {
        status = evc_batch_step(batch, (const char *)entry->actions + i * get_action_size(env),
                                &(evc_results){});
    }
    if (status == EVC_OK) {
        status = evc_batch_standing(batch, 0, result);
    }
    evc_batch_destroy(batch);
    return status;
}

/* Inserts the row unless an equal entry is stored, and sets its id to that of either. */
static evc_status add_unique_entry(evc_store *store, entry_row *row) {
    EVC_TRY(evc_sql(store, &row->id,
                    "SELECT id FROM leaderboard WHERE board = ? AND seed = ? AND player = ? AND "
                    "actions IS ?",
                    "iitb", row->board, row->seed, row->player, row->actions.bytes,
                    row->actions.size));
    return row->id ? EVC_OK : evc_put(store, &record, row, false);
}

evc_status evc_leaderboard_add(evc_store *store, const evc_env *env, evc_entry *entry) {
    const evc_env_info *info = evc_env_describe(env);
    evc_standing result;
    EVC_TRY(replay_entry(env, entry, &result));
    entry->score = result.score;
    entry->success = result.success;
    evc_format_timestamp(entry->created);
    entry_row row = {.game = (char *)info->game->name,
                     .game_version = info->game->version,
                     .player = entry->player,
                     .created = entry->created,
                     .agent = entry->agent,
                     .success = entry->success,
                     .score = entry->score,
                     .seed = entry->seed,
                     .steps = (int64_t)entry->steps,
                     .board = hash_board(env),
                     .actions = {.bytes = entry->steps ? entry->actions : nullptr,
                                 .size = entry->steps * get_action_size(env)}};
    evc_status status = evc_settings_add(&row.options, info->settings);
    if (status == EVC_OK) {
        status = evc_begin(store);
    }
    if (status == EVC_OK) {
        status = evc_end(store, add_unique_entry(store, &row));
    }
    entry->id = row.id;
    evc_settings_free(&row.options);
    return status;
}

static evc_entry make_entry(const entry_row *row) {
    evc_entry entry = {.id = row->id,
                       .agent = row->agent,
                       .seed = row->seed,
                       .steps = (size_t)row->steps,
                       .score = row->score,
                       .success = row->success};
    snprintf(entry.player, sizeof entry.player, "%s", row->player);
    snprintf(entry.created, sizeof entry.created, "%s", row->created);
    return entry;
}

evc_status evc_leaderboard_top(evc_store *store, const evc_env *env, evc_entrants entrants,
                               evc_entry *entries, size_t capacity, size_t *count) {
#define RANK_ORDER "ORDER BY score DESC, success DESC, id"
    static const char *const filters[] = {
        [EVC_EVERY_ENTRY] = "WHERE board = ?1 " RANK_ORDER " LIMIT ?2",
        [EVC_EACH_PLAYER] =
            "WHERE id IN (SELECT first_value(id) OVER (PARTITION BY player, agent " RANK_ORDER
            ") FROM leaderboard WHERE board = ?1) " RANK_ORDER " LIMIT ?2",
        [EVC_PEOPLE] = "WHERE board = ?1 AND NOT agent " RANK_ORDER " LIMIT ?2",
    };
    evc_query query =
        evc_select(store, &record, filters[entrants], (int64_t)hash_board(env), (int64_t)capacity);
    *count = 0;
    for (entry_row row = {}; evc_select_next(&query, &record, &row);
         evc_record_free(&record, &row)) {
        entries[(*count)++] = make_entry(&row);
    }
    return evc_query_close(&query);
}

evc_status evc_leaderboard_boards(evc_store *store, const evc_game *game,
                                  evc_status (*visit)(void *context, const evc_env *board),
                                  void *context) {
    evc_query query = evc_select(
        store, &record,
        "WHERE id IN (SELECT min(id) FROM leaderboard GROUP BY board) ORDER BY game, id", 0, 0);
    for (entry_row row = {}; evc_select_next(&query, &record, &row);
         evc_record_free(&record, &row)) {
        if (game && strcmp(game->name, row.game) != 0) {
            continue;
        }
        evc_env *board;
        (void)evc_create_stored_env(row.game, row.game_version, &row.options, game, &board);
        query.status = visit(context, board);
        evc_env_destroy(board);
    }
    return evc_query_close(&query);
}

static evc_status check_entry(const entry_row *row, const evc_game *game, evc_entry *entry,
                              evc_env **env) {
    evc_standing result;
    EVC_TRY(evc_create_stored_env(row->game, row->game_version, &row->options, game, env));
    *entry = make_entry(row);
    entry->actions = row->actions.bytes;
    if (entry->steps != row->actions.size / get_action_size(*env) ||
        hash_board(*env) != row->board || replay_entry(*env, entry, &result) != EVC_OK ||
        result.score != entry->score || result.success != entry->success) {
        return evc_fail(EVC_BAD_DATA, "its actions do not give its score");
    }
    return EVC_OK;
}

evc_status evc_leaderboard_open(evc_store *store, int64_t id, const evc_game *game,
                                evc_entry *entry, evc_env **env) {
    entry_row row = {};
    evc_query query = evc_select(store, &record, "WHERE id = ?1", id, 0);
    bool found = evc_select_next(&query, &record, &row);
    *env = nullptr;
    EVC_TRY(evc_query_close(&query));
    evc_status status = found ? check_entry(&row, game, entry, env)
                              : evc_fail(EVC_NOT_FOUND, "it is not in %s", store->path);
    if (status == EVC_OK) {
        row.actions.bytes = nullptr; /* ownership passes to the caller */
    }
    evc_record_free(&record, &row);
    if (status == EVC_OK) {
        return EVC_OK;
    }
    evc_env_destroy(*env);
    *env = nullptr;
    *entry = (evc_entry){};
    return evc_fail(status, "leaderboard entry %" PRId64 ": %s", id, evc_error());
}

evc_status evc_leaderboard_merge(evc_store *target, evc_store *source) {
    evc_query query = evc_select(source, &record, "ORDER BY id", 0, 0);
    for (entry_row row = {}; evc_select_next(&query, &record, &row);
         evc_record_free(&record, &row)) {
        query.status = add_unique_entry(target, &row);
    }
    return evc_query_close(&query);
}
