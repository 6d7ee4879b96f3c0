#include "base/hash.h"
#include "experiments/store/tables.h"

#include <inttypes.h>
#include <stdio.h>

static constexpr int COMMIT_ATTEMPT_TIMEOUT_MS = 200;

evc_status evc_write_buffer_append_details(evc_write_buffer *buffer, int64_t generation,
                                           const evc_episode_row_array *episodes,
                                           evc_genome_view genome) {
    EVC_TRY(EVC_ARRAY_APPEND(&buffer->genomes,
                             (evc_buffered_genome){.generation = generation, .size = genome.size}));
    for (size_t i = 0; i < episodes->count; i++) {
        EVC_TRY(EVC_ARRAY_APPEND(&buffer->episodes, episodes->items[i]));
    }
    return evc_buffer_append(&buffer->genome_bytes, genome.data, genome.size);
}

size_t evc_write_buffer_get_size(const evc_write_buffer *buffer) {
    return buffer->generations.count * sizeof(evc_generation) +
           buffer->metrics.count * sizeof(evc_metric_row) +
           buffer->episodes.count * sizeof(evc_episode_row) + buffer->genome_bytes.size;
}

void evc_write_buffer_free(evc_write_buffer *buffer) {
    free(buffer->generations.items);
    free(buffer->metrics.items);
    free(buffer->final_metrics.items);
    free(buffer->episodes.items);
    free(buffer->genomes.items);
    evc_buffer_free(&buffer->genome_bytes);
    evc_buffer_free(&buffer->checkpoint);
}

static evc_status find_duplicate(evc_store *store, const evc_run *run,
                                 bool (*is_duplicate)(const evc_run *, const evc_run *),
                                 int64_t *id) {
    evc_query query = evc_select_duplicate_runs(store, run);
    for (evc_run stored = {}; !*id && evc_select_next(&query, &evc_run_record, &stored);
         evc_run_free(&stored)) {
        *id = is_duplicate(&stored, run) ? stored.id : 0;
    }
    return evc_query_close(&query);
}

/* The lock is acquired before the commit, so no other process sees the run as stopped. */
evc_status evc_store_start_run(evc_store *store, evc_run *run,
                               bool (*is_duplicate)(const evc_run *, const evc_run *),
                               evc_run_lock *lock, int64_t *duplicate_id) {
    *duplicate_id = 0;
    EVC_TRY(evc_begin(store));
    evc_status status =
        is_duplicate ? find_duplicate(store, run, is_duplicate, duplicate_id) : EVC_OK;
    if (status == EVC_OK && !*duplicate_id) {
        status = evc_run_add(store, run);
        if (status == EVC_OK) {
            status = evc_run_lock_acquire(store, run->id, lock);
        }
    }
    status = evc_end(store, status);
    if (status != EVC_OK) {
        run->id = 0;
    }
    return status;
}

static evc_status write_genomes(evc_store *store, const evc_run *run,
                                const evc_write_buffer *buffer) {
    EVC_ARRAY(evc_genome_row) rows = {};
    EVC_TRY(EVC_ARRAY_RESIZE(&rows, buffer->genomes.count));
    char *bytes = buffer->genome_bytes.items;
    for (size_t i = 0; i < rows.count; i++) {
        const size_t size = buffer->genomes.items[i].size;
        rows.items[i] = (evc_genome_row){.generation = buffer->genomes.items[i].generation,
                                         .checksum = evc_hash_bytes(0, bytes, size),
                                         .genome = {.bytes = bytes, .size = size}};
        bytes += size;
    }
    const evc_status status = evc_insert(store, &evc_genome_record, run, rows.items, rows.count);
    free(rows.items);
    return status;
}

static evc_status delete_generation_rows(evc_store *store, const evc_record *record, int64_t run_id,
                                         int64_t generation) {
    if (!generation) {
        return EVC_OK;
    }
    char sql[2 * EVC_VALUE_SIZE];
    snprintf(sql, sizeof sql, "DELETE FROM %s WHERE run = ? AND generation = ?", record->table);
    return evc_sql(store, nullptr, sql, "ii", run_id, generation);
}

