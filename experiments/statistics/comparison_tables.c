/* Lays out a comparison as tables, for text, LaTeX and HTML. */
#include "experiments/formats/strings.h"
#include "experiments/statistics/comparison.h"
#include "experiments/statistics/report_markup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Cells ---- */

static void add_empty_cells(evc_table *table, int count) {
    for (int i = 0; i < count; i++) {
        evc_table_text(table, "%s", "");
    }
}

/* Appends to the last cell. */
static void extend_cell(evc_table *table, const char *separator, const char *text) {
    if (!table->out_of_memory) {
        char **cell = &table->cells[table->count - 1].text;
        table->out_of_memory =
            evc_format_text(cell, "%s%s%s", *cell, **cell ? separator : "", text) != EVC_OK;
    }
}

static int choose_decimals(double score) {
    return fabs(score) < 20 ? 2 : 1;
}

static void add_range(evc_table *table, double low, double high, int decimals) {
    if (isnan(low)) {
        add_empty_cells(table, 1);
    } else {
        evc_table_text(table, "%.*f to %.*f", decimals, low, decimals, high);
    }
}

static void add_estimate(evc_table *table, evc_estimate estimate, int decimals) {
    evc_table_number(table, estimate.value, decimals);
    add_range(table, estimate.low, estimate.high, decimals);
}

static void add_percentage(evc_table *table, evc_estimate fraction) {
    evc_table_number(table, 100 * fraction.value, 1);
    extend_cell(table, "", isnan(fraction.value) ? "" : "%");
    add_range(table, 100 * fraction.low, 100 * fraction.high, 1);
}

static void add_rank(evc_table *table, size_t rank) {
    evc_table_number(table, rank ? (double)rank : NAN, 0);
}

static void add_steps(evc_table *table, double steps) {
    char text[EVC_VALUE_SIZE];
    evc_table_text(table, "%s", isinf(steps) ? "not reached" : evc_format_steps(steps, text));
}

static void add_published_score(evc_table *table, const evc_published_result *published) {
    evc_table_text(table, "%s%.4g", published->publication->is_read_from_plot ? "about " : "",
                   published->score);
}

/* ---- Groups ---- */

static evc_status write_results(const evc_comparison *comparison, evc_report_style style,
                                FILE *file) {
    static const char *const headings[] = {
        "Rank",          "Group",   "Runs",         "Steps",  "Score",          "95% interval",
        "Range of runs", "Success", "95% interval", "Solved", "Steps to solve", nullptr};
    evc_table table = {.headings = headings};
    int decimals = 0;
    for (size_t i = 0; i < comparison->groups.count; i++) {
        const evc_group *group = &comparison->groups.items[i];
        const evc_result *result = &comparison->results[i];
        if (!i || strcmp(group->task, group[-1].task) != 0) {
            decimals = choose_decimals(result->score.value);
        }
        add_rank(&table, result->rank);
        evc_table_text(&table, "%s", group->label);
        evc_table_text(&table, "%zu", group->count);
        add_steps(&table, result->steps);
        add_estimate(&table, result->score, decimals);
        const bool has_range = result->rank && isnan(result->score.low) && group->count > 1;
        add_range(&table, has_range ? result->min_score : NAN, result->max_score, decimals);
        add_percentage(&table, result->success);
        if (isnan(result->success.value)) {
            add_empty_cells(&table, 2);
        } else {
            evc_table_text(&table, "%zu/%zu", result->solved, group->count);
            add_steps(&table, result->steps_to_solve);
        }
    }
    return evc_finish_report_table(&table, "rlrrrllrlrr", style, file);
}

static evc_status write_archives(const evc_comparison *comparison, evc_report_style style,
                                 FILE *file) {
    static const char *const headings[] = {"Corrected archive", "Coverage",     "95% interval",
                                           "QD score",          "95% interval", "Maximum fitness",
                                           "95% interval",      nullptr};
    evc_table table = {.headings = headings};
    for (size_t i = 0; i < comparison->groups.count; i++) {
        const evc_result *result = &comparison->results[i];
        if (!isnan(result->coverage.value)) {
            evc_table_text(&table, "%s", comparison->groups.items[i].label);
            add_percentage(&table, result->coverage);
            add_estimate(&table, result->qd_score, choose_decimals(result->qd_score.value));
            add_estimate(&table, result->max_fitness, choose_decimals(result->max_fitness.value));
        }
    }
    return evc_finish_report_table(&table, "lrlrlrl", style, file);
}

