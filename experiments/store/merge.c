/* Copying one database's runs into another. */
#include "experiments/store/leaderboard.h"
#include "experiments/store/run_lock.h"
#include "experiments/store/tables.h"

#include <inttypes.h>

/* A run and the database that holds it. */
typedef struct stored_run {
    evc_store *store;
    evc_run *run;
} stored_run;

/* Rows with blobs are copied in small batches, to bound memory. */
static size_t get_batch_size(const evc_record *record) {
    for (const evc_sql_column *column = record->columns; column->name; column++) {
        if (column->type == EVC_AS_BLOB) {
            return 16;
        }
    }
    return 1024;
}

static evc_status copy_rows(stored_run target, evc_store *source, int64_t source_id,
                            const evc_record *record) {
    const size_t batch_size = get_batch_size(record);
    char *rows = calloc(batch_size, record->size);
    if (!rows) {
        return evc_out_of_memory();
    }
    evc_query query = evc_select(source, record, "WHERE run = ?1", source_id, 0);
    for (size_t count = batch_size; count == batch_size && query.status == EVC_OK;) {
        count = 0;
        while (count < batch_size && evc_select_next(&query, record, rows + count * record->size)) {
            count++;
        }
        if (query.status == EVC_OK) {
            query.status = evc_insert(target.store, record, target.run, rows, count);
        }
        for (size_t i = 0; i < count; i++) {
            evc_record_free(record, rows + i * record->size);
        }
    }
    free(rows);
    return evc_query_close(&query);
}

/* Decides whether `later` passed through the state of `earlier`, by the digest of the last
 * generation that both have stored. Only a thinned log lacks the last generation of `earlier`. */
static evc_status check_is_prefix(stored_run earlier, stored_run later, bool *is_prefix) {
    *is_prefix = earlier.run->generations == 0;
    if (earlier.run->generations > later.run->generations) {
        return EVC_OK;
    }
    evc_query query = evc_query_open(
        earlier.store,
        "SELECT generation, digest FROM generations WHERE run = ? ORDER BY generation DESC", "i",
        earlier.run->id);
    int64_t comparison = 0; /* 1 if the digests differ, 2 if they are equal */
    while (!comparison && evc_query_next(&query)) {
        query.status =
            evc_sql(later.store, &comparison,
                    "SELECT 1 + (digest IS ?) FROM generations WHERE run = ? AND generation = ?",
                    "tii", sqlite3_column_text(query.statement, 1), later.run->id,
                    (int64_t)sqlite3_column_int64(query.statement, 0));
    }
    *is_prefix |= comparison == 2;
    return evc_query_close(&query);
}

/* A stopped run is contained in any duplicate that continued it. */
static evc_status check_contains(stored_run duplicate, stored_run source, bool *contains) {
    if (source.run->state == EVC_RUN_STOPPED) {
        return check_is_prefix(source, duplicate, contains);
    }
    *contains = duplicate.run->state != EVC_RUN_STOPPED &&
                duplicate.run->generations == source.run->generations &&
                duplicate.run->digest == source.run->digest;
    return EVC_OK;
}

typedef struct duplicate_search {
    bool is_contained;  /* the target already has the source run */
    int64_t earlier_id; /* a stopped run of which the source run is a later state, or 0 */
} duplicate_search;

static evc_status compare_duplicate(stored_run duplicate, stored_run source,
                                    duplicate_search *search) {
    EVC_TRY(check_contains(duplicate, source, &search->is_contained));
    if (search->earlier_id || duplicate.run->state != EVC_RUN_STOPPED ||
        evc_is_run_locked(duplicate.store, duplicate.run->id)) {
        return EVC_OK;
    }
    bool is_prefix;
    EVC_TRY(check_is_prefix(duplicate, source, &is_prefix));
    search->earlier_id = is_prefix ? duplicate.run->id : 0;
    return EVC_OK;
}

static evc_status search_duplicates(evc_store *target, stored_run source,
                                    duplicate_search *search) {
    evc_query query = evc_select_duplicate_runs(target, source.run);
    for (evc_run run = {}; !search->is_contained && evc_select_next(&query, &evc_run_record, &run);
         evc_run_free(&run)) {
        query.status =
            compare_duplicate((stored_run){.store = target, .run = &run}, source, search);
    }
    return evc_query_close(&query);
}

/* Deletes the target's earlier state of `run`, which keeps that state's name if it has one. */
static evc_status delete_earlier_state(evc_store *target, evc_run *run) {
    evc_run earlier;
    EVC_TRY(evc_store_run(target, run->id, &earlier));
    const evc_status status = *earlier.name ? evc_set_text(&run->name, earlier.name) : EVC_OK;
    evc_run_free(&earlier);
    return status == EVC_OK ? evc_run_delete(target, run->id) : status;
}

static evc_status copy_run(evc_store *target, evc_store *source, evc_run *run, evc_merged *counts) {
    const int64_t source_id = run->id;
    if (evc_run_identity(run) != run->identity) {
        return evc_fail(EVC_BAD_DATA,
                        "%s: the settings of run %" PRId64 " are damaged or were edited",
                        source->path, source_id);
    }
    duplicate_search search = {};
    EVC_TRY(search_duplicates(target, (stored_run){.store = source, .run = run}, &search));
    if (search.is_contained) {
        counts->skipped++;
        return EVC_OK;
    }
    run->id = search.earlier_id;
    if (search.earlier_id) {
        EVC_TRY(delete_earlier_state(target, run));
        counts->updated++;
    } else {
        counts->added++;
    }
    EVC_TRY(evc_run_put(target, run));
    for (const evc_record *const *part = evc_run_parts; *part; part++) {
        EVC_TRY(copy_rows((stored_run){.store = target, .run = run}, source, source_id, *part));
    }
    return EVC_OK;
}

static evc_status copy_database(evc_store *target, evc_store *source, evc_merged *counts) {
    EVC_TRY(evc_sql(source, nullptr, "BEGIN", ""));
    int64_t is_intact;
    EVC_TRY(
        evc_sql(source, &is_intact, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", ""));
    if (!is_intact) {
        return evc_fail(EVC_BAD_DATA, "%s is damaged", source->path);
    }
    evc_query query = evc_select(source, &evc_run_record, "ORDER BY id", 0, 0);
    for (evc_run run = {}; evc_select_next(&query, &evc_run_record, &run); evc_run_free(&run)) {
        query.status = copy_run(target, source, &run, counts);
    }
    EVC_TRY(evc_query_close(&query));
    return evc_leaderboard_merge(target, source);
}

evc_status evc_store_merge(evc_store *store, const char *path, evc_merged *merged) {
    evc_store *source;
    evc_merged counts = *merged;
    EVC_TRY(evc_store_open(path, EVC_STORE_READ_ONLY, &source));
    evc_status status = evc_begin(store);
    if (status == EVC_OK) {
        status = copy_database(store, source, &counts);
    }
    /* If both are one file, the source's lock would block the commit. */
    evc_store_close(source);
    EVC_TRY(evc_end(store, status));
    *merged = counts;
    return EVC_OK;
}
