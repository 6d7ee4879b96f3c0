/* Finding, reading, adding, renaming and deleting runs. */
#include "base/text.h"
#include "experiments/store/run_lock.h"
#include "experiments/store/tables.h"

#include <inttypes.h>
#include <stdio.h>

#define RUN(field, type) EVC_COLUMN(evc_run, field, type)
/* clang-format off */
static const evc_sql_column columns[] = {
    RUN(id, INT64), RUN(name, TEXT), RUN(game, TEXT), RUN(algo, TEXT), RUN(seed, INT64),
    RUN(state, STATE), RUN(ending, TEXT), RUN(generations, INT64), RUN(steps, INT64),
    RUN(seconds, REAL), RUN(digest, HEX), RUN(champion, INT64), RUN(solved_generation, INT64),
    RUN(solved_steps, INT64), RUN(solved_seconds, REAL), RUN(test_episodes, INT64),
    RUN(test_score, REAL), RUN(test_success, REAL), RUN(solved, SUCCESS), RUN(sweep, TEXT),
    RUN(command, TEXT), RUN(created, TEXT), RUN(version, TEXT), RUN(game_version, INT64),
    RUN(algo_version, INT64), RUN(options, JSON), RUN(changes, JSON), RUN(settings, JSON),
    RUN(method, JSON), RUN(start, BLOB), RUN(identity, HEX), RUN(protocol_version, INT64),
    RUN(training_steps, INT64), RUN(solved_training_steps, INT64), RUN(validation_score, REAL),
    RUN(inherited_steps, INT64), RUN(lineage, TEXT), RUN(task_kind, TASK_KIND), RUN(spaces, TEXT),
    RUN(repeatable, BOOL), RUN(score_only, BOOL), RUN(test_options, JSON), RUN(test_levels, INT64),
    RUN(tests_trained_on, BOOL), RUN(archive_side, INT64), RUN(coverage, REAL),
    RUN(qd_score, REAL), RUN(max_fitness, REAL), RUN(thinned_from, INT64),
    RUN(logged_bytes, INT64), {}};
/* clang-format on */
const evc_record evc_run_record = {.table = "runs", .size = sizeof(evc_run), .columns = columns};

static evc_status fail_unknown_id(evc_store *store, int64_t id) {
    return evc_fail(EVC_NOT_FOUND, "%s has no run %" PRId64, store->path, id);
}

static evc_status fail_unknown_name(evc_store *store, const char *name) {
    constexpr int max_names = 200;
    char *names[max_names + 1] = {};
    evc_query query = evc_query_open(
        store,
        "SELECT name FROM runs WHERE name != '' UNION SELECT sweep FROM runs WHERE sweep != ''",
        "");
    for (int i = 0; i < max_names && evc_query_next(&query); i++) {
        names[i] = sqlite3_mprintf("%s", sqlite3_column_text(query.statement, 0));
    }
    (void)evc_query_close(&query);
    (void)evc_fail_unknown("run name", name, (const char *const *)names);
    for (int i = 0; i < max_names; i++) {
        sqlite3_free(names[i]);
    }
    return evc_fail(EVC_NOT_FOUND, "%s: %s", store->path, evc_error());
}

evc_status evc_store_find(evc_store *store, const char *selector, int64_t *id) {
    if (!selector) {
        EVC_TRY(evc_sql(store, id, "SELECT max(id) FROM runs", ""));
        return *id ? EVC_OK : evc_fail(EVC_NOT_FOUND, "%s has no runs", store->path);
    }
    if (evc_is_run_id(selector)) {
        EVC_TRY(evc_sql(store, id, "SELECT id FROM runs WHERE id = ?", "t", selector));
        return *id ? EVC_OK : evc_fail(EVC_NOT_FOUND, "%s has no run %.80s", store->path, selector);
    }
    static const char sql[] = "SELECT min(id) FROM runs WHERE name = ?1 AND ?1 != '' AND id > ?2";
    EVC_TRY(evc_sql(store, id, sql, "ti", selector, (int64_t)0));
    if (!*id) {
        return fail_unknown_name(store, selector);
    }
    int64_t other_id;
    EVC_TRY(evc_sql(store, &other_id, sql, "ti", selector, *id));
    if (!other_id) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_ARGUMENT,
                    "runs %" PRId64 " and %" PRId64 " are both named '%s'; give an id", *id,
                    other_id, selector);
}

static void update_running_state(evc_store *store, evc_run *run) {
    if (run->state == EVC_RUN_STOPPED && evc_is_run_locked(store, run->id)) {
        run->state = EVC_RUN_RUNNING;
    }
}

evc_status evc_store_run(evc_store *store, int64_t id, evc_run *run) {
    *run = (evc_run){};
    evc_query query = evc_select(store, &evc_run_record, "WHERE id = ?1", id, 0);
    const bool found = evc_select_next(&query, &evc_run_record, run);
    EVC_TRY(evc_query_close(&query));
    if (!found) {
        return fail_unknown_id(store, id);
    }
    update_running_state(store, run);
    return EVC_OK;
}

/* Appends the ids that `selector` matches to a JSON array. A merge or an older file can give a run
 * the name of a sweep. */
