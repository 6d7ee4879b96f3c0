/* Compares runs on test levels. Runs that differ only in their seed form a group. The statistics
 * are independent of run ids and order, so merged shards give identical results. */
#ifndef EVOCADE_COMPARISON_H
#define EVOCADE_COMPARISON_H

#include <evocade/statistics.h>
#include <evocade/store.h>
#include <evocade/suite.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* If a task has more groups than this, only the best group is compared with each of the others. */
enum { EVC_MAX_ROUND_ROBIN = 10 };

typedef struct evc_selection {
    const char *const *runs; /* as for evc_store_runs */
    /* The keys to group by, such as "algo" or "algo,gap": any settings and options, or game, name,
     * sweep, seed or run. Omitted games and game options become tasks, the strata of the bootstrap.
     * NULL groups by every differing key except the seed. */
    const char *by;
    /* For evc_compare: if positive, each run counts as its last validation within this many
     * training steps, in place of its champion's test. */
    int64_t at_steps;
    bool published; /* for evc_compare: adds the published results of the same tasks */
} evc_selection;

typedef struct evc_group {
    char *label; /* its distinguishing settings, or the name of its only run */
    const evc_run **runs;
    int *tasks; /* the task index of each run */
    size_t count;
    char *task;   /* its game and options, such as "flappy, gap=100"; several are joined by "; " */
    char *method; /* its label without the game and options */
    /* Every setting that differs among the selected runs, default or not. If its own runs have
     * several values, they are joined by '|'. */
    evc_settings differences;
    /* The runs of one seed and task are not independent, so their mean is one sample. */
    size_t sample_count;
    size_t *sample_indices; /* of each run; non-decreasing */
    int *sample_tasks;      /* the task index of each sample */
} evc_group;

typedef struct evc_groups {
    evc_group *items;
    size_t count;
    char *setting; /* shared by all runs, such as "flappy, difficulty=hard" */
    /* Counts of excluded runs: unfinished ones, and repeats of another run of their group. */
    size_t unfinished, repeated;
    evc_run *runs; /* all selected runs */
    size_t run_count;
} evc_groups;

/* What one run contributes. A measure that it lacks, such as success in a game that has only a
 * score, is NaN. Steps are training steps, including those of the runs that it continues. */
typedef struct evc_run_result {
    double score, success;
    double coverage, qd_score, max_fitness; /* of the corrected archive */
    double steps;
    /* When validation showed the game solved or, if only the test did, when the champion was found.
     * Infinite unless the run counts as solved. */
    double steps_to_solve;
} evc_run_result;

typedef struct evc_result {
    evc_estimate score, success; /* interquartile means, over the runs, of their test means */
    size_t solved;               /* run count */
    double steps_to_solve;       /* the median; infinite unless over half of the runs are solved */
    double steps;                /* the median */
    size_t rank; /* by score, from 1, among the groups with the same task; 0 without a score */
    double min_score, max_score; /* of its runs */
    evc_estimate coverage, qd_score, max_fitness;
    evc_run_result *runs; /* one for each run of the group */
} evc_result;

/* The probability that a run of one group has a higher test score than a run of the other. */
typedef struct evc_duel {
    size_t winner, loser;     /* group indices; the probability is at least 0.5 */
    evc_estimate probability; /* all NaN if there are too few runs for an interval */
} evc_duel;

/* One method's results on the games of a suite. */
typedef struct evc_suite_row {
    const char *method;
    size_t min_seed_count, max_seed_count; /* per game */
    double steps;                          /* the median */
    double scores[EVC_SUITE_GAME_COUNT];   /* interquartile means; NaN for a missing game */
    /* The interquartile mean of all normalised scores. NaN unless every game has the suite's own
     * options and equally many seeds. */
    evc_estimate aggregate;
    size_t rank; /* by aggregate, from 1; 0 without one */
} evc_suite_row;

typedef struct evc_suite_result {
    const evc_suite *suite;
    const evc_settings *options; /* those not at their defaults, which all its runs share */
    bool is_standard;            /* `options` are the suite's own */
    evc_suite_row *rows;         /* ranked */
    size_t row_count;
} evc_suite_result;

typedef struct evc_comparison {
    evc_groups groups;   /* ordered by task, and then by rank */
    evc_result *results; /* one for each group */
    size_t best;         /* index of the group with the highest score */
    evc_duel *duels;     /* between groups that share a task */
    size_t duel_count;
    int64_t at_steps;         /* from the selection */
    evc_suite_result *suites; /* those with runs of at least two games */
    size_t suite_count;
    const evc_published_result **published;
    size_t published_count;
    char *caption; /* the common setting, and what was measured */
    char **notes;  /* sentences that say what is left out, and why */
    size_t note_count;
} evc_comparison;

/* Returns EVC_NOT_FOUND if no run has finished. On failure there is nothing to free. */
evc_status evc_compare(evc_store *store, const evc_selection *selection,
                       evc_comparison *comparison);
void evc_comparison_free(evc_comparison *comparison);

typedef enum evc_report_style {
    EVC_REPORT_TEXT,
    EVC_REPORT_CSV,   /* one row per group, aggregate and published result, at full precision */
    EVC_REPORT_LATEX, /* tabulars that need no package */
    EVC_REPORT_HTML,  /* table elements, for inclusion in a page */
} evc_report_style;

evc_status evc_comparison_write(const evc_comparison *comparison, evc_report_style style,
                                FILE *file);

#ifdef __cplusplus
}
#endif
#endif
