/* Vectorised Philox, and normal variates by the Box-Muller transform. */
#include "base/random_kernels.h"

enum { GROUP_SIZE = 4 * EVC_LANES };

/* Generates the stream's next EVC_LANES unused counters, one per lane. */
EVC_INLINE void draw_group(evc_stream *stream, evc_words words[4]) {
    const evc_stream start = *stream;
    uint32_t first = (start.drawn + 3) / 4;
    EVC_EACH_LANE (lane) {
        uint32_t a = first + (uint32_t)lane, b = start.minor, c = start.major, d = start.purpose;
        evc_philox_rounds(start.seed, &a, &b, &c, &d);
        words[0][lane] = a;
        words[1][lane] = b;
        words[2][lane] = c;
        words[3][lane] = d;
    }
    stream->drawn = 4 * first + GROUP_SIZE;
}

EVC_INLINE void box_muller(const evc_words radii, const evc_words angles, evc_floats normals[2]) {
    EVC_EACH_LANE (lane) {
        /* 31 bits, and never 0: the tails reach 6.66 standard deviations. */
        float unit = ((float)(int32_t)(radii[lane] >> 1) + 0.5f) * 0x1p-31f;
        float radius = evc_sqrt(evc_max(-2 * evc_log(unit), 0));
        /* An angle in -pi/4..pi/4; the two unused low bits select the quadrant. */
        float angle = (evc_unit(angles[lane]) - 0.5f) * (EVC_PI / 2);
        float sine = evc_small_sin(angle), cosine = evc_small_cos(angle);
        radius = evc_bits_float(evc_float_bits(radius) ^ angles[lane] << 31);
        normals[0][lane] = radius * (angles[lane] & 2 ? sine : cosine);
        normals[1][lane] = radius * (angles[lane] & 2 ? cosine : sine);
    }
}

EVC_INLINE void copy_group(void *destination, const void *group, size_t count) {
    for (size_t i = 0; i < GROUP_SIZE && i < count; i += EVC_LANES) {
        evc_copy_row((uint32_t *)destination + i, (const uint32_t *)group + i, count - i);
    }
}

void EVC_VARIANT(evc_draw_words)(evc_stream *stream, uint32_t *words, size_t count) {
    for (size_t offset = 0; offset < count; offset += GROUP_SIZE) {
        evc_words group[4];
        draw_group(stream, group);
        copy_group(words + offset, group, count - offset);
    }
}

void EVC_VARIANT(evc_draw_normals)(evc_stream *stream, float *normals, size_t count) {
    for (size_t offset = 0; offset < count; offset += GROUP_SIZE) {
        evc_words words[4];
        evc_floats group[4];
        draw_group(stream, words);
        box_muller(words[0], words[1], group);
        if (count - offset > GROUP_SIZE / 2) {
            box_muller(words[2], words[3], group + 2);
        }
        copy_group(normals + offset, group, count - offset);
    }
}
