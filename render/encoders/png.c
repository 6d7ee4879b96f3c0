#include "render/draw/cairo/image.h"
#include "render/encoders/encoder.h"

static cairo_status_t write_bytes(void *file, const unsigned char *bytes, unsigned size) {
    return fwrite(bytes, 1, size, file) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

evc_status evc_png_write(evc_image image, FILE *file) {
    EVC_TRY(evc_check_image(image, image.width, image.height));
    cairo_surface_t *surface = evc_wrap_image(image);
    cairo_status_t cairo_result = cairo_surface_write_to_png_stream(surface, write_bytes, file);
    evc_status status =
        cairo_result != CAIRO_STATUS_SUCCESS || fflush(file) ? evc_fail_image_write() : EVC_OK;
    cairo_surface_destroy(surface);
    return status;
}

typedef struct png_encoder {
    FILE *file;
    evc_image last_frame;
    bool has_frame;
} png_encoder;

static evc_status open_png(void *state, const evc_clip_config *config) {
    png_encoder *encoder = state;
    encoder->file = config->file;
    return evc_image_create(config->width, config->height, &encoder->last_frame);
}

static evc_status store_png_frame(void *state, evc_image image) {
    png_encoder *encoder = state;
    for (size_t y = 0; y < (size_t)image.height; y++) {
        memcpy(&encoder->last_frame.pixels[y * image.width], &image.pixels[y * image.stride],
               image.width * sizeof *image.pixels);
    }
    encoder->has_frame = true;
    return EVC_OK;
}

static evc_status close_png(void *state) {
    png_encoder *encoder = state;
    evc_status status =
        encoder->has_frame ? evc_png_write(encoder->last_frame, encoder->file) : EVC_OK;
    evc_image_destroy(&encoder->last_frame);
    return status;
}

const evc_encoder evc_png_encoder = {
    .extension = "png",
    .default_frame_rate = 1000,
    .max_frame_rate = 1000,
    .state_size = sizeof(png_encoder),
    .open = open_png,
    .add_frame = store_png_frame,
    .close = close_png,
};
