/* A run's generations, episodes, tests, genomes and metrics. */
#include "base/hash.h"
#include "experiments/store/tables.h"

#include <inttypes.h>
#include <stdio.h>

#define GENERATION(field, type) EVC_COLUMN(evc_generation, field, type)
#define PLAYED(field, type) EVC_COLUMN(evc_played, field, type)
#define EPISODE(field, type) EVC_COLUMN(evc_episode_row, field, type)
#define GENOME(field, type) EVC_COLUMN(evc_genome_row, field, type)
#define METRIC(field, type) EVC_COLUMN(evc_metric_row, field, type)
#define RESULT_COLUMNS \
    PLAYED(seed, INT64), PLAYED(score, REAL), PLAYED(reward, REAL), PLAYED(steps, INT32), \
        PLAYED(success, SUCCESS)

/* clang-format off */
static const evc_sql_column generation_columns[] = {
    GENERATION(generation, INT64), GENERATION(steps, INT64), GENERATION(seconds, REAL),
    GENERATION(population, INT64), GENERATION(best_fitness, REAL), GENERATION(mean_fitness, REAL),
    GENERATION(score, REAL), GENERATION(success, REAL), GENERATION(mean_score, REAL),
    GENERATION(validation_score, REAL), GENERATION(validation_success, REAL),
    GENERATION(digest, HEX), GENERATION(training_steps, INT64), {}};
static const evc_sql_column episode_columns[] = {
    EPISODE(generation, INT64), EPISODE(episode, INT32), EPISODE(best, BOOL),
    EPISODE(validation, BOOL), PLAYED(member, INT32), RESULT_COLUMNS, {}};
static const evc_sql_column test_columns[] = {EPISODE(episode, INT32), RESULT_COLUMNS, {}};
static const evc_sql_column member_columns[] = {PLAYED(member, INT32), RESULT_COLUMNS, {}};
static const evc_sql_column genome_columns[] = {
    GENOME(generation, INT64), GENOME(checksum, INT64), GENOME(genome, BLOB), {}};
static const evc_sql_column metric_columns[] = {
    METRIC(name, TEXT), METRIC(generation, INT64), METRIC(value, REAL), {}};
/* clang-format on */

const evc_record evc_generation_record = {
    .table = "generations", .size = sizeof(evc_generation), .columns = generation_columns};
const evc_record evc_episode_record = {
    .table = "episodes", .size = sizeof(evc_episode_row), .columns = episode_columns};
const evc_record evc_test_record = {
    .table = "tests", .size = sizeof(evc_episode_row), .columns = test_columns};
const evc_record evc_played_test_record = {
    .table = "tests", .size = sizeof(evc_played), .columns = test_columns + 1};
const evc_record evc_genome_record = {
    .table = "genomes", .size = sizeof(evc_genome_row), .columns = genome_columns};
const evc_record evc_metric_record = {
    .table = "generation_metrics", .size = sizeof(evc_metric_row), .columns = metric_columns};

const evc_record *const evc_run_parts[] = {
    &evc_generation_record,       &evc_episode_record, &evc_test_record,
    &evc_genome_record,           &evc_metric_record,  &evc_checkpoint_record,
    &evc_checkpoint_chunk_record, &evc_archive_record, nullptr};

/* `clauses` has the run's id as ?1. */
static evc_status read_run_rows(evc_store *store, const evc_record *record, const char *clauses,
                                int64_t run, void **rows, size_t *count) {
    return evc_select_all(evc_select(store, record, clauses, run, 0), record, rows, count);
}

evc_status evc_store_generations(evc_store *store, int64_t run, evc_generation **rows,
                                 size_t *count) {
    return read_run_rows(store, &evc_generation_record, "WHERE run = ?1 ORDER BY generation", run,
                         (void **)rows, count);
}

evc_status evc_store_episodes(evc_store *store, int64_t run, int64_t generation, bool best_only,
                              evc_played **rows, size_t *count) {
    static const evc_record record = {
        .table = "episodes", .size = sizeof(evc_played), .columns = member_columns};
    const char *clauses = best_only ? "WHERE run = ?1 AND generation = ?2 AND best ORDER BY episode"
                                    : "WHERE run = ?1 AND generation = ?2 ORDER BY episode";
    return evc_select_all(evc_select(store, &record, clauses, run, generation), &record,
                          (void **)rows, count);
}

evc_status evc_store_tests(evc_store *store, int64_t run, evc_played **rows, size_t *count) {
    return read_run_rows(store, &evc_played_test_record, "WHERE run = ?1 ORDER BY episode", run,
                         (void **)rows, count);
}

