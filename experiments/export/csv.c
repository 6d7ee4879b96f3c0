#include "base/array.h"
#include "base/text.h"

#include <evocade/export.h>
#include <evocade/table.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *const evc_csv_log_names[] = {"generations", "episodes", "tests",
                                         "archive",     "metrics",  nullptr};

static void write_run_columns(FILE *file, const evc_run *run) {
    fprintf(file, "%" PRId64, run->id);
    const char *const texts[] = {run->name, run->game, run->algo};
    for (size_t i = 0; i < EVC_COUNT_OF(texts); i++) {
        fputc(',', file);
        evc_write_csv_text(file, texts[i]);
    }
    fprintf(file, ",%" PRIu64, run->seed);
}

static void write_numbers(FILE *file, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[EVC_VALUE_SIZE] = "";
        if (!isnan(numbers[i])) {
            evc_format_number(numbers[i], false, text, sizeof text);
        }
        fprintf(file, ",%s", text);
    }
}

static evc_status write_generations(evc_store *store, const evc_run *run, FILE *file) {
    evc_generation *rows;
    size_t count;
    EVC_TRY(evc_store_generations(store, run->id, &rows, &count));
    for (const evc_generation *row = rows; row < rows + count; row++) {
        const double numbers[] = {
            row->seconds, row->best_fitness, row->mean_fitness,     row->score,
            row->success, row->mean_score,   row->validation_score, row->validation_success};
        write_run_columns(file, run);
        fprintf(file, ",%" PRId64 ",%" PRId64 ",%" PRId64, row->generation, row->steps,
                row->population);
        write_numbers(file, numbers, EVC_COUNT_OF(numbers));
        fprintf(file, ",%" PRId64 ",%" PRId64 "\n", row->training_steps, run->inherited_steps);
    }
    free(rows);
    return EVC_OK;
}

/* Frees `rows`. */
static void write_episode_rows(const evc_run *run, int64_t generation, evc_played *rows,
                               size_t count, FILE *file) {
    static const char *const seed_set_names[] = {"training", "validation", "test"};
    for (const evc_played *episode = rows; episode < rows + count; episode++) {
        write_run_columns(file, run);
        fprintf(file, ",%" PRId64 ",%" PRId32 ",%s,%" PRIu64 ",%" PRId32, generation,
                episode->member, seed_set_names[evc_seed_set(episode->seed)], episode->seed,
                episode->steps);
        const double numbers[] = {run->score_only ? NAN : (double)episode->success, episode->score,
                                  episode->reward};
        write_numbers(file, numbers, EVC_COUNT_OF(numbers));
        fputc('\n', file);
    }
    free(rows);
}

static evc_status write_episodes(evc_store *store, const evc_run *run, FILE *file) {
    int64_t *generations;
    size_t generation_count;
    EVC_TRY(evc_store_logged_generations(store, run->id, &generations, &generation_count));
    evc_status status = EVC_OK;
    for (size_t i = 0; i < generation_count && status == EVC_OK; i++) {
        evc_played *rows;
        size_t count;
        status = evc_store_episodes(store, run->id, generations[i], false, &rows, &count);
        if (status == EVC_OK) {
            write_episode_rows(run, generations[i], rows, count, file);
        }
    }
    free(generations);
    return status;
}

static evc_status write_tests(evc_store *store, const evc_run *run, FILE *file) {
    evc_played *rows;
    size_t count;
    EVC_TRY(evc_store_tests(store, run->id, &rows, &count));
    write_episode_rows(run, run->champion, rows, count, file);
    return EVC_OK;
}

