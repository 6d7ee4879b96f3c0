/* Colours, and the project's palette. */
#pragma once

#include <stdint.h>

/* 0xTTRRGGBB. TT is the transparency (255 minus alpha), so a plain 0xRRGGBB is opaque. */
typedef uint32_t evc_colour;

enum {
    EVC_WHITE = 0xFFFFFF,
    EVC_INK = 0x2B2140,   /* outlines, and text on EVC_PAPER */
    EVC_NIGHT = 0x171A2E, /* background of diagrams and controls */
    EVC_MIST = 0x9AA3C7,  /* secondary text on EVC_NIGHT */
    EVC_PAPER = 0xFFF6DF, /* background of panels */
    EVC_GOLD = 0xFFC93C,
    EVC_CORAL = 0xFF6B57,
    EVC_MINT = 0x3DD6A3,
    EVC_AZURE = 0x4DB5FF,
};

/* Multiplies the colour's alpha by `opacity`, clamped to 0..1. */
evc_colour evc_fade_colour(evc_colour colour, double opacity);
/* Interpolates each channel linearly: `from` at a `fraction` of 0, and `to` at 1. */
evc_colour evc_blend_colours(evc_colour from, evc_colour to, double fraction);
