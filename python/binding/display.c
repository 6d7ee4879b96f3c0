#include "python/binding/display.h"

#include <evocade/render.h>
#include <evocade/show.h>
#include <evocade/window.h>

#include <stdlib.h>

constexpr int RENDER_SCALE =
    2; /* supersampling, because the window is larger than the game's frame */

struct display {
    const evc_batch *batch;
    evc_window *window; /* nullptr after the user closes it */
    evc_renderer *renderer;
    evc_image image;
    evc_show *animation;
    evc_scene scene;
};

static evc_status initialize_display(display *self, const evc_env *env) {
    const evc_game *game = evc_env_describe(env)->game;
    EVC_TRY(evc_window_open(game->name, game->width, game->height, &self->window));
    EVC_TRY(
        evc_image_create(RENDER_SCALE * game->width, RENDER_SCALE * game->height, &self->image));
    EVC_TRY(evc_renderer_create(game, self->image.width, self->image.height, &self->renderer));
    return evc_show_create(env, 0, &self->animation);
}

evc_status display_open(const evc_env *env, const evc_batch *batch, display **result) {
    display *self = calloc(1, sizeof *self);
    *result = self;
    if (!self) {
        return evc_out_of_memory();
    }
    self->batch = batch;
    evc_status status = initialize_display(self, env);
    if (status == EVC_OK) {
        return EVC_OK;
    }
    display_close(self);
    *result = nullptr;
    return status;
}

void display_close(display *self) {
    if (!self) {
        return;
    }
    evc_window_close(self->window);
    evc_renderer_destroy(self->renderer);
    evc_image_destroy(&self->image);
    evc_show_destroy(self->animation);
    free(self);
}

static evc_status present_tick(display *self) {
    if (!self->window) {
        return EVC_OK;
    }
    evc_show_scene(self->animation, &self->scene);
    evc_overlays overlays = {.layers = EVC_LAYER_SCORE | EVC_LAYER_RAYS};
    EVC_TRY(evc_render(self->renderer, &self->scene, &overlays, self->image));
    EVC_TRY(
        evc_window_show(self->window, self->image.pixels, self->image.width, self->image.height));
    if (evc_window_wait(self->window, 1.0 / self->scene.game->ticks_per_second)) {
        return EVC_OK;
    }
    evc_window_close(self->window);
    self->window = nullptr;
    return EVC_OK;
}

evc_status display_begin_step(display *self) {
    return evc_show_follow(self->animation, self->batch, 0);
}

evc_status display_refresh(display *self) {
    EVC_TRY(display_begin_step(self));
    return present_tick(self);
}

evc_status display_animate_step(display *self, const void *action) {
    if (evc_show_phase(self->animation) != EVC_SHOW_WAITING) {
        return display_refresh(self); /* this step was an autoreset */
    }
    EVC_TRY(evc_show_act(self->animation, action));
    evc_phase phase;
    do {
        evc_show_tick(self->animation);
        EVC_TRY(present_tick(self));
        phase = evc_show_phase(self->animation);
    } while (phase == EVC_SHOW_STEPPING || phase == EVC_SHOW_ENDING);
    return EVC_OK;
}
