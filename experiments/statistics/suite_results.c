/* Arranges a comparison's runs as methods x games, and finds the published results of its tasks. */
#include "base/array.h"
#include "experiments/statistics/comparison.h"
#include "experiments/statistics/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One seed of a group on a game of the suite. */
typedef struct suite_sample {
    const evc_group *group;
    const evc_run *run;
    int game_index;
    double score, steps;
} suite_sample;

typedef struct suite_builder {
    evc_comparison *comparison;
    size_t suite_capacity;
    const evc_suite *suite;
    /* Each has the capacity for every run. */
    suite_sample *samples;
    double *values, *steps;
    int *tasks;
    size_t sample_count;
} suite_builder;

static bool includes_options(const evc_settings *settings, evc_pairs pairs) {
    for (; *pairs; pairs++) {
        bool is_present = false;
        for (size_t i = 0; i < settings->count; i++) {
            is_present |= strcmp(settings->items[i], *pairs) == 0;
        }
        if (!is_present) {
            return false;
        }
    }
    return true;
}

bool evc_has_exact_options(const evc_settings *settings, evc_pairs pairs) {
    size_t count = 0;
    while (pairs[count]) {
        count++;
    }
    return count == settings->count && includes_options(settings, pairs);
}

/* Returns -1 if the run does not belong to the suite. */
static int find_game_index(const evc_suite *suite, const evc_run *run) {
    for (int i = 0; i < EVC_SUITE_GAME_COUNT; i++) {
        if (!strcmp(suite->games[i].name, run->game) &&
            includes_options(&run->changes, suite->options)) {
            return i;
        }
    }
    return -1;
}

static void collect_samples(suite_builder *builder) {
    const evc_comparison *comparison = builder->comparison;
    builder->sample_count = 0;
    for (size_t group_index = 0; group_index < comparison->groups.count; group_index++) {
        const evc_group *group = &comparison->groups.items[group_index];
        const evc_run_result *results = comparison->results[group_index].runs;
        for (size_t i = 0; i < group->count; i++) {
            builder->values[i] = results[i].score;
        }
        evc_average_samples(group, builder->values);
        for (size_t i = 0; i < group->count; i++) {
            const int game_index = find_game_index(builder->suite, group->runs[i]);
            if (game_index >= 0 &&
                (!i || group->sample_indices[i] != group->sample_indices[i - 1])) {
                builder->samples[builder->sample_count++] =
                    (suite_sample){.group = group,
                                   .run = group->runs[i],
                                   .game_index = game_index,
                                   .score = builder->values[group->sample_indices[i]],
                                   .steps = results[i].steps};
            }
        }
    }
}

static bool has_same_options(const suite_sample *first, const suite_sample *second) {
    return evc_has_exact_options(&first->run->changes, evc_settings_pairs(&second->run->changes));
}

static bool is_same_row(const suite_sample *first, const suite_sample *second) {
    return strcmp(first->group->method, second->group->method) == 0 &&
           has_same_options(first, second);
}

/* True if no earlier sample is equivalent to `sample`. */
static bool is_first_sample(const suite_builder *builder, const suite_sample *sample,
                            bool (*is_equivalent)(const suite_sample *, const suite_sample *)) {
    for (const suite_sample *earlier = sample; earlier-- > builder->samples;) {
        if (is_equivalent(earlier, sample)) {
            return false;
        }
    }
    return true;
}

static evc_status estimate_values(const double *values, const int *tasks, size_t count,
                                  size_t resample_count, evc_estimate *estimate) {
    evc_bootstrap *bootstrap;
    EVC_TRY(evc_bootstrap_create(tasks, count, resample_count, 0, &bootstrap));
    *estimate = evc_interquartile_mean(bootstrap, values);
    evc_bootstrap_destroy(bootstrap);
    return EVC_OK;
}

static evc_status compute_row(suite_builder *builder, const suite_sample *first, bool is_standard,
                              evc_suite_row *row) {
    *row = (evc_suite_row){.method = first->group->method,
                           .min_seed_count = SIZE_MAX,
                           .aggregate = {.value = NAN, .low = NAN, .high = NAN}};
    size_t count = 0;
    for (int game_index = 0; game_index < EVC_SUITE_GAME_COUNT; game_index++) {
        const size_t start = count;
        const evc_group *group = nullptr;
        bool is_ambiguous = false; /* such as two versions of the game */
        for (const suite_sample *sample = first; sample < builder->samples + builder->sample_count;
             sample++) {
            if (sample->game_index == game_index && is_same_row(sample, first)) {
                is_ambiguous |= group && group != sample->group;
                group = sample->group;
                builder->tasks[count] = game_index;
                builder->steps[count] = sample->steps;
                builder->values[count++] = sample->score;
            }
        }
        evc_estimate score = {.value = NAN};
        if (count > start && !is_ambiguous) {
            EVC_TRY(estimate_values(builder->values + start, nullptr, count - start, 2, &score));
        }
        row->scores[game_index] = score.value;
        is_standard &= !isnan(score.value);
        if (count > start) {
            row->min_seed_count = evc_min_size(row->min_seed_count, count - start);
            row->max_seed_count =
                count - start > row->max_seed_count ? count - start : row->max_seed_count;
        }
    }
    row->steps = evc_median(builder->steps, count);
    if (!is_standard || row->min_seed_count != row->max_seed_count) {
        return EVC_OK;
    }
    for (size_t i = 0; i < count; i++) {
        const evc_suite_game *game = &builder->suite->games[builder->tasks[i]];
        builder->values[i] = (builder->values[i] - game->random_score) /
                             (game->reference_score - game->random_score);
    }
    return estimate_values(builder->values, builder->tasks, count, EVC_RESAMPLE_COUNT,
                           &row->aggregate);
}

