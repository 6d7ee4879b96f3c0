/* Widgets shared by the games' status bars and the viewer. */
#pragma once

#include "render/draw/context.h"

/* An EVC_PAPER panel with an outline and a shadow. Use EVC_INK for text on it. */
void evc_paint_panel(evc_context *context, double left, double top, double width, double height);
/* A raised button. `label` may be "" if the caller draws an icon. */
void evc_draw_raised_button(evc_context *context, double left, double top, double width,
                            double height, evc_colour colour, bool pressed, const char *label);
/* A dark, translucent, rounded background for white text. */
void evc_draw_pill(evc_context *context, double left, double top, double width, double height);
void evc_paint_coin(evc_context *context, double x, double y, double radius);

constexpr size_t EVC_SCORE_TEXT_SIZE = 24;

/* Formats a score into `text` and returns it. The score of a score-only game is its return, which
 * gets one decimal if it is fractional. Other scores are rounded down. */
const char *evc_format_score(const evc_game *game, double score, char text[EVC_SCORE_TEXT_SIZE]);
