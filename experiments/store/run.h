/* A run's row and its episode rows, in memory. Nothing here uses SQLite. */
#pragma once

#include "agents/network/stored_env.h"
#include "base/array.h"
#include "base/text.h"

#include <evocade/store.h>

typedef EVC_ARRAY(evc_played) evc_played_array;
typedef struct evc_episode_row {
    evc_played played;
    int64_t generation;
    int32_t episode; /* index within the generation, or within the tests */
    bool best, validation;
} evc_episode_row;
typedef EVC_ARRAY(evc_episode_row) evc_episode_row_array;

/* A row of generation_metrics. */
typedef struct evc_metric_row {
    const char *name;
    int64_t generation;
    double value;
} evc_metric_row;

/* The limits of a run: LIMIT(key, min, max, help). The identity hash excludes these keys, so they
 * are part of the stored format. */
#define EVC_FOR_EACH_LIMIT(LIMIT) \
    LIMIT(generations, 1, INT32_MAX, "stops after this many generations") \
    LIMIT(steps, 1, 1e15, "stops after this many steps") \
    LIMIT(seconds, 0.001, 1e9, "stops after this much training time")

/* Sets the names and the creation time, and makes the other strings empty. */
evc_status evc_run_init(evc_run *run, const char *game, const char *algo, const char *name,
                        const char *sweep);
/* Calls evc_run_init, and records the environment's version and options. */
evc_status evc_run_describe(evc_run *run, const evc_env *env, const char *algo, const char *name,
                            const char *sweep);
uint64_t evc_run_identity(const evc_run *run);
evc_status evc_run_check_identity(const evc_run *run);
/* A solved_rate of 0 means that the task has no notion of success. */
void evc_run_summarize_tests(evc_run *run, double solved_rate, const evc_played *tests,
                             size_t count);
/* Refuses a name that is too long, or numeric like an id. */
evc_status evc_check_run_name(const char *name);
bool evc_is_run_id(const char *text);
bool evc_pair_is_limit(const char *pair);
/* Writes the current time in UTC. */
void evc_format_timestamp(char buffer[20]);
