#pragma once

#include <evocade/lanes.h>

/* Sets flags[i] to -1 if bit i of `mask` is set, and otherwise to 0. */
EVC_INLINE void expand_lane_mask(uint32_t mask, evc_ints flags) {
    static const evc_words lane_bits = {1,   2,   4,    8,    16,   32,   64,    128,
                                        256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    EVC_EACH_LANE (lane) {
        flags[lane] = -((mask & lane_bits[lane]) == lane_bits[lane]);
    }
}
