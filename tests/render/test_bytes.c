/* Images as packed bytes, for pixel observations. */
#include "tests/render/fixture.h"

static void assert_bytes_match_image(const evc_scene *scene, int width, int height) {
    enum { GUARD = 0xA5 };
    size_t count = (size_t)width * height;
    evc_image image = create_filled_image(width, height, 0);
    uint8_t *rgb = malloc(3 * count + 1), *grey = malloc(count + 1);
    evc_renderer *renderer;
    rgb[3 * count] = GUARD;
    grey[count] = GUARD;
    assert_ok(evc_renderer_create(scene->game, width, height, &renderer));
    assert_ok(evc_render(renderer, scene, nullptr, image));
    assert_ok(evc_render_bytes(renderer, scene, nullptr, 3, rgb));
    assert_ok(evc_render_bytes(renderer, scene, nullptr, 1, grey));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = &rgb[3 * i];
        assert_int_equal(pixel[0] << 16 | pixel[1] << 8 | pixel[2], image.pixels[i] & 0xFFFFFF);
        assert_near(grey[i], 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2], 1);
    }
    assert_true(rgb[3 * count] == GUARD);
    assert_true(grey[count] == GUARD);
    evc_renderer_destroy(renderer);
    evc_image_destroy(&image);
    free(rgb);
    free(grey);
}

TEST(packed_bytes_are_the_rgb_or_luma_of_the_image) {
    render_fixture *render = open_render_fixture("flappy", nullptr, 1);
    play_random_ticks(render, 30);
    for (int height = 1; height <= 70; height++) {
        assert_bytes_match_image(&render->scene, 1, height);
    }
    assert_bytes_match_image(&render->scene, 84, 84);
    assert_bytes_match_image(&render->scene, 288, 512);
    close_render_fixture(render);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_bytes_are_the_rgb_or_luma_of_the_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
