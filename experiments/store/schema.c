/* Format 2 is format 1 with appended columns and additional tables. Each appended column has an SQL
 * expression that derives it from a format 1 file: readers select it, and the migration stores it.
 *
 * A file's tables must have exactly the text that is built here, so any change to it needs a new
 * format. That text is also what ALTER TABLE ADD COLUMN produces. */
#include "experiments/store/schema.h"
#include "base/array.h"
#include "experiments/store/run_lock.h"

#include <inttypes.h>
#include <sys/stat.h>

static constexpr int APPLICATION_ID = 0x45564F43; /* "EVOC" */

typedef struct appended_column {
    const char *name, *type;
    const char *format1_value; /* an expression over the format 1 row `old` */
} appended_column;

typedef struct table_schema {
    const char *name;
    int first_format;
    const char *columns;
    const appended_column *appended_columns; /* null, or terminated by an empty row */
    const char *suffix;
    /* With appended columns: the primary key, and its equality with that of the row `derived`. */
    const char *key, *key_condition;
} table_schema;

/* Format 1 logged every validation episode that it counted in `steps`. */
#define VALIDATION_STEPS_THROUGH(last_generation) \
    "(SELECT CAST(total(e.steps) AS INTEGER) FROM generations AS g CROSS JOIN episodes AS e " \
    "ON e.run = g.run AND e.generation = g.generation WHERE g.run = old.id AND g.generation <= " \
    "old." last_generation " AND g.validation_score IS NOT NULL AND e.validation)"

static const appended_column run_columns[] = {
    {.name = "protocol_version", .type = "INTEGER", .format1_value = "old.state != 'outside'"},
    {.name = "training_steps",
     .type = "INTEGER",
     .format1_value = "old.steps - " VALIDATION_STEPS_THROUGH("generations")},
    {.name = "solved_training_steps",
     .type = "INTEGER",
     .format1_value = "old.solved_steps - " VALIDATION_STEPS_THROUGH("solved_generation")},
    {.name = "validation_score",
     .type = "REAL",
     .format1_value = "(SELECT g.validation_score FROM generations AS g "
                      "WHERE g.run = old.id AND g.generation = old.champion)"},
    {.name = "inherited_steps", .type = "INTEGER", .format1_value = "0"},
    /* Format 1 does not record a parent's settings, so the initial genome identifies the lineage.
     */
    {.name = "lineage",
     .type = "TEXT",
     .format1_value = "iif(old.start IS NULL, '', 'genome ' || hex(substr(old.start, -8)))"},
    {.name = "task_kind",
     .type = "TEXT",
     .format1_value =
         "iif(old.game IN ('cannon', 'cartpole', 'flappy', 'flutter', 'platformer', 'runner'), "
         "'game', 'plugin')"},
    {.name = "spaces", .type = "TEXT", .format1_value = "''"},
    {.name = "repeatable", .type = "INTEGER", .format1_value = "1"},
    {.name = "score_only", .type = "INTEGER", .format1_value = "0"},
    {.name = "test_options", .type = "TEXT", .format1_value = "old.options"},
    {.name = "test_levels", .type = "INTEGER", .format1_value = "0"},
    {.name = "tests_trained_on", .type = "INTEGER", .format1_value = "0"},
    {.name = "archive_side",
     .type = "INTEGER",
     .format1_value =
         "iif(old.algo = 'map-elites' AND old.state != 'outside' AND json_valid(old.method), "
         "CAST(json_extract(old.method, '$.grid') AS INTEGER), 0)"},
    {.name = "coverage", .type = "REAL", .format1_value = "NULL"},
    {.name = "qd_score", .type = "REAL", .format1_value = "NULL"},
    {.name = "max_fitness", .type = "REAL", .format1_value = "NULL"},
    {.name = "thinned_from", .type = "INTEGER", .format1_value = "0"},
    {.name = "logged_bytes", .type = "INTEGER", .format1_value = "0"},
    {},
};

static const appended_column generation_columns[] = {
    {.name = "training_steps",
     .type = "INTEGER",
     .format1_value = "old.steps - CAST(total(iif(old.validation_score IS NULL, 0, "
                      "(SELECT total(e.steps) FROM episodes AS e WHERE e.run = old.run AND "
                      "e.generation = old.generation AND e.validation))) "
                      "OVER (PARTITION BY old.run ORDER BY old.generation) AS INTEGER)"},
    {},
};

