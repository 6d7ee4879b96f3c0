/* Drives a screen with synthetic input, without a window. */
#pragma once

#include "base/array.h"
#include "tests/support/check.h"
#include "viewer/ui/screen.h"

void send_input(evc_screen *screen, evc_input input);
void send_key(evc_screen *screen, evc_input_kind kind, int key);
/* Presses and releases the key. */
void tap_key(evc_screen *screen, int key);
/* Draws the screen, and clicks the button that is registered for `key`. */
void click_button(evc_screen *screen, int key);
/* Stops early if the screen becomes idle. */
void run_ticks(evc_screen *screen, int tick_count);
void assert_title_contains(const evc_screen *screen, const char *expected);
/* Fits the screen to a display, and asserts that its buttons are inside the viewport, disjoint, and
 * at least `min_height` pixels high. */
void assert_buttons_fit_display(evc_screen *screen, double width, double height, double min_height);

/* Sends random events between ticks and draws, and asserts that each call succeeds. */
void fuzz_input(evc_screen *screen, uint64_t seed, int event_count);
