#pragma once

#include "base/cpu.h"

#include <evocade/render.h>

evc_status evc_check_image_size(int width, int height);
/* Checks that `image` has pixels, a valid stride, and the expected `width` and `height`. */
evc_status evc_check_image(evc_image image, int width, int height);

/* Packs `count` pixels as RGB if `channels` is 3, or as greyscale if it is 1. */
typedef void evc_packer(const uint32_t *pixels, size_t count, int channels, uint8_t *bytes);
EVC_DECLARE_VARIANTS(evc_packer, evc_pack_pixels);