static const table_schema tables[] = {
    {.name = "runs",
     .first_format = 1,
     .columns =
         "  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, game TEXT, algo TEXT, seed INTEGER,\n"
         "  state TEXT, ending TEXT, generations INTEGER, steps INTEGER, seconds REAL, "
         "digest TEXT,\n"
         "  champion INTEGER, solved_generation INTEGER, solved_steps INTEGER, "
         "solved_seconds REAL,\n"
         "  test_episodes INTEGER, test_score REAL, test_success REAL, solved INTEGER,\n"
         "  sweep TEXT, command TEXT, created TEXT,\n"
         "  version TEXT, game_version INTEGER, algo_version INTEGER,\n"
         "  options TEXT, changes TEXT, settings TEXT, method TEXT, start BLOB, identity TEXT",
     .appended_columns = run_columns,
     .suffix = ")",
     .key = "id",
     .key_condition = "runs.id = derived.id"},
    {.name = "generations",
     .first_format = 1,
     .columns =
         "  run INTEGER, generation INTEGER, steps INTEGER, seconds REAL, population INTEGER,\n"
         "  best_fitness REAL, mean_fitness REAL, score REAL, success REAL, mean_score REAL,\n"
         "  validation_score REAL, validation_success REAL, digest TEXT",
     .appended_columns = generation_columns,
     .suffix = ",\n  PRIMARY KEY (run, generation)) WITHOUT ROWID",
     .key = "run, generation",
     .key_condition =
         "generations.run = derived.run AND generations.generation = derived.generation"},
    {.name = "episodes",
     .first_format = 1,
     .columns =
         "  run INTEGER, generation INTEGER, episode INTEGER, member INTEGER, best INTEGER,\n"
         "  validation INTEGER, seed INTEGER, score REAL, reward REAL, steps INTEGER, "
         "success INTEGER",
     .suffix = ",\n  PRIMARY KEY (run, generation, episode)) WITHOUT ROWID"},
    {.name = "tests",
     .first_format = 1,
     .columns = "  run INTEGER, episode INTEGER,\n"
                "  seed INTEGER, score REAL, reward REAL, steps INTEGER, success INTEGER",
     .suffix = ",\n  PRIMARY KEY (run, episode)) WITHOUT ROWID"},
    {.name = "genomes",
     .first_format = 1,
     .columns = "  run INTEGER, generation INTEGER, checksum INTEGER, genome BLOB",
     .suffix = ",\n  PRIMARY KEY (run, generation))"},
    {.name = "checkpoints",
     .first_format = 1,
     .columns = "run INTEGER PRIMARY KEY, checkpoint BLOB",
     .suffix = ")"},
    {.name = "leaderboard",
     .first_format = 1,
     .columns =
         "  id INTEGER PRIMARY KEY AUTOINCREMENT, game TEXT, game_version INTEGER, player TEXT,\n"
         "  agent INTEGER, score REAL, success INTEGER, seed INTEGER, steps INTEGER, "
         "created TEXT,\n"
         "  options TEXT, board INTEGER, actions BLOB",
     .suffix = ")"},
    {.name = "checkpoint_chunks",
     .first_format = 2,
     .columns = "  run INTEGER, chunk INTEGER, bytes BLOB",
     .suffix = ",\n  PRIMARY KEY (run, chunk))"},
    {.name = "generation_metrics",
     .first_format = 2,
     .columns = "  run INTEGER, name TEXT, generation INTEGER, value REAL",
     .suffix = ",\n  PRIMARY KEY (run, name, generation)) WITHOUT ROWID"},
    {.name = "archive_cells",
     .first_format = 2,
     .columns = "  run INTEGER, cell_column INTEGER, cell_row INTEGER, generation INTEGER,\n"
                "  fitness REAL, behaviour_0 REAL, behaviour_1 REAL, corrected_fitness REAL,\n"
                "  corrected_behaviour_0 REAL, corrected_behaviour_1 REAL,\n"
                "  corrected_column INTEGER, corrected_row INTEGER, retained INTEGER,\n"
                "  checksum INTEGER, genome BLOB",
     .suffix = ",\n  PRIMARY KEY (run, cell_row, cell_column))"},
};

