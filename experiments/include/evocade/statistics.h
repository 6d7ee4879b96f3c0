/* Statistics for comparing methods from few runs, as defined by Agarwal, Schwarzer, Castro,
 * Courville and Bellemare (2021), "Deep reinforcement learning at the edge of the statistical
 * precipice": the interquartile mean and the probability of improvement, each with a 95% interval
 * from a stratified bootstrap. The plain percentile interval is too narrow for few runs, so its
 * percentiles are expanded by Student's t distribution.
 *
 * Resamples are drawn once and reused for any number of statistics of the same runs, such as every
 * point of a curve. The same runs in the same order give the same intervals. */
#ifndef EVOCADE_STATISTICS_H
#define EVOCADE_STATISTICS_H

#include <evocade/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The runs that an interval requires, in total and of each task. An outcome that a quarter of all
 * runs have changes the interquartile mean, and 9 runs miss it with probability 0.75^9 > 7%. */
enum { EVC_MIN_INTERVAL_RUNS = 10, EVC_MIN_INTERVAL_RUNS_PER_TASK = 5 };

/* A point estimate and its 95% interval, which is NaN if there are too few runs. */
typedef struct evc_estimate {
    double value, low, high;
} evc_estimate;

typedef struct evc_bootstrap evc_bootstrap;

/* Resamples `count` runs, stratified by task. tasks[i] is the task of run i; NULL means a single
 * task. Bootstraps with different `stream` values are independent. */
evc_status evc_bootstrap_create(const int *tasks, size_t count, size_t resample_count,
                                uint32_t stream, evc_bootstrap **bootstrap);
void evc_bootstrap_destroy(evc_bootstrap *bootstrap);

/* Returns the mean of `values` (one per run) without the lowest and highest floor(count / 4). All
 * fields are NaN if a value is not finite. */
evc_estimate evc_interquartile_mean(evc_bootstrap *bootstrap, const double *values);

/* Returns the probability that a run of `first` has a higher value than a run of `second` on the
 * same task, averaged over their shared tasks. Ties count as half. NaN if they share no task. The
 * interval also contains Wilson's score interval, so it has a width when one method always wins.
 * The bootstraps must have equal resample counts and different streams. */
evc_estimate evc_improvement(evc_bootstrap *first, const double *first_values,
                             evc_bootstrap *second, const double *second_values);

/* Returns the probability of the complementary event. */
static inline evc_estimate evc_complement(evc_estimate probability) {
    evc_estimate complement = {1 - probability.value, 1 - probability.high, 1 - probability.low};
    return complement;
}

/* Sorts `values`, which may be infinite, in place. Returns NaN if `count` is 0. */
double evc_median(double *values, size_t count);

#ifdef __cplusplus
}
#endif
#endif
