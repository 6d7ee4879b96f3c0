/* Text in the built-in font. It covers ASCII and accented Latin-1 letters; most other characters
 * are drawn as a box. */
#pragma once

#include "render/draw/context.h"

typedef enum evc_align { EVC_LEFT, EVC_CENTRE, EVC_RIGHT } evc_align;

typedef struct evc_text_style {
    double size; /* cap height */
    evc_colour colour;
    evc_align align;
    bool bold;
    bool outlined;    /* adds an EVC_INK outline and drop shadow, for contrast on any background */
    double max_width; /* wider text is scaled down to fit; 0 means unlimited */
} evc_text_style;

/* Draws one line of UTF-8. `y` is the vertical centre of the capital letters. */
void evc_draw_text(evc_context *context, double x, double y, evc_text_style style,
                   const char *text);
double evc_measure_text_width(evc_text_style style, const char *text);
