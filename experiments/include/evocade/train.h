/* Training. A run is determined by its game, options and settings: the same ones give the same
 * genomes on any machine, with any thread count, and after any number of interruptions.
 *
 *     evc_request request = {.game = game, .settings = EVC_PAIRS("algo=es", "seed=1")};
 *     evc_train(store, &request, NULL, &summary);
 *     evc_store_run(store, summary.run, &run); */
#ifndef EVOCADE_TRAIN_H
#define EVOCADE_TRAIN_H

#include <evocade/optimizer.h>
#include <evocade/player.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Incremented when a seed's validation, champion or stopping point changes. */
enum { EVC_PROTOCOL_VERSION = 2 };

/* The training settings. Their offsets are private. */
extern const evc_option evc_train_options[];
/* The limits: generations, steps and seconds. They count from the run's start, and the first one
 * reached ends it. With none, it ends when the game is solved or at `budget` steps. */
extern const evc_option evc_limit_options[];

/* The values of `algo`: every optimiser of <evocade/optimizer.h>, and then the other learners.
 * Returns NULL past the last one. */
const evc_method_info *evc_learner_at(int index);
evc_status evc_learner_find(const char *name, const evc_method_info **method);
/* Returns whether the training setting, limit or method option `key` affects a run of `method`. */
bool evc_learner_uses_setting(const evc_method_info *method, const char *key);

/* Later sources override earlier ones: the game's built-in defaults, `config`, then the pairs. */
typedef struct evc_request {
    const evc_game *game;
    evc_pairs options;  /* of the game */
    evc_pairs settings; /* from the two tables above and the method's, in any order */
    const char *config; /* an INI file with [train], [game] and methods' sections; or NULL */
    /* The initial genome, or NULL. Its network and game options become the defaults. */
    const evc_player *from;
    const char *name;  /* may be NULL */
    const char *sweep; /* may be NULL */
    /* If the store has a run with the same identity, sweep and limits, resume it instead of
     * starting one. A finished run is left unchanged; one that another caller is training fails
     * with EVC_BAD_ORDER. */
    bool reuse;
} evc_request;

/* Validates a request without training. Unless `run` is NULL, it receives the planned run, with no
 * id, which the caller frees. */
evc_status evc_request_check(const evc_request *request, evc_run *run);

/* A value that a learner reports for a generation, such as a loss. */
typedef struct evc_metric {
    const char *name; /* must outlive the training call */
    double value;
} evc_metric;

/* Valid only during the callback. */
typedef struct evc_progress {
    const evc_run *run; /* its id and settings */
    const evc_env *env;
    const evc_network *network;
    evc_generation latest; /* generation 0, with no genome, before a new run's first */
    const void *genome;    /* the latest generation's best */
    size_t size;
    double share;              /* completed fraction of the nearest limit, or of the budget: 0..1 */
    bool limited;              /* if false, solving the game ends the run earlier */
    bool blocked;              /* waiting for another process's database lock */
    const char *database;      /* the path of the store that is being trained into, or NULL */
    const evc_metric *metrics; /* of the latest generation, if this call computed it */
    int metric_count;
} evc_progress;

/* Processes that train one run together. The leader calls evc_train or evc_resume, and is the only
 * one to use the store. The followers call evc_follow. All call these functions in the same order.
 */
typedef struct evc_team {
    /* Gives every process all of a trial's episodes, as evc_evaluate would. */
    evc_status (*evaluate)(void *context, evc_evaluator *evaluator, const evc_trial *trial,
                           evc_episode *episodes);
    /* Copies the leader's bytes to the others. */
    evc_status (*broadcast)(void *context, void *bytes, size_t size);
    void *context;
} evc_team;

/* Every field is optional, and the pointer to the struct may be NULL. */
typedef struct evc_hooks {
    evc_pool *pool;
    /* Called on the caller's thread: at the start, about every `period` seconds (0 is after each
     * generation), and after the last generation. */
    void (*progress)(void *context, const evc_progress *progress);
    void *context;
    double period;
    /* When it becomes nonzero, the run is checkpointed and the call fails with EVC_INTERRUPTED. */
    const volatile int *interrupt;
    const evc_team *team;
} evc_hooks;

/* The statistics of one call. They are set after a failure too. */
typedef struct evc_summary {
    int64_t run;   /* 0 if no run was created */
    int64_t steps; /* played in this call */
    /* Seconds. `rollouts` includes generating the members, and `test` is the champion's selection
     * and test at the end. */
    double rollouts, optimizer, validation, store, test;
    evc_lane_use lanes; /* in training episodes */
} evc_summary;

evc_status evc_train(evc_store *store, const evc_request *request, const evc_hooks *hooks,
                     evc_summary *summary);

/* Like evc_train, for a run from evc_request_check, which it frees. No file is read again. */
evc_status evc_train_checked(evc_store *store, evc_run *run, const evc_game *game,
                             const evc_hooks *hooks, evc_summary *summary);

/* Resumes a run, to its stored limits or, if `limits` is not empty, to those. `game` is as for
 * evc_run_env. It fails with EVC_BAD_ORDER if another caller is training the run, or if the run
 * needs another version of its method or of the protocol. */
evc_status evc_resume(evc_store *store, int64_t run, const evc_game *game, evc_pairs limits,
                      const evc_hooks *hooks, evc_summary *summary);

/* Runs part of the leader's rollouts until the leader stops. It reads no file. */
evc_status evc_follow(const evc_game *game, const evc_hooks *hooks);

/* ---- Recomputing a stored run ---- */

/* Fails with EVC_BAD_DATA if anything stored differs, and then sets `generation` to the first that
 * does, or to 0 if the difference is in the run's row or its tests. Fails with EVC_BAD_ORDER if the
 * run needs another version of its method or of the protocol. */
evc_status evc_verify(evc_store *store, int64_t run, const evc_game *game, const evc_hooks *hooks,
                      int64_t *generation);

/* A generation's best genome and its logged episodes. The caller frees both arrays. */
typedef struct evc_generation_log {
    void *genome;
    size_t genome_size;
    evc_played *episodes; /* training before validation */
    size_t episode_count;
} evc_generation_log;

/* Reads a generation, or recomputes it from the run's start if a thinned log omits it. If that is
 * impossible, the error names the nearest stored generation. */
evc_status evc_load_generation(evc_store *store, int64_t run, int64_t generation, bool best_only,
                               const evc_game *game, const evc_hooks *hooks,
                               evc_generation_log *log);

/* A generation's whole population. */
typedef struct evc_population {
    evc_player best; /* its environment and network apply to every member */
    size_t count;
    struct evc_member {
        void *genome;
        size_t size;
        double fitness;
    } *members; /* best first */
} evc_population;

/* Returns at most `max_count` members, spread evenly over the ranks. Generation 0 selects the
 * champion's. */
evc_status evc_population_open(evc_store *store, int64_t run, int64_t generation, size_t max_count,
                               const evc_game *game, const evc_hooks *hooks,
                               evc_population *population);
void evc_population_free(evc_population *population);

#ifdef __cplusplus
}
#endif
#endif
