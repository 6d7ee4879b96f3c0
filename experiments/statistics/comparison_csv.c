/* Writes a comparison as one CSV table. Its `kind` column tells groups from the other rows. */
#include "experiments/formats/strings.h"
#include "experiments/statistics/comparison.h"

#include <evocade/table.h>

#include <math.h>
#include <stdlib.h>

static const evc_estimate no_estimate = {.value = NAN, .low = NAN, .high = NAN};

/* The fixed columns. A null text and a number that is not finite give empty cells. */
typedef struct csv_row {
    const char *group, *names, *kind, *task, *settings, *levels, *note;
    double runs, seeds, solved, steps_to_solve, rank, steps;
    evc_estimate score, success, coverage, qd_score, max_fitness;
    size_t group_index; /* SIZE_MAX unless the row is a group */
} csv_row;

static csv_row make_row(const char *kind, const char *group, const char *task) {
    return (csv_row){.kind = kind,
                     .group = group,
                     .task = task,
                     .runs = NAN,
                     .seeds = NAN,
                     .solved = NAN,
                     .steps_to_solve = NAN,
                     .rank = NAN,
                     .steps = NAN,
                     .score = no_estimate,
                     .success = no_estimate,
                     .coverage = no_estimate,
                     .qd_score = no_estimate,
                     .max_fitness = no_estimate,
                     .group_index = SIZE_MAX};
}

static void write_text(FILE *file, const char *text) {
    fputc(',', file);
    evc_write_csv_text(file, text ? text : "");
}

static void write_number(FILE *file, double number) {
    char text[EVC_VALUE_SIZE] = "";
    if (isfinite(number)) {
        evc_format_number(number, false, text, sizeof text);
    }
    fprintf(file, ",%s", text);
}

static void write_estimate(FILE *file, evc_estimate estimate) {
    write_number(file, estimate.value);
    write_number(file, estimate.low);
    write_number(file, estimate.high);
}

static bool has_pairwise_columns(const evc_comparison *comparison, size_t group_index) {
    return comparison->duel_count && evc_is_common_opponent(comparison, group_index);
}

static evc_estimate get_improvement_probability(const evc_comparison *comparison,
                                                size_t group_index, size_t opponent_index) {
    for (size_t i = 0; i < comparison->duel_count; i++) {
        const evc_duel *duel = &comparison->duels[i];
        if (duel->winner == group_index && duel->loser == opponent_index) {
            return duel->probability;
        }
        if (duel->winner == opponent_index && duel->loser == group_index) {
            return evc_complement(duel->probability);
        }
    }
    return no_estimate;
}

static evc_status write_headings(const evc_comparison *comparison, FILE *file) {
    static const char *const suffixes[] = {"", "_low", "_high", nullptr};
    fputs("group,names,runs,score,score_low,score_high,success,success_low,success_high,solved,"
          "steps_to_solve,kind,rank,seeds,steps,task,settings,levels,coverage,coverage_low,"
          "coverage_high,qd_score,qd_score_low,qd_score_high,max_fitness,max_fitness_low,"
          "max_fitness_high,note",
          file);
    char *heading = nullptr;
    for (size_t i = 0; i < comparison->groups.count; i++) {
        for (int part = 0; suffixes[part] && has_pairwise_columns(comparison, i); part++) {
            EVC_TRY(evc_format_text(&heading, "beats%s_%s", suffixes[part],
                                    comparison->groups.items[i].label));
            write_text(file, heading);
        }
    }
    free(heading);
    fputc('\n', file);
    return EVC_OK;
}

static void write_row(const evc_comparison *comparison, const csv_row *row, FILE *file) {
    evc_write_csv_text(file, row->group);
    write_text(file, row->names);
    write_number(file, row->runs);
    write_estimate(file, row->score);
    write_estimate(file, row->success);
    write_number(file, row->solved);
    write_number(file, row->steps_to_solve);
    write_text(file, row->kind);
    write_number(file, row->rank);
    write_number(file, row->seeds);
    write_number(file, row->steps);
    write_text(file, row->task);
    write_text(file, row->settings);
    write_text(file, row->levels);
    write_estimate(file, row->coverage);
    write_estimate(file, row->qd_score);
    write_estimate(file, row->max_fitness);
    write_text(file, row->note);
    for (size_t opponent = 0; opponent < comparison->groups.count; opponent++) {
        if (has_pairwise_columns(comparison, opponent)) {
            write_estimate(file,
                           get_improvement_probability(comparison, row->group_index, opponent));
        }
    }
    fputc('\n', file);
}

