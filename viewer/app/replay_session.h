/* A replay screen whose generation loader reads the store on a worker thread. Recomputing a
 * population can take as long as training did, and the window must stay responsive. */
#pragma once

#include "viewer/app/replay.h"
#include "viewer/screens/replay/screen.h"

typedef struct evc_replay_session {
    evc_replay *replay;
    evc_replay_screen *screen;
    bool is_training; /* a load first waits until the trainer has committed its generation */
    struct evc_load_job *job; /* the load in progress, or null */
} evc_replay_session;

/* `config` needs no model or loader. The screen keeps a pointer to `session`, which therefore must
 * not move. Call evc_replay_session_free after a failure too. */
evc_status evc_replay_session_init(evc_replay_session *session, evc_replay *replay,
                                   evc_replay_config config);
/* Cancels any load and destroys the screen. The replay remains open. */
void evc_replay_session_free(evc_replay_session *session);
