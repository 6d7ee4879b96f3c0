#include "render/draw/colour.h"

#include <math.h>

evc_colour evc_fade_colour(evc_colour colour, double opacity) {
    double alpha = (255 - (colour >> 24)) * fmin(fmax(opacity, 0), 1);
    return (colour & 0xFFFFFF) | (uint32_t)(255 - lround(alpha)) << 24;
}

evc_colour evc_blend_colours(evc_colour from, evc_colour to, double fraction) {
    evc_colour blend = 0;
    fraction = fmin(fmax(fraction, 0), 1);
    for (int shift = 0; shift < 32; shift += 8) {
        double start = from >> shift & 255, end = to >> shift & 255;
        blend |= (uint32_t)lround(start + (end - start) * fraction) << shift;
    }
    return blend;
}
