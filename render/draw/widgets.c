#include "render/draw/widgets.h"

#include "render/draw/font.h"
#include "render/draw/paths.h"

#include <math.h>

void evc_paint_panel(evc_context *context, double left, double top, double width, double height) {
    evc_add_rounded_rectangle(context, left - 2, top + 3, width + 4, height + 5, 16);
    evc_fill_path(context, evc_fade_colour(EVC_INK, 0.3));
    evc_add_rounded_rectangle(context, left, top, width, height, 14);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 2.5);
    evc_add_rounded_rectangle(context, left + 5, top + 5, width - 10, height - 10, 10);
    evc_stroke_path(context, 0xF0DDB0, 1.5);
}

void evc_draw_raised_button(evc_context *context, double left, double top, double width,
                            double height, evc_colour colour, bool pressed, const char *label) {
    double depth = height / 9, press_offset = pressed ? depth * 0.7 : 0, radius = height / 3.5;
    evc_add_rounded_rectangle(context, left, top + press_offset, width, height - press_offset,
                              radius);
    evc_fill_outlined(context, evc_blend_colours(colour, EVC_INK, 0.3), EVC_INK, 2);
    evc_add_rounded_rectangle(context, left, top + press_offset, width, height - depth, radius);
    evc_fill_path(context, colour);
    evc_text_style style = {.size = height / 3,
                            .colour = EVC_INK,
                            .align = EVC_CENTRE,
                            .bold = true,
                            .max_width = width * 0.85};
    evc_draw_text(context, left + width / 2, top + press_offset + (height - depth) / 2, style,
                  label);
}

void evc_draw_pill(evc_context *context, double left, double top, double width, double height) {
    evc_add_rounded_rectangle(context, left, top, width, height, height / 2);
    evc_fill_path(context, evc_fade_colour(EVC_NIGHT, 0.72));
}

void evc_paint_coin(evc_context *context, double x, double y, double radius) {
    evc_add_circle(context, x, y, radius * 0.87);
    evc_fill_outlined(context, 0xFFD84A, 0x8A4B12, radius * 0.15);
    evc_add_circle(context, x, y, radius * 0.62);
    evc_fill_path(context, 0xF5A81C);
    evc_add_star(context, x, y + radius * 0.03, radius * 0.52, radius * 0.25, 5);
    evc_fill_path(context, 0xFFF3B0);
}

const char *evc_format_score(const evc_game *game, double score, char text[EVC_SCORE_TEXT_SIZE]) {
    score = fmin(fmax(score, -1e15), 1e15);
    const bool has_decimal = game->score_only && score != floor(score);
    /* Adding 0 converts -0 to 0. */
    snprintf(text, EVC_SCORE_TEXT_SIZE, "%.*f", has_decimal,
             (has_decimal ? round(10 * score) / 10 : floor(score)) + 0.0);
    return text;
}
