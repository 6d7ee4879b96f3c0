#include "base/array.h"

#include <evocade/random.h>
#include <evocade/statistics.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr double UPPER_QUANTILE = 0.975;

/* A run, and its value for the current statistic. */
typedef struct sample_entry {
    int task;
    size_t run;
    double value;
} sample_entry;

/* A resample is stored as the draw count of each run. A statistic then sorts the runs once instead
 * of once per resample, and its inner loops iterate over resamples and vectorise. */
struct evc_bootstrap {
    size_t count, resample_count;
    size_t task_count, min_task_size;
    sample_entry *entries;          /* sorted for the most recent statistic */
    uint32_t *draw_counts;          /* one row per run; column 0 is the original sample */
    double *results, *sums, *ranks; /* one per column */
};

static const evc_estimate unknown_estimate = {.value = NAN, .low = NAN, .high = NAN};

static size_t get_column_count(const evc_bootstrap *bootstrap) {
    return bootstrap->resample_count + 1;
}
static uint32_t *get_draw_counts(const evc_bootstrap *bootstrap, const sample_entry *entry) {
    return bootstrap->draw_counts + entry->run * get_column_count(bootstrap);
}

static int compare_values(const void *left, const void *right) {
    const sample_entry *first = left;
    const sample_entry *second = right;
    if (first->value != second->value) {
        return first->value < second->value ? -1 : 1;
    }
    return first->run < second->run ? -1 : 1;
}

static int compare_tasks(const void *left, const void *right) {
    const sample_entry *first = left;
    const sample_entry *second = right;
    if (first->task != second->task) {
        return first->task < second->task ? -1 : 1;
    }
    return compare_values(first, second);
}

/* Returns false if a value is not finite. */
static bool sort_entries(evc_bootstrap *bootstrap, const double *values,
                         int (*compare)(const void *, const void *)) {
    for (sample_entry *entry = bootstrap->entries; entry < bootstrap->entries + bootstrap->count;
         entry++) {
        entry->value = values[entry->run];
        if (!isfinite(entry->value)) {
            return false;
        }
    }
    qsort(bootstrap->entries, bootstrap->count, sizeof *bootstrap->entries, compare);
    return true;
}

/* The runs of one task: a range of entries that are sorted by task. */
typedef struct stratum {
    const sample_entry *first;
    size_t size;
} stratum;

static stratum get_stratum(const evc_bootstrap *bootstrap, const sample_entry *first) {
    const sample_entry *end = first;
    while (end < bootstrap->entries + bootstrap->count && end->task == first->task) {
        end++;
    }
    return (stratum){.first = first, .size = (size_t)(end - first)};
}

static stratum get_next_stratum(const evc_bootstrap *bootstrap, stratum current) {
    return get_stratum(bootstrap, current.first + current.size);
}

static unsigned long get_philox_word(void *stream) {
    return evc_stream_next(stream);
}

static const gsl_rng_type philox = {
    .name = "philox4x32-10", .max = UINT32_MAX, .size = sizeof(evc_stream), .get = get_philox_word};

static void draw_resamples(evc_bootstrap *bootstrap, const int *tasks, uint32_t stream) {
    evc_stream state = evc_stream_open(0, EVC_FOR_BOOTSTRAP, stream, 0);
    const gsl_rng rng = {.type = &philox, .state = &state};
    for (size_t run = 0; run < bootstrap->count; run++) {
        bootstrap->entries[run] = (sample_entry){.task = tasks ? tasks[run] : 0, .run = run};
        get_draw_counts(bootstrap, &bootstrap->entries[run])[0] = 1;
    }
    qsort(bootstrap->entries, bootstrap->count, sizeof *bootstrap->entries, compare_tasks);
    for (stratum current = get_stratum(bootstrap, bootstrap->entries); current.size;
         current = get_next_stratum(bootstrap, current)) {
        bootstrap->task_count++;
        bootstrap->min_task_size = evc_min_size(bootstrap->min_task_size, current.size);
        for (size_t column = 1; column < get_column_count(bootstrap); column++) {
            for (size_t i = 0; i < current.size; i++) {
                const size_t drawn_index =
                    current.size > 1 ? gsl_rng_uniform_int(&rng, current.size) : 0;
                get_draw_counts(bootstrap, current.first + drawn_index)[column]++;
            }
        }
    }
}

