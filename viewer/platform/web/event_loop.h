/* The page calls the module for each input event and animation frame. */
#pragma once

#include "viewer/ui/screen.h"

/* Selects the screen that receives events and is displayed. A page cannot be closed, so the screen
 * stays active after `handle_quit` is called. */
void evc_set_active_screen(evc_screen *screen, void (*handle_quit)());