static int compare_rows(const void *left, const void *right) {
    const evc_suite_row *first = left;
    const evc_suite_row *second = right;
    /* fmax turns NaN into the lowest key. */
    const double first_key = fmax(first->aggregate.value, -INFINITY);
    const double second_key = fmax(second->aggregate.value, -INFINITY);
    if (first_key != second_key) {
        return first_key > second_key ? -1 : 1;
    }
    return strverscmp(first->method, second->method);
}

static void rank_rows(evc_suite_result *result) {
    evc_suite_row *rows = result->rows;
    qsort(rows, result->row_count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < result->row_count && !isnan(rows[i].aggregate.value); i++) {
        rows[i].rank =
            i && rows[i].aggregate.value == rows[i - 1].aggregate.value ? rows[i - 1].rank : i + 1;
    }
}

/* Adds the table of the samples with the same options as `first`, if they have several games. */
static evc_status add_suite_result(suite_builder *builder, const suite_sample *first) {
    evc_comparison *comparison = builder->comparison;
    const suite_sample *end = builder->samples + builder->sample_count;
    bool has_several_games = false;
    for (const suite_sample *sample = first; sample < end; sample++) {
        has_several_games |=
            sample->game_index != first->game_index && has_same_options(sample, first);
    }
    if (!has_several_games) {
        return EVC_OK;
    }
    EVC_TRY(evc_reserve_items((void *)&comparison->suites, &builder->suite_capacity,
                              comparison->suite_count + 1, sizeof *comparison->suites));
    evc_suite_result *result = &comparison->suites[comparison->suite_count++];
    *result = (evc_suite_result){
        .suite = builder->suite,
        .options = &first->run->changes,
        .is_standard = evc_has_exact_options(&first->run->changes, builder->suite->options),
        .rows = calloc(comparison->groups.count, sizeof *result->rows)};
    if (!result->rows) {
        return evc_out_of_memory();
    }
    for (const suite_sample *sample = first; sample < end; sample++) {
        if (has_same_options(sample, first) && is_first_sample(builder, sample, is_same_row)) {
            EVC_TRY(compute_row(builder, sample, result->is_standard,
                                &result->rows[result->row_count++]));
        }
    }
    rank_rows(result);
    return EVC_OK;
}

static evc_status add_suite_results(suite_builder *builder) {
    for (int suite_index = 0; evc_suite_at(suite_index); suite_index++) {
        builder->suite = evc_suite_at(suite_index);
        collect_samples(builder);
        for (size_t i = 0; i < builder->sample_count; i++) {
            if (is_first_sample(builder, &builder->samples[i], has_same_options)) {
                EVC_TRY(add_suite_result(builder, &builder->samples[i]));
            }
        }
    }
    return EVC_OK;
}

static bool has_same_protocol(const evc_groups *groups, const evc_published_result *published) {
    for (const evc_group *group = groups->items; group < groups->items + groups->count; group++) {
        for (size_t i = 0; i < group->count; i++) {
            if (strcmp(group->runs[i]->game, published->game) == 0 &&
                evc_has_exact_options(&group->runs[i]->changes, published->options)) {
                return true;
            }
        }
    }
    return false;
}

static evc_status add_published_results(evc_comparison *comparison) {
    size_t capacity = 0;
    for (int i = 0; evc_published_result_at(i); i++) {
        if (has_same_protocol(&comparison->groups, evc_published_result_at(i))) {
            EVC_TRY(evc_reserve_items((void *)&comparison->published, &capacity,
                                      comparison->published_count + 1,
                                      sizeof(const evc_published_result *)));
            comparison->published[comparison->published_count++] = evc_published_result_at(i);
        }
    }
    return EVC_OK;
}

evc_status evc_compare_suites(evc_comparison *comparison, bool include_published) {
    const size_t capacity = comparison->groups.run_count;
    suite_builder builder = {.comparison = comparison,
                             .samples = calloc(capacity, sizeof *builder.samples),
                             .values = calloc(capacity, sizeof *builder.values),
                             .steps = calloc(capacity, sizeof *builder.steps),
                             .tasks = calloc(capacity, sizeof *builder.tasks)};
    const evc_status status = builder.samples && builder.values && builder.steps && builder.tasks
                                  ? add_suite_results(&builder)
                                  : evc_out_of_memory();
    free(builder.samples);
    free(builder.values);
    free(builder.steps);
    free(builder.tasks);
    return status == EVC_OK && include_published ? add_published_results(comparison) : status;
}
