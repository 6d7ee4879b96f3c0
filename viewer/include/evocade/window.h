/* A window that displays images. It is resizable, and preserves their aspect ratio.
 *
 *     evc_window_open("flappy", width, height, &window);
 *     while (evc_window_wait(window, 1.0 / 60)) evc_window_show(window, pixels, width, height);
 *
 * SDL2 is loaded when a window opens, so nothing else needs it. Use all windows from one thread. */
#ifndef EVOCADE_WINDOW_H
#define EVOCADE_WINDOW_H

#include <evocade/status.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_window evc_window;

/* Opens a window for images of this size, scaled to suit the display. Fails with EVC_SYSTEM if
 * there is no display or no SDL2. */
evc_status evc_window_open(const char *title, int width, int height, evc_window **window);
void evc_window_close(evc_window *window);

/* Shows `height` rows of `width` pixels, each 0xXXRRGGBB. */
evc_status evc_window_show(evc_window *window, const uint32_t *pixels, int width, int height);

/* Processes events until `period` seconds after the previous wait ended, which limits a loop's
 * rate. Returns false once the user has closed the window. */
bool evc_window_wait(evc_window *window, double period);

#ifdef __cplusplus
}
#endif
#endif
