/* Statements, transactions, and structs as rows. Values reach SQLite only as parameters. */
#pragma once

#include "base/buffer.h"

#include <evocade/store.h>

#include <sqlite3.h>

struct evc_store {
    sqlite3 *db;
    char *path;
    int64_t format;   /* as last read from the file; 0 if unknown */
    bool has_written; /* a write transaction was committed */
    bool busy;        /* the latest failure was a timeout on another connection's lock */
    /* The busy handler's state. */
    int timeout_ms, attempt_wait_ms;
    int64_t total_wait_ms;
    bool timed_out;
};

/* The default timeout on another connection's lock. */
constexpr int EVC_BUSY_TIMEOUT_MS = 60000;

/* Converts an SQLite result code to a status with a message. */
evc_status evc_sql_status(evc_store *store, int code);

/* A prepared statement. After its first failure, every call on it does nothing. */
typedef struct evc_query {
    evc_store *store;
    sqlite3_stmt *statement;
    evc_status status;
} evc_query;

/* `types` has one letter per parameter: i for int64_t, d for double, t for text, and b for a
 * pointer and a size_t. */
evc_query evc_query_open(evc_store *store, const char *sql, const char *types, ...);
/* Steps the statement, and returns whether it produced a row. */
bool evc_query_next(evc_query *query);
/* Executes a statement that produces no rows, and resets it for new parameters. */
void evc_query_run(evc_query *query);
evc_status evc_query_close(evc_query *query);

/* Executes one statement. `result`, unless null, gets its first value, or 0 if it has no rows. */
evc_status evc_sql(evc_store *store, int64_t *result, const char *sql, const char *types, ...);

/* Starts a write transaction, and migrates a format 1 file within it. */
evc_status evc_begin(evc_store *store);
/* Commits if `status` is EVC_OK, and otherwise rolls back. */
evc_status evc_end(evc_store *store, evc_status status);

typedef struct evc_sql_blob {
    void *bytes;
    size_t size;
} evc_sql_blob;

typedef enum evc_sql_type {
    EVC_AS_INT64, /* or uint64_t */
    EVC_AS_INT32,
    EVC_AS_BOOL,
    EVC_AS_SUCCESS,   /* a bool, stored as NULL for a run whose task defines no success */
    EVC_AS_REAL,      /* NaN is stored as NULL */
    EVC_AS_HEX,       /* a uint64_t, stored as 16 hexadecimal digits */
    EVC_AS_STATE,     /* an evc_run_state, stored by name */
    EVC_AS_TASK_KIND, /* an evc_task_kind, stored by name */
    /* Reading these allocates. */
    EVC_AS_TEXT,
    EVC_AS_JSON, /* evc_settings */
    EVC_AS_BLOB, /* a pointer followed by a size_t, as in evc_sql_blob */
} evc_sql_type;

typedef struct evc_sql_column {
    const char *name;
    evc_sql_type type;
    size_t offset;
} evc_sql_column;

#define EVC_NAMED_COLUMN(column_name, owner, field, sql_type) \
    {.name = (column_name), .type = EVC_AS_##sql_type, .offset = offsetof(owner, field)}
#define EVC_COLUMN(owner, field, sql_type) EVC_NAMED_COLUMN(#field, owner, field, sql_type)

/* Maps a struct to the rows of a table. */
typedef struct evc_record {
    const char *table;
    size_t size;
    const evc_sql_column *columns; /* terminated by an empty column */
} evc_record;

/* Selects the record's columns, in a file of any format. `clauses` follows "SELECT ... FROM table",
 * and may use the parameters ?1 and ?2. */
evc_query evc_select(evc_store *store, const evc_record *record, const char *clauses,
                     int64_t first_parameter, int64_t second_parameter);
/* Reads the next row, if there is one. `row` must own no memory. */
bool evc_select_next(evc_query *query, const evc_record *record, void *row);
/* Reads every row, and closes the query. On failure there is nothing to free. */
evc_status evc_select_all(evc_query query, const evc_record *record, void **result, size_t *count);
void evc_record_free(const evc_record *record, void *row);
/* Returns the first numeric column, other than `ignored_column`, in which two rows differ, or null.
 */
const char *evc_record_difference(const evc_record *record, const void *first_row,
                                  const void *second_row, const char *ignored_column);

/* Inserts rows that belong to `run`. */
evc_status evc_insert(evc_store *store, const evc_record *record, const evc_run *run,
                      const void *rows, size_t count);
/* Inserts or replaces a row whose first column is its id. An id of 0 is set to a new one. With
 * `score_only`, EVC_AS_SUCCESS columns are NULL. */
evc_status evc_put(evc_store *store, const evc_record *record, void *row, bool score_only);
