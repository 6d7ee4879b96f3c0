/* Writing a run while it trains, and comparing a recomputed run with the stored one. */
#pragma once

#include "agents/network/genome.h"
#include "base/buffer.h"
#include "experiments/store/run.h"
#include "experiments/store/run_lock.h"

typedef struct evc_buffered_genome {
    int64_t generation;
    size_t size;
} evc_buffered_genome;

/* The rows that await a commit. Zero-initialise it. */
typedef struct evc_write_buffer {
    EVC_ARRAY(evc_generation) generations;
    EVC_ARRAY(evc_metric_row) metrics;
    evc_episode_row_array episodes;
    EVC_ARRAY(evc_buffered_genome) genomes;
    evc_buffer genome_bytes;
    evc_buffer checkpoint; /* as of the run's last generation; empty if that is already stored */
    /* Borrowed. Every commit replaces the run's archive with these cells. */
    const evc_archive_cell *archive;
    size_t archive_count;
    /* When a run finishes: replacements for its last generation's row, which is borrowed and may be
     * null, and for some of that generation's metrics. */
    const evc_generation *final_row;
    EVC_ARRAY(evc_metric_row) final_metrics;

    /* A generation that was stored only because it was the last at the previous commit, or 0. The
     * next commit with a checkpoint deletes its row and metrics, or its genome and episodes. */
    int64_t provisional_row, provisional_details;
    /* The run's state at the previous commit, which the database must still have. */
    int64_t committed_generations;
    uint64_t committed_digest;
} evc_write_buffer;

/* Appends a generation's best genome and its episodes. */
evc_status evc_write_buffer_append_details(evc_write_buffer *buffer, int64_t generation,
                                           const evc_episode_row_array *episodes,
                                           evc_genome_view genome);
size_t evc_write_buffer_get_size(const evc_write_buffer *buffer);
void evc_write_buffer_free(evc_write_buffer *buffer);

/* Inserts and locks the run, unless `is_duplicate`, which may be null, accepts a stored run with
 * the same identity and sweep. Then `*duplicate_id` is that run's id, and otherwise 0. */
evc_status evc_store_start_run(evc_store *store, evc_run *run,
                               bool (*is_duplicate)(const evc_run *, const evc_run *),
                               evc_run_lock *lock, int64_t *duplicate_id);
/* Writes the buffer, the tests and the run's row in one transaction, and empties the buffer.
 * `*busy` is set if it failed only because another connection holds the database. */
evc_status evc_store_try_commit(evc_store *store, evc_run *run, evc_run_lock *lock,
                                evc_write_buffer *buffer, const evc_played_array *tests,
                                bool *busy);
/* Checks that the log has the last generation, and every one before `thinned_from`. */
evc_status evc_store_check_log(evc_store *store, const evc_run *run, bool *is_complete);
/* The checkpoint is empty if the run has none yet. */
evc_status evc_store_read_checkpoint(evc_store *store, int64_t run_id, evc_buffer *checkpoint);

/* Finds the nearest generation whose genome is stored, preferring the earlier; 0 if there is none.
 */
evc_status evc_store_find_nearest_generation(evc_store *store, int64_t run_id, int64_t generation,
                                             int64_t *nearest);
/* Returns whether the log of `run` may lack the rows of `generation`. */
static inline bool evc_is_generation_optional(const evc_run *run, int64_t generation) {
    return run->thinned_from && generation >= run->thinned_from && generation != run->generations &&
           generation != run->champion;
}

/* These ignore times. `difference` must be empty, and gets the first differing column, if any. */
evc_status evc_store_compare_generation(evc_store *store, const evc_run *run,
                                        const evc_generation *row,
                                        const evc_episode_row_array *episodes,
                                        evc_genome_view genome, char *difference);
/* Also requires that no generation follows the run's last. */
evc_status evc_store_compare_tests(evc_store *store, int64_t run_id, const evc_played_array *tests,
                                   char *difference);
/* Returns the first numeric column that differs, or null. */
const char *evc_run_find_difference(const evc_run *first, const evc_run *second);