/* A label has "key=value", or the value alone for the game and the method. */
static bool is_in_label(const evc_group *group, const char *pair) {
    if (group->count == 1 && strcmp(group->label, group->runs[0]->name) == 0) {
        return false;
    }
    const evc_span key = evc_get_pair_key(pair);
    const char *item = evc_is_same_name(key, "game") || evc_is_same_name(key, "algo")
                           ? evc_get_pair_value(pair)
                           : pair;
    for (const char *match = strstr(group->label, item); *item && match;
         match = strstr(match + 1, item)) {
        const char *end = match + strlen(item);
        if ((match == group->label || match[-1] == ' ') && (!*end || strncmp(end, ", ", 2) == 0)) {
            return true;
        }
    }
    return false;
}

static evc_status write_differences(const evc_comparison *comparison, evc_report_style style,
                                    FILE *file) {
    static const char *const headings[] = {"Group", "Other settings that differ", nullptr};
    evc_table table = {.headings = headings};
    for (size_t i = 0; i < comparison->groups.count; i++) {
        const evc_group *group = &comparison->groups.items[i];
        bool has_row = false;
        for (evc_pairs pair = evc_settings_pairs(&group->differences); *pair; pair++) {
            if (is_in_label(group, *pair)) {
                continue;
            }
            if (!has_row) {
                evc_table_text(&table, "%s", group->label);
                add_empty_cells(&table, 1);
                has_row = true;
            }
            extend_cell(&table, ", ", *pair);
        }
    }
    return evc_finish_report_table(&table, "lp", style, file);
}

static evc_status write_pairwise_results(const evc_comparison *comparison, evc_report_style style,
                                         FILE *file) {
    static const char *const headings[] = {"A run of", "beats one of", "Probability",
                                           "95% interval", nullptr};
    evc_table table = {.headings = headings};
    for (size_t i = 0; i < comparison->duel_count; i++) {
        const evc_duel *duel = &comparison->duels[i];
        if (!isnan(duel->probability.value)) {
            evc_table_text(&table, "%s", comparison->groups.items[duel->winner].label);
            evc_table_text(&table, "%s", comparison->groups.items[duel->loser].label);
            add_estimate(&table, duel->probability, 2);
        }
    }
    return evc_finish_report_table(&table, "llrl", style, file);
}

/* ---- Suites and published results ---- */

static void add_suite_row(evc_table *table, const evc_suite_row *row) {
    add_rank(table, row->rank);
    evc_table_text(table, "%s", row->method);
    if (row->min_seed_count == row->max_seed_count) {
        evc_table_text(table, "%zu", row->max_seed_count);
    } else {
        add_range(table, (double)row->min_seed_count, (double)row->max_seed_count, 0);
    }
    add_steps(table, row->steps);
    for (int i = 0; i < EVC_SUITE_GAME_COUNT; i++) {
        evc_table_number(table, row->scores[i], choose_decimals(row->scores[i]));
    }
    add_estimate(table, row->aggregate, 3);
}

static void add_scale_row(evc_table *table, const evc_suite *suite, bool is_reference) {
    add_empty_cells(table, 1);
    evc_table_text(table, "%s", is_reference ? "reference" : "random play");
    add_empty_cells(table, 2);
    for (const evc_suite_game *game = suite->games; game < suite->games + EVC_SUITE_GAME_COUNT;
         game++) {
        const double score = is_reference ? game->reference_score : game->random_score;
        evc_table_number(table, score, choose_decimals(score));
    }
    evc_table_number(table, is_reference, 3);
    add_empty_cells(table, 1);
}

static bool is_same_published_row(const evc_published_result *first,
                                  const evc_published_result *second) {
    return first->publication == second->publication && strcmp(first->method, second->method) == 0;
}

/* Adds one method of one publication, if any of its `count` results has the table's protocol. */
static void add_published_row(evc_table *table, const evc_suite_result *result,
                              const evc_published_result *const *published, size_t count) {
    const evc_published_result *cells[EVC_SUITE_GAME_COUNT] = {};
    double min_steps = INFINITY;
    double max_steps = 0;
    for (size_t i = 0; i < count; i++) {
        for (int game_index = 0; game_index < EVC_SUITE_GAME_COUNT; game_index++) {
            if (strcmp(result->suite->games[game_index].name, published[i]->game) == 0 &&
                evc_has_exact_options(result->options, published[i]->options)) {
                cells[game_index] = published[i];
                min_steps = fmin(min_steps, published[i]->steps);
                max_steps = fmax(max_steps, published[i]->steps);
            }
        }
    }
    if (isinf(min_steps)) {
        return;
    }
    char steps[EVC_VALUE_SIZE];
    add_empty_cells(table, 1);
    evc_table_text(table, "%s (%s)", published[0]->method, published[0]->publication->name);
    add_empty_cells(table, 1);
    evc_table_text(table, "%s%s", min_steps < max_steps ? "up to " : "",
                   evc_format_steps(max_steps, steps));
    for (int game_index = 0; game_index < EVC_SUITE_GAME_COUNT; game_index++) {
        if (cells[game_index]) {
            add_published_score(table, cells[game_index]);
        } else {
            add_empty_cells(table, 1);
        }
    }
    add_empty_cells(table, 2);
}

