/* A fixture that plays one game with random actions and renders it. Any error fails the test. */
#pragma once

#include "base/array.h"
#include "tests/support/env_fixture.h"

#include <evocade/render.h>
#include <evocade/show.h>

#define TWO_POLES BINARY_DIR "/examples/libtwo_poles.so"

typedef struct render_fixture {
    evc_env *env;
    evc_show *show;
    evc_stream stream;
    evc_renderer *renderer;
    evc_scene scene;
    evc_overlays overlays;
    evc_image image, reference;
} render_fixture;

/* Starts at the first tick of seed 1. */
render_fixture *open_render_fixture(const char *game, evc_pairs options, double scale);
void close_render_fixture(render_fixture *render);
/* Resets with a new seed whenever an episode ends. */
void play_random_ticks(render_fixture *render, int tick_count);
/* Renders `scene` with `overlays` into `image`. */
void render_image(render_fixture *render);
/* Renders into `reference`. */
void render_reference(render_fixture *render);
/* The first sprite of that name in `scene`. */
evc_sprite *find_sprite(render_fixture *render, const char *name);

/* The number of pixels that differ between two images, and their bounding box. */
typedef struct image_difference {
    int count;
    int left, top, right, bottom;
} image_difference;

image_difference compare_images(evc_image a, evc_image b);
/* Renders `image`, and compares it with `reference`. */
image_difference render_and_compare(render_fixture *render);

evc_image create_filled_image(int width, int height, uint32_t colour);
void fill_image(evc_image image, uint32_t colour);
uint32_t get_pixel(evc_image image, int x, int y);
/* The largest difference in any channel. */
int get_colour_distance(uint32_t a, uint32_t b);
int count_colour(evc_image image, uint32_t colour);
