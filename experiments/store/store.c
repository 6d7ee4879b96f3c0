/* Opening and closing a database, and write transactions.
 *
 * Evocade creates files with SQLite's rollback journal, not its write-ahead log. At one commit a
 * second that is no slower, and the one file is complete: it can be copied, read in a read-only
 * directory, and shared between hosts. */
#include "experiments/store/lock_vfs.h"
#include "experiments/store/schema.h"

#include <errno.h>
#include <sys/stat.h>

static constexpr int WAIT_NOTICE_DELAY_MS = 1000;
static constexpr int MAX_RETRY_INTERVAL_MS = 50;

static void (*wait_callback)(const char *path);

void evc_store_set_wait_callback(void (*callback)(const char *path)) {
    wait_callback = callback;
}

/* SQLite's busy handler. An operation that is retried after a timeout counts as one wait. */
static int wait_for_lock(void *context, int attempt_count) {
    evc_store *store = context;
    if (attempt_count == 0) {
        store->attempt_wait_ms = 0;
        store->total_wait_ms = store->timed_out ? store->total_wait_ms : 0;
    }
    store->timed_out = store->attempt_wait_ms >= store->timeout_ms;
    if (store->timed_out) {
        return false;
    }
    const int interval_ms =
        attempt_count < MAX_RETRY_INTERVAL_MS / 2 ? 1 + 2 * attempt_count : MAX_RETRY_INTERVAL_MS;
    sqlite3_sleep(interval_ms);
    const bool was_reported = store->total_wait_ms >= WAIT_NOTICE_DELAY_MS;
    store->attempt_wait_ms += interval_ms;
    store->total_wait_ms += interval_ms;
    if (wait_callback && !was_reported && store->total_wait_ms >= WAIT_NOTICE_DELAY_MS) {
        wait_callback(store->path);
    }
    return true;
}

/* The file is untrusted, so none of its triggers or views ever runs. A file that is refused is not
 * checkpointed, which would modify it. */
static void restrict_connection(sqlite3 *db) {
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

static evc_status open_connection(evc_store *store, evc_store_mode mode) {
    struct stat file;
    const bool exists = stat(store->path, &file) == 0;
    if (!exists && errno == ENOENT && mode != EVC_STORE_CREATE) {
        return evc_fail(EVC_NOT_FOUND, "there is no database %s", store->path);
    }
    if (exists && !S_ISREG(file.st_mode)) {
        return evc_fail(EVC_BAD_DATA, "%s is not a file", store->path);
    }
    /* The prefix keeps SQLite from interpreting ":memory:" and "file:". */
    char *literal_path = sqlite3_mprintf("%s%s", store->path[0] == '/' ? "" : "./", store->path);
    if (!literal_path) {
        return evc_out_of_memory();
    }
    int flags = SQLITE_OPEN_NOMUTEX;
    flags |= mode == EVC_STORE_READ_ONLY ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    flags |= mode == EVC_STORE_CREATE ? SQLITE_OPEN_CREATE : 0;
    const int code = sqlite3_open_v2(literal_path, &store->db, flags, evc_register_lock_vfs());
    sqlite3_free(literal_path);
    EVC_TRY(evc_sql_status(store, code));
    restrict_connection(store->db);
    store->timeout_ms = EVC_BUSY_TIMEOUT_MS;
    sqlite3_busy_handler(store->db, wait_for_lock, store);
    return EVC_OK;
}

/* The read transaction keeps writers from changing the file's size during the check. */
static evc_status check_in_transaction(evc_store *store) {
    EVC_TRY(evc_sql(store, nullptr, "BEGIN", ""));
    return evc_end(store, evc_check_schema(store));
}

static evc_status initialize_file(evc_store *store) {
    /* An empty file has no data to lose, and the next commit syncs all of it. */
    EVC_TRY(evc_sql(store, nullptr, "PRAGMA synchronous = OFF", ""));
    EVC_TRY(evc_sql(store, nullptr, "BEGIN IMMEDIATE", ""));
    EVC_TRY(evc_end(store, evc_create_schema(store)));
    EVC_TRY(evc_sql(store, nullptr, "PRAGMA synchronous = FULL", ""));
    return check_in_transaction(store);
}

static evc_status initialize_store(evc_store *store, evc_store_mode mode) {
    EVC_TRY(open_connection(store, mode));
    evc_status status = check_in_transaction(store);
    if (status == EVC_NOT_FOUND && mode == EVC_STORE_CREATE) {
        status = initialize_file(store);
    }
    EVC_TRY(status);
    if (mode == EVC_STORE_READ || mode == EVC_STORE_READ_ONLY) {
        return evc_sql(store, nullptr, "PRAGMA query_only = 1", "");
    }
    /* If the user has enabled the write-ahead log, copy each commit into the main file. */
    sqlite3_wal_autocheckpoint(store->db, 1);
    /* A transaction's pages stay in memory until its commit, so that readers are blocked only
     * while they are written. SQLite would read a multiple of 256 as "never spill". */
    return evc_sql(store, nullptr, "PRAGMA cache_spill = 4000", "");
}

evc_status evc_store_open(const char *path, evc_store_mode mode, evc_store **result) {
    *result = nullptr;
    evc_store *store = calloc(1, sizeof *store);
    if (!store) {
        return evc_out_of_memory();
    }
    store->path = strdup(path);
    const evc_status status = store->path ? initialize_store(store, mode) : evc_out_of_memory();
    if (status != EVC_OK) {
        evc_store_close(store);
        return status;
    }
    *result = store;
    return EVC_OK;
}

void evc_store_close(evc_store *store) {
    if (!store) {
        return;
    }
    if (store->has_written) {
        /* Waits for readers of older snapshots. It does nothing with a rollback journal. */
        sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_FULL, nullptr, nullptr);
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    }
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}

const char *evc_store_path(const evc_store *store) {
    return store->path;
}

evc_status evc_begin(evc_store *store) {
    int has_moved = false;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved) {
        return evc_sql_status(store, SQLITE_READONLY_DBMOVED);
    }
    /* SQLite validates its page cache by a counter in the header, and a file that was copied over
     * this one may have the same value. */
    sqlite3_db_release_memory(store->db);
    /* IMMEDIATE, since a transaction that starts as a reader cannot wait to become a writer. */
    EVC_TRY(evc_sql(store, nullptr, "BEGIN IMMEDIATE", ""));
    const evc_status status = evc_migrate_schema(store);
    return status == EVC_OK ? EVC_OK : evc_end(store, status);
}

evc_status evc_end(evc_store *store, evc_status status) {
    const bool is_write = sqlite3_txn_state(store->db, "main") == SQLITE_TXN_WRITE;
    if (status == EVC_OK) {
        status = evc_sql(store, nullptr, "COMMIT", "");
    }
    if (status != EVC_OK) {
        sqlite3_exec(store->db, "ROLLBACK", nullptr, nullptr, nullptr);
        store->format = 0; /* a migration may have been rolled back */
        return status;
    }
    store->has_written |= is_write;
    store->timed_out = false;
    return EVC_OK;
}