static evc_status write_generations(evc_store *store, const evc_run *run,
                                    const evc_write_buffer *buffer) {
    EVC_TRY(
        delete_generation_rows(store, &evc_generation_record, run->id, buffer->provisional_row));
    EVC_TRY(delete_generation_rows(store, &evc_metric_record, run->id, buffer->provisional_row));
    EVC_TRY(
        delete_generation_rows(store, &evc_episode_record, run->id, buffer->provisional_details));
    EVC_TRY(
        delete_generation_rows(store, &evc_genome_record, run->id, buffer->provisional_details));
    EVC_TRY(evc_insert(store, &evc_generation_record, run, buffer->generations.items,
                       buffer->generations.count));
    EVC_TRY(
        evc_insert(store, &evc_metric_record, run, buffer->metrics.items, buffer->metrics.count));
    EVC_TRY(evc_insert(store, &evc_episode_record, run, buffer->episodes.items,
                       buffer->episodes.count));
    EVC_TRY(write_genomes(store, run, buffer));
    return evc_write_checkpoint(store, run, &buffer->checkpoint);
}

static evc_status replace_last_generation(evc_store *store, const evc_run *run,
                                          const evc_write_buffer *buffer) {
    EVC_TRY(delete_generation_rows(store, &evc_generation_record, run->id, run->generations));
    EVC_TRY(evc_insert(store, &evc_generation_record, run, buffer->final_row, 1));
    for (size_t i = 0; i < buffer->final_metrics.count; i++) {
        EVC_TRY(
            evc_sql(store, nullptr,
                    "DELETE FROM generation_metrics WHERE run = ? AND generation = ? AND name = ?",
                    "iit", run->id, run->generations, buffer->final_metrics.items[i].name));
    }
    return evc_insert(store, &evc_metric_record, run, buffer->final_metrics.items,
                      buffer->final_metrics.count);
}

/* Fails unless the database has the run as it was last committed. Copies the stored name, since
 * the user may rename a run while it trains. */
static evc_status check_stored_run(evc_store *store, evc_run *run, const evc_write_buffer *buffer) {
    evc_run stored;
    evc_status status = evc_store_run(store, run->id, &stored);
    if (status != EVC_OK && status != EVC_NOT_FOUND) {
        return status;
    }
    if (status == EVC_OK && stored.identity == run->identity &&
        strcmp(stored.created, run->created) == 0 &&
        stored.generations == buffer->committed_generations &&
        stored.digest == buffer->committed_digest) {
        status = evc_set_text(&run->name, stored.name);
    } else {
        status = evc_fail(EVC_BAD_DATA,
                          "another program overwrote %s or changed its run %" PRId64
                          " during training; nothing more was written",
                          store->path, run->id);
    }
    evc_run_free(&stored);
    return status;
}

/* Recreates a deleted lock file, unless another process has taken over the run. */
static evc_status restore_lock(evc_store *store, evc_run *run, evc_run_lock *lock,
                               const evc_write_buffer *buffer) {
    evc_run_lock new_lock = {};
    evc_status status = evc_run_lock_acquire(store, run->id, &new_lock);
    if (status == EVC_OK) {
        status = check_stored_run(store, run, buffer);
    }
    if (status != EVC_OK) {
        evc_run_lock_release(&new_lock);
        return evc_fail(status, "the lock file %s was removed, and then: %s", lock->path,
                        evc_error());
    }
    evc_run_lock_release(lock);
    *lock = new_lock;
    return EVC_OK;
}

static evc_status write_run(evc_store *store, evc_run *run, evc_run_lock *lock,
                            const evc_write_buffer *buffer, const evc_played_array *tests) {
    EVC_TRY(evc_is_lock_file_removed(lock) ? restore_lock(store, run, lock, buffer)
                                           : check_stored_run(store, run, buffer));
    if (buffer->checkpoint.size) {
        EVC_TRY(write_generations(store, run, buffer));
    }
    if (buffer->final_row) {
        EVC_TRY(replace_last_generation(store, run, buffer));
    }
    EVC_TRY(evc_write_tests(store, run, tests->items, tests->count));
    EVC_TRY(evc_write_archive(store, run, buffer->archive, buffer->archive_count));
    return evc_run_put(store, run);
}

evc_status evc_store_try_commit(evc_store *store, evc_run *run, evc_run_lock *lock,
                                evc_write_buffer *buffer, const evc_played_array *tests,
                                bool *busy) {
    store->busy = false;
    store->timeout_ms = COMMIT_ATTEMPT_TIMEOUT_MS;
    evc_status status = evc_begin(store);
    if (status == EVC_OK) {
        status = evc_end(store, write_run(store, run, lock, buffer, tests));
    }
    store->timeout_ms = EVC_BUSY_TIMEOUT_MS;
    *busy = store->busy;
    EVC_TRY(status);
    buffer->generations.count = 0;
    buffer->metrics.count = 0;
    buffer->episodes.count = 0;
    buffer->genomes.count = 0;
    buffer->genome_bytes.size = 0;
    buffer->checkpoint.size = 0;
    buffer->committed_generations = run->generations;
    buffer->committed_digest = run->digest;
    return EVC_OK;
}

