/* The learning curve below the network panel. Its generation axis is logarithmic, because most
 * progress occurs in the first generations. */
#pragma once

#include "viewer/playback/replay_model.h"
#include "viewer/ui/screen.h"

evc_area evc_curve_get_plot_area(const evc_viewport *viewport);
/* Returns the generation at `fraction` of the axis, which is clamped to 0..1. */
int64_t evc_curve_get_generation(const evc_replay_model *model, double fraction);
void evc_curve_draw(const evc_viewport *viewport, evc_context *context,
                    const evc_replay_model *model, int64_t marked_generation);
