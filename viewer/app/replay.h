/* The public replay handle: a model, and the request that it was loaded from. */
#pragma once

#include "viewer/playback/replay_model.h"

#include <evocade/replay.h>

constexpr size_t EVC_THREAD_ERROR_SIZE = 512;

static_assert(EVC_REPLAY_LABEL_SIZE == EVC_MAX_NAME + 1);
static_assert((evc_flock)EVC_GROUP_SINGLE == EVC_FLOCK_NONE);
static_assert((evc_flock)EVC_GROUP_POPULATION == EVC_FLOCK_POPULATION);
static_assert((evc_flock)EVC_GROUP_BESTS == EVC_FLOCK_BESTS);

struct evc_replay {
    evc_replay_model model;
    evc_replay_request request;
    bool logged; /* the episode is in the log, with this score */
};

/* Moves the contents of `source` into `replay`, and frees `source`. */
void evc_replay_replace(evc_replay *replay, evc_replay *source);

evc_status evc_append_generation_scores(evc_score_history *history, const evc_generation *row);

/* Validates `look` against the replay, and converts its start time to a frame. */
evc_status evc_replay_resolve_look(const evc_replay *replay, const evc_replay_look *look,
                                   int *start_frame);
/* Returns the EVC_LAYER bits that `look` selects. */
unsigned evc_get_look_layers(const evc_replay_look *look);