/* Returns null if out of memory. The caller frees the text with sqlite3_free. */
static char *build_table_definition(const table_schema *table, int64_t format) {
    sqlite3_str *sql = sqlite3_str_new(nullptr);
    const bool is_multiline = table->columns[0] == ' ';
    sqlite3_str_appendf(sql, "CREATE TABLE %s (%s%s", table->name, is_multiline ? "\n" : "",
                        table->columns);
    for (const appended_column *column = table->appended_columns;
         format > 1 && column && column->name; column++) {
        sqlite3_str_appendf(sql, ", %s %s", column->name, column->type);
    }
    sqlite3_str_appendall(sql, table->suffix);
    return sqlite3_str_finish(sql);
}

/* Executes `sql` and frees it. Null means out of memory. */
static evc_status execute_and_free(evc_store *store, char *sql) {
    if (!sql) {
        return evc_out_of_memory();
    }
    const int code = sqlite3_exec(store->db, sql, nullptr, nullptr, nullptr);
    sqlite3_free(sql);
    return evc_sql_status(store, code);
}

static evc_status write_header(evc_store *store) {
    return execute_and_free(store,
                            sqlite3_mprintf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                            APPLICATION_ID, EVC_STORE_FORMAT));
}

evc_status evc_create_schema(evc_store *store) {
    int64_t object_count;
    EVC_TRY(evc_sql(store, &object_count, "SELECT count(*) FROM sqlite_master", ""));
    if (object_count) {
        return EVC_OK; /* another process created them */
    }
    for (size_t i = 0; i < EVC_COUNT_OF(tables); i++) {
        EVC_TRY(execute_and_free(store, build_table_definition(&tables[i], EVC_STORE_FORMAT)));
    }
    /* Sweeps and merges look up duplicate runs by identity. */
    EVC_TRY(evc_sql(store, nullptr, "CREATE INDEX runs_by_identity ON runs (identity)", ""));
    return write_header(store);
}

static evc_status check_table(evc_store *store, const table_schema *table) {
    char *definition = build_table_definition(table, store->format);
    if (!definition) {
        return evc_out_of_memory();
    }
    int64_t found;
    const evc_status status =
        evc_sql(store, &found, "SELECT 1 FROM sqlite_master WHERE sql = ?", "t", definition);
    sqlite3_free(definition);
    if (status != EVC_OK || found) {
        return status;
    }
    return evc_fail(EVC_BAD_DATA, "%s is damaged: its table %s is missing or altered", store->path,
                    table->name);
}

static evc_status read_format(evc_store *store) {
    return evc_sql(store, &store->format, "PRAGMA user_version", "");
}

evc_status evc_check_schema(evc_store *store) {
    int64_t application_id;
    int64_t page_size;
    EVC_TRY(evc_sql(store, &application_id, "PRAGMA application_id", ""));
    EVC_TRY(evc_sql(store, &page_size, "PRAGMA page_size", ""));
    EVC_TRY(read_format(store));
    struct stat file;
    if (stat(sqlite3_db_filename(store->db, "main"), &file) || !file.st_size) {
        return evc_fail(EVC_NOT_FOUND, "%s is empty", store->path);
    }
    if (application_id != APPLICATION_ID || store->format < 1) {
        return evc_fail(EVC_BAD_DATA, "%s is not an Evocade database", store->path);
    }
    if (store->format > EVC_STORE_FORMAT) {
        return evc_fail(EVC_BAD_DATA,
                        "%s has format %" PRId64 ", from a newer Evocade; this one reads format %d",
                        store->path, store->format, EVC_STORE_FORMAT);
    }
    if (page_size && file.st_size % page_size) {
        return evc_fail(EVC_BAD_DATA,
                        "%s is damaged: it is truncated to %" PRId64
                        " bytes, not a multiple of its page size %" PRId64,
                        store->path, (int64_t)file.st_size, page_size);
    }
    for (size_t i = 0; i < EVC_COUNT_OF(tables); i++) {
        if (tables[i].first_format <= store->format) {
            EVC_TRY(check_table(store, &tables[i]));
        }
    }
    return EVC_OK;
}

/* Appends a subquery with `base_columns` and the derived values of the appended columns. */
static void append_derived_rows(sqlite3_str *sql, const table_schema *table,
                                const char *base_columns) {
    sqlite3_str_appendf(sql, "(SELECT %s", base_columns);
    for (const appended_column *column = table->appended_columns; column->name; column++) {
        sqlite3_str_appendf(sql, ", %s AS %s", column->format1_value, column->name);
    }
    sqlite3_str_appendf(sql, " FROM %s AS old)", table->name);
}

