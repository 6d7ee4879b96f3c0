#include "render/draw/image.h"
#include "render/draw/context.h"

evc_status evc_check_image_size(int width, int height) {
    if (width >= 1 && height >= 1 && width <= EVC_MAX_IMAGE_SIDE && height <= EVC_MAX_IMAGE_SIDE) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_ARGUMENT,
                    "image size is %d by %d pixels: width and height must be in 1..%d", width,
                    height, EVC_MAX_IMAGE_SIDE);
}

evc_status evc_check_image(evc_image image, int width, int height) {
    EVC_TRY(evc_check_image_size(width, height));
    if (!image.pixels) {
        return evc_fail(EVC_BAD_ARGUMENT, "image.pixels is null");
    }
    if (image.stride < image.width) {
        return evc_fail(EVC_BAD_ARGUMENT, "image.stride is %d, less than image.width (%d)",
                        image.stride, image.width);
    }
    if (image.width != width || image.height != height) {
        return evc_fail(EVC_BAD_ARGUMENT, "image size is %d by %d pixels, expected %d by %d",
                        image.width, image.height, width, height);
    }
    return EVC_OK;
}

evc_status evc_image_create(int width, int height, evc_image *image) {
    *image = (evc_image){};
    EVC_TRY(evc_check_image_size(width, height));
    uint32_t *pixels = evc_allocate_aligned((size_t)width * height * sizeof *pixels);
    if (!pixels) {
        return evc_out_of_memory();
    }
    *image = (evc_image){.pixels = pixels, .width = width, .height = height, .stride = width};
    evc_status status = evc_attach_image(*image);
    if (status != EVC_OK) {
        evc_image_destroy(image);
    }
    return status;
}

void evc_image_destroy(evc_image *image) {
    evc_detach_image(*image);
    free(image->pixels);
    *image = (evc_image){};
}