/* The texts that rows point to, reused from row to row. */
typedef struct csv_texts {
    char *names, *settings, *note;
} csv_texts;

static evc_status append_item(char **list, const char *separator, const char *item) {
    return evc_format_text(list, "%s%s%s", *list, **list && *item ? separator : "", item);
}

static evc_status join_items(char **list, const char *separator, evc_pairs items) {
    EVC_TRY(evc_set_text(list, ""));
    for (; *items; items++) {
        EVC_TRY(append_item(list, separator, *items));
    }
    return EVC_OK;
}

static const char *get_level_set(const evc_comparison *comparison) {
    return comparison->at_steps ? "validation" : "test";
}

static evc_status write_group(const evc_comparison *comparison, size_t group_index,
                              csv_texts *texts, FILE *file) {
    const evc_group *group = &comparison->groups.items[group_index];
    const evc_result *result = &comparison->results[group_index];
    EVC_TRY(evc_set_text(&texts->names, ""));
    for (size_t i = 0; i < group->count; i++) {
        EVC_TRY(append_item(&texts->names, "; ", group->runs[i]->name));
    }
    EVC_TRY(join_items(&texts->settings, ", ", evc_settings_pairs(&group->differences)));
    EVC_TRY(evc_set_text(&texts->note, ""));
    for (size_t i = 0; !group_index && i < comparison->note_count; i++) {
        EVC_TRY(append_item(&texts->note, " ", comparison->notes[i]));
    }
    const csv_row row = {.kind = "group",
                         .group = group->label,
                         .task = group->task,
                         .names = texts->names,
                         .settings = texts->settings,
                         .levels = get_level_set(comparison),
                         .note = texts->note,
                         .runs = (double)group->count,
                         .seeds = (double)group->sample_count,
                         .solved = isnan(result->success.value) ? NAN : (double)result->solved,
                         .steps_to_solve = result->steps_to_solve,
                         .rank = result->rank ? (double)result->rank : NAN,
                         .steps = result->steps,
                         .score = result->score,
                         .success = result->success,
                         .coverage = result->coverage,
                         .qd_score = result->qd_score,
                         .max_fitness = result->max_fitness,
                         .group_index = group_index};
    write_row(comparison, &row, file);
    return EVC_OK;
}

static void write_aggregates(const evc_comparison *comparison, const evc_suite_result *result,
                             FILE *file) {
    for (size_t i = 0; i < result->row_count && result->rows[i].rank; i++) {
        const evc_suite_row *method = &result->rows[i];
        csv_row row = make_row("aggregate", method->method, result->suite->name);
        row.rank = (double)method->rank;
        row.seeds = (double)method->min_seed_count;
        row.steps = method->steps;
        row.score = method->aggregate;
        row.levels = get_level_set(comparison);
        write_row(comparison, &row, file);
    }
}

static evc_status write_published(const evc_comparison *comparison,
                                  const evc_published_result *published, csv_texts *texts,
                                  FILE *file) {
    EVC_TRY(join_items(&texts->settings, ", ", published->options));
    EVC_TRY(evc_format_text(&texts->note, "%s%s", published->publication->source,
                            published->publication->is_read_from_plot ? "; read from a plot" : ""));
    csv_row row = make_row("published", published->method, published->game);
    row.settings = texts->settings;
    row.note = texts->note;
    row.steps = published->steps;
    row.score.value = published->score;
    write_row(comparison, &row, file);
    return EVC_OK;
}

static evc_status write_rows(const evc_comparison *comparison, csv_texts *texts, FILE *file) {
    for (size_t i = 0; i < comparison->groups.count; i++) {
        EVC_TRY(write_group(comparison, i, texts, file));
    }
    for (size_t i = 0; i < comparison->suite_count; i++) {
        write_aggregates(comparison, &comparison->suites[i], file);
    }
    for (size_t i = 0; i < comparison->published_count; i++) {
        EVC_TRY(write_published(comparison, comparison->published[i], texts, file));
    }
    return EVC_OK;
}

evc_status evc_write_comparison_csv(const evc_comparison *comparison, FILE *file) {
    EVC_TRY(write_headings(comparison, file));
    csv_texts texts = {};
    const evc_status status = write_rows(comparison, &texts, file);
    free(texts.names);
    free(texts.settings);
    free(texts.note);
    return status;
}
