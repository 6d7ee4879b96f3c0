/* What the conformance checks share: batches that play random actions, and their comparison. */
#pragma once

#include "env/core/batch.h"

#include <evocade/check.h>

/* A batch with same-step autoreset, and the results of its latest step. */
typedef struct evc_probe {
    evc_env *env;
    evc_pool *pool;
    evc_batch *batch;
    size_t size;
    size_t period; /* episodes whose indices are congruent modulo this get the same inputs */
    uint64_t first_seed;
    uint32_t step_count;
    uint32_t *actions;
    evc_results results;
} evc_probe;

/* The state of one check. The runner frees it, so a check may return at any point. */
typedef struct evc_check_context {
    const evc_game_builds *builds;
    evc_pairs options;
    bool is_thorough;
    evc_probe probes[2];
    evc_settings sampled_options;
    void *scratch;
    struct evc_show *show;
} evc_check_context;

typedef struct evc_probe_definition {
    const evc_game *game; /* null selects builds->game */
    evc_pairs options;    /* override the context's */
    size_t size;
    size_t period; /* 0 selects `size` */
    uint64_t first_seed;
    int thread_count; /* 0 selects no pool */
} evc_probe_definition;

/* Replaces `probe`, which is one of the context's, and resets its episodes. */
evc_status evc_open_probe(const evc_check_context *context, evc_probe_definition definition,
                          evc_probe *probe);
void evc_close_probe(evc_probe *probe);
evc_status evc_reset_probe(evc_probe *probe, uint64_t first_seed);
/* Fills probe->actions for its next step, and counts that step. */
void evc_draw_probe_actions(evc_probe *probe);
evc_status evc_step_probe(evc_probe *probe);

/* Fails with the first observation, reward, flag or variable in which two episodes differ. */
evc_status evc_compare_episodes(const evc_probe *first, size_t first_index, const evc_probe *second,
                                size_t second_index);
/* Steps both probes of the context, and compares the episodes that both have. */
evc_status evc_compare_probes(evc_check_context *context, int step_count);

/* Replaces context->scratch with `size` zeroed bytes. */
evc_status evc_allocate_scratch(evc_check_context *context, size_t size);

/* Prefixes the message of a failed `status` with `cause`. */
evc_status evc_add_cause(evc_status status, const char *cause);

/* Sets about a quarter of the options of `table` to random values, often at their bounds. */
evc_status evc_sample_options(const evc_option *table, evc_stream *stream, evc_settings *options);

/* Runs one check on a new context. */
typedef evc_status evc_check_fn(evc_check_context *context);
evc_status evc_invoke_check(evc_check_fn *check, const evc_game_builds *builds, evc_pairs options,
                            bool is_thorough);

/* values.c */
evc_check_fn evc_check_declarations, evc_check_step_outputs, evc_check_observations,
    evc_check_shapes;
/* independence.c */
evc_check_fn evc_check_reset, evc_check_determinism, evc_check_lane_index, evc_check_other_lanes,
    evc_check_instruction_sets, evc_check_snapshots, evc_check_playback;