evc_status evc_store_logged_generations(evc_store *store, int64_t run, int64_t **generations,
                                        size_t *count) {
    static const evc_sql_column columns[] = {{.name = "generation", .type = EVC_AS_INT64}, {}};
    static const evc_record record = {
        .table = "genomes", .size = sizeof(int64_t), .columns = columns};
    return read_run_rows(store, &record, "WHERE run = ?1 ORDER BY generation", run,
                         (void **)generations, count);
}

evc_status evc_store_find_nearest_generation(evc_store *store, int64_t run_id, int64_t generation,
                                             int64_t *nearest) {
    return evc_sql(store, nearest,
                   "SELECT generation FROM genomes WHERE run = ?1 "
                   "ORDER BY abs(generation - ?2), generation LIMIT 1",
                   "ii", run_id, generation);
}

static evc_status fail_missing_genome(evc_store *store, int64_t run, int64_t generation) {
    int64_t nearest;
    EVC_TRY(evc_store_find_nearest_generation(store, run, generation, &nearest));
    char hint[EVC_VALUE_SIZE] = "";
    if (nearest) {
        snprintf(hint, sizeof hint, "; the nearest stored generation is %" PRId64, nearest);
    }
    return evc_fail(EVC_NOT_FOUND, "run %" PRId64 " has no genome for generation %" PRId64 "%s",
                    run, generation, hint);
}

evc_status evc_store_genome(evc_store *store, int64_t run, int64_t generation, void **genome,
                            size_t *size) {
    evc_genome_row row = {};
    evc_query query = evc_select(store, &evc_genome_record, "WHERE run = ?1 AND generation = ?2",
                                 run, generation);
    const bool found = evc_select_next(&query, &evc_genome_record, &row);
    *genome = nullptr;
    EVC_TRY(evc_query_close(&query));
    if (!found) {
        return fail_missing_genome(store, run, generation);
    }
    if (evc_hash_bytes(0, row.genome.bytes, row.genome.size) != row.checksum) {
        free(row.genome.bytes);
        return evc_fail(EVC_BAD_DATA,
                        "the genome of run %" PRId64 ", generation %" PRId64
                        " is damaged or was edited",
                        run, generation);
    }
    *genome = row.genome.bytes;
    *size = row.genome.size;
    return EVC_OK;
}

evc_status evc_store_metric_names(evc_store *store, int64_t run, evc_metric_name **result,
                                  size_t *count) {
    EVC_ARRAY(evc_metric_name) names = {};
    evc_query query =
        evc_select(store, &evc_metric_record, "WHERE run = ?1 GROUP BY name ORDER BY name", run, 0);
    for (evc_metric_row row = {}; evc_select_next(&query, &evc_metric_record, &row);
         evc_record_free(&evc_metric_record, &row)) {
        evc_metric_name name;
        snprintf(name.text, sizeof name.text, "%s", row.name);
        query.status = EVC_ARRAY_APPEND(&names, name);
    }
    if (evc_query_close(&query) != EVC_OK) {
        free(names.items);
        names.items = nullptr;
        names.count = 0;
    }
    *result = names.items;
    *count = names.count;
    return query.status;
}

evc_status evc_store_metric(evc_store *store, int64_t run, const char *name,
                            evc_metric_point **points, size_t *count) {
    static const evc_sql_column columns[] = {EVC_COLUMN(evc_metric_point, generation, INT64),
                                             EVC_COLUMN(evc_metric_point, value, REAL),
                                             {}};
    static const evc_record record = {
        .table = "generation_metrics", .size = sizeof(evc_metric_point), .columns = columns};
    evc_query query =
        evc_select(store, &record, "WHERE run = ?1 AND name = ?2 ORDER BY generation", run, 0);
    sqlite3_bind_text(query.statement, 2, name, -1, SQLITE_STATIC);
    return evc_select_all(query, &record, (void **)points, count);
}

evc_status evc_write_tests(evc_store *store, const evc_run *run, const evc_played *tests,
                           size_t count) {
    EVC_TRY(evc_sql(store, nullptr, "DELETE FROM tests WHERE run = ?", "i", run->id));
    evc_episode_row_array rows = {};
    EVC_TRY(EVC_ARRAY_RESIZE(&rows, count));
    for (size_t i = 0; i < count; i++) {
        rows.items[i] = (evc_episode_row){.played = tests[i], .episode = (int32_t)i};
    }
    const evc_status status = evc_insert(store, &evc_test_record, run, rows.items, count);
    free(rows.items);
    return status;
}
