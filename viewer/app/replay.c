#include "viewer/app/replay.h"
#include "viewer/ui/viewport.h"

void evc_replay_close(evc_replay *replay) {
    if (replay) {
        evc_replay_model_free(&replay->model);
    }
    free(replay);
}

void evc_replay_replace(evc_replay *replay, evc_replay *source) {
    evc_replay_model_free(&replay->model);
    *replay = *source;
    free(source);
}

evc_status evc_append_generation_scores(evc_score_history *history, const evc_generation *row) {
    evc_generation_scores scores = {
        .generation = row->generation, .best_score = row->score, .mean_score = row->mean_score};
    return evc_append_scores(history, scores);
}

evc_replay_info evc_replay_describe(const evc_replay *replay) {
    const evc_replay_model *model = &replay->model;
    const evc_playback_group *group = &model->group;
    const evc_game *game = evc_env_describe(model->env)->game;
    return (evc_replay_info){
        .game = game,
        .label = model->label,
        .run = model->run_id,
        .generation = model->generation,
        .ending = group->final_standing,
        .seconds = group->frame_count / (double)game->ticks_per_second,
        .agents = group->count && evc_group_get_leader(group)->agent ? group->count : 0,
        .logged = replay->logged,
    };
}

evc_status evc_replay_resolve_look(const evc_replay *replay, const evc_replay_look *look,
                                   int *start_frame) {
    evc_replay_info info = evc_replay_describe(replay);
    if (look->network && !info.agents) {
        return evc_fail(EVC_BAD_ARGUMENT, "the replay of %s is an action log, and has no network",
                        info.label);
    }
    if (!(look->start <= info.seconds)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "start is %g seconds, past the episode's end at %.2f seconds", look->start,
                        info.seconds);
    }
    double seconds = look->start < 0 ? fmax(0, info.seconds + look->start) : look->start;
    *start_frame = (int)lround(seconds * info.game->ticks_per_second);
    return EVC_OK;
}

unsigned evc_get_look_layers(const evc_replay_look *look) {
    return EVC_LAYER_SCORE | (look->boxes ? EVC_DEBUG_LAYERS : 0);
}
