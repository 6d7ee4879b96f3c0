/* The store: one SQLite file that holds runs and a leaderboard. docs/database.md has its tables.
 *
 * A store is not thread-safe, but any number of threads and processes may each open the same file.
 * The caller frees the arrays that a function returns. */
#ifndef EVOCADE_STORE_H
#define EVOCADE_STORE_H

#include <evocade/genome_file.h>
#include <evocade/rollout.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_STORE_FORMAT = 2, EVC_MAX_NAME = 200 /* bytes */ };

typedef struct evc_store evc_store;

typedef enum evc_store_mode {
    EVC_STORE_READ, /* changes the file only to roll back the commit of a killed writer */
    EVC_STORE_WRITE,
    EVC_STORE_CREATE,    /* write, and create the file if it is missing */
    EVC_STORE_READ_ONLY, /* opens the file O_RDONLY, and fails if a rollback is pending */
} evc_store_mode;

/* Returns EVC_NOT_FOUND for a missing file. A foreign, damaged or newer file is left unchanged. A
 * format 1 file is read as it is, and is migrated in the transaction of the first write. */
evc_status evc_store_open(const char *path, evc_store_mode mode, evc_store **result);
void evc_store_close(evc_store *store);
const char *evc_store_path(const evc_store *store);

/* Sets the function that is called, on the waiting thread, when an operation of any store has
 * waited a second for another connection's lock. Set it before opening stores; NULL removes it. */
void evc_store_set_wait_callback(void (*callback)(const char *path));

/* ---- Runs ---- */

typedef enum evc_run_state {
    EVC_RUN_STOPPED, /* interrupted or killed; it can be resumed */
    EVC_RUN_RUNNING,
    EVC_RUN_FINISHED,
    EVC_RUN_OUTSIDE, /* logged by another program: a curve and test scores, with no genomes */
} evc_run_state;

/* Returns the success rate on test levels at which the game counts as solved; 0 if it is
 * score_only. */
double evc_solved_rate(const evc_game *game);

/* "stopped", "running", "finished", "outside", NULL. */
extern const char *const evc_run_state_names[];

typedef enum evc_task_kind {
    EVC_TASK_GAME,     /* a built-in game */
    EVC_TASK_PLUGIN,   /* a game from a shared library */
    EVC_TASK_EXTERNAL, /* the caller's own environment */
} evc_task_kind;

/* "game", "plugin", "external", NULL. */
extern const char *const evc_task_kind_names[];

/* Strings are never NULL; an unset one is empty. */
typedef struct evc_run {
    int64_t id;
    char *name, *game, *algo;
    char *sweep;   /* the name of the sweep that it belongs to */
    char *command; /* a shell command that reproduces the run */
    char *created; /* UTC, as 2030-01-31 23:59:59 */
    char *version; /* of Evocade */
    char *ending;  /* the stop reason */
    int64_t game_version, algo_version;
    uint64_t seed;
    evc_settings options;  /* every option of the game */
    evc_settings changes;  /* the options that differ from their defaults */
    evc_settings settings; /* every training setting: see <evocade/train.h> */
    evc_settings method;   /* every option of the optimiser */
    void *start;           /* the initial genome, or NULL */
    size_t start_size;
    uint64_t identity; /* a hash of all that determines its generations, which excludes limits */

    evc_run_state state;
    int64_t generations, steps; /* `steps` includes validation */
    double seconds;
    uint64_t digest;  /* a hash over every generation's fitness values and best genome */
    int64_t champion; /* the generation whose best genome had the best validation result */
    /* The first validation that certified the task as solved; 0 if none did. */
    int64_t solved_generation, solved_steps;
    double solved_seconds;
    /* The champion's test results, once the run has finished. The means of no episodes are NaN. */
    int64_t test_episodes;
    double test_score, test_success;
    bool solved; /* test_success reached the game's threshold */

    /* The version of the evaluation protocol: 1 in a format 1 file, and 0 for an outside run. */
    int64_t protocol_version;
    int64_t training_steps, solved_training_steps; /* excluding validation */
    double validation_score;                       /* the champion's, or NaN */
    /* For a run that starts from another's genome: its ancestors' total training steps, and a
     * description of their settings that excludes seeds and ids. Otherwise 0 and "". */
    int64_t inherited_steps;
    char *lineage;

    evc_task_kind task_kind;
    char *spaces;    /* describes an external task's observation and action spaces */
    bool repeatable; /* the environment repeated an episode exactly */
    bool
        score_only; /* the task defines no success: `solved` and success rates are stored as NULL */

    evc_settings test_options; /* every option of the game, in the test episodes */
    int64_t test_levels;       /* the number of distinct test levels; 0 if unknown */
    bool tests_trained_on;     /* the test levels were also training levels */

    /* The cells per axis of a quality-diversity archive, or 0. The other three describe the
     * corrected archive, and are NaN without one. `coverage` is the fraction of cells filled. */
    int64_t archive_side;
    double coverage, qd_score, max_fitness;

    /* With log=auto: the generation from which the log has gaps, or 0, and the estimated size of
     * the log before that generation. */
    int64_t thinned_from, logged_bytes;
} evc_run;

/* `selector` is a run's id or name, or NULL for the latest run. */
evc_status evc_store_find(evc_store *store, const char *selector, int64_t *id);
evc_status evc_store_run(evc_store *store, int64_t id, evc_run *run);
void evc_run_free(evc_run *run);

