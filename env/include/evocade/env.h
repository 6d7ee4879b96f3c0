/* Running games. An environment is a game with resolved options. A batch is any number of
 * episodes of one environment, stepped together; a single episode is a batch of size 1.
 *
 *     evc_env *env;
 *     evc_batch *batch;
 *     evc_env_open("flappy", EVC_PAIRS("gap=100"), &env);
 *     evc_batch_create(env, 4096, EVC_AUTORESET_SAME_STEP, NULL, &batch);
 *     evc_batch_reset(batch, seeds, NULL, observations);
 *     evc_batch_step(batch, actions, &(evc_results){.observations = observations});
 *
 * The caller owns every array, and nothing is allocated during a step. An environment may be shared
 * between threads, and must outlive its batches. A batch is not thread-safe. */
#ifndef EVOCADE_ENV_H
#define EVOCADE_ENV_H

#include <evocade/game.h>
#include <evocade/pool.h>
#include <evocade/simd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Games ---- */

/* Returns built-in game `index`, or NULL if `index` is out of range. */
const evc_game *evc_game_at(int index);

/* Looks up a built-in game. It never loads code, so it is safe for a name read from a file. */
evc_status evc_game_find(const char *name, const evc_game **game);

/* Loads the game in a shared library, which stays loaded. This executes the library's code: pass
 * only a path that the user supplied. Fails if the game's results differ between instruction sets.
 */
evc_status evc_game_load(const char *path, const evc_game **game);

/* Calls evc_game_load if `name_or_path` contains '/' or ends in ".so", otherwise evc_game_find. */
evc_status evc_game_open(const char *name_or_path, const evc_game **game);

/* Looks up the index of the variable `name`. */
evc_status evc_game_variable(const evc_game *game, const char *name, int *index);

/* Returns the name of built-in level `index`, as the option `level` accepts it, or NULL if `index`
 * is out of range. */
const char *evc_game_level(const evc_game *game, int index);

/* ---- Levels. A seed's top bits give its set: 0 training, 10 validation, 11 test. ---- */

typedef enum evc_level_set { EVC_TRAINING, EVC_VALIDATION, EVC_TEST } evc_level_set;

evc_level_set evc_seed_set(uint64_t seed);
/* Returns `bits` with its top bits replaced by those of `set`. */
uint64_t evc_seed_in(evc_level_set set, uint64_t bits);
/* Returns the seed that follows `seed` in an autoreset. It is in the same set. */
uint64_t evc_seed_next(uint64_t seed);
/* Returns seed `index` of sample `sample_index` from `set`. `key` seeds the sampling. */
uint64_t evc_seed_pick(evc_level_set set, uint64_t key, uint32_t sample_index, uint32_t index);

/* ---- Environments ---- */

typedef struct evc_env evc_env;

typedef struct evc_env_info {
    const evc_game *game;
    int observation_size;
    const evc_sense *senses; /* one per element of an observation */
    int action_count;        /* discrete actions; 0 if the game takes continuous controls */
    int control_count;       /* continuous controls; 0 if the game takes discrete actions */
    int variable_count;
    int max_steps; /* in game steps, so frame_skip does not lengthen an episode */
    int frame_skip;
    /* The common options, then the game's, with the defaults of the selected difficulty. */
    const evc_option *options;
    /* The value of every option. They recreate the environment, without its level file. */
    evc_pairs settings;
    /* Names of the selected action set, NULL-terminated; NULL if the game takes controls. */
    const char *const *actions;
    evc_grid_format grid; /* `rows` is 0 unless the observation is a grid */
    /* The number of option combinations that the levels draw from; 0 if no option has a range.
     * `max_steps` is then the largest of their limits. */
    int instance_count;
} evc_env_info;

/* The value of a numeric option, or of `level`, may be a range, such as "gravity=0.4..0.7". Each
 * level then draws the value from its seed. */
evc_status evc_env_create(const evc_game *game, evc_pairs options, evc_env **env);
/* evc_game_open, then evc_env_create. */
evc_status evc_env_open(const char *name_or_path, evc_pairs options, evc_env **env);
/* Like evc_env_create, for settings read from a file: it opens no level file. */
evc_status evc_env_recreate(const evc_game *game, evc_pairs settings, evc_env **env);
void evc_env_destroy(evc_env *env);
const evc_env_info *evc_env_describe(const evc_env *env);
/* Returns the environment with the values that level `seed` draws, which `env` owns. Without ranges
 * it is `env`. */
