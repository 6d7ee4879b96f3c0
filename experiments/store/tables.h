/* The record descriptors of the tables. Private to the store. */
#pragma once

#include "experiments/store/run_log.h"
#include "experiments/store/sql.h"

typedef struct evc_genome_row {
    int64_t generation;
    uint64_t checksum;
    evc_sql_blob genome;
} evc_genome_row;

extern const evc_record evc_run_record;
extern const evc_record evc_generation_record;
extern const evc_record evc_episode_record;     /* of evc_episode_row */
extern const evc_record evc_test_record;        /* of evc_episode_row */
extern const evc_record evc_played_test_record; /* of evc_played */
extern const evc_record evc_genome_record;
extern const evc_record evc_metric_record;
extern const evc_record evc_checkpoint_record;
extern const evc_record evc_checkpoint_chunk_record;
extern const evc_record evc_archive_record;

/* Selects the runs that have the identity and the sweep of `run`, in order of id. */
evc_query evc_select_duplicate_runs(evc_store *store, const evc_run *run);

/* The records of the tables that have a `run` column. Null-terminated. */
extern const evc_record *const evc_run_parts[];

/* These require a write transaction. */
evc_status evc_run_add(evc_store *store, evc_run *run);
evc_status evc_run_put(evc_store *store, evc_run *run);
evc_status evc_run_delete(evc_store *store, int64_t run_id);
evc_status evc_write_tests(evc_store *store, const evc_run *run, const evc_played *tests,
                           size_t count);
evc_status evc_write_checkpoint(evc_store *store, const evc_run *run, const evc_buffer *checkpoint);
evc_status evc_write_archive(evc_store *store, const evc_run *run, const evc_archive_cell *cells,
                             size_t count);