/* Omits the prefix of "minatar-breakout" in the suite "minatar". */
static const char *get_game_heading(const evc_suite *suite, int game_index) {
    const char *name = suite->games[game_index].name;
    const size_t length = strlen(suite->name);
    return strncmp(name, suite->name, length) == 0 ? name + length + 1 : name;
}

static evc_status write_suite(const evc_comparison *comparison, const evc_suite_result *result,
                              evc_report_style style, FILE *file) {
    const evc_suite *suite = result->suite;
    char *title = nullptr;
    EVC_TRY(evc_format_text(&title, "Suite %s", suite->name));
    for (size_t i = 0; !result->is_standard && i < result->options->count; i++) {
        EVC_TRY(evc_format_text(&title, "%s, %s", title, result->options->items[i]));
    }
    static_assert(EVC_SUITE_GAME_COUNT == 5);
    const char *const headings[] = {"Rank",
                                    title,
                                    "Seeds",
                                    "Steps",
                                    get_game_heading(suite, 0),
                                    get_game_heading(suite, 1),
                                    get_game_heading(suite, 2),
                                    get_game_heading(suite, 3),
                                    get_game_heading(suite, 4),
                                    "Aggregate",
                                    "95% interval",
                                    nullptr};
    evc_table table = {.headings = headings};
    for (size_t i = 0; i < result->row_count; i++) {
        add_suite_row(&table, &result->rows[i]);
    }
    const evc_published_result *const *published = comparison->published;
    for (size_t start = 0, end = 0; start < comparison->published_count; start = end) {
        while (end < comparison->published_count &&
               is_same_published_row(published[end], published[start])) {
            end++;
        }
        add_published_row(&table, result, published + start, end - start);
    }
    if (result->rows[0].rank) {
        add_scale_row(&table, suite, true);
        add_scale_row(&table, suite, false);
    }
    const evc_status status = evc_finish_report_table(&table, "rlrrrrrrrrl", style, file);
    free(title);
    return status;
}

static evc_status write_published_results(const evc_comparison *comparison, evc_report_style style,
                                          FILE *file) {
    static const char *const headings[] = {"Published method", "Task", "Steps", "Score",
                                           "Source",           nullptr};
    evc_table table = {.headings = headings};
    for (size_t i = 0; i < comparison->published_count; i++) {
        const evc_published_result *published = comparison->published[i];
        evc_table_text(&table, "%s", published->method);
        evc_table_text(&table, "%s", published->game);
        for (evc_pairs option = published->options; *option; option++) {
            extend_cell(&table, ", ", *option);
        }
        add_steps(&table, published->steps);
        add_published_score(&table, published);
        evc_table_text(&table, "%s", published->publication->name);
    }
    return evc_finish_report_table(&table, "llrrl", style, file);
}

evc_status evc_comparison_write(const evc_comparison *comparison, evc_report_style style,
                                FILE *file) {
    if (style == EVC_REPORT_CSV) {
        return evc_write_comparison_csv(comparison, file);
    }
    evc_write_report_paragraph(comparison->caption, style, file);
    for (size_t i = 0; i < comparison->suite_count; i++) {
        EVC_TRY(write_suite(comparison, &comparison->suites[i], style, file));
    }
    EVC_TRY(write_results(comparison, style, file));
    EVC_TRY(write_archives(comparison, style, file));
    EVC_TRY(write_differences(comparison, style, file));
    EVC_TRY(write_pairwise_results(comparison, style, file));
    EVC_TRY(write_published_results(comparison, style, file));
    if (comparison->note_count && style == EVC_REPORT_TEXT) {
        fputc('\n', file);
    }
    for (size_t i = 0; i < comparison->note_count; i++) {
        evc_write_report_paragraph(comparison->notes[i], style, file);
    }
    return EVC_OK;
}