evc_status evc_store_check_log(evc_store *store, const evc_run *run, bool *is_complete) {
    const int64_t first_optional = run->thinned_from ? run->thinned_from : run->generations;
    int64_t count;
    EVC_TRY(evc_sql(store, &count,
                    "SELECT count(*) FROM generations "
                    "WHERE run = ? AND (generation < ? OR generation >= ?)",
                    "iii", run->id, first_optional, run->generations));
    *is_complete = count == first_optional;
    return EVC_OK;
}

/* The rows that a recomputation gave, and the clauses that select their stored counterparts. */
typedef struct expected_rows {
    const evc_record *record;
    const char *clauses; /* with the run's id as ?1, and the generation as ?2 */
    const void *rows;
    size_t count;
    bool is_optional; /* the log may have none of them */
} expected_rows;

static evc_status compare_rows(evc_store *store, int64_t run_id, int64_t generation,
                               expected_rows expected, char *difference) {
    if (*difference) {
        return EVC_OK;
    }
    const evc_record *record = expected.record;
    void *stored;
    size_t stored_count;
    EVC_TRY(evc_select_all(evc_select(store, record, expected.clauses, run_id, generation), record,
                           &stored, &stored_count));
    const bool has_valid_count =
        stored_count == expected.count || (expected.is_optional && !stored_count);
    const char *column = has_valid_count ? nullptr : "number of rows";
    for (size_t i = 0; i < stored_count && !column; i++) {
        column = evc_record_difference(record, (char *)stored + i * record->size,
                                       (const char *)expected.rows + i * record->size, "seconds");
    }
    free(stored);
    if (column) {
        snprintf(difference, EVC_VALUE_SIZE, "%s (table %s)", column, record->table);
    }
    return EVC_OK;
}

static evc_status compare_genome(evc_store *store, int64_t run_id, int64_t generation,
                                 evc_genome_view expected, bool is_optional, char *difference) {
    evc_genome_row row = {};
    evc_query query = evc_select(store, &evc_genome_record, "WHERE run = ?1 AND generation = ?2",
                                 run_id, generation);
    const bool found = evc_select_next(&query, &evc_genome_record, &row);
    const bool is_equal = found && row.genome.size == expected.size &&
                          memcmp(row.genome.bytes, expected.data, expected.size) == 0 &&
                          row.checksum == evc_hash_bytes(0, expected.data, expected.size);
    free(row.genome.bytes);
    if (!*difference && !is_equal && (found || !is_optional)) {
        snprintf(difference, EVC_VALUE_SIZE, "genome");
    }
    return evc_query_close(&query);
}

evc_status evc_store_compare_generation(evc_store *store, const evc_run *run,
                                        const evc_generation *row,
                                        const evc_episode_row_array *episodes,
                                        evc_genome_view genome, char *difference) {
    const bool is_optional = evc_is_generation_optional(run, row->generation);
    const expected_rows expected_row = {.record = &evc_generation_record,
                                        .clauses = "WHERE run = ?1 AND generation = ?2",
                                        .rows = row,
                                        .count = 1,
                                        .is_optional = is_optional};
    const expected_rows expected_episodes = {
        .record = &evc_episode_record,
        .clauses = "WHERE run = ?1 AND generation = ?2 ORDER BY episode",
        .rows = episodes->items,
        .count = episodes->count,
        .is_optional = is_optional};
    EVC_TRY(compare_rows(store, run->id, row->generation, expected_row, difference));
    EVC_TRY(compare_rows(store, run->id, row->generation, expected_episodes, difference));
    return compare_genome(store, run->id, row->generation, genome, is_optional, difference);
}

evc_status evc_store_compare_tests(evc_store *store, int64_t run_id, const evc_played_array *tests,
                                   char *difference) {
    const expected_rows expected_tests = {.record = &evc_played_test_record,
                                          .clauses = "WHERE run = ?1 ORDER BY episode",
                                          .rows = tests->items,
                                          .count = tests->count};
    const expected_rows no_later_generation = {
        .record = &evc_generation_record,
        .clauses = "WHERE run = ?1 AND generation > (SELECT generations FROM runs WHERE id = ?1)"};
    EVC_TRY(compare_rows(store, run_id, 0, expected_tests, difference));
    return compare_rows(store, run_id, 0, no_later_generation, difference);
}

const char *evc_run_find_difference(const evc_run *first, const evc_run *second) {
    return evc_record_difference(&evc_run_record, first, second, "solved_seconds");
}
