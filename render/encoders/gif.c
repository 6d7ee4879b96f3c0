/* GIF, encoded by cgif. Pixels that are unchanged from the previous frame are written as
 * transparent. */
#include "render/encoders/encoder.h"
#include "render/encoders/palette.h"

#include <cgif.h>
#include <errno.h>
#include <math.h>

enum { TRANSPARENT_INDEX = 0, CHUNK_PIXELS = 16 };

typedef struct gif_encoder {
    evc_clip_config config;
    CGIF *writer;
    long frame_count;
    int write_error;
    evc_image previous_frame;
    uint8_t *indices, *previous_indices; /* each pixel's palette index */
    uint8_t *delta_indices;              /* `indices`, with unchanged pixels transparent */
    evc_palette palette;
} gif_encoder;

static int write_bytes(void *state, const uint8_t *bytes, size_t size) {
    gif_encoder *encoder = state;
    /* The error is deferred, because cgif cannot be closed cleanly after a write failure. */
    if (fwrite(bytes, 1, size, encoder->config.file) != size && !encoder->write_error) {
        encoder->write_error = errno;
    }
    return 0;
}

static evc_status check_result(const gif_encoder *encoder, int result) {
    errno = encoder->write_error;
    if (encoder->write_error) {
        return evc_fail_image_write();
    }
    return result == CGIF_OK ? EVC_OK : evc_fail(EVC_SYSTEM, "cannot encode the GIF");
}

static evc_status open_gif(void *state, const evc_clip_config *config) {
    gif_encoder *encoder = state;
    size_t count = (size_t)config->width * config->height;
    encoder->config = *config;
    EVC_TRY(evc_image_create(config->width, config->height, &encoder->previous_frame));
    encoder->indices = calloc(3, count);
    if (!encoder->indices) {
        return evc_out_of_memory();
    }
    encoder->previous_indices = encoder->indices + count;
    encoder->delta_indices = encoder->previous_indices + count;
    encoder->writer = cgif_newgif(&(CGIF_Config){
        .attrFlags = CGIF_ATTR_IS_ANIMATED | CGIF_ATTR_NO_GLOBAL_TABLE,
        .width = (uint16_t)config->width,
        .height = (uint16_t)config->height,
        .pWriteFn = write_bytes,
        .pContext = encoder,
    });
    return encoder->writer ? EVC_OK : evc_out_of_memory();
}

static void look_up_indices(gif_encoder *encoder, const uint32_t *pixels, uint8_t *indices,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        indices[i] = encoder->palette.cell_to_entry[evc_get_palette_cell(pixels[i])];
        if (!indices[i]) {
            evc_count_unmapped_pixel(&encoder->palette, pixels[i]);
        }
    }
}

/* Fills `indices`, skipping unchanged chunks unless `all_pixels`. Returns false if the palette is
 * exhausted. */
static bool quantise_frame(gif_encoder *encoder, evc_image image, bool all_pixels) {
    size_t width = image.width, count = width * image.height;
    for (size_t y = 0; y < (size_t)image.height; y++) {
        for (size_t x = 0; x < width; x += CHUNK_PIXELS) {
            const uint32_t *current = &image.pixels[y * image.stride + x];
            uint32_t *previous = &encoder->previous_frame.pixels[y * width + x];
            size_t length = width - x < CHUNK_PIXELS ? width - x : CHUNK_PIXELS;
            if (!all_pixels && length == CHUNK_PIXELS &&
                memcmp(current, previous, sizeof *current * CHUNK_PIXELS) == 0) {
                continue;
            }
            memcpy(previous, current, sizeof *current * length);
            if (length > 2 && current[0] == current[1] && current[1] == current[2]) {
                evc_invalidate_poor_match(&encoder->palette, *current);
            }
            look_up_indices(encoder, current, &encoder->indices[y * width + x], length);
        }
    }
    if (!encoder->palette.unmapped_count) {
        return true;
    }
    bool has_capacity = evc_map_pending_colours(&encoder->palette);
    uint8_t *end = encoder->indices + count;
    for (uint8_t *cursor = memchr(encoder->indices, 0, count); cursor;
         cursor = memchr(cursor + 1, 0, end - cursor - 1)) {
        look_up_indices(encoder, &encoder->previous_frame.pixels[cursor - encoder->indices], cursor,
                        1);
    }
    return has_capacity;
}

static void compute_delta(gif_encoder *encoder, size_t count) {
    const uint8_t *restrict indices = encoder->indices;
    uint8_t *restrict previous_indices = encoder->previous_indices;
    uint8_t *restrict delta_indices = encoder->delta_indices;
    for (size_t i = 0; i < count; i++) {
        delta_indices[i] = indices[i] == previous_indices[i] ? TRANSPARENT_INDEX : indices[i];
        previous_indices[i] = indices[i];
    }
}

/* Delays are in centiseconds. Rounding each frame's end time, not its duration, avoids drift. */
static uint16_t advance_frame_delay(gif_encoder *encoder) {
    double length = 100 / encoder->config.frames_per_second;
    double start = (double)encoder->frame_count++ * length;
    return (uint16_t)(lround(start + length) - lround(start));
}

static evc_status add_gif_frame(void *state, evc_image image) {
    gif_encoder *encoder = state;
    size_t count = (size_t)image.width * image.height;
    if (!quantise_frame(encoder, image, encoder->frame_count == 0) && encoder->frame_count > 0) {
        evc_clear_palette(&encoder->palette);
        memset(encoder->previous_indices, TRANSPARENT_INDEX, count);
        quantise_frame(encoder, image, true);
    }
    compute_delta(encoder, count);
    CGIF_FrameConfig frame = {
        .pLocalPalette = encoder->palette.rgb[0],
        .numLocalPaletteEntries = (uint16_t)(encoder->palette.last_entry + 1),
        .pImageData = encoder->delta_indices,
        .attrFlags = CGIF_FRAME_ATTR_USE_LOCAL_TABLE | CGIF_FRAME_ATTR_HAS_SET_TRANS,
        .transIndex = TRANSPARENT_INDEX,
        .delay = advance_frame_delay(encoder),
    };
    return check_result(encoder, cgif_addframe(encoder->writer, &frame));
}

static evc_status close_gif(void *state) {
    gif_encoder *encoder = state;
    evc_status status =
        encoder->writer ? check_result(encoder, cgif_close(encoder->writer)) : EVC_OK;
    evc_image_destroy(&encoder->previous_frame);
    free(encoder->indices);
    return status;
}

/* GIF decoders lengthen delays below 2 centiseconds, which limits the rate to 50. */
const evc_encoder evc_gif_encoder = {
    .extension = "gif",
    .default_frame_rate = 22,
    .max_frame_rate = 50,
    .state_size = sizeof(gif_encoder),
    .open = open_gif,
    .add_frame = add_gif_frame,
    .close = close_gif,
};
