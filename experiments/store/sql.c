#include "experiments/store/sql.h"
#include "experiments/store/lock_vfs.h"

#include <errno.h>
#include <stdarg.h>

evc_status evc_sql_status(evc_store *store, int code) {
    const int primary_code = code & 0xFF;
    if (primary_code == SQLITE_OK || primary_code == SQLITE_ROW || primary_code == SQLITE_DONE) {
        return EVC_OK;
    }
    const char *path = store->path;
    const char *message = sqlite3_errmsg(store->db);
    int error_number = sqlite3_system_errno(store->db);
    store->busy = primary_code == SQLITE_BUSY;
    switch (code == primary_code ? sqlite3_extended_errcode(store->db) : code) {
    case SQLITE_READONLY_DBMOVED:
        return evc_fail(EVC_SYSTEM, "%s was deleted, moved or replaced while it was open", path);
    case SQLITE_READONLY_ROLLBACK:
        return evc_fail(EVC_SYSTEM,
                        "%s has an unfinished commit, and is open read-only; `evocade runs --db` "
                        "with write access rolls it back",
                        path);
    case EVC_SQLITE_WAL_CONFLICT:
        return evc_fail(EVC_SYSTEM,
                        "%s is in WAL mode and is open through another connection of this "
                        "process; close that connection first",
                        path);
    default:
        break;
    }
    switch (primary_code) {
    case SQLITE_NOMEM:
        return evc_out_of_memory();
    case SQLITE_NOTADB:
        return evc_fail(EVC_BAD_DATA, "%s is not an Evocade database", path);
    case SQLITE_BUSY:
        return evc_fail(EVC_SYSTEM, "%s is locked by another program", path);
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_CORRUPT:
        return evc_fail(EVC_BAD_DATA, "%s is damaged: %s", path, message);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        /* A failed commit is rolled back before it returns, which clears the system errno. */
        if (!error_number) {
            sqlite3_file_control(store->db, "main", SQLITE_FCNTL_LAST_ERRNO, &error_number);
        }
        if (error_number) {
            return evc_fail(EVC_SYSTEM, "%s: %s (%s)", path, message, strerror(error_number));
        }
        break;
    default:
        break;
    }
    return evc_fail(EVC_SYSTEM, "%s: %s", path, message);
}

static evc_query prepare_and_bind(evc_store *store, const char *sql, const char *types,
                                  va_list values) {
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(store->db, sql, -1, &statement, nullptr);
    for (int i = 1; code == SQLITE_OK && types[i - 1]; i++) {
        const char type = types[i - 1];
        if (type == 'i') {
            code = sqlite3_bind_int64(statement, i, va_arg(values, int64_t));
        }
        if (type == 'd') {
            code = sqlite3_bind_double(statement, i, va_arg(values, double));
        }
        if (type == 't') {
            code = sqlite3_bind_text(statement, i, va_arg(values, char *), -1, nullptr);
        }
        if (type == 'b') {
            const void *bytes = va_arg(values, void *);
            code = sqlite3_bind_blob64(statement, i, bytes, va_arg(values, size_t), nullptr);
        }
    }
    return (evc_query){
        .store = store, .statement = statement, .status = evc_sql_status(store, code)};
}

evc_query evc_query_open(evc_store *store, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    evc_query query = prepare_and_bind(store, sql, types, values);
    va_end(values);
    return query;
}

bool evc_query_next(evc_query *query) {
    if (query->status != EVC_OK) {
        return false;
    }
    int code = sqlite3_step(query->statement);
    query->status = evc_sql_status(query->store, code);
    return code == SQLITE_ROW;
}

void evc_query_run(evc_query *query) {
    evc_query_next(query);
    sqlite3_reset(query->statement);
}

evc_status evc_query_close(evc_query *query) {
    sqlite3_finalize(query->statement);
    query->statement = nullptr;
    return query->status;
}

evc_status evc_sql(evc_store *store, int64_t *result, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    evc_query query = prepare_and_bind(store, sql, types, values);
    va_end(values);
    bool found = evc_query_next(&query);
    if (result) {
        *result = found ? sqlite3_column_int64(query.statement, 0) : 0;
    }
    return evc_query_close(&query);
}