static evc_status write_archive(evc_store *store, const evc_run *run, FILE *file) {
    if (!evc_run_has_archive(run)) {
        return EVC_OK;
    }
    evc_archive summary = {
        .coverage = run->coverage, .qd_score = run->qd_score, .max_fitness = run->max_fitness};
    /* A stopped run, or one of format 1, has no stored correction. */
    const bool is_stored = !isnan(run->coverage);
    if (!is_stored) {
        EVC_TRY(evc_store_archive(store, run->id, nullptr, &summary));
        free(summary.fitness);
    }
    evc_archive_cell *cells;
    size_t count;
    EVC_TRY(is_stored ? evc_store_archive_cells(store, run->id, &cells, &count)
                      : evc_store_corrected_cells(store, run->id, nullptr, &cells, &count));
    for (const evc_archive_cell *cell = cells; cell < cells + count; cell++) {
        if (!cell->retained) {
            continue;
        }
        const double numbers[] = {cell->corrected_column,
                                  cell->corrected_row,
                                  cell->corrected_fitness,
                                  cell->corrected_behaviours[0],
                                  cell->corrected_behaviours[1],
                                  cell->column,
                                  cell->row,
                                  cell->fitness,
                                  summary.coverage,
                                  summary.qd_score,
                                  summary.max_fitness};
        write_run_columns(file, run);
        fprintf(file, ",%" PRId64, cell->generation);
        write_numbers(file, numbers, EVC_COUNT_OF(numbers));
        fputc('\n', file);
    }
    evc_archive_cells_free(cells, count);
    return EVC_OK;
}

static evc_status write_metric(evc_store *store, const evc_run *run, const char *name, FILE *file) {
    evc_metric_point *points;
    size_t count;
    EVC_TRY(evc_store_metric(store, run->id, name, &points, &count));
    for (size_t i = 0; i < count; i++) {
        write_run_columns(file, run);
        fprintf(file, ",%" PRId64 ",", points[i].generation);
        evc_write_csv_text(file, name);
        write_numbers(file, &points[i].value, 1);
        fputc('\n', file);
    }
    free(points);
    return EVC_OK;
}

static evc_status write_metrics(evc_store *store, const evc_run *run, FILE *file) {
    evc_metric_name *names;
    size_t count;
    EVC_TRY(evc_store_metric_names(store, run->id, &names, &count));
    evc_status status = EVC_OK;
    for (size_t i = 0; i < count && status == EVC_OK; i++) {
        status = write_metric(store, run, names[i].text, file);
    }
    free(names);
    return status;
}

typedef struct csv_table {
    const char *headings; /* after those of the run and the generation */
    evc_status (*write_rows)(evc_store *store, const evc_run *run, FILE *file);
} csv_table;

static const char episode_headings[] = "member,levels,level,steps,success,score,return";

static const csv_table tables[] = {
    [EVC_CSV_GENERATIONS] =
        {.headings = "steps,population,seconds,best_fitness,mean_fitness,score,success,mean_score,"
                     "validation_score,validation_success,training_steps,inherited_steps",
         .write_rows = write_generations},
    [EVC_CSV_EPISODES] = {.headings = episode_headings, .write_rows = write_episodes},
    [EVC_CSV_TESTS] = {.headings = episode_headings, .write_rows = write_tests},
    [EVC_CSV_ARCHIVE] =
        {.headings =
             "column,row,fitness,column_behaviour,row_behaviour,training_column,training_row,"
             "training_fitness,coverage,qd_score,max_fitness",
         .write_rows = write_archive},
    [EVC_CSV_METRICS] = {.headings = "metric,value", .write_rows = write_metrics}};

static evc_status check_any_archive(const evc_run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (evc_run_has_archive(&runs[i])) {
            return EVC_OK;
        }
    }
    return evc_fail(EVC_NOT_FOUND, "no selected run has an archive, which needs a "
                                   "quality-diversity method such as map-elites");
}

evc_status evc_export_csv(evc_store *store, const char *const *runs, evc_csv_log log, FILE *file) {
    evc_run *stored_runs;
    size_t count;
    EVC_TRY(evc_store_runs(store, runs, &stored_runs, &count));
    fprintf(file, "run,name,game,algo,seed,generation,%s\n", tables[log].headings);
    evc_status status = log == EVC_CSV_ARCHIVE ? check_any_archive(stored_runs, count) : EVC_OK;
    for (size_t i = 0; i < count && status == EVC_OK; i++) {
        status = tables[log].write_rows(store, &stored_runs[i], file);
    }
    evc_runs_free(stored_runs, count);
    return status;
}
