/* A bundle is a replay or a training run as plain data. It carries a replay from the program to a
 * web page, and jobs and their results between the page and its workers. Its serialised form is
 * read only by the build that wrote it, and is the same on 32-bit and 64-bit platforms. */
#pragma once

#include "viewer/playback/replay_model.h"

#include <evocade/genome_file.h>

/* A genome or a checkpoint. */
typedef struct evc_generation_data {
    int64_t generation;
    evc_buffer bytes;
} evc_generation_data;

typedef EVC_ARRAY(evc_generation_data) evc_generation_list;

/* Zero-initialise it, and release it with evc_bundle_free. */
typedef struct evc_bundle {
    char game[EVC_VALUE_SIZE];
    char label[EVC_REPLAY_LABEL_SIZE];

    /* The episode to display. */
    evc_settings options;
    uint64_t seed;
    int64_t generation;
    evc_group_mode mode;
    evc_network network;
    evc_generation_list members; /* the leader's genome is first; empty for an action log */
    evc_buffer action_log;
    uint32_t action_limit; /* of the leader; 0 selects the default */
    uint32_t layers, start_frame;
    bool show_network;

    /* Its run, if any. The lists are in order of generation, and may have gaps. */
    evc_score_history history;
    evc_generation_list best_genomes, checkpoints;
    evc_settings training_options, training_settings;
    uint64_t run_identity;
} evc_bundle;

void evc_bundle_free(evc_bundle *bundle);
/* The caller frees `*bytes`. */
evc_status evc_bundle_save(const evc_bundle *bundle, void **bytes, size_t *size);
/* Call evc_bundle_free after a failure too. */
evc_status evc_bundle_load(evc_bundle *bundle, const void *bytes, size_t size);

/* Convert between an environment and the bundle's `game` and `options`. */
evc_status evc_bundle_set_env(evc_bundle *bundle, const evc_env *env);
evc_status evc_bundle_create_env(const evc_bundle *bundle, evc_env **env);

/* Describes one agent, on the level of its first logged episode, with its network shown. Call
 * evc_bundle_free after a failure too. */
evc_status evc_bundle_player(const evc_player *player, evc_bundle *bundle);

/* Appends a copy of `bytes`. */
evc_status evc_append_generation_data(evc_generation_list *list, int64_t generation,
                                      const void *bytes, size_t size);
/* Removes items other than the first and the last until the list is within both limits. The rest
 * are evenly spaced in the square root of the generation, because early ones differ the most. */
void evc_thin_generation_list(evc_generation_list *list, size_t max_count, size_t max_bytes);
/* Returns the number of items whose generation is at most `generation`. */
size_t evc_count_generations_up_to(const evc_generation_list *list, int64_t generation);
void evc_clear_generation_list(evc_generation_list *list);