/* `selectors` is a NULL-terminated list of ids, run names and sweep names. An empty or NULL list
 * selects all runs, in order of id. */
evc_status evc_store_runs(evc_store *store, const char *const *selectors, evc_run **runs,
                          size_t *count);
void evc_runs_free(evc_run *runs, size_t count);

/* Creates the run's environment. `game` is NULL for a built-in game, or a plug-in that the caller
 * has loaded: reading a store never loads code. A different game or version is refused. */
evc_status evc_run_env(const evc_run *run, const evc_game *game, evc_env **env);

/* ---- A run's log ---- */

/* Generations count from 1. */
typedef struct evc_generation {
    int64_t generation;
    int64_t steps;  /* cumulative, including validation */
    double seconds; /* cumulative */
    int64_t population;
    double best_fitness, mean_fitness;
    /* On this generation's training levels: the best member's means, and the population's mean. */
    double score, success, mean_score;
    /* The best member's means on validation levels, or NaN if it was not validated. */
    double validation_score, validation_success;
    uint64_t digest;        /* cumulative */
    int64_t training_steps; /* cumulative, excluding validation */
} evc_generation;

/* Reads the learning curve, in order. It has gaps from the run's `thinned_from` on. */
evc_status evc_store_generations(evc_store *store, int64_t run, evc_generation **rows,
                                 size_t *count);

/* Reads a generation's stored episodes, training before validation. */
evc_status evc_store_episodes(evc_store *store, int64_t run, int64_t generation, bool best_only,
                              evc_played **rows, size_t *count);
/* Reads the champion's test episodes. There are none until the run has finished. */
evc_status evc_store_tests(evc_store *store, int64_t run, evc_played **rows, size_t *count);
/* Reads a generation's best genome. If it is not stored, the error names the nearest that is;
 * evc_player_from_run recomputes it. */
evc_status evc_store_genome(evc_store *store, int64_t run, int64_t generation, void **genome,
                            size_t *size);
/* Lists the generations whose genome and episodes are stored, in order. */
evc_status evc_store_logged_generations(evc_store *store, int64_t run, int64_t **generations,
                                        size_t *count);

/* A value of a learner's metric, such as a loss or an archive's coverage. */
typedef struct evc_metric_point {
    int64_t generation;
    double value;
} evc_metric_point;

typedef struct evc_metric_name {
    char text[64];
} evc_metric_name;

/* Lists the names of a run's metrics, in alphabetical order. */
evc_status evc_store_metric_names(evc_store *store, int64_t run, evc_metric_name **result,
                                  size_t *count);
/* Reads one metric in order of generation. An unknown name has no points. */
evc_status evc_store_metric(evc_store *store, int64_t run, const char *name,
                            evc_metric_point **points, size_t *count);

/* An elite of a quality-diversity archive. The corrected archive re-evaluates every elite on new
 * levels, and inserts it again at its mean behaviours. */
typedef struct evc_archive_cell {
    int32_t column, row; /* the cell that it had in training, from 0 */
    int64_t generation;  /* in which it was found */
    void *genome;
    size_t genome_size;
    double fitness, behaviours[2]; /* in training; NaN if unknown */
    /* After re-evaluation. Without one they are NaN, and the cell is -1, -1. */
    double corrected_fitness, corrected_behaviours[2];
    int32_t corrected_column, corrected_row;
    bool retained; /* it is the elite of its cell in the corrected archive */
} evc_archive_cell;

/* Reads a finished run's archive in row-major order; a run without one has no cells. The archive
 * of a format 1 run is decoded from its checkpoint, and is not corrected. */
evc_status evc_store_archive_cells(evc_store *store, int64_t run, evc_archive_cell **result,
                                   size_t *count);
void evc_archive_cells_free(evc_archive_cell *cells, size_t count);

/* ---- Modifying a store ---- */

/* `name` must not be a number, or the name of another run or of a sweep. "" removes the name. */
evc_status evc_store_rename(evc_store *store, int64_t run, const char *name);
/* Deletes all of the runs or, if one is missing or running, none. */
evc_status evc_store_delete(evc_store *store, const int64_t *runs, size_t count);

typedef struct evc_merged {
    int64_t added, skipped; /* runs; one that the store already has is skipped */
    int64_t updated;        /* stopped runs, replaced by a later state of the same run */
} evc_merged;

/* Copies the runs and leaderboard of the file at `path`, which is opened read-only, in one
 * transaction. Adds its counts to `merged`. */
evc_status evc_store_merge(evc_store *store, const char *path, evc_merged *merged);

/* The results of a method that ran in another program, to be plotted and reported as a run. */
typedef struct evc_outside_run {
    const evc_env *env;
    const char *algo;
    const char *name; /* may be NULL */
    uint64_t seed;
    evc_pairs settings; /* any that describe the method */
    /* `steps` must be non-decreasing, and are training steps. `generation`, `digest` and
     * `training_steps` are ignored. Unknown means are NaN. */
    const evc_generation *curve;
    size_t curve_count;
    const evc_played *tests; /* their seeds must be in the test set */
    size_t test_count;
    /* The environment that `tests` were played in, if known. It must match `env`. */
    const evc_env *test_env;
} evc_outside_run;

evc_status evc_store_log(evc_store *store, const evc_outside_run *outside, int64_t *id);

#ifdef __cplusplus
}
#endif
#endif