const evc_env *evc_env_get_instance(const evc_env *env, uint64_t seed);

/* ---- Batches ---- */

enum { EVC_MAX_BATCH = 1 << 24 };

typedef struct evc_batch evc_batch;

/* Behaviour at the end of an episode. The modes are those of Gymnasium's vector environments. */
typedef enum evc_autoreset {
    EVC_AUTORESET_DISABLED,  /* the caller resets the episode before the next step */
    EVC_AUTORESET_SAME_STEP, /* the final step returns the next level's first observation */
    EVC_AUTORESET_NEXT_STEP, /* the next step ignores its action and starts the next level */
} evc_autoreset;

/* The progress and outcome of an episode. */
typedef struct evc_standing {
    uint64_t seed;
    double score;
    int32_t steps; /* game steps, including skipped frames */
    evc_outcome outcome;
    bool success;
} evc_standing;

/* Output arrays of a step, with one element per episode. Any array may be NULL. */
typedef struct evc_results {
    float *observations; /* rows of observation_size */
    float *rewards;
    bool *terminated; /* ended by the rules */
    bool *truncated;  /* ended by the step limit, and not by the rules */
    /* These two are written only for episodes that ended in this step. */
    float *final_observations;
    evc_standing *endings;
    /* The observations and final observations in the type that evc_env_info.grid.element names. */
    void *native_observations;
    void *native_final_observations;
} evc_results;

/* `pool` may be NULL, and must otherwise outlive the batch. */
evc_status evc_batch_create(const evc_env *env, size_t size, evc_autoreset autoreset,
                            evc_pool *pool, evc_batch **batch);
void evc_batch_destroy(evc_batch *batch);

/* Makes every later reset and autoreset use `env`, which must have the same game, observation and
 * actions. Running episodes keep their environment, which must outlive them. */
evc_status evc_batch_set_env(evc_batch *batch, const evc_env *env);
/* Confines autoresets to the first `level_count` seeds of each level set: seed i is followed by
 * (i + 1) % level_count. 0 restores evc_seed_next. */
void evc_batch_set_level_count(evc_batch *batch, uint32_t level_count);

/* Resets episode i with seeds[i] wherever mask[i] is true, and writes every episode's observation.
 * A NULL `mask` selects all episodes. NULL `seeds` selects the seeds of an autoreset. */
evc_status evc_batch_reset(evc_batch *batch, const uint64_t *seeds, const bool *mask,
                           float *observations);

/* `actions` is one int32_t per episode or, for a game with controls, rows of control_count floats,
 * which are clamped to -1..1. On failure the batch is unchanged. */
evc_status evc_batch_step(evc_batch *batch, const void *actions, const evc_results *results);

/* Writes every episode's current observation. */
evc_status evc_batch_observe(const evc_batch *batch, float *observations);
/* Like evc_batch_observe, in the type that evc_env_info.grid.element names. */
evc_status evc_batch_observe_native(const evc_batch *batch, void *observations);

/* The functions below take the index of one episode. */

evc_status evc_batch_standing(const evc_batch *batch, size_t index, evc_standing *standing);
/* Writes the environment in which the episode started. */
evc_status evc_batch_get_env(const evc_batch *batch, size_t index, const evc_env **env);
/* Writes the seed that an autoreset would start. */
evc_status evc_batch_get_next_seed(const evc_batch *batch, size_t index, uint64_t *seed);
/* Writes variable_count values, in the descriptor's order. */
evc_status evc_batch_variables(const evc_batch *batch, size_t index, double *values);
evc_status evc_batch_scene(const evc_batch *batch, size_t index, evc_scene *scene);

/* A snapshot is the serialized state of one episode. It can be restored into any batch of the same
 * game, version and options, on any machine. A mismatched or corrupt snapshot is rejected. Its
 * size is that of the episode's environment. */
size_t evc_snapshot_size(const evc_env *env);
evc_status evc_batch_snapshot(const evc_batch *batch, size_t index, void *snapshot);
evc_status evc_batch_restore(evc_batch *batch, size_t index, const void *snapshot, size_t size);
/* Copies an episode without serializing it. Both batches must have the same game, version and
 * options. */
evc_status evc_batch_copy(evc_batch *destination, size_t destination_index, const evc_batch *source,
                          size_t source_index);

#ifdef __cplusplus
}
#endif
#endif
