/* Displays a run in training from its first generation, in a window with its own thread. The watch
 * recomputes populations from the run's database, so it does not affect the run. */
#ifndef EVOCADE_WATCH_H
#define EVOCADE_WATCH_H

#include <evocade/replay.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_watch evc_watch;

/* Opens the window, and retains neither `env` nor `network`. Fails with EVC_SYSTEM if there is no
 * display. */
evc_status evc_watch_start(const evc_env *env, const evc_network *network, evc_watch **watch);

/* Call this from the progress hook. It never waits for a frame, and does nothing once the window is
 * closed. */
void evc_watch_offer(evc_watch *watch, const evc_progress *progress);

/* Returns false once the user has closed the window. */
bool evc_watch_is_open(evc_watch *watch);

/* Frees the watch, and returns any error from the window thread. If `final_request` is not NULL,
 * its source must be the watched run, and an open window stays open until the user closes it or the
 * request's interrupt flag is set. Every function accepts a NULL watch. */
evc_status evc_watch_finish(evc_watch *watch, const evc_replay_request *final_request);

#ifdef __cplusplus
}
#endif
#endif
