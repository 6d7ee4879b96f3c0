/* The interface of a clip encoder. Arguments are validated by the caller. */
#pragma once

#include "render/draw/image.h"

typedef struct evc_clip_config {
    FILE *file;
    int width, height;
    double frames_per_second;
} evc_clip_config;

typedef struct evc_encoder {
    const char *extension;
    double default_frame_rate, max_frame_rate; /* frames per second */
    size_t state_size;                         /* zeroed before `open` */
    evc_status (*open)(void *state, const evc_clip_config *config);
    evc_status (*add_frame)(void *state, evc_image image);
    /* Finishes the file and releases the state's resources. Also called after `open` has failed. */
    evc_status (*close)(void *state);
} evc_encoder;

extern const evc_encoder evc_gif_encoder, evc_png_encoder, evc_mp4_encoder;

/* Fails with EVC_SYSTEM and the message for errno. */
evc_status evc_fail_image_write();
