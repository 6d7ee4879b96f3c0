#include "viewer/app/task_replay.h"
#include "agents/rollout/vector/lanes.h"

#include <evocade/score.h>

#include <math.h>
#include <stdlib.h>

static constexpr double DEFAULT_TASK_CLIP_SECONDS = 20;

typedef struct task_recorder {
    const evc_replay_look *look;
    evc_format format;
    FILE *file;
    evc_agent *agent;
    evc_vector_lanes lanes;
    evc_image image;
    evc_clip *clip;
    /* In steps. The clip has the frames first_step, first_step + stride, ... before end_step. */
    int64_t first_step, end_step, stride;
} task_recorder;

static evc_status open_clip(task_recorder *recorder, const evc_vector_frame *frame) {
    const evc_replay_look *look = recorder->look;
    const double step_rate = frame->frames_per_second;
    const double seconds = look->length > 0 ? look->length : DEFAULT_TASK_CLIP_SECONDS;
    recorder->stride = evc_ticks_per_frame(recorder->format, step_rate);
    recorder->first_step = llround(look->start * step_rate);
    recorder->end_step =
        recorder->first_step + (recorder->format == EVC_PNG ? 1 : llround(seconds * step_rate) + 1);
    EVC_TRY(evc_image_create(frame->width, frame->height, &recorder->image));
    return evc_clip_open(recorder->format, recorder->file, frame->width, frame->height,
                         step_rate / (double)recorder->stride, &recorder->clip);
}

static evc_status add_frame(task_recorder *recorder, const evc_vector_frame *frame) {
    const evc_image image = recorder->image;
    if (frame->width != image.width || frame->height != image.height) {
        return evc_fail(EVC_BAD_DATA, "the environment's frames changed from %dx%d to %dx%d pixels",
                        image.width, image.height, frame->width, frame->height);
    }
    const uint8_t *pixel = frame->pixels;
    for (int y = 0; y < image.height; y++) {
        uint32_t *row = image.pixels + (size_t)y * (size_t)image.stride;
        for (int x = 0; x < image.width; x++) {
            row[x] = (uint32_t)pixel[0] << 16 | (uint32_t)pixel[1] << 8 | pixel[2];
            pixel += 3;
        }
    }
    return evc_clip_add(recorder->clip, image);
}

static bool is_frame_due(const task_recorder *recorder, int64_t step) {
    return step >= recorder->first_step && step < recorder->end_step &&
           (step - recorder->first_step) % recorder->stride == 0;
}

/* The first frame gives the clip its size and rate. */
static evc_status record_frame(task_recorder *recorder, int64_t step) {
    if (step && !is_frame_due(recorder, step)) {
        return EVC_OK;
    }
    evc_vector_frame frame;
    EVC_TRY(recorder->lanes.type->ops->render(recorder->lanes.vector, &frame));
    if (!step) {
        EVC_TRY(open_clip(recorder, &frame));
    }
    return is_frame_due(recorder, step) ? add_frame(recorder, &frame) : EVC_OK;
}

static evc_status record_episode(task_recorder *recorder, const evc_player *player,
                                 evc_played *result) {
    const evc_vector_type *type = player->vector_type;
    evc_vector_lanes *lanes = &recorder->lanes;
    EVC_TRY(evc_check_vector_network(type, &player->network));
    EVC_TRY(evc_agent_create(&player->network, player->genome, player->size, &recorder->agent));
    EVC_TRY(evc_open_lanes(type, 1, result->seed, true, lanes));
    evc_request_episode(lanes, 0, result->seed);
    EVC_TRY(evc_reset_all_lanes(lanes));
    EVC_TRY(record_frame(recorder, 0));
    do {
        evc_agent_act(recorder->agent, lanes->results.observations, lanes->actions);
        EVC_TRY(evc_step_lanes(lanes));
        result->reward += lanes->results.rewards[0];
        result->steps++;
        /* After a same-step autoreset, the frame would show the next episode. */
        if (lanes->items[0].phase != EVC_PHASE_INITIAL) {
            EVC_TRY(record_frame(recorder, result->steps));
        }
    } while (!evc_has_episode_ended(lanes, 0) && result->steps < type->max_steps);
    result->score = result->reward;
    if (recorder->first_step >= result->steps) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "start is %g seconds, past the episode's end after %d steps",
                        recorder->look->start, result->steps);
    }
    return EVC_OK;
}

evc_status evc_write_task_replay(const evc_player *player, const uint64_t *seed,
                                 const evc_replay_look *look, evc_format format, FILE *file,
                                 evc_played *result) {
    if (look->network || look->boxes || look->start < 0 || (look->scale > 0 && look->scale != 1)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "network, boxes, scale and a negative start need a game, and %s is an "
                        "external task",
                        player->vector_type->name);
    }
    const uint64_t default_seed =
        player->logged_count ? player->logged->seed : evc_exam_level(nullptr, 0);
    *result = (evc_played){.seed = seed ? *seed : default_seed};
    task_recorder recorder = {.look = look, .format = format, .file = file};
    const evc_status status = record_episode(&recorder, player, result);
    char message[512];
    snprintf(message, sizeof message, "%s", evc_error());
    const evc_status close_status = evc_clip_close(recorder.clip);
    evc_image_destroy(&recorder.image);
    evc_close_lanes(&recorder.lanes);
    evc_agent_destroy(recorder.agent);
    return status == EVC_OK ? close_status : evc_fail(status, "%s", message);
}
