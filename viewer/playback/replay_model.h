/* The data that a replay displays, independent of where it was loaded from. */
#pragma once

#include "base/array.h"
#include "viewer/playback/group.h"

constexpr size_t EVC_REPLAY_LABEL_SIZE = 201;
constexpr size_t EVC_CAPTION_SIZE = 96;

/* Which agents of a run the group contains. */
typedef enum evc_group_mode {
    EVC_GROUP_SINGLE,
    EVC_GROUP_POPULATION, /* every member of one generation */
    EVC_GROUP_BESTS,      /* the best member of each generation up to it */
    EVC_GROUP_MODE_COUNT,
} evc_group_mode;

/* One generation's scores on its training levels. */
typedef struct evc_generation_scores {
    int64_t generation;
    double best_score;
    double mean_score;
} evc_generation_scores;

typedef EVC_ARRAY(evc_generation_scores) evc_score_history;

/* Appends a row, unless its generation is not after the last. Late rows are thinned to a constant
 * density on a logarithmic axis, which bounds the history at about 4,500 rows. */
evc_status evc_append_scores(evc_score_history *history, evc_generation_scores scores);

typedef struct evc_replay_model {
    evc_env *env; /* owned; group.env borrows it */
    evc_playback_group group;
    evc_group_mode mode;
    char label[EVC_REPLAY_LABEL_SIZE]; /* the name of the run, file or user */
    int64_t run_id;                    /* 0 unless it is from a stored run */
    int64_t generation;                /* 0 if unknown */
    evc_score_history history;         /* empty unless it shows a generation of a run */
} evc_replay_model;

void evc_replay_model_free(evc_replay_model *model);

/* Returns the last generation in `history`, or 0. */
int64_t evc_replay_get_last_generation(const evc_replay_model *model);

/* Returns whether other generations of the same run can be loaded. */
static inline bool evc_replay_has_generations(const evc_replay_model *model) {
    return model->run_id && model->history.count;
}

/* Formats a flock's caption into `buffer` and returns it. Returns null for a single agent. */
const char *evc_replay_format_caption(const evc_replay_model *model, char buffer[EVC_CAPTION_SIZE]);
