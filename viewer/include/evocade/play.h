/* Interactive play in a window. docs/watching.md lists the controls. */
#ifndef EVOCADE_PLAY_H
#define EVOCADE_PLAY_H

#include <evocade/leaderboard.h>
#include <evocade/player.h>
#include <evocade/window.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A game with a campaign opens on its menu, unless `seed`, `against` or the option `level` is set.
 */
typedef struct evc_play_request {
    const evc_game *game; /* NULL opens a menu of the built-in games */
    evc_pairs options;
    const uint64_t *seed; /* the level of every episode; NULL for a new level each time */
    /* An agent to show as a ghost, or NULL. Its environment replaces `game` and `options`. */
    const evc_player *against;
    evc_store *store; /* its leaderboard receives each finished episode, including the agent's */
    const char *name; /* of the user */
    bool muted;
    const volatile int *interrupt; /* may be NULL */
} evc_play_request;

typedef struct evc_play_summary {
    int games;   /* the number of finished episodes */
    double best; /* the best score among them; NaN after the menu, whose games are incomparable */
} evc_play_summary;

/* Calls evc_window_open with the title and size for playing `game`, or NULL for the menu. */
evc_status evc_play_window(const evc_game *game, evc_window **window);
/* Returns when the user closes the window. `summary` is written after a failure too. */
evc_status evc_play(const evc_play_request *request, evc_window *window, evc_play_summary *summary);

/* Opens the agent that `agent_name` identifies, with `options` overridden: a run in the database, a
 * genome file, or "champion" for the built-in one. Fails if it was trained on another game. */
evc_status evc_contender_open(const char *database_path, const evc_game *game,
                              const char *agent_name, evc_pairs options, evc_player *player);
/* Runs an agent on the level `seed` and adds the episode to the leaderboard. Writes every field of
 * `entry` except the actions. */
evc_status evc_enter_agent(evc_store *store, const evc_player *player, uint64_t seed,
                           evc_entry *entry);

#ifdef __cplusplus
}
#endif
#endif
