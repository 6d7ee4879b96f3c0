/* H.264 in MP4, encoded by ffmpeg. Frames are sent over a socket, which unlike a pipe can be
 * written without raising SIGPIPE. */
#include "base/subprocess.h"
#include "render/encoders/encoder.h"

#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mp4_encoder {
    evc_subprocess ffmpeg;
    int socket; /* open while ffmpeg is running */
    uint8_t *rgb_frame;
} mp4_encoder;

static evc_status start_ffmpeg(mp4_encoder *encoder, const evc_clip_config *config,
                               int input_descriptor) {
    char size[32], rate[32];
    snprintf(size, sizeof size, "%dx%d", config->width, config->height);
    snprintf(rate, sizeof rate, "%ld/3000", lround(config->frames_per_second * 3000));
    /* clang-format off */
    const char *const arguments[] = {
        "ffmpeg", "-v", "error", "-nostdin", "-y",
        "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size, "-framerate", rate,
        "-i", "pipe:0",
        "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709",
        "-pix_fmt", "yuv420p", "-colorspace", "bt709",
        "-c:v", "libx264", "-crf", "18", "-preset", "veryfast",
        /* The output is opened by path, because faststart seeks back to put the index first. */
        "-movflags", "+faststart", "-f", "mp4", "file:/dev/stdout", nullptr};
    /* clang-format on */
    evc_subprocess_config process_config = {
        .arguments = arguments,
        .input_descriptor = input_descriptor,
        .output_descriptor = fileno(config->file),
        .fail_on_stderr = true, /* some versions exit with status 0 after a write error */
    };
    evc_status status = evc_start_subprocess(process_config, &encoder->ffmpeg);
    if (status == EVC_NOT_FOUND) {
        return evc_fail(EVC_SYSTEM, "an MP4 needs ffmpeg, which is not installed; "
                                    "install it, or write a .gif");
    }
    return status;
}

static evc_status open_mp4(void *state, const evc_clip_config *config) {
    mp4_encoder *encoder = state;
    struct stat file_status;
    if (fstat(fileno(config->file), &file_status) != 0 || !S_ISREG(file_status.st_mode)) {
        return evc_fail(EVC_BAD_ARGUMENT, "an MP4 can be written only to a regular file");
    }
    encoder->rgb_frame = malloc((size_t)config->width * config->height * 3);
    if (!encoder->rgb_frame) {
        return evc_out_of_memory();
    }
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return evc_fail_image_write();
    }
    encoder->socket = sockets[0];
    evc_status status = start_ffmpeg(encoder, config, sockets[1]);
    close(sockets[1]);
    if (status != EVC_OK) {
        close(encoder->socket);
    }
    return status;
}

/* Ends ffmpeg's input, and waits for it to exit. */
static evc_status finish_ffmpeg(mp4_encoder *encoder) {
    /* close alone sends no end of file if a forked child has inherited the socket. */
    shutdown(encoder->socket, SHUT_WR);
    evc_status status = evc_wait_for_subprocess(&encoder->ffmpeg);
    close(encoder->socket);
    return status;
}

static evc_status add_mp4_frame(void *state, evc_image image) {
    mp4_encoder *encoder = state;
    evc_packer *pack = EVC_BEST_VARIANT(evc_pack_pixels);
    size_t row_size = 3 * (size_t)image.width, frame_size = row_size * image.height;
    for (size_t y = 0; y < (size_t)image.height; y++) {
        pack(&image.pixels[y * image.stride], image.width, 3, &encoder->rgb_frame[y * row_size]);
    }
    for (size_t offset = 0; offset < frame_size;) {
        ssize_t sent =
            send(encoder->socket, encoder->rgb_frame + offset, frame_size - offset, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            EVC_TRY(finish_ffmpeg(encoder));
            return evc_fail(EVC_SYSTEM, "ffmpeg exited before reading all frames");
        }
        if (sent > 0) {
            offset += sent;
        }
    }
    return EVC_OK;
}

static evc_status close_mp4(void *state) {
    mp4_encoder *encoder = state;
    evc_status status = encoder->ffmpeg.pid ? finish_ffmpeg(encoder) : EVC_OK;
    free(encoder->rgb_frame);
    return status;
}

const evc_encoder evc_mp4_encoder = {
    .extension = "mp4",
    .default_frame_rate = 60,
    .max_frame_rate = 1000,
    .state_size = sizeof(mp4_encoder),
    .open = open_mp4,
    .add_frame = add_mp4_frame,
    .close = close_mp4,
};
