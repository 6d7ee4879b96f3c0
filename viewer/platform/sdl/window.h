/* Private window functions, for the event loop. */
#pragma once

#include "base/clock.h"
#include "viewer/ui/input.h"

#include <evocade/window.h>

/* Waits for an event until evc_get_time reaches `deadline`, and returns false on timeout. Pointer
 * positions are fractions, 0..1, of the image last shown. */
bool evc_window_read_input(evc_window *window, double deadline, evc_input *input);

/* Writes the size of the drawable area, in pixels. */
void evc_window_get_size(const evc_window *window, int *width, int *height);

/* Resizes the window at its current height, unless it is maximised or full-screen. */
void evc_window_set_aspect_ratio(evc_window *window, double width, double height);
void evc_window_set_title(evc_window *window, const char *title);
