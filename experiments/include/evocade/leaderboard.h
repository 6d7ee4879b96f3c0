/* The leaderboard: episodes of human players and agents, ranked per game and options. An entry
 * stores its seed and actions, so that it can be replayed and its score verified. */
#ifndef EVOCADE_LEADERBOARD_H
#define EVOCADE_LEADERBOARD_H

#include <evocade/store.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_entry {
    int64_t id;
    char player[EVC_MAX_NAME + 1];
    bool agent;
    uint64_t seed;
    /* One action per step, as evc_batch_step takes it: an int32_t, or control_count floats. */
    void *actions;
    size_t steps;
    double score;
    bool success;
    char created[20]; /* UTC */
} evc_entry;

/* Replays the entry's actions on its seed, sets its score, success and id, and inserts it. An entry
 * with the same player, seed and actions is stored once. */
evc_status evc_leaderboard_add(evc_store *store, const evc_env *env, evc_entry *entry);

typedef enum evc_entrants {
    EVC_EVERY_ENTRY,
    EVC_EACH_PLAYER, /* each player's best entry */
    EVC_PEOPLE,      /* the entries of human players */
} evc_entrants;

/* Reads up to `capacity` entries of this game and options, without their actions. They are ordered
 * by score, and then oldest first. */
evc_status evc_leaderboard_top(evc_store *store, const evc_env *env, evc_entrants entrants,
                               evc_entry *entries, size_t capacity, size_t *count);

/* Calls `visit` with the environment of each board of `game`, or of every game if that is NULL. For
 * a board whose game or version is unavailable it gets NULL, and evc_error gives the cause. */
evc_status evc_leaderboard_boards(evc_store *store, const evc_game *game,
                                  evc_status (*visit)(void *context, const evc_env *board),
                                  void *context);

/* Reads one entry and creates its environment; `game` is as for evc_run_env. An entry whose actions
 * do not reproduce its score is refused. The caller frees entry->actions and destroys the
 * environment. */
evc_status evc_leaderboard_open(evc_store *store, int64_t id, const evc_game *game,
                                evc_entry *entry, evc_env **env);

#ifdef __cplusplus
}
#endif
#endif