static evc_status append_selected_ids(evc_store *store, const char *selector, sqlite3_str *ids) {
    int64_t id;
    const evc_status run_status = evc_store_find(store, selector, &id);
    if (run_status == EVC_OK) {
        sqlite3_str_appendf(ids, "%lld,", (long long)id);
    }
    if ((run_status != EVC_OK && run_status != EVC_NOT_FOUND) || !*selector ||
        (run_status == EVC_OK && evc_is_run_id(selector))) {
        return run_status;
    }
    evc_query query =
        evc_query_open(store, "SELECT id FROM runs WHERE sweep = ? ORDER BY id", "t", selector);
    bool is_sweep = false;
    while (evc_query_next(&query)) {
        is_sweep = true;
        sqlite3_str_appendf(ids, "%lld,", sqlite3_column_int64(query.statement, 0));
    }
    EVC_TRY(evc_query_close(&query));
    if (is_sweep && run_status == EVC_OK) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "'%s' names both run %" PRId64 " and a sweep; rename the run, or give ids",
                        selector, id);
    }
    return is_sweep ? EVC_OK : run_status;
}

/* Selects each run once, in the order of its first match. */
static evc_query select_runs(evc_store *store, const char *const *selectors) {
    sqlite3_str *sql = sqlite3_str_new(store->db);
    evc_query query = {.store = store};
    sqlite3_str_appendall(sql, "JOIN (SELECT value, min(key) AS position FROM json_each('[");
    for (; *selectors && !query.status; selectors++) {
        query.status = append_selected_ids(store, *selectors, sql);
    }
    sqlite3_str_appendall(sql, "null]') GROUP BY value) ON id = value ORDER BY position");
    char *clauses = sqlite3_str_finish(sql);
    if (!query.status && !clauses) {
        query.status = evc_out_of_memory();
    }
    if (!query.status) {
        query = evc_select(store, &evc_run_record, clauses, 0, 0);
    }
    sqlite3_free(clauses);
    return query;
}

evc_status evc_store_runs(evc_store *store, const char *const *selectors, evc_run **runs,
                          size_t *count) {
    const evc_query query = selectors && *selectors
                                ? select_runs(store, selectors)
                                : evc_select(store, &evc_run_record, "ORDER BY id", 0, 0);
    EVC_TRY(evc_select_all(query, &evc_run_record, (void **)runs, count));
    for (size_t i = 0; i < *count; i++) {
        update_running_state(store, &(*runs)[i]);
    }
    return EVC_OK;
}

evc_query evc_select_duplicate_runs(evc_store *store, const evc_run *run) {
    const evc_query query = evc_select(
        store, &evc_run_record, "WHERE identity = printf('%016x', ?1) AND sweep = ?2 ORDER BY id",
        (int64_t)run->identity, 0);
    sqlite3_bind_text(query.statement, 2, run->sweep, -1, SQLITE_TRANSIENT);
    return query;
}

/* Refuses `name` if a run other than `run_id` has it. */
static evc_status check_no_run_named(evc_store *store, int64_t run_id, const char *name) {
    int64_t other_id;
    EVC_TRY(evc_sql(store, &other_id,
                    "SELECT id FROM runs WHERE ?1 != '' AND name = ?1 AND id != ?", "ti", name,
                    run_id));
    if (!other_id) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_ARGUMENT, "run %" PRId64 " is already named '%s'", other_id, name);
}

/* Runs and sweeps share one namespace. */
static evc_status check_name_available(evc_store *store, int64_t run_id, const char *name) {
    EVC_TRY(evc_check_run_name(name));
    EVC_TRY(check_no_run_named(store, run_id, name));
    int64_t is_sweep;
    EVC_TRY(
        evc_sql(store, &is_sweep, "SELECT 1 FROM runs WHERE ?1 != '' AND sweep = ?1", "t", name));
    return is_sweep ? evc_fail(EVC_BAD_ARGUMENT, "a sweep is already named '%s'", name) : EVC_OK;
}

evc_status evc_run_put(evc_store *store, evc_run *run) {
    return evc_put(store, &evc_run_record, run, run->score_only);
}

evc_status evc_run_add(evc_store *store, evc_run *run) {
    EVC_TRY(check_name_available(store, 0, run->name));
    EVC_TRY(check_no_run_named(store, 0, run->sweep));
    return evc_run_put(store, run);
}

static evc_status rename_run(evc_store *store, int64_t run_id, const char *name) {
    EVC_TRY(check_name_available(store, run_id, name));
    EVC_TRY(evc_sql(store, nullptr, "UPDATE runs SET name = ? WHERE id = ?", "ti", name, run_id));
    return sqlite3_changes(store->db) ? EVC_OK : fail_unknown_id(store, run_id);
}

evc_status evc_store_rename(evc_store *store, int64_t run_id, const char *name) {
    EVC_TRY(evc_begin(store));
    return evc_end(store, rename_run(store, run_id, name));
}

evc_status evc_run_delete(evc_store *store, int64_t run_id) {
    evc_run_lock lock = {};
    EVC_TRY(evc_run_lock_acquire(store, run_id, &lock));
    evc_run_lock_release(&lock);
    EVC_TRY(evc_sql(store, nullptr, "DELETE FROM runs WHERE id = ?", "i", run_id));
    if (!sqlite3_changes(store->db)) {
        return fail_unknown_id(store, run_id);
    }
    for (const evc_record *const *part = evc_run_parts; *part; part++) {
        char sql[EVC_VALUE_SIZE];
        snprintf(sql, sizeof sql, "DELETE FROM %s WHERE run = ?", (*part)->table);
        EVC_TRY(evc_sql(store, nullptr, sql, "i", run_id));
    }
    return EVC_OK;
}

evc_status evc_store_delete(evc_store *store, const int64_t *runs, size_t count) {
    evc_status status = evc_begin(store);
    for (size_t i = 0; i < count && status == EVC_OK; i++) {
        status = evc_run_delete(store, runs[i]);
    }
    return evc_end(store, status);
}
