/* A window that shows episode 0 of a batch in real time, including the ticks within a step, such as
 * a projectile's flight. After the user closes it, every call is a no-op. Does not need the GIL. */
#pragma once

#include <evocade/env.h>

typedef struct display display;

evc_status display_open(const evc_env *env, const evc_batch *batch, display **result);
void display_close(display *self);

/* Draws the current state. */
evc_status display_refresh(display *self);

/* Call these before and after a batch step: the first copies the state, the second animates the
 * step from that copy. */
evc_status display_begin_step(display *self);
evc_status display_animate_step(display *self, const void *action);
