/* A player (a genome with its network and environment) and its JSON serialisation, the genome file.
 * docs/database.md specifies the format. <evocade/player.h> also loads players from stored runs.
 *
 * A `game` parameter is NULL for a built-in game, or a plug-in that the caller has loaded: reading
 * a file never loads code. */
#ifndef EVOCADE_GENOME_FILE_H
#define EVOCADE_GENOME_FILE_H

#include <evocade/network.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EVC_GENOME_FORMAT = 2, /* the newest; a file has the oldest that can express its network */
    EVC_MAX_FILE_WEIGHTS = 1 << 20,
    EVC_MAX_GENOME_FILE = 1 << 25 /* bytes */
};

/* The result of one episode. evc_seed_set(seed) gives the seed set of its level. */
typedef struct evc_played {
    uint64_t seed;
    double score, reward;
    int32_t steps;  /* decision count; a training episode may be truncated at the horizon */
    int32_t member; /* index in its generation's population */
    bool success;
} evc_played;

typedef struct evc_player {
    evc_env *env;
    evc_network network;
    void *genome;
    size_t size;   /* of the genome, in bytes */
    char *label;   /* such as "run 3", a run's name or a file's path */
    char *algo;    /* the training method, or "" */
    char *command; /* the training command, or "" */
    int64_t run;   /* 0 unless it was loaded from a store */
    int64_t generation;
    /* Its logged episodes in `env`: test levels if it is a finished run's champion, then validation
     * levels, then training levels. Replaying one for `steps` decisions reproduces its `score`. */
    evc_played *logged;
    size_t logged_count;
    /* The training steps of its run and of that run's ancestors, and an identifier of their
     * settings that excludes seeds. They are 0, and NULL or "", if unknown. */
    int64_t training_steps;
    char *lineage;
    /* The environment of evc_source.task, which owns it. If it is set, `env` is NULL. */
    const struct evc_vector_type *vector_type;
} evc_player;

/* On failure, these two leave nothing to free. */
evc_status evc_player_from_file(const char *path, const evc_game *game, evc_player *player);
/* `json` is the text of a genome file, and `label` names it in error messages. */
evc_status evc_player_parse(const char *json, const char *label, const evc_game *game,
                            evc_player *player);
void evc_player_free(evc_player *player);

/* Replaces the player's environment with one that has `options` changed, and clears its logged
 * episodes. Does nothing if `options` is empty. */
evc_status evc_player_set(evc_player *player, evc_pairs options);

/* Serialises the player as a genome file; the caller frees `*json`. Weights round-trip exactly.
 * Only `env`, `network`, `genome` and `size` must be set. */
evc_status evc_player_json(const evc_player *player, char **json);

/* Adds the options of `env` that differ from their defaults to `changes`. With the game's name,
 * they identify the environment. */
evc_status evc_env_changes(const evc_env *env, evc_settings *changes);

#ifdef __cplusplus
}
#endif
#endif
