/* The blocking loop that drives a screen in an SDL window. */
#pragma once

#include "viewer/ui/screen.h"

#include <evocade/window.h>

/* Returns when the user quits or closes the window. Fails with EVC_INTERRUPTED once `*interrupt`
 * is set; `interrupt` may be null. */
evc_status evc_run_event_loop(evc_screen *screen, evc_window *window,
                              const volatile int *interrupt);

/* Gives the window the aspect ratio of the screen's landscape layout. */
void evc_fit_window_to_screen(evc_window *window, evc_screen *screen);
/* Calls evc_window_open with the viewport's size. */
evc_status evc_open_viewport_window(const evc_viewport *viewport, evc_window **window);