evc_status evc_bootstrap_create(const int *tasks, size_t count, size_t resample_count,
                                uint32_t stream, evc_bootstrap **bootstrap) {
    *bootstrap = nullptr;
    if (!count || resample_count < 2) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a bootstrap requires count >= 1 and resample_count >= 2, not %zu and %zu",
                        count, resample_count);
    }
    evc_bootstrap *created = calloc(1, sizeof *created);
    if (!created) {
        return evc_out_of_memory();
    }
    created->count = count;
    created->min_task_size = count;
    created->resample_count = resample_count;
    created->entries = calloc(count, sizeof *created->entries);
    created->draw_counts = calloc(count, get_column_count(created) * sizeof *created->draw_counts);
    created->results = calloc(get_column_count(created), sizeof *created->results);
    created->sums = calloc(get_column_count(created), sizeof *created->sums);
    created->ranks = calloc(get_column_count(created), sizeof *created->ranks);
    if (!created->entries || !created->draw_counts || !created->results || !created->sums ||
        !created->ranks) {
        evc_bootstrap_destroy(created);
        return evc_out_of_memory();
    }
    draw_resamples(created, tasks, stream);
    *bootstrap = created;
    return EVC_OK;
}

void evc_bootstrap_destroy(evc_bootstrap *bootstrap) {
    if (!bootstrap) {
        return;
    }
    free(bootstrap->entries);
    free(bootstrap->draw_counts);
    free(bootstrap->results);
    free(bootstrap->sums);
    free(bootstrap->ranks);
    free(bootstrap);
}

static double *clear_row(double *row, size_t column_count) {
    return memset(row, 0, column_count * sizeof *row);
}

/* Interpolates linearly, like numpy.percentile. Selection is several times faster than sorting. */
static double compute_percentile(double *values, size_t count, double fraction) {
    double position = fraction * (double)(count - 1);
    size_t lower_index = (size_t)position;
    double low = gsl_stats_select(values, 1, count, lower_index);
    double high = gsl_stats_select(values, 1, count, lower_index + 1);
    return low + (high - low) * (position - (double)lower_index);
}

static bool has_enough_runs(size_t count, size_t min_task_size) {
    return count >= EVC_MIN_INTERVAL_RUNS && min_task_size >= EVC_MIN_INTERVAL_RUNS_PER_TASK;
}

/* Returns the probability in each tail of the expanded percentile interval. It corrects the
 * bootstrap's variance, which is biased low by one run per task, and allows for the error of that
 * variance with Student's t at the degrees of freedom of the `untrimmed_count` runs. */
static double get_tail_probability(size_t count, size_t untrimmed_count, size_t task_count) {
    const double variance_ratio = (double)count / (double)(count - task_count);
    const double t = gsl_cdf_tdist_Pinv(UPPER_QUANTILE, (double)(untrimmed_count - task_count));
    return gsl_cdf_ugaussian_Q(sqrt(variance_ratio) * t);
}

/* A `tail_probability` of NaN gives no interval. */
static evc_estimate make_estimate(evc_bootstrap *bootstrap, double divisor,
                                  double tail_probability) {
    evc_estimate estimate = {.value = bootstrap->results[0] / divisor, .low = NAN, .high = NAN};
    if (!isnan(tail_probability)) {
        double *resampled = bootstrap->results + 1;
        const size_t count = bootstrap->resample_count;
        estimate.low = compute_percentile(resampled, count, tail_probability) / divisor;
        estimate.high = compute_percentile(resampled, count, 1 - tail_probability) / divisor;
    }
    return estimate;
}

static double clamp_rank(double x, double low, double high) {
    x = x < high ? x : high;
    return x > low ? x : low;
}

evc_estimate evc_interquartile_mean(evc_bootstrap *bootstrap, const double *values) {
    if (!sort_entries(bootstrap, values, compare_values)) {
        return unknown_estimate;
    }
    const bool has_interval = has_enough_runs(bootstrap->count, bootstrap->min_task_size);
    const size_t column_count = has_interval ? get_column_count(bootstrap) : 1;
    const size_t trimmed_count = bootstrap->count / 4;
    const double min_rank = (double)trimmed_count;
    const double max_rank = (double)(bootstrap->count - trimmed_count);
    double *restrict sums = clear_row(bootstrap->results, column_count);
    double *restrict ranks = clear_row(bootstrap->ranks, column_count);
    for (const sample_entry *entry = bootstrap->entries;
         entry < bootstrap->entries + bootstrap->count; entry++) {
        const uint32_t *draw_counts = get_draw_counts(bootstrap, entry);
        const double value = entry->value;
        for (size_t column = 0; column < column_count; column++) {
            double start_rank = ranks[column];
            double end_rank = start_rank + draw_counts[column];
            sums[column] += value * (clamp_rank(end_rank, min_rank, max_rank) -
                                     clamp_rank(start_rank, min_rank, max_rank));
            ranks[column] = end_rank;
        }
    }
    const size_t untrimmed_count = bootstrap->count - 2 * trimmed_count;
    return make_estimate(bootstrap, (double)untrimmed_count,
                         has_interval ? get_tail_probability(bootstrap->count, untrimmed_count,
                                                             bootstrap->task_count)
                                      : NAN);
}

