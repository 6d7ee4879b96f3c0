/* A replay screen whose model comes from a bundle and, during training, from a worker. */
#pragma once

#include "viewer/platform/web/host.h"
#include "viewer/playback/bundle.h"
#include "viewer/screens/replay/screen.h"

typedef struct evc_replay_view {
    evc_bundle bundle; /* its history has moved to the model */
    evc_replay_model model;
    evc_replay_screen *screen;
    bool is_training;

    /* The load in progress. */
    int64_t requested_generation;
    evc_group_mode requested_mode;
    evc_generation_list loaded_population;
    bool load_failed;
} evc_replay_view;

/* Both take the contents of `bundle`. Call evc_replay_view_destroy after a failure too. */
evc_status evc_replay_view_create(evc_bundle *bundle, evc_replay_view **view);
/* Starts the run that the bundle's training settings describe. */
evc_status evc_training_view_create(evc_bundle *bundle, evc_replay_view **view);
void evc_replay_view_destroy(evc_replay_view *view);

/* Ends the run at its latest checkpoint, and has a worker select and test its champion. */
evc_status evc_training_view_stop(evc_replay_view *view);

/* Takes the contents of a worker's result. */
evc_status evc_replay_view_accept_result(evc_replay_view *view, evc_job_kind kind,
                                         evc_bundle *result);
/* `error` is null if the job succeeded. */
void evc_replay_view_finish_job(evc_replay_view *view, evc_job_kind kind, const char *error);
