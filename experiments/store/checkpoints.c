/* SQLite limits a value to 1 GB, so a checkpoint is stored in chunks: the first in `checkpoints`,
 * and any others in `checkpoint_chunks`. */
#include "experiments/store/tables.h"

static constexpr size_t CHUNK_SIZE = 16 << 20;

typedef struct chunk_row {
    int64_t chunk; /* counts from 1 in checkpoint_chunks */
    evc_sql_blob bytes;
} chunk_row;

static const evc_sql_column first_chunk_columns[] = {
    EVC_NAMED_COLUMN("checkpoint", chunk_row, bytes, BLOB), {}};
static const evc_sql_column chunk_columns[] = {
    EVC_COLUMN(chunk_row, chunk, INT64), EVC_COLUMN(chunk_row, bytes, BLOB), {}};

const evc_record evc_checkpoint_record = {
    .table = "checkpoints", .size = sizeof(chunk_row), .columns = first_chunk_columns};
const evc_record evc_checkpoint_chunk_record = {
    .table = "checkpoint_chunks", .size = sizeof(chunk_row), .columns = chunk_columns};

evc_status evc_write_checkpoint(evc_store *store, const evc_run *run,
                                const evc_buffer *checkpoint) {
    EVC_TRY(evc_sql(store, nullptr, "DELETE FROM checkpoints WHERE run = ?", "i", run->id));
    EVC_TRY(evc_sql(store, nullptr, "DELETE FROM checkpoint_chunks WHERE run = ?", "i", run->id));
    for (size_t offset = 0; offset < checkpoint->size; offset += CHUNK_SIZE) {
        const chunk_row row = {
            .chunk = (int64_t)(offset / CHUNK_SIZE),
            .bytes = {.bytes = (char *)checkpoint->items + offset,
                      .size = evc_min_size(CHUNK_SIZE, checkpoint->size - offset)}};
        EVC_TRY(evc_insert(store, offset ? &evc_checkpoint_chunk_record : &evc_checkpoint_record,
                           run, &row, 1));
    }
    return EVC_OK;
}

static evc_status append_chunks(evc_store *store, const evc_record *record, const char *clauses,
                                int64_t run_id, evc_buffer *checkpoint) {
    evc_query query = evc_select(store, record, clauses, run_id, 0);
    for (chunk_row row = {}; evc_select_next(&query, record, &row); evc_record_free(record, &row)) {
        query.status = evc_buffer_append(checkpoint, row.bytes.bytes, row.bytes.size);
    }
    return evc_query_close(&query);
}

/* One transaction, so that all chunks are of one commit. */
evc_status evc_store_read_checkpoint(evc_store *store, int64_t run_id, evc_buffer *checkpoint) {
    *checkpoint = (evc_buffer){};
    EVC_TRY(evc_sql(store, nullptr, "BEGIN", ""));
    evc_status status =
        append_chunks(store, &evc_checkpoint_record, "WHERE run = ?1", run_id, checkpoint);
    if (status == EVC_OK) {
        status = append_chunks(store, &evc_checkpoint_chunk_record, "WHERE run = ?1 ORDER BY chunk",
                               run_id, checkpoint);
    }
    status = evc_end(store, status);
    if (status != EVC_OK) {
        evc_buffer_free(checkpoint);
    }
    return status;
}