/* Adds to bootstrap->sums the number of pairs in which a run of `own_stratum` is greater than (with
 * `count_ties`, at least) a run of `opponents`. Both are sorted by value, so one merge pass counts
 * every pair. */
static void count_wins(evc_bootstrap *bootstrap, stratum own_stratum,
                       const evc_bootstrap *opponent_bootstrap, stratum opponents,
                       bool count_ties) {
    const size_t column_count = get_column_count(bootstrap);
    double *restrict wins = bootstrap->sums;
    double *restrict lower_count = clear_row(bootstrap->ranks, column_count);
    const sample_entry *opponent = opponents.first;
    const sample_entry *end = opponent + opponents.size;
    for (const sample_entry *entry = own_stratum.first;
         entry < own_stratum.first + own_stratum.size; entry++) {
        for (; opponent < end &&
               (opponent->value < entry->value || (count_ties && opponent->value == entry->value));
             opponent++) {
            const uint32_t *draw_counts = get_draw_counts(opponent_bootstrap, opponent);
            for (size_t column = 0; column < column_count; column++) {
                lower_count[column] += draw_counts[column];
            }
        }
        const uint32_t *draw_counts = get_draw_counts(bootstrap, entry);
        for (size_t column = 0; column < column_count; column++) {
            wins[column] += lower_count[column] * draw_counts[column];
        }
    }
}

/* Widens the interval to Wilson's for a proportion of `trial_count` trials. The variance of the
 * Mann-Whitney statistic is at most that of a proportion of the smaller sample's runs. */
static evc_estimate include_wilson_interval(evc_estimate probability, double trial_count) {
    const double z = gsl_cdf_ugaussian_Pinv(UPPER_QUANTILE);
    const double weight = z * z / trial_count;
    const double value = probability.value;
    const double centre = (value + weight / 2) / (1 + weight);
    const double radius = sqrt(weight * (value * (1 - value) + weight / 4)) / (1 + weight);
    return (evc_estimate){.value = value,
                          .low = fmax(fmin(probability.low, centre - radius), 0),
                          .high = fmin(fmax(probability.high, centre + radius), 1)};
}

evc_estimate evc_improvement(evc_bootstrap *first, const double *first_values,
                             evc_bootstrap *second, const double *second_values) {
    if (first->resample_count != second->resample_count ||
        !sort_entries(first, first_values, compare_tasks) ||
        !sort_entries(second, second_values, compare_tasks)) {
        return unknown_estimate;
    }
    const size_t column_count = get_column_count(first);
    size_t shared_task_count = 0;
    /* Of the smaller sample of each shared task. */
    size_t run_count = 0;
    size_t min_task_size = SIZE_MAX;
    double inverse_size_sum = 0;
    clear_row(first->results, column_count);
    stratum opponents = get_stratum(second, second->entries);
    for (stratum own_stratum = get_stratum(first, first->entries); own_stratum.size;
         own_stratum = get_next_stratum(first, own_stratum)) {
        while (opponents.size && opponents.first->task < own_stratum.first->task) {
            opponents = get_next_stratum(second, opponents);
        }
        if (!opponents.size || opponents.first->task != own_stratum.first->task) {
            continue;
        }
        const size_t task_size = evc_min_size(own_stratum.size, opponents.size);
        shared_task_count++;
        run_count += task_size;
        min_task_size = evc_min_size(min_task_size, task_size);
        inverse_size_sum += 1 / (double)task_size;
        clear_row(first->sums, column_count);
        count_wins(first, own_stratum, second, opponents, false);
        count_wins(first, own_stratum, second, opponents, true);
        for (size_t column = 0; column < column_count; column++) {
            first->results[column] +=
                first->sums[column] / (double)(2 * own_stratum.size * opponents.size);
        }
    }
    const double divisor = (double)shared_task_count;
    if (!has_enough_runs(run_count, min_task_size)) {
        return shared_task_count ? make_estimate(first, divisor, NAN) : unknown_estimate;
    }
    const double tail_probability = get_tail_probability(run_count, run_count, shared_task_count);
    return include_wilson_interval(make_estimate(first, divisor, tail_probability),
                                   divisor * divisor / inverse_size_sum);
}

double evc_median(double *values, size_t count) {
    if (!count) {
        return NAN;
    }
    gsl_sort(values, 1, count);
    return gsl_stats_median_from_sorted_data(values, 1, count);
}