evc_status evc_append_table_source(evc_store *store, const evc_record *record, sqlite3_str *sql) {
    const char *table_name = record->table;
    const table_schema *table = tables;
    while (strcmp(table->name, table_name) != 0) {
        table++;
    }
    const bool has_changed = table->appended_columns || table->first_format > 1;
    /* Another connection may have migrated the file. */
    if (has_changed && store->format != EVC_STORE_FORMAT) {
        EVC_TRY(read_format(store));
    }
    if (!has_changed || store->format != 1) {
        sqlite3_str_appendall(sql, table_name);
    } else if (table->appended_columns) {
        append_derived_rows(sql, table, "*");
        sqlite3_str_appendf(sql, " AS %s", table_name);
    } else {
        /* No rows. Queries also filter metrics by `name`. */
        sqlite3_str_appendall(sql, "(SELECT NULL AS run");
        for (const evc_sql_column *column = record->columns; column->name; column++) {
            sqlite3_str_appendf(sql, ", NULL AS %s", column->name);
        }
        sqlite3_str_appendall(sql, ", NULL AS name WHERE 0)");
    }
    return EVC_OK;
}

static evc_status append_columns(evc_store *store, const table_schema *table) {
    sqlite3_str *sql = sqlite3_str_new(store->db);
    const appended_column *columns = table->appended_columns;
    for (const appended_column *column = columns; column->name; column++) {
        sqlite3_str_appendf(sql, "ALTER TABLE %s ADD COLUMN %s %s;", table->name, column->name,
                            column->type);
    }
    sqlite3_str_appendf(sql, "UPDATE %s SET ", table->name);
    for (const appended_column *column = columns; column->name; column++) {
        sqlite3_str_appendf(sql, "%s%s = derived.%s", column == columns ? "" : ", ", column->name,
                            column->name);
    }
    sqlite3_str_appendall(sql, " FROM ");
    append_derived_rows(sql, table, table->key);
    sqlite3_str_appendf(sql, " AS derived WHERE %s", table->key_condition);
    return execute_and_free(store, sqlite3_str_finish(sql));
}

static evc_status add_table(evc_store *store, const table_schema *table) {
    int64_t exists;
    EVC_TRY(
        evc_sql(store, &exists,
                "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type != 'trigger'",
                "t", table->name));
    if (exists) {
        return evc_fail(EVC_BAD_DATA,
                        "cannot migrate %s to format %d, which needs the table name %s; rename "
                        "your own object of that name",
                        store->path, EVC_STORE_FORMAT, table->name);
    }
    return execute_and_free(store, build_table_definition(table, EVC_STORE_FORMAT));
}

/* An older Evocade that is training would go on writing format 1 rows. */
static evc_status check_no_run_locked(evc_store *store) {
    evc_query query = evc_query_open(store, "SELECT id FROM runs WHERE state = 'stopped'", "");
    while (evc_query_next(&query)) {
        const int64_t run_id = sqlite3_column_int64(query.statement, 0);
        if (evc_is_run_locked(store, run_id)) {
            query.status = evc_fail(EVC_SYSTEM,
                                    "cannot migrate %s to format %d while an older Evocade is "
                                    "training run %" PRId64 " in it",
                                    store->path, EVC_STORE_FORMAT, run_id);
        }
    }
    return evc_query_close(&query);
}

evc_status evc_migrate_schema(evc_store *store) {
    EVC_TRY(read_format(store));
    if (store->format == EVC_STORE_FORMAT) {
        return EVC_OK;
    }
    const evc_status status = evc_check_schema(store);
    if (status != EVC_OK) {
        return evc_fail(EVC_BAD_DATA, "the database was overwritten while it was open: %s",
                        evc_error());
    }
    EVC_TRY(check_no_run_locked(store));
    for (const table_schema *table = tables; table < tables + EVC_COUNT_OF(tables); table++) {
        if (table->first_format > 1) {
            EVC_TRY(add_table(store, table));
        } else if (table->appended_columns) {
            EVC_TRY(append_columns(store, table));
        }
    }
    EVC_TRY(write_header(store));
    return evc_check_schema(store);
}
