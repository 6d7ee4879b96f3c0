/* The environment struct, for code that steps blocks. */
#pragma once

#include "base/cpu.h"
#include "env/observation/layout.h"

#include <evocade/env.h>

enum { EVC_MAX_STEPS = 1000000000 };

/* The options that the host handles for every game. */
typedef struct evc_common_options {
    int32_t difficulty, max_steps, frame_skip;
    float sticky;
    bool velocity;
    int32_t action_set, observation, rays;
    float ray_range;
    const char *level, *level_text;
} evc_common_options;

/* With option ranges, only the instances are stepped. The other fields then describe instance 0. */
struct evc_env {
    evc_env_info info;
    const evc_game *game;
    /* Shares an allocation with `config`, so that one option table describes both. */
    evc_common_options *common;
    void *config;
    size_t block_size;      /* in bytes, with any ray cache */
    size_t block_row_count; /* the rows that make up its episodes */
    const evc_variable *score;
    int action_row_count;
    bool prepares_actions; /* sticky > 0 or maps_actions */
    bool maps_actions;
    int32_t action_map[EVC_MAX_ACTIONS]; /* indices into the game's `actions`, if maps_actions */
    evc_observation_layout layout;
    uint64_t identity;         /* a hash of the game, its version and the settings */
    char default_texts[3][16]; /* the remaining fields are storage that `info` points to */
    evc_option *options;
    evc_settings settings;
    evc_env **instances;           /* info.instance_count environments without ranges, or null */
    struct evc_block *empty_block; /* every lane is EVC_LANE_EMPTY, and safe to step */
};

struct evc_level;

/* Creates an environment from options without ranges and from their parsed level. */
evc_status evc_create_fixed_env(const evc_game *game, evc_pairs options, struct evc_level *level,
                                evc_env **env);
/* Derives info.settings and the identity from `settings`. */
void evc_publish_settings(evc_env *env);

/* Returns 0 without ranges. */
int evc_get_instance_index(const evc_env *env, uint64_t seed);

/* Fails unless both have the same game, observation and actions. */
evc_status evc_check_same_spaces(const evc_env *first, const evc_env *second);

/* Fails if a required field is missing or out of range. It calls none of the callbacks. */
evc_status evc_check_descriptor(const evc_game *game);

/* Counts the rows of `row_size` bytes before the first that starts with a null pointer. `table` may
 * be null. */
static inline int evc_count_rows(const void *table, size_t row_size) {
    for (int count = 0;; count++) {
        const char *name = nullptr;
        if (table) {
            memcpy(&name, (const char *)table + count * row_size, sizeof name);
        }
        if (!name) {
            return count;
        }
    }
}
#define EVC_COUNT_ROWS(table) evc_count_rows(table, sizeof *(table))
