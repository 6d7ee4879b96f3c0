/* Encodes a replay as a GIF, PNG or MP4. */
#include "base/cancellation.h"
#include "viewer/app/replay.h"
#include "viewer/ui/viewport.h"

#include <stdlib.h>

constexpr double DEFAULT_CLIP_SECONDS = 12;
constexpr double DEFAULT_PNG_SECONDS = 2.6;
/* A clip continues past the episode's end, so that the result is visible before a GIF loops. */
constexpr double TRAILING_SECONDS = 0.8;

static evc_status draw_frame(evc_replay *replay, evc_viewport *viewport, int frame) {
    evc_playback_group *group = &replay->model.group;
    EVC_TRY(evc_check_cancellation(replay->request.hooks.interrupt));
    EVC_TRY(evc_group_seek(group, frame));
    EVC_TRY(evc_group_sync_ghosts(group, INT64_MAX));
    evc_viewport_capture(viewport, group);
    char caption[EVC_CAPTION_SIZE];
    return evc_viewport_draw(viewport, group, evc_replay_format_caption(&replay->model, caption));
}

static evc_status write_png(evc_replay *replay, const evc_replay_look *look, evc_viewport *viewport,
                            int frame, FILE *file) {
    if (look->start == 0 && !look->from_start) {
        frame = (int)fmin(DEFAULT_PNG_SECONDS * viewport->game->ticks_per_second,
                          replay->model.group.frame_count / 2.0);
    }
    EVC_TRY(draw_frame(replay, viewport, frame));
    return evc_png_write(viewport->image, file);
}

static evc_status write_clip(evc_replay *replay, const evc_replay_look *look,
                             evc_viewport *viewport, int start_frame, evc_format format,
                             FILE *file) {
    double tick_rate = viewport->game->ticks_per_second;
    double duration = look->length > 0 ? look->length : DEFAULT_CLIP_SECONDS;
    double end_frame = fmin(start_frame + duration * tick_rate,
                            replay->model.group.frame_count + TRAILING_SECONDS * tick_rate);
    int stride = evc_ticks_per_frame(format, tick_rate);
    evc_clip *clip;
    EVC_TRY(evc_clip_open(format, file, viewport->image.width, viewport->image.height,
                          tick_rate / stride, &clip));
    evc_status status = EVC_OK;
    for (int frame = start_frame; status == EVC_OK && frame < end_frame; frame += stride) {
        status = draw_frame(replay, viewport, frame);
        if (status == EVC_OK) {
            status = evc_clip_add(clip, viewport->image);
        }
    }
    evc_status close_status = evc_clip_close(clip);
    return status == EVC_OK ? close_status : status;
}

evc_status evc_replay_write(evc_replay *replay, const evc_replay_look *look, evc_format format,
                            FILE *file) {
    int start_frame;
    EVC_TRY(evc_replay_resolve_look(replay, look, &start_frame));
    evc_viewport *viewport = calloc(1, sizeof *viewport);
    if (!viewport) {
        return evc_out_of_memory();
    }
    viewport->game = evc_env_describe(replay->model.env)->game;
    viewport->layers = evc_get_look_layers(look);
    viewport->show_network = look->network;
    evc_status status = evc_viewport_resize(viewport, look->scale > 0 ? look->scale : 1);
    if (status == EVC_OK) {
        status = format == EVC_PNG ? write_png(replay, look, viewport, start_frame, file)
                                   : write_clip(replay, look, viewport, start_frame, format, file);
    }
    evc_viewport_free(viewport);
    free(viewport);
    return status;
}
