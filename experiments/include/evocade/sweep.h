/* Sweeps train every combination of methods, settings and seeds at one budget. A run that is
 * already in the store is resumed, or skipped if finished, so a sweep is idempotent.
 *
 *     evc_sweep_request request = {.game = game, .settings = EVC_PAIRS("algo=ga,es")};
 *     evc_sweep_create(&request, &sweep);
 *     evc_sweep_run(sweep, "evocade.db", NULL, &counts); */
#ifndef EVOCADE_SWEEP_H
#define EVOCADE_SWEEP_H

#include <evocade/suite.h>
#include <evocade/train.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_MAX_SWEEP_SETTINGS = 10000 /* combinations */, EVC_MAX_SWEEP_RUNS = 100000 };

/* Each value is a list, split at '|' or, if it has none, at ','. `hidden` is never split at commas.
 * A repeated key extends its list. A setting applies only to the methods that use it, and is
 * refused if there are none. */
typedef struct evc_sweep_request {
    const evc_game *game;
    evc_pairs options; /* of the game */
    /* Training settings and limits. With no limit, the steps are the game's default budget. */
    evc_pairs settings;
    const char *seeds; /* a count, or a list of seeds and ranges such as "3,11-20"; NULL is 10 */
    /* An INI file as for training, or NULL. Its [sweep] section may have `name`, `seeds`, and a
     * list for any setting or option. The other fields override it. */
    const char *config;
    const char *name; /* NULL for "GAME-sweep" or "SUITE-sweep" */
    /* "I/N" selects shard I of N equal shards; NULL selects all runs. Shard 0 is shard N, so
     * indices may start at 0 or 1. */
    const char *shard;
    /* If not NULL, its games and options replace `game`. An option in `options` overrides the
     * suite's, and applies only to the games that have it. */
    const evc_suite *suite;
} evc_sweep_request;

typedef struct evc_sweep evc_sweep;

/* Validates every combination before any run starts. `config` must outlive the sweep. */
evc_status evc_sweep_create(const evc_sweep_request *request, evc_sweep **sweep);
void evc_sweep_destroy(evc_sweep *sweep);

const char *evc_sweep_name(const evc_sweep *sweep);
/* Returns the shard's run count. */
size_t evc_sweep_size(const evc_sweep *sweep);
/* Fills `run` with the plan of the shard's run `index`, without training. The caller frees it. */
evc_status evc_sweep_preview(const evc_sweep *sweep, size_t index, evc_run *run);

/* Run counts and progress of one evc_sweep_run call. */
typedef struct evc_sweep_tally {
    size_t trained;   /* finished by this call */
    size_t present;   /* already finished */
    size_t elsewhere; /* locked by another process */
    double underway;  /* sum of the active runs' completed fractions, each in 0..1 */
    int64_t steps;
    size_t blocked; /* active runs that are waiting for another program to unlock the database */
} evc_sweep_tally;

/* All fields are optional, and the hooks may be NULL. */
typedef struct evc_sweep_hooks {
    evc_pool *pool; /* one run per thread, or several threads per run if runs are fewer */
    /* Called a few times per second from any pool thread, never concurrently. */
    void (*progress)(void *context, const evc_sweep_tally *counts);
    void *context;
    const volatile int *interrupt; /* as in evc_hooks */
} evc_sweep_hooks;

/* Creates the store at `database_path` if necessary. `counts` is filled even on failure. */
evc_status evc_sweep_run(const evc_sweep *sweep, const char *database_path,
                         const evc_sweep_hooks *hooks, evc_sweep_tally *counts);

#ifdef __cplusplus
}
#endif
#endif
