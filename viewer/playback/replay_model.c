#include "viewer/playback/replay_model.h"

#include <inttypes.h>
#include <stdio.h>

/* Retained rows are at least generation / HISTORY_RESOLUTION apart. */
constexpr int64_t HISTORY_RESOLUTION = 256;

evc_status evc_append_scores(evc_score_history *history, evc_generation_scores scores) {
    const size_t count = history->count;
    if (count && scores.generation <= history->items[count - 1].generation) {
        return EVC_OK;
    }
    if (count >= 2) {
        const int64_t previous = history->items[count - 2].generation;
        const int64_t spacing = history->items[count - 1].generation - previous;
        history->count -= spacing < previous / HISTORY_RESOLUTION;
    }
    return EVC_ARRAY_APPEND(history, scores);
}

void evc_replay_model_free(evc_replay_model *model) {
    free(model->history.items);
    evc_group_clear(&model->group);
    evc_env_destroy(model->env);
}

int64_t evc_replay_get_last_generation(const evc_replay_model *model) {
    const evc_score_history *history = &model->history;
    return history->count ? history->items[history->count - 1].generation : 0;
}

const char *evc_replay_format_caption(const evc_replay_model *model,
                                      char buffer[EVC_CAPTION_SIZE]) {
    const evc_playback_group *group = &model->group;
    if (model->mode == EVC_GROUP_SINGLE || !model->generation) {
        return nullptr;
    }
    int goal_count = 0;
    for (int i = 0; i < group->count; i++) {
        goal_count += evc_playback_get_result(&group->episodes[i]) == EVC_RESULT_GOAL;
    }
    snprintf(buffer, EVC_CAPTION_SIZE, "%s%" PRId64 " · %d of %d %s",
             model->mode == EVC_GROUP_BESTS ? "generations 1–" : "generation ", model->generation,
             goal_count ? goal_count : evc_group_count_survivors(group), group->count,
             goal_count ? "at the goal" : "left");
    return buffer;
}
