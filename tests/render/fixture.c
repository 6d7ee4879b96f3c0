#include "tests/render/fixture.h"

render_fixture *open_render_fixture(const char *game, evc_pairs options, double scale) {
    render_fixture *render = calloc(1, sizeof *render);
    assert_ok(evc_env_open(game, options, &render->env));
    assert_ok(evc_show_create(render->env, 1, &render->show));
    evc_show_scene(render->show, &render->scene);
    render->stream = evc_stream_open(1, 0, 0, 0);
    int width = (int)lround(render->scene.game->width * scale);
    int height = (int)lround(render->scene.game->height * scale);
    assert_ok(evc_renderer_create(render->scene.game, width, height, &render->renderer));
    render->image = create_filled_image(width, height, 0);
    render->reference = create_filled_image(width, height, 0);
    return render;
}

void close_render_fixture(render_fixture *render) {
    evc_image_destroy(&render->image);
    evc_image_destroy(&render->reference);
    evc_renderer_destroy(render->renderer);
    evc_show_destroy(render->show);
    evc_env_destroy(render->env);
    free(render);
}

void play_random_ticks(render_fixture *render, int tick_count) {
    for (int tick = 0; tick < tick_count; tick++) {
        if (evc_show_phase(render->show) == EVC_SHOW_OVER) {
            evc_show_reset(render->show, evc_stream_next(&render->stream));
        }
        if (evc_show_phase(render->show) == EVC_SHOW_WAITING) {
            float action[EVC_MAX_CONTROLS];
            sample_actions(evc_env_describe(render->env), &render->stream, 1, action);
            assert_ok(evc_show_act(render->show, action));
        }
        evc_show_tick(render->show);
    }
    evc_show_scene(render->show, &render->scene);
}

void render_image(render_fixture *render) {
    assert_ok(evc_render(render->renderer, &render->scene, &render->overlays, render->image));
}

void render_reference(render_fixture *render) {
    assert_ok(evc_render(render->renderer, &render->scene, &render->overlays, render->reference));
}

evc_sprite *find_sprite(render_fixture *render, const char *name) {
    for (int i = 0; i < render->scene.sprite_count; i++) {
        if (strcmp(render->scene.sprites[i].name, name) == 0) {
            return &render->scene.sprites[i];
        }
    }
    fail_test("the scene has no %s", name);
}

image_difference compare_images(evc_image a, evc_image b) {
    image_difference difference = {
        .count = 0, .left = a.width, .top = a.height, .right = 0, .bottom = 0};
    for (int y = 0; y < a.height; y++) {
        for (int x = 0; x < a.width; x++) {
            if (get_pixel(a, x, y) == get_pixel(b, x, y)) {
                continue;
            }
            difference.count++;
            if (x < difference.left) {
                difference.left = x;
            }
            if (x >= difference.right) {
                difference.right = x + 1;
            }
            if (y < difference.top) {
                difference.top = y;
            }
            difference.bottom = y + 1;
        }
    }
    return difference;
}

image_difference render_and_compare(render_fixture *render) {
    render_image(render);
    return compare_images(render->image, render->reference);
}

evc_image create_filled_image(int width, int height, uint32_t colour) {
    evc_image image;
    assert_ok(evc_image_create(width, height, &image));
    fill_image(image, colour);
    return image;
}

void fill_image(evc_image image, uint32_t colour) {
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            image.pixels[y * image.stride + x] = colour;
        }
    }
}

uint32_t get_pixel(evc_image image, int x, int y) {
    return image.pixels[y * image.stride + x] & 0xFFFFFF;
}

int get_colour_distance(uint32_t a, uint32_t b) {
    int max_distance = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        int distance = abs((int)(a >> shift & 255) - (int)(b >> shift & 255));
        if (distance > max_distance) {
            max_distance = distance;
        }
    }
    return max_distance;
}

int count_colour(evc_image image, uint32_t colour) {
    int count = 0;
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            count += get_pixel(image, x, y) == colour;
        }
    }
    return count;
}
