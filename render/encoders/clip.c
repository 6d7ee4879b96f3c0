#include "render/encoders/encoder.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

static const evc_encoder *const encoders[] = {
    [EVC_GIF] = &evc_gif_encoder, [EVC_PNG] = &evc_png_encoder, [EVC_MP4] = &evc_mp4_encoder};

struct evc_clip {
    const evc_encoder *encoder;
    evc_clip_config config;
    bool has_frames;
    char first_error[256]; /* empty until an encoder call fails, which invalidates the file */
    alignas(max_align_t) char state[];
};

evc_status evc_fail_image_write() {
    return evc_fail(EVC_SYSTEM, "cannot write the image: %s", strerror(errno));
}

evc_status evc_format_of(const char *path, evc_format *format) {
    const char *dot = strrchr(path, '.');
    for (*format = EVC_GIF; dot && *format <= EVC_MP4; ++*format) {
        if (strcasecmp(dot + 1, encoders[*format]->extension) == 0) {
            return EVC_OK;
        }
    }
    *format = EVC_GIF;
    return evc_fail(EVC_BAD_ARGUMENT, "%s: the name must end in .gif, .png or .mp4", path);
}

int evc_ticks_per_frame(evc_format format, double ticks_per_second) {
    return (int)fmin(fmax(round(ticks_per_second / encoders[format]->default_frame_rate), 1), 1e6);
}

/* An earlier error takes precedence over an error from closing. */
static evc_status close_and_free(evc_clip *clip) {
    evc_status status = clip->encoder->close(clip->state);
    if (*clip->first_error) {
        status = evc_fail(EVC_SYSTEM, "%s", clip->first_error);
    } else if (!clip->has_frames) {
        status = evc_fail(EVC_BAD_ORDER, "the clip has no frames");
    } else if (status == EVC_OK && fflush(clip->config.file) != 0) {
        status = evc_fail_image_write();
    }
    free(clip);
    return status;
}

static evc_status record_error(evc_clip *clip, evc_status status) {
    if (status != EVC_OK) {
        snprintf(clip->first_error, sizeof clip->first_error, "%s", evc_error());
    }
    return status;
}

evc_status evc_clip_open(evc_format format, FILE *file, int width, int height,
                         double frames_per_second, evc_clip **clip) {
    *clip = nullptr;
    if ((unsigned)format > EVC_MP4) {
        return evc_fail(EVC_BAD_ARGUMENT, "format is %d, expected EVC_GIF, EVC_PNG or EVC_MP4",
                        (int)format);
    }
    const evc_encoder *encoder = encoders[format];
    EVC_TRY(evc_check_image_size(width, height));
    if (!(frames_per_second >= 0.01 && frames_per_second <= encoder->max_frame_rate)) {
        return evc_fail(EVC_BAD_ARGUMENT, "frames_per_second for .%s must be in 0.01..%g, not %g",
                        encoder->extension, encoder->max_frame_rate, frames_per_second);
    }
    evc_clip *created = calloc(1, sizeof *created + encoder->state_size);
    if (!created) {
        return evc_out_of_memory();
    }
    created->encoder = encoder;
    created->config = (evc_clip_config){
        .file = file, .width = width, .height = height, .frames_per_second = frames_per_second};
    evc_status status = record_error(created, encoder->open(created->state, &created->config));
    if (status == EVC_OK) {
        *clip = created;
    } else {
        (void)close_and_free(created); /* restores the message for `status` */
    }
    return status;
}

evc_status evc_clip_add(evc_clip *clip, evc_image image) {
    if (*clip->first_error) {
        return evc_fail(EVC_SYSTEM, "%s", clip->first_error);
    }
    EVC_TRY(evc_check_image(image, clip->config.width, clip->config.height));
    clip->has_frames = true;
    return record_error(clip, clip->encoder->add_frame(clip->state, image));
}

evc_status evc_clip_close(evc_clip *clip) {
    return clip ? close_and_free(clip) : EVC_OK;
}
