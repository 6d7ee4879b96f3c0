/* Replays: an episode, or a flock of them on one level, in a window or a file.
 *
 *     evc_replay_open(&(evc_replay_request){.source = {.db = "evocade.db"}}, &replay);
 *     evc_replay_write(replay, &(evc_replay_look){.network = true}, EVC_GIF, file);
 *     evc_replay_close(replay); */
#ifndef EVOCADE_REPLAY_H
#define EVOCADE_REPLAY_H

#include <evocade/render.h>
#include <evocade/train.h>
#include <evocade/window.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum evc_flock {
    EVC_FLOCK_NONE,
    EVC_FLOCK_POPULATION, /* the generation's members, recomputed from the run */
    EVC_FLOCK_BESTS,      /* the best of each generation up to it */
} evc_flock;

/* Everything that it points to must outlive the replay. Set one of `source`, `solve` and `entry`.
 */
typedef struct evc_replay_request {
    evc_source source;     /* an agent */
    const evc_game *solve; /* the game whose level the solver plays */
    int64_t entry;         /* the id of a leaderboard entry in source.db */
    evc_pairs options;     /* overrides of the game's options */
    const uint64_t *seed;  /* the level; NULL for one from the agent's log */
    evc_flock flock;       /* requires a run as the source */
    int64_t budget;        /* the solver's step budget, or 0 for the default */
    evc_hooks hooks; /* the thread pool that recomputes a population, and the interrupt flag */
} evc_replay_request;

typedef struct evc_replay evc_replay;

/* For an agent, it first replays one logged episode, and fails with EVC_BAD_DATA if the result
 * differs from the log. */
evc_status evc_replay_open(const evc_replay_request *request, evc_replay **replay);
void evc_replay_close(evc_replay *replay);

typedef struct evc_replay_info {
    const evc_game *game;
    const char *label;   /* the name of the run, file or user */
    int64_t run;         /* or 0 */
    int64_t generation;  /* or 0 */
    evc_standing ending; /* the episode's result; in a flock, the leader's */
    double seconds;      /* the episode's duration */
    int agents;          /* the number of agents, or 0 for an action log */
    bool logged;         /* this episode is in the log, with this score */
} evc_replay_info;

evc_replay_info evc_replay_describe(const evc_replay *replay);

/* Display options. Zero selects each default. */
typedef struct evc_replay_look {
    bool network; /* shows the network beside the game */
    bool boxes;   /* shows hit boxes and sensor rays */
    double scale; /* of an output file, relative to the game's size */
    double start; /* seconds into the episode or, if negative, before its end */
    /* A clip's duration in seconds: 12 by default. A PNG is the frame at `start`, or an early frame
     * if `start` is 0 and `from_start` is false. */
    double length;
    bool from_start;
} evc_replay_look;

evc_status evc_replay_write(evc_replay *replay, const evc_replay_look *look, evc_format format,
                            FILE *file);

/* Calls evc_window_open with the title and size for this replay. */
evc_status evc_replay_window(const evc_replay *replay, const evc_replay_look *look,
                             evc_window **window);
/* Returns when the user closes the window. docs/watching.md lists the keys. */
evc_status evc_replay_show(evc_replay *replay, const evc_replay_look *look, evc_window *window);

#ifdef __cplusplus
}
#endif
#endif
