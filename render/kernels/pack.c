#include "render/draw/image.h"

/* Rec. 601 luma, in 256ths. */
static void pack_grey(const uint32_t *restrict pixels, size_t count, uint8_t *restrict bytes) {
    for (size_t i = 0; i < count; i++) {
        uint16_t red = pixels[i] >> 16 & 255, green = pixels[i] >> 8 & 255, blue = pixels[i] & 255;
        bytes[i] = (uint8_t)((uint16_t)(77 * red + 150 * green + 29 * blue + 128) >> 8);
    }
}

static void pack_rgb(const uint32_t *restrict pixels, size_t count, uint8_t *restrict bytes) {
    size_t i = 0;
#ifdef __AVX2__
    /* Compilers do not generate this shuffle. Each store overwrites 8 bytes of the next three
     * pixels. */
    const __m256i byte_order = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0));
    const __m256i lane_order = _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0);
    for (; i + 11 <= count; i += 8) {
        __m256i halves =
            _mm256_shuffle_epi8(_mm256_loadu_si256((const void *)&pixels[i]), byte_order);
        _mm256_storeu_si256((void *)&bytes[3 * i], _mm256_permutevar8x32_epi32(halves, lane_order));
    }
#endif
    for (; i < count; i++) {
        for (int channel = 0; channel < 3; channel++) {
            bytes[3 * i + channel] = (uint8_t)(pixels[i] >> (16 - 8 * channel));
        }
    }
}

void EVC_VARIANT(evc_pack_pixels)(const uint32_t *pixels, size_t count, int channels,
                                  uint8_t *bytes) {
    (channels == 1 ? pack_grey : pack_rgb)(pixels, count, bytes);
}
